//! The 2D names. `dim3.rs` has the same ones.

use prediction::math::Vec2;
use prediction::{PredictionManager, SimWorld, View};
use prediction_physics::prelude::*;
pub use prediction_physics::{
    ColliderAsset2D as Asset, Physics2d as Physics, PredictedCharacter2D as Character,
    PredictedCollider2D as Collider, PredictedHitbox2D as Hitbox,
    PredictedProjectile2D as Projectile, PredictedRigidbody2D as Body, PredictedShape2D as ShapeOf,
    ProjectileHit2D as Impact, QueryHit2D as Hit, QueryShape2D as Shape, Ray2D as Ray,
    TriggerEnter2D as Enter,
};

use crate::dim2 as dim;

#[path = "shared/mod.rs"]
mod shared;

pub type Vector = Vec2;

pub fn v(x: f32, y: f32) -> Vector {
    Vec2::new(x, y)
}

pub fn half_extents(x: f32, y: f32) -> Vector {
    v(x, y)
}

pub fn corners(x: f32, y: f32) -> Vec<Vector> {
    vec![v(x, y), v(x, -y), v(-x, y), v(-x, -y)]
}

pub fn live<'w>(world: &SimWorld<'w>) -> PhysicsQueries2D<'w> {
    world.physics_2d()
}

pub fn past<'w>(world: &SimWorld<'w>) -> LagCompensation2D<'w> {
    world.lag_compensation_2d()
}

pub fn drawn(manager: &PredictionManager) -> PhysicsQueries2D<'_> {
    manager.drawn_physics_2d()
}

pub fn drawn_in<'w>(view: &View<'w>) -> PhysicsQueries2D<'w> {
    view.drawn_physics_2d()
}
