//! What one peer draws of the markers, once its link has long been clean.

use std::collections::BTreeMap;

use prediction::math::Vec3;
use prediction::prelude::*;

use crate::failures::Failures;
use crate::game::markers::{BEACON_JUMP, Beacon, Ferry, Passenger, Runner, SEAT, SPEED};

/// The highest rate of the default `Smoothing`, and the jump that it ignores, in metres.
const FADE_RATE: f32 = 10.0;
const IGNORED_JUMP: f32 = 0.025;
const SPEED_TOLERANCE: f32 = 0.15;
const SEAT_TOLERANCE_METRES: f32 = 0.05;
/// How long after a stall the view may take to run evenly again.
const RECOVERY_SECONDS: f32 = 1.0;
/// A render frame that is longer is a stall.
const STALL_SECONDS: f32 = 0.15;

#[derive(Default)]
pub struct MotionCheck {
    /// Where each marker was drawn a render frame ago.
    drawn: BTreeMap<IdentityId, Vec3>,
    /// The seconds until the last stall is over.
    recovering: f32,
}

impl MotionCheck {
    pub fn after_update(
        &mut self,
        peer: &PredictionManager,
        seconds: f32,
        failures: &mut Failures,
    ) {
        let even = self.recovering <= 0.0 && seconds <= STALL_SECONDS;
        self.recovering = if seconds > STALL_SECONDS {
            RECOVERY_SECONDS
        } else {
            self.recovering - seconds
        };
        for runner in peer.view::<Runner>() {
            let moved = self.moved(runner.id(), &runner.transform);
            let Some(speed) = moved.filter(|_| even).map(|it| it.x / seconds) else {
                continue;
            };
            let details = || format!("{speed} m/s under {:?}", peer.policy_of(runner.id()));
            if runner.changes_timeline && speed * seconds < -1e-4 {
                failures.add("a change of timeline never reverses motion", details());
            }
            if !runner.changes_timeline && (speed / SPEED - 1.0).abs() > SPEED_TOLERANCE {
                failures.add("drawn speeds are within 15% of the true ones", details());
            }
        }
        for beacon in peer.view::<Beacon>() {
            let most = BEACON_JUMP * (1.0 - (-FADE_RATE * seconds).exp()) + IGNORED_JUMP;
            let moved = self.moved(beacon.id(), &beacon.transform);
            if let Some(moved) = moved.map(Vec3::length).filter(|it| even && *it > most) {
                let policy = peer.policy_of(beacon.id());
                let details = format!("{moved} m in {seconds} s under {policy:?}");
                failures.add("a correction fades", details);
            }
        }
        if even {
            check_passenger(peer, failures);
        }
        check_tick_counts(peer, failures);
    }

    fn moved(&mut self, id: IdentityId, transform: &PredictedTransform) -> Option<Vec3> {
        let before = self.drawn.insert(id, transform.position());
        before.map(|before| transform.position() - before)
    }
}

fn check_passenger(peer: &PredictionManager, failures: &mut Failures) {
    for (ferry, passenger) in peer.view::<Ferry>().zip(peer.view::<Passenger>()) {
        let off = passenger.character.position() - ferry.body.position() - SEAT;
        if off.length() > SEAT_TOLERANCE_METRES {
            let policies = [passenger.id(), ferry.id()].map(|id| peer.policy_of(id));
            let details = format!("off by {off} under {policies:?}");
            failures.add("a rider is drawn on its spot", details);
        }
    }
}

fn check_tick_counts(peer: &PredictionManager, failures: &mut Failures) {
    for id in peer.ids::<Runner>() {
        let counted = peer.current::<Runner>(id).map_or(0, |it| it.tick);
        let predicted = peer.policy_of(id) == Some(PredictionPolicy::FullPrediction);
        if predicted && counted > peer.local_tick() {
            failures.add("no tick counts twice", format!("{id} is at tick {counted}"));
        }
    }
}
