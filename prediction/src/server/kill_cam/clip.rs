//! One kill-cam, while it is being recorded.
//!
//! Its tick T shows what the viewer was looking at when they gave their input for T + 1. Playback gives
//! the events of T + 1 just as it draws T, so a shot is heard as its targets stand where it met them.

use std::collections::BTreeSet;

use super::clip_tick::{ClipTick, Onlookers};
use super::past::Past;
use crate::error::Error;
use crate::ids::Tick;
use crate::protocol::MAX_CLIP_BYTES;
use crate::recording::Recorder;
use crate::world::{Context, History, KillCamRequest, World};

pub(super) struct Clip {
    onlookers: Onlookers,
    recorder: Recorder,
    /// Nothing from before this is shown.
    earliest: Tick,
    first: Tick,
    /// It ends with this level.
    level: Option<u64>,
    /// For each tick from the first, the times of the predicted timeline and of the relayed one.
    times: Vec<[f64; 2]>,
    recorded: usize,
}

impl Clip {
    /// None unless both players are connected. `latency` is the viewer's, unless they are the host.
    pub fn plan(
        request: KillCamRequest,
        latency: Option<f64>,
        start: Tick,
        past: &Past,
        world: &World,
    ) -> Result<Option<Self>, Error> {
        let (to, viewer, mut now) = (request.to, request.as_seen_by, world.head());
        // The kill that ends a round may come with the next level.
        if past
            .level(now - 1)
            .is_some_and(|it| Some(it) != past.level(now))
        {
            now = now - 1;
        }
        let are_there = |it: &Tick| {
            past.watcher(to, *it)
                .and(past.watcher(viewer, *it))
                .is_some()
        };
        let level = (0..=now.0)
            .rev()
            .map(Tick)
            .take_while(|it| past.level(*it) == past.level(now));
        let Some(earliest) = level.take_while(are_there).last() else {
            return Ok(None);
        };
        let (first, settings) = (start.max(earliest), &world.rules().settings);
        // Without lag compensation, nobody says how far behind the relayed view is.
        let estimate = latency.map_or(0.0, |it| it + settings.sends().interval() as f64);
        let estimate = [1.0, 1.0 + estimate.min(settings.rewind_ticks() as f64)];
        let delays = steady_delays((first + 1).min(now), now, |tick| {
            let watcher = past.watcher(viewer, tick)?;
            Some((
                watcher.delay.map_or(estimate, |it| it.ticks()),
                watcher.was_rewound,
            ))
        });
        // It goes on until the relayed view too has seen the tick of the request.
        let last_delay = delays.last().copied().unwrap_or(estimate);
        let count =
            now.since(first) as usize + 1 + last_delay[1].clamp(0.0, 1000.0).ceil() as usize;
        let delays = delays.into_iter().chain(std::iter::repeat(last_delay));
        // The relayed time never goes back, or its events would come twice.
        let mut relayed = earliest.as_f64();
        let times = (first.0 + 1..).zip(delays).map(|(tick, delay)| {
            let times = delay.map(|it| tick as f64 - it.max(1.0));
            relayed = relayed.max(times[1]);
            [times[0].max(earliest.as_f64()), relayed]
        });
        Ok(Some(Self {
            onlookers: Onlookers {
                receiver: to,
                viewer,
                revealed: BTreeSet::from_iter(request.reveal),
            },
            recorder: Recorder::new(world.rules())?,
            earliest,
            first,
            level: past.level(now),
            times: times.take(count).collect(),
            recorded: 0,
        }))
    }

    pub fn next_tick(&self) -> Tick {
        self.first + self.recorded as u64
    }

    /// Records up to so many ticks, and gives the recording if that makes it whole.
    pub fn advance(
        &mut self,
        ticks: usize,
        (past, history): (&Past, &History),
        context: &Context,
    ) -> Result<Option<Vec<u8>>, Error> {
        for _ in 0..ticks {
            let tick = self.next_tick();
            let is_over = |it| past.watcher(it, tick).is_none();
            if past.at(tick).is_none() && self.recorded < self.times.len() {
                return Ok(None);
            }
            if self.recorded == self.times.len()
                || is_over(self.onlookers.viewer)
                || is_over(self.onlookers.receiver)
                || past.level(tick) != self.level
            {
                self.recorder.end_chunk();
                return Ok(Some(std::mem::take(&mut self.recorder.output)));
            }
            let source = ClipTick {
                context,
                past,
                history,
                onlookers: &self.onlookers,
                earliest: self.earliest,
                tick,
                times: self.times[self.recorded],
                times_before: self.recorded.checked_sub(1).map(|it| self.times[it]),
            };
            self.recorder.record(context, tick, &source)?;
            self.recorded += 1;
            if self.recorder.output.len() > MAX_CLIP_BYTES / 2 {
                let problem = format!("takes over {} MB: shorten `kill_cam`", MAX_CLIP_BYTES >> 21);
                return Err(Error::limit("a kill-cam", problem));
            }
        }
        Ok(None)
    }
}

/// A viewer's delays for some ticks. They jump about with the frame rate, so only those that the game
/// has rewound by are kept, and the others lie on a line between them.
fn steady_delays(
    first: Tick,
    last: Tick,
    at: impl Fn(Tick) -> Option<([f64; 2], bool)>,
) -> Vec<[f64; 2]> {
    let mut delays: Vec<[f64; 2]> = Vec::new();
    for tick in (first.0..=last.0).map(Tick) {
        let kept = at(tick).filter(|it| it.1 || tick == first || tick == last);
        if let Some((delay, _)) = kept {
            let from = delays.last().copied().unwrap_or(delay);
            let steps = tick.since(first) as usize + 1 - delays.len();
            let between = |step: usize| {
                let left = (steps - step) as f64 / steps as f64;
                [0, 1].map(|it| delay[it] + (from[it] - delay[it]) * left)
            };
            delays.extend((1..=steps).map(between));
        }
    }
    delays
}
