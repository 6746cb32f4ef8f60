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

/// In 2D, without z.
pub fn xyz(x: f32, y: f32, _z: f32) -> Vector {
    Vector::new(x, y)
}

/// A turn by no angle in particular.
pub fn askew() -> f32 {
    40.1
}

/// The spin of a ball that rolls on level ground.
pub fn rolling(velocity: Vector, radius: f32) -> f32 {
    about_z(-velocity.x / radius)
}

/// The same ground made in every way: `cells` segments of a size, centred on zero, with a height
/// for each x.
pub fn grounds(
    cells: u32,
    size: f32,
    height: impl Fn(f32) -> f32,
) -> Vec<(&'static str, ColliderAsset)> {
    let width = cells as f32 * size;
    let along = (0..=cells).map(|it| it as f32 * size - width / 2.0);
    let corners: Vec<_> = along.map(|x| v(x, height(x))).collect();
    let forward: Vec<_> = (0..cells).map(|it| [it, it + 1]).collect();
    let flip_every = |nth: usize| {
        let mut faces = forward.clone();
        faces.iter_mut().step_by(nth).for_each(|it| it.reverse());
        ColliderAsset::mesh(&corners, &faces)
    };
    let loose = forward
        .as_flattened()
        .iter()
        .map(|it| corners[*it as usize]);
    let apart = (0..cells).map(|it| [2 * it, 2 * it + 1]);
    let unwelded = ColliderAsset::mesh(&Vec::from_iter(loose), &Vec::from_iter(apart));
    let heights: Vec<_> = corners.iter().map(|it| it.y).collect();
    vec![
        ("mesh", ColliderAsset::mesh(&corners, &forward)),
        ("reversed", flip_every(1)),
        ("mixed", flip_every(3)),
        ("unwelded", unwelded),
        (
            "field",
            ColliderAsset::height_field(&heights, v(width, 1.0)),
        ),
    ]
}

fn cube_corners(reach: f32) -> [Vector; 4] {
    [v(-1.0, -1.0), v(1.0, -1.0), v(1.0, 1.0), v(-1.0, 1.0)].map(|it| it * reach)
}

pub fn cube_hull(reach: f32) -> ColliderAsset {
    ColliderAsset::convex_hull(&cube_corners(reach))
}

pub fn cube_mesh(reach: f32) -> ColliderAsset {
    ColliderAsset::mesh(&cube_corners(reach), &[[0, 1], [1, 2], [2, 3], [3, 0]])
}
