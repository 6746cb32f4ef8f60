//! A grenade, which leaves its thrower at once and has the id that the server will give it.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::health::Damage;
use super::level::Knockback;

const RANGE: f32 = 12.0;
const FLIGHT_SECONDS: f32 = 1.0;
const FUSE_SECONDS: f32 = 1.2;
/// At the centre of the blast. Both fall to nothing at its edge.
const DAMAGE: f32 = 70.0;
const IMPULSE: f32 = 40.0;

/// The event of a grenade going off.
#[derive(Predicted)]
pub struct Explosion {
    /// Its centre.
    #[predicted(precision = 0.01)]
    pub at: Vec3,
}

/// It takes no input, so every client can predict it, and the blast with it.
#[predicted]
pub struct Grenade {
    #[module]
    projectile: PredictedProjectile,
    #[module]
    fuse: TimerModule,
    thrower: IdentityId,
}

#[identity]
impl PredictedIdentity for Grenade {
    fn simulate(&mut self, sim: &mut Sim) {
        if !self.fuse.just_ended() {
            return;
        }
        let at = self.position();
        let blast = QueryShape::ball(Self::BLAST_RADIUS);
        for caught in sim.physics().overlap(blast, at, QueryFilter::default()) {
            let Ok(pose) = sim.world_pose(caught.identity) else {
                continue;
            };
            let away = pose.position - at;
            let fraction = (1.0 - away.length() / Self::BLAST_RADIUS).max(0.0);
            let impulse = (away.normalize_or_zero() + Vec3::Y) * IMPULSE * fraction;
            sim.signal(caught.identity, Knockback { impulse });
            let (points, by) = ((DAMAGE * fraction) as u32, self.thrower);
            sim.signal(caught.identity, Damage { points, by });
        }
        sim.emit(Explosion { at });
        sim.despawn(sim.id());
    }
}

impl Grenade {
    /// In metres.
    pub const RADIUS: f32 = 0.18;
    /// How far its blast reaches.
    pub const BLAST_RADIUS: f32 = 4.0;

    /// A grenade that the running identity lobs, to come down at `target` if that is in range.
    pub(super) fn thrown(from: Vec3, target: Vec3, sim: &Sim) -> Self {
        let offset = (target - from).clamp_length_max(RANGE);
        let velocity = offset / FLIGHT_SECONDS - sim.physics().gravity() * FLIGHT_SECONDS / 2.0;
        Self {
            projectile: PredictedProjectile::new(from, velocity)
                .with_radius(Self::RADIUS)
                .with_bounce(0.3)
                .with_friction(1.0)
                .with_filter(QueryFilter::default().exclude(sim.id()))
                .with_accuracy(FloatAccuracy::Medium),
            fuse: TimerModule::started(FUSE_SECONDS),
            thrower: sim.id(),
        }
    }

    /// Its centre.
    pub fn position(&self) -> Vec3 {
        self.projectile.position()
    }
}
