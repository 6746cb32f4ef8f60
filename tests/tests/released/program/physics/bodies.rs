//! Rigid bodies and the plugin's settings.

use prediction::Replication;
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::dim::{Body, Collider, Physics, Vector, degrees, moments, radians, spin, torque, turn, xy};
use super::{Prop, assert_close, ball, body, floor, game, game_with};
use crate::program::support::{Outcome, assert_near, converge, edit, join, serve, spawn};

#[test]
fn a_body_falls_and_sleeps_on_every_peer() -> Outcome {
    for replication in [Replication::State, Replication::Deterministic] {
        let mut net = serve(move || game().replication(replication))?;
        let (early, _) = join(&mut net)?;
        floor(&mut net)?;
        let falling = Body::dynamic().at(xy(0.0, 3.0)).with_accuracy(FloatAccuracy::Medium);
        let id = ball(&mut net, falling.clone())?;
        let restless = ball(&mut net, falling.at(xy(5.0, 1.0)).with_can_sleep(false))?;
        let (late, _) = join(&mut net)?;
        converge(&mut net)?;
        for peer in [net.server(), net.client(early), net.client(late)] {
            let body = peer.module_of::<Body>(id)?;
            assert_close(body.position(), xy(0.0, 0.5), 0.05);
            assert!(body.is_sleeping() && !peer.module_of::<Body>(restless)?.is_sleeping());
            assert_eq!(body.transform().accuracy(), FloatAccuracy::Medium);
        }
    }
    Ok(())
}

#[test]
fn settings_shape_the_motion() -> Outcome {
    let mut net = serve(|| game_with(Physics::default().gravity(xy(0.0, -4.0)).solver_iterations(8)))?;
    let moving = |x| Body::dynamic().at(xy(x, 0.0)).with_velocity(xy(1.0, 0.0)).with_angular_velocity(spin(1.0));
    let free = ball(&mut net, moving(0.0).with_rotation(turn(10.0)).with_ccd(true))?;
    let light = ball(&mut net, moving(10.0).with_gravity_scale(0.5))?;
    let damped = ball(&mut net, moving(20.0).with_linear_damping(1.0).with_angular_damping(2.0))?;
    let locked = ball(&mut net, moving(30.0).with_locks(AxisLocks::TRANSLATION_Y | AxisLocks::ROTATION_Z))?;
    let asleep = ball(&mut net, Body::dynamic().at(xy(40.0, 0.0)).asleep())?;
    net.run_ticks(61)?;
    assert_close(body(&net, free).velocity(), xy(1.0, -4.0), 0.1);
    assert_near(degrees(body(&net, free).rotation()), 67.3, 2.0);
    assert_close(body(&net, light).velocity(), xy(1.0, -2.0), 0.1);
    assert_near(body(&net, damped).velocity().x, 0.37, 0.03);
    assert_near(radians(body(&net, damped).angular_velocity()), 0.14, 0.03);
    assert_close(body(&net, locked).position(), xy(31.0, 0.0), 0.05);
    assert_near(degrees(body(&net, locked).rotation()), 0.0, 0.01);
    assert_close(body(&net, asleep).position(), xy(40.0, 0.0), 0.001);

    edit(&mut net, asleep, |it: &mut Prop| it.body.wake_up())?;
    edit(&mut net, free, |it: &mut Prop| it.body.sleep())?;
    net.run_ticks(20)?;
    assert!(body(&net, asleep).position().y < -0.1 && body(&net, free).is_sleeping());
    Ok(())
}

