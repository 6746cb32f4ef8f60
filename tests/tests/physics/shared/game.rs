//! The game that the physics tests play.

use std::time::Duration;

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
pub use prediction_physics::{AxisLocks, ContactEvents, ForceMode, QueryFilter};
use prediction_tests::support::modes;
pub use prediction_tests::support::net::{edit, server, spawn};

pub use super::dim::*;

/// Static geometry.
#[predicted]
pub struct Wall {
    #[module]
    pub transform: PredictedTransform,
    #[module]
    pub collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Wall {}

/// A body with no handlers.
#[predicted]
pub struct Prop {
    #[module]
    pub body: PredictedRigidbody,
    #[module]
    pub collider: PredictedCollider,
    /// A kinematic body moves at this velocity.
    pub drive: Vector,
}

#[identity]
impl PredictedIdentity for Prop {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.drive != Vector::ZERO {
            self.body
                .move_position(self.body.position() + self.drive * sim.delta());
        }
    }
}

#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub struct Bounce {
    pub tick: u64,
    pub other: IdentityId,
    pub tags: (u32, u32),
    pub impulse: Vector,
    pub normal: Vector,
    pub point: Vector,
    pub relative_velocity: Vector,
}

#[derive(Predicted, Clone, Copy)]
pub struct Entered;

/// Enters and exits.
#[predicted]
#[derive(Clone, Default)]
pub struct Tally {
    pub collisions: (u32, u32),
    pub triggers: (u32, u32),
}

#[module(dynamic)]
impl PredictedModule for Tally {
    #[on]
    fn hit(&mut self, hit: &CollisionEnter, sim: &mut Sim) {
        self.collisions.0 += 1;
        sim.emit(Bounce {
            tick: sim.tick(),
            other: hit.other,
            tags: (hit.tag, hit.other_tag),
            impulse: hit.impulse,
            normal: hit.normal,
            point: hit.points()[0],
            relative_velocity: hit.relative_velocity,
        });
    }

    #[on]
    fn part(&mut self, _: &CollisionExit, _sim: &mut Sim) {
        self.collisions.1 += 1;
    }

    #[on]
    fn enter(&mut self, _: &TriggerEnter, sim: &mut Sim) {
        self.triggers.0 += 1;
        sim.emit(Entered);
    }

    #[on]
    fn leave(&mut self, _: &TriggerExit, _sim: &mut Sim) {
        self.triggers.1 += 1;
    }
}

/// Counts the ticks of contact.
#[predicted]
#[derive(Default)]
pub struct Stays {
    pub collisions: u32,
    pub triggers: u32,
}

#[module(dynamic)]
impl PredictedModule for Stays {
    #[on]
    fn rest(&mut self, _: &CollisionStay, _sim: &mut Sim) {
        self.collisions += 1;
    }

    #[on]
    fn linger(&mut self, _: &TriggerStay, _sim: &mut Sim) {
        self.triggers += 1;
    }
}

/// Asks a `Ball` for a dynamic module.
pub enum Attach {
    Stays,
    Collider(PredictedCollider),
    NoCollider,
}

impl Signal for Attach {}

#[derive(Input, Default)]
pub struct Controls {
    pub force: Vector,
    #[predicted(edge)]
    pub kick: Vector,
    #[predicted(edge)]
    pub kill: Option<IdentityId>,
    #[predicted(edge)]
    pub fire: bool,
}

/// A body that listens, and that a player may drive.
#[predicted]
pub struct Ball {
    #[module]
    pub body: PredictedRigidbody,
    #[module]
    pub collider: PredictedCollider,
    #[module]
    pub tally: Tally,
    /// Its controls do nothing.
    pub stunned: bool,
}

#[identity]
impl PredictedIdentity for Ball {
    type Input = Controls;

    fn simulate(&mut self, input: &Controls, sim: &mut Sim) {
        if self.stunned {
            return;
        }
        self.body.add_force(input.force, ForceMode::Force);
        self.body.add_force(input.kick, ForceMode::VelocityChange);
        if let Some(victim) = input.kill {
            sim.despawn(victim);
        }
        if input.fire {
            let mut shot = cube(0.0, 0.0);
            shot.body = shot.body.at(self.body.position()).with_gravity_scale(0.0);
            shot.body.set_position(self.body.position() + v(0.0, 1.5));
            shot.body.add_force(v(0.0, 12.0), ForceMode::Impulse);
            sim.spawn(shot).owner(sim.owner());
        }
    }

