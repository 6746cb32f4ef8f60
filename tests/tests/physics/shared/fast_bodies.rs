//! Continuous collision detection.

use prediction::testing::TestNet;

use super::game::*;

fn space() -> TestNet {
    let [mesh, field] = terrains(&[0.0; 9]);
    let physics = Physics::default().gravity(Vector::ZERO);
    let physics = physics.asset("mesh", mesh).asset("field", field);
    net_with(
        physics
            .asset("shell", cube_mesh(0.2))
            .asset("hull", cube_hull(0.2)),
    )
}

/// Each reaches 0.2 m from its centre.
fn shapes() -> [PredictedCollider; 5] {
    [
        PredictedCollider::ball(0.2),
        PredictedCollider::cuboid(half(0.2, 0.2)),
        PredictedCollider::capsule(0.1, 0.2),
        PredictedCollider::asset("hull"),
        PredictedCollider::asset("shell"),
    ]
}

fn bullet(at: Vector, velocity: Vector) -> PredictedRigidbody {
    let state = PredictedRigidbody::dynamic().with_ccd(true);
    state.at(at).with_velocity(velocity)
}

#[test]
fn two_bodies_that_fly_at_each_other_meet() {
    let speeds = [
        [5.0, 5.0],
        [20.0, 20.0],
        [60.0, 60.0],
        [100.0, 0.0],
        [390.0, 390.0],
        [200.0, -90.0],
    ];
    for collider in shapes() {
        for ([left, right], both) in speeds.into_iter().flat_map(|it| [(it, true), (it, false)]) {
            let mut net = space();
            let pairs = (0..20u8).map(f32::from).map(|pair| {
                let first = bullet(v(-5.0 - pair * 0.173, pair * 50.0), v(left, 0.0));
                let second = bullet(v(5.0, pair * 50.0), v(-right, 0.0)).with_ccd(both);
                let bodies = [first, second].map(|it| it.with_locks(AxisLocks::ROTATION));
                bodies.map(|it| spawn(&mut net, prop(it, collider.clone())))
            });
            let pairs: Vec<_> = pairs.collect();
            net.run_ticks(90).unwrap();
            for pair in pairs {
                let [first, second] = pair.map(|id| body(net.server(), id));
                let case = format!("{left} {right} {both} {collider:?}: {first:?} {second:?}");
                assert!(first.position().x < second.position().x, "{case}");
                let momentum = first.velocity() + second.velocity();
                assert!(momentum.distance(v(left - right, 0.0)) < 0.1, "{case}");
            }
        }
    }
}

#[test]
fn bodies_whose_paths_cross_meet_only_if_they_are_there_together() {
    for (late, meet) in [(0.0, true), (1.0, false)] {
        let mut net = space();
        let ball = || PredictedCollider::ball(0.2);
        let id = spawn(&mut net, prop(bullet(v(-7.0, 0.0), v(240.0, 0.0)), ball()));
        spawn(
            &mut net,
            prop(bullet(v(0.0, -7.0 - late), v(0.0, 240.0)), ball()),
        );
        net.run_ticks(11).unwrap();
        let state = body(net.server(), id);
        match meet {
            true => assert_near(state.velocity(), v(120.0, 120.0), 5.0),
            false => assert_near(state.position(), v(33.0, 0.0), 1e-3),
        }
    }
}

#[test]
fn a_client_predicts_the_meeting_and_its_bounce() {
    let mut net = space();
    let client = net.connect().unwrap();
    spawn(&mut net, Noise(0));
    let ids = [-1.0, 1.0].map(|side| {
        let mut it = ball(0.0, 0.0);
        it.body = bullet(v(side * 90.7, 0.0), v(side * -120.0, 0.0));
        it.collider = PredictedCollider::ball(0.2).with_restitution(0.5);
        (side, spawn(&mut net, it))
    });
    net.run_ticks(20).unwrap();
    for _ in 0..60 {
        net.run_ticks(1).unwrap();
        for (side, id) in ids {
            let state = body(net.client(client), id);
            // Contacts are springs, which give a little at this speed.
            assert!(state.position().x * side > 0.15, "{state:?}");
        }
    }
    for (side, id) in ids {
        assert_near(
            body(net.client(client), id).velocity(),
            v(side * 60.0, 0.0),
            0.1,
        );
        assert_eq!(tally(net.client(client), id).collisions, (1, 1));
    }
}

