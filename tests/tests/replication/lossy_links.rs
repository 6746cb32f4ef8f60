//! Loss, duplicates, reordering, bursts and outages.

use std::collections::BTreeMap;

use crate::game::*;

/// Plays at random, and checks each verified state against the server's at that tick.
fn play_and_audit(
    net: &mut TestNet,
    clients: &[ClientId],
    ticks: u64,
    longest_stall: u64,
    seed: u64,
) {
    let mut random = Random::from_seed(seed);
    let (mut pawns, mut noises, mut newest) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    let start = net.server().local_tick();
    for _ in 0..ticks {
        play(net, clients, &mut random);
        let (server, now) = (net.server(), net.server().local_tick());
        for id in server.ids::<Pawn>() {
            pawns.insert((id, now), server.current::<Pawn>(id).unwrap().clone());
        }
        for id in server.ids::<Noise>() {
            noises.insert((id, now), server.current::<Noise>(id).unwrap().clone());
        }
        for &name in clients {
            let client = net.client(name);
            let mut advance = |id, at| {
                let previous = newest.insert((name, id), at).unwrap_or(0);
                assert!(previous <= at, "seed {seed}: back from {previous} to {at}");
                assert!(
                    at.max(start) + longest_stall >= now,
                    "seed {seed}: at {at} of {now}"
                );
                at > start
            };
            for id in server.ids::<Pawn>() {
                if let Ok(pawn) = client.verified::<Pawn>(id)
                    && advance(id, pawn.at)
                {
                    assert_eq!(*pawn, pawns[&(id, pawn.at)], "seed {seed}");
                }
            }
            for id in server.ids::<Noise>() {
                let noise = client.verified::<Noise>(id).unwrap();
                if advance(id, noise.at) {
                    assert_eq!(*noise, noises[&(id, noise.at)], "seed {seed}");
                }
            }
        }
    }
    for manager in clients
        .iter()
        .map(|it| net.client(*it))
        .chain([net.server()])
    {
        assert_eq!(manager.stats().bad_packets, 0, "seed {seed}");
    }
    net.settle().unwrap();
    if let Err(error) = net.check_converged() {
        panic!("seed {seed}: {error}");
    }
}

fn audit(link: Link, noises: usize, ticks: u64, longest_stall: u64, seed: u64) {
    let mut net = TestNet::new(move || noisy_game(noises), link.seed(seed)).unwrap();
    let clients = [0, 1, 2].map(|_| {
        net.connect()
            .unwrap_or_else(|it| panic!("seed {seed}: {it}"))
    });
    play_and_audit(&mut net, &clients, ticks, longest_stall, seed);
}

#[test]
fn reordered_and_duplicated_packets_never_take_a_verified_value_back() {
    for noises in [2, 300] {
        audit(
            Link::default().reordering(0.3).duplication(0.1),
            noises,
            600,
            12,
            4,
        );
    }
}

#[test]
fn bursts_of_server_frames_and_lost_acknowledgements_cause_no_stall() {
    for noises in [2, 300] {
        audit(
            Link::default().burst(3 * TICK).loss_up(0.3),
            noises,
            600,
            6,
            5,
        );
    }
}

#[test]
fn a_soak_on_a_terrible_link_converges() {
    for seed in 0..8 {
        // A failed test shows what it printed.
        println!("seed {seed}");
        let link = Link::default()
            .rtt(ms(1000))
            .jitter(ms(30))
            .loss(0.25)
            .duplication(0.25);
        audit(link, if seed == 0 { 150 } else { 3 }, 1200, 60, seed);
    }
}

#[test]
fn most_of_a_ten_packet_server_frame_arrives_at_10_percent_loss_and_its_size_stays_bounded() {
    let per_tick = |loss| {
        let (mut net, client) = joined(|| noisy_game(1100), Link::default().loss(loss).seed(2));
        let (ids, before) = (net.server().ids::<Noise>(), net.traffic(client));
        let (mut fresh, mut most_packets) = (0, 0);
        for _ in 0..300 {
            let packets = net.traffic(client).down_packets;
            net.run_ticks(1).unwrap();
            most_packets = most_packets.max(net.traffic(client).down_packets - packets);
            let due = net.server().local_tick() - ROUND_TRIP / 2;
            let at =
                |id: &&IdentityId| net.client(client).verified::<Noise>(**id).unwrap().at >= due;
            fresh += ids.iter().filter(at).count();
        }
        let bytes = (net.traffic(client).down_bytes - before.down_bytes) / 300;
        converges(&mut net);
        (
            fresh as f64 / (300.0 * ids.len() as f64),
            most_packets,
            bytes,
        )
    };
    let (clean, lossy) = (per_tick(0.0), per_tick(0.1));
    println!("share that arrives, most packets, mean bytes: clean {clean:?}, lossy {lossy:?}");
    assert_eq!((clean.0, clean.1), (1.0, 10));
    assert!(lossy.0 >= 0.85 && lossy.1 <= 13 && lossy.2 <= clean.2 * 5 / 4);
}

#[test]
fn a_client_that_stops_acknowledging_gets_less_traffic() {
    let (mut net, client) = joined(|| noisy_game(300), Link::default());
    let second = |net: &mut TestNet| {
        let before = net.traffic(client).down_bytes;
        net.run_ticks(60).unwrap();
        net.traffic(client).down_bytes - before
    };
    let usual = second(&mut net);
    net.set_link(client, Link::default().loss_up(1.0)).unwrap();
    assert!(second(&mut net) < usual);
    assert!(second(&mut net) < usual / 100);
    converges(&mut net);
    assert!(second(&mut net).abs_diff(usual) < usual / 10);
}

#[test]
fn an_outage_short_of_the_timeout_heals() {
    let link = Link::default;
    for ticks in [20, 100, 300, 570] {
        for outage in [link().loss(1.0), link().loss_up(1.0), link().loss_down(1.0)] {
            println!("{ticks} ticks of {outage:?}");
            let (mut net, client) = joined(|| noisy_game(200), link());
            let doomed = spawn(&mut net, Rock(1));
            net.run_ticks(20).unwrap();
            net.set_link(client, outage).unwrap();
            net.server_mut()
                .with_world(|world| world.despawn(doomed))
                .unwrap();
            let born = spawn(&mut net, Rock(2));
            net.run_ticks(ticks).unwrap();
            net.set_link(client, link()).unwrap();
            net.run_ticks(60).unwrap();
            assert_eq!(net.client(client).ids::<Rock>(), [born]);
            assert!(
                net.client(client).lead() <= 2 * ROUND_TRIP,
                "{}",
                net.client(client).lead()
            );
            net.client_mut(client).set_input(Controls::JUMP);
            within(&mut net, 2 * ROUND_TRIP, |net| {
                server_pawn(net, client).jumps == 1
            });
            converges(&mut net);
        }
    }
}
