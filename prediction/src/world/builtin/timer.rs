//! A countdown.

use std::time::Duration;

use prediction_derive::{Predicted, module, predicted};

use crate::world::{PredictedModule, Sim};

/// What is left when a time that is a whole number of ticks has been counted down is rounding
/// error, up to this share of a step.
const SLACK: f64 = 1e-3;

#[derive(Predicted, Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    Running,
    /// Ended since its last `simulate`.
    Ended,
}

/// A countdown in seconds that runs with the simulation.
///
/// As a `#[module]` field it counts before its holder's `simulate`, which therefore sees
/// [`just_ended`](Self::just_ended) exactly once for each end.
#[predicted]
#[derive(Clone, Debug, Default)]
pub struct TimerModule {
    /// What is left is `nanos - steps * step_nanos`. So a long countdown gathers no rounding error,
    /// and all that changes on the wire is a small count.
    nanos: u64,
    step_nanos: u64,
    steps: u32,
    phase: Phase,
    just_ended: bool,
    manual: bool,
}

impl TimerModule {
    /// A timer that is not running.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// A running timer.
    #[must_use]
    pub fn started(seconds: f32) -> Self {
        let mut timer = Self::new();
        timer.start(seconds);
        timer
    }

    /// Makes it count only through [`advance`](Self::advance).
    #[must_use]
    pub fn manual(mut self) -> Self {
        self.manual = true;
        self
    }

    /// Starts or restarts it. With no time, or less, it ends at its next step.
    #[doc(alias = "StartTimer")]
    pub fn start(&mut self, seconds: f32) {
        (self.nanos, self.steps) = (nanos(seconds), 0);
        self.phase = Phase::Running;
    }

    /// Ends a running timer now. [`just_ended`](Self::just_ended) holds from its next `simulate`.
    #[doc(alias = "StopTimer")]
    pub fn stop(&mut self) {
        if self.is_running() {
            self.phase = Phase::Ended;
        }
    }

    /// Stops it without [`just_ended`](Self::just_ended).
    pub fn stop_silently(&mut self) {
        self.phase = Phase::Idle;
    }

    /// Counts down by hand. If that ends it, [`just_ended`](Self::just_ended) holds at once.
    #[doc(alias = "TickTimer")]
    pub fn advance(&mut self, seconds: f32) {
        if !self.is_running() {
            return;
        }
        let step = nanos(seconds);
        if step != self.step_nanos || self.steps == u32::MAX {
            (self.nanos, self.step_nanos, self.steps) = (self.remaining_nanos(), step, 0);
        }
        self.steps += 1;
        if self.remaining_nanos() as f64 <= step as f64 * SLACK {
            self.stop_silently();
            self.just_ended = true;
        }
    }

    /// The seconds left, or zero if it is not running.
    #[must_use]
    pub fn remaining(&self) -> f32 {
        Duration::from_nanos(self.remaining_nanos()).as_secs_f32()
    }

    fn remaining_nanos(&self) -> u64 {
        let counted = self.step_nanos.saturating_mul(self.steps.into());
        if self.is_running() {
            self.nanos.saturating_sub(counted)
        } else {
            0
        }
    }

    /// Whether it is counting.
    #[must_use]
    #[doc(alias = "isTimerRunning")]
    pub fn is_running(&self) -> bool {
        self.phase == Phase::Running
    }

    /// Whether it ended in this tick. That lasts until its next `simulate`.
    #[must_use]
    #[doc(alias = "onTimerEnded")]
    pub fn just_ended(&self) -> bool {
        self.just_ended
    }
}

/// Rounds up, so that whole ticks never fall short of the time that they add up to.
fn nanos(seconds: f32) -> u64 {
    (f64::from(seconds) * 1e9).ceil() as u64
}

#[module]
impl PredictedModule for TimerModule {
    fn simulate(&mut self, sim: &mut Sim<'_>) {
        self.just_ended = self.phase == Phase::Ended;
        if self.just_ended {
            self.phase = Phase::Idle;
        } else if !self.manual {
            self.advance(sim.delta());
        }
    }
}
