//! Suspension, drive, brakes and grip.

use prediction::math::Vec3;
use prediction_tests::support::logs::{errors_in, warnings_in};

use super::*;

#[test]
fn a_dropped_car_settles_on_its_springs_and_sleeps_at_any_tick_rate() {
    for rate in [10, 30, 60, 144] {
        let mut scene = Scene::of(
            move || car_game().tick_rate(rate),
            |world| {
                world.spawn(plain());
                world.spawn(Car::new(v(0.0, 1.5), 5.0));
            },
        );
        scene.run(u64::from(rate) * 4);
        let car = scene.car();
        assert_about(car.body().position().y, RIDE_HEIGHT, 0.01);
        assert!(
            car.body().is_sleeping() && car.is_grounded(),
            "at {rate} Hz"
        );
        for wheel in car.wheel_poses() {
            assert_about(wheel.position.y, RADIUS, 0.005);
        }
        scene.finish();
    }
}

#[test]
fn it_accelerates_by_its_drive_and_brakes_by_its_grip() {
    let mut scene = on_a_plain();
    scene.run(60);
    scene.drive(|it| it.set_throttle(1.0));
    scene.run(180);
    // 4 m/s², less the rolling resistance.
    assert_about(scene.car().forward_speed(), 11.55, 0.1);
    assert!(!scene.car().is_wheel_skidding(0));
    let start = scene.car().body().position();
    scene.drive(|it| {
        it.set_throttle(0.0);
        it.set_brake(1.0);
    });
    scene.run(240);
    assert_near(scene.car().body().position(), start + v(6.67, 0.0), 0.2);
    assert!(scene.car().body().is_sleeping());
    scene.finish();
}

#[test]
fn it_keeps_to_its_top_speed_either_way() {
    for throttle in [1.0, -1.0] {
        let mut scene = on_a_plain();
        scene.drive(|it| {
            it.set_top_speed(Some(5.0));
            it.set_throttle(throttle);
        });
        scene.run(300);
        assert_eq!(scene.car().top_speed(), Some(5.0));
        assert_about(scene.car().forward_speed(), 4.9 * throttle, 0.1);
    }
}

#[test]
fn its_wheels_skid_on_ice() {
    let mut scene = Scene::of(car_game, |world| {
        let mut ice = plain();
        ice.collider.set_friction(0.05);
        world.spawn(ice);
        world.spawn(Car::parked());
    });
    scene.drive(|it| it.set_throttle(1.0));
    scene.run(120);
    assert_about(scene.car().forward_speed(), 2.0, 0.1);
    assert!(scene.car().is_wheel_skidding(0));
}

#[test]
fn its_brakes_hold_it_on_a_slope_even_awake() {
    for can_sleep in [false, true] {
        let mut scene = Scene::of(car_game, move |world| {
            world.spawn(Block::slope(0.0, 25.0));
            let mut car = Car::new(v(-0.27, 0.58), 25.0).braked();
            car.vehicle.body_mut().set_can_sleep(can_sleep);
            world.spawn(car);
        });
        scene.run(180);
        let start = scene.car().body().position();
        scene.run(600);
        assert_near(scene.car().body().position(), start, 0.002);
        assert_eq!(scene.car().body().is_sleeping(), can_sleep);
        scene.0.assert_converged();
        scene.drive(|it| it.set_brake(0.0));
        scene.run(60);
        assert_about(scene.car().forward_speed(), -4.1, 0.15);
    }
}

#[test]
fn its_wheels_roll_without_slipping() {
    let mut scene = on_a_plain();
    scene.drive(|it| it.set_throttle(0.25));
    scene.run(120);
    let wheel = |scene: &Scene| scene.car().wheel_poses().last().unwrap();
    let before = wheel(&scene);
    scene.run(6);
    let (after, bottom) = (wheel(&scene), Vec3::NEG_Y * RADIUS);
    let turned = after.rotation * (before.rotation.inverse() * bottom);
    let rolled = after.position.x - before.position.x;
    assert!(rolled > 0.1);
    assert_about((-turned.x).atan2(-turned.y) * RADIUS, rolled, 0.005);
}

#[test]
fn a_hard_landing_is_stopped_at_the_end_of_the_springs() {
    let mut scene = Scene::of(car_game, |world| {
        world.spawn(plain());
        world.spawn(Car::new(v(0.0, 12.0), 0.0));
    });
    let heights = (0..240).map(|_| {
        scene.run(1);
        scene.car().body().position().y
    });
    assert!(
        heights.fold(f32::MAX, f32::min) > 0.31,
        "the chassis hit the ground"
    );
    assert_near(scene.car().body().position(), v(0.0, RIDE_HEIGHT), 0.05);
}

#[test]
fn bad_values_are_refused() {
    for bad in [f32::NAN, f32::INFINITY, -2.0] {
        let mut car = Car::parked().vehicle;
        let (before, wheel) = (format!("{car:?}"), car.wheels()[0]);
        let errors = errors_in(|| {
            car.set_throttle(bad);
            car.set_brake(bad);
            car.set_top_speed(Some(bad));
            car.set_wheel(99, wheel);
            car.set_wheel(0, VehicleWheel::new(ZERO, bad, 0.3));
            car = car.clone().with_wheel(VehicleWheel::new(ZERO, 0.3, bad));
            let changed = wheel.with_drive(bad).with_brake(bad).with_grip(bad);
            car.set_wheel(
                0,
                changed.with_suspension(bad, 0.5).with_suspension(1.0, bad),
            );
        });
        assert_eq!((errors, format!("{car:?}")), (11, before));
    }
    let mut car = PredictedVehicle::new(PredictedRigidbody::dynamic());
    let errors = errors_in(|| {
        for _ in 0..17 {
            car = car.clone().with_wheel(VehicleWheel::new(ZERO, 0.3, 0.3));
        }
    });
    assert_eq!((errors, car.wheels().len()), (1, 16));
}

#[test]
fn throttle_on_a_kinematic_body_warns_once_on_each_peer() {
    let mut scene = on_a_plain();
    scene.drive(|it| it.body_mut().set_kinematic(true));
    assert_eq!(warnings_in(|| scene.run(30)), [""; 0]);
    scene.drive(|it| it.set_throttle(1.0));
    let warnings = warnings_in(|| scene.run(30));
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[0].contains("make it dynamic"), "{warnings:?}");
}
