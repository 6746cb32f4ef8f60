//! 3D physics: `shared/`, compiled against this folder's `dim`, and what only 3D has.

mod dim;
mod drawn_queries;
mod joints;
mod mesh_assets;
#[path = "../shared/mod.rs"]
mod shared;
mod sim_queries;
mod steering;

pub(crate) mod exports {
    pub use super::drawn_queries::DrawnPhysics;
    pub use super::shared::asset::ColliderAsset;
    pub use super::shared::body::PredictedRigidbody;
    pub use super::shared::cast::{QueryShape, Ray};
    pub use super::shared::character::{CharacterMove, PredictedCharacter};
    pub use super::shared::collider::{PredictedCollider, PredictedShape};
    pub use super::shared::hit::{QueryHit, QueryOverlap};
    pub use super::shared::hitbox::PredictedHitbox;
    pub use super::shared::joint::{JointBroken, PredictedJoint};
    pub use super::shared::plugin::Physics as Physics3d;
    pub use super::shared::projectile::{PredictedProjectile, ProjectileHit};
    pub use super::shared::query::PhysicsQueries;
    pub use super::shared::rewind::{LagCompensation, RewoundScene};
    pub use super::shared::signals::{
        CollisionEnter, CollisionExit, CollisionStay, TriggerEnter, TriggerExit, TriggerStay,
    };
    pub use super::shared::vehicle::{PredictedVehicle, VehicleWheel};
    pub use super::sim_queries::{SimLagCompensation, SimPhysics};
}
