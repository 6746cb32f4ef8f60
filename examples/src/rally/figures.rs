//! Checks what each client draws: that no car jumps, and that the results are the server's.

use std::collections::BTreeMap;
use std::time::Duration;

use prediction::Pose;
use prediction::prelude::*;
use serde_json::{Value, json};

use super::game::{Car, Finish, Marshal, Stage};
use crate::run::Figures;

/// A car jumps if it is drawn to move or turn this much further in one update than its speed explains.
const JUMP_METRES: f32 = 0.5;
const JUMP_DEGREES: f32 = 15.0;
/// By this long after a race, every peer has heard of its end. The next one has yet to start.
const RESULTS_SECONDS: std::ops::Range<f32> = 2.0..3.0;

/// A car as one client last drew it.
#[derive(Clone, Copy)]
struct DrawnCar {
    id: IdentityId,
    respawns: u32,
    pose: Pose,
    speed: f32,
    spin: f32,
}

/// Rally's part of the report.
#[derive(Default)]
pub struct RaceFigures {
    /// By the client's player and the car's slot.
    cars: BTreeMap<(Option<PlayerId>, u8), DrawnCar>,
    jumps: u64,
    /// In metres and in degrees.
    largest_step: (f32, f32),
    /// Of the last race that ended.
    results: Vec<Finish>,
    has_server: bool,
    /// Whether the server is showing those now.
    is_official: bool,
    same_results: Option<bool>,
}

fn final_results(peer: &PredictionManager, during: impl Fn(f32) -> bool) -> Option<Vec<Finish>> {
    let marshal = peer.view::<Marshal>().next()?;
    (marshal.races > 0 && marshal.stage() == Stage::Waiting && during(marshal.seconds()))
        .then(|| marshal.results.clone())
}

impl RaceFigures {
    fn take_results(&mut self, peer: &PredictionManager) -> bool {
        final_results(peer, |it| RESULTS_SECONDS.contains(&it))
            .map(|it| self.results = it)
            .is_some()
    }

    fn look_for_jumps(&mut self, client: &PredictionManager, seconds: f32) {
        for car in client.view::<Car>() {
            let body = car.vehicle.body();
            let (speed, spin) = (body.velocity().length(), body.angular_velocity().length());
            let now = DrawnCar {
                id: car.id(),
                respawns: car.respawns,
                pose: car.pose(),
                speed,
                spin,
            };
            let before = self.cars.insert((client.local_player(), car.slot), now);
            if let Some(before) = before.filter(|it| (it.id, it.respawns) == (now.id, now.respawns))
            {
                let metres = before.pose.position.distance(now.pose.position)
                    - speed.max(before.speed) * seconds;
                let degrees = (before.pose.rotation.angle_between(now.pose.rotation)
                    - spin.max(before.spin) * seconds)
                    .to_degrees();
                self.jumps += u64::from(metres > JUMP_METRES || degrees > JUMP_DEGREES);
                self.largest_step = (
                    self.largest_step.0.max(metres),
                    self.largest_step.1.max(degrees),
                );
            }
        }
    }
}

impl Figures for RaceFigures {
    fn observe_server(&mut self, server: &PredictionManager) {
        self.has_server = true;
        self.is_official = self.take_results(server);
    }

    fn observe_client(&mut self, client: &PredictionManager, elapsed: Duration) {
        self.look_for_jumps(client, elapsed.as_secs_f32());
        if !self.has_server {
            self.take_results(client);
        } else if self.is_official && client.connection() == Connection::Connected {
            *self.same_results.get_or_insert(true) &=
                final_results(client, |_| true).as_ref() == Some(&self.results);
        }
    }

    fn entries(&self) -> Vec<(&'static str, Value)> {
        let rounded = |value: f32| (f64::from(value) * 100.0).round() / 100.0;
        let results = self
            .results
            .iter()
            .map(|it| json!({ "player": it.player.number(), "seconds": rounded(it.seconds) }));
        let mut entries = vec![("results", results.collect())];
        entries.extend(self.same_results.map(|it| ("same_results", it.into())));
        if !self.cars.is_empty() {
            entries.extend([
                ("jumps", self.jumps.into()),
                ("largest_step_metres", rounded(self.largest_step.0).into()),
                ("largest_step_degrees", rounded(self.largest_step.1).into()),
            ]);
        }
        entries
    }
}
