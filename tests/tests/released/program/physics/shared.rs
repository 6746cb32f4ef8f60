//! The game that the physics tests of both dimensions play.

use prediction::prelude::*;
use prediction::testing::TestNet;

use super::{self as dim, Body, Collider, Physics, Vector};
use crate::program::support::{Outcome, spawn};

#[path = "bodies.rs"]
mod bodies;
#[path = "characters.rs"]
mod characters;
#[path = "colliders.rs"]
mod colliders;
#[path = "lag_compensation.rs"]
mod lag_compensation;
#[path = "projectiles.rs"]
mod projectiles;
#[path = "queries.rs"]
mod queries;
#[path = "signatures.rs"]
mod signatures;

/// Static geometry.
#[predicted]
struct Fixture {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: Collider,
}

#[identity]
impl PredictedIdentity for Fixture {}

#[predicted]
struct Prop {
    #[module]
    body: Body,
    #[module]
    collider: Collider,
}

#[identity]
impl PredictedIdentity for Prop {}

fn game_with(physics: Physics) -> Game {
    Game::new("physics").plugin(physics).identity::<Fixture>().identity::<Prop>()
}

fn game() -> Game {
    game_with(Physics::default())
}

fn place(net: &mut TestNet, x: f32, y: f32, collider: Collider) -> Outcome<IdentityId> {
    spawn(net, Fixture { transform: PredictedTransform::at(prediction::math::Vec3::new(x, y, 0.0)), collider })
}

/// Ground whose top is at a height of 0, with the tag 1.
fn floor(net: &mut TestNet) -> Outcome<IdentityId> {
    place(net, 0.0, -20.0, Collider::cuboid(Vector::splat(20.0)).with_tag(1))
}

fn ball(net: &mut TestNet, body: Body) -> Outcome<IdentityId> {
    spawn(net, Prop { body, collider: Collider::ball(0.5) })
}

fn body(net: &TestNet, id: IdentityId) -> &Body {
    net.server().module_of(id).unwrap()
}

#[track_caller]
fn assert_close(found: Vector, expected: Vector, tolerance: f32) {
    assert!(found.distance(expected) <= tolerance, "{found} is not within {tolerance} of {expected}");
}
