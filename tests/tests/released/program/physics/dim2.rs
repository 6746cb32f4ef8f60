//! The 2D names for the shared files.

use prediction::math::Vec2;
use prediction::prelude::*;
use prediction_physics::prelude::*;

#[path = "shared.rs"]
mod shared;

type Vector = Vec2;
type Rotation = f32;
type Angular = f32;
type Physics = Physics2d;
type Body = PredictedRigidbody2D;
type Collider = PredictedCollider2D;
type Character = PredictedCharacter2D;
type Projectile = PredictedProjectile2D;
type Asset = ColliderAsset2D;
type Move = CharacterMove2D;
type Line = Ray2D;
type Shape = QueryShape2D;
type Hit = QueryHit2D;
type Overlap = QueryOverlap2D;
type Impact = ProjectileHit2D;
type SolidEnter = CollisionEnter2D;
type SolidStay = CollisionStay2D;
type SolidExit = CollisionExit2D;
type SensorEnter = TriggerEnter2D;
type SensorStay = TriggerStay2D;
type SensorExit = TriggerExit2D;
type Queries<'w> = PhysicsQueries2D<'w>;
type Rewind<'w> = LagCompensation2D<'w>;
type Scene<'w> = RewoundScene2D<'w>;

fn queries<'w>(world: &SimWorld<'w>) -> Queries<'w> {
    world.physics_2d()
}

fn rewind<'w>(world: &SimWorld<'w>) -> Rewind<'w> {
    world.lag_compensation_2d()
}

fn xy(x: f32, y: f32) -> Vector {
    Vec2::new(x, y)
}

/// A turn, from degrees.
fn turn(degrees: f32) -> Rotation {
    degrees
}

fn degrees(rotation: Rotation) -> f32 {
    rotation
}

/// An angular velocity, from radians a second.
fn spin(radians: f32) -> Angular {
    radians.to_degrees()
}

fn radians(spin: Angular) -> f32 {
    spin.to_radians()
}

fn torque(newton_metres: f32) -> Angular {
    newton_metres
}

fn moments(each: f32) -> Angular {
    each
}

/// One asset of each kind, each with a level top at a height of 1 around the origin.
fn assets() -> [Asset; 3] {
    let top = [xy(4.0, 1.0), xy(-4.0, 1.0)];
    [
        Asset::convex_hull(&[top[0], top[1], Vec2::NEG_Y]),
        Asset::mesh(&top, &[[0, 1]]),
        Asset::height_field(&[0.5; 2], xy(8.0, 2.0)),
    ]
}
