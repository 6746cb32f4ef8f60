//! 2D physics: `shared/`, compiled against this folder's `dim`, and what only 2D has.

mod dim;
mod drawn_queries;
mod joints;
mod mesh_assets;
#[path = "../shared/mod.rs"]
mod shared;
mod sim_queries;

pub(crate) mod exports {
    pub use super::drawn_queries::DrawnPhysics2D;
    pub use super::shared::asset::ColliderAsset as ColliderAsset2D;
    pub use super::shared::body::PredictedRigidbody as PredictedRigidbody2D;
    pub use super::shared::cast::{QueryShape as QueryShape2D, Ray as Ray2D};
    pub use super::shared::character::{
        CharacterMove as CharacterMove2D, PredictedCharacter as PredictedCharacter2D,
    };
    pub use super::shared::collider::{
        PredictedCollider as PredictedCollider2D, PredictedShape as PredictedShape2D,
    };
    pub use super::shared::hit::{QueryHit as QueryHit2D, QueryOverlap as QueryOverlap2D};
    pub use super::shared::hitbox::PredictedHitbox as PredictedHitbox2D;
    pub use super::shared::joint::{
        JointBroken as JointBroken2D, PredictedJoint as PredictedJoint2D,
    };
    pub use super::shared::plugin::Physics as Physics2d;
    pub use super::shared::projectile::{
        PredictedProjectile as PredictedProjectile2D, ProjectileHit as ProjectileHit2D,
    };
    pub use super::shared::query::PhysicsQueries as PhysicsQueries2D;
    pub use super::shared::rewind::{
        LagCompensation as LagCompensation2D, RewoundScene as RewoundScene2D,
    };
    pub use super::shared::signals::{
        CollisionEnter as CollisionEnter2D, CollisionExit as CollisionExit2D,
        CollisionStay as CollisionStay2D, TriggerEnter as TriggerEnter2D,
        TriggerExit as TriggerExit2D, TriggerStay as TriggerStay2D,
    };
    pub use super::shared::vehicle::{
        PredictedVehicle as PredictedVehicle2D, VehicleWheel as VehicleWheel2D,
    };
    pub use super::sim_queries::{SimLagCompensation2D, SimPhysics2D};
}
