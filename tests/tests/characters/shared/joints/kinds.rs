//! What each kind of joint allows, its limits and its motors.

use prediction_physics::ForceMode;
use prediction_tests::support::logs::{errors_in, warnings_in};

use super::*;

#[test]
fn a_ball_joint_swings_at_its_arm_s_length() {
    let mut scene = hung(v(1.0, 0.0), |it| {
        PredictedJoint::ball(it, v(-1.0, 0.0), ZERO)
    });
    let mut leftmost = 0.0f32;
    for _ in 0..90 {
        scene.run(1);
        assert_about(scene.weight().position().length(), 1.0, 0.002);
        leftmost = leftmost.min(scene.weight().position().x);
    }
    assert!(leftmost < -0.98, "it lost its energy: {leftmost}");
}

#[test]
fn a_fixed_joint_holds_its_rest_rotation_and_sleeps() {
    let mut scene = Scene::of(joint_game, |world| {
        let joint = PredictedJoint::fixed(hook(world, ZERO), v(0.0, 1.0), ZERO);
        let part = Part::at(v(1.0, 0.0)).with(|it| it.with_rotation(turned(90.0)));
        world.spawn(part.tied(joint.with_rest_rotation(turned(90.0))));
    });
    scene.run(60);
    assert_near(scene.weight().position(), v(1.0, 0.0), 0.002);
    assert_about(scene.angle(), 0.0, 0.002);
    assert!(scene.weight().is_sleeping());
    scene.finish();
}

#[test]
fn a_hinge_stops_at_its_limit_until_that_is_removed() {
    let mut scene = hung(v(1.0, 0.0), |it| {
        hinge(it, v(-1.0, 0.0), ZERO).with_limits(-0.5 * RADIAN, 0.2 * RADIAN)
    });
    scene.run(90);
    assert_about(scene.angle(), -0.5, 0.01);
    assert!(scene.weight().is_sleeping() && scene.weight().position().y < -0.4);
    scene.edit_weight(|it| it.joint.set_limits(None));
    scene.run(20);
    assert!(scene.angle() < -0.9);
}

#[test]
fn a_slider_runs_down_its_axis_to_its_limit() {
    for (axis, end) in [
        (v(1.0, -1.0), 2.0),
        (v(-1.0, 0.0), 0.0),
        (v(0.0, 3.0), -1.0),
    ] {
        let mut scene = hung(ZERO, move |it| {
            PredictedJoint::slider(it, ZERO, ZERO, axis).with_limits(-1.0, 2.0)
        });
        scene.run(100);
        assert_near(scene.weight().position(), axis.normalize() * end, 0.01);
        let (joint, pose) = (
            &scene.get::<Weight>().joint,
            scene.weight().transform().pose(),
        );
        assert_about(joint.travel(pose, Pose::IDENTITY), end, 0.01);
        scene.finish();
    }
}

#[test]
fn a_rope_is_slack_until_it_is_taut_and_can_be_wound_in() {
    let mut scene = hung(ZERO, |it| PredictedJoint::rope(it, ZERO, ZERO, 2.0));
    scene.run(30);
    assert_about(scene.weight().velocity().y, -5.0, 0.2);
    scene.run(60);
    assert_near(scene.weight().position(), v(0.0, -2.0), 0.005);
    assert!(scene.weight().is_sleeping());
    scene.edit_weight(|it| it.joint.set_length(1.5));
    scene.run(60);
    assert_near(scene.weight().position(), v(0.0, -1.5), 0.005);
    scene.finish();
}

#[test]
fn a_spring_stretches_by_the_weight_over_its_stiffness() {
    let mut scene = hung(v(0.0, -1.0), |it| {
        PredictedJoint::spring(it, ZERO, ZERO, 1.0, 40.0, 8.0)
    });
    scene.run(120);
    assert_near(scene.weight().position(), v(0.0, -1.25), 0.01);
    scene.finish();
}

#[test]
fn a_motor_keeps_its_speed_however_slow_if_it_is_strong_enough() {
    for (speed, torque, angle) in [(1.0, 50.0, 2.0), (0.02, 50.0, 0.04), (-0.5, 50.0, -1.0)] {
        let mut scene = hung(v(1.0, 0.0), move |it| {
            hinge(it, v(-1.0, 0.0), ZERO).with_motor(speed * RADIAN, torque)
        });
        scene.run(120);
        assert_about(scene.angle(), angle, 0.02);
    }
    let mut scene = hung(v(1.0, 0.0), |it| {
        hinge(it, v(-1.0, 0.0), ZERO).with_motor(RADIAN, 9.0)
    });
    scene.run(40);
    assert!(scene.angle() < -0.1);
}

