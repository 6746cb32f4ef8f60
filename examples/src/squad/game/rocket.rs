//! A rocket, which flies among the enemies as its shooter sees them.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::team::{Team, WALLS};
use super::weapons::{Blow, Damage, Hit, RANGE};

const SPEED: f32 = 26.0;
const DIRECT_DAMAGE: u8 = 100;
/// At the centre of the blast. It falls to nothing at the edge.
const BLAST_DAMAGE: f32 = 80.0;

/// The event of a rocket going off.
#[derive(Predicted)]
pub struct Explosion {
    /// Its centre.
    #[predicted(precision = 0.05)]
    pub at: Vec3,
}

/// It belongs to its shooter's player.
#[predicted]
pub struct Rocket {
    /// Where it is, and how fast.
    #[module]
    pub projectile: PredictedProjectile,
    #[module]
    fuel: TimerModule,
    shooter: IdentityId,
    enemy: Team,
}

#[identity]
impl PredictedIdentity for Rocket {
    /// Others see it on the timeline of its shooter, so it leaves from their gun.
    const POLICY: PredictionPolicy = PredictionPolicy::PredictedIfOwned;

    fn simulate(&mut self, sim: &mut Sim) {
        if self.fuel.just_ended() {
            sim.despawn(sim.id());
        }
    }

    #[on]
    fn strike(&mut self, hit: &ProjectileHit, sim: &mut Sim) {
        if hit.other_tag != 0 {
            self.hurt(hit.other, DIRECT_DAMAGE, sim);
            Hit::emit(self.shooter, hit.other, Blow::Rocket, sim);
        }
        let at = hit.point + hit.normal * 0.2;
        self.blast(at, sim);
        sim.emit(Explosion { at });
        sim.despawn(sim.id());
    }
}

impl Rocket {
    /// In metres.
    pub const BLAST_RADIUS: f32 = 4.0;

    pub(super) fn launch(ray: Ray, enemy: Team, sim: &Sim) {
        let projectile = PredictedProjectile::new(ray.origin(), ray.direction() * SPEED)
            .with_radius(0.1)
            .with_gravity_scale(0.0)
            .with_filter(QueryFilter::default().layers(WALLS | enemy.layer()))
            .with_lag_compensation(sim.owner())
            .with_accuracy(FloatAccuracy::Medium);
        let fuel = TimerModule::started(RANGE / SPEED);
        sim.spawn(Self {
            projectile,
            fuel,
            shooter: sim.id(),
            enemy,
        })
        .owner(sim.owner());
    }

    fn blast(&self, at: Vec3, sim: &Sim) {
        let Some(seen) = sim
            .lag_compensation()
            .try_resolve(sim.lag_compensation_tick())
        else {
            return;
        };
        let enemies = QueryFilter::default().layers(self.enemy.layer());
        let mut caught = seen.overlap(QueryShape::ball(Self::BLAST_RADIUS), at, enemies);
        caught.dedup_by_key(|it| it.identity);
        for (id, pose) in caught
            .iter()
            .filter_map(|it| Some((it.identity, seen.pose_of(it.identity)?)))
        {
            let (away, walls) = (pose.position - at, QueryFilter::default().layers(WALLS));
            if seen
                .raycast(Ray::new(at, away), away.length(), walls)
                .is_none()
            {
                self.hurt(
                    id,
                    (BLAST_DAMAGE * (1.0 - away.length() / Self::BLAST_RADIUS)) as u8,
                    sim,
                );
            }
        }
    }

    fn hurt(&self, target: IdentityId, points: u8, sim: &Sim) {
        sim.signal(
            target,
            Damage {
                points,
                by: self.shooter,
                blow: Blow::Rocket,
            },
        );
    }
}
