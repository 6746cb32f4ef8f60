//! Projectiles, against values worked out by hand.

use prediction_physics::QueryFilter;

use super::game::*;

fn ball(position: Vector, velocity: Vector) -> PredictedProjectile {
    PredictedProjectile::new(position, velocity)
        .with_radius(0.1)
        .with_friction(0.0)
}

fn bullet(position: Vector, velocity: Vector) -> PredictedProjectile {
    ball(position, velocity).with_gravity_scale(0.0)
}

#[test]
fn it_follows_its_parabola() {
    let mut scene = Scene::new(|world| {
        world.spawn(Shot::new(
            ball(v(0.0, 1.0), v(3.0, 4.0)).with_gravity_scale(0.5),
        ));
    });
    scene.run(60);
    assert_near(scene.shot().position(), v(3.0, 2.5), 1e-4);
    assert_near(scene.shot().velocity(), v(3.0, -1.0), 1e-4);
    scene.finish();
}

#[test]
fn a_bounce_keeps_its_share_and_loses_to_friction() {
    // It meets the floor after 0.21 s. Friction takes 0.2 × (10 + 5) m/s.
    for (friction, along) in [(0.0, 5.0), (0.2, 2.0)] {
        let mut scene = Scene::new(move |world| {
            let mut floor = Block::floor();
            floor.collider.set_tag(7);
            world.spawn(floor);
            let shot = bullet(v(0.0, 2.2), v(5.0, -10.0)).with_bounce(0.5);
            world.spawn(Shot::new(shot.with_friction(friction)));
        });
        scene.run(60);
        let [hit] = scene.get::<Shot>().hits[..] else {
            panic!("not one hit")
        };
        assert_eq!((hit.other, hit.tag), (scene.id::<Block>(), 7));
        assert_near(hit.point, v(1.05, 0.0), 1e-3);
        assert_near(hit.normal, Vector::Y, 1e-4);
        assert_near(hit.relative_velocity, v(-5.0, 10.0), 1e-4);
        assert_near(scene.shot().velocity(), v(along, 5.0), 1e-3);
        assert_near(scene.shot().position(), v(1.05 + along * 0.79, 4.05), 2e-3);
        scene.finish();
    }
}

#[test]
fn a_dropped_ball_bounces_lower_each_time_and_rests() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::floor());
        world.spawn(Shot::new(ball(v(0.0, 5.1), Vector::ZERO).with_bounce(0.5)));
    });
    scene.run(90);
    assert_near(scene.shot().position(), v(0.0, 1.35), 0.01);
    scene.run(120);
    let (rest, hits) = (scene.shot().position(), scene.get::<Shot>().hits.clone());
    assert_eq!(hits.len(), 5);
    for (hit, speed) in hits.iter().zip([10.0, 5.0, 2.5, 1.25, 0.625]) {
        assert_near(hit.relative_velocity, v(0.0, speed), 0.03);
    }
    assert_near(rest, v(0.0, 0.1), 1e-3);
    assert_eq!(scene.shot().resting_on(), Some(scene.id::<Block>()));
    scene.run(60);
    assert_eq!(
        (scene.shot().position(), scene.shot().velocity()),
        (rest, Vector::ZERO)
    );
    assert_eq!(scene.get::<Shot>().hits.len(), 5);

    let floor = scene.id::<Block>();
    scene.edit(|world| world.despawn(floor));
    scene.run(30);
    assert!(scene.shot().position().y < -1.0);
    scene.finish();
}

#[test]
fn it_slides_to_a_stop_without_signals() {
    // 4² / (2 × 0.4 × 10) = 2 m.
    let mut scene = Scene::new(|world| {
        world.spawn(Block::floor());
        world.spawn(Shot::new(
            ball(v(0.0, 0.1), v(4.0, 0.0))
                .with_bounce(0.5)
                .with_friction(0.4),
        ));
    });
    scene.run(90);
    assert_near(scene.shot().position(), v(2.0, 0.1), 0.06);
    assert!(scene.shot().resting_on().is_some() && scene.get::<Shot>().hits.is_empty());
    scene.finish();
}

#[test]
fn it_comes_to_rest_in_a_groove() {
    for degrees in [20.0, 60.0f32] {
        let mut scene = Scene::new(move |world| {
            world.spawn(Block::slope(0.0, degrees));
            world.spawn(Block::slope(0.0, -degrees));
            world.spawn(Shot::new(
                ball(v(0.3, 1.5), Vector::ZERO)
                    .with_bounce(0.4)
                    .with_friction(0.1),
            ));
        });
        scene.run(400);
        assert!(
            scene.shot().resting_on().is_some(),
            "{degrees}°: {:?}",
            scene.shot()
        );
        assert_near(
            scene.shot().position(),
            v(0.0, 0.1 / degrees.to_radians().cos()),
            0.005,
        );
        scene.finish();
    }
}

