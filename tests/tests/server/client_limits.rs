//! Each of the server's `ClientLimits` holds against a client that has laxer ones.

use prediction::ClientLimits;
use prediction::testing::{Link, TestNet};
use prediction_tests::support::heap::take_turn;

use crate::game::*;
use crate::suspect::Table;

fn limited(limits: ClientLimits) -> Table {
    Table::new(move || game().client_limits(limits), game())
}

fn suspects_pawn(table: &Table) -> &Pawn {
    table.server.current(table.pawns()[1]).unwrap()
}

#[test]
fn packets_beyond_the_limit_of_a_tick_are_counted() {
    let [tight, roomy] = [4, 16].map(|packets| {
        let mut table = limited(ClientLimits::default().packets_per_tick(packets));
        table.tap.filter_sent(|packet| vec![packet.to_vec(); 10]);
        table.run(10);
        let before = table.server.stats().bad_packets;
        table.run(100);
        table.server.stats().bad_packets - before
    });
    assert_eq!((tight, roomy), (600, 0));
}

#[test]
fn messages_beyond_the_limit_of_a_tick_wait() {
    let mut table = limited(ClientLimits::default().messages_per_tick(3));
    let [_, own] = table.pawns();
    (0..20).for_each(|_| table.suspect.send(own, Gift(vec![1])).unwrap());
    let mut totals: Vec<_> = (0..30)
        .map(|_| {
            table.run(1);
            suspects_pawn(&table).gifts
        })
        .collect();
    totals.dedup();
    assert_eq!(totals, [0, 3, 6, 9, 12, 15, 18, 20]);
}

#[test]
fn a_message_beyond_the_limit_is_dropped_and_the_next_arrives() {
    let mut table = limited(ClientLimits::default().message_bytes(64));
    let [_, own] = table.pawns();
    for length in [200, 2] {
        table
            .suspect
            .send(own, Gift((0..length).collect()))
            .unwrap();
    }
    table.run(30);
    assert_eq!(suspects_pawn(&table).gifts, 1);
}

#[test]
fn inputs_with_lists_beyond_the_limit_are_dropped() {
    for (bytes, arrives) in [(1024, false), (16 * 1024, true)] {
        let mut table = limited(ClientLimits::default().input_bytes(bytes));
        let orders = vec![0; 300];
        table.suspect.set_input(Controls {
            orders,
            ..Controls::default()
        });
        table.run(30);
        assert_eq!(suspects_pawn(&table).orders > 0, arrives, "{bytes}");
    }
}

#[test]
fn inputs_for_more_identities_than_the_limit_are_dropped() {
    for (identities, arrives) in [(2, false), (3, true)] {
        let mut table = limited(ClientLimits::default().controlled_identities(identities));
        let [_, suspect] = table.players();
        let ids =
            table.world(|world| [(); 2].map(|()| world.spawn(Pawn::default()).owner(suspect).id()));
        table.run(30);
        table.suspect.set_input(Controls {
            orders: vec![1],
            ..Controls::default()
        });
        table.run(30);
        let steered = |id| table.server.current::<Pawn>(id).unwrap().orders > 0;
        let all = steered(table.pawns()[1]) && ids.into_iter().all(steered);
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
