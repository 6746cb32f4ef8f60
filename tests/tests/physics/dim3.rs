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

/// In 2D, without z.
pub fn xyz(x: f32, y: f32, z: f32) -> Vector {
    Vector::new(x, y, z)
}

/// A turn about no axis in particular.
pub fn askew() -> prediction::math::Quat {
    prediction::math::Quat::from_axis_angle(Vector::new(0.6, 0.48, 0.64), 0.7)
}

/// The spin of a ball that rolls on level ground.
pub fn rolling(velocity: Vector, radius: f32) -> Vector {
    Vector::Y.cross(velocity) / radius
}

/// The same ground made in every way: `cells` squares of a size along each axis, centred on zero,
/// with a height for each x.
pub fn grounds(
    cells: u32,
    size: f32,
    height: impl Fn(f32) -> f32,
) -> Vec<(&'static str, ColliderAsset)> {
    let (side, width) = (cells + 1, cells as f32 * size);
    let along = |index: u32| index as f32 * size - width / 2.0;
    let corner = |it: u32| xyz(along(it % side), height(along(it % side)), along(it / side));
    let corners: Vec<_> = (0..side * side).map(corner).collect();
    let firsts = (0..cells * cells).map(|it| it / cells * side + it % cells);
    let up: Vec<_> = firsts
        .flat_map(|a| [[a, a + side, a + 1], [a + 1, a + side, a + side + 1]])
        .collect();
    let flip_every = |nth: usize| {
        let mut faces = up.clone();
        faces.iter_mut().step_by(nth).for_each(|it| it.reverse());
        ColliderAsset::mesh(&corners, &faces)
    };
    let loose = up.as_flattened().iter().map(|it| corners[*it as usize]);
    let apart = (0..up.len() as u32).map(|it| [0, 1, 2].map(|corner| 3 * it + corner));
    let unwelded = ColliderAsset::mesh(&Vec::from_iter(loose), &Vec::from_iter(apart));
    let heights: Vec<_> = corners.iter().map(|it| it.y).collect();
    let field = ColliderAsset::height_field(&heights, side as usize, xyz(width, 1.0, width));
    vec![
        ("mesh", ColliderAsset::mesh(&corners, &up)),
        ("reversed", flip_every(1)),
        ("mixed", flip_every(3)),
        ("unwelded", unwelded),
        ("field", field),
    ]
}

fn cube_corners(reach: f32) -> Vec<Vector> {
    let corner = |bits: u8| [1, 2, 4].map(|bit| if bits & bit == 0 { -reach } else { reach });
    (0..8).map(|it| corner(it).into()).collect()
}

pub fn cube_hull(reach: f32) -> ColliderAsset {
    ColliderAsset::convex_hull(&cube_corners(reach))
}

pub fn cube_mesh(reach: f32) -> ColliderAsset {
    let sides = [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ];
    let faces = sides.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    ColliderAsset::mesh(&cube_corners(reach), faces.as_flattened())
}
