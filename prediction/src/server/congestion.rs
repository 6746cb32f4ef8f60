//! How many packets a tick a client's link takes without a queue building up in it.
//!
//! Loss is no guide, since radio links lose packets at any rate. A growing round trip is.

use crate::ids::Tick;
use crate::settings::Settings;

/// Fragments of messages and states each need a packet.
const MIN_PACKETS: f64 = 2.0;
/// A round trip this many seconds above the shortest means a queue.
const QUEUE_SECONDS: f64 = 0.1;
/// The shortest round trip is that of the last one or two windows of this many seconds.
const WINDOW_SECONDS: u64 = 5;

pub(super) struct Congestion {
    packets: f64,
    /// In this window, and in the one before.
    shortest: [u64; 2],
    window: u64,
    /// Packets sent before this tick say nothing about the last cut.
    cut_at: Tick,
}

impl Congestion {
    pub fn new() -> Self {
        Self {
            packets: f64::INFINITY,
            shortest: [u64::MAX; 2],
            window: 0,
            cut_at: Tick(0),
        }
    }

    pub fn budget(&self, settings: &Settings) -> usize {
        (self.packets as usize).min(settings.max_packets_per_tick)
    }

    /// Takes the round trip of a packet. `used` is how many packets the last server frame took.
    pub fn acknowledged(&mut self, settings: &Settings, sent: Tick, now: Tick, used: usize) {
        let window = now.0 / (WINDOW_SECONDS * u64::from(settings.tick_rate));
        if window != std::mem::replace(&mut self.window, window) {
            self.shortest = [u64::MAX, self.shortest[0]];
        }
        let round_trip = now.since(sent);
        self.shortest[0] = self.shortest[0].min(round_trip);
        let excess = (round_trip - self.shortest[0].min(self.shortest[1])) as f64;
        let queue = (QUEUE_SECONDS * f64::from(settings.tick_rate)).max(2.0);
        if excess <= queue {
            // The queue must drain, or it would pass for the shortest round trip.
            let growth = if excess <= queue / 3.0 {
                1.0 / 16.0
            } else {
                1.0 / 256.0
            };
            self.packets = (self.packets + growth).min(settings.max_packets_per_tick as f64);
        } else if sent >= self.cut_at {
            self.packets = (self.packets.min(used as f64) * 0.5).max(MIN_PACKETS);
            self.cut_at = now;
        }
    }
}
