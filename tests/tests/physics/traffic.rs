//! What physics puts on the wire.

use prediction::math::{Vec3, vec3};
use prediction::prelude::*;
use prediction::testing::TestNet;

use crate::dim3::shared::game::*;

/// The bytes of state that a client is sent while ten boxes slide into each other.
fn bytes_of_a_pile_up(events: ContactEvents) -> u64 {
    let mut net = net();
    net.connect().unwrap();
    spawn(&mut net, floor());
    for index in 0..10 {
        let Prop { body, collider, .. } = cube(index as f32 * 1.5, 0.5);
        let body = body.with_velocity(Vec3::X * (5 - index) as f32 * 2.0);
        spawn(&mut net, prop(body, collider.with_events(events)));
    }
    net.run_ticks(12).unwrap();
    let sent = |net: &TestNet| {
        net.server()
            .stats()
            .bytes_by_type
            .iter()
            .map(|it| it.1)
            .sum::<u64>()
    };
    let before = sent(&net);
    net.run_ticks(120).unwrap();
    sent(&net) - before
}

#[test]
fn contacts_without_a_handler_cost_no_bytes() {
    let silent = bytes_of_a_pile_up(ContactEvents::NONE);
    assert!(silent > 0);
    // The counter is of bits, and is read in whole bytes.
    assert!(bytes_of_a_pile_up(ContactEvents::ALL).abs_diff(silent) <= 1);
}

#[test]
fn a_body_in_free_flight_is_seldom_or_never_replayed() {
    for accuracy in [FloatAccuracy::Full, FloatAccuracy::Medium] {
        let mut net = net();
        let client = net.connect().unwrap();
        let Prop { body, collider, .. } = cube(0.0, 0.0);
        spawn(
            &mut net,
            prop(
                body.with_velocity(vec3(1.0, 9.0, 2.0))
                    .with_accuracy(accuracy),
                collider,
            ),
        );
        net.run_ticks(30).unwrap();
        let replays = net.client(client).stats().rollbacks;
        net.run_ticks(120).unwrap();
        // A rounded velocity drifts by a millimetre now and then.
        let allowed = if accuracy == FloatAccuracy::Full {
            0
        } else {
            12
        };
        assert!(net.client(client).stats().rollbacks - replays <= allowed);
    }
}
