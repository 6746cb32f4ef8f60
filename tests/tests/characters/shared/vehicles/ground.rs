//! Ground that moves, gives way or goes.

use super::super::joints::{Part, Weight};
use super::*;

#[test]
fn a_sleeping_car_rides_off_with_its_platform() {
    for kinematic in [false, true] {
        for velocity in [v(2.0, 0.0), v(-1.0, 1.5), v(0.0, 0.03)] {
            let mut scene = Scene::of(car_game, move |world| {
                match kinematic {
                    true => _ = world.spawn(Body::kinematic(v(0.0, -0.5), half(5.0, 0.5), ZERO)),
                    false => _ = world.spawn(Block::new(v(0.0, -0.5), 5.0, 0.5)),
                }
                world.spawn(Car::parked().braked());
            });
            scene.run(60);
            assert!(scene.car().body().is_sleeping());
            scene.edit(|world| {
                world
                    .iter_mut::<Body>()
                    .for_each(|mut it| it.velocity = velocity);
                world
                    .iter_mut::<Block>()
                    .for_each(|mut it| it.velocity = velocity);
            });
            scene.run(120);
            let start = scene.car().body().position();
            assert_about(start.y, velocity.y * 2.0 + RIDE_HEIGHT, 0.01);
            scene.run(120);
            assert_near(scene.car().body().position(), start + velocity * 2.0, 0.005);
        }
    }
}

#[test]
fn a_sleeping_car_falls_when_its_ground_is_despawned() {
    let mut scene = on_a_plain();
    scene.run(60);
    let ground = scene.id::<Block>();
    assert_eq!(scene.car().wheel_ground(0), Some(ground));
    assert!(scene.car().body().is_sleeping());
    scene.edit(|world| world.despawn(ground));
    scene.run(60);
    assert!(scene.car().body().position().y < -3.5 && !scene.car().is_grounded());
    scene.finish();
}

#[test]
fn driving_pushes_a_raft_the_other_way() {
    let mut scene = Scene::of(car_game, |world| {
        use prediction_physics::AxisLocks;
        let raft = PredictedRigidbody::dynamic()
            .at(v(0.0, -0.5))
            .with_mass(2.0 * MASS)
            .with_locks(AxisLocks::TRANSLATION_Y | AxisLocks::ROTATION);
        world.spawn(Body::dynamic(raft, half(20.0, 0.5)));
        world.spawn(Car::parked());
    });
    scene.run(90);
    assert!(scene.car().body().is_sleeping() && scene.get::<Body>().body.is_sleeping());
    scene.drive(|it| it.set_throttle(1.0));
    scene.run(60);
    let speed = scene.car().body().velocity().x;
    assert_about(speed, 3.85, 0.1);
    assert_about(scene.get::<Body>().body.velocity().x, -speed / 2.0, 0.02);
}

#[test]
fn it_weighs_on_a_sprung_platform_and_both_come_to_sleep() {
    let game = || car_game().identity::<Weight>();
    let mut scene = Scene::of(game, |world| {
        use prediction_physics::AxisLocks;
        let base = world.spawn(Block::new(v(0.0, -3.0), 0.1, 0.1)).id();
        let mut deck = Part::at(v(0.0, -0.1)).with(|it| {
            let locks = AxisLocks::ROTATION | AxisLocks::TRANSLATION_X | AxisLocks::TRANSLATION_Z;
            it.with_mass(MASS).with_gravity_scale(0.0).with_locks(locks)
        });
        deck.collider = PredictedCollider::cuboid(half(3.0, 0.1));
        world.spawn(deck.tied(PredictedJoint::spring(base, ZERO, ZERO, 2.9, 5e4, 1.5e4)));
        world.spawn(Car::parked().braked());
    });
    scene.run(300);
    for _ in 0..60 {
        scene.run(1);
        assert!(scene.car().body().is_sleeping() && scene.weight().is_sleeping());
    }
    assert_about(scene.weight().position().y, -0.3, 0.015);
    scene.finish();
}

#[test]
fn it_drives_over_a_light_plank_without_flinging_it() {
    let mut scene = Scene::of(car_game, |world| {
        world.spawn(plain());
        let plank = PredictedRigidbody::dynamic().at(v(6.0, 0.04));
        world.spawn(Body::dynamic(plank, half(0.5, 0.04)));
        world.spawn(Car::parked());
    });
    scene.drive(|it| it.set_throttle(0.5));
    let (plank, mut crossed) = (scene.id::<Body>(), false);
    for _ in 0..240 {
        scene.run(1);
        crossed |= scene.car().wheel_ground(0) == Some(plank);
        assert_near(scene.get::<Body>().body.position(), v(6.0, 0.04), 0.1);
    }
    assert!(crossed && scene.car().body().position().x > 12.0);
}

#[test]
fn its_wheels_pass_through_its_cargo_sensors_and_other_layers() {
    let mut scene = Scene::of(car_game, |world| {
        world.spawn(plain());
        let mut car = Car::parked();
        car.vehicle = car.vehicle.with_ground_layers(1);
        let car = world.spawn(car).id();
        let slab = || PredictedCollider::cuboid(Vector::splat(3.0).with_y(0.02));
        world.spawn(Block::of(v(0.0, 0.1), slab().sensor()));
        world.spawn(Block::of(
            v(0.0, 0.1),
            slab().with_layers(2).with_collision_mask(0),
        ));
        let mut skirt = Block::of(v(0.0, -0.35), slab());
        skirt.transform.set_relative(true);
        world.spawn(skirt).parent(car);
    });
    scene.run(90);
    assert_near(scene.car().body().position(), v(0.0, RIDE_HEIGHT), 0.01);
}
