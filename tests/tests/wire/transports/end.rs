//! One end of a real connection, for tests to drive.

use std::time::Duration;

use prediction::transport::{
    ConnectionId, Transport,
    TransportEvent::{self, Connected, Packet},
};
use prediction_tests::support::loopback::until;

/// One end, with all that it has reported.
pub struct End<T: Transport> {
    pub transport: T,
    pub events: Vec<TransportEvent>,
    pub packets: Vec<Vec<u8>>,
}

impl<T: Transport> End<T> {
    pub fn new(transport: T) -> Self {
        Self {
            transport,
            events: Vec::new(),
            packets: Vec::new(),
        }
    }

    pub fn update(&mut self, elapsed: Duration) {
        self.transport.advance(elapsed).unwrap();
        let mut packet = vec![9; 50];
        while let Some(event) = self.transport.poll(&mut packet) {
            self.events.push(event);
            if matches!(event, Packet(_)) {
                self.packets.push(packet.clone());
            }
        }
    }

    pub fn id(&self) -> ConnectionId {
        match self.events[..] {
            [Connected(id), ..] => id,
            _ => panic!("not connected: {:?}", self.events),
        }
    }

    pub fn send(&mut self, packet: &[u8]) {
        self.transport.send(self.id(), packet);
    }

    /// Updates until there are `count` events.
    #[track_caller]
    pub fn expect(&mut self, count: usize) -> &[TransportEvent] {
        until(|| {
            self.update(Duration::ZERO);
            self.events.len() >= count
        });
        &self.events
    }
}

/// Receives the other end's goodbye first, so that none goes to a port that the test has given up.
impl<T: Transport> Drop for End<T> {
    fn drop(&mut self) {
        while self.transport.poll(&mut Vec::new()).is_some() {}
    }
}
