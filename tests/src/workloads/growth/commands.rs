//! The commands and look-ups, on a server or a host with no client.

use std::hint::black_box;

use anyhow::Result;
use prediction::prelude::*;

use super::figure;
use super::game::{
    Barrel, Buff, Curse, Item, Order, Pawn, Run, Unit, churn, families, one_unit, size,
    spawn_family, with_modules, with_physics,
};
use super::job::{ALONE, Job, Peers};
use crate::workloads::Figure;

pub const FIGURES: &[Figure] = &[
    figure("growth_spawns", "spawn and despawn, from hooks", || {
        SPAWNS.ratio()
    }),
    figure(
        "growth_with_world",
        "the same, a `with_world` for each",
        || WITH_WORLD.ratio(),
    ),
    figure("growth_families", "the same, with a child each", || {
        FAMILIES.ratio()
    }),
    figure("growth_bodies", "the same, of hittable bodies", || {
        BODIES.ratio()
    }),
    figure("growth_owners", "set_owner, of parents", || OWNERS.ratio()),
    figure("growth_parents", "set_parent, into one long chain", || {
        PARENTS.ratio()
    }),
    figure("growth_signals", "signal, among writes to others", || {
        SIGNALS.ratio()
    }),
    figure(
        "growth_broadcast",
        "a broadcast whose handlers spawn",
        || BROADCAST.ratio(),
    ),
    figure("growth_lookups", "look-ups and loops, among spawns", || {
        LOOKUPS.ratio()
    }),
    figure("growth_bots", "the server's set_input", || BOTS.ratio()),
    figure("growth_add_module", "add, find and dispose modules", || {
        ADD_MODULE.ratio()
    }),
];

const SPAWNS: Job = Job {
    hook: churn,
    ..ALONE
};

const WITH_WORLD: Job = Job {
    on_server: replace_one_by_one,
    ..ALONE
};

fn replace_one_by_one(server: &mut PredictionManager, _size: u32) -> Result<()> {
    let ids = server.ids::<Unit>();
    for index in 0..ids.len() / 2 {
        // A prime stride scatters them over the table.
        let id = ids[index * 7919 % ids.len()];
        server.with_world(|world| {
            world.despawn(id);
            world.spawn(Unit::new(index as u32));
        })?;
    }
    Ok(())
}

const FAMILIES: Job = Job {
    start: families,
    hook: |unit, sim| {
        if unit.has_turn(sim, 2) {
            sim.despawn(sim.id());
            spawn_family(sim, unit.index);
        }
    },
    ..ALONE
};

const BODIES: Job = Job {
    size: 300,
    rules: with_physics,
    hook: |unit, sim| {
        if unit.has_turn(sim, 2) {
            let new = sim.spawn(Barrel::new(unit.index)).id();
            if let Some(old) = unit.other.replace(new) {
                sim.despawn(old);
            }
        }
    },
    ..ALONE
};

const OWNERS: Job = Job {
    peers: Peers::Host,
    start: families,
    hook: |unit, sim| {
        let owner = unit.has_turn(sim, 2).then(|| sim.players()[0]);
        sim.set_owner(sim.id(), owner);
    },
    ..ALONE
};

/// The chain's root is hidden, so the rules of visibility follow every link.
const PARENTS: Job = Job {
    peers: Peers::Host,
    start: |world| {
        let mut last = world.spawn(Item(0)).hidden().id();
        for index in 0..size(world) {
            last = world.spawn(Unit::with(index, last)).id();
        }
    },
    hook: |unit, sim| {
        let linked = sim.tick().is_multiple_of(2);
        sim.set_parent(sim.id(), unit.other.filter(|_| linked));
    },
    ..ALONE
};

const SIGNALS: Job = Job {
    start: families,
    hook: |unit, sim| {
        let write = |unit: &mut Unit, sim: &mut Sim| {
            if let Some(item) = unit.other.and_then(|id| sim.get_mut::<Item>(id).ok()) {
                item.0 += 1;
            }
        };
        sim.signal(sim.id(), Run(write));
        if let Some(item) = unit.other {
            sim.reset_interpolation_of(item);
            let passing = sim.spawn(Item(0)).id();
            sim.despawn(passing);
        }
    },
    ..ALONE
};

const BROADCAST: Job = Job {
    on_server: |server, _| {
        let replace = |unit: &mut Unit, sim: &mut Sim| {
            // The broadcast reaches most of the new ones too.
            if unit.value != sim.tick() as u32 {
                sim.despawn(sim.id());
                sim.spawn(Unit {
                    value: sim.tick() as u32,
                    ..Unit::new(unit.index)
                });
            }
        };
        Ok(server.with_world(|world| world.broadcast(Run(replace)))?)
    },
    ..ALONE
};

const LOOKUPS: Job = Job {
    hook: |unit, sim| {
        if unit.index == 0 {
            let ids = sim.ids::<Unit>();
            black_box(sim.others::<Unit>().map(|it| it.index).max());
            sim.others_mut::<Unit>().for_each(|mut it| it.value += 1);
            for id in ids {
                black_box((sim.exists(id), sim.owner_of(id), sim.parent_of(id)));
                black_box((sim.get::<Unit>(id).is_ok(), sim.world_pose(id).is_ok()));
                black_box(sim.module_of_mut::<PredictedTransform>(id).is_ok());
            }
        }
        black_box(sim.random());
        churn(unit, sim);
    },
    ..ALONE
};

const BOTS: Job = Job {
    start: |world| (0..size(world)).for_each(|_| _ = world.spawn(Pawn(0))),
    on_server: |server, _| {
        Ok(server.with_world(|world| {
            for id in world.ids::<Pawn>() {
                world.set_input(id, Order(world.tick() as u32));
            }
        })?)
    },
    ..ALONE
};

/// One unit replaces all of its modules in each tick. The disposed ones count toward its limit.
const ADD_MODULE: Job = Job {
    size: 50,
    peers: Peers::Host,
    rules: with_modules,
    start: one_unit,
    hook: |_, sim| {
        while sim.dispose_module::<Curse>() | sim.dispose_module::<Buff>() {}
        (0..size(sim) / 2).for_each(|_| _ = sim.add_module(Buff(0)));
        (0..size(sim) / 2).for_each(|_| _ = sim.add_module(Curse(0)));
        black_box((
            sim.module::<Curse>().is_some(),
            sim.modules::<Buff>().count(),
        ));
        black_box(sim.module_list());
    },
    ..ALONE
};
