//! What other clients know of a shooter's view, and what that costs.

use prediction::prelude::*;

use super::game::{Shot, Trigger};
use super::shooting_range::{ShootingRange, Tweak, jittery, link};

const ON: Tweak = |game| game;
const OFF: Tweak = |game| game.forward_view_offsets(false);

/// A far shooter holds fire while a near client watches. Gives each of the server's shots with the
/// observer's prediction of it.
fn watch(tweak: Tweak) -> Vec<(Shot, Shot)> {
    let mut range = ShootingRange::with(link(250), 60, tweak);
    let (observer, log) = range.join();
    range.net.set_link(observer, link(50)).unwrap();
    let target = range.launch(PredictionPolicy::ServerRelay);
    range.run_seconds(10);
    for _ in 0..120 {
        range.aim(
            target,
            Trigger {
                hold: true,
                ..Trigger::default()
            },
        );
    }
    let shots = range.server_log.all().into_iter();
    let pairs: Vec<_> = shots
        .filter_map(|it| Some((it, log.at(it.tick)?)))
        .collect();
    assert!(pairs.len() > 90);
    pairs
}

#[test]
fn an_observer_rewinds_as_the_server_does() {
    for (truth, guess) in watch(ON) {
        assert_eq!((guess.seen, guess.rewound), (truth.seen, truth.rewound));
    }
}

#[test]
fn without_forwarding_an_observer_estimates_and_the_server_does_the_same() {
    let (on, off) = (watch(ON), watch(OFF));
    assert_eq!(on.len(), off.len());
    for ((forwarded, _), (truth, guess)) in on.into_iter().zip(off) {
        assert_eq!(truth, forwarded);
        assert!(truth.hit.is_some());
        assert!((guess.seen.predicted() - truth.seen.predicted()).abs() <= 1.0);
        assert!(guess.seen.relayed() - truth.seen.relayed() > 6.0);
        assert!(guess.rewound.is_some());
    }
}

#[test]
fn each_server_frame_carries_the_exact_rewind_of_its_tick() {
    for (tweak, fps, forwarded) in [
        (ON, 144, true),
        (ON, 25, true),
        (ON, 12, true),
        (OFF, 144, false),
    ] {
        let mut range = ShootingRange::with(jittery(100), fps, tweak);
        let ((observer, _), player) = (range.join(), range.player());
        range.run_seconds(1);
        for _ in 0..500 {
            range.render_frame();
            let observer = range.net.client(observer);
            let tick = observer.verified_server_tick();
            let truth = range
                .net
                .server()
                .lag_compensation_tick_of(player, tick)
                .unwrap();
            assert_eq!(
                observer.lag_compensation_tick_of(player, tick),
                forwarded.then_some(truth)
            );
        }
    }
}

#[test]
fn a_changing_offset_causes_no_replay_while_nobody_shoots() {
    let mut range = ShootingRange::new(jittery(100), 144);
    range.join();
    range.run_seconds(2);
    let before = range.shooter().stats().rollbacks;
    range.run_seconds(5);
    assert_eq!(range.shooter().stats().rollbacks, before);
}

#[test]
fn forwarding_costs_about_ten_bits_for_a_player_and_tick() {
    const SECONDS: u32 = 10;
    let bytes = |players: u32, fps, tweak| {
        let mut range = ShootingRange::with(jittery(100), fps, tweak);
        (1..players).for_each(|_| drop(range.join()));
        range.run_seconds(3);
        let before = range.net.traffic(range.client.unwrap()).down_bytes;
        range.run_seconds(SECONDS);
        (range.net.traffic(range.client.unwrap()).down_bytes - before) as f64
    };
    let rates = [30, 45, 50, 60, 75, 100, 144, 240];
    for (players, fps) in rates.map(|fps| (8, fps)).into_iter().chain([(2, 144)]) {
        let extra = bytes(players, fps, ON) - bytes(players, fps, OFF);
        let bits = extra * 8.0 / f64::from(players * SECONDS * 60);
        println!("{players} players at {fps} frames a second: {bits:.1} bits");
        // With two ticks in a render frame the offset differs more, and the clocks are steered more often.
        let most = if fps == 30 { 11.0 } else { 10.0 };
        assert!(bits > 0.0 && bits <= most, "{bits} bits at {fps}");
    }
}
