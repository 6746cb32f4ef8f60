//! What a character does to bodies, and what sees it.

use prediction_physics::QueryFilter;

use super::game::*;

#[test]
fn it_pushes_what_its_force_can_move() {
    // Friction holds a crate with 5 N for each kilogram.
    for (mass, force, moves) in [
        (10.0, 500.0, true),
        (10.0, 0.0, false),
        (500.0, 500.0, false),
        (500.0, 9e3, true),
    ] {
        let mut scene = Scene::new(move |world| {
            world.spawn(Block::floor());
            let body = PredictedRigidbody::dynamic()
                .at(v(2.0, 0.5))
                .with_mass(mass);
            world.spawn(Body::dynamic(body, Vector::splat(1.0).with_y(0.5)));
            world.spawn(Walker::new(0.0, 2.0).with(|it| it.character.set_push_force(force)));
        });
        scene.run(120);
        let x = scene.get::<Body>().body.position().x;
        let right = if moves {
            (4.5..5.6).contains(&x)
        } else {
            (x - 2.0).abs() < 0.02
        };
        assert!(right, "{force} N left {mass} kg at {x}");
        assert!(x - scene.walker().position().x > 1.39);
        // An awake body is predicted only nearly, and so is what leans on it.
        scene.edit(|world| {
            world
                .iter_mut::<Walker>()
                .for_each(|mut it| it.walk = Vector::ZERO)
        });
        scene.run(90);
        scene.finish();
    }
}

#[test]
fn it_enters_and_leaves_a_trigger_once() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::floor());
        world.spawn(Block::of(
            v(2.0, 1.0),
            PredictedCollider::ball(0.5).sensor(),
        ));
        world.spawn(Walker::new(0.0, 3.0));
    });
    for expected in [(0, 0), (1, 0), (1, 0), (1, 1), (1, 1)] {
        scene.run(17);
        assert_eq!(scene.get::<Walker>().triggers, expected);
    }
    scene.finish();
}

#[test]
fn a_ray_finds_it_where_a_platform_took_it() {
    let mut scene = Scene::new(|world| {
        world.spawn(Body::kinematic(v(0.0, -0.5), half(2.0, 0.5), v(6.0, 0.0)));
        world.spawn(Walker::new(0.0, 0.0));
    });
    scene.run(30);
    let ray = Ray::new(v(-5.0, 1.0), Vector::X);
    let hit = scene
        .edit(|world| queries(world).raycast(ray, 50.0, QueryFilter::default()))
        .unwrap();
    assert_eq!(hit.identity, scene.id::<Walker>());
    assert_near(hit.point, v(scene.walker().position().x - 0.4, 1.0), 0.002);
    scene.finish();
}

#[test]
fn layers_and_masks_on_either_side_let_it_through() {
    for (own, walls, passes) in [(!2, !0, true), (!0, !1, true), (!4, !4, false)] {
        let mut scene = Scene::new(move |world| {
            world.spawn(Block::floor());
            let wall = PredictedCollider::cuboid(half(0.1, 2.0)).with_layers(2);
            world.spawn(Block::of(v(2.0, 2.0), wall.with_collision_mask(walls)));
            world.spawn(
                Walker::new(0.0, 3.0)
                    .with(|it| it.character.collider_mut().set_collision_mask(own)),
            );
        });
        scene.run(60);
        assert_near(
            scene.walker().position(),
            v(if passes { 3.0 } else { 1.48 }, STANDING),
            0.01,
        );
        scene.finish();
    }
}

#[test]
fn what_it_carries_does_not_block_it() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::floor());
        let walker = world.spawn(Walker::new(0.0, 3.0)).id();
        let mut shield = Block::new(v(0.4, 0.0), 0.1, 0.5);
        shield.transform.set_relative(true);
        world.spawn(shield).parent(walker);
    });
    scene.run(60);
    assert_near(scene.walker().position(), v(3.0, STANDING), 0.005);
    scene.finish();
}

#[test]
fn two_characters_block_each_other() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::floor());
        world.spawn(Walker::new(-2.0, 3.0));
        world.spawn(Walker::new(2.0, -3.0));
    });
    scene.run(120);
    scene.edit(|world| {
        for it in world.iter::<Walker>() {
            assert_near(
                it.character.position(),
                v(-0.41 * it.walk.x.signum(), STANDING),
                0.06,
            );
        }
    });
    scene.finish();
}

#[test]
fn two_that_press_on_each_other_stand_still() {
    for (start, speed) in [(3.0, 4.0), (3.1, 8.0), (3.23, 15.0)] {
        let mut scene = Scene::new(move |world| {
            world.spawn(Block::floor());
            world.spawn(Walker::new(-start, speed));
            world.spawn(Walker::new(start, -speed));
        });
        scene.run(50);
        for _ in 0..20 {
            scene.run(1);
            let server = scene.0.server();
            let place = |id| server.current::<Walker>(id).unwrap().character.position();
            let ids = server.ids::<Walker>();
            assert_near(place(ids[1]) - place(ids[0]), v(0.82, 0.0), 0.01);
        }
        scene.finish();
    }
}
