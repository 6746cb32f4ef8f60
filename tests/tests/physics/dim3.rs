//! The 3D names for the tests in `shared/`.

use prediction::SimWorld;
pub use prediction::math::Vec3 as Vector;
pub use prediction_physics::prelude::{
    ColliderAsset, CollisionEnter, CollisionExit, CollisionStay, Physics3d as Physics,
    PhysicsQueries, PredictedCollider, PredictedRigidbody, QueryShape, Ray, TriggerEnter,
    TriggerExit, TriggerStay,
};

use crate::dim3 as dim;

#[path = "shared/mod.rs"]
pub mod shared;

pub fn v(x: f32, y: f32) -> Vector {
    Vector::new(x, y, 0.0)
}

/// Half extents, as deep as they are wide.
pub fn half(x: f32, y: f32) -> Vector {
    Vector::new(x, y, x)
}

/// A turn about z.
pub fn degrees(angle: f32) -> prediction::math::Quat {
    prediction::math::Quat::from_rotation_z(angle.to_radians())
}

pub fn queries<'w>(world: &SimWorld<'w>) -> PhysicsQueries<'w> {
    prediction_physics::SimPhysics::physics(world)
}

/// A mesh and a height field with the same profile: heights one metre apart, centred on zero.
pub fn terrains(heights: &[f32]) -> [ColliderAsset; 2] {
    let width = (heights.len() - 1) as f32;
    let edge = |(index, y): (usize, &f32)| {
        [-4.0, 4.0].map(|z| Vector::new(index as f32 - width / 2.0, *y, z))
    };
    let corners: Vec<_> = heights.iter().enumerate().flat_map(edge).collect();
    let triangles: Vec<_> = (0..2 * width as u32)
        .map(|it| [it, it + 1, it + 2])
        .collect();
    let size = Vector::new(width, 1.0, 8.0);
    [
        ColliderAsset::mesh(&corners, &triangles),
        ColliderAsset::height_field(&heights.repeat(8), heights.len(), size),
    ]
}

/// About z, in radians a second.
pub fn spin(body: &PredictedRigidbody) -> f32 {
    body.angular_velocity().z
}

pub fn about_z(radians: f32) -> Vector {
    Vector::Z * radians
}

/// A flat mesh of two triangles.
pub fn deck(reach: f32) -> ColliderAsset {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)];
    let corners = corners.map(|(x, z)| Vector::new(x, 0.0, z) * reach);
    ColliderAsset::mesh(&corners, &[[0, 1, 2], [0, 2, 3]])
}
