//! A client's first step: asking at each of the server's addresses, until one answers.

use std::time::Duration;

use renetcode2::{NETCODE_MAX_PACKET_BYTES, Packet, generate_random_bytes};

use super::{
    CONNECT_TIMEOUT, ConnectToken, MAX_WAIT_PER_UPDATE, PROTOCOL_ID, is_well_formed, keyless,
    refusal::{self, Mark},
    route::Route,
    socket::Buffer,
};
use crate::transport::{CloseReason, TransportError};

const REQUEST_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Asking {
    /// Each with whether it has been refused. A server refuses a token on all routes but the first.
    routes: Vec<(Route, bool)>,
    /// Without one, the request is for a token.
    token: Option<ConnectToken>,
    request: Vec<u8>,
    mark: Mark,
    waited: Duration,
    next_request: Duration,
}

/// What netcode's handshake goes on from.
pub(super) struct Answer {
    pub route: Route,
    pub token: renetcode2::ConnectToken,
    /// The server's reply, if it has been shown the token.
    pub challenge: Option<Vec<u8>>,
}

impl Asking {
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
        let mark = refusal::mark_of(&token.0.private_data);
        Ok(Self::new(routes, Some(token), request, mark))
    }

    fn new(routes: Vec<Route>, token: Option<ConnectToken>, request: Vec<u8>, mark: Mark) -> Self {
        Self {
            routes: routes.into_iter().map(|route| (route, false)).collect(),
            token,
            request,
            mark,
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

    pub fn poll(&mut self, buffer: &mut Buffer) -> Option<Answer> {
        for (index, (route, refused)) in self.routes.iter_mut().enumerate() {
            while let Some((datagram, _)) = route.socket.receive(buffer) {
                *refused |= *datagram == refusal::write(&self.mark);
                let answer = match &self.token {
                    None => keyless::read_grant(datagram, &self.mark, route.server)
                        .map(|token| (token, None)),
                    Some(token) => is_challenge(datagram, token)
                        .then(|| ((*token.0).clone(), Some(datagram.to_vec()))),
                };
                if let Some((token, challenge)) = answer {
                    let (route, _) = self.routes.swap_remove(index);
                    return Some(Answer {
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
