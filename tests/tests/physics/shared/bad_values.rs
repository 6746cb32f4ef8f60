//! Values that are not finite are refused, and harm nobody.

use prediction::Error;
use prediction::testing::TestNet;

use super::game::*;

#[test]
fn a_body_refuses_them_and_its_neighbours_go_on() {
    let run = |bad: Option<f32>| {
        let mut net = net();
        spawn(&mut net, floor());
        let ids = [0.5, 1.5, 2.6].map(|y| spawn(&mut net, cube(0.0, y)));
        net.run_ticks(5).unwrap();
        edit(&mut net, ids[1], |Prop { body, collider, .. }| {
            let Some(bad) = bad else { return };
            let vector = v(bad, 0.0);
            let spin = body.inertia() * bad;
            body.add_force(vector, ForceMode::Force);
            body.add_force(v(f32::MAX, 0.0), ForceMode::Impulse);
            body.add_relative_force(vector, ForceMode::Impulse);
            body.add_torque(spin, ForceMode::Force);
            body.add_relative_torque(spin, ForceMode::Force);
            body.add_force_at_position(v(1.0, 0.0), vector, ForceMode::Impulse);
            body.add_explosion_force(bad, Vector::ZERO, 5.0, ForceMode::Impulse);
            body.add_explosion_force(1.0, Vector::ZERO, bad, ForceMode::Impulse);
            body.set_velocity(vector);
            body.set_angular_velocity(spin);
            body.set_position(vector);
            body.move_position(vector);
            body.set_rotation(degrees(bad));
            body.move_rotation(degrees(bad));
            body.set_mass(bad);
            body.set_mass(0.0);
            body.set_linear_damping(bad);
            body.set_angular_damping(-1.0);
            body.set_gravity_scale(bad);
            body.set_center_of_mass(Some(vector));
            body.set_inertia(Some(spin));
            collider.set_offset(vector);
            collider.set_rotation(degrees(bad));
            collider.set_friction(bad);
            collider.set_restitution(bad);
        });
        net.run_ticks(20).unwrap();
        ids.map(|id| body(net.server(), id).transform().pose())
    };
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(run(Some(bad)), run(None));
    }
}

#[test]
fn a_collider_of_an_impossible_size_touches_nothing() {
    let mut net = net();
    let client = net.connect().unwrap();
    spawn(&mut net, floor());
    let good = spawn(&mut net, cube(0.0, 0.5));
    let shapes = [
        PredictedCollider::ball(f32::NAN),
        PredictedCollider::cuboid(Vector::ZERO),
        PredictedCollider::capsule(-1.0, 1.0),
    ];
    let bad = shapes.map(|it| {
        spawn(
            &mut net,
            prop(PredictedRigidbody::dynamic().at(v(0.0, 1.0)), it),
        )
    });
    net.run_ticks(90).unwrap();
    assert!(
        bad.iter()
            .all(|id| body(net.server(), *id).position().y < -5.0)
    );
    assert_near(body(net.client(client), good).position(), v(0.0, 0.5), 0.01);
}

#[test]
fn a_query_with_them_finds_nothing() {
    let mut net = net();
    spawn(&mut net, floor());
    server(&mut net, |world| {
        let (physics, any, nan) = (queries(world), QueryFilter::default, v(f32::NAN, 0.0));
        let (above, down) = (v(0.0, 1.0), v(0.0, -1.0));
        assert!(physics.raycast(Ray::new(above, down), 5.0, any()).is_some());
        for (ray, distance) in [
            (Ray::new(nan, down), 5.0),
            (Ray::new(above, nan), 5.0),
            (Ray::new(above, Vector::ZERO), 5.0),
            (Ray::new(above, down), f32::NAN),
        ] {
            assert_eq!(physics.raycast(ray, distance, any()), None);
            assert_eq!(
                physics.shape_cast_all(QueryShape::ball(0.1), ray, distance, any()),
                []
            );
        }
        assert!(!physics.check(QueryShape::ball(f32::INFINITY), above, any()));
        assert_eq!(physics.overlap(QueryShape::ball(5.0), nan, any()), []);
    });
}

#[test]
fn an_impossible_setting_is_an_error_that_names_it() {
    let line = [v(0.0, 0.0), v(1.0, 0.0), v(2.0, 0.0), v(3.0, 0.0)];
    let hull =
        |points: &[Vector]| Physics::default().asset("rock", ColliderAsset::convex_hull(points));
    for (physics, cause) in [
        (Physics::default().gravity(v(0.0, f32::NAN)), "gravity"),
        (Physics::default().solver_iterations(0), "solver_iterations"),
        (hull(&[]), "`rock` needs at least"),
        (hull(&line), "`rock` has points that enclose nothing"),
        (
            hull(&[line[1]; 5]),
            "`rock` has points that enclose nothing",
        ),
        (hull(&[v(f32::NAN, 0.0); 5]), "not finite"),
    ] {
        let error: Error = TestNet::new(move || game_with(physics.clone()), link())
            .err()
            .unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
