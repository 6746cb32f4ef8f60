//! Accounts decide which player a connection is.

use std::sync::{Arc, Mutex};

use prediction::prelude::*;
use prediction::transport::{Link, LinkNetwork, LinkServer};
use prediction::{DisconnectReason, JoinRequest};
use prediction_tests::support::heap::take_turn;
use prediction_tests::support::net::TICK;

use crate::game::game;

/// Each join's account, player number, and whether it was a return.
type Joins = Arc<Mutex<Vec<(Option<u64>, u32, bool)>>>;

fn lobby() -> (PredictionManager, LinkNetwork, Joins) {
    let (transport, joins) = (LinkServer::new(Link::default()).unwrap(), Joins::default());
    let (network, log) = (transport.network(), Arc::clone(&joins));
    let game = game().on_join(move |_, join| {
        log.lock()
            .unwrap()
            .push((join.account(), join.player().number(), join.is_returning()));
    });
    (
        PredictionManager::server(game, transport).unwrap(),
        network,
        joins,
    )
}

fn run<const N: usize>(mut peers: [&mut PredictionManager; N]) {
    for _ in 0..40 {
        peers.iter_mut().for_each(|it| it.update(TICK).unwrap());
    }
}

#[test]
fn an_account_returns_as_its_player_and_replaces_its_old_connection() {
    let (_turn, (mut server, network, joins)) = (take_turn(), lobby());
    let connect = || PredictionManager::client(game(), network.connect_as(77)).unwrap();
    let (mut first, mut second) = (connect(), connect());
    run([&mut server, &mut first, &mut second]);
    assert_eq!(
        first.connection(),
        Connection::Disconnected(DisconnectReason::Replaced)
    );
    assert_eq!(second.connection(), Connection::Connected);
    drop(second);
    run([&mut server]);
    run([&mut server, &mut connect()]);
    assert_eq!(
        *joins.lock().unwrap(),
        [
            (Some(77), 1, false),
            (Some(77), 1, true),
            (Some(77), 1, true)
        ]
    );
}

#[test]
fn a_stolen_ticket_does_not_make_one_account_another() {
    let (_turn, (mut server, network, joins)) = (take_turn(), lobby());
    let mut victim = PredictionManager::client(game(), network.connect_as(1)).unwrap();
    run([&mut server, &mut victim]);
    let request = JoinRequest::default().returning(victim.ticket().unwrap());
    let [mut keyed, mut keyless] = [network.connect_as(2), network.connect()].map(|transport| {
        PredictionManager::client_with(game(), transport, request.clone()).unwrap()
    });
    run([&mut server, &mut victim, &mut keyed, &mut keyless]);
    assert_eq!(victim.connection(), Connection::Connected);
    assert_eq!(
        joins.lock().unwrap()[1..],
        [(Some(2), 2, false), (None, 3, false)]
    );
}
