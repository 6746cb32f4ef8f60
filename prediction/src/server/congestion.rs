//! Finds what a client's link carries, and keeps the queue in it short.
//!
//! Loss alone is no guide, since radio links lose packets at any rate. A queue is: while one stands,
//! packets are acknowledged at the link's own rate. Times are in ticks, and rates in bytes a tick with
//! the transport's headers.

use std::collections::VecDeque;

use super::sent_packets::{PacketCounts, SentPackets};
use crate::ids::Tick;
use crate::settings::Settings;

/// What may be on its way to a link of which nothing is known.
const FIRST_WINDOW_BYTES: f64 = 48_000.0;
/// On a long route, so much a second of the window's time.
const FIRST_BYTES_PER_SECOND: f64 = 60_000.0;
const LEAST_WINDOW_BYTES: f64 = 2500.0;
const LEAST_BYTES_PER_SECOND: f64 = 1000.0;
/// Beyond a round trip's worth, at least so much of what the link has carried may be on its way.
const WINDOW_SECONDS: f64 = 0.3;
/// Decisions go by the shortest round trip of this long, which leaves out most jitter.
const STEP_SECONDS: f64 = 0.1;
const DELIVERY_SECONDS: f64 = 0.25;
/// A round trip this far above the shortest means a queue.
const QUEUE_SECONDS: f64 = 0.05;
const DRAIN_SECONDS: f64 = 0.5;
/// The shortest round trip is that of the last one or two spells of this length.
const SPELL_SECONDS: u64 = 5;
/// A link that has shown no queue for this long may be another by now.
const FORGET_SECONDS: f64 = 4.0;
/// A new route lengthens the round trip once. A queue does so again and again.
const RISES_OF_A_QUEUE: u32 = 3;

/// A cut of the rate, until the queue is gone.
#[derive(Clone, Copy)]
struct Cut {
    at: Tick,
    renewed: Tick,
    rate_before: Option<f64>,
    /// Of the delivery rate, at first.
    share: f64,
    /// The first packet after it to be acknowledged: when that was sent, and its round trip.
    first: Option<(Tick, u64)>,
}

pub(super) struct Congestion {
    ticks_per_second: f64,
    /// None unless the link has lately been full.
    rate: Option<f64>,
    /// What it then delivered.
    capacity: f64,
    cut: Option<Cut>,
    /// Steps without a queue, since the last cut.
    clear_steps: f64,
    /// Whether the rate or the window has held something back in this step.
    pub held_back: bool,
    step_start: Tick,
    step_shortest: u64,
    /// In this spell, and in the one before.
    shortest: [u64; 2],
    spell: u64,
    /// When the client was last heard, and the smoothed gap: a packet may wait so long for its next update.
    heard: (Tick, f64),
    /// Between acknowledgements of something new, smoothed. Sparse server frames and slow links widen it
    /// too, and make a round trip waver without any queue.
    gap: f64,
    /// The queue and the delivery rate at the last step.
    previous: (f64, f64),
    /// Whether the last step showed a queue. One alone may be jitter.
    is_queued: bool,
    /// The longest queue since there was none, and how often that has grown.
    rises: (f64, u32),
    /// The bytes delivered as of recent acknowledgements.
    deliveries: VecDeque<(Tick, u64)>,
    fastest_delivery: f64,
    /// What had passed and what had been delivered when loss was last measured.
    loss_mark: (Tick, PacketCounts, PacketCounts),
    /// The share of packets, which falls slowly.
    loss: f64,
    /// The share that is lost however little is sent, smoothed.
    random_loss: f64,
}

impl Congestion {
    pub fn new(now: Tick, settings: &Settings) -> Self {
        Self {
            ticks_per_second: settings.tick_rate.into(),
            rate: None,
            capacity: 0.0,
            cut: None,
            clear_steps: 0.0,
            held_back: false,
            step_start: now,
            step_shortest: u64::MAX,
            shortest: [u64::MAX; 2],
            spell: 0,
            heard: (now, 1.0),
            gap: 1.0,
            previous: (0.0, 0.0),
            is_queued: false,
            rises: (0.0, 0),
            deliveries: VecDeque::new(),
            fastest_delivery: 0.0,
            loss_mark: Default::default(),
            loss: 0.0,
            random_loss: 0.0,
        }
    }

    fn ticks(&self, seconds: f64) -> f64 {
        (seconds * self.ticks_per_second).max(1.0)
    }

