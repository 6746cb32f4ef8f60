//! The 3D names. `dim2.rs` has the same ones.

use prediction::math::{Vec2, Vec3};
use prediction::{PredictionManager, SimWorld, View};
use prediction_physics::prelude::*;
pub use prediction_physics::{
    ColliderAsset as Asset, Physics3d as Physics, PredictedCharacter as Character,
    PredictedCollider as Collider, PredictedHitbox as Hitbox, PredictedProjectile as Projectile,
    PredictedRigidbody as Body, PredictedShape as ShapeOf, ProjectileHit as Impact,
    QueryHit as Hit, QueryShape as Shape, Ray, TriggerEnter as Enter,
};

use crate::dim3 as dim;

#[path = "shared/mod.rs"]
mod shared;

pub type Vector = Vec3;

pub fn v(x: f32, y: f32) -> Vector {
    Vec3::new(x, y, 0.0)
}

pub fn half_extents(x: f32, y: f32) -> Vector {
    Vec3::new(x, y, 1.0)
}

pub fn corners(x: f32, y: f32) -> Vec<Vector> {
    let square = [(x, y), (x, -y), (-x, y), (-x, -y)].map(Vec2::from);
    square
        .iter()
        .flat_map(|it| [it.extend(1.0), it.extend(-1.0)])
        .collect()
}

pub fn live<'w>(world: &SimWorld<'w>) -> PhysicsQueries<'w> {
    world.physics()
}

pub fn past<'w>(world: &SimWorld<'w>) -> LagCompensation<'w> {
    world.lag_compensation()
}

pub fn drawn(manager: &PredictionManager) -> PhysicsQueries<'_> {
    manager.drawn_physics()
}

pub fn drawn_in<'w>(view: &View<'w>) -> PhysicsQueries<'w> {
    view.drawn_physics()
}
