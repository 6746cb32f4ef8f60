//! What the chaos is made of. `behaviour` and `pawn` have the hooks.

use std::collections::BTreeMap;

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::prelude::*;

#[predicted]
pub struct Floor {
    #[module]
    pub transform: PredictedTransform,
    #[module]
    pub collider: PredictedCollider,
}

/// Drifts and turns, and gives commands of its own.
#[predicted]
pub struct Mover {
    #[module]
    pub transform: PredictedTransform,
    pub velocity: Vec3,
    pub ticks: u32,
    #[predicted(derived)]
    pub speed: f32,
}

/// Has no transform. The server alone fills it.
#[predicted]
pub struct Store {
    pub entries: BTreeMap<u16, u32>,
    pub bytes: Vec<u8>,
}

#[predicted]
pub struct Crate {
    #[module]
    pub body: PredictedRigidbody,
    #[module]
    pub collider: PredictedCollider,
    #[module]
    pub rollback: ColliderRollback,
    pub contacts: i32,
}

#[predicted]
pub struct Trigger {
    #[module]
    pub transform: PredictedTransform,
    #[module]
    pub collider: PredictedCollider,
    pub inside: i32,
}

#[predicted]
pub struct Bullet {
    #[module]
    pub projectile: PredictedProjectile,
    #[module]
    pub life: TimerModule,
}

#[predicted]
pub struct Pawn {
    #[module]
    pub character: PredictedCharacter,
    #[module]
    pub rollback: ColliderRollback,
    pub rise: f32,
}

#[predicted]
pub struct Car {
    #[module]
    pub vehicle: PredictedVehicle,
    #[module]
    pub chassis: PredictedCollider,
    #[module]
    pub rollback: ColliderRollback,
}

/// A dynamic module that swings a hitbox around its identity.
#[predicted]
pub struct Flail {
    #[predicted(precision = 0.01)]
    pub angle: f32,
    #[module]
    #[predicted(derived)]
    pub head: PredictedHitbox,
}

/// A dynamic module that disposes of itself.
#[predicted]
pub struct Buff {
    #[module]
    pub timer: TimerModule,
    pub number: u64,
}

/// A signal whose number decides what its receiver does.
pub struct Poke(pub u64);

impl Signal for Poke {}

/// An event.
#[derive(Predicted, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    /// None for the server's own.
    pub emitter: Option<IdentityId>,
    pub tick: u64,
    pub number: u64,
}

/// A message to a pawn, with a number of its own.
#[derive(Predicted)]
pub struct Letter(pub u64);

impl Signal for Letter {}

#[derive(Predicted)]
pub struct LetterArrived(pub u64);

/// A message from the server to everyone. They are numbered in turn.
#[derive(Predicted)]
pub struct News(pub u64);

/// A message to the server. Each client numbers its own in turn.
#[derive(Predicted, Debug)]
pub struct Vote {
    pub sender: u64,
    pub number: u64,
}
