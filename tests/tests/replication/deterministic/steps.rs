//! A client follows the server's steps, and gets a snapshot where they don't suffice.

use std::collections::BTreeMap;

use prediction::prelude::*;
use prediction::testing::TestNet;
use prediction::{Error, JoinRequest, Replication};

use super::game::*;

#[test]
fn confirmed_worlds_have_the_servers_bits_whatever_the_wire_precision() {
    let mut net = TestNet::new(game, link(120, 0.1)).unwrap();
    let mut clients = vec![net.connect().unwrap(), net.connect().unwrap()];
    let pawn = pawn_of(&net, clients[0]);
    let bits = |it: &Pawn| {
        (
            it.coarse.to_bits(),
            it.transform.position(),
            it.trail.clone(),
            it.name.clone(),
        )
    };
    let (mut truth, mut checked) = (BTreeMap::new(), 0);
    for round in 0..1500 {
        match round {
            300 => clients.push(net.connect().unwrap()),
            400 => net
                .client_mut(clients[0])
                .send(pawn, Rename("Ada".into()))
                .unwrap(),
            500 => net
                .server_mut()
                .with_world(|it| it.get_mut::<Pawn>(pawn).unwrap().coarse = 1e-7)
                .unwrap(),
            600 => net.disconnect(clients.remove(1)),
            _ => {}
        }
        play(&mut net, &clients, 1);
        truth.insert(
            net.server().local_tick(),
            bits(net.server().current(pawn).unwrap()),
        );
        for client in clients.iter().map(|it| net.client(*it)) {
            if let Some(truth) = truth.get(&client.verified_server_tick()) {
                assert_eq!(&bits(client.verified(pawn).unwrap()), truth);
                checked += 1;
            }
        }
    }
    assert!(checked > 3000);
    assert_eq!(
        net.client(clients[1]).verified::<Pawn>(pawn).unwrap().name,
        "Ada"
    );
    assert_eq!(net.server().stats().desyncs, 0);
    net.settle().unwrap();
    net.assert_converged();
}

#[test]
fn traffic_does_not_grow_with_the_world() {
    let bytes = [10, 3000].map(|count| {
        let mut net = TestNet::new(move || with_noise(count), link(100, 0.0)).unwrap();
        let client = net.connect().unwrap();
        net.run_ticks(60).unwrap();
        let before = net.traffic(client).down_bytes;
        net.run_ticks(300).unwrap();
        net.assert_converged();
        net.traffic(client).down_bytes - before
    });
    assert!(bytes[1] <= bytes[0] * 11 / 10, "{bytes:?}");
}

#[test]
fn a_snapshot_of_many_packets_arrives_while_the_match_goes_on() {
    let mut net = TestNet::new(|| with_noise(30_000), link(150, 0.1)).unwrap();
    let first = net.connect().unwrap();
    let late = net
        .start_connecting(game(), JoinRequest::default())
        .unwrap();
    let missed = net.server().stats().inputs_missed;
    play(&mut net, &[first], 150);
    assert!(net.traffic(late).down_bytes > 200_000);
    assert!(net.traffic(late).largest_packet <= 1200);
    assert_eq!(net.client(late).connection(), Connection::Connected);
    assert_eq!(net.client(late).ids::<Noise>().len(), 30_000);
    assert!(net.server().stats().inputs_missed - missed < 10);
    assert_eq!(net.server().stats().desyncs, 0);
}

#[test]
fn a_change_too_large_for_a_step_arrives_as_a_snapshot() {
    let mut net = TestNet::new(game, link(100, 0.0)).unwrap();
    let client = net.connect().unwrap();
    net.run_ticks(300).unwrap();
    let flood = |world: &mut ServerWorld| {
        (0..30_000).for_each(|n| {
            world.spawn(Noise(u64::MAX / 3 + n));
        })
    };
    net.server_mut().with_world(flood).unwrap();
    net.run_ticks(90).unwrap();
    assert_eq!(net.client(client).ids::<Noise>().len(), 30_000);
    assert_eq!(net.client(client).stats().desyncs, 0);
    assert!(net.client(client).lead() < 12);
}

#[test]
fn a_lone_client_replays_only_for_what_the_server_alone_did() {
    let mut net = TestNet::new(game, link(100, 0.0)).unwrap();
    let client = net.connect().unwrap();
    net.run_ticks(100).unwrap();
    let before = net.client(client).stats().rollbacks;
    play(&mut net, &[client], 970);
    assert_eq!(net.client(client).stats().rollbacks - before, 10);
}

#[test]
fn a_policy_changes_what_is_shown_and_not_what_is_simulated() {
    let mut net = TestNet::new(game, link(100, 0.0)).unwrap();
    let (mover, observer) = (net.connect().unwrap(), net.connect().unwrap());
    let pawn = pawn_of(&net, mover);
    net.server_mut()
        .with_world(|it| it.set_policy(pawn, PredictionPolicy::PredictedIfOwned))
        .unwrap();
    net.client_mut(mover).set_input(Controls {
        steer: 60.0,
        fire: false,
    });
    net.run_ticks(200).unwrap();
    let client = net.client(observer);
    let x = |pawn: &Pawn| pawn.transform.position().x;
    let confirmed = x(client.verified(pawn).unwrap());
    assert!(x(client.current(pawn).unwrap()) > confirmed + 5.0);
    assert!((confirmed - 3.0..confirmed).contains(&x(&client.view_of(pawn).unwrap())));
}

#[test]
fn hiding_is_an_error_and_the_two_modes_refuse_each_other() {
    let mut net = TestNet::new(game, link(100, 0.0)).unwrap();
    let client = net.connect().unwrap();
    let (pawn, player) = (
        pawn_of(&net, client),
        net.client(client).local_player().unwrap(),
    );
    net.server_mut()
        .with_world(|world| world.hide_from(pawn, player))
        .unwrap();
    let error = net.run_ticks(1).unwrap_err().to_string();
    assert!(error.contains("needs `Replication::State`"), "{error}");

    let other = net.connect_with(
        game().replication(Replication::State),
        JoinRequest::default(),
    );
    assert!(
        matches!(&other, Err(error @ Error::Disconnected(_)) if error.to_string().contains("State replication"))
    );
}