#[test]
fn at_500_metres_a_second_it_sticks_to_a_thin_wall() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::new(v(100.005, 0.0), 0.005, 2.0));
        world.spawn(Shot::new(
            bullet(Vector::ZERO, v(500.0, 0.0)).with_radius(0.01),
        ));
    });
    scene.run(30);
    assert_near(scene.shot().position(), v(99.99, 0.0), 1e-3);
    assert_eq!(scene.get::<Shot>().hits.len(), 1);
    scene.finish();
}

#[test]
fn at_500_metres_a_second_it_never_leaves_a_room() {
    for mesh in [false, true] {
        let mut scene = Scene::new(move |world| {
            world.spawn(Block::new(v(0.0, 4.0), 5.0, 0.005));
            if mesh {
                world.spawn(Block::asset("yard"));
            } else {
                world.spawn(Block::new(v(0.0, 0.0), 5.0, 0.005));
                world.spawn(Block::new(v(3.0, 0.0), 0.005, 5.0));
                world.spawn(Block::new(v(-3.0, 0.0), 0.005, 5.0));
            }
            for index in 0..12 {
                let (sin, cos) = (index as f32 * 0.53).sin_cos();
                let shot = ball(v(0.0, 2.0), v(cos, sin) * 500.0).with_radius(0.01);
                world.spawn(Shot::new(shot.with_bounce(1.0)));
            }
        });
        scene.run(60);
        scene.edit(|world| {
            for shot in world.iter::<Shot>() {
                let (at, speed) = (
                    shot.projectile.position(),
                    shot.projectile.velocity().length(),
                );
                assert!(
                    at.x.abs() < 3.0 && (0.0..4.0).contains(&at.y),
                    "{at}, mesh {mesh}"
                );
                assert!(
                    (speed - 500.0).abs() < 1.0 && shot.hits.len() > 60,
                    "{speed}"
                );
            }
        });
        scene.finish();
    }
}

#[test]
fn a_thin_paddle_that_comes_the_other_way_hits_it() {
    // They close at 40 m/s, and part at 20.
    let mut scene = Scene::new(|world| {
        world.spawn(Body::kinematic(
            v(5.11, 0.0),
            half(0.01, 2.0),
            v(-30.0, 0.0),
        ));
        world.spawn(Shot::new(
            bullet(Vector::ZERO, v(10.0, 0.0)).with_bounce(0.5),
        ));
    });
    scene.run(30);
    let [hit] = scene.get::<Shot>().hits[..] else {
        panic!("not one hit")
    };
    assert_near(hit.relative_velocity, v(-40.0, 0.0), 0.01);
    assert_near(hit.point, v(1.35, 0.0), 0.01);
    assert_near(scene.shot().velocity(), v(-50.0, 0.0), 0.01);
    scene.finish();
}

#[test]
fn it_passes_its_shooter_and_other_layers_and_goes_with_what_it_sticks_to() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::floor());
        let shooter = world.spawn(Walker::new(0.0, 0.0)).id();
        world.spawn(Block::of(
            v(2.0, 1.0),
            PredictedCollider::ball(0.5).with_layers(2),
        ));
        world.spawn(Block::of(
            v(3.0, 1.0),
            PredictedCollider::ball(0.5).sensor(),
        ));
        world.spawn(Body::kinematic(v(5.6, 1.0), half(0.5, 2.0), v(0.0, 1.0)));
        let filter = QueryFilter::default().exclude(shooter).layers(1);
        world.spawn(Shot::new(
            bullet(v(-1.0, 1.0), v(24.0, 0.0)).with_filter(filter),
        ));
    });
    scene.run(60);
    assert_eq!(scene.get::<Shot>().hits.len(), 1);
    assert_eq!(scene.shot().resting_on(), Some(scene.id::<Body>()));
    assert_near(scene.shot().position(), v(5.0, 1.75), 0.005);
    scene.finish();
}

#[test]
fn it_hits_a_surface_that_it_starts_right_against() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::floor());
        for index in -20..20 {
            let start = v(index as f32, 0.1 + index as f32 * 2e-7);
            world.spawn(Shot::new(bullet(start, v(0.0, -500.0))));
        }
    });
    scene.run(2);
    scene.edit(|world| {
        for shot in world.iter::<Shot>() {
            assert!(
                (shot.projectile.position().y - 0.1).abs() < 1e-3,
                "{:?}",
                shot.projectile
            );
        }
    });
    scene.finish();
}
