//! A client's first step in connecting: it sends requests to each of the server's addresses, until
//! one answers.

use std::time::Duration;

use renetcode2::{NETCODE_MAX_PACKET_BYTES, Packet, generate_random_bytes};

use super::{
    CONNECT_TIMEOUT, MAX_WAIT_PER_UPDATE, PROTOCOL_ID, is_well_formed, keyless,
    refusal::{self, RequestTag},
    route::Route,
    socket::DatagramBuffer,
    token::ConnectToken,
};
use crate::transport::{CloseReason, TransportError};

const REQUEST_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Connector {
    /// Each route, and whether the server has refused it. A server refuses a token on all routes
    /// but the first.
    routes: Vec<(Route, bool)>,
    /// `None` for a keyless client, whose request asks for a token.
    token: Option<ConnectToken>,
    request: Vec<u8>,
    tag: RequestTag,
    waited: Duration,
    next_request: Duration,
}

/// The server's first reply, from which netcode's handshake continues.
pub(super) struct ServerAnswer {
    pub route: Route,
    pub token: renetcode2::ConnectToken,
    /// The server's reply, if it has been shown the token.
    pub challenge: Option<Vec<u8>>,
}

impl Connector {
    pub fn keyless(routes: Vec<Route>) -> Self {
        let nonce = generate_random_bytes();
        Self::new(routes, None, keyless::write_request(&nonce).to_vec(), nonce)
    }

    pub fn keyed(routes: Vec<Route>, token: ConnectToken) -> Result<Self, TransportError> {
        let mut request = vec![0; NETCODE_MAX_PACKET_BYTES];
        let len = Packet::connection_request_from_token(&token.0)
            .encode(&mut request, PROTOCOL_ID, None, true)
            .map_err(|error| TransportError::other(error.to_string()))?;
        request.truncate(len);
        let tag = refusal::tag_of(&token.0.private_data);
        Ok(Self::new(routes, Some(token), request, tag))
    }

    fn new(
        routes: Vec<Route>,
        token: Option<ConnectToken>,
        request: Vec<u8>,
        tag: RequestTag,
    ) -> Self {
        Self {
            routes: routes.into_iter().map(|route| (route, false)).collect(),
            token,
            request,
            tag,
            waited: Duration::ZERO,
            next_request: Duration::ZERO,
        }
    }

    pub fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.waited += elapsed.min(MAX_WAIT_PER_UPDATE);
        if self.waited >= self.next_request {
            self.next_request = self.waited + REQUEST_INTERVAL;
            for (route, _) in &self.routes {
                route.send(&self.request);
            }
        }
        self.routes
            .iter_mut()
            .try_for_each(|(route, _)| route.socket.begin_update())
    }

    pub fn poll(&mut self, buffer: &mut DatagramBuffer) -> Option<ServerAnswer> {
        for (index, (route, refused)) in self.routes.iter_mut().enumerate() {
            while let Some((datagram, _)) = route.socket.receive(buffer) {
                *refused |= *datagram == refusal::write(&self.tag);
                let answer = match &self.token {
                    None => keyless::read_grant(datagram, &self.tag, route.server)
                        .map(|token| (token, None)),
                    Some(token) => is_challenge(datagram, token)
                        .then(|| ((*token.0).clone(), Some(datagram.to_vec()))),
                };
                if let Some((token, challenge)) = answer {
                    let (route, _) = self.routes.swap_remove(index);
                    return Some(ServerAnswer {
                        route,
                        token,
                        challenge,
                    });
                }
            }
        }
        None
    }

    /// Why there is no use in waiting any longer.
    pub fn failure(&self) -> Option<CloseReason> {
        let refusals = self.routes.iter().filter(|(_, refused)| *refused).count();
        let over = refusals == self.routes.len() || self.waited >= CONNECT_TIMEOUT;
        over.then_some(match refusals {
            0 => CloseReason::Unreachable,
            _ => CloseReason::Refused,
        })
    }
}

fn is_challenge(datagram: &[u8], token: &ConnectToken) -> bool {
    let key = Some(&token.0.server_to_client_key);
    // Netcode decrypts in place, and has to read it again.
    is_well_formed(datagram)
        && matches!(
            Packet::decode(&mut datagram.to_vec(), PROTOCOL_ID, key, None, true),
            Ok((_, Packet::Challenge { .. }))
        )
}
