//! What a server sends and a client decodes, predicts, replays and shows.

use std::hint::black_box;

use prediction::prelude::*;
use prediction::{ClientLimits, Replay, Replication};

use super::figure;
use super::game::{Buff, Item, Order, Pawn, Ping, Unit, churn, one_unit, size, with_modules};
use super::job::{CONNECTED, Job, is_last_tick};
use crate::workloads::Figure;

pub const FIGURES: &[Figure] = &[
    figure("growth_events", "emit and emit_to, replayed", || {
        EVENTS.ratio()
    }),
    figure(
        "growth_modules",
        "modules held while one comes and one goes",
        || MODULES.ratio(),
    ),
    figure(
        "growth_sent_spawns",
        "predicted spawns and despawns, replayed",
        || SPAWNS.ratio(),
    ),
    figure("growth_sent_relayed", "relayed spawns and despawns", || {
        RELAYED.ratio()
    }),
    figure(
        "growth_sent_steps",
        "the server's spawns, deterministic mode",
        || STEPS.ratio(),
    ),
    figure(
        "growth_sent_owners",
        "the server's set_owner, which changes timelines",
        || OWNERS.ratio(),
    ),
    figure(
        "growth_policies",
        "set_policy and reset_interpolation, predicted",
        || POLICIES.ratio(),
    ),
    figure(
        "growth_corrections",
        "mispredicted poses, among other policies",
        || CORRECTIONS.ratio(),
    ),
    figure(
        "growth_visibility",
        "hide_from, show_to and reset_visibility",
        || VISIBILITY.ratio(),
    ),
    figure("growth_inputs", "a client's set_input_for", || {
        INPUTS.ratio()
    }),
    figure("growth_messages", "a client's send", || MESSAGES.ratio()),
];

fn replayed(game: Game) -> Game {
    game.replay(Replay::Always)
}

/// One emitter, so that all its events are candidates for each match. The larger size stays within
/// what a client holds of unconfirmed events.
const EVENTS: Job = Job {
    size: 80,
    rules: replayed,
    start: one_unit,
    hook: |_, sim| {
        for index in 0..size(sim) / 2 {
            sim.emit(Ping(index));
            sim.emit_to(sim.players()[0], Ping(index));
        }
    },
    ..CONNECTED
};

const MODULES: Job = Job {
    size: 100,
    rules: |game| replayed(with_modules(game)),
    start: one_unit,
    hook: |unit, sim| {
        while unit.value < size(sim) {
            sim.add_module(Buff(0));
            unit.value += 1;
        }
        sim.dispose_module::<Buff>();
        sim.add_module(Buff(0));
    },
    on_client: |client, _| {
        black_box(client.view_modules::<Buff>().count());
        Ok(())
    },
    ..CONNECTED
};

const SPAWNS: Job = Job {
    size: 100,
    rules: replayed,
    hook: churn,
    ..CONNECTED
};

const RELAYED: Job = Job {
    size: 100,
    start: |world| (0..size(world)).for_each(|index| spawn_relayed(world, index)),
    hook: |unit, sim| {
        if unit.has_turn(sim, 2) {
            sim.despawn(sim.id());
            spawn_relayed(sim, unit.index);
        }
    },
    ..CONNECTED
};

fn spawn_relayed(world: &SimWorld, index: u32) {
    let unit = world.spawn(Unit::new(index));
    unit.policy(PredictionPolicy::ServerRelay);
}

const STEPS: Job = Job {
    rules: |game| game.replication(Replication::Deterministic),
    start: |world| (0..size(world)).for_each(|index| _ = world.spawn(Item(index))),
    on_server: |server, _| {
        Ok(server.with_world(|world| {
            for id in world.ids::<Item>().into_iter().step_by(2) {
                world.despawn(id);
                world.spawn(Item(0));
            }
        })?)
    },
    ..CONNECTED
};

const OWNERS: Job = Job {
    start: |world| {
        for index in 0..size(world) {
            let unit = world.spawn(Unit::new(index));
            unit.policy(PredictionPolicy::PredictedIfOwned);
        }
    },
    on_server: |server, _| {
        Ok(server.with_world(|world| {
            let player = world.players()[0];
            for (turn, id) in (world.tick()..).zip(world.ids::<Unit>()) {
                world.set_owner(id, (turn % 6 < 3).then_some(player));
            }
        })?)
    },
    ..CONNECTED
};

const POLICIES: Job = Job {
    rules: replayed,
    start: |world| {
        let director = world.spawn(Unit::new(0)).id();
        (1..size(world)).for_each(|index| _ = world.spawn(Unit::with(index, director)));
    },
    hook: |unit, sim| {
        let ids = unit.other.is_none().then(|| sim.ids::<Unit>());
        for (turn, id) in (sim.tick()..).zip(ids.into_iter().flatten()) {
            match turn % 3 {
                _ if id == sim.id() => {}
                0 => sim.set_policy(id, PredictionPolicy::ServerRelay),
                1 => sim.set_policy(id, None),
                _ => sim.reset_interpolation_of(id),
            }
        }
    },
    ..CONNECTED
};

const CORRECTIONS: Job = Job {
    start: |world| {
        let policies = [
            PredictionPolicy::FullPrediction,
            PredictionPolicy::ServerRelay,
            PredictionPolicy::SoftCorrection,
        ];
        for (index, policy) in (0..size(world)).zip(policies.into_iter().cycle()) {
            world.spawn(Unit::new(index)).policy(policy);
        }
    },
    on_server: |server, _| {
        Ok(server.with_world(|world| {
            for mut unit in world.iter_mut::<Unit>() {
                let position = unit.transform.position() + 0.05;
                unit.transform.set_position(position);
            }
        })?)
    },
    ..CONNECTED
};

/// It ends with everything in sight, for the check of convergence.
const VISIBILITY: Job = Job {
    on_server: |server, _| {
        let ending = is_last_tick(server);
        Ok(server.with_world(|world| {
            let player = world.players()[0];
            for (turn, id) in (world.tick()..).zip(world.ids::<Unit>()) {
                match turn % 3 {
                    0 if !ending => world.hide_from(id, player),
                    1 => world.show_to(id, player),
                    _ => world.reset_visibility(id, player),
                }
            }
        })?)
    },
    ..CONNECTED
};

const INPUTS: Job = Job {
    size: 20,
    rules: |game| {
        game.on_join(|world, join| {
            (0..size(world)).for_each(|_| _ = world.spawn(Pawn(0)).owner(join.player()));
        })
    },
    start: |_| {},
    on_client: |client, _| {
        for id in client.ids::<Pawn>() {
            client.set_input_for(id, Order(client.local_tick() as u32 / 8));
        }
        Ok(())
    },
    ..CONNECTED
};

/// One burst in a round, which is about what the channel carries.
const MESSAGES: Job = Job {
    size: 15,
    rules: |game| {
        let limits = ClientLimits::default().messages_per_tick(1024);
        game.client_limits(limits).on_join(|world, join| {
            for id in world.ids::<Unit>() {
                world.set_owner(id, join.player());
            }
        })
    },
    on_client: |client, _| {
        if client.local_tick().is_multiple_of(6) {
            for id in client.ids::<Unit>() {
                client.send(id, Ping(1))?;
            }
        }
        Ok(())
    },
    ..CONNECTED
};
