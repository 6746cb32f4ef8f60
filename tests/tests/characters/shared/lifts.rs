//! A character never sinks into what comes at it from below.

use prediction::math::Vec3;

use super::game::*;

const THIN: f32 = 0.02;

fn lift_game() -> Game {
    let physics = Physics::default()
        .asset("sheet", sheet(&[v(-20.0, 0.0), v(0.3, 0.0), v(20.0, 0.0)]))
        .asset("field", terrain(&[0.0; 5]));
    game_with(physics)
}

/// Its top is at the identity's origin.
fn floor(shape: usize) -> PredictedCollider {
    match shape {
        0 => PredictedCollider::cuboid(half(20.0, THIN)).with_offset(v(0.0, -THIN)),
        1 => PredictedCollider::asset("sheet"),
        _ => PredictedCollider::asset("field"),
    }
}

#[derive(Clone, Copy, Debug)]
enum Drive {
    Transform,
    Kinematic,
    Dynamic,
}

fn spawn_lift(world: &mut ServerWorld, drive: Drive, shape: usize, velocity: Vector) {
    let (collider, at) = (floor(shape), Vector::ZERO);
    let body = match drive {
        Drive::Transform => {
            let block = Block::of(at, collider);
            world.spawn(Block { velocity, ..block });
            return;
        }
        Drive::Kinematic => PredictedRigidbody::kinematic(),
        Drive::Dynamic => PredictedRigidbody::dynamic()
            .with_gravity_scale(0.0)
            .with_locks(prediction_physics::AxisLocks::ROTATION)
            .with_velocity(velocity),
    };
    world.spawn(Body {
        body,
        collider,
        velocity,
    });
}

/// From the lift's floor to the walker's round foot.
fn clearance(scene: &Scene) -> f32 {
    let server = scene.0.server();
    let lifts = [server.ids::<Body>(), server.ids::<Block>()].concat();
    let pose = server
        .module_of::<PredictedTransform>(lifts[0])
        .unwrap()
        .pose();
    let foot = lift(scene.walker().position()) - Vec3::Y * 0.5;
    (foot - pose.position).dot(pose.rotation * Vec3::Y) - 0.4
}

/// Jumps now and then, and gives the least clearance.
fn lowest_while_jumping(scene: &mut Scene, ticks: u32) -> f32 {
    let clearances = (0..ticks).map(|tick| {
        if tick % 30 == 20 && scene.walker().is_grounded() {
            scene.edit(|world| world.iter_mut::<Walker>().for_each(|mut it| it.rise = 4.0));
        }
        scene.run(1);
        clearance(scene)
    });
    clearances.fold(f32::MAX, f32::min)
}

#[test]
fn a_rising_lift_catches_a_character_that_falls_or_jumps() {
    for drive in [Drive::Transform, Drive::Kinematic, Drive::Dynamic] {
        for shape in 0..3 {
            for (speed, late) in [(3.0, false), (9.0, true), (45.0, false)] {
                let mut scene = Scene::of(lift_game, move |world| {
                    spawn_lift(world, drive, shape, v(0.5, speed));
                    let mut walker = Walker::new(0.0, 0.0).with(|it| it.moves_late = late);
                    walker.character.set_position(v(0.0, STANDING + 1.7));
                    world.spawn(walker);
                });
                let lowest = lowest_while_jumping(&mut scene, 90);
                let case = format!("{drive:?}, shape {shape}, at {speed} m/s");
                assert!((-0.005..0.03).contains(&lowest), "{lowest} m: {case}");
            }
        }
    }
}

#[test]
fn a_tilting_platform_stays_under_a_character() {
    for (shape, x) in [(0, 8.0), (1, 8.0), (2, 8.0), (0, 0.5)] {
        for height in [0.0, 0.7] {
            let mut scene = Scene::of(lift_game, move |world| {
                let spin = Vec3::Z * 1.2;
                let block = Block::of(Vector::ZERO, floor(shape));
                world.spawn(Block { spin, ..block });
                let at = v(x, STANDING + height);
                world.spawn(Walker::new(0.0, 0.0).with(|it| it.character.set_position(at)));
            });
            let lowest = lowest_while_jumping(&mut scene, 34);
            assert!(
                lowest > -0.005,
                "{lowest} m: shape {shape} at {x}, {height}"
            );
        }
    }
}

#[test]
fn a_lift_that_comes_up_through_the_floor_takes_a_character_along() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::floor());
        world.spawn(Body::kinematic(v(0.0, -3.1), half(2.0, THIN), v(0.0, 30.0)));
        world.spawn(Walker::new(0.0, 0.0));
    });
    scene.run(30);
    let top = scene.get::<Body>().body.position() + v(0.0, THIN);
    assert_near(scene.walker().position(), top + v(0.0, STANDING), 0.005);
    assert_eq!(scene.walker().ground(), Some(scene.id::<Body>()));
    scene.finish();
}

#[test]
fn a_lift_passes_a_character_that_is_beside_it_or_on_other_layers() {
    for (x, layers) in [(2.45, 1), (0.0, 2)] {
        let mut scene = Scene::new(move |world| {
            world.spawn(Block::floor());
            let mut lift = Body::kinematic(v(0.0, -3.1), half(2.0, THIN), v(0.0, 30.0));
            lift.collider.set_layers(layers);
            world.spawn(lift);
            world.spawn(Walker::new(x, 0.0).with(|it| {
                it.character.collider_mut().set_collision_mask(1);
            }));
        });
        scene.run(30);
        assert_near(scene.walker().position(), v(x, STANDING), 0.005);
    }
}
