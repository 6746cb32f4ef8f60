//! Eight players roll balls through a hundred boxes, between walls.

use prediction::Replication;

use super::Figure;
use super::bodies::{Body, Cached, Outcome, Ratios, Scene, Shape, play, time};

const ARENA: Scene = Scene {
    walls: Some(12.0),
    boxes: Body {
        shape: Shape::Cube,
        size: 0.8,
        mass: 2.0,
        damping: 0.0,
    },
    box_count: 100,
    pitch: 1.6,
    player: Body {
        shape: Shape::Ball,
        size: 1.0,
        mass: 10.0,
        damping: 0.5,
    },
    players: 8,
    reach: 10.0,
    force: 150.0,
    torque: 0.0,
    send_rate: 60,
};

const LARGE_ARENA: Scene = Scene {
    walls: Some(30.0),
    box_count: 1000,
    reach: 28.0,
    ..ARENA
};

static COUNTED: Cached<Outcome> = Cached::new(|| play(ARENA, Replication::State));
static TIMED: Cached<Ratios> = Cached::new(|| time(ARENA, COUNTED.get()?));
static DETERMINISTIC: Cached<Outcome> = Cached::new(|| play(ARENA, Replication::Deterministic));
static LARGE: Cached<Outcome> = Cached::new(|| play(LARGE_ARENA, Replication::Deterministic));

pub const FIGURES: &[Figure] = &[
    Figure {
        key: "arena_bytes",
        what: "bytes down per client and tick, medium accuracy",
        target: Some(300.0),
        measure: || Ok(COUNTED.get()?.bytes_per_tick),
    },
    Figure {
        key: "arena_bytes_20hz",
        what: "the same at 20 sends a second",
        target: Some(130.0),
        measure: || {
            Ok(play(
                Scene {
                    send_rate: 20,
                    ..ARENA
                },
                Replication::State,
            )?
            .bytes_per_tick)
        },
    },
    Figure {
        key: "arena_awake",
        what: "the share of bodies that is awake",
        target: None,
        measure: || Ok(COUNTED.get()?.awake),
    },
    Figure {
        key: "arena_client_vs_rapier",
        what: "client time over as many bare rapier steps as it ran",
        target: Some(1.5),
        measure: || Ok(TIMED.get()?.client),
    },
    Figure {
        key: "arena_client_steps",
        what: "rapier steps per client tick, apart from one of no time after a rollback",
        target: None,
        measure: || Ok(COUNTED.get()?.steps_per_tick),
    },
    Figure {
        key: "arena_client_lead",
        what: "ticks by which a client is ahead of its newest server frame",
        target: None,
        measure: || Ok(COUNTED.get()?.lead),
    },
    Figure {
        key: "arena_client_extra_steps",
        what: "the steps less the lead",
        target: Some(2.0),
        measure: || COUNTED.get().map(|it| it.steps_per_tick - it.lead),
    },
    Figure {
        key: "arena_server_vs_rapier",
        what: "server time with 8 clients over one bare step",
        target: Some(1.6),
        measure: || Ok(TIMED.get()?.server),
    },
    Figure {
        key: "arena_deterministic_bytes",
        what: "bytes down per client and tick, deterministic mode",
        target: Some(100.0),
        measure: || Ok(DETERMINISTIC.get()?.bytes_per_tick),
    },
    Figure {
        key: "arena_deterministic_scale",
        what: "the same with 1,000 boxes in a larger arena, over that",
        target: Some(1.1),
        measure: || Ok(LARGE.get()?.bytes_per_tick / DETERMINISTIC.get()?.bytes_per_tick),
    },
];
