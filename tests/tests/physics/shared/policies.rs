//! Bodies under each policy.

use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;

const POLICIES: [PredictionPolicy; 5] = [
    PredictionPolicy::FullPrediction,
    PredictionPolicy::ServerRelay,
    PredictionPolicy::SoftCorrection,
    PredictionPolicy::PredictedIfOwned,
    PredictionPolicy::PredictedIfOwnedWithSoftFallback,
];

/// A cube that floats along at 3 m/s.
fn drifter(y: f32) -> Prop {
    let Prop { body, collider, .. } = cube(0.0, y);
    prop(
        body.with_gravity_scale(0.0).with_velocity(v(3.0, 0.0)),
        collider,
    )
}

#[test]
fn each_policy_keeps_its_timeline_in_a_mixed_scene() {
    let mut net = net();
    let [owner, other] = [(); 2].map(|()| net.connect().unwrap());
    let player = net.client(owner).local_player();
    spawn(&mut net, floor());
    spawn(&mut net, Noise(0));
    let mut y = 0.0;
    let ids = POLICIES.map(|policy| {
        y += 2.0;
        server(&mut net, |world| {
            world.spawn(drifter(y)).policy(policy).owner(player).id()
        })
    });
    net.run_ticks(120).unwrap();
    for (client, relayed) in [
        (owner, [false, true, false, false, false]),
        (other, [false, true, false, true, false]),
    ] {
        let client = net.client(client);
        let ahead = (client.local_tick() - net.server().local_tick()) as f32 * 3.0 / 60.0;
        assert!(ahead > 0.1 && client.stats().rollbacks > 100);
        for (id, relayed) in ids.into_iter().zip(relayed) {
            let expected = match relayed {
                true => client.verified::<Prop>(id).unwrap().body.position(),
                false => body(net.server(), id).position() + v(ahead, 0.0),
            };
            assert_near(
                body(client, id).position(),
                expected,
                if relayed { 0.0 } else { 0.005 },
            );
        }
    }
}

#[test]
fn piles_of_every_policy_come_to_the_same_rest() {
    let mut net = TestNet::new(game, link().loss(0.05)).unwrap();
    let clients = [(); 2].map(|()| net.connect().unwrap());
    let player = net.client(clients[0]).local_player();
    spawn(&mut net, floor());
    let mut ids = Vec::new();
    for (level, policy) in POLICIES.into_iter().cycle().take(10).enumerate() {
        let Prop { body, collider, .. } = cube(0.3 * (level % 3) as f32, 1.0 + 1.3 * level as f32);
        let state = prop(body.with_accuracy(FloatAccuracy::Medium), collider);
        ids.push(server(&mut net, |world| {
            world.spawn(state).policy(policy).owner(player).id()
        }));
    }
    net.run_ticks(900).unwrap();
    net.settle().unwrap();
    let replays = clients.map(|it| net.client(it).stats().rollbacks);
    net.assert_converged();
    assert_eq!(clients.map(|it| net.client(it).stats().rollbacks), replays);
    for (client, id) in clients
        .into_iter()
        .flat_map(|it| ids.iter().map(move |id| (it, *id)))
    {
        assert!(body(net.client(client), id).is_sleeping());
        assert_near(
            body(net.client(client), id).position(),
            body(net.server(), id).position(),
            0.003,
        );
    }
}

#[test]
fn a_soft_body_that_is_off_by_75_cm_comes_back_without_a_replay() {
    for asleep in [false, true] {
        let mut net = net();
        let client = net.connect().unwrap();
        spawn(&mut net, floor());
        let Prop {
            body: state,
            collider,
            ..
        } = cube(0.0, 0.5);
        let state = prop(state.with_can_sleep(asleep), collider);
        let id = server(&mut net, |world| {
            world
                .spawn(state)
                .policy(PredictionPolicy::SoftCorrection)
                .id()
        });
        net.run_ticks(120).unwrap();
        let replays = net.client(client).stats().rollbacks;
        edit(&mut net, id, |it: &mut Prop| {
            it.body.set_position(it.body.position() + v(0.75, 0.0))
        });
        let mut last = body(net.client(client), id).position();
        for _ in 0..60 {
            net.run_ticks(1).unwrap();
            let now = body(net.client(client), id).position();
            assert_near(now, last, 0.12);
            last = now;
        }
        assert_near(last, v(0.75, 0.5), 0.15);
        assert_eq!(net.client(client).stats().rollbacks, replays);
    }
}

