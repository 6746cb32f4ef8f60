//! Predicted rigid bodies, colliders and queries for [`prediction`], in 3D and 2D.
//!
//! Add a physics plugin to the game, and give identities a body and colliders as `#[module]` fields.
//! The 2D types end in `2D` and mirror the 3D ones. The features `3d` and `2d` are on by default.
//!
//! | For | Start at |
//! | --- | --- |
//! | The plugin | `Physics3d` or `Physics2d`, given to [`Game::plugin`](prediction::Game::plugin) |
//! | Bodies and their shapes | `PredictedRigidbody`, `PredictedCollider` |
//! | Contacts | the signals `CollisionEnter` and `TriggerEnter` |
//! | Chains, doors and ropes | `PredictedJoint` |
//! | Cars | `PredictedVehicle`, `VehicleWheel` |
//! | Walking, and shots that fly | `PredictedCharacter`, `PredictedProjectile` |
//! | Rays, casts and overlaps | `sim.physics()`, with a `QueryFilter` |
//! | The same against what is drawn | `manager.drawn_physics()` |
//! | Hitting what the shooter saw | `ColliderRollback`, `PredictedHitbox`, and `sim.lag_compensation()` |
//!
//! Import `prelude` for all of them. `docs/physics.md` in the source repository has a whole game.

#![warn(missing_docs)]
// `shared/` is compiled once for each dimension.
#![allow(clippy::duplicate_mod)]
#![cfg(any(feature = "2d", feature = "3d"))]

#[cfg(feature = "2d")]
mod dim2;
#[cfg(feature = "3d")]
mod dim3;
mod field_wrappers;
mod filter;
mod flags;
#[cfg(feature = "deterministic")]
mod serde_codec;
mod validate;

#[cfg(feature = "2d")]
pub use dim2::exports::*;
#[cfg(feature = "3d")]
pub use dim3::exports::*;
pub use filter::QueryFilter;
pub use flags::{AxisLocks, ContactEvents, ForceMode};
#[doc(inline)]
pub use prediction::__private::ColliderRollback;

/// Everything in this crate. No name here is in the prelude of Bevy or macroquad.
pub mod prelude {
    #[cfg(feature = "2d")]
    pub use crate::dim2::exports::*;
    #[cfg(feature = "3d")]
    pub use crate::dim3::exports::*;
    pub use crate::{AxisLocks, ColliderRollback, ContactEvents, ForceMode, QueryFilter};
}
