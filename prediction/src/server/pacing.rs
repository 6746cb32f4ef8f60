//! How many packets a tick a client's link takes without a queue building up in it.
//!
//! Loss is no guide, since radio links lose packets at any rate. A growing round trip is.

use crate::game::Settings;
use crate::ids::Tick;

/// Pieces of messages and states each need a packet.
const LEAST_PACKETS: f64 = 2.0;
/// A round trip this many seconds above the shortest means a queue.
const QUEUE_SECONDS: f64 = 0.1;
/// The shortest round trip is that of the last one or two spells of this many seconds.
const SPELL_SECONDS: u64 = 5;

pub(super) struct Pacing {
    packets: f64,
    /// In this spell, and in the one before.
    shortest: [u64; 2],
    spell: u64,
    /// Packets sent before this tick say nothing about the last cut.
    cut_at: Tick,
}

impl Pacing {
    pub fn new() -> Self {
        Self {
            packets: f64::INFINITY,
            shortest: [u64::MAX; 2],
            spell: 0,
            cut_at: Tick(0),
        }
    }

    pub fn budget(&self, settings: &Settings) -> usize {
        (self.packets as usize).min(settings.max_packets_per_tick)
    }

    /// Takes the round trip of a packet. `used` is how many packets the last frame took.
    pub fn acknowledged(&mut self, settings: &Settings, sent: Tick, now: Tick, used: usize) {
        let spell = now.0 / (SPELL_SECONDS * u64::from(settings.tick_rate));
        if spell != std::mem::replace(&mut self.spell, spell) {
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
            self.packets = (self.packets.min(used as f64) * 0.5).max(LEAST_PACKETS);
            self.cut_at = now;
        }
    }
}
