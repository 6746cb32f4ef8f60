//! The 3D types, and what needs the third axis.

use prediction::math::Quat;
pub use prediction::math::Vec3 as Vector;
pub use prediction_physics::{
    ColliderAsset, Physics3d as Physics, PredictedCharacter, PredictedCollider,
    PredictedProjectile, PredictedRigidbody, ProjectileHit, Ray, TriggerEnter, TriggerExit,
};
pub use prediction_physics::{JointBroken, PredictedJoint, PredictedVehicle, VehicleWheel};
use prediction_physics::{PhysicsQueries, SimPhysics};

#[path = "shared/mod.rs"]
pub mod shared;
use crate::dim3 as dim;
use shared::game::*;

/// The unit of joints' angles, for a radian.
pub const RADIAN: f32 = 1.0;

/// It turns anticlockwise in the xy plane.
pub fn hinge(other: IdentityId, anchor: Vector, other_anchor: Vector) -> PredictedJoint {
    PredictedJoint::hinge(other, anchor, other_anchor, Vector::Z)
}

pub fn turned(degrees: f32) -> Quat {
    Quat::from_rotation_z(degrees.to_radians())
}

/// The rotation of a vehicle that faces along x, with its nose raised.
pub fn facing_x(degrees: f32) -> Quat {
    turned(degrees) * Quat::from_rotation_y(-std::f32::consts::FRAC_PI_2)
}

/// Where a vehicle's wheels are mounted, and whether they are at the front.
pub fn mounts() -> Vec<(Vector, bool)> {
    let corners = [(-0.8, -1.3), (0.8, -1.3), (-0.8, 1.3), (0.8, 1.3)];
    corners
        .map(|(x, z)| (Vector::new(x, -0.1, z), z < 0.0))
        .into()
}

pub fn chassis() -> Vector {
    Vector::new(0.9, 0.3, 2.0)
}

pub fn steered(wheel: VehicleWheel) -> VehicleWheel {
    wheel.with_steering(30.0)
}

pub fn steer(vehicle: &mut PredictedVehicle, steering: f32) {
    vehicle.set_steering(steering);
}

/// Hills that are 400 m across.
pub fn dunes(height: impl Fn(f32, f32) -> f32) -> ColliderAsset {
    let along = || (-100..=100).map(|it| it as f32 * 2.0);
    let points = along().flat_map(|z| along().map(move |x| (x, z)));
    let heights: Vec<_> = points.map(|(x, z)| height(x, z)).collect();
    ColliderAsset::height_field(&heights, 201, Vector::new(400.0, 1.0, 400.0))
}

pub fn v(x: f32, y: f32) -> Vector {
    Vector::new(x, y, 0.0)
}

pub fn half(x: f32, y: f32) -> Vector {
    Vector::new(x, y, 20.0)
}

pub fn lift(vector: Vector) -> Vector {
    vector
}

pub fn queries<'w>(world: &prediction::SimWorld<'w>) -> PhysicsQueries<'w> {
    world.physics()
}

/// A sheet through points of the xy plane.
pub fn sheet(points: &[Vector]) -> ColliderAsset {
    let vertices: Vec<_> = points
        .iter()
        .flat_map(|it| [it.with_z(-20.0), it.with_z(20.0)])
        .collect();
    let quad = |at: u32| [[at, at + 1, at + 2], [at + 1, at + 3, at + 2]];
    let triangles: Vec<_> = (0..points.len() as u32 - 1)
        .flat_map(|it| quad(it * 2))
        .collect();
    ColliderAsset::mesh(&vertices, &triangles)
}

/// Heights along x, 40 m across.
pub fn terrain(heights: &[f32]) -> ColliderAsset {
    ColliderAsset::height_field(
        &heights.repeat(2),
        heights.len(),
        Vector::new(40.0, 1.0, 40.0),
    )
}

#[test]
fn a_character_slides_along_a_wall() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::floor());
        world.spawn(Block::new(v(1.5, 2.0), 0.5, 2.0));
        world.spawn(Walker::new(0.0, 3.0).with(|it| it.walk.z = 2.0));
    });
    scene.run(120);
    assert_near(
        scene.walker().position(),
        Vector::new(0.58, STANDING, 4.0),
        0.04,
    );
    scene.finish();
}

#[test]
fn a_turntable_carries_and_turns_a_character() {
    let mut scene = Scene::new(|world| {
        let spin = Vector::Y * std::f32::consts::FRAC_PI_2;
        world.spawn(Block {
            spin,
            ..Block::floor()
        });
        world.spawn(Walker::new(3.0, 0.0));
    });
    scene.run(60);
    assert_near(
        scene.walker().position(),
        Vector::new(0.0, STANDING, -3.0),
        0.1,
    );
    assert_near(scene.walker().rotation() * Vector::X, Vector::NEG_Z, 0.04);
    scene.finish();
}
