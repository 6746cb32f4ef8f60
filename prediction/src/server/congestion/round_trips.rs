//! Reads the length of a link's queue from round trips.

use crate::ids::Tick;

/// A round trip this far above the shortest means a queue.
const QUEUE_SECONDS: f64 = 0.05;
/// A longer gap between packets is an outage, and says nothing about their usual spacing.
const LONGEST_GAP_SECONDS: f64 = 0.25;
/// The shortest round trip is that of the last one or two spells of this length.
const SPELL_SECONDS: u64 = 5;

pub(super) struct RoundTrips {
    ticks_per_second: f64,
    /// In this spell, and in the one before.
    shortest: [u64; 2],
    spell: u64,
    /// Since it was last taken.
    recent_shortest: u64,
    last_heard: Tick,
    /// Between the client's packets, smoothed. One of ours may wait so long for its next update.
    client_gap: f64,
    /// Between acknowledgements of something new, smoothed. Sparse server frames and slow links widen it
    /// too, and make a round trip waver without any queue.
    pub gap: f64,
}

impl RoundTrips {
    pub fn new(now: Tick, ticks_per_second: f64) -> Self {
        Self {
            ticks_per_second,
            shortest: [u64::MAX; 2],
            spell: 0,
            recent_shortest: u64::MAX,
            last_heard: now,
            client_gap: 1.0,
            gap: 1.0,
        }
    }

    /// For any packet from the client.
    pub fn heard(&mut self, now: Tick) {
        self.client_gap = self.smoothed(self.client_gap, now.since(self.last_heard));
        self.last_heard = now;
    }

    /// `gap` is the time since the acknowledgement before.
    pub fn add(&mut self, round_trip: u64, gap: u64, now: Tick) {
        self.gap = self.smoothed(self.gap, gap);
        let spell = now.0 / (SPELL_SECONDS * self.ticks_per_second as u64);
        if spell != std::mem::replace(&mut self.spell, spell) {
            self.shortest = [u64::MAX, self.shortest[0]];
        }
        self.shortest[0] = self.shortest[0].min(round_trip);
        self.recent_shortest = self.recent_shortest.min(round_trip);
    }

    fn smoothed(&self, gap: f64, latest: u64) -> f64 {
        let longest = (LONGEST_GAP_SECONDS * self.ticks_per_second).max(1.0);
        match latest {
            0 => gap,
            _ => gap + ((latest as f64).min(longest) - gap) / 4.0,
        }
    }

    /// The round trip without a queue.
    pub fn base(&self) -> Option<u64> {
        Some(self.shortest[0].min(self.shortest[1])).filter(|it| *it != u64::MAX)
    }

    pub fn set_base(&mut self, round_trip: u64) {
        self.shortest = [round_trip; 2];
    }

    pub fn take_recent_shortest(&mut self) -> u64 {
        std::mem::replace(&mut self.recent_shortest, u64::MAX)
    }

    /// By how much a round trip wavers because each end reads its packets only in its updates.
    pub fn noise(&self) -> f64 {
        self.client_gap
    }

    /// How much of a round trip was spent in a queue.
    pub fn queue(&self, round_trip: u64) -> f64 {
        let excess = round_trip.saturating_sub(self.base().unwrap_or(round_trip));
        (excess as f64 - (self.client_gap - 1.0)).max(0.0)
    }

    /// How long a queue may seem without being one.
    pub fn allowed_queue(&self, is_at_limit: bool) -> f64 {
        // Long routes have more jitter.
        let jitter = self.base().unwrap_or(0) as f64 / 8.0;
        (QUEUE_SECONDS * self.ticks_per_second).max(1.0).max(jitter)
            + if is_at_limit { 0.75 } else { 1.5 } * (self.gap - self.client_gap).max(0.0)
            + (self.client_gap - 1.0) / 2.0
    }
}
