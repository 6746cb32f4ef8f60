//! Shapes that start against a collider, and shapes over terrain.

use prediction::testing::TestNet;

use super::game::*;

/// Each with how far it reaches down from its centre, and sideways.
fn shapes() -> [(QueryShape, f32, f32); 5] {
    let (cuboid, capsule) = (
        QueryShape::cuboid(half(0.25, 0.75)),
        QueryShape::capsule(0.6, 0.2),
    );
    [
        (QueryShape::ball(0.5), 0.5, 0.5),
        (cuboid, 0.75, 0.25),
        (cuboid.with_rotation(degrees(90.0)), 0.25, 0.75),
        (capsule, 0.8, 0.2),
        (capsule.with_rotation(degrees(90.0)), 0.2, 0.8),
    ]
}

fn any() -> QueryFilter {
    QueryFilter::default()
}

fn with_terrain(heights: &[f32]) -> TestNet {
    let [mesh, field] = terrains(heights);
    let physics = Physics::default()
        .asset("mesh", mesh)
        .asset("field", field)
        .asset("deck", deck(100.0));
    TestNet::new(move || game_with(physics.clone()), link()).unwrap()
}

/// Runs `test` with each kind of ground, shape and place. The position is the one at which the
/// shape just touches the ground from above.
fn on_every_ground(test: impl Fn(PhysicsQueries, QueryShape, Vector, &str)) {
    let flat = [0.0, 0.37, -3.0, 7.61];
    let grounds: [(&str, Wall, &[f32]); 7] = [
        ("floor", floor(), &flat),
        (
            "box",
            wall(0.0, -1.0, PredictedCollider::cuboid(half(1.0, 1.0))),
            &flat[..2],
        ),
        (
            "ball",
            wall(0.0, -2.0, PredictedCollider::ball(2.0)),
            &[0.0],
        ),
        (
            "capsule",
            wall(0.0, -2.0, PredictedCollider::capsule(1.0, 1.0)),
            &[0.0],
        ),
        (
            "mesh",
            wall(0.0, 0.0, PredictedCollider::asset("mesh")),
            &flat,
        ),
        (
            "deck",
            wall(0.0, 0.0, PredictedCollider::asset("deck")),
            &flat,
        ),
        (
            "field",
            wall(0.0, 0.0, PredictedCollider::asset("field")),
            &flat,
        ),
    ];
    for (name, ground, places) in grounds {
        let mut net = with_terrain(&[0.0; 21]);
        spawn(&mut net, ground);
        server(&mut net, |world| {
            for (shape, below, _) in shapes() {
                for x in places {
                    let case = format!("{shape:?} on the {name} at {x}");
                    test(queries(world), shape, v(*x, below), &case);
                }
            }
        });
    }
}

#[test]
fn a_shape_that_starts_against_a_collider_hits_it_when_it_heads_in() {
    on_every_ground(|physics, shape, touching, case| {
        for gap in [0.0, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3] {
            for (aside, reach) in [(0.0, 0.1), (0.0, f32::INFINITY), (1.0, 5.0), (-3.0, 5.0)] {
                let ray = Ray::new(touching + v(0.0, gap), v(aside, -1.0));
                let hit = physics.shape_cast(shape, ray, reach, any());
                let expected = gap / -ray.direction().y;
                assert!(
                    hit.is_some_and(|it| (it.distance - expected).abs() < 5e-4),
                    "{case}, {gap} away, {ray:?}: {hit:?}"
                );
                assert_eq!(physics.shape_cast_all(shape, ray, reach, any()).pop(), hit);
            }
        }
    });
}

#[test]
fn a_shape_that_starts_just_clear_of_a_collider_passes_along_it_and_leaves_it() {
    on_every_ground(|physics, shape, touching, case| {
        for direction in [v(1.0, 0.0), v(-1.0, 0.0), v(0.0, 1.0), v(5.0, 1.0)] {
            let ray = Ray::new(touching + v(0.0, 2e-3), direction);
            let hit = physics.shape_cast(shape, ray, 5.0, any());
            assert_eq!(hit, None, "{case}, {ray:?}");
        }
    });
}