#[test]
fn a_soft_body_that_one_client_pushed_away_comes_back() {
    let mut net = net();
    let [pusher, witness] = [(); 2].map(|()| net.connect().unwrap());
    let player = net.client(pusher).local_player();
    spawn(&mut net, floor());
    let soft = server(&mut net, |world| {
        world
            .spawn(cube(0.0, 0.5))
            .policy(PredictionPolicy::SoftCorrection)
            .id()
    });
    let mut heavy = ball(-1.05, 0.5);
    heavy.body.set_mass(50.0);
    let id = server(&mut net, |world| world.spawn(heavy).owner(player).id());
    net.run_ticks(120).unwrap();
    edit(&mut net, id, |it: &mut Ball| it.stunned = true);
    net.client_mut(pusher).set_input(Controls {
        kick: v(14.0, 0.0),
        ..Default::default()
    });
    let mut waited = 0;
    while body(net.client(pusher), soft).position().x < 0.75 {
        net.run_ticks(1).unwrap();
        waited += 1;
        assert!(waited < 30, "it was never pushed that far");
    }
    net.run_ticks(60).unwrap();
    assert_near(body(net.client(pusher), soft).position(), v(0.0, 0.5), 0.15);
    assert_near(
        body(net.client(witness), soft).position(),
        v(0.0, 0.5),
        0.01,
    );
}

#[test]
fn a_relayed_body_is_a_wall_to_predicted_ones_until_the_server_moves_it() {
    let mut net = net();
    let client = net.connect().unwrap();
    let player = net.client(client).local_player();
    spawn(&mut net, floor());
    let relayed = server(&mut net, |world| {
        world
            .spawn(cube(0.0, 0.5))
            .policy(PredictionPolicy::ServerRelay)
            .id()
    });
    let id = server(&mut net, |world| {
        world.spawn(ball(-1.1, 0.5)).owner(player).id()
    });
    net.run_ticks(120).unwrap();
    let rest = body(net.client(client), relayed).position();
    net.client_mut(client).set_input(Controls {
        kick: v(8.0, 0.0),
        ..Default::default()
    });
    net.run_ticks(5).unwrap();
    assert_eq!(body(net.client(client), relayed).position(), rest);
    assert!((-1.05..-0.85).contains(&body(net.client(client), id).position().x));
    net.run_ticks(60).unwrap();
    assert!(body(net.client(client), relayed).position().x > 0.5);
}

#[test]
fn a_static_listener_agrees_with_the_server_about_a_relayed_body() {
    let mut net = net();
    let client = net.connect().unwrap();
    let pad = spawn(&mut net, zone(0.0, -0.5, floor().collider));
    server(&mut net, |world| {
        world
            .spawn(cube(0.0, 1.0))
            .policy(PredictionPolicy::ServerRelay)
            .id()
    });
    for _ in 0..120 {
        net.run_ticks(1).unwrap();
        assert!(
            net.client(client)
                .current::<Zone>(pad)
                .ok()
                .is_none_or(|it| it.tally.collisions.1 == 0)
        );
    }
    assert_eq!(tally(net.client(client), pad).collisions, (1, 0));
    net.assert_converged();
}

#[test]
fn a_change_of_owner_turns_a_relayed_body_dynamic_and_back() {
    let mut net = net();
    let client = net.connect().unwrap();
    let player = net.client(client).local_player();
    let id = server(&mut net, |world| {
        world
            .spawn(drifter(0.0))
            .policy(PredictionPolicy::PredictedIfOwned)
            .id()
    });
    for (owner, ahead) in [(None, false), (player, true), (None, false), (player, true)] {
        server(&mut net, |world| world.set_owner(id, owner));
        net.run_ticks(30).unwrap();
        let lead = body(net.client(client), id).position().x - body(net.server(), id).position().x;
        assert!(if ahead { lead > 0.1 } else { lead < -0.1 }, "{lead}");
    }
    net.assert_converged();
}

#[test]
fn a_soft_body_snaps_at_a_teleport_and_at_a_change_of_space() {
    for (speed, to, relative) in [(0.0, 2.5, false), (10.0, -40.0, false), (0.0, 2.5, true)] {
        let mut net = net();
        let client = net.connect().unwrap();
        let holder = spawn(&mut net, wall(1.0, 9.0, PredictedCollider::ball(0.1)));
        let mut soft = cube(0.0, 0.0);
        soft.body = soft
            .body
            .with_gravity_scale(0.0)
            .with_velocity(v(speed, 0.0));
        let policy = PredictionPolicy::SoftCorrection;
        let id = server(&mut net, |it| {
            it.spawn(soft).policy(policy).parent(holder).id()
        });
        net.run_ticks(120).unwrap();
        edit(&mut net, id, |it: &mut Prop| {
            it.body.set_velocity(Vector::ZERO);
            it.body.set_kinematic(relative);
            it.body.transform_mut().set_relative(relative);
            it.body.set_position(v(to - f32::from(relative), 0.0));
        });
        if !relative {
            server(&mut net, |world| world.reset_interpolation_of(id));
        }
        let drawn = |net: &TestNet| {
            net.client(client)
                .view_of::<Prop>(id)
                .unwrap()
                .body
                .position()
        };
        let mut last = drawn(&net);
        while drawn(&net).distance(last + v(speed / 60.0, 0.0)) < 0.2 {
            assert!(net.server().local_tick() < 300, "it never snapped");
            last = drawn(&net);
            net.run_ticks(1).unwrap();
        }
        for _ in 0..30 {
            assert_near(drawn(&net), v(to, if relative { 9.0 } else { 0.0 }), 0.01);
            net.run_ticks(1).unwrap();
        }
    }
}
