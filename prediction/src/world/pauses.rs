//! When the game stands still.
//!
//! Server frames, inputs and timeouts go on through a pause, so a [`Tick`] does too. The *game ticks*
//! that a game sees leave out those of pauses.

use std::collections::VecDeque;

use prediction_derive::Predicted;

use crate::ids::Tick;

/// How many pauses are remembered. Game ticks before the oldest are out of every history's reach.
pub(crate) const MAX_PAUSES: usize = 1024;

#[derive(Predicted, Clone, Copy, PartialEq)]
pub(crate) struct Pause {
    pub start: Tick,
    /// The first tick that runs again, once that has been announced.
    pub end: Option<Tick>,
    /// How many ticks all earlier pauses took.
    pub skipped_before: u64,
}

impl Pause {
    fn end_or_never(self) -> Tick {
        self.end.unwrap_or(Tick(u64::MAX))
    }

    /// How many ticks before this one were paused, up to the end of this pause.
    fn skipped_until(self, tick: Tick) -> u64 {
        let own = tick.min(self.end_or_never()).since(self.start);
        self.skipped_before.saturating_add(own)
    }
}

/// Oldest first.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Pauses(VecDeque<Pause>);

impl Pauses {
    #[inline]
    fn begun_by(&self, tick: Tick) -> Option<&Pause> {
        self.0.iter().rfind(|it| it.start <= tick)
    }

    #[inline]
    pub fn includes(&self, tick: Tick) -> bool {
        self.begun_by(tick)
            .is_some_and(|it| tick < it.end_or_never())
    }

    /// The game tick that runs in a tick or, in a pause, the next to run.
    #[inline]
    pub fn game_tick(&self, tick: Tick) -> u64 {
        let Some(oldest) = self.0.front() else {
            return tick.0;
        };
        let pause = self.begun_by(tick).unwrap_or(oldest);
        tick.0.saturating_sub(pause.skipped_until(tick))
    }

    /// The newest game tick that has run once a tick is over.
    pub fn game_tick_after(&self, tick: Tick) -> u64 {
        self.game_tick(tick + 1).saturating_sub(1)
    }

    /// The same for a time between two ticks.
    pub fn game_time(&self, time: f64) -> f64 {
        if self.0.is_empty() {
            return time;
        }
        let whole = Tick(time as u64);
        let passes = !self.includes(whole + 1);
        self.game_tick_after(whole) as f64 + if passes { time.fract() } else { 0.0 }
    }

    /// The tick in which a game tick runs.
    pub fn tick_of(&self, game_tick: u64) -> Tick {
        let comes_before = |it: &&Pause| it.start.0.saturating_sub(it.skipped_before) <= game_tick;
        let skipped = match self.0.iter().rfind(comes_before) {
            Some(pause) => pause.skipped_until(Tick(u64::MAX)),
            None => self.0.front().map_or(0, |it| it.skipped_before),
        };
        Tick(game_tick) + skipped
    }

    /// Begins or ends a pause, no sooner than a tick. Says whether that changes anything.
    pub fn schedule(&mut self, paused: bool, earliest: Tick) -> bool {
        match (self.0.back_mut(), paused) {
            (Some(open @ Pause { end: None, .. }), false) => {
                open.end = Some(earliest.max(open.start))
            }
            (Some(Pause { end: None, .. }), true) | (_, false) => return false,
            (last, true) => {
                let start = earliest.max(last.as_ref().and_then(|it| it.end).unwrap_or_default());
                let skipped_before = last.map_or(0, |it| it.skipped_until(start));
                self.push(Pause {
                    start,
                    end: None,
                    skipped_before,
                });
            }
        }
        true
    }

    fn push(&mut self, pause: Pause) {
        if self.0.len() == MAX_PAUSES {
            self.0.pop_front();
        }
        self.0.push_back(pause);
    }

    /// What a client needs for the ticks from this one on.
    pub fn since(&self, tick: Tick) -> Vec<Pause> {
        let first = self.0.iter().rposition(|it| it.start <= tick).unwrap_or(0);
        self.0.range(first..).copied().collect()
    }

    /// Takes what [`since`](Self::since) gave. Gives the first tick for which that is news.
    pub fn merge(&mut self, newer: &[Pause]) -> Option<Tick> {
        let from = newer.first()?.start;
        let kept = self
            .0
            .iter()
            .rposition(|it| it.start < from)
            .map_or(0, |it| it + 1);
        let old = self.0.split_off(kept);
        let news = newer.iter().filter(|it| !old.contains(it)).map(|new| {
            match old.iter().rfind(|it| it.start == new.start) {
                Some(known) => known.end_or_never().min(new.end_or_never()),
                None => new.start,
            }
        });
        let first = news.min();
        newer.iter().for_each(|it| self.push(*it));
        first
    }
}
