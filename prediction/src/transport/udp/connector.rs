//! A client's first step in connecting: it sends requests to each of the server's addresses, until
//! one answers.

use std::time::Duration;

use renetcode2::{Packet, generate_random_bytes};

use super::{
    CONNECT_TIMEOUT, MAX_WAIT_PER_UPDATE, REQUEST_INTERVAL, keyless,
    refusal::{self, RequestTag},
    route::Route,
    session::{DatagramBuffer, decode, send_handshake},
};
use crate::transport::{CloseReason, TransportError, token::ConnectToken};

/// What a client sends until the server answers it.
pub(super) type Request = Box<Packet<'static>>;

pub(super) struct Connector {
    /// Each route, and whether the server has refused it.
    routes: Vec<(Route, bool)>,
    /// `None` for a keyless client, whose request asks for a token.
    token: Option<ConnectToken>,
    tag: RequestTag,
    waited: Duration,
    next_request: Duration,
}

/// The server's first reply, from which netcode's handshake continues.
pub(super) struct ServerAnswer {
    pub route: Route,
    pub token: renetcode2::ConnectToken,
    pub request: Request,
}

impl Connector {
    pub fn keyless(routes: Vec<Route>) -> Self {
        Self::new(routes, None, generate_random_bytes())
    }

    pub fn keyed(routes: Vec<Route>, token: ConnectToken) -> Self {
        let tag = token
            .0
            .private_data
            .last_chunk()
            .copied()
            .unwrap_or_default();
        Self::new(routes, Some(token), tag)
    }

    fn new(routes: Vec<Route>, token: Option<ConnectToken>, tag: RequestTag) -> Self {
        Self {
            routes: routes.into_iter().map(|route| (route, false)).collect(),
            token,
            tag,
            waited: Duration::ZERO,
            next_request: Duration::ZERO,
        }
    }

    pub fn routes(&self) -> impl Iterator<Item = &Route> {
        self.routes.iter().map(|it| &it.0)
    }

    pub fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.waited += elapsed.min(MAX_WAIT_PER_UPDATE);
        if self.waited >= self.next_request {
            self.next_request = self.waited + REQUEST_INTERVAL;
            for (route, _) in &self.routes {
                match &self.token {
                    None => route
                        .socket
                        .send(&keyless::write_request(&self.tag), route.path()),
                    Some(ConnectToken(token)) => {
                        let request = Packet::connection_request_from_token(token);
                        send_handshake(
                            &request,
                            &token.client_to_server_key,
                            &route.socket,
                            route.path(),
                        );
                    }
                }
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
                    None => keyless::read_grant(datagram, &self.tag, route.server).map(|token| {
                        (
                            Box::new(Packet::connection_request_from_token(&token)),
                            token,
                        )
                    }),
                    Some(ConnectToken(token)) => decode(datagram, &token.server_to_client_key)
                        .and_then(|it| Some((respond(&it)?, (**token).clone()))),
                };
                if let Some((request, token)) = answer {
                    let (route, _) = self.routes.swap_remove(index);
                    return Some(ServerAnswer {
                        route,
                        token,
                        request,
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

/// The response, if the packet is a challenge.
pub(super) fn respond(packet: &Packet<'_>) -> Option<Request> {
    match *packet {
        Packet::Challenge {
            token_sequence,
            token_data,
        } => Some(Box::new(Packet::Response {
            token_sequence,
            token_data,
        })),
        _ => None,
    }
}
