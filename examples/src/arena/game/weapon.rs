//! Hitscan weapons, whose shots land where the shooter saw the target.

use prediction::Pose;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::health::{Damage, Ignite};
use super::level::Knockback;

const BULLET_DAMAGE: u32 = 10;
/// In N·s.
const BULLET_IMPULSE: f32 = 10.0;

/// What a weapon fires.
#[derive(Predicted, Clone, Copy, PartialEq)]
pub enum Ammo {
    /// Hurts and pushes.
    Bullet,
    /// Sets a ball on fire.
    Flame,
}

impl Ammo {
    /// How far it goes, in metres.
    pub fn range(self) -> f32 {
        match self {
            Self::Bullet => 40.0,
            Self::Flame => 7.0,
        }
    }

    fn reload_seconds(self) -> f32 {
        match self {
            Self::Bullet => 0.25,
            Self::Flame => 2.0,
        }
    }
}

/// The event of any shot, for drawing it.
#[derive(Predicted)]
pub struct Shot {
    /// The ball that fired.
    pub shooter: IdentityId,
    /// What it fired.
    pub ammo: Ammo,
    /// Where that stopped.
    #[predicted(precision = 0.05)]
    pub end: Vec3,
}

/// The event of one player's shot reaching another.
#[derive(Predicted, Clone, Copy, PartialEq)]
pub struct Hit {
    /// When.
    pub tick: u64,
    /// The ball that fired.
    pub shooter: IdentityId,
    /// The ball that was hit.
    pub target: IdentityId,
}

/// The event that tells a shooter where lag compensation put the target.
#[derive(Predicted)]
pub struct Rewound {
    /// When the shot was fired.
    pub tick: u64,
    /// The ball or crate that was hit or, after a miss, the ball nearest to the aim.
    pub target: IdentityId,
    /// Where it was taken to be.
    pub pose: Pose,
}

/// A module that any identity can carry.
#[predicted]
pub struct Weapon {
    #[module]
    reload: TimerModule,
    ammo: Ammo,
}

#[module]
impl PredictedModule for Weapon {}

impl Weapon {
    pub fn loaded(ammo: Ammo) -> Self {
        let reload = TimerModule::new();
        Self { reload, ammo }
    }

    /// From 0, just after a shot, to 1.
    pub fn readiness(&self) -> f32 {
        1.0 - self.reload.remaining() / self.ammo.reload_seconds()
    }

    /// Shoots, unless it is reloading. After a miss, [`Rewound`] shows the nearest `Target`.
    pub fn fire<Target: PredictedIdentity>(&mut self, muzzle: Vec3, aim: Vec3, sim: &Sim) {
        if self.reload.is_running() {
            return;
        }
        self.reload.start(self.ammo.reload_seconds());

        let (shooter, ammo) = (sim.id(), self.ammo);
        let ray = Ray::new(muzzle, aim - muzzle);
        let seen = sim.lag_compensation_tick();
        let others = QueryFilter::default().exclude(shooter);
        let hit = sim
            .lag_compensation()
            .raycast(seen, ray, ammo.range(), others);

        let end = hit.map_or(muzzle + ray.direction() * ammo.range(), |hit| hit.point);
        sim.emit(Shot { shooter, ammo, end });
        let target = hit.map(|hit| hit.identity);
        if let Some(target) = target {
            self.strike(target, ray.direction(), sim);
        }
        if let Some((player, rewound)) = sim.owner().zip(rewound::<Target>(target, aim, sim)) {
            sim.emit_to(player, rewound);
        }
    }

    fn strike(&self, target: IdentityId, direction: Vec3, sim: &Sim) {
        let by = sim.id();
        match self.ammo {
            Ammo::Bullet => {
                let (impulse, points) = (direction * BULLET_IMPULSE, BULLET_DAMAGE);
                sim.signal(target, Knockback { impulse });
                sim.signal(target, Damage { points, by });
            }
            Ammo::Flame => sim.signal(target, Ignite { by }),
        }
        if sim.owner_of(target).is_some() {
            let (tick, shooter) = (sim.tick(), by);
            sim.emit(Hit {
                tick,
                shooter,
                target,
            });
        }
    }
}

/// Only for showing lag compensation at work. A game does not need it.
fn rewound<Target: PredictedIdentity>(
    hit: Option<IdentityId>,
    aim: Vec3,
    sim: &Sim,
) -> Option<Rewound> {
    let scene = sim
        .lag_compensation()
        .try_resolve(sim.lag_compensation_tick())?;
    let find = |target| {
        let (tick, pose) = (sim.tick(), scene.pose_of(target)?);
        Some(Rewound { tick, target, pose })
    };
    hit.and_then(find).or_else(|| {
        let others = sim.ids::<Target>().into_iter().filter(|id| *id != sim.id());
        let miss = |it: &Rewound| it.pose.position.distance(aim);
        others
            .filter_map(find)
            .min_by(|a, b| miss(a).total_cmp(&miss(b)))
    })
}
