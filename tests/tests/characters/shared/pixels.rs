//! A game whose unit is a hundredth of a metre.

use super::game::*;
use super::joints::{Part, Weight};
use super::vehicles::Car;

const METRE: f32 = 100.0;

fn pixel_game() -> Game {
    let physics = Physics::default().gravity(v(0.0, -GRAVITY * METRE));
    let game = game_with(physics.length_unit(METRE));
    game.identity::<Weight>().identity::<Car>()
}

fn block(centre: Vector, half_x: f32, half_y: f32) -> Block {
    let collider = PredictedCollider::cuboid(half(half_x, half_y) * METRE);
    Block::of(centre * METRE, collider)
}

fn walker(speed: f32, change: fn(PredictedCharacter) -> PredictedCharacter) -> Walker {
    let character = PredictedCharacter::new(PredictedCollider::capsule(0.5 * METRE, 0.4 * METRE));
    Walker {
        character: change(character.at(v(0.0, STANDING * METRE))),
        ..Walker::new(0.0, speed * METRE)
    }
}

#[test]
fn a_character_s_defaults_are_metres_and_what_is_set_is_not_scaled() {
    type Change = fn(PredictedCharacter) -> PredictedCharacter;
    let cases: [(Change, f32, Vector); 2] = [
        (|it| it, 30.0, v(3.0, STANDING + 0.25)),
        (|it| it.with_step_height(0.3), 0.3, v(0.61, STANDING)),
    ];
    for (change, step_height, end) in cases {
        let mut scene = Scene::of(pixel_game, move |world| {
            world.spawn(block(v(0.0, -0.5), 50.0, 0.5));
            world.spawn(block(v(6.0, 0.0), 5.0, 0.25));
            world.spawn(walker(3.0, change));
        });
        scene.run(60);
        let character = scene.walker();
        assert!((character.step_height() - step_height).abs() < 1e-3);
        assert!((character.skin_width() - 2.0).abs() < 1e-3);
        assert_near(character.position() / METRE, end, 0.15);
        scene.finish();
    }
}

#[test]
fn a_fast_lift_catches_a_character() {
    let mut scene = Scene::of(pixel_game, |world| {
        let [at, size, velocity] =
            [v(0.0, -3.1), half(2.0, 0.02), v(0.0, 30.0)].map(|it| it * METRE);
        world.spawn(Body::kinematic(at, size, velocity));
        world.spawn(walker(0.0, |it| it));
    });
    scene.run(30);
    let above = scene.walker().position() - scene.get::<Body>().body.position();
    assert_near(above / METRE, v(0.0, STANDING + 0.02), 0.005);
}

#[test]
fn a_vehicle_rides_a_platform_and_a_weight_hangs() {
    let mut scene = Scene::of(pixel_game, |world| {
        let velocity = v(2.0, 0.0) * METRE;
        world.spawn(Block {
            velocity,
            ..block(v(0.0, -0.5), 50.0, 0.5)
        });
        world.spawn(Car::scaled(v(0.0, 0.7), 0.0, METRE).braked());
        let hook = world.spawn(block(v(0.0, 20.0), 0.1, 0.1)).id();
        let rope = PredictedJoint::rope(hook, Vector::ZERO, Vector::ZERO, 2.0 * METRE);
        let mut part = Part::at(v(0.0, 19.0) * METRE);
        part.collider = PredictedCollider::ball(0.1 * METRE);
        world.spawn(part.tied(rope));
    });
    scene.run(150);
    let car = scene.get::<Car>().vehicle.body();
    assert_near(car.velocity() / METRE, v(2.0, 0.0), 0.01);
    assert!((car.position().y / METRE - 0.637).abs() < 0.01);
    let weight = scene.get::<Weight>().body.position();
    assert_near(weight / METRE, v(0.0, 18.0), 0.01);
}

#[test]
fn speed_limits_sleep_gravity_and_projectiles_follow_the_unit() {
    let pixels = || game_with(Physics::default().length_unit(METRE));
    let mut scene = Scene::of(pixels, |world| {
        world.spawn(block(v(0.0, -0.5), 50.0, 0.5));
        let crate_at = |x, y| PredictedRigidbody::dynamic().at(v(x, y) * METRE);
        let size = half(0.5, 0.5) * METRE;
        world.spawn(Body::dynamic(crate_at(0.0, 5.405), size));
        let rocket = crate_at(0.0, 50.0).with_velocity(v(100.0, 0.0) * METRE);
        world.spawn(Body::dynamic(rocket.with_gravity_scale(0.0), size));
        let shot = PredictedProjectile::new(v(5.0, 2.0) * METRE, v(1.0, 0.0) * METRE);
        world.spawn(Shot::new(shot.with_bounce(0.3)));
    });
    let body = |scene: &Scene, index: usize| {
        let id = scene.0.server().ids::<Body>()[index];
        scene.0.server().current::<Body>(id).unwrap().body.clone()
    };
    scene.run(30);
    assert_near(body(&scene, 0).velocity() / METRE, v(0.0, -4.905), 0.01);
    assert_near(body(&scene, 1).position() / METRE, v(50.0, 50.0), 0.01);
    scene.run(150);
    assert!(body(&scene, 0).is_sleeping());
    assert_near(body(&scene, 0).position() / METRE, v(0.0, 0.5), 0.02);
    assert!((scene.shot().radius() - 5.0).abs() < 1e-4);
    assert!((scene.shot().position().y - 5.0).abs() < 0.1);
    assert_eq!(scene.shot().resting_on(), Some(scene.id::<Block>()));
}

#[test]
fn a_unit_that_is_out_of_range_is_refused() {
    use prediction::testing::TestNet;
    for unit in [0.0, -1.0, f32::NAN, f32::INFINITY, 1e5] {
        let game = move || game_with(Physics::default().length_unit(unit));
        let error = TestNet::new(game, link()).err().unwrap().to_string();
        assert!(error.contains("length_unit"), "{error}");
    }
}
