//! Ten thousand identities that never change.

use std::convert::identity;

use anyhow::Result;
use prediction::math::Vec3;
use prediction::prelude::*;

use super::Figure;
use super::rig::{COUNTED_FRAMES, Rig, Workload};

pub const FIGURES: &[Figure] = &[Figure {
    key: "idle_bytes",
    what: "bytes down per tick, 10,000 identities that don't change",
    target: Some(16.0),
    measure: bytes,
}];

#[predicted]
struct Rock {
    position: Vec3,
}

#[identity]
impl PredictedIdentity for Rock {}

struct Idle;

impl Workload for Idle {
    type Identity = Rock;
    type Bits = [u32; 3];

    fn game(&self) -> Game {
        Game::new("idle").identity::<Rock>().on_start(|world| {
            for i in 0..10_000 {
                let position = Vec3::new((i % 100) as f32, 0.0, (i / 100) as f32);
                world.spawn(Rock { position });
            }
        })
    }

    fn bits(rock: &Rock) -> [u32; 3] {
        rock.position.to_array().map(f32::to_bits)
    }
}

fn bytes() -> Result<f64> {
    let mut rig = Rig::start(Idle, &[100], identity)?;
    let sample = rig.run(COUNTED_FRAMES)?;
    rig.check_converged()?;
    Ok(sample.per_tick(sample.down_bytes as f64))
}
