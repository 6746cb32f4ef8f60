//! The wall clock, for runs in real time.

use std::thread;
use std::time::{Duration, Instant};

use super::example::TICK_RATE;

/// Spaces updates a tick apart.
pub(super) struct FrameLimiter {
    last: Instant,
    due: Instant,
}

impl FrameLimiter {
    pub fn start() -> Self {
        let now = Instant::now();
        Self {
            last: now,
            due: now,
        }
    }

    /// Sleeps until the next update, and gives the time since the last.
    pub fn next_frame(&mut self) -> Duration {
        // After a stall, go on from now rather than rush through the missed updates.
        self.due = (self.due + Duration::from_secs(1) / TICK_RATE).max(Instant::now());
        thread::sleep(self.due.saturating_duration_since(Instant::now()));
        let now = Instant::now();
        now - std::mem::replace(&mut self.last, now)
    }
}
