//! Each force and torque in 2D, against values worked out by hand.
//!
//! The box is 2 × 4 m and 12 kg, so its moment is 20 kg·m². It is turned by 30°, and its collider
//! sits 2 m along its own x, which puts its centre of mass at (√3, 1) from its origin.

use prediction::math::{Vec2, vec2};
use prediction_physics::ForceMode::{Acceleration, Force, Impulse, VelocityChange};

use crate::dim2::shared::game::*;

const ROOT_3: f32 = 1.732_050_8;
const CENTER: Vec2 = vec2(10.0 + ROOT_3, 21.0);
const TICK: f32 = 1.0 / 60.0;
const RADIAN: f32 = 57.295_78;

fn uneven_box() -> Prop {
    let body = PredictedRigidbody::dynamic()
        .at(vec2(10.0, 20.0))
        .with_rotation(30.0);
    prop(
        body.with_mass(12.0),
        PredictedCollider::cuboid(vec2(1.0, 2.0)).with_offset(vec2(2.0, 0.0)),
    )
}

/// Checks the velocities right after a push, given once before the spawn and once after it.
#[track_caller]
fn check(push: impl Fn(&mut PredictedRigidbody), linear: Vec2, degrees: f32) {
    let mut net = net();
    let mut early = uneven_box();
    push(&mut early.body);
    let ids = [early, uneven_box()].map(|it| spawn(&mut net, it));
    edit(&mut net, ids[1], |it: &mut Prop| push(&mut it.body));
    for body in ids.map(|id| body(net.server(), id)) {
        assert_near(body.velocity(), linear, 1e-4 * linear.length());
        let spin = body.angular_velocity();
        assert!(
            (spin - degrees).abs() <= 1e-4 * degrees.abs(),
            "{spin} is not {degrees}"
        );
    }
}

/// Each mode with its time, and whether mass and inertia count.
const MODES: [(ForceMode, f32, bool); 4] = [
    (Force, TICK, true),
    (Impulse, 1.0, true),
    (Acceleration, TICK, false),
    (VelocityChange, 1.0, false),
];

#[test]
fn forces() {
    for (mode, time, inert) in MODES {
        let scale = if inert { time / 12.0 } else { time };
        check(
            |it| it.add_force(vec2(24.0, -6.0), mode),
            vec2(24.0, -6.0) * scale,
            0.0,
        );
        check(
            |it| it.add_relative_force(vec2(24.0, 0.0), mode),
            vec2(12.0 * ROOT_3, 12.0) * scale,
            0.0,
        );
    }
}

#[test]
fn torques_give_degrees_a_second() {
    for (mode, time, inert) in MODES {
        let spin = if inert { 2.0 * RADIAN } else { 40.0 } * time;
        check(|it| it.add_torque(40.0, mode), Vec2::ZERO, spin);
        check(|it| it.add_relative_torque(40.0, mode), Vec2::ZERO, spin);
    }
}

#[test]
fn a_force_at_a_position_turns_it_about_the_centre_of_mass() {
    for (mode, time, inert) in MODES {
        // (1, 2) × (36, 12) = −60
        let (linear, radians) = if inert {
            (vec2(3.0, 1.0), -3.0)
        } else {
            (vec2(36.0, 12.0), -60.0)
        };
        let push = |it: &mut PredictedRigidbody| {
            it.add_force_at_position(vec2(36.0, 12.0), CENTER + vec2(1.0, 2.0), mode)
        };
        check(push, linear * time, radians * RADIAN * time);
    }
}

#[test]
fn an_explosion_fades_with_distance() {
    for (mode, time, inert) in MODES {
        let scale = if inert { time / 12.0 } else { time };
        for (radius, share) in [(20.0, 0.75), (0.0, 1.0), (4.0, 0.0)] {
            let push = |it: &mut PredictedRigidbody| {
                it.add_explosion_force(100.0, CENTER - vec2(3.0, 4.0), radius, mode)
            };
            check(push, vec2(60.0, 80.0) * share * scale, 0.0);
        }
    }
}

#[test]
fn locked_axes_and_a_body_without_inertia_get_nothing() {
    let locked = |it: &mut PredictedRigidbody| {
        it.set_locks(AxisLocks::ROTATION_Z | AxisLocks::TRANSLATION_X);
        it.add_torque(40.0, VelocityChange);
        it.add_force_at_position(vec2(12.0, 12.0), Vec2::ZERO, Impulse);
    };
    check(locked, Vec2::Y, 0.0);
    let rigid = |it: &mut PredictedRigidbody| {
        it.set_inertia(Some(0.0));
        it.add_torque(40.0, Impulse);
    };
    check(rigid, Vec2::ZERO, 0.0);
}

#[test]
fn it_turns_through_whole_circles_about_the_same_centre_of_mass() {
    let mut net = net();
    let Prop {
        body: state,
        collider,
        ..
    } = uneven_box();
    let id = spawn(
        &mut net,
        prop(
            state.with_gravity_scale(0.0).with_angular_velocity(90.0),
            collider,
        ),
    );
    net.run_ticks(1).unwrap();
    for expected in [120.0, -150.0, -60.0, 30.0, 120.0] {
        net.run_ticks(60).unwrap();
        let body = body(net.server(), id);
        assert!((body.rotation() - expected).abs() < 0.05, "{body:?}");
        assert_near(body.world_center_of_mass(), CENTER, 1e-3);
    }
}
