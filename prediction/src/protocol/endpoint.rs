//! One end's transport, with its buffers and its counts of traffic.

use crate::codec::BitWriter;
use crate::stats::Stats;
use crate::transport::{ConnectionId, MAX_PACKET_BYTES, Transport, TransportEvent};

pub(crate) struct Endpoint {
    pub transport: Box<dyn Transport>,
    /// The packet being written.
    pub out: BitWriter,
    /// The packet that `poll` last reported.
    pub received: Vec<u8>,
    bytes: Vec<u8>,
}

impl Endpoint {
    pub fn new(transport: Box<dyn Transport>) -> Self {
        Self {
            transport,
            out: BitWriter::default(),
            received: Vec::new(),
            bytes: Vec::with_capacity(2 * MAX_PACKET_BYTES),
        }
    }

    pub fn poll(&mut self, stats: &mut Stats) -> Option<TransportEvent> {
        let event = self.transport.poll(&mut self.received)?;
        if matches!(event, TransportEvent::Packet(_)) {
            stats.packets_received += 1;
            stats.bytes_received += self.received.len() as u64;
        }
        Some(event)
    }

    pub fn send(&mut self, to: ConnectionId, stats: &mut Stats) {
        self.out.to_bytes(&mut self.bytes);
        debug_assert!(self.bytes.len() <= MAX_PACKET_BYTES);
        stats.packets_sent += 1;
        stats.bytes_sent += self.bytes.len() as u64;
        self.transport.send(to, &self.bytes);
    }
}
