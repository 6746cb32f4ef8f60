//! Settings, kinematic moves, and where colliders are mounted.

use prediction::math::Vec3;

use super::game::*;

fn falling(change: impl FnOnce(PredictedRigidbody) -> PredictedRigidbody) -> PredictedRigidbody {
    let mut net = net();
    let id = spawn(
        &mut net,
        prop(
            change(PredictedRigidbody::dynamic()),
            PredictedCollider::ball(0.5),
        ),
    );
    // It stands still in the tick of its spawn.
    net.run_ticks(61).unwrap();
    body(net.server(), id).clone()
}

#[test]
fn gravity_damping_and_locks_shape_a_fall() {
    assert_near(falling(|it| it).velocity(), v(0.0, -9.81), 1e-3);
    assert_near(
        falling(|it| it.with_mass(9.0).with_gravity_scale(-0.5)).velocity(),
        v(0.0, 4.905),
        1e-3,
    );
    let damped = falling(|it| {
        it.with_gravity_scale(0.0)
            .with_velocity(v(1.0, 0.0))
            .with_linear_damping(1.0)
    });
    assert_near(damped.velocity(), v((-1.0f32).exp(), 0.0), 0.01);
    let locked = falling(|it| {
        it.with_velocity(v(1.0, 1.0))
            .with_locks(AxisLocks::TRANSLATION_Y)
    });
    assert_near(locked.position(), v(1.0, 0.0), 1e-4);
}

#[test]
fn a_kinematic_body_ignores_forces_and_obeys_poses() {
    let mut net = net();
    let id = spawn(
        &mut net,
        prop(
            PredictedRigidbody::kinematic(),
            PredictedCollider::ball(0.5),
        ),
    );
    net.run_ticks(2).unwrap();
    edit(&mut net, id, |it: &mut Prop| {
        it.body.set_velocity(v(5.0, 0.0));
        it.body.add_force(v(5.0, 0.0), ForceMode::Impulse);
        it.body.set_position(v(1.0, 2.0));
    });
    net.run_ticks(2).unwrap();
    let state = |net: &prediction::testing::TestNet| {
        (
            body(net.server(), id).position(),
            body(net.server(), id).velocity(),
        )
    };
    assert_eq!(state(&net), (v(1.0, 2.0), Vector::ZERO));

    edit(&mut net, id, |it: &mut Prop| {
        it.body.move_position(v(1.1, 2.0));
        it.body.move_rotation(degrees(30.0));
    });
    assert_eq!(state(&net).0, v(1.0, 2.0));
    net.run_ticks(1).unwrap();
    assert_eq!(
        (state(&net).0, body(net.server(), id).transform().rotation()),
        (
            v(1.1, 2.0),
            prediction::math::Quat::from_rotation_z(30f32.to_radians())
        )
    );
    assert_near(state(&net).1, v(6.0, 0.0), 1e-3);
    net.run_ticks(1).unwrap();
    assert_eq!(state(&net), (v(1.1, 2.0), Vector::ZERO));

    edit(&mut net, id, |it: &mut Prop| it.body.set_kinematic(false));
    net.run_ticks(60).unwrap();
    assert_near(state(&net).1, v(0.0, -9.81), 1e-3);
}

#[test]
fn a_moving_platform_carries_a_box_and_is_predicted_exactly() {
    let mut net = net();
    let client = net.connect().unwrap();
    let mut platform = prop(
        PredictedRigidbody::kinematic().at(v(0.0, -0.5)),
        PredictedCollider::cuboid(half(3.0, 0.5)),
    );
    platform.drive = v(1.0, 0.0);
    spawn(&mut net, platform);
    net.run_ticks(30).unwrap();
    let replays = net.client(client).stats().rollbacks;
    net.run_ticks(60).unwrap();
    assert_eq!(net.client(client).stats().rollbacks, replays);
    let rider = spawn(&mut net, cube(1.5, 0.5));
    net.run_ticks(120).unwrap();
    assert_near(body(net.server(), rider).velocity(), v(1.0, 0.0), 0.01);
    net.assert_converged();
}

