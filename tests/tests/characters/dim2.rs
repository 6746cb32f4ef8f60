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
pub use prediction_physics::{
    JointBroken2D as JointBroken, PredictedJoint2D as PredictedJoint,
    PredictedVehicle2D as PredictedVehicle, VehicleWheel2D as VehicleWheel,
};
use prediction_physics::{PhysicsQueries2D, SimPhysics2D};

#[path = "shared/mod.rs"]
mod shared;
use crate::dim2 as dim;

/// The unit of joints' angles, for a radian.
pub const RADIAN: f32 = 180.0 / std::f32::consts::PI;

/// It turns anticlockwise in the xy plane.
pub fn hinge(
    other: prediction::IdentityId,
    anchor: Vector,
    other_anchor: Vector,
) -> PredictedJoint {
    PredictedJoint::hinge(other, anchor, other_anchor)
}

pub fn turned(degrees: f32) -> f32 {
    degrees
}

/// The rotation of a vehicle that faces along x, with its nose raised.
pub fn facing_x(degrees: f32) -> f32 {
    degrees
}

/// Where a vehicle's wheels are mounted, and whether they are at the front.
pub fn mounts() -> Vec<(Vector, bool)> {
    vec![(v(1.3, -0.1), true), (v(-1.3, -0.1), false)]
}

pub fn chassis() -> Vector {
    v(2.0, 0.3)
}

pub fn steered(wheel: VehicleWheel) -> VehicleWheel {
    wheel
}

pub fn steer(_: &mut PredictedVehicle, _: f32) {}

/// Hills that are 400 m across.
pub fn dunes(height: impl Fn(f32, f32) -> f32) -> ColliderAsset {
    let heights: Vec<_> = (-100..=100).map(|x| height(x as f32 * 2.0, 0.0)).collect();
    ColliderAsset::height_field(&heights, v(400.0, 1.0))
}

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
