//! Native clients of the servers for browsers, written apart from the library's own. The benchmark uses them too.

pub mod identity;
pub mod quic;
pub mod websocket;

use std::time::Duration;

use prediction::transport::{CloseReason, ConnectionId, Transport, TransportError, TransportEvent};
use sha2::{Digest, Sha256};

const ID: ConnectionId = ConnectionId::new(0);
pub const ORIGIN: &str = "https://example.com";

pub struct Closed;

/// What a browser's API gives a page.
pub trait Pipe: Send + Sync + 'static {
    fn advance(&mut self, elapsed: Duration);
    fn send(&mut self, message: &[u8]);
    fn receive(&mut self) -> Result<Option<Vec<u8>>, Closed>;
}

pub struct WebClient {
    pub pipe: Box<dyn Pipe>,
    /// The bytes of a token.
    pub token: Option<Vec<u8>>,
    pub is_challenged: bool,
    /// Whether it answers a challenge.
    pub answers: bool,
    is_open: bool,
    is_closed: bool,
}

impl WebClient {
    pub fn new(pipe: impl Pipe, token: Option<Vec<u8>>) -> Self {
        Self {
            pipe: Box::new(pipe),
            token,
            is_challenged: false,
            answers: true,
            is_open: false,
            is_closed: false,
        }
    }

    fn answer(&mut self, challenge: &[u8]) {
        let Some(token) = &self.token else {
            return self.pipe.send(&[2]);
        };
        let (sealed, key_up) = (
            &token[45..][..8 + 24 + 1024],
            &token[token.len() - 68..][..32],
        );
        let credentials = [sealed, &Sha256::digest([key_up, challenge].concat())].concat();
        for (index, half) in credentials.chunks(544).enumerate() {
            self.pipe.send(&[&[3, index as u8], half].concat());
        }
    }
}

impl Transport for WebClient {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.pipe.advance(elapsed);
        Ok(())
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        while !self.is_closed {
            let reason = match self.pipe.receive().transpose()?.as_deref() {
                Ok([0, bytes @ ..]) => {
                    bytes.clone_into(packet);
                    return Some(TransportEvent::Packet(ID));
                }
                Ok([1, challenge @ ..]) => {
                    self.is_challenged = true;
                    if self.answers {
                        self.answer(challenge);
                    }
                    continue;
                }
                Ok([4]) if std::mem::replace(&mut self.is_open, true) => continue,
                Ok([4]) => return Some(TransportEvent::Connected(ID)),
                Ok([5]) => CloseReason::Refused,
                Ok([6]) => CloseReason::ClosedByPeer,
                Ok(other) => panic!("{other:?}"),
                Err(Closed) => CloseReason::Unreachable,
            };
            self.is_closed = true;
            return Some(TransportEvent::Disconnected(ID, reason));
        }
        None
    }

    fn send(&mut self, _: ConnectionId, packet: &[u8]) {
        self.pipe.send(&[&[0], packet].concat());
    }

    fn disconnect(&mut self, _: ConnectionId) {
        self.pipe.send(&[6]);
        self.is_closed = true;
    }

    fn max_packet_bytes(&self, _: ConnectionId) -> usize {
        1023
    }
}
