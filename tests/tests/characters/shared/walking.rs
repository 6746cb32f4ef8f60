//! Walls, slopes, steps and ledges, to the left and to the right.

use super::game::*;

const SIDES: [f32; 2] = [1.0, -1.0];

#[test]
fn it_falls_lands_and_then_stands_quite_still() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::floor());
        world.spawn(Walker::new(0.0, 0.0).with(|it| it.character.set_position(v(7.0, 3.0))));
    });
    scene.run(10);
    assert!(!scene.walker().is_grounded());
    scene.run(50);
    let rest = scene.walker().position();
    assert_near(rest, v(7.0, STANDING), 0.002);
    assert_eq!(scene.walker().ground(), Some(scene.id::<Block>()));
    scene.run(60);
    assert_eq!(scene.walker().position(), rest);
    scene.finish();
}

#[test]
fn it_keeps_its_pace_over_the_seams_of_tiles() {
    let mut scene = Scene::new(|world| {
        for x in -1..12 {
            world.spawn(Block::new(v(x as f32, -0.5), 0.5, 0.5));
        }
        world.spawn(Walker::new(0.0, 3.0));
    });
    scene.run(120);
    assert_near(scene.walker().position(), v(6.0, STANDING), 0.005);
    assert_eq!(scene.get::<Walker>().airborne_ticks, 0);
    scene.finish();
}

#[test]
fn a_wall_stops_it_a_skin_away_at_any_speed() {
    for (speed, skin) in [(3.0, 0.02), (-3.0, 0.1), (500.0, 0.02), (-500.0f32, 0.02)] {
        let side = speed.signum();
        let mut scene = Scene::new(move |world| {
            world.spawn(Block::floor());
            world.spawn(Body::kinematic(
                v(side * 2.01, 2.0),
                half(0.01, 2.0),
                Vector::ZERO,
            ));
            world.spawn(Walker::new(0.0, speed).with(|it| it.character.set_skin_width(skin)));
        });
        scene.run(60);
        assert_near(
            scene.walker().position(),
            v(side * (1.6 - skin), 0.9 + skin),
            0.01,
        );
        assert_eq!(scene.get::<Walker>().last_hit, Some(scene.id::<Body>()));
        assert!(scene.walker().is_grounded());
        scene.finish();
    }
}

#[test]
fn a_ceiling_stops_a_jump() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::floor());
        world.spawn(Body::kinematic(v(0.0, 2.5), half(5.0, 0.5), Vector::ZERO));
        world.spawn(Walker::new(0.0, 0.0).with(|it| it.rise = 5.0));
    });
    scene.run(15);
    assert_near(scene.walker().position(), v(0.0, 1.08), 0.005);
    assert_eq!(scene.get::<Walker>().last_hit, Some(scene.id::<Body>()));
    scene.finish();
}

#[test]
fn it_climbs_only_slopes_under_the_limit() {
    for (degrees, limit) in [
        (40.0, 45.0),
        (50.0, 45.0),
        (50.0, 55.0),
        (25.0, 20.0),
        (80.0, 45.0),
    ] {
        for side in SIDES {
            let mut scene = Scene::new(move |world| {
                world.spawn(Block::floor());
                world.spawn(Block::slope(side * 2.0, side * degrees));
                world.spawn(
                    Walker::new(0.0, side * 3.0).with(|it| it.character.set_max_slope(limit)),
                );
            });
            scene.run(120);
            let height = scene.walker().position().y - STANDING;
            let right = if degrees < limit {
                height > 1.5
            } else {
                height.abs() < 0.01
            };
            assert!(
                right,
                "{height} m up {degrees}° with a limit of {limit}°, side {side}"
            );
            assert_eq!(
                scene.get::<Walker>().airborne_ticks,
                0,
                "{degrees}°, side {side}"
            );
            scene.finish();
        }
    }
}

