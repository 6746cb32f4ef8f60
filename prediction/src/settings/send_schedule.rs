//! The ticks at which the server sends. They are the same for every client, and as even as can be.

use crate::ids::Tick;

#[derive(Clone, Copy, Debug)]
pub(crate) struct SendSchedule {
    /// So many sends in so many ticks.
    sends: u64,
    ticks: u64,
}

impl SendSchedule {
    pub const EVERY_TICK: Self = Self::new(1, 1);

    pub const fn new(sends: u32, ticks: u32) -> Self {
        Self {
            sends: sends as u64,
            ticks: ticks as u64,
        }
    }

    /// The most ticks from one send to the next.
    pub fn interval(self) -> u64 {
        self.ticks.div_ceil(self.sends)
    }

    pub fn includes(self, tick: Tick) -> bool {
        self.at_or_before(tick) == tick
    }

    pub fn at_or_before(self, tick: Tick) -> Tick {
        self.tick_of(tick.0 * self.sends / self.ticks)
    }

    pub fn after(self, tick: Tick) -> Tick {
        self.tick_of(tick.0 * self.sends / self.ticks + 1)
    }

    fn tick_of(self, send: u64) -> Tick {
        Tick((send * self.ticks).div_ceil(self.sends))
    }
}
