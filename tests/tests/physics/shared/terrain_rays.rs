//! Rays and casts at meshes and height fields, above all at their seams.

use prediction::Random;
use prediction::math::Vec3;

use super::game::*;

fn any() -> QueryFilter {
    QueryFilter::default()
}

/// Runs `test` on each make of a ground, both at the origin and moved and turned. It gets a
/// function that takes a point of the ground into the world.
fn on_every_ground(
    size: f32,
    height: fn(f32) -> f32,
    test: impl Fn(PhysicsQueries, &dyn Fn(Vector) -> Vector, &str),
) {
    for (name, asset) in grounds(40, size, height) {
        for (at, turn) in [(v(0.0, 0.0), degrees(0.0)), (v(103.7, -41.3), askew())] {
            let mut net = net_with(Physics::default().asset("ground", asset.clone()));
            let collider = PredictedCollider::asset("ground").with_rotation(turn);
            spawn(&mut net, wall(at.x, at.y, collider));
            let frame = PredictedRigidbody::kinematic().with_rotation(turn);
            let place = |point: Vector| {
                let mut padded = Vec3::ZERO;
                padded.as_mut()[..Vector::AXES.len()].copy_from_slice(&point.to_array());
                let turned = frame.transform().rotation() * padded;
                at + xyz(turned.x, turned.y, turned.z)
            };
            let case = format!("{name} at {at}");
            server(&mut net, |world| test(queries(world), &place, &case));
        }
    }
}

fn anywhere(random: &mut Random, reach: f32, y: f32) -> Vector {
    xyz(random.range(-reach..reach), y, random.range(-reach..reach))
}

#[test]
fn a_ray_at_a_corner_or_an_edge_hits_it_from_either_side() {
    on_every_ground(
        0.7,
        |_| 0.0,
        |physics, place, case| {
            let mut random = Random::from_seed(1);
            for index in 0..6000 {
                let side = [1.0, -1.0][index % 2];
                let spot = anywhere(&mut random, 19.0, 0.0);
                let to = [spot.round(), spot.with_x(spot.x.round()), spot][index % 3] * 0.7;
                let from = match index % 5 {
                    0 => to.with_y(2.0 * side),
                    _ => anywhere(&mut random, 20.0, 2.0 * side),
                };
                let normal = place(Vector::Y * side) - place(Vector::ZERO);
                let (from, to) = (place(from), place(to));
                let hit = physics.raycast(Ray::new(from, to - from), f32::INFINITY, any());
                let hit = hit.unwrap_or_else(|| panic!("{case}: from {from} to {to}"));
                assert_near(hit.point, to, 2e-3);
                assert_near(hit.normal, normal, 1e-3);
            }
        },
    );
}

#[test]
fn a_ray_down_at_a_crease_hits_it() {
    let ridges = |x: f32| (x.rem_euclid(2.0) - 1.0).abs() * 0.3;
    on_every_ground(1.0, ridges, |physics, place, case| {
        let mut random = Random::from_seed(2);
        for _ in 0..3000 {
            let spot = anywhere(&mut random, 19.0, 0.0).round();
            let to = spot.with_y(ridges(spot.x));
            let (from, to) = (place(to + anywhere(&mut random, 9.0, 5.0)), place(to));
            let hit = physics.raycast(Ray::new(from, to - from), 50.0, any());
            let hit = hit.unwrap_or_else(|| panic!("{case}: from {from} to {to}"));
            assert_near(hit.point, to, 1e-3);
            assert!(hit.normal.dot(from - to) > 0.0, "{case}: {hit:?}");
        }
    });
}

#[test]
fn a_ray_meets_terrain_where_it_is_and_within_its_range() {
    // Level, but for a slope of 45° from x = 10.
    on_every_ground(
        1.0,
        |x| (x - 10.0).max(0.0),
        |physics, place, case| {
            let cast = |from: Vector, direction: Vector, range| {
                let ray = Ray::new(place(from), place(from + direction * 50.0) - place(from));
                let hit = physics.raycast(ray, range, any());
                assert_eq!(physics.raycast_all(ray, range, any()).pop(), hit, "{case}");
                hit.map(|it| (it.distance * 1e3).round() / 1e3)
            };
            let (down, right) = (v(0.0, -1.0), v(1.0, 0.0));
            assert_eq!(cast(v(-5.3, 8.0), down, 7.99), None, "{case}");
            assert_eq!(cast(v(-5.3, 8.0), down, 8.01), Some(8.0), "{case}");
            assert_eq!(cast(v(-5.3, 8.0), -down, 99.0), None, "{case}");
            assert_eq!(cast(v(-15.0, 1.5), right, 26.4), None, "{case}");
            assert_eq!(cast(v(-15.0, 1.5), right, 26.6), Some(26.5), "{case}");
            assert_eq!(cast(v(-45.0, 1.5), right, 99.0), Some(56.5), "{case}");
            assert_eq!(cast(v(-15.0, 1.5), -right, 99.0), None, "{case}");
            assert_eq!(cast(v(30.0, 1.5), -right, 99.0), Some(18.5), "{case}");
            assert_eq!(cast(v(-20.01, 1.0), down, 99.0), None, "{case}");
        },
    );
}

#[test]
fn a_shape_that_is_cast_at_a_corner_stops_on_the_surface() {
    on_every_ground(
        0.7,
        |_| 0.0,
        |physics, place, case| {
            let mut random = Random::from_seed(3);
            for index in 0..400 {
                let (side, radius) = ([1.0, -1.0][index % 2], [0.005, 0.05, 0.5][index % 3]);
                let to = anywhere(&mut random, 15.0, 0.0).round() * 0.7 + v(0.0, radius * side);
                let normal = place(Vector::Y * side) - place(Vector::ZERO);
                let (from, to) = (
                    place(to + anywhere(&mut random, 9.0, 4.0 * side)),
                    place(to),
                );
                let (ball, ray) = (QueryShape::ball(radius), Ray::new(from, to - from));
                let distance = from.distance(to);
                assert_eq!(physics.shape_cast(ball, ray, distance - 0.01, any()), None);
                let hit = physics.shape_cast(ball, ray, distance + 0.01, any());
                let hit = hit.unwrap_or_else(|| panic!("{case}: {radius} along {ray:?}"));
                assert!((hit.distance - distance).abs() < 1e-3, "{case}: {hit:?}");
                assert_near(hit.normal, normal, 0.01);
            }
        },
    );
}

#[test]
fn a_ray_finds_no_gap_between_colliders_that_lie_side_by_side() {
    for (collider, y) in [
        (PredictedCollider::cuboid(half(0.15, 0.5)), -0.5),
        (PredictedCollider::asset("tile"), 0.0),
    ] {
        let mut net = net_with(Physics::default().asset("tile", deck(0.15)));
        for index in 0..200u8 {
            spawn(&mut net, wall(f32::from(index) * 0.3, y, collider.clone()));
        }
        server(&mut net, |world| {
            for index in 0..199u8 {
                let ray = Ray::new(v((f32::from(index) + 0.5) * 0.3, 1.0), v(0.0, -1.0));
                let hit = queries(world).raycast(ray, 2.0, any());
                let hit = hit.unwrap_or_else(|| panic!("{ray:?} passes {collider:?}"));
                assert_near(hit.normal * hit.distance, Vector::Y, 1e-3);
            }
        });
    }
}
