//! When queries see a change, and that every run of a tick on every peer gets the same answer.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use prediction::Replay;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;

/// The tick in whose `post_simulate` a scene changes.
const CUE: u64 = 100;

/// How far a ray from the origin gets along x, in each run of each tick.
type Distances = Arc<Mutex<BTreeMap<u64, Vec<Option<f32>>>>>;
type Setup = fn(&mut ServerWorld);
type Change = fn(&mut Sim);

#[predicted]
struct Rangefinder;

#[identity]
impl PredictedIdentity for Rangefinder {
    fn simulate(&mut self, sim: &mut Sim) {
        let ray = Ray::new(Vector::ZERO, v(1.0, 0.0));
        let hit = queries(sim).raycast(ray, 1000.0, QueryFilter::default());
        let mut distances = sim.resource::<Distances>().lock().unwrap();
        let runs = distances.entry(sim.tick()).or_default();
        runs.push(hit.map(|it| it.distance));
    }

    fn post_simulate(&mut self, sim: &mut Sim) {
        if sim.tick() == CUE {
            sim.resource::<Change>()(sim);
        }
    }
}

/// The distance in the cue's tick and the three after it, on which all runs must agree.
#[track_caller]
fn distances(setup: Setup, change: Change) -> [Option<f32>; 4] {
    let distances = Distances::default();
    let shared = distances.clone();
    let game = move || {
        game()
            .replay(Replay::Always)
            .identity::<Rangefinder>()
            .resource(shared.clone())
            .resource(change)
            .on_start(move |world| {
                world.spawn(Rangefinder);
                setup(world);
            })
    };
    let mut net = TestNet::new(game, link()).unwrap();
    net.connect().unwrap();
    net.run_ticks(CUE + 20).unwrap();
    let distances = distances.lock().unwrap();
    [0, 1, 2, 3].map(|later| {
        let runs = &distances[&(CUE + later)];
        let agree = runs.len() > 4 && runs.iter().all(|it| *it == runs[0]);
        assert!(agree, "{later} ticks after the cue: {runs:?}");
        runs[0]
    })
}

#[track_caller]
fn assert_shows_after_the_next_step(setup: Setup, change: Change, [old, new]: [Option<f32>; 2]) {
    assert_eq!(distances(setup, change), [old, old, new, new]);
}

/// Its near side is at `x`.
fn block(x: f32) -> Wall {
    wall(x + 0.5, 0.0, PredictedCollider::cuboid(half(0.5, 0.5)))
}

fn relative_block(x: f32) -> Wall {
    let mut block = block(x);
    block.transform.set_relative(true);
    block
}

fn floating_cube(x: f32) -> Prop {
    let cube = cube(x + 0.5, 0.0);
    prop(cube.body.with_gravity_scale(0.0), cube.collider)
}

/// A body at `x` that the ray does not hit.
fn carrier(x: f32) -> Prop {
    let collider = PredictedCollider::ball(0.1).with_offset(v(0.0, 5.0));
    prop(PredictedRigidbody::kinematic().at(v(x, 0.0)), collider)
}

fn first<'a, T: PredictedIdentity>(sim: &'a mut Sim) -> &'a mut T {
    let id = sim.ids::<T>()[0];
    sim.get_mut(id).unwrap()
}

#[test]
fn a_spawn_shows_after_the_next_step() {
    let changes: [Change; 2] = [
        |sim| _ = sim.spawn(block(4.0)),
        |sim| _ = sim.spawn(floating_cube(4.0)),
    ];
    for change in changes {
        assert_shows_after_the_next_step(|_| (), change, [None, Some(4.0)]);
    }
}

#[test]
fn a_move_shows_after_the_next_step() {
    assert_shows_after_the_next_step(
        |world| _ = world.spawn(block(4.0)),
        |sim| first::<Wall>(sim).transform.set_position(Vec3::X * 8.5),
        [Some(4.0), Some(8.0)],
    );
    assert_shows_after_the_next_step(
        |world| _ = world.spawn(floating_cube(4.0)),
        |sim| first::<Prop>(sim).body.set_position(v(8.5, 0.0)),
        [Some(4.0), Some(8.0)],
    );
}