#[test]
fn a_servo_goes_to_its_target_and_sleeps_there() {
    let mut scene = hung(v(1.0, 0.0), |it| {
        hinge(it, v(-1.0, 0.0), ZERO).with_servo(0.8 * RADIAN, 2.0 * RADIAN, 100.0)
    });
    scene.run(12);
    assert_about(scene.angle(), 0.4, 0.05);
    scene.run(90);
    assert_about(scene.angle(), 0.8, 0.01);
    assert!(scene.weight().is_sleeping());
    scene.edit_weight(|it| it.joint.set_servo(-0.3 * RADIAN, 2.0 * RADIAN, 100.0));
    scene.run(90);
    assert_about(scene.angle(), -0.3, 0.01);
    scene.finish();

    let mut scene = hung(ZERO, |it| {
        PredictedJoint::slider(it, ZERO, ZERO, Vector::Y).with_servo(1.5, 3.0, 100.0)
    });
    scene.run(90);
    assert_near(scene.weight().position(), v(0.0, 1.5), 0.01);
    scene.edit_weight(|it| it.joint.remove_motor());
    scene.run(60);
    assert!(scene.weight().position().y < -3.0);
}

#[test]
fn tied_bodies_collide_only_if_asked_to() {
    for (collide, height) in [(true, 0.4), (false, -1.0)] {
        let mut scene = Scene::of(joint_game, |world| {
            world.spawn(Body::kinematic(ZERO, half(1.0, 0.2), ZERO));
            world.spawn(Part::at(v(0.0, 0.4)));
        });
        // By now it sleeps on the other body.
        scene.run(60);
        let joint = PredictedJoint::rope(scene.id::<Body>(), ZERO, ZERO, 1.0);
        let (part, tie) = (scene.id::<Part>(), Tie(joint.with_bodies_collide(collide)));
        scene.edit(|world| world.signal(part, tie));
        scene.run(90);
        assert_near(scene.get::<Part>().body.position(), v(0.0, height), 0.01);
        scene.finish();
    }
}

#[test]
fn a_joint_passes_momentum_on() {
    let mut scene = Scene::of(joint_game, |world| {
        let float = |it: PredictedRigidbody| it.with_gravity_scale(0.0);
        let other = world
            .spawn(Part::at(ZERO).with(|it| float(it).with_mass(3.0)))
            .id();
        let joint = PredictedJoint::fixed(other, v(-1.0, 0.0), ZERO);
        world.spawn(Part::at(v(1.0, 0.0)).with(float).tied(joint));
    });
    scene.run(60);
    scene.edit_weight(|it| it.body.add_force(v(8.0, 0.0), ForceMode::Impulse));
    scene.run(5);
    assert_near(scene.get::<Part>().body.velocity(), v(2.0, 0.0), 0.01);
}

#[predicted]
struct BareJoint(#[module] PredictedTransform, #[module] PredictedJoint);

#[identity]
impl PredictedIdentity for BareJoint {}

#[test]
fn each_peer_warns_once_of_a_joint_with_no_body_at_either_end() {
    let mut scene = Scene::of(|| joint_game().identity::<BareJoint>(), |_| {});
    scene.edit(|world| {
        let joint = PredictedJoint::ball(hook(world, ZERO), ZERO, ZERO);
        world.spawn(BareJoint(PredictedTransform::default(), joint));
    });
    let [at_first, later] = [(); 2].map(|()| warnings_in(|| scene.run(60)));
    assert!(
        at_first[0].contains("give one of its ends a body"),
        "{at_first:?}"
    );
    assert!(later.is_empty(), "{later:?}");
}

#[test]
fn bad_values_are_refused() {
    let mut scene = hung(v(0.0, -1.0), |it| hinge(it, v(0.0, 1.0), ZERO));
    let other = scene.id::<Hook>();
    for bad in [f32::NAN, f32::INFINITY] {
        let mut joint = hinge(other, ZERO, ZERO);
        let mut rope = PredictedJoint::rope(other, ZERO, ZERO, 1.0);
        let before = format!("{joint:?} {rope:?}");
        let errors = errors_in(|| {
            joint.set_limits(Some((0.0, bad)));
            joint.set_limits(Some((0.2, 0.1)));
            joint.set_limits(Some((0.0, 4.0 * RADIAN)));
            joint.set_motor(bad, 1.0);
            joint.set_motor(1.0, -1.0);
            joint.set_servo(bad, 1.0, 1.0);
            joint.set_servo(0.0, -1.0, 1.0);
            joint.set_break_force(Some(bad));
            joint.set_length(1.0);
            joint = joint.clone().with_rest_rotation(turned(bad));
            rope.set_length(bad);
            rope.set_motor(1.0, 1.0);
            rope.set_limits(Some((0.0, 1.0)));
        });
        assert_eq!((errors, format!("{joint:?} {rope:?}")), (13, before));
    }
    let mut refused = Vec::new();
    let errors = errors_in(|| {
        refused.extend([
            PredictedJoint::ball(other, v(f32::NAN, 0.0), ZERO),
            PredictedJoint::fixed(other, ZERO, v(f32::MAX, 0.0)),
            PredictedJoint::slider(other, ZERO, ZERO, ZERO),
            PredictedJoint::rope(other, ZERO, ZERO, -1.0),
            PredictedJoint::spring(other, ZERO, ZERO, 1.0, 0.0, 1.0),
        ]);
    });
    assert_eq!(errors, refused.len());
    for joint in refused {
        scene.edit_weight(|it| {
            it.joint = joint.clone();
            it.body.set_velocity(ZERO);
        });
        scene.run(6);
        assert_near(scene.weight().velocity(), v(0.0, -1.0), 0.2);
    }
}
