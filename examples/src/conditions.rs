//! A simulated link whose latency and loss a player can step through.

use std::time::Duration;

use prediction::testing::Link;

const ROUND_TRIPS_MS: [u64; 9] = [0, 25, 50, 100, 150, 200, 300, 400, 500];
const LOSSES: [f64; 6] = [0.0, 0.01, 0.05, 0.1, 0.2, 0.3];

/// Which way to go from the present value.
#[derive(Clone, Copy)]
pub enum Step {
    /// To the next smaller one.
    Down,
    /// To the next larger one.
    Up,
}

impl Step {
    /// The start may lie between the stops or beyond them, as a flag can give any value.
    fn take<T: Copy + PartialOrd>(self, from: T, stops: &[T]) -> T {
        let next = match self {
            Self::Down => stops.iter().rfind(|stop| **stop < from),
            Self::Up => stops.iter().find(|stop| **stop > from),
        };
        next.copied().unwrap_or(from)
    }
}

/// The settings of one client's link.
pub struct LinkConditions {
    rest: Link,
    round_trip_ms: u64,
    loss: f64,
}

impl LinkConditions {
    /// `rest` gives all other settings.
    pub fn new(rest: Link, round_trip_ms: u64, loss: f64) -> Self {
        Self {
            rest,
            round_trip_ms,
            loss,
        }
    }

    /// The link that they make.
    pub fn link(&self) -> Link {
        let round_trip = Duration::from_millis(self.round_trip_ms);
        self.rest.clone().rtt(round_trip).loss(self.loss)
    }

    /// The latency there and back.
    pub fn round_trip_ms(&self) -> u64 {
        self.round_trip_ms
    }

    /// The share of packets that is lost each way.
    pub fn loss(&self) -> f64 {
        self.loss
    }

    /// Changes the latency.
    pub fn step_round_trip(&mut self, step: Step) {
        self.round_trip_ms = step.take(self.round_trip_ms, &ROUND_TRIPS_MS);
    }

    /// Changes the loss.
    pub fn step_loss(&mut self, step: Step) {
        self.loss = step.take(self.loss, &LOSSES);
    }
}
