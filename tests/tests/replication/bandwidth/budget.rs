//! A budget, and the turns that identities take within it.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction_tests::support::net::{assert_names, converges, joined, own, server};

use super::game::*;

/// How often each of some identities arrives in ten seconds, on average.
fn turns<const N: usize>(
    net: &mut TestNet,
    client: ClientId,
    groups: [&[IdentityId]; N],
) -> [f64; N] {
    net.run_ticks(300).unwrap();
    let mut counts = [0.0; N];
    for _ in 0..600 {
        let before = groups.map(|ids| {
            ids.iter()
                .map(|id| net.client(client).verified_tick_of(*id))
                .collect::<Vec<_>>()
        });
        net.run_ticks(1).unwrap();
        for ((count, ids), before) in counts.iter_mut().zip(groups).zip(before) {
            let fresh = ids
                .iter()
                .zip(before)
                .filter(|(id, old)| net.client(client).verified_tick_of(**id) != *old);
            *count += fresh.count() as f64 / ids.len() as f64;
        }
    }
    counts
}

#[test]
fn a_budget_is_used_and_kept_and_the_own_pawn_comes_first() {
    for (budget, send_rate) in [(1000, 60), (8000, 60), (8000, 20), (100_000, 60)] {
        let (mut net, client) = joined(
            move || noisy(300).bandwidth(budget).send_rate(send_rate),
            Link::default(),
        );
        let sent = bytes_per_second(&mut net, client, 10) as f64 / f64::from(budget);
        assert!((0.9..1.02).contains(&sent), "{sent} of {budget}");
        let stats = stats_of(&net, client);
        assert_eq!(
            (stats.budget, stats.link_bytes_per_second),
            (Some(budget), None)
        );
        assert!(
            (0.85..1.15).contains(&(stats.bytes_per_second / f64::from(budget))),
            "{stats:?}"
        );
        let oldest = assert_presses_count(&mut net, client);
        assert!(
            oldest <= if budget < 4000 { 15 } else { 6 },
            "{oldest} ticks old at {budget}"
        );
    }
}

#[test]
fn nothing_starves_and_the_stats_name_the_stalest() {
    let game = || {
        noisy(100)
            .bandwidth(10_000)
            .priority_for::<Noise<1>>(100.0)
            .on_start(|world| {
                (0..100).for_each(|_| _ = world.spawn(Noise::<1>::default()));
            })
    };
    let (mut net, client) = joined(game, Link::default());
    let ids = net.server().ids::<Noise<0>>();
    net.run_ticks(3000).unwrap();
    // The others take a tenth of a second for one turn, and get a hundred for each of these.
    assert!(oldest_age(&net, client, &ids) < 1000);
    let (id, told) = stats_of(&net, client).stalest.unwrap();
    let told = (told.as_secs_f64() * 60.0).round() as u64;
    assert!(
        ids.contains(&id) && told.abs_diff(oldest_age(&net, client, &ids)) <= 10,
        "{told}"
    );
}

#[test]
fn turns_follow_the_priorities_of_type_and_identity() {
    let game = || {
        noisy(200)
            .bandwidth(30_000)
            .priority_for::<Noise<1>>(3.0)
            .on_start(|world| {
                (0..100).for_each(|_| _ = world.spawn(Noise::<1>::default()));
            })
    };
    let (mut net, client) = joined(game, Link::default());
    let (plain, urgent) = (
        net.server().ids::<Noise<0>>(),
        net.server().ids::<Noise<1>>(),
    );
    server(&mut net, |world| world.set_priority(plain[150], 5.0));
    let [usual, by_type, by_call] =
        turns(&mut net, client, [&plain[..100], &urgent, &plain[150..151]]);
    assert!(
        (2.3..3.7).contains(&(by_type / usual)),
        "{by_type} against {usual}"
    );
    assert!(
        (3.5..6.5).contains(&(by_call / usual)),
        "{by_call} against {usual}"
    );
}

#[test]
fn what_is_near_gets_more_turns() {
    let game = || {
        noisy(0).bandwidth(20_000).on_start(|world| {
            for index in 0..320 {
                let transform =
                    PredictedTransform::at(Vec3::X * if index % 16 == 5 { 2.0 } else { 60.0 });
                world.spawn(Noise::<0> {
                    transform,
                    value: 0,
                });
            }
        })
    };
    let (mut net, client) = joined(game, Link::default());
    let ids = net.server().ids::<Noise<0>>();
    let every = |first| {
        ids.iter()
            .copied()
            .skip(first)
            .step_by(16)
            .collect::<Vec<_>>()
    };
    let [near, far] = turns(&mut net, client, [&every(5), &every(13)]);
    assert!(near > 4.0 * far && far >= 10.0, "{near} against {far}");
}

