//! What a collider touches, where a client knows less than the server or runs a tick again.

use prediction::Replay;
use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;
use super::scripted_game::{CUE, scripted};

fn sensor() -> PredictedCollider {
    PredictedCollider::ball(1.0).sensor()
}

#[test]
fn a_replay_repeats_an_enter_or_exit_between_things_at_rest() {
    let cases: [(fn(&mut Sim), _); 3] = [
        (|sim| _ = sim.spawn(wall(0.5, 0.0, sensor())), (2, 0)),
        (
            |sim| {
                let mut props = sim.others_mut::<Prop>();
                props.next().unwrap().body.move_position(v(0.5, 0.0));
            },
            (2, 0),
        ),
        (|sim| sim.despawn(sim.ids::<Wall>()[0]), (1, 1)),
    ];
    for (script, expected) in cases {
        let game = move || scripted(script).replay(Replay::Always);
        let mut net = TestNet::new(game, link()).unwrap();
        let zone = spawn(&mut net, zone(0.0, 0.0, sensor()));
        spawn(&mut net, wall(-0.5, 0.0, sensor()));
        let waiting = PredictedRigidbody::kinematic().at(v(2.0, 0.0));
        spawn(&mut net, prop(waiting, PredictedCollider::ball(0.5)));
        let client = net.connect().unwrap();
        let mut counts = Vec::new();
        while net.server().local_tick() < CUE + 30 {
            net.run_ticks(1).unwrap();
            counts.push(tally(net.client(client), zone).triggers);
        }
        counts.dedup();
        assert_eq!(counts, [(1, 0), expected]);
    }
}

#[test]
fn a_hidden_sensor_is_not_taken_for_one_that_is_gone() {
    let mut net = net();
    let zone = spawn(&mut net, zone(0.0, 0.0, sensor()));
    let trap = server(&mut net, |it| {
        it.spawn(wall(0.5, 0.0, sensor())).hidden().id()
    });
    let client = net.connect().unwrap();
    net.run_ticks(60).unwrap();
    let replays = net.client(client).stats().rollbacks;
    for _ in 0..60 {
        net.run_ticks(1).unwrap();
        assert_eq!(tally(net.client(client), zone).triggers, (1, 0));
    }
    assert_eq!(net.client(client).stats().rollbacks, replays);
    server(&mut net, |world| world.despawn(trap));
    net.run_ticks(30).unwrap();
    assert_eq!(tally(net.client(client), zone).triggers, (1, 1));
}

#[test]
fn hiding_and_showing_a_sensor_ends_no_contact() {
    let mut net = net();
    let zone = spawn(&mut net, zone(0.0, 0.0, sensor()));
    let trap = spawn(&mut net, wall(0.5, 0.0, sensor()));
    let client = net.connect().unwrap();
    let player = net.client(client).local_player().unwrap();
    net.run_ticks(60).unwrap();
    for visible in [false, true] {
        server(&mut net, |world| match visible {
            true => world.show_to(trap, player),
            false => world.hide_from(trap, player),
        });
        for _ in 0..30 {
            net.run_ticks(1).unwrap();
            assert_eq!(tally(net.client(client), zone).triggers, (1, 0));
        }
        assert_eq!(net.client(client).current::<Wall>(trap).is_ok(), visible);
    }
}

#[test]
fn a_cloned_collider_starts_with_no_contacts() {
    let mut net = net();
    spawn(&mut net, floor());
    let first = spawn(&mut net, ball(0.0, 0.5));
    net.run_ticks(20).unwrap();
    assert_eq!(tally(net.server(), first).collisions, (1, 0));
    let mut twin = ball(5.0, 50.0);
    twin.collider = net
        .server()
        .current::<Ball>(first)
        .unwrap()
        .collider
        .clone();
    let twin = spawn(&mut net, twin);
    net.run_ticks(10).unwrap();
    assert_eq!(tally(net.server(), twin).collisions, (0, 0));
}

#[test]
fn a_collider_without_the_plugin_is_an_error() {
    let mut net = TestNet::new(|| Game::new("bare").identity::<Wall>(), link()).unwrap();
    let spawned = net.server_mut().with_world(|it| _ = it.spawn(floor()));
    let error = spawned.unwrap_err().to_string();
    assert!(
        error.contains("collider") && error.contains(".plugin("),
        "{error}"
    );
}
