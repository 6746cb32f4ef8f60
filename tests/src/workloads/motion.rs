//! Relayed identities replay the recorded motion in the file that the variable `MOTION` names.
//!
//! It has little-endian `f32`: for each tick at 60 Hz, seven bodies of 18 values. The first 13 are the
//! position, the rotation as x, y, z and w, the velocity and the angular velocity.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;

use prediction_physics::prelude::*;

use super::Figure;
use super::rig::count_bytes;

const BODIES: usize = 7;
const VALUES: usize = 18;
const COUNT: u32 = 105;
/// The ticks between the starts of two identities that replay one body.
const STAGGER: usize = 389;

const FIGURES: &[Figure] = &[
    Figure {
        key: "motion_body_bytes",
        what: "bytes per body and tick, recorded motion",
        target: Some(10.5),
        measure: || bytes(Body::new, 60),
    },
    Figure {
        key: "motion_plain_bytes",
        what: "the same as a transform and two rounded vectors",
        target: Some(12.0),
        measure: || bytes(Plain::new, 60),
    },
    Figure {
        key: "motion_body_bytes_20hz",
        what: "bytes per body and tick, at 20 sends a second",
        target: Some(4.0),
        measure: || bytes(Body::new, 20),
    },
];

fn path() -> Option<PathBuf> {
    std::env::var_os("MOTION").map(PathBuf::from)
}

/// None without a recording.
pub fn figures() -> &'static [Figure] {
    path().map_or(&[], |_| FIGURES)
}

struct Recording(Vec<[[f32; VALUES]; BODIES]>);

impl Recording {
    fn read() -> Result<Self> {
        let path = path().context("`MOTION` is not set")?;
        let name = path.display();
        let bytes = std::fs::read(&path).with_context(|| format!("cannot read {name}"))?;
        let (ticks, rest) = bytes.as_chunks::<{ 4 * VALUES * BODIES }>();
        ensure!(
            !ticks.is_empty() && rest.is_empty(),
            "{name} is not whole ticks of {BODIES} bodies with {VALUES} floats each"
        );
        let parse = |tick: &[u8; _]| {
            let (floats, _) = tick.as_chunks::<4>();
            std::array::from_fn(|body| {
                std::array::from_fn(|i| f32::from_le_bytes(floats[body * VALUES + i]))
            })
        };
        Ok(Self(ticks.iter().map(parse).collect()))
    }
}

fn recorded(number: u32, sim: &Sim) -> (Vec3, Quat, [Vec3; 2]) {
    let (ticks, number) = (&sim.resource::<Arc<Recording>>().0, number as usize);
    let tick = sim.tick() as usize + STAGGER * (number / BODIES);
    let values = &ticks[tick % ticks.len()][number % BODIES];
    let vector = |start| Vec3::from_slice(&values[start..]);
    (
        vector(0),
        Quat::from_slice(&values[3..]),
        [vector(7), vector(10)],
    )
}

#[predicted]
struct Body {
    number: u32,
    #[module]
    body: PredictedRigidbody,
}

impl Body {
    fn new(number: u32) -> Self {
        let body = PredictedRigidbody::dynamic().with_accuracy(FloatAccuracy::Medium);
        Self { number, body }
    }
}

#[identity]
impl PredictedIdentity for Body {
    const POLICY: PredictionPolicy = PredictionPolicy::ServerRelay;

    fn post_simulate(&mut self, sim: &mut Sim) {
        let (position, rotation, [velocity, spin]) = recorded(self.number, sim);
        self.body.set_position(position);
        self.body.set_rotation(rotation);
        self.body.set_velocity(velocity);
        self.body.set_angular_velocity(spin);
    }
}

#[predicted]
struct Plain {
    number: u32,
    #[module]
    transform: PredictedTransform,
    #[predicted(precision = 0.01)]
    velocity: Vec3,
    #[predicted(precision = 0.01)]
    spin: Vec3,
}

impl Plain {
    fn new(number: u32) -> Self {
        Self {
            number,
            transform: PredictedTransform::default().with_accuracy(FloatAccuracy::Medium),
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
        }
    }
}

#[identity]
impl PredictedIdentity for Plain {
    const POLICY: PredictionPolicy = PredictionPolicy::ServerRelay;

    fn post_simulate(&mut self, sim: &mut Sim) {
        let (position, rotation, velocities) = recorded(self.number, sim);
        self.transform.set_position(position);
        self.transform.set_rotation(rotation);
        [self.velocity, self.spin] = velocities;
    }
}

fn bytes<T: PredictedIdentity>(new: fn(u32) -> T, sends: u32) -> Result<f64> {
    let recording = Arc::new(Recording::read()?);
    let game = move || {
        Game::new("motion")
            .plugin(Physics3d::default())
            .send_rate(sends)
            .resource(Arc::clone(&recording))
            .identity::<T>()
            .on_start(move |world| {
                for number in 0..COUNT {
                    world.spawn(new(number));
                }
            })
    };
    Ok(count_bytes(game)? / f64::from(COUNT))
}
