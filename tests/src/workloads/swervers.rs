//! Points that are pulled a new way every 15 ticks, all fully predicted.

use std::convert::identity;
use std::hint::black_box;
use std::marker::PhantomData;

use anyhow::{Result, ensure};
use prediction::math::Vec3;
use prediction::prelude::*;

use super::Figure;
use super::movers::start_of;
use super::rig::{ROUND_FRAMES, Rig, Sample, Workload, best_of, count_bytes};

const COUNT: u32 = 1000;

pub const FIGURES: &[Figure] = &[
    Figure {
        key: "swervers_bytes",
        what: "bytes down per tick, exact",
        target: Some(18_500.0),
        measure: || bytes::<Exact>(None),
    },
    Figure {
        key: "swervers_rounded_bytes",
        what: "the same, rounded to 1 mm and 1 cm/s",
        target: Some(8000.0),
        measure: || bytes::<Rounded>(None),
    },
    Figure {
        key: "swervers_sparse_bytes",
        what: "the same, exact, at four refreshes a second",
        target: Some(2000.0),
        measure: || bytes::<Exact>(SPARSE),
    },
    Figure {
        key: "swervers_sparse_delay",
        what: "extra ticks until a client has a push that the server alone gave",
        target: Some(0.0),
        measure: || Ok(longest_delay(SPARSE)? - longest_delay(None)?),
    },
    Figure {
        key: "swervers_client_us",
        what: "client µs per tick, exact",
        target: None,
        measure: || micros(None, |it| it.micros_per_tick(it.client_time)),
    },
    Figure {
        key: "swervers_server_us",
        what: "server µs per tick, with its end of the link",
        target: None,
        measure: || micros(None, |it| it.micros_per_tick(it.server_time)),
    },
    Figure {
        key: "swervers_sparse_client_us",
        what: "client µs per tick, at four refreshes a second",
        target: None,
        measure: || micros(SPARSE, |it| it.micros_per_tick(it.client_time)),
    },
    Figure {
        key: "swervers_sparse_server_us",
        what: "server µs per tick, the same",
        target: None,
        measure: || micros(SPARSE, |it| it.micros_per_tick(it.server_time)),
    },
];

const SPARSE: Option<u32> = Some(4);

trait Swerver: PredictedIdentity + Copy {
    fn new(index: u32) -> Self;
    fn bits(&self) -> (u32, [[u32; 3]; 2], u16);
}

#[inline]
fn pull(index: u32, tick: u64) -> Vec3 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let key = u64::from(index) << 32 | (tick / 15);
    let hash = (key ^ key >> 29).wrapping_mul(GOLDEN);
    let hash = (hash ^ hash >> 32).wrapping_mul(GOLDEN);
    Vec3::from_array([40, 48, 56].map(|bit| f32::from((hash >> bit) as u8) - 127.5))
}

macro_rules! swerver {
    ($name:ident, [$($position:tt)*], [$($velocity:tt)*]) => {
        #[predicted]
        #[derive(Clone, Copy)]
        struct $name {
            index: u32,
            $($position)*
            position: Vec3,
            $($velocity)*
            velocity: Vec3,
            health: u16,
        }

        #[identity]
        impl PredictedIdentity for $name {
            fn simulate(&mut self, sim: &mut Sim) {
                let tick = sim.tick() + u64::from(self.index);
                self.velocity = self.velocity * 0.99 + pull(self.index, tick) / 384.0;
                self.position += self.velocity / 60.0;
                if tick.is_multiple_of(60) {
                    self.health = self.health % 100 + 1;
                }
            }
        }

        impl Swerver for $name {
            fn new(index: u32) -> Self {
                let ((position, velocity), health) = (start_of(index), 100);
                Self { index, position, velocity, health }
            }

            fn bits(&self) -> (u32, [[u32; 3]; 2], u16) {
                let vectors = [self.position, self.velocity].map(|it| it.to_array().map(f32::to_bits));
                (self.index, vectors, self.health)
            }
        }
    };
}

swerver!(Exact, [], []);
swerver!(Rounded, [#[predicted(precision = 0.001)]], [#[predicted(precision = 0.01)]]);

struct Swervers<T> {
    refreshes: Option<u32>,
    form: PhantomData<T>,
}

impl<T: Swerver> Workload for Swervers<T> {
    type Identity = T;
    type Bits = (u32, [[u32; 3]; 2], u16);

    fn game(&self) -> Game {
        let game = Game::new("swervers").identity::<T>().on_start(|world| {
            for index in 0..COUNT {
                world.spawn(T::new(index));
            }
        });
        match self.refreshes {
            Some(per_second) => game.refresh_rate_for::<T>(per_second),
            None => game,
        }
    }

    fn bits(swerver: &T) -> Self::Bits {
        swerver.bits()
    }

    fn draw(client: &PredictionManager) {
        for swerver in client.view::<T>() {
            black_box(*swerver);
        }
    }
}

fn start<T: Swerver>(refreshes: Option<u32>) -> Result<Rig<Swervers<T>>> {
    let form = PhantomData;
    Rig::start(Swervers { refreshes, form }, &[100], identity)
}

fn bytes<T: Swerver>(refreshes: Option<u32>) -> Result<f64> {
    let form = PhantomData::<T>;
    count_bytes(move || Swervers { refreshes, form }.game())
}

fn micros(refreshes: Option<u32>, time: fn(&Sample) -> f64) -> Result<f64> {
    let mut rig = start::<Exact>(refreshes)?;
    let [best] = best_of(|| {
        let sample = rig.run(ROUND_FRAMES)?;
        ensure!(sample.rollbacks == 0, "the client replayed");
        Ok([time(&sample)])
    })?;
    rig.check_converged()?;
    Ok(best)
}

/// Of 30 pushes, at every phase of a refresh.
fn longest_delay(refreshes: Option<u32>) -> Result<f64> {
    let (mut rig, mut longest) = (start::<Exact>(refreshes)?, 0);
    for (push, id) in rig
        .server()
        .ids::<Exact>()
        .into_iter()
        .step_by(34)
        .enumerate()
    {
        let shove = |it: &mut Exact| it.position.y += 10_000.0;
        rig.server()
            .with_world(|world| world.get_mut(id).map(shove))??;
        let mut ticks = 0;
        while rig.client().current::<Exact>(id)?.position.y < 5000.0 {
            ensure!(ticks < 120, "a push never reached the client");
            ticks += rig.run(1)?.frames;
        }
        longest = longest.max(ticks);
        rig.run(10 + push as u64)?;
    }
    rig.check_converged()?;
    Ok(longest as f64)
}
