//! Each setting of smoothing and of soft correction has its effect.

use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction::{Smoothing, SoftCorrection};

use crate::game::{Drifter, Rig, game};

fn place(drifter: &mut Drifter, [metres, degrees]: [f32; 2]) {
    drifter.transform = PredictedTransform::at(Vec3::X * metres)
        .with_rotation(Quat::from_rotation_y(degrees.to_radians()));
}

fn metres_and_degrees(transform: PredictedTransform) -> [f32; 2] {
    let turn = transform.rotation().to_scaled_axis().y;
    [transform.position().x, turn.to_degrees()]
}

/// How much of a jump, in metres and degrees, is still hidden 0.2 s after it.
fn hidden(smoothing: Smoothing, jump: [f32; 2]) -> [f32; 2] {
    let mut rig = Rig::of(move || game().smoothing(smoothing));
    let id = rig.spawn(Drifter::default(), |it| it);
    rig.edit(id, |it| place(it, jump));
    rig.run_to_rollback();
    rig.run(12);
    let drawn = metres_and_degrees(rig.drawn(id));
    [0, 1].map(|it| jump[it] - drawn[it])
}

#[track_caller]
fn assert_near(found: [f32; 2], expected: [f32; 2]) {
    let near = (found[0] - expected[0]).abs() < 1e-3 && (found[1] - expected[1]).abs() < 0.05;
    assert!(near, "{found:?} is not {expected:?}");
}

#[test]
fn the_default_rotation_fade_rises_from_5_to_30_degrees() {
    for degrees in [4.0, 20.0, 50.0] {
        // The definition, integrated in tiny steps.
        let mut left = f64::from(degrees);
        for _ in 0..200_000 {
            left -= left * (3.3 + 6.7 * ((left - 5.0) / 25.0).clamp(0.0, 1.0)) * 1e-6;
        }
        assert_near(
            hidden(Smoothing::default(), [0.0, degrees]),
            [0.0, left as f32],
        );
    }
}

#[test]
fn rates_and_blend_ranges_apply_to_position_and_rotation_apart() {
    let rates = Smoothing::default()
        .position_rate(1.0..=6.0)
        .rotation_rate(2.0..=4.0);
    let left = |rate: f32| (-rate * 0.2).exp();
    let slow_turn = rates.position_blend(0.1..=0.2).rotation_blend(45.0..=50.0);
    assert_near(
        hidden(slow_turn, [2.0, 40.0]),
        [2.0 * left(6.0), 40.0 * left(2.0)],
    );
    let slow_move = rates.position_blend(3.0..=4.0).rotation_blend(1.0..=2.0);
    assert_near(
        hidden(slow_move, [2.0, 40.0]),
        [2.0 * left(1.0), 40.0 * left(4.0)],
    );
}

#[test]
fn rotation_thresholds_choose_the_turns_that_are_smoothed() {
    let smoothing = Smoothing::default().rotation_thresholds(20.0..=120.0);
    for (degrees, smoothed) in [(19.0, false), (21.0, true), (119.0, true), (121.0, false)] {
        let [_, left] = hidden(smoothing, [0.0, degrees]);
        assert_eq!(left > 0.05, smoothed, "{left} of {degrees}");
    }
}

#[test]
fn soft_correction_snaps_where_its_settings_say() {
    let soft = SoftCorrection::default()
        .snap_distance(0.5)
        .snap_angle(10.0);
    let blended = 1.0 - (-8.0f32 / 60.0).exp();
    for (error, share) in [
        ([0.45, 9.0], blended),
        ([0.55, 9.0], 1.0),
        ([0.45, 11.0], 1.0),
    ] {
        let mut rig = Rig::of(move || game().soft_correction(soft));
        let id = rig.spawn(Drifter::default(), |it| {
            it.policy(PredictionPolicy::SoftCorrection)
        });
        rig.edit(id, |it| place(it, error));
        let mut poses = (0..10).map(|_| {
            rig.run(1);
            metres_and_degrees(rig.simulated(id))
        });
        let first = poses.find(|it| it[0] != 0.0).unwrap();
        assert_near(first, error.map(|it| it * share));
    }
}

#[test]
fn impossible_settings_of_soft_correction_are_named() {
    let soft = SoftCorrection::default();
    for (soft, name) in [
        (soft.rate(0.0), "`rate`"),
        (soft.velocity_rate(f32::NAN), "`velocity_rate`"),
        (soft.snap_distance(-1.0), "`snap_distance`"),
        (soft.snap_angle(0.0), "`snap_angle`"),
    ] {
        let net = TestNet::new(move || game().soft_correction(soft), Link::default());
        let error = net.expect_err(name).to_string();
        assert!(error.starts_with(name), "{error}");
    }
}
