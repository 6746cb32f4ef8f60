//! Records the packets that a peer receives, and plays them back to another.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use prediction::transport::{ConnectionId, Transport, TransportError, TransportEvent};

#[derive(Clone, Default)]
struct Update {
    received: VecDeque<(TransportEvent, Vec<u8>)>,
    /// Less what the playback has sent.
    sent_bytes: isize,
}

#[derive(Clone, Default)]
pub struct PacketLog(Arc<Mutex<Vec<Update>>>);

impl PacketLog {
    fn updates(&self) -> MutexGuard<'_, Vec<Update>> {
        self.0.lock().unwrap()
    }

    pub fn record<T: Transport>(&self, transport: T) -> impl Transport + use<T> {
        Recorder(transport, self.clone())
    }

    /// In updates.
    pub fn length(&self) -> u64 {
        self.updates().len() as u64
    }

    /// A playback uses up its log.
    pub fn duplicate(&self) -> Self {
        Self(Arc::new(Mutex::new(self.updates().clone())))
    }

    pub fn play(&self) -> impl Transport + use<> {
        Playback(self.clone(), None)
    }

    /// Whether, in each of these updates, the playback sent as many bytes as the recording.
    pub fn matched(&self, updates: std::ops::Range<u64>) -> bool {
        let updates = &self.updates()[updates.start as usize..updates.end as usize];
        updates.iter().all(|it| it.sent_bytes == 0)
    }
}

struct Recorder<T>(T, PacketLog);

impl<T: Transport> Transport for Recorder<T> {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.1.updates().push(Update::default());
        self.0.advance(elapsed)
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        let event = self.0.poll(packet)?;
        let received = (event, packet.clone());
        self.1.updates().last_mut()?.received.push_back(received);
        Some(event)
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        if let Some(update) = self.1.updates().last_mut() {
            update.sent_bytes += packet.len() as isize;
        }
        self.0.send(to, packet);
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        self.0.disconnect(connection);
    }
}

/// With the number of the current update.
struct Playback(PacketLog, Option<usize>);

impl Transport for Playback {
    fn advance(&mut self, _: Duration) -> Result<(), TransportError> {
        self.1 = Some(self.1.map_or(0, |it| it + 1));
        Ok(())
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        let (event, bytes) = self.0.updates()[self.1?].received.pop_front()?;
        packet.clone_from(&bytes);
        Some(event)
    }

    fn send(&mut self, _: ConnectionId, packet: &[u8]) {
        if let Some(update) = self.1 {
            self.0.updates()[update].sent_bytes -= packet.len() as isize;
        }
    }

    fn disconnect(&mut self, _: ConnectionId) {}
}