#[test]
fn one_player_has_a_budget_of_their_own_and_can_lose_it_again() {
    let (mut net, poor) = joined(|| noisy(100).bandwidth(40_000), Link::default());
    let rich = net.connect().unwrap();
    let player = net.client(poor).local_player().unwrap();
    for (own_budget, expected) in [(Some(5000), 5000), (None, 40_000)] {
        server(&mut net, |world| world.set_bandwidth(player, own_budget));
        net.run_ticks(30).unwrap();
        for (client, budget) in [(poor, expected), (rich, 40_000)] {
            let sent = bytes_per_second(&mut net, client, 3);
            assert!(sent.abs_diff(budget) < budget / 10, "{sent} of {budget}");
        }
    }
    converges(&mut net);
}

#[test]
fn a_state_longer_than_a_ticks_budget_gets_through() {
    #[predicted]
    struct Scroll(Vec<u64>);
    #[identity]
    impl PredictedIdentity for Scroll {}
    for mode in MODES {
        let (mut net, client) = joined(
            move || {
                noisy(20)
                    .replication(mode)
                    .identity::<Scroll>()
                    .bandwidth(6000)
            },
            Link::default(),
        );
        // One fits in a packet, and one does not.
        let ids = [100, 600].map(|len| {
            server(&mut net, |world| {
                let mut random = world.random();
                world
                    .spawn(Scroll((0..len).map(|_| random.u64()).collect()))
                    .id()
            })
        });
        assert!(bytes_per_second(&mut net, client, 5) < 6300);
        assert!(
            ids.iter()
                .all(|id| net.client(client).verified::<Scroll>(*id).is_ok()),
            "{mode:?}"
        );
        assert!(age(&net, client, own::<Pawn>(net.client(client))) < 20);
    }
}

#[test]
fn impossible_values_name_their_setting() {
    type Setting = fn(Game) -> Game;
    let cases: [(Setting, &[&str]); 8] = [
        (|it| it.bandwidth(499), &["bandwidth", "500"]),
        (
            |it| it.priority_for::<Pawn>(f32::NAN),
            &["priority_for", "0.01"],
        ),
        (|it| it.send_rate(0), &["send_rate", "1 to 60"]),
        (|it| it.send_rate(61), &["send_rate", "1 to 60"]),
        (
            |it| {
                it.send_rate(1)
                    .max_prediction(std::time::Duration::from_secs(1))
            },
            &["send_rate", "max_prediction"],
        ),
        (
            |it| it.send_rate(1).timeout(std::time::Duration::from_secs(1)),
            &["send_rate", "timeout"],
        ),
        (
            |it| it.refresh_rate_for::<Pawn>(0),
            &["refresh_rate_for", "1 to 60", "Pawn"],
        ),
        (
            |it| it.refresh_rate_for::<Pawn>(61),
            &["refresh_rate_for", "1 to 60", "Pawn"],
        ),
    ];
    for (setting, words) in cases {
        assert_names(
            TestNet::new(move || setting(noisy(0)), Link::default()).unwrap_err(),
            words,
        );
    }
    let (mut net, client) = joined(|| noisy(0), Link::default());
    let (pawn, player) = (
        own::<Pawn>(net.client(client)),
        net.client(client).local_player().unwrap(),
    );
    let refused = net
        .server_mut()
        .with_world(|world| world.set_priority(pawn, 0.0));
    assert_names(refused.unwrap_err(), &["set_priority", "0.01"]);
    let refused = net
        .server_mut()
        .with_world(|world| world.set_bandwidth(player, 10));
    assert_names(refused.unwrap_err(), &["set_bandwidth", "500"]);
}

#[test]
fn equals_share_what_their_betters_leave() {
    let (mut net, client) = joined(|| noisy(200).send_rate(10).bandwidth(5000), Link::default());
    let ids = net.server().ids::<Noise<0>>();
    prediction_tests::support::net::server(&mut net, |world| {
        for (index, id) in ids.iter().enumerate() {
            world.set_priority(*id, if index % 10 == 0 { 100.0 } else { 0.01 });
        }
    });
    net.run_ticks(1800).unwrap();
    let oldest = oldest_age(&net, client, &ids);
    assert!(oldest < 360, "{oldest}");
}
