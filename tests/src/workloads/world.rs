//! A hundred players walk among ten thousand wanderers, and each sees the nearest five hundred.

use std::ops::RangeInclusive;

use anyhow::Result;
use prediction::Random;
use prediction::math::{Vec2, Vec3};
use prediction::prelude::*;

use super::Figure;
use super::rig::{Rig, Workload};

const CLIENTS: u64 = 100;
const WANDERERS: usize = 10_000;
/// From the centre to each edge, in metres.
const REACH: f32 = 200.0;
const SHOW: f32 = 48.0;
const HIDE: f32 = 53.0;
const SPEED: f32 = 5.0;
/// A hundred clients make a frame slow, so rounds are short.
const ROUND_FRAMES: u64 = 60;

pub const FIGURES: &[Figure] = &[
    Figure {
        key: "world_server_us",
        what: "server µs per tick, 100 clients that each see 500 of 10,000",
        target: Some(1e6 / 60.0 / 4.0),
        measure: || server_micros(false, |_| 100),
    },
    Figure {
        key: "world_spread_us",
        what: "the same at round trips of 40 to 160 ms, and 20 sends a second",
        target: None,
        measure: || server_micros(true, |client| 40 + 120 * client / (CLIENTS - 1)),
    },
];

/// A point on the ground, at most `reach` from the centre on either axis.
fn scatter(random: &mut Random, reach: f32) -> Vec3 {
    Vec3::new(random.f32() * 2.0 - 1.0, 0.0, random.f32() * 2.0 - 1.0) * reach
}

#[predicted]
struct Wanderer {
    #[module]
    transform: PredictedTransform,
    velocity: Vec3,
}

#[identity]
impl PredictedIdentity for Wanderer {
    fn simulate(&mut self, sim: &mut Sim) {
        let position = self.transform.position() + self.velocity * sim.delta();
        let outside = position.abs().cmpgt(Vec3::splat(REACH));
        self.velocity = Vec3::select(outside, -self.velocity, self.velocity);
        self.transform.set_position(position);
    }
}

#[derive(Input, Default)]
struct Heading {
    #[predicted(precision = 0.01)]
    direction: Vec2,
}

#[predicted]
struct Walker {
    #[module]
    transform: PredictedTransform,
}

#[identity]
impl PredictedIdentity for Walker {
    type Input = Heading;

    fn simulate(&mut self, heading: &Heading, sim: &mut Sim) {
        let step = heading.direction * SPEED * sim.delta();
        let position = self.transform.position() + Vec3::new(step.x, 0.0, step.y);
        self.transform.set_position(position);
    }
}

struct World {
    /// Whether it has the send rate that suits so large a world.
    is_paced: bool,
}

impl Workload for World {
    type Identity = Wanderer;
    type Bits = [[u32; 3]; 2];
    const SEEN: Option<RangeInclusive<usize>> = Some(400..=650);

    fn game(&self) -> Game {
        let game = match self.is_paced {
            true => Game::new("world").send_rate(20),
            false => Game::new("world"),
        };
        game.visible_within::<Wanderer>(SHOW, HIDE)
            .visible_within::<Walker>(SHOW, HIDE)
            .on_start(|world| {
                let mut random = world.random();
                for _ in 0..WANDERERS {
                    world.spawn(Wanderer {
                        transform: PredictedTransform::at(scatter(&mut random, REACH)),
                        velocity: scatter(&mut random, SPEED),
                    });
                }
            })
            .on_join(|world, join| {
                // Far enough from the edge to see a whole circle.
                let position = scatter(&mut world.random(), REACH - HIDE - 2.0 * SPEED);
                let transform = PredictedTransform::at(position);
                world.spawn(Walker { transform }).owner(join.player());
            })
    }

    fn bits(it: &Wanderer) -> Self::Bits {
        [it.transform.position(), it.velocity].map(|it| it.to_array().map(f32::to_bits))
    }

    /// Walks in a circle, so the input changes in every tick.
    fn steer(client: &mut PredictionManager, index: usize) {
        let angle = (client.local_tick() as f32 / 60.0) + index as f32;
        let direction = Vec2::from_angle(angle);
        client.set_input(Heading { direction });
    }
}

fn server_micros(is_paced: bool, rtt_ms: fn(u64) -> u64) -> Result<f64> {
    let rtts_ms: Vec<u64> = (0..CLIENTS).map(rtt_ms).collect();
    Rig::time_server_alone(World { is_paced }, &rtts_ms, ROUND_FRAMES, Rig::run)
}