#[test]
fn a_move_of_a_parent_shows_after_the_next_step() {
    assert_shows_after_the_next_step(
        |world| {
            let parent = world.spawn(carrier(3.0)).id();
            world.spawn(relative_block(1.0)).parent(parent);
        },
        |sim| first::<Prop>(sim).body.set_position(v(7.0, 0.0)),
        [Some(4.0), Some(8.0)],
    );
    assert_shows_after_the_next_step(
        |world| {
            let parent = zone(3.0, 0.0, PredictedCollider::ball(0.1).sensor());
            let parent = world.spawn(parent).id();
            world.spawn(relative_block(1.0)).parent(parent);
        },
        |sim| first::<Zone>(sim).transform.set_position(Vec3::X * 7.0),
        [Some(4.0), Some(8.0)],
    );
}

#[test]
fn a_change_of_parent_shows_after_the_next_step() {
    let setup: Setup = |world| {
        let parent = world.spawn(carrier(3.0)).id();
        world.spawn(relative_block(1.0)).parent(parent);
    };
    let changes: [Change; 2] = [
        |sim| sim.set_parent(sim.ids::<Wall>()[0], None),
        |sim| {
            sim.set_parent(sim.ids::<Wall>()[0], None);
            sim.despawn(sim.ids::<Prop>()[0]);
        },
    ];
    for change in changes {
        assert_shows_after_the_next_step(setup, change, [Some(4.0), Some(1.0)]);
    }
}

#[test]
fn a_change_of_colliders_shows_after_the_next_step() {
    let setup: Setup = |world| {
        let mut ball = ball(4.5, 0.0);
        ball.body.set_kinematic(true);
        world.spawn(ball);
    };
    let changes: [(Change, _); 3] = [
        (|sim| first::<Ball>(sim).collider.set_enabled(false), None),
        (
            |sim| first::<Ball>(sim).collider.set_offset(v(4.0, 0.0)),
            Some(8.0),
        ),
        (
            |sim| {
                let larger = PredictedCollider::ball(2.5);
                sim.signal(sim.ids::<Ball>()[0], Attach::Collider(larger));
            },
            Some(2.0),
        ),
    ];
    for (change, new) in changes {
        assert_shows_after_the_next_step(setup, change, [Some(4.0), new]);
    }
}

#[test]
fn what_is_despawned_is_gone_in_the_next_tick() {
    let found = distances(
        |world| _ = world.spawn(block(4.0)),
        |sim| sim.despawn(sim.ids::<Wall>()[0]),
    );
    assert_eq!(found, [Some(4.0), None, None, None]);
}

#[test]
fn a_body_that_a_dynamic_one_holds_is_seen_alike() {
    let setup: Setup = |world| {
        let mut parent = carrier(3.0);
        parent.body = PredictedRigidbody::dynamic()
            .with_gravity_scale(0.0)
            .with_velocity(v(6.0, 0.0));
        let parent = world.spawn(parent).id();
        let mut held = floating_cube(1.0);
        held.body.set_kinematic(true);
        held.body.transform_mut().set_relative(true);
        world.spawn(held).parent(parent);
    };
    let found = distances(setup, |_| ());
    assert!(found.is_sorted_by(|a, b| a < b), "{found:?}");
}

#[test]
fn a_body_that_fell_asleep_at_an_angle_is_seen_alike() {
    let setups: [Setup; 3] = [
        |world| settle_at(world, 7.0),
        |world| settle_at(world, 11.0),
        |world| settle_at(world, 17.0),
    ];
    for setup in setups {
        let asleep = |sim: &mut Sim| assert!(first::<Prop>(sim).body.is_sleeping());
        assert!(distances(setup, asleep)[0].is_some());
    }
}

fn settle_at(world: &mut ServerWorld, angle: f32) {
    let slope = PredictedCollider::cuboid(half(0.6, 0.1)).with_friction(2.0);
    world.spawn(wall(2.0, -0.6, slope.with_rotation(degrees(angle))));
    let mut cube = cube(2.0, 0.05);
    cube.body.set_rotation(degrees(angle));
    world.spawn(cube);
}
