//! Finds what a client's link carries, and keeps the queue in it short.
//!
//! Loss alone is no guide, since radio links lose packets at any rate. A queue is: while one stands,
//! packets are acknowledged at the link's own rate. Times are in ticks, and rates in bytes a tick with
//! the transport's headers.

mod delivery;
mod loss;
mod round_trips;

use std::mem::{replace, take};

use self::delivery::DeliveryMeter;
use self::loss::LossMeter;
use self::round_trips::RoundTrips;
use super::sent_packets::SentPackets;
use crate::ids::Tick;
use crate::settings::Settings;

/// What may be on its way to a link of which nothing is known.
const FIRST_WINDOW_BYTES: f64 = 48_000.0;
/// On a long route, so much a second of the window's time.
const FIRST_BYTES_PER_SECOND: f64 = 60_000.0;
const LEAST_WINDOW_BYTES: f64 = 2500.0;
const LEAST_BYTES_PER_SECOND: f64 = 1000.0;
/// A lower rate grows as this one would, or it would take seconds to double.
const LEAST_GROWN_BYTES_PER_SECOND: f64 = 4000.0;
/// Beyond a round trip's worth, at least so much of what the link has carried may be on its way.
const WINDOW_SECONDS: f64 = 0.3;
/// Decisions go by the shortest round trip of this long, which leaves out most jitter.
const STEP_SECONDS: f64 = 0.1;
const DELIVERY_SECONDS: f64 = 0.25;
const DRAIN_SECONDS: f64 = 0.5;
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
    /// When the first packet with the present round trip was sent, and that round trip.
    level: Option<(Tick, u64)>,
}

impl Cut {
    /// By how much a queue of ours would have fallen, while the round trip has stayed as it was.
    fn missing_fall(&mut self, step: Step, noise: f64) -> f64 {
        if step.sent < self.at {
            return 0.0;
        }
        self.level
            .take_if(|(_, then)| step.round_trip.abs_diff(*then) as f64 > noise);
        let (start, _) = *self.level.get_or_insert((step.sent, step.round_trip));
        (1.0 - self.share) * step.sent.since(start) as f64
    }
}

/// What the link showed in one step.
#[derive(Clone, Copy, Default)]
struct Step {
    end: Tick,
    /// When the newest packet that is acknowledged was sent.
    sent: Tick,
    round_trip: u64,
    queue: f64,
    allowed_queue: f64,
    delivery: f64,
    /// Whether a rate was set, and something was held back.
    was_at_limit: bool,
}

impl Step {
    fn is_queued(&self) -> bool {
        self.queue > self.allowed_queue
    }
}

pub(super) struct Congestion {
    ticks_per_second: f64,
    round_trips: RoundTrips,
    delivery: DeliveryMeter,
    loss: LossMeter,
    /// None unless the link has lately been full.
    rate: Option<f64>,
    /// What it then delivered.
    capacity: f64,
    fastest_delivery: f64,
    cut: Option<Cut>,
    /// Steps without a queue, since the last cut.
    clear_steps: f64,
    /// Whether the rate or the window has held something back in this step.
    pub held_back: bool,
    previous: Step,
    /// The longest queue since there was none, and how often that has grown.
    rises: (f64, u32),
    /// The shortest queue since the last cut. That is a longer route, and no reason to grow slowly.
    undrained: f64,
}

impl Congestion {
    pub fn new(now: Tick, settings: &Settings) -> Self {
        let ticks_per_second = settings.tick_rate.into();
        Self {
            ticks_per_second,
            round_trips: RoundTrips::new(now, ticks_per_second),
            delivery: DeliveryMeter::default(),
            loss: LossMeter::default(),
            rate: None,
            capacity: 0.0,
            fastest_delivery: 0.0,
            cut: None,
            clear_steps: 0.0,
            held_back: false,
            previous: Step {
                end: now,
                ..Step::default()
            },
            rises: (0.0, 0),
            undrained: 0.0,
        }
    }

    fn ticks(&self, seconds: f64) -> f64 {
        (seconds * self.ticks_per_second).max(1.0)
    }

    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    /// The share of packets.
    pub fn loss(&self) -> f64 {
        self.loss.all
    }

    /// The bytes that may be on their way.
    pub fn window(&self, now: Tick) -> f64 {
        // Until the first acknowledgement, a round trip is at least as long as the wait for it.
        let waited = || now.since(self.previous.end);
        let base = self.round_trips.base().unwrap_or_else(waited) as f64;
        let ticks = base + base.max(self.ticks(WINDOW_SECONDS));
        match self.rate {
            Some(rate) => (rate * ticks).max(LEAST_WINDOW_BYTES),
            // Until the delay proves to be ours, it may be a longer route.
            None => (self.previous.delivery * (ticks + self.previous.queue))
                .max(self.fastest_delivery * ticks)
                .max(FIRST_BYTES_PER_SECOND * ticks / self.ticks_per_second)
                .max(FIRST_WINDOW_BYTES),
        }
    }

    /// For any packet from the client.
    pub fn heard(&mut self, now: Tick) {
        self.round_trips.heard(now);
    }

