//! The rules of rally: pass the checkpoints in order, and be the first to finish the laps.
//!
//! | File | Shows how to use |
//! | --- | --- |
//! | `car.rs` | a vehicle, a sensor sweep and a teleport |
//! | `marshal.rs` | a state machine, and results that every peer agrees on |
//! | `course.rs` | a height field, sensors, joints and loose bodies |
//! | `director.rs` | joins, messages and a pause, on the server |
//! | `track.rs` | level data that is the same on every platform |

mod car;
mod course;
mod director;
mod marshal;
mod track;

use prediction::prelude::*;
use prediction::{Replication, Smoothing};
use prediction_physics::prelude::*;

pub use self::car::{Car, Pedals};
pub use self::course::{Bale, Fixture, FixtureKind, GateLeaf};
pub use self::director::{Ready, SetPaused, direct};
pub use self::marshal::{Finish, LAPS, Marshal, Stage};
pub use self::track::{CHECKPOINTS, GRID, ROAD_HALF_WIDTH, SAMPLES, TRACK, Track};
use crate::run::TICK_RATE;

/// Places on the starting grid.
pub const SEATS: u16 = 8;

/// The game, as every peer builds it.
pub fn game(seed: u64, replication: Replication) -> Game {
    // A crash that a client did not foresee leaves a car metres off, and turned. That must fade too.
    let smoothing = Smoothing::default()
        .position_thresholds(0.01..=30.0)
        .position_rate(4.0..=4.0)
        .rotation_thresholds(0.3..=180.0)
        .rotation_rate(5.0..=5.0);
    Game::new("rally")
        .tick_rate(TICK_RATE)
        // Some driver always steers, so every server frame causes a replay.
        .send_rate(20)
        .max_players(SEATS.into())
        .seed(seed)
        .replication(replication)
        .smoothing(smoothing)
        .plugin(Physics3d::default().asset("terrain", TRACK.collider()))
        .identity::<Marshal>()
        .identity::<Fixture>()
        .identity::<GateLeaf>()
        .identity::<Bale>()
        .identity::<Car>()
        .client_message::<Ready>()
        .client_message::<SetPaused>()
        .on_start(|world| {
            world.spawn(Marshal::waiting());
            course::build(world);
        })
        .on_join(director::seat)
        .on_leave(director::unseat)
}
