//! One direction of one simulated connection.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    bottleneck::Bottleneck,
    random::LinkRng,
    settings::{Arrival, Direction, Link, MAX_QUEUED_PACKETS},
};
use crate::transport::{CloseReason, ConnectionId, MAX_PACKET_BYTES, TransportEvent};

/// What the receiving end knows of the connection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ReceiverState {
    Opening { at_ns: u64 },
    Open,
    Closed,
}

/// Delivers a notice that the connection is open, then packets, then a notice that it is closed.
pub(super) struct Pipe {
    direction: Direction,
    random: LinkRng,
    receiver: ReceiverState,
    closes_at_ns: Option<u64>,
    bottleneck: Option<Bottleneck>,
    queue: ArrivalQueue,
}

impl Pipe {
    pub fn new(link: &Link, connection: ConnectionId, direction: Direction, now_ns: u64) -> Self {
        let mut pipe = Self {
            direction,
            random: link.random(connection.get(), direction),
            receiver: ReceiverState::Opening {
                at_ns: link.arrival_ns(now_ns),
            },
            closes_at_ns: None,
            bottleneck: None,
            queue: ArrivalQueue::default(),
        };
        pipe.follow_trace(link, now_ns);
        pipe
    }

    /// Starts the link's trace, unless it is the one that is playing.
    pub fn follow_trace(&mut self, link: &Link, now_ns: u64) {
        let trace = link.trace(self.direction);
        if trace != self.bottleneck.as_ref().map(Bottleneck::trace) {
            self.bottleneck = trace.map(|trace| Bottleneck::new(trace.clone(), now_ns));
        }
    }

    pub fn receiver_is_open(&self) -> bool {
        self.receiver == ReceiverState::Open
    }

    pub fn receiver_is_closed(&self) -> bool {
        self.receiver == ReceiverState::Closed
    }

    pub fn send(&mut self, link: &Link, now_ns: u64, packet: &[u8]) {
        if self.receiver_is_closed() {
            return;
        }
        let departure_ns = match &mut self.bottleneck {
            Some(bottleneck) => bottleneck.enqueue(now_ns, packet.len(), link.queue_capacity()),
            None => Some(now_ns),
        };
        // Also for a dropped packet, so that a trace doesn't shift the random choices.
        let copies = link.schedule(
            departure_ns.unwrap_or(now_ns),
            self.direction,
            &mut self.random,
        );
        if departure_ns.is_none() {
            return;
        }
        for arrival in copies.into_iter().flatten() {
            self.queue.push(arrival, packet);
        }
    }

    pub fn close_sender(&mut self, link: &Link, now_ns: u64) {
        self.closes_at_ns.get_or_insert(link.arrival_ns(now_ns));
    }

    pub fn close_receiver(&mut self) {
        self.receiver = ReceiverState::Closed;
        self.queue = ArrivalQueue::default();
    }

    pub fn poll(
        &mut self,
        connection: ConnectionId,
        now_ns: u64,
        packet: &mut Vec<u8>,
    ) -> Option<TransportEvent> {
        match self.receiver {
            ReceiverState::Opening { at_ns } if at_ns <= now_ns => {
                self.receiver = ReceiverState::Open;
                Some(TransportEvent::Connected(connection))
            }
            ReceiverState::Open if !self.queue.order.is_empty() => self
                .queue
                .pop(now_ns, packet)
                .then_some(TransportEvent::Packet(connection)),
            ReceiverState::Open if self.closes_at_ns.is_some_and(|at_ns| at_ns <= now_ns) => {
                self.close_receiver();
                Some(TransportEvent::Disconnected(
                    connection,
                    CloseReason::ClosedByPeer,
                ))
            }
            _ => None,
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct QueuedPacket {
    arrival: Arrival,
    /// Keeps packets that arrive together in the order of sending.
    sequence: u64,
    slot: usize,
    len: usize,
}

/// Packets by time of arrival, in slots that are used again.
#[derive(Default)]
struct ArrivalQueue {
    order: BinaryHeap<Reverse<QueuedPacket>>,
    slots: Vec<[u8; MAX_PACKET_BYTES]>,
    free_slots: Vec<usize>,
    sequence: u64,
}

impl ArrivalQueue {
    fn push(&mut self, arrival: Arrival, packet: &[u8]) {
        if self.free_slots.is_empty() {
            self.grow();
        }
        let Some(slot) = self.free_slots.pop() else {
            return;
        };
        self.slots[slot][..packet.len()].copy_from_slice(packet);
        self.sequence += 1;
        self.order.push(Reverse(QueuedPacket {
            arrival,
            sequence: self.sequence,
            slot,
            len: packet.len(),
        }));
    }

    /// Doubles everything at once, so that a slightly higher peak later on allocates nothing.
    fn grow(&mut self) {
        let old = self.slots.len();
        let new = (old * 2).clamp(16, MAX_QUEUED_PACKETS);
        self.slots.resize(new, [0; MAX_PACKET_BYTES]);
        self.order.reserve(new - old);
        self.free_slots.reserve(new);
        self.free_slots.extend(old..new);
    }

    fn pop(&mut self, now_ns: u64, packet: &mut Vec<u8>) -> bool {
        match self.order.peek() {
            Some(Reverse(next)) if next.arrival.released_ns <= now_ns => {
                packet.clear();
                packet.extend_from_slice(&self.slots[next.slot][..next.len]);
                self.free_slots.push(next.slot);
                self.order.pop();
                true
            }
            _ => false,
        }
    }
}