#[test]
fn a_shape_that_starts_in_a_collider_overlaps_it_and_hits_it_at_once_in_any_direction() {
    on_every_ground(|physics, shape, touching, case| {
        assert!(
            !physics.check(shape, touching + v(0.0, 2e-3), any()),
            "{case}"
        );
        for depth in [2e-3, 0.02, 0.15] {
            let origin = touching - v(0.0, depth);
            assert!(physics.check(shape, origin, any()), "{case}, {depth} deep");
            assert_eq!(physics.overlap(shape, origin, any()).len(), 1, "{case}");
            for direction in [v(0.0, -1.0), v(1.0, 0.0), v(0.0, 1.0)] {
                let hit = physics.shape_cast(shape, Ray::new(origin, direction), 5.0, any());
                assert_eq!(
                    hit.map(|it| (it.distance, it.point, it.normal)),
                    Some((0.0, origin, -direction)),
                    "{case}, {depth} deep"
                );
            }
        }
    });
}

#[test]
fn a_shape_meets_a_far_ridge_of_a_height_field_where_it_meets_that_of_a_mesh() {
    // Flat, but for a ridge at x = 0 that is 4 m high and 2 m wide.
    let mut heights = [0.0; 41];
    heights[20] = 4.0;
    let mut net = with_terrain(&heights);
    for (key, layer) in [("mesh", 1), ("field", 2)] {
        let collider = PredictedCollider::asset(key).with_layers(layer);
        spawn(&mut net, wall(0.0, 0.0, collider));
    }
    server(&mut net, |world| {
        for (shape, _, beside) in shapes() {
            for x in [-35.0, -15.0, -4.3, -3.5, -2.7, 2.7, 3.5, 4.3, 15.0, 35.0f32] {
                for slope in [0.0, -0.01, 0.02] {
                    let ray = Ray::new(v(x, 2.0), v(-x.signum(), slope));
                    let [mesh, field] = [1, 2].map(|layer| {
                        let filter = any().layers(layer);
                        let hit = queries(world).shape_cast(shape, ray, f32::INFINITY, filter);
                        hit.unwrap_or_else(|| panic!("{shape:?} passes {layer} along {ray:?}"))
                    });
                    let left = x.abs() - mesh.distance - beside;
                    assert!((0.2..0.85).contains(&left), "{shape:?} {ray:?} {mesh:?}");
                    assert!(
                        (mesh.distance - field.distance).abs() < 2e-3,
                        "{shape:?} {ray:?}: {mesh:?} and {field:?}"
                    );
                }
            }
        }
    });
}

#[test]
fn a_cast_from_afar_stops_where_the_shape_begins_to_overlap() {
    let mut random = prediction::Random::from_seed(3);
    for target in [
        PredictedCollider::ball(0.4),
        PredictedCollider::cuboid(half(0.02, 0.6)).with_rotation(degrees(20.0)),
        PredictedCollider::capsule(0.5, 0.1),
        PredictedCollider::asset("mesh"),
        PredictedCollider::asset("field"),
    ] {
        let mut net = with_terrain(&[0.3, 0.0, 0.1]);
        spawn(&mut net, wall(0.0, 0.0, target.clone()));
        server(&mut net, |world| {
            let physics = queries(world);
            for (shape, ..) in shapes().into_iter().cycle().take(200) {
                let shape = shape.with_rotation(degrees(random.range(0.0..360.0)));
                let away = v(random.range(-1.0..1.0), 1.0);
                let ray = Ray::new(away * random.range(3.0..300.0), -away);
                let case = format!("{shape:?} along {ray:?} at {target:?}");
                let hit = physics.shape_cast(shape, ray, 500.0, any()).expect(&case);
                let overlaps = |by| physics.check(shape, ray.point_at(hit.distance + by), any());
                assert!(!overlaps(-2e-3) && overlaps(2e-3), "{case}: {hit:?}");
            }
        });
    }
}

#[test]
fn a_sensor_of_any_shape_is_entered_by_terrain() {
    for key in ["mesh", "field"] {
        for sensor in [
            PredictedCollider::ball(0.5),
            PredictedCollider::cuboid(half(0.5, 0.5)),
            PredictedCollider::capsule(0.3, 0.2),
        ] {
            let mut net = with_terrain(&[0.0; 21]);
            spawn(&mut net, wall(0.0, 0.0, PredictedCollider::asset(key)));
            let case = format!("{sensor:?} on the {key}");
            let id = spawn(&mut net, zone(0.3, 0.3, sensor.sensor()));
            net.run_ticks(3).unwrap();
            assert_eq!(tally(net.server(), id).triggers, (1, 0), "{case}");
        }
    }
}
