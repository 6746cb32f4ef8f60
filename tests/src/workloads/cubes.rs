//! Two players tumble large cubes through nine hundred small ones, most of which sleep.

use prediction::Replication;

use super::Figure;
use super::bodies::{Body, Cached, Outcome, Scene, Shape, play, time};

const CUBES: Scene = Scene {
    walls: None,
    boxes: Body {
        shape: Shape::Cube,
        size: 0.4,
        mass: 0.5,
        damping: 0.0,
    },
    box_count: 900,
    pitch: 0.6,
    player: Body {
        shape: Shape::Cube,
        size: 1.5,
        mass: 30.0,
        damping: 0.0,
    },
    players: 2,
    reach: 10.0,
    force: 150.0,
    torque: 300.0,
    send_rate: 60,
};

static COUNTED: Cached<Outcome> = Cached::new(|| play(CUBES, Replication::State));

pub const FIGURES: &[Figure] = &[
    Figure {
        key: "cubes_client_vs_rapier",
        what: "client time over as many bare rapier steps as it ran",
        target: Some(2.0),
        measure: || Ok(time(CUBES, COUNTED.get()?)?.client),
    },
    Figure {
        key: "cubes_awake",
        what: "the share of bodies that is awake",
        target: None,
        measure: || Ok(COUNTED.get()?.awake),
    },
];
