//! A server that sends less often than it ticks.

use prediction::JoinRequest;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction_tests::support::net::{
    assert_names, converges, edit, joined, ms, own, refusal, server,
};

use super::game::*;

const RATES: [u32; 5] = [45, 30, 25, 20, 5];

fn spawn_runner(net: &mut TestNet, policy: PredictionPolicy) -> IdentityId {
    let runner = Runner {
        transform: PredictedTransform::default(),
        velocity: Vec3::X * 6.0,
    };
    server(net, |world| world.spawn(runner).policy(policy).id())
}

#[test]
fn it_sends_at_that_rate_and_loses_no_press_or_event() {
    for (rate, mode) in RATES
        .into_iter()
        .flat_map(|it| MODES.map(|mode| (it, mode)))
    {
        let (mut net, client) = joined(
            move || noisy(5).replication(mode).send_rate(rate),
            Link::default(),
        );
        let before = net.traffic(client).down_packets;
        net.run_ticks(120).unwrap();
        assert_eq!(
            net.traffic(client).down_packets - before,
            2 * u64::from(rate)
        );
        let round_trip = net.client(client).stats().round_trip;
        assert!(
            (ms(100)..ms(140)).contains(&round_trip),
            "{round_trip:?} at {rate}"
        );
        assert_eq!(
            (
                net.server().stats().inputs_missed,
                net.client(client).stats().rollbacks
            ),
            (0, 0)
        );
        net.set_link(client, Link::default().jitter(ms(20)).loss(0.1))
            .unwrap();
        assert_presses_count(&mut net, client);
        converges(&mut net);
    }
}

#[test]
fn every_policy_is_drawn_evenly() {
    use PredictionPolicy::{FullPrediction, ServerRelay, SoftCorrection};
    for (rate, mode) in RATES
        .into_iter()
        .flat_map(|it| MODES.map(|mode| (it, mode)))
    {
        let (mut net, client) = joined(
            move || noisy(0).replication(mode).send_rate(rate),
            Link::default().jitter(ms(10)),
        );
        let ids =
            [FullPrediction, ServerRelay, SoftCorrection].map(|it| spawn_runner(&mut net, it));
        net.run_ticks(180).unwrap();
        let drawn = |net: &TestNet| {
            ids.map(|id| {
                net.client(client)
                    .view::<Runner>()
                    .find(|it| it.id() == id)
                    .unwrap()
                    .transform
                    .position()
                    .x
            })
        };
        for _ in 0..600 {
            let before = drawn(&net);
            net.run_frame(ms(7)).unwrap();
            for (policy, (to, from)) in drawn(&net).into_iter().zip(before).enumerate() {
                let speed = (to - from) / 0.007 / 6.0;
                assert!(
                    (speed - 1.0).abs() <= 0.11,
                    "{speed} under policy {policy} at {rate}, {mode:?}"
                );
            }
        }
    }
}

#[test]
fn a_soft_error_fades_about_as_fast() {
    let left_after_a_while = |rate| {
        let (mut net, client) = joined(move || noisy(0).send_rate(rate), Link::default());
        let id = spawn_runner(&mut net, PredictionPolicy::SoftCorrection);
        net.run_ticks(60).unwrap();
        edit(&mut net, id, |it: &mut Runner| {
            it.transform
                .set_position(it.transform.position().with_z(0.5))
        });
        net.run_ticks(30).unwrap();
        0.5 - net
            .client(client)
            .current::<Runner>(id)
            .unwrap()
            .transform
            .position()
            .z
    };
    let usual = left_after_a_while(60);
    for rate in RATES {
        let left = left_after_a_while(rate);
        assert!(
            (left - usual).abs() < 0.04,
            "{left} against {usual} at {rate}"
        );
    }
}

#[test]
fn an_event_between_two_sends_goes_only_to_those_who_see_its_emitter() {
    let mut net = TestNet::hosted(|| noisy(0).send_rate(5), Link::default()).unwrap();
    let [presser, seeing, blind] = [(); 3].map(|()| net.connect().unwrap());
    let (pawn, player) = (
        own::<Pawn>(net.client(presser)),
        net.client(blind).local_player().unwrap(),
    );
    server(&mut net, |world| world.hide_from(pawn, player));
    net.run_ticks(60).unwrap();
    let mut heard = [0; 3];
    for tick in 0..200 {
        net.client_mut(presser).set_input(Keys {
            press: tick < 100 && tick % 5 == 0,
        });
        net.run_ticks(1).unwrap();
        for (heard, peer) in
            heard
                .iter_mut()
                .zip([net.server(), net.client(seeing), net.client(blind)])
        {
            *heard += peer.verified_events::<Pressed>().count();
        }
    }
    assert_eq!(heard, [20, 20, 0]);
    converges(&mut net);
}

#[test]
fn peers_must_agree_on_it() {
    let mut net = TestNet::new(|| noisy(0).send_rate(20), Link::default()).unwrap();
    let reason = refusal(net.connect_with(noisy(0), JoinRequest::default()));
    assert_names(reason, &["send rate 20", "send rate 60"]);
}

#[test]
fn events_are_repeated_only_as_far_as_the_link_loses_packets() {
    let bytes_of_an_event = |loss| {
        let (mut net, client) = joined(|| noisy(0), Link::default().loss_down(loss));
        let quiet = bytes_per_second(&mut net, client, 5);
        let before = net.traffic(client).down_bytes;
        for _ in 0..50 {
            server(&mut net, |world| world.emit(Pressed(u32::MAX / 3)));
            net.run_ticks(12).unwrap();
        }
        (net.traffic(client).down_bytes - before - 10 * quiet) / 50
    };
    let [clean, lossy] = [0.0, 0.1].map(bytes_of_an_event);
    assert!(
        clean < 32 && lossy > clean + 20,
        "{clean} and {lossy} bytes"
    );
}
