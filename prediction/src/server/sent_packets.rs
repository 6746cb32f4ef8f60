//! The packets that a client may yet acknowledge.

use std::collections::VecDeque;
use std::ops::{Add, Sub};

use crate::codec::RangeSet;
use crate::ids::Tick;
use crate::protocol::{Acks, FIRST_SEQUENCE};

#[derive(Clone, Copy, Default)]
pub(super) struct PacketCounts {
    /// With the transport's headers.
    pub bytes: u64,
    pub packets: u64,
    /// Those that began a server frame.
    pub firsts: u64,
}

macro_rules! operator {
    ($trait:ident, $method:ident, $each:ident) => {
        impl $trait for PacketCounts {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self {
                    bytes: self.bytes.$each(other.bytes),
                    packets: self.packets.$each(other.packets),
                    firsts: self.firsts.$each(other.firsts),
                }
            }
        }
    };
}

operator!(Add, add, saturating_add);
operator!(Sub, sub, saturating_sub);

struct SentPacket {
    tick: Tick,
    /// Taken when acknowledged.
    ids: Option<RangeSet>,
    own: PacketCounts,
    /// Of all packets up to this one.
    total: PacketCounts,
}

pub(super) struct SentPackets {
    first_sequence: u64,
    packets: VecDeque<SentPacket>,
    pub sent: PacketCounts,
    /// Up to the newest that is acknowledged or forgotten. The rest are on their way.
    pub passed: PacketCounts,
    pub delivered: PacketCounts,
    /// The newest tick with an acknowledged packet. What is older and has none was lost.
    pub answered: Tick,
    /// The tick before which a packet was last acknowledged, or the first tick.
    progressed: Tick,
    /// In ticks, smoothed.
    round_trip: Option<f64>,
}

impl SentPackets {
    pub fn new(now: Tick) -> Self {
        Self {
            first_sequence: FIRST_SEQUENCE,
            packets: VecDeque::new(),
            sent: PacketCounts::default(),
            passed: PacketCounts::default(),
            delivered: PacketCounts::default(),
            answered: Tick(0),
            progressed: now,
            round_trip: None,
        }
    }

    pub fn round_trip(&self) -> Option<f64> {
        self.round_trip
    }

    pub fn silence(&self, now: Tick) -> u64 {
        now.since(self.progressed)
    }

    pub fn next_sequence(&self) -> u64 {
        self.first_sequence + self.packets.len() as u64
    }

    pub fn record(&mut self, tick: Tick, ids: RangeSet, bytes: usize) {
        let is_first = self.packets.back().is_none_or(|last| last.tick < tick);
        let own = PacketCounts {
            bytes: bytes as u64,
            packets: 1,
            firsts: is_first.into(),
        };
        self.sent = self.sent + own;
        self.packets.push_back(SentPacket {
            tick,
            ids: Some(ids),
            own,
            total: self.sent,
        });
    }

    pub fn forget_before(&mut self, tick: Tick) {
        while let Some(old) = self.packets.pop_front_if(|it| it.tick < tick) {
            self.first_sequence += 1;
            self.pass(old.total);
        }
    }

    fn pass(&mut self, total: PacketCounts) {
        if total.packets > self.passed.packets {
            self.passed = total;
        }
    }

    /// Visits the packets that are acknowledged for the first time, and gives the newest one's tick.
    pub fn acknowledge(
        &mut self,
        acks: &Acks,
        now: Tick,
        mut visit: impl FnMut(Tick, &RangeSet),
    ) -> Option<Tick> {
        let mut newest = None;
        for sequence in acks.sequences() {
            let index = sequence.checked_sub(self.first_sequence);
            let Some(packet) = index.and_then(|index| self.packets.get_mut(index as usize)) else {
                continue;
            };
            let (tick, total, Some(ids)) = (packet.tick, packet.total, packet.ids.take()) else {
                continue;
            };
            self.delivered = self.delivered + packet.own;
            self.pass(total);
            newest = newest.max(Some(tick));
            visit(tick, &ids);
        }
        let sample = now.since(newest?) as f64;
        let smoothed = self.round_trip.get_or_insert(sample);
        *smoothed += (sample - *smoothed) / 16.0;
        (self.answered, self.progressed) = (self.answered.max(newest?), now);
        newest
    }
}
