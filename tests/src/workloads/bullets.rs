//! One predicted gun fires a stream of bullets, which are refreshed four times a second.

use std::convert::identity;

use anyhow::Result;
use prediction::math::Vec3;
use prediction::prelude::*;

use super::Figure;
use super::rig::{COUNTED_FRAMES, Rig, Workload, best_of};

const PER_TICK: u32 = 200;
const LIFE_TICKS: u64 = 30;
const SPEED: f32 = 30.0;
const ROUND_FRAMES: u64 = 30;

pub const FIGURES: &[Figure] = &[
    Figure {
        key: "bullets_bytes",
        what: "bytes down per bullet, over its life",
        target: Some(25.0),
        measure: bytes,
    },
    Figure {
        key: "bullets_scale",
        what: "client plus server time at 2,000 bullets a tick, over 200",
        target: Some(12.0),
        measure: scale,
    },
];

#[predicted]
struct Gun {
    per_tick: u32,
}

#[identity]
impl PredictedIdentity for Gun {
    fn simulate(&mut self, sim: &mut Sim) {
        let mut random = sim.random();
        for _ in 0..self.per_tick {
            let direction = Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
            sim.spawn(Bullet {
                position: Vec3::ZERO,
                velocity: direction.normalize_or_zero() * SPEED,
                end: sim.tick() + LIFE_TICKS,
            });
        }
    }
}

#[predicted]
#[derive(Clone, Copy)]
struct Bullet {
    #[predicted(precision = 0.01)]
    position: Vec3,
    #[predicted(precision = 0.01)]
    velocity: Vec3,
    end: u64,
}

#[identity]
impl PredictedIdentity for Bullet {
    fn simulate(&mut self, sim: &mut Sim) {
        self.position += self.velocity * sim.delta();
        if sim.tick() >= self.end {
            sim.despawn(sim.id());
        }
    }
}

struct Bullets {
    per_tick: u32,
}

impl Workload for Bullets {
    type Identity = Bullet;
    type Bits = ([[u32; 3]; 2], u64);

    fn game(&self) -> Game {
        let per_tick = self.per_tick;
        Game::new("bullets")
            .identity::<Gun>()
            .refresh_rate_for::<Bullet>(4)
            .max_packets_per_tick(64)
            .on_start(move |world| {
                world.spawn(Gun { per_tick });
            })
    }

    fn bits(it: &Bullet) -> Self::Bits {
        (
            [it.position, it.velocity].map(|it| it.to_array().map(f32::to_bits)),
            it.end,
        )
    }
}

fn start(per_tick: u32) -> Result<Rig<Bullets>> {
    Rig::start(Bullets { per_tick }, &[100], identity)
}

fn bytes() -> Result<f64> {
    let mut rig = start(PER_TICK)?;
    let sample = rig.run(COUNTED_FRAMES)?;
    rig.check_converged()?;
    Ok(sample.per_tick(sample.down_bytes as f64) / f64::from(PER_TICK))
}

fn scale() -> Result<f64> {
    let time = |rig: &mut Rig<Bullets>| -> Result<f64> {
        let sample = rig.run(ROUND_FRAMES)?;
        Ok(sample.micros_per_tick(sample.client_time + sample.server_time))
    };
    let (mut small, mut large) = (start(PER_TICK)?, start(10 * PER_TICK)?);
    let [small_time, large_time] = best_of(|| Ok([time(&mut small)?, time(&mut large)?]))?;
    small.check_converged()?;
    large.check_converged()?;
    Ok(large_time / small_time)
}