#[test]
fn a_bullet_meets_what_comes_at_it_and_does_not_hold_that_up() {
    for target in [
        PredictedRigidbody::kinematic(),
        bullet(Vector::ZERO, v(-60.0, 0.0)).with_mass(1e4),
    ] {
        for start in [-20.0, -20.4, -20.8, -21.2, -21.6] {
            let mut net = space();
            let mut plate = prop(target.clone(), PredictedCollider::cuboid(half(0.05, 1.0)));
            if target.is_kinematic() {
                plate.drive = v(-60.0, 0.0);
            }
            let plate = spawn(&mut net, plate);
            let shot = bullet(v(start, 0.0), v(60.0, 0.0));
            let shot = spawn(&mut net, prop(shot, PredictedCollider::ball(0.05)));
            net.run_ticks(31).unwrap();
            let [plate, shot] = [plate, shot].map(|id| body(net.server(), id).position());
            assert!(shot.x < plate.x, "{start}: {shot} passed {plate}");
            assert_near(plate, v(-30.0, 0.0), 0.02);
        }
    }
}

#[test]
fn a_bullet_that_is_met_beside_a_wall_stays_on_its_side() {
    for start in [0.0, 0.3, 0.6, 0.9] {
        let mut net = space();
        spawn(&mut net, wall(0.0, 0.0, PredictedCollider::asset("mesh")));
        let ball = || PredictedCollider::ball(0.1);
        let light = spawn(&mut net, prop(bullet(v(0.0, 1.0), v(0.0, -10.0)), ball()));
        let heavy = bullet(v(0.0, 2.0 + start), v(0.0, -200.0)).with_mass(3.0);
        let heavy = spawn(&mut net, prop(heavy, ball()));
        net.run_ticks(2).unwrap();
        let [light, heavy] = [light, heavy].map(|id| body(net.server(), id).position().y);
        assert!(0.09 < light && light < heavy, "{start}: {light} {heavy}");
    }
}

#[test]
fn a_fast_body_of_any_shape_stops_at_static_geometry() {
    let grounds = [
        PredictedCollider::cuboid(half(4.0, 0.01)),
        PredictedCollider::asset("mesh"),
        PredictedCollider::asset("field"),
    ];
    for (ground, collider) in grounds
        .iter()
        .flat_map(|it| shapes().map(|shape| (it, shape)))
    {
        for (speed, ccd) in [(15.0, true), (100.0, true), (390.0, true), (100.0, false)] {
            let mut net = space();
            let ids = (0..10u8).map(f32::from).map(|index| {
                spawn(&mut net, wall(index * 50.0, 0.0, ground.clone()));
                let state = bullet(v(index * 50.0, 3.0 + index * 0.173), v(0.0, -speed));
                let state = state.with_ccd(ccd).with_rotation(degrees(index * 11.0));
                spawn(&mut net, prop(state, collider.clone()))
            });
            let ids: Vec<_> = ids.collect();
            for _ in 0..30 {
                net.run_ticks(1).unwrap();
                for (index, id) in ids.iter().enumerate() {
                    let state = body(net.server(), *id);
                    let is_beside =
                        (state.position().with_y(0.0) - v(index as f32 * 50.0, 0.0)).length() > 3.5;
                    assert!(
                        is_beside || state.position().y > 0.0,
                        "{speed} {collider:?} {ground:?}: {state:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_fast_body_passes_sensors_and_layers_that_it_does_not_touch() {
    let mut net = space();
    let plate = || PredictedCollider::cuboid(half(0.1, 2.0));
    spawn(&mut net, wall(3.0, 0.0, plate().sensor()));
    spawn(&mut net, wall(7.0, 0.0, plate().with_collision_mask(2)));
    spawn(
        &mut net,
        prop(
            bullet(v(40.0, 0.0), v(-90.0, 0.0)),
            plate().with_collision_mask(2),
        ),
    );
    let shot = bullet(Vector::ZERO, v(120.0, 0.0));
    let id = spawn(&mut net, prop(shot, PredictedCollider::ball(0.1)));
    net.run_ticks(31).unwrap();
    assert_near(body(net.server(), id).position(), v(60.0, 0.0), 1e-3);
}
