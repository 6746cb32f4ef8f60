//! Saves of ten thousand identities.

use std::hint::black_box;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::Figure;
use super::rig::{FRAME, best_of};
use crate::support::files::{nowhere, restore};

const IDENTITIES: u32 = 10_000;
const TICK_MILLIS: f64 = 16.6;

pub const FIGURES: &[Figure] = &[
    Figure {
        key: "save_ms",
        what: "ms to save 10,000 identities with a transform and a timer",
        target: Some(TICK_MILLIS),
        measure: || time_save(walkers),
    },
    Figure {
        key: "save_bodies_ms",
        what: "the same for 10,000 bodies on a floor, with rapier's state",
        target: Some(TICK_MILLIS),
        measure: || time_save(|| bodies(false)),
    },
    Figure {
        key: "save_bodies_rebuilt_ms",
        what: "the same without rapier's state",
        target: Some(TICK_MILLIS),
        measure: || time_save(|| bodies(true)),
    },
];

#[predicted]
struct Walker {
    #[module]
    transform: PredictedTransform,
    #[module]
    rest: TimerModule,
    velocity: Vec3,
    health: u32,
}

#[identity]
impl PredictedIdentity for Walker {}

#[predicted]
struct Prop {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Prop {}

fn places() -> impl Iterator<Item = Vec3> {
    (0..IDENTITIES).map(|it| Vec3::new((it % 100) as f32, 0.25, (it / 100) as f32) * 2.0)
}

fn walkers() -> Game {
    Game::new("save").identity::<Walker>().on_start(|world| {
        for place in places() {
            world.spawn(Walker {
                transform: PredictedTransform::at(place),
                rest: TimerModule::started(9.0),
                velocity: place,
                health: 100,
            });
        }
    })
}

fn bodies(rebuild: bool) -> Game {
    let physics = Physics3d::default().rebuild_on_restore(rebuild);
    let game = Game::new("save").plugin(physics).identity::<Prop>();
    game.on_start(|world| {
        world.spawn(Prop {
            body: PredictedRigidbody::kinematic().at(Vec3::NEG_Y * 0.5),
            collider: PredictedCollider::cuboid(Vec3::new(500.0, 0.5, 500.0)),
        });
        for place in places() {
            world.spawn(Prop {
                body: PredictedRigidbody::dynamic().at(place),
                collider: PredictedCollider::cuboid(Vec3::splat(0.5)),
            });
        }
    })
}

/// Of this thread's time.
pub fn millis(action: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = ThreadTime::now();
    action().map(|()| start.elapsed().as_secs_f64() * 1e3)
}

fn time_save(game: fn() -> Game) -> Result<f64> {
    let mut server = PredictionManager::server(game(), nowhere())?;
    let [time] = best_of(|| {
        server.update(FRAME)?;
        Ok([millis(|| Ok(server.save().map(|it| _ = black_box(it))?))?])
    })?;
    let save = server.save()?;
    ensure!(
        restore(game(), &save)?.save()? == save,
        "the save does not restore the match"
    );
    Ok(time)
}
