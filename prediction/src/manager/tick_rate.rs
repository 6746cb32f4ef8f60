//! Measures the server's real tick rate, for the statistics.

use std::time::Duration;

use crate::ids::Tick;

const WINDOW: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct TickRateMeter {
    /// The server's tick when this window began.
    start: Option<Tick>,
    elapsed: Duration,
    rate: Option<f64>,
}

impl TickRateMeter {
    /// In the last whole window.
    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    pub fn add(&mut self, elapsed: Duration, tick: Tick) {
        let Some(start) = self.start else {
            self.start = Some(tick);
            return;
        };
        self.elapsed = self.elapsed.saturating_add(elapsed);
        if self.elapsed >= WINDOW {
            let seconds = std::mem::take(&mut self.elapsed).as_secs_f64();
            self.rate = Some(tick.since(start) as f64 / seconds);
            self.start = Some(tick);
        }
    }
}
