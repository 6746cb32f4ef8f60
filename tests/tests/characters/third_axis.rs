//! What only 3D joints and vehicles do.

use prediction_physics::ForceMode;
use prediction_tests::support::logs::errors_in;

use crate::dim3::shared::game::*;
use crate::dim3::shared::joints::*;
use crate::dim3::shared::vehicles::*;

#[test]
fn a_hinge_turns_about_no_other_axis() {
    let mut scene = hung(v(0.0, -1.0), |it| hinge(it, v(0.0, 1.0), ZERO));
    scene.edit_weight(|it| {
        it.body
            .add_force(Vector::new(2.0, 0.0, 5.0), ForceMode::Impulse)
    });
    scene.run(20);
    assert!(scene.weight().position().x > 0.4);
    assert_about(scene.weight().position().z, 0.0, 0.002);
}

#[test]
fn a_cone_and_limits_hold_a_ball_joint_s_swing_and_twist() {
    let mut scene = hung(v(0.0, -1.0), |it| {
        let joint = PredictedJoint::ball(it, v(0.0, 1.0), ZERO);
        joint.with_cone(Vector::Y, 0.4).with_limits(-0.2, 0.2)
    });
    scene.edit_weight(|it| {
        it.body
            .add_force(Vector::new(3.0, 0.0, 3.0), ForceMode::Impulse);
        it.body.set_angular_velocity(Vector::Y * 3.0);
    });
    let (mut swing, mut twist) = (0.0f32, 0.0f32);
    for _ in 0..60 {
        scene.run(1);
        swing = swing.max(scene.weight().position().angle_between(Vector::NEG_Y));
        twist = twist.max(scene.angle().abs());
    }
    assert_about(swing, 0.4, 0.02);
    assert_about(twist, 0.2, 0.02);
}

#[test]
fn a_slow_car_circles_where_its_wheels_point() {
    for side in [1.0, -1.0] {
        let mut scene = on_a_plain();
        scene.drive(|it| {
            it.set_top_speed(Some(2.0));
            it.set_throttle(1.0);
            it.set_steering(side);
        });
        // Level with the rear axle, a wheelbase over the tangent of 30° to the side.
        let centre = Vector::new(-1.3, RIDE_HEIGHT, 4.5 * side);
        for _ in 0..10 {
            scene.run(60);
            assert_about(scene.car().body().position().distance(centre), 4.69, 0.15);
        }
        assert!(scene.car().forward_speed() > 1.9);
        let wheel = scene.car().wheel_poses().next().unwrap();
        let axle = wheel.rotation * Vector::X * side;
        assert!(axle.dot((centre - wheel.position).normalize()) > 0.99);
    }
}

#[test]
fn a_fast_car_that_swerves_stays_upright_and_straightens_out() {
    let mut scene = on_a_plain();
    scene.drive(|it| {
        it.body_mut().set_velocity(v(30.0, 0.0));
        it.set_throttle(0.3);
    });
    for (steering, ticks) in [(1.0, 40), (-1.0, 40), (0.0, 150)] {
        scene.drive(|it| it.set_steering(steering));
        for _ in 0..ticks {
            scene.run(1);
            assert!((scene.car().body().rotation() * Vector::Y).y > 0.97);
        }
    }
    let car = scene.car();
    assert!(car.forward_speed() > 15.0, "{car:?}");
    assert!(car.body().angular_velocity().length() < 0.05, "{car:?}");
}

#[test]
fn a_car_that_stands_across_a_slope_does_not_creep() {
    let mut scene = Scene::of(car_game, |world| {
        world.spawn(Block::slope(0.0, 20.0));
        let mut car = Car::new(v(-0.22, 0.6), 0.0);
        car.vehicle.body_mut().set_rotation(turned(20.0));
        car.vehicle.body_mut().set_can_sleep(false);
        world.spawn(car.braked());
    });
    scene.run(180);
    let start = scene.car().body().position();
    scene.run(600);
    assert_near(scene.car().body().position(), start, 0.002);
}

#[test]
fn bad_cones_and_steering_are_refused() {
    let other = hung(ZERO, |it| hinge(it, ZERO, ZERO)).id::<Hook>();
    let mut car = Car::parked().vehicle;
    let errors = errors_in(|| {
        _ = hinge(other, ZERO, ZERO).with_cone(Vector::Y, 0.4);
        let ball = PredictedJoint::ball(other, ZERO, ZERO);
        _ = ball.with_cone(ZERO, 0.4).with_cone(Vector::Y, f32::NAN);
        car.set_steering(1.5);
        assert_eq!(car.wheels()[0].with_steering(90.0), car.wheels()[0]);
    });
    assert_eq!((errors, car.steering()), (5, 0.0));
}
