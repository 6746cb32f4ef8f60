//! What a joint may be tied to, and what it does when that goes.

use prediction::testing::TestNet;

use super::*;

fn below(other: IdentityId) -> PredictedJoint {
    PredictedJoint::rope(other, ZERO, ZERO, 1.0)
}

#[test]
fn a_sleeping_body_falls_when_what_it_hangs_from_is_despawned() {
    let spawns: [fn(&mut ServerWorld) -> IdentityId; 3] = [
        |world| hook(world, ZERO),
        |world| world.spawn(Block::new(ZERO, 0.1, 0.1)).id(),
        |world| {
            world
                .spawn(Body::kinematic(ZERO, half(0.1, 0.1), ZERO))
                .id()
        },
    ];
    for spawn in spawns {
        let mut scene = Scene::of(joint_game, move |world| {
            let joint = below(spawn(world));
            world.spawn(Part::at(v(0.0, -1.0)).tied(joint));
        });
        scene.run(60);
        assert!(scene.weight().is_sleeping());
        scene.edit_weight(|it| it.body.set_velocity(v(0.0, -1.0)));
        scene.run(60);
        assert_near(scene.weight().position(), v(0.0, -1.0), 0.005);
        let other = scene.get::<Weight>().joint.other();
        scene.edit(|world| world.despawn(other));
        scene.run(60);
        assert!(scene.weight().position().y < -5.0);
        assert!(scene.get::<Weight>().breaks.is_empty());
        scene.finish();
    }
}

#[test]
fn it_follows_a_kinematic_body_or_a_transform_that_starts_to_move() {
    for kinematic in [false, true] {
        let mut scene = Scene::of(joint_game, move |world| {
            let other = match kinematic {
                true => world
                    .spawn(Body::kinematic(ZERO, half(0.1, 0.1), ZERO))
                    .id(),
                false => world.spawn(Block::new(ZERO, 0.1, 0.1)).id(),
            };
            let joint = PredictedJoint::fixed(other, v(0.0, 1.0), ZERO);
            world.spawn(Part::at(v(0.0, -1.0)).tied(joint));
        });
        scene.run(60);
        assert!(scene.weight().is_sleeping());
        scene.edit(|world| {
            let velocity = v(2.0, 1.0);
            world
                .iter_mut::<Body>()
                .for_each(|mut it| it.velocity = velocity);
            world
                .iter_mut::<Block>()
                .for_each(|mut it| it.velocity = velocity);
        });
        scene.run(60);
        assert_near(scene.weight().position(), v(2.0, 0.0), 0.04);
    }
}

#[test]
fn a_transform_that_is_relative_to_a_body_is_part_of_that_body() {
    let mut scene = Scene::of(joint_game, |world| {
        let float = |it: PredictedRigidbody| it.with_gravity_scale(0.0);
        let ship = world.spawn(Part::at(v(5.0, 0.0)).with(float)).id();
        let keel = Hook(PredictedTransform::at(lift(v(0.0, -1.0))).relative());
        let keel = world.spawn(keel).parent(ship).id();
        world.spawn(Part::at(v(5.0, -2.0)).tied(below(keel)));
    });
    scene.run(60);
    let ship = &scene.get::<Part>().body;
    assert_near(ship.velocity(), v(0.0, -5.0), 0.1);
    assert_near(
        scene.weight().position(),
        ship.position() - v(0.0, 2.0),
        0.01,
    );
}

#[test]
fn a_body_passes_through_the_static_end_of_its_joint_until_that_breaks() {
    // The faster one would be stopped by the sweep.
    for speed in [2.0, 60.0] {
        let mut scene = Scene::of(joint_game, move |world| {
            let block = world.spawn(Block::new(ZERO, 1.0, 0.1)).id();
            let joint = PredictedJoint::slider(block, ZERO, ZERO, Vector::Y);
            let joint = joint.with_limits(-3.0, 3.0);
            let thrown = |it: PredictedRigidbody| it.with_velocity(v(0.0, -speed));
            world.spawn(Part::at(v(0.0, 2.0)).with(thrown).tied(joint));
        });
        scene.run(90);
        assert_near(scene.weight().position(), v(0.0, -3.0), 0.02);
        scene.edit_weight(|it| it.joint.set_servo(0.5, 4.0, 100.0));
        scene.run(120);
        assert_near(scene.weight().position(), v(0.0, 0.5), 0.02);
        scene.edit_weight(|it| it.joint.set_broken(true));
        scene.run(120);
        assert_near(scene.weight().position(), v(0.0, 0.3), 0.02);
        scene.edit_weight(|it| {
            it.joint.set_broken(false);
            it.joint.set_servo(0.0, 4.0, 100.0);
        });
        scene.run(60);
        assert_near(scene.weight().position(), ZERO, 0.02);
        scene.finish();
    }
}