    fn base(&self) -> u64 {
        self.shortest[0].min(self.shortest[1])
    }

    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    pub fn loss(&self) -> f64 {
        self.loss
    }

    /// The bytes that may be on their way.
    pub fn window(&self, now: Tick) -> f64 {
        // Until the first acknowledgement, a round trip is at least as long as the wait for it.
        let base = match self.base() {
            u64::MAX => now.since(self.step_start),
            base => base,
        } as f64;
        let ticks = base + base.max(self.ticks(WINDOW_SECONDS));
        match self.rate {
            Some(rate) => (rate * ticks).max(LEAST_WINDOW_BYTES),
            // Until the delay proves to be ours, it may be a longer route.
            None => (self.previous.1 * (ticks + self.previous.0))
                .max(self.fastest_delivery * ticks)
                .max(FIRST_BYTES_PER_SECOND * ticks / self.ticks_per_second)
                .max(FIRST_WINDOW_BYTES),
        }
    }

    /// For any packet from the client.
    pub fn heard(&mut self, now: Tick) {
        self.heard = (now, self.smoothed(self.heard.1, now.since(self.heard.0)));
    }

    fn smoothed(&self, gap: f64, latest: u64) -> f64 {
        match latest {
            0 => gap,
            _ => gap + ((latest as f64).min(self.ticks(DELIVERY_SECONDS)) - gap) / 4.0,
        }
    }

    /// Takes the tick of the newest packet that has just been acknowledged.
    pub fn acknowledged(&mut self, sent: Tick, now: Tick, packets: &SentPackets) {
        self.gap = self.smoothed(
            self.gap,
            self.deliveries.back().map_or(1, |it| now.since(it.0)),
        );
        let spell = now.0 / (SPELL_SECONDS * self.ticks_per_second as u64);
        if spell != std::mem::replace(&mut self.spell, spell) {
            self.shortest = [u64::MAX, self.shortest[0]];
        }
        self.shortest[0] = self.shortest[0].min(now.since(sent));
        self.step_shortest = self.step_shortest.min(now.since(sent));
        let delivery =
            self.measure_delivery(now, packets.delivered.bytes) / (1.0 - self.random_loss);
        self.fastest_delivery = self.fastest_delivery.max(delivery);
        if (now.since(self.step_start) as f64) < self.ticks(STEP_SECONDS) {
            return;
        }
        let round_trip = std::mem::replace(&mut self.step_shortest, u64::MAX);
        let held_back = std::mem::take(&mut self.held_back) && self.rate.is_some();
        let queue = (round_trip.saturating_sub(self.base()) as f64 - (self.heard.1 - 1.0)).max(0.0);
        // Long routes have more jitter.
        let allowed = self.ticks(QUEUE_SECONDS).max(self.base() as f64 / 8.0)
            + if held_back { 0.75 } else { 1.5 } * (self.gap - self.heard.1).max(0.0)
            + (self.heard.1 - 1.0) / 2.0;
        let was_queued = std::mem::replace(&mut self.is_queued, queue > allowed);
        let steps = now.since(std::mem::replace(&mut self.step_start, now)) as f64
            / self.ticks(STEP_SECONDS);
        self.fastest_delivery *= 0.99;
        self.rises = match self.rises {
            _ if queue <= allowed / 2.0 => (queue, 0),
            (longest, count) if queue >= longest + 2.0 => (queue, count + 1),
            same => same,
        };
        let may_be_ours = held_back || self.cut.is_some() || self.rises.1 >= RISES_OF_A_QUEUE;
        if self.is_queued && (was_queued || (held_back && self.rises.1 > 1)) && may_be_ours {
            self.drain(queue - allowed / 2.0, delivery, (sent, round_trip), now);
        } else if let Some(cut) = self.cut {
            // What is left of the queue must go too, or it would pass for the shortest round trip.
            if queue <= 1.0
                || now.since(cut.renewed) as f64 >= self.ticks(DRAIN_SECONDS) + 2.0 * self.gap
            {
                self.cut = None;
                self.set_rate(0.9 * self.capacity.max(delivery));
            }
        } else if queue <= allowed / 3.0 || (!self.is_queued && queue <= self.previous.0) {
            let clear = (1.5 - 1.5 * queue / (allowed + 1.0)).min(1.0);
            self.grow(delivery.midpoint(self.previous.1), steps * clear);
        }
        self.previous = (queue, delivery);
        self.measure_loss(now, delivery, packets);
    }

