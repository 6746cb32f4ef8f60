//! The 2D names for the tests in `shared/`.

use prediction::SimWorld;
pub use prediction::math::Vec2 as Vector;
pub use prediction_physics::prelude::{
    ColliderAsset2D as ColliderAsset, CollisionEnter2D as CollisionEnter,
    CollisionExit2D as CollisionExit, CollisionStay2D as CollisionStay, Physics2d as Physics,
    PhysicsQueries2D as PhysicsQueries, PredictedCollider2D as PredictedCollider,
    PredictedRigidbody2D as PredictedRigidbody, QueryShape2D as QueryShape, Ray2D as Ray,
    TriggerEnter2D as TriggerEnter, TriggerExit2D as TriggerExit, TriggerStay2D as TriggerStay,
};

use crate::dim2 as dim;

#[path = "shared/mod.rs"]
pub mod shared;

pub fn v(x: f32, y: f32) -> Vector {
    Vector::new(x, y)
}

pub fn half(x: f32, y: f32) -> Vector {
    Vector::new(x, y)
}

pub fn degrees(angle: f32) -> f32 {
    angle
}

pub fn queries<'w>(world: &SimWorld<'w>) -> PhysicsQueries<'w> {
    prediction_physics::SimPhysics2D::physics_2d(world)
}

/// A mesh and a height field with the same profile: heights one metre apart, centred on zero.
pub fn terrains(heights: &[f32]) -> [ColliderAsset; 2] {
    let width = (heights.len() - 1) as f32;
    let corner = |(index, y): (usize, &f32)| v(index as f32 - width / 2.0, *y);
    let corners: Vec<_> = heights.iter().enumerate().map(corner).collect();
    let segments: Vec<_> = (0..width as u32).map(|it| [it, it + 1]).collect();
    [
        ColliderAsset::mesh(&corners, &segments),
        ColliderAsset::height_field(heights, v(width, 1.0)),
    ]
}

/// About z, in radians a second.
pub fn spin(body: &PredictedRigidbody) -> f32 {
    body.angular_velocity().to_radians()
}

pub fn about_z(radians: f32) -> f32 {
    radians.to_degrees()
}

/// A flat mesh of one segment.
pub fn deck(reach: f32) -> ColliderAsset {
    ColliderAsset::mesh(&[v(-reach, 0.0), v(reach, 0.0)], &[[0, 1]])
}
