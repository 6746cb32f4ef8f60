//! Each force and torque in 3D, against values worked out by hand.
//!
//! The box is 2 × 4 × 6 m and 12 kg, so its moments are 52, 40 and 20 kg·m². It is turned by 45°
//! about z, and its collider sits √2 m along its own x, which puts its centre of mass at (1, 1, 0)
//! from its origin. In the world its inverse inertia has xx = yy = (1/52 + 1/40) / 2 = 23/1040,
//! xy = (1/52 − 1/40) / 2 = −3/1040, and zz = 1/20.

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use prediction::math::{Vec3, vec3};
use prediction_physics::ForceMode::{Acceleration, Force, Impulse, VelocityChange};

use crate::dim3::shared::game::*;

const CENTER: Vec3 = vec3(11.0, 21.0, 30.0);
const TICK: f32 = 1.0 / 60.0;

fn uneven_box() -> Prop {
    let body = PredictedRigidbody::dynamic()
        .at(vec3(10.0, 20.0, 30.0))
        .with_rotation(degrees(45.0));
    prop(
        body.with_mass(12.0),
        PredictedCollider::cuboid(vec3(1.0, 2.0, 3.0)).with_offset(Vec3::X * SQRT_2),
    )
}

/// Checks the velocities right after a push, given once before the spawn and once after it.
#[track_caller]
fn check(push: impl Fn(&mut PredictedRigidbody), linear: Vec3, angular: Vec3) {
    let mut net = net();
    let mut early = uneven_box();
    push(&mut early.body);
    let ids = [early, uneven_box()].map(|it| spawn(&mut net, it));
    edit(&mut net, ids[1], |it: &mut Prop| push(&mut it.body));
    for body in ids.map(|id| body(net.server(), id)) {
        assert_near(body.velocity(), linear, 1e-4 * linear.length());
        assert_near(body.angular_velocity(), angular, 1e-4 * angular.length());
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
        let force = vec3(24.0, 0.0, -6.0);
        check(|it| it.add_force(force, mode), force * scale, Vec3::ZERO);
        let turned = vec3(24.0 * FRAC_1_SQRT_2, 24.0 * FRAC_1_SQRT_2, -6.0);
        check(
            |it| it.add_relative_force(force, mode),
            turned * scale,
            Vec3::ZERO,
        );
    }
}

#[test]
fn torques() {
    for (mode, time, inert) in MODES {
        let torque = vec3(1040.0, 0.0, 40.0);
        let spin = if inert { vec3(23.0, -3.0, 2.0) } else { torque };
        check(|it| it.add_torque(torque, mode), Vec3::ZERO, spin * time);
        let about_own_x = if inert { 20.0 } else { 1040.0 } * FRAC_1_SQRT_2;
        let spin = vec3(about_own_x, about_own_x, spin.z);
        check(
            |it| it.add_relative_torque(torque, mode),
            Vec3::ZERO,
            spin * time,
        );
    }
}

#[test]
fn a_force_at_a_position_turns_it_about_the_centre_of_mass() {
    for (mode, time, inert) in MODES {
        // (0, 2, 0) × (10, 0, 520) = (1040, 0, −20)
        let force = vec3(10.0, 0.0, 520.0);
        let (linear, angular) = if inert {
            (force / 12.0, vec3(23.0, -3.0, -1.0))
        } else {
            (force, vec3(1040.0, 0.0, -20.0))
        };
        check(
            |it| it.add_force_at_position(force, CENTER + Vec3::Y * 2.0, mode),
            linear * time,
            angular * time,
        );
    }
}

#[test]
fn an_explosion_fades_with_distance() {
    for (mode, time, inert) in MODES {
        let scale = if inert { time / 12.0 } else { time };
        let origin = CENTER - vec3(3.0, 0.0, 4.0);
        for (radius, share) in [(20.0, 0.75), (0.0, 1.0), (4.0, 0.0)] {
            let linear = vec3(60.0, 0.0, 80.0) * share * scale;
            check(
                |it| it.add_explosion_force(100.0, origin, radius, mode),
                linear,
                Vec3::ZERO,
            );
        }
    }
}

#[test]
fn locked_axes_and_those_without_inertia_get_nothing() {
    let locked = |mode| {
        move |it: &mut PredictedRigidbody| {
            it.set_locks(AxisLocks::ROTATION_Y | AxisLocks::TRANSLATION_X);
            it.add_torque(vec3(1040.0, 500.0, 40.0), mode);
            it.add_force(vec3(12.0, 12.0, 0.0), mode);
        }
    };
    check(locked(Impulse), Vec3::Y, vec3(23.0, 0.0, 2.0));
    check(
        locked(VelocityChange),
        Vec3::Y * 12.0,
        vec3(1040.0, 0.0, 40.0),
    );
    let flat = |it: &mut PredictedRigidbody| {
        it.set_inertia(Some(vec3(0.0, 4.0, 5.0)));
        it.add_relative_torque(vec3(7.0, 0.0, 10.0), Impulse);
    };
    check(flat, Vec3::ZERO, Vec3::Z * 2.0);
}

#[test]
fn the_step_turns_it_about_the_same_centre_of_mass() {
    let mut net = net();
    let Prop {
        body: state,
        collider,
        ..
    } = uneven_box();
    let id = spawn(
        &mut net,
        prop(
            state.with_gravity_scale(0.0).with_angular_velocity(Vec3::Z),
            collider,
        ),
    );
    net.run_ticks(61).unwrap();
    let body = body(net.server(), id);
    assert_near(body.world_center_of_mass(), CENTER, 1e-3);
    assert_near(body.velocity_at(CENTER + Vec3::X), Vec3::Y, 1e-2);
    assert!(
        body.rotation()
            .abs_diff_eq(degrees(45.0 + 1f32.to_degrees()), 1e-3)
    );
}
