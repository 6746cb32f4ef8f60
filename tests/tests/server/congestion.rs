//! The server sends no more than a link carries.

use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction::transport::Trace;
use prediction_tests::support::heap::take_turn;

use crate::game::*;

#[test]
fn a_world_too_busy_for_the_link_fills_no_queue_and_inputs_stay_in_time() {
    let _turn = take_turn();
    // It would take about 12 packets a tick, and the link carries 5.
    let busy = || {
        game().on_start(|world| {
            for noise in 0..2500 {
                world.spawn(Prop {
                    noise,
                    ..Prop::default()
                });
            }
        })
    };
    let trace: Trace = "4\n".parse().unwrap();
    let mut net = TestNet::new(busy, Link::default().trace_down(trace)).unwrap();
    let client = net.connect().unwrap();
    net.run_ticks(300).unwrap();
    let before = (net.server().stats(), net.client(client).stats());
    net.run_ticks(1200).unwrap();
    let (server, client) = (net.server().stats(), net.client(client));
    let sent = server.packets_sent - before.0.packets_sent;
    let received = client.stats().packets_received - before.1.packets_received;
    assert!(
        received > 1200 * 3 && sent < received * 105 / 100,
        "{received} of {sent}"
    );
    assert!(
        client.stats().round_trip.as_millis() < 300,
        "{:?}",
        client.stats().round_trip
    );
    assert!(server.inputs_missed - before.0.inputs_missed < 12);
    assert_eq!(client.connection(), Connection::Connected);
}