#[test]
fn a_joint_to_its_own_identity_does_nothing() {
    let mut scene = Scene::of(joint_game, |world| {
        let id = world.spawn(Part::at(ZERO)).id();
        world.signal(id, Tie(PredictedJoint::fixed(id, Vector::X, ZERO)));
    });
    scene.run(60);
    assert_near(scene.get::<Part>().body.position(), v(0.0, -5.0), 0.2);
    scene.finish();
}

#[test]
fn dynamic_joints_come_and_go_one_by_one() {
    let mut scene = Scene::of(joint_game, |world| {
        let part = Part::at(v(0.0, -0.8)).with(|it| it.with_linear_damping(4.0));
        let id = world.spawn(part).id();
        for x in [-0.6, 0.6] {
            let tie = Tie(below(hook(world, v(x, 0.0))));
            world.signal(id, tie);
        }
    });
    let id = scene.id::<Part>();
    for rest in [v(0.0, -0.8), v(0.6, -1.0)] {
        scene.run(200);
        // It falls asleep while it still creeps.
        assert_near(scene.get::<Part>().body.position(), rest, 0.04);
        assert!(scene.get::<Part>().body.is_sleeping());
        scene.0.assert_converged();
        scene.edit(|world| world.signal(id, Untie));
    }
    scene.run(60);
    assert!(scene.get::<Part>().body.position().y < -2.5);
}

#[test]
fn a_trailer_that_is_spawned_or_relayed_does_not_stop_its_car() {
    let mut net = TestNet::new(joint_game, link()).unwrap();
    let client = net.connect().unwrap();
    let glide = |it: PredictedRigidbody| it.with_gravity_scale(0.0).with_velocity(v(5.0, 0.0));
    let car = Part::at(ZERO).with(|it| glide(it).with_mass(10.0));
    let car = net
        .server_mut()
        .with_world(|it| it.spawn(car).id())
        .unwrap();
    net.run_ticks(30).unwrap();
    let hitch = |world: &mut ServerWorld| {
        let behind = world.get::<Part>(car).unwrap().body.position() - v(1.0, 0.0);
        let trailer = Part::at(behind).with(glide).tied(below(car));
        world.spawn(trailer).policy(PredictionPolicy::ServerRelay);
    };
    net.server_mut().with_world(hitch).unwrap();
    for _ in 0..60 {
        net.run_ticks(1).unwrap();
        for peer in [net.server(), net.client(client)] {
            assert_near(
                peer.current::<Part>(car).unwrap().body.velocity(),
                v(5.0, 0.0),
                0.1,
            );
        }
    }
}

#[test]
fn a_client_takes_up_a_joint_once_a_hidden_end_is_shown() {
    let mut net = TestNet::new(joint_game, link()).unwrap();
    let client = net.connect().unwrap();
    let player = net.client(client).local_player().unwrap();
    let build = |world: &mut ServerWorld| {
        let hook = world
            .spawn(Hook(PredictedTransform::default()))
            .hidden()
            .id();
        (
            hook,
            world.spawn(Part::at(v(0.0, -1.0)).tied(below(hook))).id(),
        )
    };
    let (hook, id) = net.server_mut().with_world(build).unwrap();
    net.run_ticks(90).unwrap();
    net.assert_converged();
    let body = |net: &TestNet| {
        net.client(client)
            .current::<Weight>(id)
            .unwrap()
            .body
            .clone()
    };
    assert!(body(&net).is_sleeping());

    for shown in [true, false] {
        let change = |world: &mut ServerWorld| match shown {
            true => world.show_to(hook, player),
            false => world.hide_from(hook, player),
        };
        net.server_mut().with_world(change).unwrap();
        for _ in 0..30 {
            net.run_ticks(1).unwrap();
            assert!(body(&net).is_sleeping(), "shown: {shown}");
        }
    }
    let swing = |world: &mut ServerWorld| {
        world.show_to(hook, player);
        world
            .get_mut::<Weight>(id)
            .unwrap()
            .body
            .set_velocity(v(3.0, 0.0));
    };
    net.server_mut().with_world(swing).unwrap();
    net.run_ticks(30).unwrap();
    assert!(!body(&net).is_sleeping());
    assert_about(body(&net).position().length(), 1.0, 0.005);
}

#[test]
fn clients_join_while_tied_bodies_are_despawned_after_the_step() {
    let build = |world: &mut ServerWorld| {
        let top = hook(world, ZERO);
        let mut other = top;
        for index in 0..60 {
            let mut part = Part::at(v(1.0 + index as f32, 0.0));
            part.last_tick = Some(62 - index);
            let id = world.spawn(part).id();
            world.signal(id, Tie(below(other)));
            other = id;
        }
        let joint = below(top);
        world.spawn(Part::at(v(-1.0, 0.0)).tied(joint));
    };
    let mut net = TestNet::new(move || joint_game().on_start(build), link()).unwrap();
    let clients = [net.connect().unwrap(), net.connect().unwrap()];
    net.run_ticks(90).unwrap();
    assert!(net.server().ids::<Part>().is_empty());
    net.assert_converged();
    for client in clients {
        assert_eq!(net.client(client).stats().desyncs, 0);
    }
}
