//! Each of the server's `ClientLimits` holds against a client that has laxer ones.

use prediction::ClientLimits;
use prediction::testing::{Link, TestNet};
use prediction_tests::support::heap::take_turn;

use crate::game::*;
use crate::suspect::SuspectMatch;

fn limited(limits: ClientLimits) -> SuspectMatch {
    SuspectMatch::new(move || game().client_limits(limits), game())
}

fn suspects_pawn(peers: &SuspectMatch) -> &Pawn {
    peers.server.current(peers.pawns()[1]).unwrap()
}

#[test]
fn packets_beyond_the_limit_of_a_tick_are_counted() {
    let [tight, roomy] = [4, 16].map(|packets| {
        let mut peers = limited(ClientLimits::default().packets_per_tick(packets));
        peers.tap.filter_sent(|packet| vec![packet.to_vec(); 10]);
        peers.run(10);
        let before = peers.server.stats().bad_packets;
        peers.run(100);
        peers.server.stats().bad_packets - before
    });
    assert_eq!((tight, roomy), (600, 0));
}

#[test]
fn messages_beyond_the_limit_of_a_tick_wait() {
    let mut peers = limited(ClientLimits::default().messages_per_tick(3));
    let [_, own] = peers.pawns();
    (0..20).for_each(|_| peers.suspect.send(own, Gift(vec![1])).unwrap());
    let mut totals: Vec<_> = (0..30)
        .map(|_| {
            peers.run(1);
            suspects_pawn(&peers).gifts
        })
        .collect();
    totals.dedup();
    assert_eq!(totals, [0, 3, 6, 9, 12, 15, 18, 20]);
}

#[test]
fn a_message_beyond_the_limit_is_dropped_and_the_next_arrives() {
    let mut peers = limited(ClientLimits::default().message_bytes(64));
    let [_, own] = peers.pawns();
    for length in [200, 2] {
        peers
            .suspect
            .send(own, Gift((0..length).collect()))
            .unwrap();
    }
    peers.run(30);
    assert_eq!(suspects_pawn(&peers).gifts, 1);
}

#[test]
fn inputs_with_lists_beyond_the_limit_are_dropped() {
    for (bytes, arrives) in [(1024, false), (16 * 1024, true)] {
        let mut peers = limited(ClientLimits::default().input_bytes(bytes));
        let orders = vec![0; 300];
        peers.suspect.set_input(Controls {
            orders,
            ..Controls::default()
        });
        peers.run(30);
        assert_eq!(suspects_pawn(&peers).orders > 0, arrives, "{bytes}");
    }
}

#[test]
fn inputs_for_more_identities_than_the_limit_are_dropped() {
    for (identities, arrives) in [(2, false), (3, true)] {
        let mut peers = limited(ClientLimits::default().controlled_identities(identities));
        let [_, suspect] = peers.players();
        let ids =
            peers.world(|world| [(); 2].map(|()| world.spawn(Pawn::default()).owner(suspect).id()));
        peers.run(30);
        peers.suspect.set_input(Controls {
            orders: vec![1],
            ..Controls::default()
        });
        peers.run(30);
        let steered = |id| peers.server.current::<Pawn>(id).unwrap().orders > 0;
        let all = steered(peers.pawns()[1]) && ids.into_iter().all(steered);
        assert_eq!(all, arrives, "{identities}");
    }
}

#[test]
fn an_impossible_limit_is_named() {
    let (_turn, limits) = (take_turn(), ClientLimits::default());
    for (limits, name) in [
        (limits.packets_per_tick(3), "packets_per_tick"),
        (limits.messages_per_tick(0), "messages_per_tick"),
        (limits.message_bytes(1 << 20), "message_bytes"),
        (limits.input_bytes(0), "input_bytes"),
        (limits.controlled_identities(5000), "controlled_identities"),
    ] {
        let net = TestNet::new(move || game().client_limits(limits), Link::default());
        let error = net.expect_err(name).to_string();
        assert!(error.contains(name), "{error}");
    }
}
