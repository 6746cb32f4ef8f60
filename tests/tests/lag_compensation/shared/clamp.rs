//! The server holds a client's claim to what the settings and its connection allow.

use std::time::Duration;

use super::game::{STRIDE, Target};
use super::shooting_range::{POLICIES, ShootingRange, Tweak, delays, link};

const FIVE_SECONDS: [f64; 2] = [300.0, 300.0];

/// The delays that the server grants, checked against where it puts a target on each timeline.
fn granted(rtt: u64, tweak: Tweak, claim: [f64; 2]) -> [f64; 2] {
    let mut range = ShootingRange::tapped(link(rtt), tweak);
    let targets = POLICIES.map(|policy| range.launch(policy));
    range.claim(claim);
    range.run_seconds(1);
    [0, 1].map(|timeline| {
        let shot = range.volley(targets[timeline], 1, 0.0)[0];
        let delay = delays(shot.seen, shot.tick)[timeline];
        let server = range.net.server();
        let now = server
            .current::<Target>(targets[timeline])
            .unwrap()
            .body
            .position()
            .x;
        // The newest pose is that of the tick before.
        let age = (server.local_tick() - shot.tick) as f64 + delay.max(1.0);
        let expected = now - age as f32 * STRIDE;
        assert!(
            (shot.rewound.unwrap().position.x - expected).abs() < 0.01,
            "{shot:?}"
        );
        delay
    })
}

#[test]
fn a_claim_of_five_seconds_gets_the_caps() {
    for (rtt, round_trip) in [(0, 0.0), (100, 6.0), (200, 12.0)] {
        let [predicted, relayed] = granted(rtt, |game| game, FIVE_SECONDS);
        assert_eq!(predicted, 9.0);
        let margin = relayed - 9.0 - round_trip;
        assert!((0.0..=5.0).contains(&margin), "{relayed} ticks at {rtt} ms");
    }
}

#[test]
fn a_long_round_trip_does_not_lift_the_relayed_cap() {
    assert_eq!(granted(600, |game| game, FIVE_SECONDS), [9.0, 36.0]);
}

#[test]
fn a_claim_of_the_future_gets_the_present() {
    for claim in [[-300.0; 2], [-1.0; 2], [f64::NAN; 2]] {
        assert_eq!(granted(100, |game| game, claim), [0.0; 2]);
    }
    assert_eq!(granted(100, |game| game, [3.0, -300.0]), [3.0; 2]);
}

#[test]
fn a_claim_within_the_caps_stands() {
    assert_eq!(granted(100, |game| game, [4.25, 12.5]), [4.25, 12.5]);
}

#[test]
fn the_caps_are_settings() {
    let tight: Tweak = |game| {
        game.max_lag_compensation(Duration::from_millis(50))
            .max_relayed_lag_compensation(Duration::from_millis(100))
    };
    assert_eq!(granted(200, tight, FIVE_SECONDS), [3.0, 6.0]);
}

#[test]
fn an_honest_client_beyond_the_cap_predicts_the_miss() {
    let mut range = ShootingRange::new(link(700), 60);
    let target = range.launch(POLICIES[1]);
    range.run_seconds(1);
    let shots = range.volley(target, 10, 0.0);
    assert_eq!(shots.len(), 10);
    for shot in shots {
        assert_eq!(shot.hit, None);
        let own = range.shooter_log.at(shot.tick).unwrap();
        assert_eq!((own.seen, own.hit), (shot.seen, None));
    }
}
