//! Rest is shared by all peers, and costs nothing.

use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;

const ACCURACIES: [FloatAccuracy; 3] = [
    FloatAccuracy::Full,
    FloatAccuracy::Medium,
    FloatAccuracy::Low,
];

#[track_caller]
pub fn assert_stands_asleep(manager: &PredictionManager, x: f32, stack: &[IdentityId]) {
    for (level, id) in stack.iter().enumerate() {
        let body = body(manager, *id);
        assert!(body.is_sleeping(), "level {level}: {body:?}");
        assert_near(body.position(), v(x, 0.5 + level as f32), 0.08);
    }
}

#[test]
fn a_stack_of_ten_stands_and_sleeps_everywhere_and_then_costs_nothing() {
    for accuracy in ACCURACIES {
        let mut net = net();
        let early = net.connect().unwrap();
        spawn(&mut net, floor());
        let stack = stack(&mut net, 0.0, 10, accuracy);
        net.run_ticks(600).unwrap();
        let late = net.connect().unwrap();
        net.run_ticks(60).unwrap();

        let mut empty = TestNet::new(game, link()).unwrap();
        let idle = empty.connect().unwrap();
        empty.run_ticks(660).unwrap();
        let idle_before = empty.traffic(idle).down_bytes;
        empty.run_ticks(120).unwrap();
        let idle_bytes = empty.traffic(idle).down_bytes - idle_before;

        let costs = |net: &TestNet| {
            [early, late].map(|it| (net.client(it).stats().rollbacks, net.traffic(it).down_bytes))
        };
        let before = costs(&net);
        net.run_ticks(120).unwrap();
        for (before, after) in before.into_iter().zip(costs(&net)) {
            assert_eq!(after.0, before.0, "replays at {accuracy:?}");
            assert!(
                after.1 - before.1 <= idle_bytes + 120,
                "bytes at {accuracy:?}"
            );
        }
        for manager in [net.server(), net.client(early), net.client(late)] {
            assert_stands_asleep(manager, 0.0, &stack);
        }
        // A client may be a step from what was sent, which is half a step from the server's value.
        let step = [0.0, 0.001, 0.008][ACCURACIES.iter().position(|it| *it == accuracy).unwrap()];
        for (client, id) in stack.iter().flat_map(|id| [(early, *id), (late, *id)]) {
            let error = body(net.client(client), id).position() - body(net.server(), id).position();
            assert!(error.abs().max_element() <= 1.5 * step, "{error}");
        }
    }
}

#[test]
fn sleepers_stay_asleep_beside_a_body_that_is_rolled_back_every_tick() {
    let mut net = net();
    spawn(&mut net, floor());
    spawn(&mut net, Noise(0));
    let stack = stack(&mut net, 0.0, 4, FloatAccuracy::Medium);
    net.run_ticks(200).unwrap();
    // Its bounds overlap the stack's, which is enough for rapier to wake it on a teleport.
    let mut spinner = ball(0.95, 4.45);
    spinner.body = spinner
        .body
        .with_gravity_scale(0.0)
        .with_velocity(v(0.002, 0.0))
        .with_can_sleep(false);
    spawn(&mut net, spinner);
    net.run_ticks(90).unwrap();
    assert_stands_asleep(net.server(), 0.0, &stack);
    let client = net.connect().unwrap();
    for _ in 0..120 {
        net.run_ticks(1).unwrap();
        assert_stands_asleep(net.client(client), 0.0, &stack);
    }
    assert!(net.client(client).stats().rollbacks > 100);
}

#[test]
fn bodies_that_are_spawned_asleep_stay_so_until_they_are_disturbed() {
    let mut net = net();
    let client = net.connect().unwrap();
    spawn(&mut net, floor());
    let stack = [0.5, 1.5, 2.5].map(|y| {
        spawn(
            &mut net,
            prop(cube(0.0, y).body.asleep(), cube(0.0, y).collider),
        )
    });
    for _ in 0..40 {
        net.run_ticks(1).unwrap();
        assert_stands_asleep(net.server(), 0.0, &stack);
    }
    assert_stands_asleep(net.client(client), 0.0, &stack);
    assert_eq!(body(net.server(), stack[2]).position(), v(0.0, 2.5));

    server(&mut net, |world| world.despawn(stack[0]));
    net.run_ticks(180).unwrap();
    for manager in [net.server(), net.client(client)] {
        for (id, height) in [(stack[1], 0.5), (stack[2], 1.5)] {
            let body = body(manager, id);
            assert!(
                body.is_sleeping() && (body.position().y - height).abs() < 0.01,
                "{body:?}"
            );
        }
    }
}

#[test]
fn a_push_wakes_a_sleeper_and_a_zero_force_does_not() {
    let mut net = net();
    spawn(&mut net, floor());
    let id = spawn(&mut net, cube(0.0, 0.5));
    net.run_ticks(90).unwrap();
    edit(&mut net, id, |it: &mut Prop| {
        it.body.add_force(Vector::ZERO, ForceMode::Force)
    });
    assert!(body(net.server(), id).is_sleeping());
    edit(&mut net, id, |it: &mut Prop| {
        it.body.add_force(v(0.0, 5.0), ForceMode::Impulse)
    });
    net.run_ticks(20).unwrap();
    assert!(body(net.server(), id).position().y > 1.4);
}

#[test]
fn a_client_wakes_a_sleeping_stack_that_it_hits_before_the_server_does() {
    let mut net = net();
    spawn(&mut net, floor());
    let stack = stack(&mut net, 0.0, 3, FloatAccuracy::Medium);
    spawn(&mut net, Noise(0));
    let client = net.connect().unwrap();
    let player = net.client(client).local_player();
    server(&mut net, |world| {
        world.spawn(ball(-2.0, 0.5)).owner(player).id()
    });
    net.run_ticks(120).unwrap();
    net.client_mut(client).set_input(Controls {
        kick: v(15.0, 0.0),
        ..Default::default()
    });
    let mut woke = [None, None];
    for frame in 0..40 {
        net.run_ticks(1).unwrap();
        for (woke, manager) in woke.iter_mut().zip([net.client(client), net.server()]) {
            let awake = !body(manager, stack[0]).is_sleeping();
            assert!(awake || woke.is_none(), "it fell asleep again");
            *woke = woke.or(awake.then_some(frame));
        }
    }
    assert!(woke[0].unwrap() < woke[1].unwrap());
}

#[test]
fn a_sleeper_that_is_hit_right_after_a_rollback_gives_way() {
    let mut net = net();
    spawn(&mut net, floor());
    spawn(&mut net, cube(0.0, 0.5));
    spawn(&mut net, Noise(0));
    let client = net.connect().unwrap();
    net.run_ticks(90).unwrap();
    let mut heavy = ball(-5.0, 0.6);
    heavy.body = heavy
        .body
        .with_mass(100.0)
        .with_gravity_scale(0.0)
        .with_velocity(v(10.0, 0.0));
    let id = spawn(&mut net, heavy);
    net.run_ticks(10).unwrap();
    for _ in 0..30 {
        net.run_ticks(1).unwrap();
        assert_near(body(net.client(client), id).velocity(), v(10.0, 0.0), 1.0);
    }
}