#[test]
fn forces_change_the_velocity_at_once() -> Outcome {
    let mut net = serve(|| game_with(Physics::default().gravity(Vector::ZERO)).tick_rate(50))?;
    let heavy = Body::dynamic().with_mass(2.0).with_inertia(moments(4.0)).with_center_of_mass(Vector::ZERO);
    let id = ball(&mut net, heavy.with_rotation(turn(90.0)))?;
    net.run_ticks(2)?;
    let after = |push: &dyn Fn(&mut Body)| {
        let mut body = body(&net, id).clone();
        push(&mut body);
        body
    };
    for (mode, speed) in [
        (ForceMode::Force, 0.08),
        (ForceMode::Acceleration, 0.16),
        (ForceMode::Impulse, 4.0),
        (ForceMode::VelocityChange, 8.0),
    ] {
        assert_close(after(&|it| it.add_force(xy(8.0, 0.0), mode)).velocity(), xy(speed, 0.0), 1e-3);
        assert_close(after(&|it| it.add_relative_force(xy(8.0, 0.0), mode)).velocity(), xy(0.0, speed), 1e-3);
    }
    let twisted = after(&|it| it.add_torque(torque(8.0), ForceMode::Impulse));
    assert_near(radians(twisted.angular_velocity()), 2.0, 1e-3);
    assert_close(twisted.velocity_at(xy(1.0, 0.0)), xy(0.0, 2.0), 1e-3);
    let twisted = after(&|it| it.add_relative_torque(spin(3.0), ForceMode::VelocityChange));
    assert_near(radians(twisted.angular_velocity()), 3.0, 1e-3);
    let struck = after(&|it| it.add_force_at_position(xy(0.0, 8.0), xy(1.0, 0.0), ForceMode::Impulse));
    assert_close(struck.velocity(), xy(0.0, 4.0), 1e-3);
    assert_near(radians(struck.angular_velocity()), 2.0, 1e-3);
    let blown = after(&|it| it.add_explosion_force(8.0, xy(-1.0, 0.0), 2.0, ForceMode::Impulse));
    assert_close(blown.velocity(), xy(2.0, 0.0), 1e-3);
    Ok(())
}

#[test]
fn a_kinematic_body_goes_only_where_it_is_told() -> Outcome {
    let mut net = serve(game)?;
    let id = spawn(&mut net, Prop { body: Body::kinematic(), collider: Collider::capsule(0.5, 0.25) })?;
    net.run_ticks(2)?;
    edit(&mut net, id, |it: &mut Prop| {
        it.body.add_force(xy(9.0, 9.0), ForceMode::Impulse);
        it.body.move_position(xy(1.0, 2.0));
        it.body.move_rotation(turn(30.0));
    })?;
    net.run_ticks(30)?;
    assert_close(body(&net, id).position(), xy(1.0, 2.0), 1e-3);
    assert_near(degrees(body(&net, id).rotation()), 30.0, 0.1);
    edit(&mut net, id, |it: &mut Prop| it.body.set_kinematic(false))?;
    net.run_ticks(30)?;
    assert!(!body(&net, id).is_kinematic() && body(&net, id).position().y < 1.5);
    Ok(())
}

#[test]
fn setters_show_in_getters_and_refuse_the_impossible() {
    let mut body = Body::dynamic();
    assert_eq!((body.mass(), body.gravity_scale(), body.locks()), (1.0, 1.0, AxisLocks::NONE));
    assert!(body.can_sleep() && !body.has_ccd());
    body.set_position(xy(1.0, 2.0));
    body.set_rotation(turn(0.0));
    body.set_velocity(xy(3.0, 4.0));
    body.set_angular_velocity(spin(5.0));
    body.set_mass(6.0);
    body.set_mass(0.0);
    body.set_linear_damping(0.25);
    body.set_angular_damping(0.5);
    body.set_gravity_scale(0.75);
    body.set_ccd(true);
    body.set_can_sleep(false);
    body.set_center_of_mass(Some(xy(0.5, 0.0)));
    body.set_inertia(Some(moments(7.0)));
    assert_eq!((body.position(), body.velocity()), (xy(1.0, 2.0), xy(3.0, 4.0)));
    assert_near(radians(body.angular_velocity()), 5.0, 1e-3);
    assert_eq!([body.mass(), body.linear_damping(), body.angular_damping(), body.gravity_scale()], [6.0, 0.25, 0.5, 0.75]);
    assert_eq!((body.has_ccd(), body.can_sleep(), body.inertia()), (true, false, moments(7.0)));
    assert_eq!((body.center_of_mass(), body.world_center_of_mass()), (xy(0.5, 0.0), xy(1.5, 2.0)));
    body.transform_mut().set_position(prediction::math::Vec3::X);
    assert_eq!(body.position(), xy(1.0, 0.0));

    body.set_locks(AxisLocks::TRANSLATION.union(AxisLocks::ROTATION));
    let translations = [AxisLocks::TRANSLATION_X, AxisLocks::TRANSLATION_Y, AxisLocks::TRANSLATION_Z];
    let rotations = [AxisLocks::ROTATION_X, AxisLocks::ROTATION_Y, AxisLocks::ROTATION_Z];
    assert!(translations.into_iter().chain(rotations).all(|lock| body.locks().contains(lock)));
}
