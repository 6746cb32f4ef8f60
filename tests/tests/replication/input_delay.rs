//! An input delay puts off the own input, and shortens the prediction by as much.

use crate::game::*;
use crate::presses::{Masher, counted, counting, long_frame};

fn delayed(ticks: u32, rtt: u64) -> (TestNet, ClientId) {
    joined(
        move || game().input_delay(ticks),
        Link::default().rtt(ms(rtt)),
    )
}

/// How many ticks pass before a peer's own pawn first moves, and the tick in which it does.
fn reaction(
    net: &mut TestNet,
    peer: impl Fn(&mut TestNet) -> &mut PredictionManager,
) -> (u64, u64) {
    let (pawn, start) = (own::<Pawn>(peer(net)), peer(net).local_tick());
    peer(net).set_input(Controls::push(1.0));
    while peer(net).current::<Pawn>(pawn).unwrap().x == 0.0 {
        assert!(peer(net).local_tick() < start + 60, "it never moved");
        net.run_ticks(1).unwrap();
    }
    let tick = peer(net).local_tick();
    (tick - start, tick)
}

#[test]
fn the_own_input_takes_effect_that_many_ticks_later_and_as_predicted() {
    for (delay, rtt) in [(0, 100), (1, 100), (4, 100), (12, 100), (32, 0), (5, 400)] {
        let (mut net, client) = delayed(delay, rtt);
        assert_eq!(net.client(client).stats().input_delay, delay);
        let rollbacks = net.client(client).stats().rollbacks;
        let (waited, tick) = reaction(&mut net, |net| net.client_mut(client));
        assert_eq!(waited, u64::from(delay) + 1, "{rtt} ms");
        net.run_ticks(60).unwrap();
        let pawn = server_pawn(&net, client);
        assert_eq!(pawn.at + 1 - pawn.x as u64, tick);
        assert_eq!(net.client(client).stats().rollbacks, rollbacks);
        converges(&mut net);
    }
}

#[test]
fn a_host_has_the_fixed_delay_and_no_automatic_one() {
    let mut fixed = TestNet::hosted(|| game().input_delay(3), Link::default()).unwrap();
    let mut automatic =
        TestNet::hosted(|| game().automatic_input_delay(3), Link::default()).unwrap();
    assert_eq!(reaction(&mut fixed, TestNet::server_mut).0, 4);
    assert_eq!(reaction(&mut automatic, TestNet::server_mut).0, 1);
}

#[test]
fn the_lead_and_the_replays_are_that_much_shorter() {
    let [plain, shorter] = [0, 5].map(|delay| {
        let (mut net, client) = delayed(delay, 200);
        let (pawn, before) = (own::<Pawn>(net.client(client)), net.client(client).stats());
        edit(&mut net, pawn, |pawn: &mut Pawn| pawn.hits = 1);
        net.run_ticks(30).unwrap();
        let client = net.client(client);
        (
            client.lead(),
            client.stats().replayed_ticks - before.replayed_ticks,
        )
    });
    assert_eq!(shorter, (plain.0 - 5, plain.1 - 5));
}

#[test]
fn a_delay_beyond_the_round_trip_leaves_a_lead_of_one_at_any_frame_rate() {
    for (frame_ticks, jitter) in [(1, 0), (1, 30), (2, 0), (5, 10)] {
        let link = Link::default().rtt(ms(60)).jitter(ms(jitter));
        let (mut net, client) = joined(|| counting().input_delay(20), link);
        let mut masher = Masher::default();
        for _ in 0..300 {
            masher.press(net.client_mut(client));
            long_frame(&mut net, client, frame_ticks);
            let lead = net.client(client).lead();
            assert!(
                (1..=2 + u64::from(jitter > 0) * 4).contains(&lead),
                "{frame_ticks}, {jitter}: {lead}"
            );
        }
        converges(&mut net);
        assert_eq!(counted(net.server()), masher.all());
    }
}

#[test]
fn an_automatic_delay_follows_the_round_trip_and_loses_or_doubles_no_press() {
    let (mut net, client) = joined(|| counting().automatic_input_delay(8), Link::default());
    let mut masher = Masher::default();
    for (rtt, delays) in [(100, 5..=7), (0, 0..=1), (300, 8..=8), (50, 2..=4)] {
        net.set_link(client, Link::default().rtt(ms(rtt))).unwrap();
        for _ in 0..600 {
            masher.press(net.client_mut(client));
            net.run_ticks(1).unwrap();
        }
        let (delay, lead) = (
            net.client(client).stats().input_delay,
            net.client(client).lead(),
        );
        assert!(delays.contains(&delay), "{rtt} ms: {delay}");
        let uncovered = (rtt * 60 / 1000).saturating_sub(8);
        assert!(
            (1..=uncovered + 4).contains(&lead),
            "{rtt} ms: a lead of {lead}"
        );
    }
    converges(&mut net);
    assert_eq!(counted(net.server()), masher.all());
}

#[test]
fn presses_in_adjacent_ticks_stay_apart_while_the_delay_shrinks() {
    let (mut net, client) = joined(
        || game().automatic_input_delay(16),
        Link::default().rtt(ms(250)),
    );
    net.set_link(client, Link::default().rtt(ms(10))).unwrap();
    let (mut presses, mut is_pending) = (0, false);
    for frame in 0..600 {
        if !is_pending && frame % 10 < 5 {
            net.client_mut(client).set_input(Controls::JUMP);
            (presses, is_pending) = (presses + 1, true);
        }
        let before = net.client(client).local_tick();
        net.run_ticks(1).unwrap();
        is_pending &= net.client(client).local_tick() == before;
    }
    assert!(net.client(client).stats().input_delay < 3);
    converges(&mut net);
    assert_eq!(server_pawn(&net, client).jumps, presses);
}

#[test]
fn a_delay_beyond_the_limit_is_named() {
    let fixed = TestNet::new(|| game().input_delay(33), Link::default());
    assert_names(fixed.unwrap_err(), &["`input_delay`", "32"]);
    let automatic = TestNet::new(|| game().automatic_input_delay(33), Link::default());
    assert_names(automatic.unwrap_err(), &["`automatic_input_delay`", "32"]);
}
