//! A body's pose is forecast from its velocities, alike at both ends.

use prediction::__private::{Baselines, Data, Trend};
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction_physics::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;

use super::fixtures::*;

fn body(position: Vec3, rotation: Quat, [velocity, spin]: [Vec3; 2]) -> PredictedRigidbody {
    let body = PredictedRigidbody::dynamic()
        .at(position)
        .with_rotation(rotation);
    body.with_velocity(velocity)
        .with_angular_velocity(spin)
        .with_accuracy(FloatAccuracy::Medium)
}

/// Mostly it moves by its velocities. Now and then it rests, leaps, or changes a setting.
fn next(old: &PredictedRigidbody, (what, vector, turn): (u8, Vec3, Quat)) -> PredictedRigidbody {
    let nudge = vector.map(|it| it % 1.0);
    let velocities = [old.velocity() + nudge, old.angular_velocity() - nudge];
    let rotation = Quat::from_scaled_axis(velocities[1] * 0.1) * old.rotation();
    let mut moved = body(old.position() + velocities[0] * 0.1, rotation, velocities);
    match what {
        0..3 => return old.clone(),
        3 => moved.set_position(vector),
        4 => moved.set_rotation(turn),
        5 => moved.set_velocity(vector),
        6 => moved.set_angular_velocity(vector),
        7 => moved.set_position(old.position()),
        8 => moved = moved.with_accuracy(FloatAccuracy::Low),
        9 => moved.transform_mut().set_relative(true),
        10 => moved.sleep(),
        _ => {}
    }
    moved
}

#[test]
fn what_arrives_does_not_depend_on_the_baselines() {
    let steps = vec((0..30_u8, vector(), rotation()), 1..40);
    let spans = prop_oneof![3 => Just([6, 6, 6]), 1 => proptest::array::uniform3(1..4096_u32)];
    for_all(1500, (steps, spans), |(steps, spans)| {
        let trend = Trend::timed(spans, 60);
        let (mut sent, mut received) = (
            vec![PredictedRigidbody::blank()],
            vec![PredictedRigidbody::blank()],
        );
        for step in steps {
            let (value, mut target) = (
                next(&sent[sent.len() - 1], step),
                PredictedRigidbody::blank(),
            );
            send(
                &value,
                last_three(&sent, &trend),
                last_three(&received, &trend),
                NONE,
                &mut target,
            );
            assert!(
                target.same(&round_trip(&value)),
                "{value:?} arrived as {target:?}"
            );
            sent.push(value);
            received.push(target);
        }
    });
}

#[test]
fn a_thrown_body_costs_less_for_its_velocities_being_known() {
    let at = |tick: u32| {
        let (time, spin) = (tick as f32 / 60.0, Vec3::new(2.0, 7.0, -4.0));
        let (start, gravity) = (Vec3::new(3.0, 9.0, 1.0), Vec3::new(4.0, -9.81, 6.0));
        body(
            start * time + gravity * time * time / 2.0,
            Quat::from_scaled_axis(spin * time),
            [start + gravity * time, spin],
        )
    };
    let [untimed, timed] = [Trend::new(7, 6, 6), Trend::timed([7, 6, 6], 60)].map(|trend| {
        let bits = |tick: u32| {
            let history = [19, 13, 7].map(|age| at(tick - age));
            let base: Baselines<'_, _> = last_three(&history, &trend);
            send(
                &at(tick),
                base,
                base,
                NONE,
                &mut PredictedRigidbody::blank(),
            )
        };
        (20..120).map(bits).sum::<usize>()
    });
    assert!(timed < untimed * 6 / 10, "{timed} against {untimed} bits");
}
