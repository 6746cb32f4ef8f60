//! Matches the events that a client predicted with the server's, so that each shows once.

use std::collections::{BTreeMap, VecDeque};

use crate::ids::{IdentityId, Tick};
use crate::view::Streams;
use crate::world::Event;

/// What is known of an event that has been shown. The order of the fields puts the candidates for a
/// match side by side, by tick.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shown {
    confirmed: bool,
    /// Whether the current prediction has emitted it. A replay may emit it again, or not.
    claimed: bool,
    emitter: Option<IdentityId>,
    kind: usize,
    variant: u32,
    tick: Tick,
    /// How many were shown before it. Of two that match equally well, the earlier wins.
    serial: u64,
}

impl Shown {
    /// The first of all that are of this event's emitter, type and tick, unconfirmed and unclaimed.
    fn like(event: &Event) -> Self {
        Self {
            confirmed: false,
            claimed: false,
            emitter: event.emitter,
            kind: event.kind,
            variant: event.variant,
            tick: event.tick,
            serial: 0,
        }
    }

    fn at(self, tick: Tick) -> Self {
        Self { tick, ..self }
    }

    fn claimed(self, claimed: bool) -> Self {
        Self { claimed, ..self }
    }

    fn confirmed(self) -> Self {
        let confirmed = true;
        Self { confirmed, ..self }
    }
}

/// An event of the server's that has yet to enter the verified stream.
struct Waiting {
    event: Event,
    /// Whether it waits for the relayed view, and has not been shown.
    held: bool,
}

impl Waiting {
    fn release(self, streams: &mut Streams) {
        if self.held {
            streams.shown.push(self.event.clone());
        }
        streams.verified.push(self.event);
    }
}

pub(super) struct EventMatcher {
    /// By how many ticks two emissions may differ and be one occurrence.
    window: u64,
    shown: BTreeMap<Shown, Event>,
    next_serial: u64,
    /// Events of relayed identities until the relayed view reaches them, and those behind them,
    /// so that the verified stream keeps the server's order.
    waiting: VecDeque<Waiting>,
    /// The server's events up to this tick have all arrived.
    complete: Tick,
}

impl EventMatcher {
    /// Beyond this, predicted events wait for the server, and relayed ones don't wait.
    const LIMIT: usize = 16_384;

    pub fn new(window: u64) -> Self {
        Self {
            window,
            shown: BTreeMap::new(),
            next_serial: 0,
            waiting: VecDeque::new(),
            complete: Tick(0),
        }
    }

    /// The best match among those that differ from `wanted` by up to `window` ticks and nothing else.
    fn nearest(&self, wanted: Shown, window: u64) -> Option<Shown> {
        let first_from = |start: Shown| self.shown.range(start..).next().map(|it| *it.0);
        let later = first_from(wanted).filter(|it| *it < wanted.at(wanted.tick + window + 1));
        if later.is_some_and(|it| it.tick == wanted.tick) {
            return later;
        }
        let mut earlier = self.shown.range(wanted.at(wanted.tick - window)..wanted);
        let earlier = earlier
            .next_back()
            .and_then(|it| first_from(wanted.at(it.0.tick)));
        best(wanted.tick, [earlier, later])
    }

    fn replace(&mut self, old: Shown, new: Shown) {
        if let Some(event) = self.shown.remove(&old) {
            let tick = new.tick;
            self.shown.insert(new, Event { tick, ..event });
        }
    }

    /// The ticks after `tick` will be simulated again.
    pub fn roll_back(&mut self, tick: Tick) {
        let undone = self
            .shown
            .extract_if(.., |it, _| it.claimed && it.tick > tick);
        let undone: Vec<_> = undone
            .map(|(it, event)| (it.claimed(false), event))
            .collect();
        self.shown.extend(undone);
    }

    pub fn predicted(&mut self, event: Event, streams: &mut Streams) {
        // The server has said all about that tick, so this one adds nothing.
        if event.tick <= self.complete {
            return;
        }
        // A confirmed one can be repeated but no longer move, or it would swallow the next shot.
        let wanted = Shown::like(&event);
        let candidates = [
            self.nearest(wanted, self.window),
            self.nearest(wanted.confirmed(), 0),
        ];
        if let Some(earlier) = best(event.tick, candidates) {
            self.replace(earlier, earlier.claimed(true).at(event.tick));
        } else if self.shown.len() < Self::LIMIT {
            streams.shown.push(event.clone());
            let serial = self.next_serial;
            self.next_serial += 1;
            self.shown
                .insert(Shown { serial, ..wanted }.claimed(true), event);
        }
    }

    pub fn verified(&mut self, event: Event, relayed: bool, streams: &mut Streams) {
        let (wanted, mut held) = (Shown::like(&event), false);
        let candidates = [false, true].map(|it| self.nearest(wanted.claimed(it), self.window));
        match best(event.tick, candidates) {
            Some(predicted) => self.replace(predicted, predicted.confirmed()),
            None if relayed => held = true,
            None => streams.shown.push(event.clone()),
        }
        self.waiting.push_back(Waiting { event, held });
        let excess = self.waiting.len().saturating_sub(Self::LIMIT);
        self.waiting
            .drain(..excess)
            .for_each(|it| it.release(streams));
    }

    pub fn complete_through(&mut self, tick: Tick) {
        self.complete = self.complete.max(tick);
    }

    /// Cancels what the server can no longer confirm, and releases what the view has reached.
    pub fn settle(&mut self, relayed_time: f64, streams: &mut Streams) {
        let (complete, window) = (self.complete, self.window);
        let over = self
            .shown
            .extract_if(.., |it, _| it.tick + window <= complete);
        let mut unconfirmed: Vec<_> = over.filter(|it| !it.0.confirmed).collect();
        unconfirmed.sort_unstable_by_key(|it| it.0.serial);
        streams
            .cancelled
            .extend(unconfirmed.into_iter().map(|it| it.1));
        let is_due = |it: &mut Waiting| !it.held || it.event.tick.as_f64() <= relayed_time;
        while let Some(due) = self.waiting.pop_front_if(is_due) {
            due.release(streams);
        }
    }
}

fn best(tick: Tick, candidates: [Option<Shown>; 2]) -> Option<Shown> {
    let found = candidates.into_iter().flatten();
    found.min_by_key(|it| (it.tick.0.abs_diff(tick.0), it.serial))
}