#[test]
fn it_stands_on_a_gentle_slope_and_slides_down_a_steep_one() {
    for (degrees, stands) in [(30.0, true), (-30.0, true), (60.0, false), (-60.0, false)] {
        let mut scene = Scene::new(move |world| {
            world.spawn(Block::slope(0.0, degrees));
            world.spawn(Walker::new(0.0, 0.0).with(|it| it.character.set_position(v(0.0, 1.5))));
        });
        scene.run(60);
        let downhill = -scene.walker().position().x * f32::signum(degrees);
        assert_eq!(scene.walker().is_grounded(), stands, "{degrees}°");
        assert!(
            if stands {
                downhill == 0.0
            } else {
                downhill > 1.0
            },
            "{degrees}°: {downhill}"
        );
        scene.finish();
    }
}

#[test]
fn it_stands_between_two_steep_slopes() {
    let mut scene = Scene::new(|world| {
        world.spawn(Block::slope(0.0, 60.0));
        world.spawn(Block::slope(0.0, -60.0));
        world.spawn(Walker::new(0.0, 0.0).with(|it| it.character.set_position(v(0.0, 2.0))));
    });
    scene.run(60);
    for _ in 0..30 {
        scene.run(1);
        assert!(scene.walker().is_grounded());
        assert_near(scene.walker().position(), v(0.0, 1.34), 0.01);
    }
    scene.finish();
}

#[test]
fn it_takes_only_steps_under_the_limit() {
    for (height, limit) in [(0.28, 0.3), (0.34, 0.3), (0.55, 0.6), (0.2, 0.0)] {
        for (speed, boxy) in [
            (3.0, false),
            (-3.0, false),
            (0.5, false),
            (-0.5, true),
            (8.0f32, true),
        ] {
            let mut scene = Scene::new(move |world| {
                world.spawn(Block::floor());
                world.spawn(Block::new(v(speed.signum() * 20.6, 0.0), 20.0, height));
                world.spawn(Walker::new(0.0, speed).with(|it| {
                    it.character.set_step_height(limit);
                    if boxy {
                        let shape = PredictedCollider::cuboid(Vector::splat(0.4).with_y(0.9));
                        it.character.collider_mut().set_shape(&shape);
                    }
                }));
            });
            scene.run(120);
            let found = scene.walker().position().y - STANDING;
            let expected = if height < limit { height } else { 0.0 };
            let case = format!("a step of {height} at {speed} m/s, boxy {boxy}");
            assert!((found - expected).abs() < 0.005, "{found} m up {case}");
            assert_eq!(scene.get::<Walker>().airborne_ticks, 0, "{case}");
            scene.finish();
        }
    }
}

#[test]
fn snapping_keeps_it_on_ground_that_falls_away() {
    for snap in [0.3, 0.0] {
        let mut scene = Scene::new(move |world| {
            world.spawn(Block::new(v(-4.0, -0.5), 5.0, 0.5));
            world.spawn(Block::new(v(0.0, -0.75), 50.0, 0.5));
            world.spawn(Walker::new(0.0, 6.0).with(|it| it.character.set_snap_distance(snap)));
        });
        scene.run(60);
        assert!((scene.walker().position().y - (STANDING - 0.25)).abs() < 0.005);
        assert_eq!(scene.get::<Walker>().airborne_ticks == 0, snap > 0.0);
        scene.finish();
    }
}

#[test]
fn it_walks_on_meshes_and_terrain() {
    for (asset, speed, end) in [
        ("yard", 3.0, v(2.58, STANDING + 0.2)),
        ("yard", -3.0, v(-2.58, STANDING)),
    ] {
        let mut scene = Scene::new(move |world| {
            world.spawn(Block::asset(asset));
            world.spawn(Walker::new(0.0, speed));
        });
        scene.run(90);
        assert_near(scene.walker().position(), end, 0.005);
        scene.finish();
    }
    let mut scene = Scene::new(|world| {
        world.spawn(Block::asset("hills"));
        world.spawn(Walker::new(-2.0, 6.0));
    });
    scene.run(180);
    assert!(scene.walker().position().x > 15.0, "{:?}", scene.walker());
    assert_eq!(scene.get::<Walker>().airborne_ticks, 0);
    scene.finish();
}
