//! One end's transport, with its buffers and its counts of traffic.

use super::parts::split;
use crate::codec::BitWriter;
use crate::stats::Stats;
use crate::transport::{
    ConnectionId, MAX_PACKET_BYTES, MIN_PACKET_BYTES, Transport, TransportEvent,
};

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

    /// How far to fill a packet.
    pub fn packet_bits(&self, to: ConnectionId) -> usize {
        8 * self
            .transport
            .max_packet_bytes(to)
            .clamp(MIN_PACKET_BYTES, MAX_PACKET_BYTES)
    }

    pub fn send(&mut self, to: ConnectionId, stats: &mut Stats) {
        self.out.to_bytes(&mut self.bytes);
        debug_assert!(self.bytes.len() <= MAX_PACKET_BYTES);
        let is_short = self.bytes.len() <= MIN_PACKET_BYTES;
        let limit = if is_short {
            MIN_PACKET_BYTES
        } else {
            self.packet_bits(to) / 8
        };
        let mut send = |packet: &[u8]| {
            stats.packets_sent += 1;
            stats.bytes_sent += packet.len() as u64;
            self.transport.send(to, packet);
        };
        if self.bytes.len() <= limit {
            send(&self.bytes);
        } else {
            split(&self.bytes, limit).for_each(|part| send(&part));
        }
    }
}
