//! Peers agree on how far a shot is rewound.

use std::time::Duration;

use prediction::JoinRequest;
use prediction::testing::TestNet;

use super::game::{Log, Trigger, game};
use super::shooting_range::{POLICIES, ShootingRange, Tweak, delays, link};

#[test]
fn a_client_with_other_settings_is_refused_with_the_cause() {
    const LONG: Duration = Duration::from_millis(400);
    let cases: [(Tweak, &str); 3] = [
        (|it| it.max_lag_compensation(LONG), "max_lag_compensation"),
        (
            |it| it.max_relayed_lag_compensation(LONG),
            "max_relayed_lag_compensation",
        ),
        (|it| it.forward_view_offsets(false), "forward_view_offsets"),
    ];
    let mut net = TestNet::new(|| game(&Log::default()), link(100)).unwrap();
    for (tweak, cause) in cases {
        let refusal = net.connect_with(tweak(game(&Log::default())), JoinRequest::default());
        let error = refusal.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_misprediction_of_a_shooters_view_is_replayed_though_no_state_differs() {
    let mut range = ShootingRange::tapped(link(100), |game| game);
    let (observer, log) = range.join();
    range.launch(POLICIES[0]);
    let miss = Trigger {
        hold: true,
        drawn: 900.0,
        ..Trigger::default()
    };
    range.shooter().set_input(miss);
    range.claim([2.0, 8.0]);
    range.run_seconds(2);
    let before = range.net.client(observer).stats().rollbacks;
    range.run_seconds(1);
    assert_eq!(range.net.client(observer).stats().rollbacks, before);

    range.claim([5.0, 11.0]);
    range.run_seconds(1);
    assert_eq!(range.net.client(observer).stats().rollbacks, before + 1);
    let (shots, runs) = (range.server_log.all(), log.all());
    let changed = shots
        .iter()
        .rfind(|it| delays(it.seen, it.tick) == [2.0, 8.0]);
    // The server frame settles the first tick with the new view, and the replay starts after it.
    let tick = changed.unwrap().tick + 2;
    let predictions = runs.iter().filter(|it| it.tick == tick);
    let predictions: Vec<_> = predictions.map(|it| delays(it.seen, tick)).collect();
    assert_eq!(
        (predictions[0], predictions[predictions.len() - 1]),
        ([2.0, 8.0], [5.0, 11.0])
    );
}