    #[on]
    fn attach(&mut self, what: &Attach, sim: &mut Sim) {
        match what {
            Attach::Stays => drop(sim.add_module(Stays::default())),
            Attach::Collider(collider) => drop(sim.add_module(collider.clone())),
            Attach::NoCollider => drop(sim.dispose_module::<PredictedCollider>()),
        }
    }
}

/// Static geometry that listens.
#[predicted]
pub struct Zone {
    #[module]
    pub transform: PredictedTransform,
    #[module]
    pub collider: PredictedCollider,
    #[module]
    pub tally: Tally,
}

#[identity]
impl PredictedIdentity for Zone {}

/// Is mispredicted on every tick.
#[predicted]
pub struct Noise(pub u64);

#[identity]
impl PredictedIdentity for Noise {
    fn server_simulate(&mut self, sim: &mut ServerSim) {
        self.0 = sim.tick();
    }
}

pub fn game_with(physics: Physics) -> Game {
    modes::game("physics")
        .plugin(physics)
        .identity::<Wall>()
        .identity::<Prop>()
        .identity::<Ball>()
        .identity::<Zone>()
        .identity::<Noise>()
        .dynamic_module::<Stays>()
        .dynamic_module::<PredictedCollider>()
        .event::<Bounce>()
        .event::<Entered>()
}

pub fn game() -> Game {
    game_with(Physics::default())
}

pub fn link() -> Link {
    Link::default().rtt(Duration::from_millis(100)).seed(7)
}

pub fn net() -> TestNet {
    TestNet::new(game, link()).unwrap()
}

pub fn net_with(physics: Physics) -> TestNet {
    TestNet::new(move || game_with(physics.clone()), link()).unwrap()
}

pub fn wall(x: f32, y: f32, collider: PredictedCollider) -> Wall {
    let transform = PredictedTransform::at(Vec3::new(x, y, 0.0));
    Wall {
        transform,
        collider,
    }
}

/// Its top is at zero.
pub fn floor() -> Wall {
    wall(0.0, -0.5, PredictedCollider::cuboid(half(100.0, 0.5)))
}

pub fn prop(body: PredictedRigidbody, collider: PredictedCollider) -> Prop {
    Prop {
        body,
        collider,
        drive: Vector::ZERO,
    }
}

/// One metre wide.
pub fn cube(x: f32, y: f32) -> Prop {
    prop(
        PredictedRigidbody::dynamic().at(v(x, y)),
        PredictedCollider::cuboid(half(0.5, 0.5)),
    )
}

/// One metre wide.
pub fn ball(x: f32, y: f32) -> Ball {
    Ball {
        body: PredictedRigidbody::dynamic().at(v(x, y)),
        collider: PredictedCollider::ball(0.5),
        tally: Tally::default(),
        stunned: false,
    }
}

pub fn zone(x: f32, y: f32, collider: PredictedCollider) -> Zone {
    let Wall {
        transform,
        collider,
    } = wall(x, y, collider);
    Zone {
        transform,
        collider,
        tally: Tally::default(),
    }
}

/// The body of a `Prop` or a `Ball`.
pub fn body(manager: &PredictionManager, id: IdentityId) -> &PredictedRigidbody {
    let prop = manager.current::<Prop>(id).map(|it| &it.body);
    prop.or_else(|_| manager.current::<Ball>(id).map(|it| &it.body))
        .unwrap()
}

pub fn tally(manager: &PredictionManager, id: IdentityId) -> &Tally {
    let zone = manager.current::<Zone>(id).map(|it| &it.tally);
    zone.or_else(|_| manager.current::<Ball>(id).map(|it| &it.tally))
        .unwrap()
}

pub fn stack(net: &mut TestNet, x: f32, height: u8, accuracy: FloatAccuracy) -> Vec<IdentityId> {
    let cubes = (0..height).map(|level| cube(x, 0.5 + f32::from(level)));
    let accurate = |it: Prop| prop(it.body.with_accuracy(accuracy), it.collider);
    cubes.map(|it| spawn(net, accurate(it))).collect()
}

#[track_caller]
pub fn assert_near(found: Vector, expected: Vector, tolerance: f32) {
    assert!(
        found.distance(expected) <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
