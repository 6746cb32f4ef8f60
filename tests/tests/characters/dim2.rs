//! The 2D types under the names of the 3D ones.

pub use prediction::math::Vec2 as Vector;
use prediction::math::Vec3;
pub use prediction_physics::{
    ColliderAsset2D as ColliderAsset, Physics2d as Physics,
    PredictedCharacter2D as PredictedCharacter, PredictedCollider2D as PredictedCollider,
    PredictedProjectile2D as PredictedProjectile, PredictedRigidbody2D as PredictedRigidbody,
    ProjectileHit2D as ProjectileHit, Ray2D as Ray, TriggerEnter2D as TriggerEnter,
    TriggerExit2D as TriggerExit,
};
use prediction_physics::{PhysicsQueries2D, SimPhysics2D};

#[path = "shared/mod.rs"]
mod shared;
use crate::dim2 as dim;

pub fn v(x: f32, y: f32) -> Vector {
    Vector::new(x, y)
}

pub fn half(x: f32, y: f32) -> Vector {
    v(x, y)
}

pub fn lift(vector: Vector) -> Vec3 {
    vector.extend(0.0)
}

pub fn queries<'w>(world: &prediction::SimWorld<'w>) -> PhysicsQueries2D<'w> {
    world.physics_2d()
}

/// A sheet through points of the xy plane.
pub fn sheet(points: &[Vector]) -> ColliderAsset {
    let segments: Vec<_> = (1..points.len() as u32).map(|it| [it - 1, it]).collect();
    ColliderAsset::mesh(points, &segments)
}

/// Heights along x, 40 m across.
pub fn terrain(heights: &[f32]) -> ColliderAsset {
    ColliderAsset::height_field(heights, v(40.0, 1.0))
}
