//! The rifle, and the ammunition for it and for rockets.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::limbs::BodyPart;
use super::team::{Team, WALLS};

/// How far a bullet or a rocket goes, in metres.
pub const RANGE: f32 = 34.0;
/// Bullets between two reloads.
pub const MAGAZINE: u8 = 24;
const ROCKETS: u8 = 2;
const SECONDS_PER_BULLET: f32 = 0.13;
const SECONDS_PER_ROCKET: f32 = 0.8;
const RELOAD_SECONDS: f32 = 1.6;

/// What hurt a soldier.
#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub enum Blow {
    /// A bullet, below the head.
    Bullet,
    /// A bullet in the head.
    Headshot,
    /// A rocket or its blast.
    Rocket,
}

/// The signal that hurts.
pub struct Damage {
    pub points: u8,
    pub by: IdentityId,
    pub blow: Blow,
}

impl Signal for Damage {}

/// The event of any bullet, for drawing it.
#[derive(Predicted)]
pub struct Shot {
    /// The soldier that fired.
    pub shooter: IdentityId,
    /// Where it stopped.
    #[predicted(precision = 0.05)]
    pub end: Vec3,
}

/// The event that tells a shooter that a bullet or a rocket has struck an enemy.
#[derive(Predicted, Clone, Copy, PartialEq)]
pub struct Hit {
    /// When.
    pub tick: u64,
    /// The soldier that fired.
    pub shooter: IdentityId,
    /// The soldier that was struck.
    pub target: IdentityId,
    /// How.
    pub blow: Blow,
}

impl Hit {
    pub(super) fn emit(shooter: IdentityId, target: IdentityId, blow: Blow, sim: &Sim) {
        if let Some(player) = sim.owner() {
            sim.emit_to(
                player,
                Self {
                    tick: sim.tick(),
                    shooter,
                    target,
                    blow,
                },
            );
        }
    }
}

/// What a soldier carries.
#[predicted]
pub struct Weapons {
    #[module]
    recoil: TimerModule,
    #[module]
    reload: TimerModule,
    /// In the magazine.
    pub bullets: u8,
    /// Left in this life.
    pub rockets: u8,
}

#[module]
impl PredictedModule for Weapons {
    fn simulate(&mut self, _sim: &mut Sim) {
        if self.reload.just_ended() {
            self.bullets = MAGAZINE;
        } else if self.bullets == 0 {
            self.start_reloading();
        }
    }
}

impl Weapons {
    pub(super) fn loaded() -> Self {
        Self {
            recoil: TimerModule::new(),
            reload: TimerModule::new(),
            bullets: MAGAZINE,
            rockets: ROCKETS,
        }
    }

    /// From 0 to 1, while it reloads.
    pub fn reloading(&self) -> Option<f32> {
        self.reload
            .is_running()
            .then(|| 1.0 - self.reload.remaining() / RELOAD_SECONDS)
    }

    pub(super) fn start_reloading(&mut self) {
        if self.bullets < MAGAZINE && !self.reload.is_running() {
            self.reload.start(RELOAD_SECONDS);
        }
    }

    /// Takes a rocket out, if there is one. Recoil doesn't stop that, so no press goes unanswered.
    pub(super) fn take_rocket(&mut self) -> bool {
        let has_one = self.rockets > 0;
        if has_one {
            self.rockets -= 1;
            self.recoil.start(SECONDS_PER_ROCKET);
        }
        has_one
    }

    /// Shoots at the enemies where the owner saw them, if the rifle is ready.
    pub(super) fn shoot(&mut self, ray: Ray, enemy: Team, sim: &Sim) {
        if self.bullets == 0 || self.recoil.is_running() || self.reload.is_running() {
            return;
        }
        self.bullets -= 1;
        self.recoil.start(SECONDS_PER_BULLET);

        let filter = QueryFilter::default().layers(WALLS | enemy.layer());
        let hit = sim
            .lag_compensation()
            .raycast(sim.lag_compensation_tick(), ray, RANGE, filter);
        let end = ray.origin() + ray.direction() * hit.map_or(RANGE, |hit| hit.distance);
        sim.emit(Shot {
            shooter: sim.id(),
            end,
        });

        if let Some(hit) = hit.filter(|hit| hit.tag != 0) {
            let (points, blow) = match hit.tag {
                tag if tag == BodyPart::Head as u32 => (40, Blow::Headshot),
                tag if tag == BodyPart::Torso as u32 => (14, Blow::Bullet),
                _ => (10, Blow::Bullet),
            };
            sim.signal(
                hit.identity,
                Damage {
                    points,
                    by: sim.id(),
                    blow,
                },
            );
            Hit::emit(sim.id(), hit.identity, blow, sim);
        }
    }
}
