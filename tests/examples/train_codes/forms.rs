//! Sends recorded motion in the forms that games give it, over links of several lengths.

use anyhow::{Context, Result};
use prediction::__private::{Baselines, BitWriter, CONTEXTS, Data, Options, SYMBOLS, Trend};
use prediction::math::{Quat, Vec3, Vec3Swizzles};
use prediction::prelude::*;
use prediction_physics::prelude::*;

use crate::games::{Recording, Sample};

/// The age of the newest baseline, and the spans before it.
const SPACINGS: [[u32; 3]; 5] = [[3, 3, 3], [7, 3, 3], [9, 3, 3], [13, 6, 6], [15, 15, 15]];

#[derive(Predicted)]
struct Plain {
    #[predicted(precision = 0.001)]
    position: Vec3,
    #[predicted(precision = 0.0005)]
    rotation: Quat,
    #[predicted(precision = 0.01)]
    velocities: (Vec3, Vec3),
}

#[derive(Predicted)]
struct Coarse {
    #[predicted(precision = 0.02)]
    position: Vec3,
    #[predicted(half)]
    velocity: Vec3,
    #[predicted(precision = 0.01)]
    speed: f32,
    exact: (f32, f32),
}

fn body(it: &Sample, accuracy: FloatAccuracy) -> PredictedRigidbody {
    PredictedRigidbody::dynamic()
        .at(it.position)
        .with_rotation(it.rotation)
        .with_velocity(it.velocity)
        .with_angular_velocity(it.spin)
        .with_accuracy(accuracy)
}

pub fn count_symbols(recording: &Recording) -> Result<Vec<[u64; SYMBOLS]>> {
    let mut out = BitWriter::default();
    let counts = out
        .symbol_counts()
        .context("run this without `--release`")?;
    counts.resize(CONTEXTS, [0; SYMBOLS]);
    send(recording, &mut out, |it| body(it, FloatAccuracy::Medium));
    send(recording, &mut out, |it| body(it, FloatAccuracy::Full));
    send(recording, &mut out, |it| Plain {
        position: it.position,
        rotation: it.rotation,
        velocities: (it.velocity, it.spin),
    });
    send(recording, &mut out, |it| Coarse {
        position: it.position,
        velocity: it.velocity,
        speed: it.velocity.length(),
        exact: (it.position.x, it.velocity.z),
    });
    send_sticks(recording, &mut out);
    Ok(out.symbol_counts().cloned().unwrap_or_default())
}

/// An input is sent against that of the tick before, or of a round trip ago.
fn send_sticks(recording: &Recording, out: &mut BitWriter) {
    let stick = |it: &Sample| it.velocity.xz().normalize_or_zero();
    for (tick, now) in recording.iter().enumerate().skip(7) {
        for (now, before) in now.iter().zip(&recording[tick - [1, 1, 1, 7][tick % 4]]) {
            for options in [Options::NONE, Options::NONE.precision(0.01)] {
                out.clear();
                stick(now).encode(Baselines::single(&stick(before)), &options, out);
            }
        }
    }
}

fn send<T: Data>(recording: &Recording, out: &mut BitWriter, form: impl Fn(&Sample) -> T) {
    let states: Vec<Vec<T>> = recording
        .iter()
        .map(|it| it.iter().map(&form).collect())
        .collect();
    for (tick, now) in states.iter().enumerate().skip(45) {
        let spacing = SPACINGS[tick % SPACINGS.len()];
        let trend = &Trend::timed(spacing, 60);
        for (index, state) in now.iter().enumerate() {
            let back =
                |spans: usize| &states[tick - spacing[..spans].iter().sum::<u32>() as usize][index];
            let [newest, middle, oldest] = [1, 2, 3].map(back);
            out.clear();
            state.encode(
                Baselines {
                    newest,
                    middle,
                    oldest,
                    trend,
                },
                &Options::NONE,
                out,
            );
            if tick % 16 == 0 {
                state.encode(Baselines::single(newest), &Options::NONE, out);
                state.encode(Baselines::single(&T::blank()), &Options::NONE, out);
            }
        }
    }
}