#[test]
fn a_fast_body_with_ccd_does_not_pass_through_a_thin_one() {
    let [with, without] = [true, false].map(|ccd| {
        let mut net = net();
        spawn(
            &mut net,
            prop(
                PredictedRigidbody::kinematic().at(v(10.8, 0.0)),
                PredictedCollider::cuboid(Vector::ONE.with_x(0.02)),
            ),
        );
        let bullet = PredictedRigidbody::dynamic()
            .with_velocity(v(120.0, 0.0))
            .with_ccd(ccd);
        let id = spawn(&mut net, prop(bullet, PredictedCollider::ball(0.05)));
        net.run_ticks(12).unwrap();
        body(net.server(), id).position().x
    });
    assert!(with < 10.8 && without > 10.8, "{with} and {without}");
}

#[test]
fn a_dynamic_collider_adds_to_the_shape_and_the_inertia_until_it_is_disposed() {
    let mut net = net();
    let client = net.connect().unwrap();
    spawn(&mut net, floor());
    let mut upright = ball(0.0, 3.0);
    upright.body.set_locks(AxisLocks::ROTATION);
    let id = spawn(&mut net, upright);
    net.run_ticks(2).unwrap();
    let leg = PredictedCollider::ball(0.5).with_offset(v(0.0, -1.0));
    for (change, height, center) in [
        (Attach::Collider(leg), 1.5, -0.5),
        (Attach::NoCollider, 0.5, 0.0),
    ] {
        server(&mut net, |world| world.signal(id, change));
        net.run_ticks(150).unwrap();
        for manager in [net.server(), net.client(client)] {
            assert_near(body(manager, id).position(), v(0.0, height), 0.01);
            assert_near(body(manager, id).center_of_mass(), v(0.0, center), 1e-5);
        }
        net.assert_converged();
    }
}

#[test]
fn a_relative_collider_is_part_of_its_parents_body() {
    let mut net = net();
    let client = net.connect().unwrap();
    spawn(&mut net, floor());
    let mut upright = ball(0.0, 3.0);
    upright.body.set_locks(AxisLocks::ROTATION);
    let parent = spawn(&mut net, upright);
    let mut leg = wall(0.0, -0.6, PredictedCollider::ball(0.5));
    leg.transform = leg.transform.relative();
    let leg = server(&mut net, |world| world.spawn(leg).parent(parent).id());
    net.run_ticks(200).unwrap();
    for manager in [net.server(), net.client(client)] {
        assert_near(body(manager, parent).position(), v(0.0, 1.1), 0.01);
        assert!(body(manager, parent).is_sleeping());
    }
    let ray = Ray::new(v(-5.0, 0.5), v(1.0, 0.0));
    let hit = server(&mut net, |world| {
        queries(world).raycast(ray, 9.0, QueryFilter::default())
    });
    assert_eq!(hit.unwrap().identity, leg);
    server(&mut net, |world| world.despawn(parent));
    net.run_ticks(30).unwrap();
    net.assert_converged();
}

#[test]
fn static_geometry_follows_its_transform_and_its_parent() {
    let mut net = net();
    let parent = spawn(&mut net, wall(50.0, 0.0, PredictedCollider::ball(0.1)));
    let mut shelf = wall(-50.0, -0.5, PredictedCollider::cuboid(half(2.0, 0.5)));
    shelf.transform = shelf.transform.relative();
    server(&mut net, |world| world.spawn(shelf).parent(parent).id());
    let id = spawn(&mut net, cube(0.0, 0.5));
    net.run_ticks(90).unwrap();
    assert!(body(net.server(), id).is_sleeping());
    edit(&mut net, parent, |it: &mut Wall| {
        it.transform.set_position(Vec3::new(50.0, -2.0, 0.0))
    });
    net.run_ticks(120).unwrap();
    assert_near(body(net.server(), id).position(), v(0.0, -1.5), 0.02);
}
