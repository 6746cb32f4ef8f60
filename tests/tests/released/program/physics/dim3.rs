//! The 3D names for the shared files.

use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction_physics::prelude::*;

#[path = "shared.rs"]
mod shared;

type Vector = Vec3;
type Rotation = Quat;
type Angular = Vec3;
type Physics = Physics3d;
type Body = PredictedRigidbody;
type Collider = PredictedCollider;
type Character = PredictedCharacter;
type Projectile = PredictedProjectile;
type Asset = ColliderAsset;
type Move = CharacterMove;
type Line = Ray;
type Shape = QueryShape;
type Hit = QueryHit;
type Overlap = QueryOverlap;
type Impact = ProjectileHit;
type SolidEnter = CollisionEnter;
type SolidStay = CollisionStay;
type SolidExit = CollisionExit;
type SensorEnter = TriggerEnter;
type SensorStay = TriggerStay;
type SensorExit = TriggerExit;
type Queries<'w> = PhysicsQueries<'w>;
type Rewind<'w> = LagCompensation<'w>;
type Scene<'w> = RewoundScene<'w>;

fn queries<'w>(world: &SimWorld<'w>) -> Queries<'w> {
    world.physics()
}

fn rewind<'w>(world: &SimWorld<'w>) -> Rewind<'w> {
    world.lag_compensation()
}

fn xy(x: f32, y: f32) -> Vector {
    Vec3::new(x, y, 0.0)
}

/// A turn about z, from degrees.
fn turn(degrees: f32) -> Rotation {
    Quat::from_rotation_z(degrees.to_radians())
}

fn degrees(rotation: Rotation) -> f32 {
    rotation.to_scaled_axis().z.to_degrees()
}

/// An angular velocity about z, from radians a second.
fn spin(radians: f32) -> Angular {
    Vec3::Z * radians
}

fn radians(spin: Angular) -> f32 {
    spin.z
}

/// A torque about z.
fn torque(newton_metres: f32) -> Angular {
    Vec3::Z * newton_metres
}

fn moments(each: f32) -> Angular {
    Vec3::splat(each)
}

/// One asset of each kind, each with a level top at a height of 1 around the origin.
fn assets() -> [Asset; 3] {
    let top = [(-4.0, -4.0), (4.0, -4.0), (0.0, 6.0)].map(|(x, z)| Vec3::new(x, 1.0, z));
    [
        Asset::convex_hull(&[top[0], top[1], top[2], Vec3::NEG_Y]),
        Asset::mesh(&top, &[[0, 2, 1]]),
        Asset::height_field(&[0.5; 4], 2, Vec3::new(8.0, 2.0, 8.0)),
    ]
}