    /// Takes the tick of the newest packet that has just been acknowledged.
    pub fn acknowledged(&mut self, sent: Tick, now: Tick, packets: &SentPackets) {
        let gap = self.delivery.latest().map_or(1, |last| now.since(last));
        self.round_trips.add(now.since(sent), gap, now);
        let span = self.ticks(DELIVERY_SECONDS);
        let delivery =
            self.delivery.measure(now, packets.delivered.bytes, span) / (1.0 - self.loss.random);
        self.fastest_delivery = self.fastest_delivery.max(delivery);
        if (now.since(self.previous.end) as f64) < self.ticks(STEP_SECONDS) {
            return;
        }
        self.fastest_delivery *= 0.99;
        let round_trip = self.round_trips.take_recent_shortest();
        let was_at_limit = take(&mut self.held_back) && self.rate.is_some();
        self.follow_queue(Step {
            end: now,
            sent,
            round_trip,
            queue: self.round_trips.queue(round_trip),
            allowed_queue: self.round_trips.allowed_queue(was_at_limit),
            delivery,
            was_at_limit,
        });
        // It takes more evidence to find a link full than to find it so again.
        let margin = if self.rate.is_some() { 0.1 } else { 0.25 };
        let overflow = self.loss.measure(now, packets, self.ticks_per_second);
        if overflow.is_some_and(|share| share > margin) {
            self.clear_steps = 0.0;
            self.set_rate(0.95 * delivery);
        }
    }

    fn follow_queue(&mut self, step: Step) {
        let previous = replace(&mut self.previous, step);
        let (queue, allowed, noise) = (step.queue, step.allowed_queue, self.round_trips.noise());
        self.rises = match self.rises {
            _ if queue <= allowed / 2.0 => (queue, 0),
            (longest, count) if queue >= longest + 1.0 + noise => (queue, count + 1),
            same => same,
        };
        self.undrained = queue.min(self.cut.map_or(self.undrained, |_| allowed));
        let built = queue - self.undrained;
        // One step's queue alone may be jitter.
        let is_standing = previous.is_queued() || (step.was_at_limit && self.rises.1 > 1);
        let may_be_ours =
            step.was_at_limit || self.cut.is_some() || self.rises.1 >= RISES_OF_A_QUEUE;
        let missing_fall = self.cut.as_mut().map(|cut| cut.missing_fall(step, noise));
        if step.is_queued() && is_standing && may_be_ours {
            match missing_fall.is_some_and(|it| it >= 3.0 + self.round_trips.gap) {
                true => self.take_for_longer_route(step),
                false => self.drain(step),
            }
        } else if let Some(cut) = self.cut {
            // What is left of the queue must go too, or it would pass for the shortest round trip.
            let patience = self.ticks(DRAIN_SECONDS) + 2.0 * self.round_trips.gap;
            if queue <= 1.0 || step.end.since(cut.renewed) as f64 >= patience {
                self.cut = None;
                self.set_rate(0.9 * self.capacity.max(step.delivery));
            }
        } else if built <= noise.max(allowed / 3.0)
            || (!step.is_queued() && queue <= previous.queue)
        {
            let steps = step.end.since(previous.end) as f64 / self.ticks(STEP_SECONDS);
            let clear = (1.5 - 1.5 * built / (allowed + 1.0)).min(1.0);
            self.grow(step.delivery.midpoint(previous.delivery), steps * clear);
        }
    }

    /// Slowly near the last capacity, and ever faster beyond it. It goes by what the link has
    /// delivered, so that it can't run far ahead of that.
    fn grow(&mut self, delivery: f64, steps: f64) {
        self.clear_steps += steps;
        let gain = self.clear_steps * (0.006 + 0.0006 * self.clear_steps);
        let more = gain * delivery.max(LEAST_GROWN_BYTES_PER_SECOND / self.ticks_per_second);
        let is_recent = self.clear_steps * STEP_SECONDS < FORGET_SECONDS;
        self.rate = self
            .rate
            .filter(|_| is_recent)
            .map(|rate| rate.max(delivery + more));
    }

    fn set_rate(&mut self, rate: f64) {
        self.rate = Some(rate.max(LEAST_BYTES_PER_SECOND / self.ticks_per_second));
    }

    /// Sending less has changed nothing, so the delay is not ours.
    fn take_for_longer_route(&mut self, step: Step) {
        self.rate = self.cut.take().and_then(|cut| cut.rate_before);
        self.rises = (0.0, 0);
        self.round_trips.set_base(step.round_trip);
    }

    fn drain(&mut self, step: Step) {
        let excess = step.queue - step.allowed_queue / 2.0;
        let share = (1.0 - excess / self.ticks(DRAIN_SECONDS)).clamp(0.4, 0.85);
        let cut = self.cut.get_or_insert(Cut {
            at: step.end,
            renewed: step.end,
            rate_before: self.rate,
            share,
            level: None,
        });
        cut.renewed = step.end;
        (self.capacity, self.fastest_delivery) = (step.delivery, step.delivery);
        self.clear_steps = 0.0;
        self.set_rate(step.delivery * share);
    }
}
