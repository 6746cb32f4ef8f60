//! Turns a client's running totals into the series that the overlay plots.

use std::collections::VecDeque;
use std::time::Duration;

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::{Mismatch, Stats};

use crate::run::own;

/// How many samples are kept: ten seconds' worth.
pub const SAMPLES: usize = 100;
const SAMPLE_TIME: Duration = Duration::from_millis(100);
/// More ticks than a client ever leads by.
const MAX_PREDICTIONS: usize = 256;

/// A client's figures over a tenth of a second.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    /// The round trip that it measures.
    pub round_trip_ms: f32,
    /// Ticks ahead of the newest server frame.
    pub lead: f32,
    /// Ticks in the average replay, or zero without one.
    pub replay_depth: f32,
    /// The most that the server moved the player from where it was first predicted.
    pub correction_cm: f32,
    /// Payload received, in kB a second.
    pub down: f32,
    /// Payload sent, in kB a second.
    pub up: f32,
}

/// A player's position and its count of respawns, since a respawn must not count as a correction.
pub type PlayerPosition = (Vec3, u32);

/// The recent history of one client.
#[derive(Default)]
pub struct NetGraph {
    samples: VecDeque<Sample>,
    /// The totals at the start of the sample that is being taken.
    start: Option<Stats>,
    elapsed: Duration,
    correction: f32,
    /// The first prediction of each tick that the server has yet to verify.
    predictions: VecDeque<(u64, PlayerPosition)>,
}

impl NetGraph {
    /// Call this after each update. The player is the identity of type `T` that the client owns.
    pub fn observe<T: PredictedIdentity>(
        &mut self,
        client: &PredictionManager,
        elapsed: Duration,
        position_of: impl Fn(&T) -> PlayerPosition,
    ) {
        if let Some(id) = own::<T>(client).map(|it| it.id()) {
            if let (Some(tick), Ok(state)) = (client.verified_tick_of(id), client.verified(id)) {
                self.verify(tick, position_of(state));
            }
            if let Ok(state) = client.current(id) {
                self.record_prediction(client.local_tick(), position_of(state));
            }
        }
        self.elapsed += elapsed;
        if self.elapsed >= SAMPLE_TIME {
            self.take_sample(client);
        }
    }

    /// Oldest first.
    pub fn samples(&self) -> &VecDeque<Sample> {
        &self.samples
    }

    /// What caused the latest replay.
    pub fn last_misprediction(&self) -> Option<&Mismatch> {
        self.start.as_ref()?.last_misprediction.as_ref()
    }

    fn record_prediction(&mut self, tick: u64, position: PlayerPosition) {
        if self.predictions.back().is_none_or(|(last, _)| *last < tick) {
            push_within(&mut self.predictions, (tick, position), MAX_PREDICTIONS);
        }
    }

    fn verify(&mut self, tick: u64, (position, respawns): PlayerPosition) {
        while let Some((then, predicted)) = self.predictions.pop_front_if(|(then, _)| *then <= tick)
        {
            if (then, predicted.1) == (tick, respawns) {
                self.correction = self.correction.max(predicted.0.distance(position));
            }
        }
    }

    fn take_sample(&mut self, client: &PredictionManager) {
        let (now, seconds) = (client.stats(), self.elapsed.as_secs_f32());
        if let Some(start) = &self.start {
            let since = |total: fn(&Stats) -> u64| (total(&now) - total(start)) as f32;
            let sample = Sample {
                round_trip_ms: now.round_trip.as_secs_f32() * 1000.0,
                lead: client.lead() as f32,
                replay_depth: since(|it| it.replayed_ticks) / since(|it| it.rollbacks).max(1.0),
                correction_cm: self.correction * 100.0,
                down: since(|it| it.bytes_received) / seconds / 1000.0,
                up: since(|it| it.bytes_sent) / seconds / 1000.0,
            };
            push_within(&mut self.samples, sample, SAMPLES);
        }
        (self.start, self.elapsed, self.correction) = (Some(now), Duration::ZERO, 0.0);
    }
}

fn push_within<T>(queue: &mut VecDeque<T>, item: T, limit: usize) {
    if queue.len() == limit {
        queue.pop_front();
    }
    queue.push_back(item);
}
