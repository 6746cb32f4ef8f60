//! Riding what moves.

use super::game::*;

/// Where the walker is on its platform must not change.
fn assert_rides(mut scene: Scene, platform: fn(&Scene) -> prediction::math::Vec3) {
    scene.run(5);
    let place = |scene: &Scene| lift(scene.walker().position()) - platform(scene);
    let (start, before) = (platform(&scene), place(&scene));
    for _ in 0..60 {
        scene.run(1);
        assert!(
            place(&scene).distance(before) < 0.005,
            "{} from {before}",
            place(&scene)
        );
        assert!(scene.walker().is_grounded());
    }
    assert!(platform(&scene).distance(start) > 1.9);
    scene.finish();
}

#[test]
fn it_rides_kinematic_bodies_and_moved_geometry() {
    for velocity in [v(2.0, 0.0), v(0.0, 4.0), v(-3.0, -9.0)] {
        for late in [false, true] {
            let walker = move || Walker::new(0.0, 0.0).with(|it| it.moves_late = late);
            // A walker that has only just landed is a tick behind, so it first stands still.
            let mut scene = Scene::new(move |world| {
                world.spawn(Body::kinematic(v(0.0, -0.5), half(2.0, 0.5), Vector::ZERO));
                world.spawn(walker());
            });
            scene.run(2);
            scene.edit(|world| {
                world
                    .iter_mut::<Body>()
                    .for_each(|mut it| it.velocity = velocity)
            });
            assert_rides(scene, |it| lift(it.get::<Body>().body.position()));
        }
        let scene = Scene::new(move |world| {
            world.spawn(Block {
                velocity,
                ..Block::new(v(0.0, -0.5), 2.0, 0.5)
            });
            world.spawn(Walker::new(0.0, 0.0));
        });
        assert_rides(scene, |it| it.get::<Block>().transform.position());
    }
}

#[test]
fn it_rides_geometry_that_moves_after_the_step() {
    let scene = Scene::new(|world| {
        world.spawn(Block {
            velocity: v(2.0, 0.0),
            moves_after_the_step: true,
            ..Block::new(v(0.0, -0.5), 2.0, 0.5)
        });
        world.spawn(Walker::new(0.0, 0.0));
    });
    assert_rides(scene, |it| it.get::<Block>().transform.position());
}

#[test]
fn it_rides_a_dynamic_body() {
    let scene = Scene::new(|world| {
        let raft = PredictedRigidbody::dynamic()
            .at(v(0.0, -0.5))
            .with_gravity_scale(0.0);
        world.spawn(Body::dynamic(
            raft.with_velocity(v(2.0, 0.0)),
            half(2.0, 0.5),
        ));
        world.spawn(Walker::new(0.0, 0.0));
    });
    assert_rides(scene, |it| lift(it.get::<Body>().body.position()));
}

#[test]
fn a_body_that_it_stands_on_falls_asleep() {
    for x in [0.0, 0.13, 0.31] {
        let mut scene = Scene::new(move |world| {
            world.spawn(Block::floor());
            let dropped = PredictedRigidbody::dynamic().at(v(0.0, 0.6));
            world.spawn(Body::dynamic(
                dropped.with_velocity(v(0.5, 0.0)),
                half(0.5, 0.5),
            ));
            let on_top = v(x, 1.1 + STANDING);
            world.spawn(Walker::new(0.0, 0.0).with(|it| it.character.set_position(on_top)));
        });
        scene.run(120);
        assert_eq!(scene.walker().ground(), Some(scene.id::<Body>()));
        assert!(scene.get::<Body>().body.is_sleeping(), "at {x}");
        scene.finish();
    }
}

#[test]
fn a_wall_scrapes_it_off_a_platform() {
    let mut scene = Scene::new(|world| {
        world.spawn(Body::kinematic(v(0.0, -0.5), half(20.0, 0.5), v(3.0, 0.0)));
        world.spawn(Block::new(v(2.01, 2.1), 0.01, 2.0));
        world.spawn(Walker::new(0.0, 0.0));
    });
    scene.run(90);
    assert_near(scene.walker().position(), v(1.58, STANDING), 0.005);
    scene.finish();
}

#[test]
fn it_jumps_off_a_platform_and_falls_when_that_is_gone() {
    let mut scene = Scene::new(|world| {
        world.spawn(Body::kinematic(v(0.0, -0.5), half(20.0, 0.5), v(1.0, 0.0)));
        world.spawn(Walker::new(0.0, 0.0));
    });
    scene.run(5);
    scene.edit(|world| world.iter_mut::<Walker>().for_each(|mut it| it.rise = 4.0));
    scene.run(24);
    assert!(scene.walker().position().y > STANDING + 0.7);
    scene.run(40);
    let platform = scene.id::<Body>();
    assert_eq!(scene.walker().ground(), Some(platform));
    scene.edit(|world| world.despawn(platform));
    scene.run(30);
    assert!(scene.walker().position().y < 0.0 && !scene.walker().is_grounded());
    scene.finish();
}

#[test]
fn a_moving_wall_shoves_it() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::floor());
        world.spawn(Body::kinematic(v(-1.0, 2.0), half(0.5, 2.0), v(2.0, 0.0)));
        world.spawn(Walker::new(0.0, 0.0));
    });
    scene.run(60);
    assert_near(scene.walker().position(), v(1.9, STANDING), 0.06);
    scene.finish();
}

#[test]
fn a_teleport_of_its_ground_leaves_it_behind() {
    for when in [Leap::Early, Leap::Late, Leap::AfterTheStep] {
        let mut scene = Scene::new(move |world| {
            let ground = world.spawn(Block::new(v(0.0, -0.5), 2.0, 0.5)).id();
            world.spawn(Walker::new(0.0, 0.0));
            world.spawn(Teleporter {
                ground,
                when,
                wait: 30,
            });
        });
        scene.run(25);
        assert!(scene.walker().is_grounded());
        scene.run(15);
        assert_eq!(scene.get::<Block>().transform.position().x, 40.0);
        assert_eq!(scene.walker().position().x, 0.0, "{when:?}");
        assert!(!scene.walker().is_grounded());
        scene.finish();
    }
}