    /// Slowly near the last capacity, and ever faster beyond it. It goes by what the link has
    /// delivered, so that it can't run far ahead of that.
    fn grow(&mut self, delivery: f64, steps: f64) {
        self.clear_steps += steps;
        let gain = 1.0 + self.clear_steps * (0.006 + 0.0006 * self.clear_steps);
        let is_recent = self.clear_steps * STEP_SECONDS < FORGET_SECONDS;
        self.rate = self
            .rate
            .filter(|_| is_recent)
            .map(|rate| rate.max(delivery * gain));
    }

    fn set_rate(&mut self, rate: f64) {
        self.rate = Some(rate.max(LEAST_BYTES_PER_SECOND / self.ticks_per_second));
    }

    fn measure_delivery(&mut self, now: Tick, bytes: u64) -> f64 {
        let span = self.ticks(DELIVERY_SECONDS);
        self.deliveries.pop_back_if(|it| it.0 == now);
        self.deliveries.push_back((now, bytes));
        while self
            .deliveries
            .get(1)
            .is_some_and(|it| now.since(it.0) as f64 >= span)
        {
            self.deliveries.pop_front();
        }
        let (since, before) = self.deliveries[0];
        (bytes - before) as f64 / (now.since(since) as f64).max(span)
    }

    fn drain(&mut self, excess: f64, delivery: f64, (sent, round_trip): (Tick, u64), now: Tick) {
        let share = (1.0 - excess / self.ticks(DRAIN_SECONDS)).clamp(0.4, 0.85);
        let new = Cut {
            at: now,
            renewed: now,
            rate_before: self.rate,
            share,
            first: None,
        };
        let cut = self.cut.get_or_insert(new);
        cut.renewed = now;
        if sent >= cut.at {
            let (start, then) = *cut.first.get_or_insert((sent, round_trip));
            let expected_fall = (1.0 - cut.share) * sent.since(start) as f64;
            if round_trip.abs_diff(then) > 1 {
                cut.first = Some((sent, round_trip));
            } else if expected_fall >= 3.0 + self.gap {
                // Sending less has changed nothing, so the delay is not ours.
                self.rate = cut.rate_before;
                (self.shortest, self.cut, self.rises) = ([round_trip; 2], None, (0.0, 0));
                return;
            }
        }
        (self.capacity, self.clear_steps, self.fastest_delivery) = (delivery, 0.0, delivery);
        self.set_rate(delivery * share);
    }

    /// A link with next to no queue drops what it can't carry. Unlike chance, it spares the first
    /// packet of each server frame.
    fn measure_loss(&mut self, now: Tick, delivery: f64, packets: &SentPackets) {
        const ENOUGH_PACKETS: u64 = 30;
        const MOST_RANDOM_LOSS: f64 = 0.4;
        let (since, passed, delivered) = self.loss_mark;
        let (passed, delivered) = (packets.passed - passed, packets.delivered - delivered);
        let lost = |passed: u64, delivered: u64| {
            passed.saturating_sub(delivered) as f64 / passed.max(1) as f64
        };
        let enough = passed.packets.max(ENOUGH_PACKETS);
        let lost_now = passed.packets.saturating_sub(delivered.packets);
        self.loss = self.loss.max(lost_now as f64 / enough as f64);
        let seconds = (now.since(since) as f64 / self.ticks_per_second).min(1.0);
        let later = passed.packets - passed.firsts;
        if seconds
            < if later < ENOUGH_PACKETS {
                1.0
            } else {
                DELIVERY_SECONDS
            }
        {
            return;
        }
        self.loss *= 1.0 - 0.2 * seconds;
        self.loss_mark = (now, packets.passed, packets.delivered);
        let of_firsts = lost(passed.firsts, delivered.firsts);
        self.random_loss += (of_firsts.min(MOST_RANDOM_LOSS) - self.random_loss) * seconds / 2.0;
        let of_later = lost(later, delivered.packets - delivered.firsts);
        // It takes more evidence to find a link full than to find it so again.
        let margin = if self.rate.is_some() { 0.1 } else { 0.25 };
        if later >= ENOUGH_PACKETS && of_later > 2.0 * of_firsts.max(self.random_loss) + margin {
            self.clear_steps = 0.0;
            self.set_rate(0.95 * delivery);
        }
    }
}
