//! Matches the events that a client predicted with the server's, so that each shows once.

use std::collections::VecDeque;

use crate::ids::Tick;
use crate::view::Streams;
use crate::world::Event;

/// An event that has been shown.
struct Shown {
    event: Event,
    confirmed: bool,
    /// Whether the current prediction has emitted it. A replay may emit it again, or not.
    claimed: bool,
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
    shown: Vec<Shown>,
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
            shown: Vec::new(),
            waiting: VecDeque::new(),
            complete: Tick(0),
        }
    }

    fn nearest(&mut self, event: &Event, free: impl Fn(&Shown) -> bool) -> Option<&mut Shown> {
        let distance = |it: &Shown| it.event.tick.0.abs_diff(event.tick.0);
        let alike = |it: &Shown| (it.event.emitter, it.event.kind) == (event.emitter, event.kind);
        let candidates = self.shown.iter_mut().filter(|it| alike(it) && free(it));
        let near = candidates.filter(|it| distance(it) <= self.window);
        near.min_by_key(|it| distance(it))
    }

    /// The ticks after `tick` will be simulated again.
    pub fn roll_back(&mut self, tick: Tick) {
        for it in self.shown.iter_mut().filter(|it| it.event.tick > tick) {
            it.claimed = false;
        }
    }

    pub fn predicted(&mut self, event: Event, streams: &mut Streams) {
        // The server has said all about that tick, so this one adds nothing.
        if event.tick <= self.complete {
            return;
        }
        // A confirmed one can be repeated but no longer move, or it would swallow the next shot.
        let free = |it: &Shown| !it.claimed && (!it.confirmed || it.event.tick == event.tick);
        if let Some(earlier) = self.nearest(&event, free) {
            earlier.claimed = true;
            earlier.event.tick = event.tick;
        } else if self.shown.len() < Self::LIMIT {
            streams.shown.push(event.clone());
            self.shown.push(Shown {
                event,
                confirmed: false,
                claimed: true,
            });
        }
    }

    pub fn verified(&mut self, event: Event, relayed: bool, streams: &mut Streams) {
        let mut held = false;
        match self.nearest(&event, |it| !it.confirmed) {
            Some(predicted) => predicted.confirmed = true,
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
        let is_over = |it: &mut Shown| it.event.tick + window <= complete;
        let unconfirmed = self
            .shown
            .extract_if(.., is_over)
            .filter(|it| !it.confirmed);
        streams.cancelled.extend(unconfirmed.map(|it| it.event));
        let is_due = |it: &mut Waiting| !it.held || it.event.tick.as_f64() <= relayed_time;
        while let Some(due) = self.waiting.pop_front_if(is_due) {
            due.release(streams);
        }
    }
}
