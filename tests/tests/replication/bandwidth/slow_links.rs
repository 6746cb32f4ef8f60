//! With no setting, a game fits whatever its link carries.

use prediction::Replication;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction_tests::support::net::{joined, ms, own};

use super::game::*;

#[test]
fn a_game_that_wants_more_than_the_link_has_keeps_its_player_and_fills_the_link() {
    // It wants 1.6 Mbit/s. The links carry from 1 Mbit/s down to 48 kbit/s.
    for millis in [12, 30, 100, 250] {
        for joins_over_it in [true, false] {
            let first = if joins_over_it {
                one_packet_in(millis)
            } else {
                Link::default()
            };
            let (mut net, client) = joined(|| noisy(350), first);
            net.set_link(client, one_packet_in(millis)).unwrap();
            // What was on its way when the link slowed must drain first.
            net.run_ticks(30 * 60).unwrap();
            let (case, before) = (format!("{millis} ms, {joins_over_it}"), net.traffic(client));
            let oldest = assert_presses_count(&mut net, client);
            // Half a round trip, the wait for the link's next opportunity, and a short queue.
            assert!(
                oldest <= 24 + u64::from(millis) / 12,
                "{case}: {oldest} ticks old"
            );
            let after = net.traffic(client);
            let carried = after.down_bytes - before.down_bytes
                + 47 * (after.down_packets - before.down_packets);
            let share = carried as f64 / (8.0 * 1.5e6 / f64::from(millis));
            assert!((0.7..1.05).contains(&share), "{case}: {share} of the link");
            let found = stats_of(&net, client).link_bytes_per_second.unwrap();
            assert!(
                (0.35..1.6).contains(&(found * f64::from(millis) / 1.5e6)),
                "{case}: {found}"
            );
        }
    }
}

#[test]
fn a_link_with_next_to_no_queue_starves_nothing() {
    let (mut net, client) = joined(|| noisy(1500), one_packet_in(8).trace_queue(3));
    net.run_ticks(600).unwrap();
    let ids = net.server().ids::<Noise<0>>();
    for _ in 0..20 {
        net.run_ticks(30).unwrap();
        let oldest = oldest_age(&net, client, &ids);
        assert!(oldest < 45, "{oldest}");
    }
}

#[test]
fn the_rate_comes_back_with_the_link() {
    let (mut net, client) = joined(|| noisy(350), Link::default());
    let wanted = bytes_per_second(&mut net, client, 1);
    net.set_link(client, one_packet_in(100)).unwrap();
    net.run_ticks(1200).unwrap();
    net.set_link(client, Link::default()).unwrap();
    net.run_ticks(5 * 60).unwrap();
    assert!(bytes_per_second(&mut net, client, 1).abs_diff(wanted) < wanted / 20);
}

#[test]
fn delay_and_loss_that_the_game_does_not_cause_cost_it_nothing() {
    let links = [
        Link::default().rtt(ms(400)),
        Link::default().jitter(ms(80)).loss(0.2),
        Link::default().burst(ms(120)),
    ];
    for link in links {
        let (mut net, client) = joined(|| noisy(350), Link::default().rtt(ms(20)));
        let wanted = bytes_per_second(&mut net, client, 1);
        net.set_link(client, link.clone()).unwrap();
        let sent = bytes_per_second(&mut net, client, 10);
        assert!(sent > wanted * 95 / 100, "{sent} of {wanted} on {link:?}");
    }
}

#[test]
fn what_a_client_costs_does_not_depend_on_how_it_joined() {
    let runners = || {
        noisy(0).on_start(|world| {
            let mut random = world.random();
            let mut flat =
                |size: f32| Vec3::new(random.range(-size..size), 0.0, random.range(-size..size));
            for _ in 0..10_000 {
                let transform = PredictedTransform::at(flat(200.0));
                world.spawn(Runner {
                    transform,
                    velocity: flat(3.0),
                });
            }
        })
    };
    let [lucky, unlucky] = [Link::default(), one_packet_in(6)].map(|first| {
        let (mut net, client) = joined(runners, first);
        net.set_link(client, one_packet_in(6)).unwrap();
        net.run_ticks(600).unwrap();
        let bytes = bytes_per_second(&mut net, client, 2);
        (
            bytes,
            oldest_age(&net, client, &net.server().ids::<Runner>()),
        )
    });
    assert!(
        unlucky.0 < lucky.0 * 11 / 10 && unlucky.1 == lucky.1,
        "{unlucky:?} against {lucky:?}"
    );
}

#[test]
fn a_hitch_of_the_server_does_not_starve_a_client_of_large_steps() {
    #[derive(Input, Default)]
    struct Whim(u64, u32);
    #[predicted]
    struct Bot;
    #[identity]
    impl PredictedIdentity for Bot {
        type Input = Whim;

        fn server_simulate(&mut self, sim: &mut ServerSim) {
            sim.set_input(
                sim.id(),
                Whim(sim.random().u64(), sim.random().u64() as u32),
            );
        }
    }
    let bots = || {
        let game = noisy(0)
            .replication(Replication::Deterministic)
            .identity::<Bot>();
        game.on_start(|world| (0..200).for_each(|_| _ = world.spawn(Bot)))
    };
    for hitch in [100, 250] {
        let (mut net, client): (TestNet, _) = joined(bots, Link::default());
        net.run_frame(ms(hitch)).unwrap();
        net.run_ticks(60).unwrap();
        for _ in 0..300 {
            net.run_ticks(1).unwrap();
            assert!(
                age(&net, client, own::<Pawn>(net.client(client))) <= 5,
                "after {hitch} ms"
            );
        }
    }
}

/// Prints what a player gets on the links in the files that `TRACE_DOWN` and `TRACE_UP` name.
#[test]
#[ignore = "needs recorded traces"]
fn a_recorded_link() {
    let trace =
        |name| prediction::transport::Trace::from_file(std::env::var(name).unwrap()).unwrap();
    let link = Link::default()
        .rtt(ms(40))
        .trace_down(trace("TRACE_DOWN"))
        .trace_up(trace("TRACE_UP"));
    for noises in [100, 1000, 3000] {
        let (mut net, client) = joined(move || noisy(noises), link.clone());
        let (pawn, before) = (
            own::<Pawn>(net.client(client)),
            net.client(client).stats().bytes_received,
        );
        let mut ages = [Vec::new(), Vec::new()];
        for tick in 0..138 * 60 {
            net.client_mut(client).set_input(Keys {
                press: tick % 6 == 0,
            });
            net.run_ticks(1).unwrap();
            ages[0].push(age(&net, client, pawn) * 1000 / 60);
            ages[1].push(stats_of(&net, client).stalest.unwrap().1.as_millis() as u64);
        }
        let kilobits = (net.client(client).stats().bytes_received - before) * 8 / 138_000;
        net.settle().unwrap();
        let [own, stalest] = ages.map(|mut it| {
            it.sort_unstable();
            [50, 95].map(|percent| it[it.len() * percent / 100])
        });
        let presses = net.server().current::<Pawn>(pawn).unwrap().presses;
        println!(
            "{noises}: {kilobits} kbit/s, own {own:?} ms, stalest {stalest:?} ms, {presses} of 1380 presses"
        );
        assert_eq!(net.client(client).connection(), Connection::Connected);
    }
}
