//! Random changes to the world, which hooks and the server share.

use std::collections::BTreeMap;

use prediction::Random;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::machines::{change_machines, new_car};
use super::rounds::{Referee, Secret};
use super::states::{Buff, Car, Crate, Mover, Note, Pawn, Poke, Store, Trigger};
use crate::random::{Draw, POLICIES};
use crate::setup::{Phase, Setup};

const MAX_PROPS: usize = 50;

pub fn in_chaos(world: &SimWorld) -> bool {
    world.resource::<Setup>().phase(world.tick()) == Phase::Chaos
}

pub fn emit_note(sim: &Sim, number: u64) {
    if in_chaos(sim) {
        sim.emit(Note {
            emitter: Some(sim.id()),
            tick: sim.tick(),
            number,
        });
    }
}

/// What commands spawn, despawn and give parents.
fn props(world: &SimWorld) -> Vec<IdentityId> {
    let kinds = [
        world.ids::<Mover>(),
        world.ids::<Store>(),
        world.ids::<Crate>(),
        world.ids::<Trigger>(),
        world.ids::<Car>(),
    ];
    kinds.concat()
}

pub fn props_and_pawns(world: &SimWorld) -> Vec<IdentityId> {
    [props(world), world.ids::<Pawn>()].concat()
}

pub fn random_command(world: &SimWorld, random: &mut Random) {
    let (command, all) = (random.range(0..9u32), props_and_pawns(world));
    let prop = random.any_of(&props(world));
    let (target, parent) = (random.any_of(&all), random.any_of(&all));
    match (command, prop, target) {
        (0 | 8, ..) => {
            let parent = parent.filter(|_| random.chance(0.5));
            spawn_prop(world, random, parent);
        }
        (1, Some(prop), _) => world.despawn(prop),
        (2, _, Some(target)) => {
            let owner = random.any_of(&world.players());
            world.set_owner(target, owner.filter(|_| random.chance(0.8)));
        }
        (3, _, Some(target)) => {
            let policy = random.any_of(&POLICIES);
            world.set_policy(target, policy.filter(|_| random.chance(0.8)));
        }
        (4, Some(prop), _) => world.set_parent(prop, parent.filter(|_| random.chance(0.8))),
        (5 | 7, _, Some(target)) => world.signal(target, Poke(random.u64())),
        (6, _, Some(target)) => world.reset_interpolation_of(target),
        _ => {}
    }
}

pub fn spawn_prop(world: &SimWorld, random: &mut Random, parent: Option<IdentityId>) {
    let setup = world.resource::<Setup>();
    if props(world).len() > MAX_PROPS {
        return;
    }
    let kinds = match (setup.bodies, setup.machines) {
        (false, _) => 3u32,
        (true, false) => 5,
        (true, true) => 7,
    };
    let mut spawn = match random.range(0..kinds) {
        0 | 1 => world.spawn(new_mover(random)),
        2 => world.spawn(new_store(random, setup.large_states)),
        3 => world.spawn(new_crate(random)),
        4 => world.spawn(new_trigger(random)),
        5 => world.spawn(new_car(new_crate(random).body)),
        _ => {
            let mut fast = new_crate(random);
            let body = fast.body.with_velocity(random.point(20.0)).with_ccd(true);
            fast.body = body.with_sensor_sweep(true).with_ignore_parent(true);
            world.spawn(fast)
        }
    };
    if random.chance(0.4) {
        spawn = spawn.owner(random.any_of(&world.players()));
    }
    if random.chance(0.4) {
        spawn = spawn.policy(random.one_of(POLICIES));
    }
    if let Some(parent) = parent {
        spawn = spawn.parent(parent);
    }
    if setup.hides_by_call && random.chance(0.1) {
        spawn.hidden();
    }
}

fn accuracy(random: &mut Random) -> FloatAccuracy {
    use FloatAccuracy::{Full, Low, Medium};
    random.one_of([Full, Medium, Low])
}

fn new_mover(random: &mut Random) -> Mover {
    let mut transform = PredictedTransform::at(random.point(8.0)).with_accuracy(accuracy(random));
    transform.set_relative(random.chance(0.5));
    Mover {
        transform,
        velocity: random.point(2.0),
        ticks: 0,
        speed: 0.0,
    }
}

fn new_store(random: &mut Random, may_be_large: bool) -> Store {
    let large = may_be_large && random.chance(0.4);
    let len = if large { random.range(100..3000u32) } else { 0 };
    Store {
        entries: BTreeMap::new(),
        bytes: (0..len).map(|_| random.u64() as u8).collect(),
    }
}

fn new_crate(random: &mut Random) -> Crate {
    Crate {
        body: PredictedRigidbody::dynamic()
            .at(random.point(6.0) + Vec3::Y)
            .with_accuracy(accuracy(random))
            .with_linear_damping(1.0)
            .with_angular_damping(2.0),
        collider: if random.chance(0.5) {
            PredictedCollider::ball(0.5)
        } else {
            PredictedCollider::cuboid(Vec3::splat(0.5))
        },
        rollback: ColliderRollback::default(),
        contacts: 0,
    }
}

fn new_trigger(random: &mut Random) -> Trigger {
    let mut transform = PredictedTransform::at(random.point(5.0));
    transform.set_relative(random.chance(0.5));
    Trigger {
        transform,
        collider: PredictedCollider::ball(2.0).sensor(),
        inside: 0,
    }
}

/// Adds or disposes of a dynamic module, or else emits an event.
pub fn change_modules(&Poke(number): &Poke, sim: &mut Sim, may_collide: bool) {
    if sim.resource::<Setup>().has_machines() && in_chaos(sim) {
        change_machines(sim);
    }
    if number % 3 == 0 && in_chaos(sim) {
        for referee in sim.ids::<Referee>() {
            sim.signal(referee, Poke(number));
        }
        if sim.resource::<Setup>().has_secrets() && !sim.dispose_module::<Secret>() {
            sim.add_module(Secret {
                for_owner: number,
                for_server: number,
            });
        }
    }
    let collides = may_collide && sim.resource::<Setup>().bodies;
    match number % 8 {
        0..=2 => {
            let timer = TimerModule::started((number % 100) as f32 / 100.0 + 0.01);
            sim.add_module(Buff { timer, number });
        }
        3 => _ = sim.dispose_module::<Buff>(),
        4 if collides => {
            sim.add_module(PredictedCollider::ball(0.3).with_offset(Vec3::X * 0.5));
        }
        5 if collides => _ = sim.dispose_module::<PredictedCollider>(),
        6 if collides => {
            if !sim.dispose_module::<ColliderRollback>() {
                sim.add_module(ColliderRollback::default());
            }
        }
        _ => emit_note(sim, number),
    }
}
