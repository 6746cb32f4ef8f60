//! Decides which ticks take the local player's input, and which of them takes the edges.

use super::time_sync::TimeSync;
use crate::ids::{PlayerId, Tick};
use crate::world::{InputSample, World};

/// More ticks than this in one update are too late for the server, and get no input.
pub(super) const MAX_LIVE_TICKS: u64 = 16;

/// The ticks that took an input in one update.
#[derive(Clone, Copy)]
pub(super) struct NewInputs {
    pub count: u64,
    pub newest: Tick,
    /// The first of the unbroken run of ticks that have had an input.
    pub since: Tick,
    /// Whether these ticks have had inputs before, which the clock has since taken back.
    pub resampled: bool,
}

pub(super) struct InputSampler {
    player: PlayerId,
    new: NewInputs,
    /// The first tick of this update that takes edges.
    edges_from: Tick,
    /// How many ticks an update has lately had to sample.
    usual_count: f64,
}

impl InputSampler {
    pub fn new(player: PlayerId, tick: Tick) -> Self {
        Self {
            player,
            new: NewInputs {
                count: 0,
                newest: Tick(0),
                since: tick,
                resampled: false,
            },
            edges_from: tick,
            usual_count: 1.0,
        }
    }

    /// The newest tick that has had an input.
    pub fn newest(&self) -> Tick {
        self.new.newest
    }

    /// Takes back the inputs after a tick.
    pub fn set_back(&mut self, tick: Tick, world: &mut World) {
        if tick < self.new.newest {
            world.inputs.forget_after(tick);
            (self.new.newest, self.new.resampled) = (tick, true);
        }
    }

    /// Starts an update that samples up to `target`. With `skip`, only that tick is worth an input.
    pub fn begin(&mut self, head: Tick, target: Tick, skip: bool) {
        let skip = skip || target.since(self.new.newest) > MAX_LIVE_TICKS;
        let start = if skip { head.max(target - 1) } else { head };
        if self.new.newest < start {
            (self.new.newest, self.new.since) = (start, start + 1);
        }
        // The lead is enough for the usual update. The first ticks of a longer one come too late,
        // and an edge in them would count in another tick than was predicted.
        let (count, usual) = (target.since(self.new.newest) as f64, self.usual_count);
        let late = if count > usual + 1.5 {
            count - usual.round()
        } else {
            0.0
        };
        self.edges_from = self.new.newest + 1 + late as u64;
        if count > 0.0 {
            self.usual_count += (count - usual) / 8.0;
        }
    }

    /// The tick whose input is due when `tick` is simulated. A shrinking delay passes over one now and
    /// then, but not while an edge waits, which would merge with the next.
    pub fn last_for(&self, tick: Tick, delay: u64, world: &World) -> Tick {
        let latest = tick + world.rules().settings.input_delay.most().into();
        if tick + delay <= self.new.newest && world.inputs.has_pending_edges() {
            return latest.min(self.new.newest + 1);
        }
        tick + delay
    }

    pub fn sample_up_to(&mut self, last: Tick, world: &mut World, clock: &mut TimeSync) {
        while self.new.newest < last {
            let tick = self.new.newest + 1;
            clock.input_sampled(tick);
            world.sample_inputs(InputSample {
                takes_edges: tick >= self.edges_from,
                ..InputSample::new(self.player, tick)
            });
            (self.new.newest, self.new.count) = (tick, self.new.count + 1);
        }
    }

    /// What has been sampled since the last call.
    pub fn take_new(&mut self) -> NewInputs {
        let new = self.new;
        self.new.resampled &= new.count == 0;
        self.new.count = 0;
        new
    }
}
