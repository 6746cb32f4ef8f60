//! Tells the loss that strikes at any rate from that of a full link.
//!
//! A link with next to no queue drops what it can't carry. Unlike chance, it spares the first packet
//! of each server frame.

use crate::ids::Tick;
use crate::server::sent_packets::{PacketCounts, SentPackets};

const ENOUGH_PACKETS: u64 = 30;
const MOST_RANDOM_LOSS: f64 = 0.4;
/// A measurement takes from this long, given enough packets, to a second.
const LEAST_SECONDS: f64 = 0.25;

#[derive(Default)]
pub(super) struct LossMeter {
    /// What had passed and what had been delivered when the last measurement ended.
    mark: (Tick, PacketCounts, PacketCounts),
    /// The share of packets, which falls slowly.
    pub all: f64,
    /// The share that is lost however little is sent, smoothed.
    pub random: f64,
}

impl LossMeter {
    /// When a measurement ends with enough packets, gives the share lost beyond what chance explains.
    pub fn measure(
        &mut self,
        now: Tick,
        packets: &SentPackets,
        ticks_per_second: f64,
    ) -> Option<f64> {
        let (since, passed, delivered) = self.mark;
        let (passed, delivered) = (packets.passed - passed, packets.delivered - delivered);
        let lost_now = passed.packets.saturating_sub(delivered.packets);
        self.all = self
            .all
            .max(lost_now as f64 / passed.packets.max(ENOUGH_PACKETS) as f64);
        let seconds = (now.since(since) as f64 / ticks_per_second).min(1.0);
        let later = passed.packets - passed.firsts;
        if seconds < LEAST_SECONDS || (seconds < 1.0 && later < ENOUGH_PACKETS) {
            return None;
        }
        self.all *= 1.0 - 0.2 * seconds;
        self.mark = (now, packets.passed, packets.delivered);
        let of_firsts = share_lost(passed.firsts, delivered.firsts);
        self.random += (of_firsts.min(MOST_RANDOM_LOSS) - self.random) * seconds / 2.0;
        let of_later = share_lost(later, delivered.packets - delivered.firsts);
        (later >= ENOUGH_PACKETS).then(|| of_later - 2.0 * of_firsts.max(self.random))
    }
}

fn share_lost(passed: u64, delivered: u64) -> f64 {
    passed.saturating_sub(delivered) as f64 / passed.max(1) as f64
}
