//! `SyncTest`, `TestNet` and `stats()`.

use std::sync::atomic::{AtomicU32, Ordering};

use prediction::prelude::*;
use prediction::testing::{Link, SyncTest, TestNet};
use prediction::{Desync, Error, Mismatch, Random, Replication, Stats};

use super::support::{Outcome, Runner, Stride, edit, join, ms, play_race, race, run_until, serve};

/// A state that depends on what no rollback restores.
#[predicted]
struct Leak {
    count: u32,
}

#[identity]
impl PredictedIdentity for Leak {
    fn simulate(&mut self, sim: &mut Sim) {
        self.count = sim.resource::<&AtomicU32>().fetch_add(1, Ordering::Relaxed);
    }
}

fn leaky(counter: &'static AtomicU32) -> Game {
    Game::new("leaky").identity::<Leak>().resource(counter).on_start(|world| {
        world.spawn(Leak { count: 0 });
    })
}

#[test]
fn sync_test_passes_a_sound_game_and_names_a_leak() -> Outcome {
    SyncTest::new(race)
        .players(2)
        .rollback_depth(4)
        .seed(3)
        .inputs(|_: u64, _: PlayerId, random: &mut Random| Stride(random.range(-3..=3)))
        .run_ticks(60)?;

    static COUNTER: AtomicU32 = AtomicU32::new(0);
    let Err(Error::Mismatch(found)) = SyncTest::new(|| leaky(&COUNTER)).run_ticks(60) else { panic!("no mismatch") };
    let found: Mismatch = *found;
    assert_eq!((found.type_name, &found.field[..]), ("Leak", "count"));
    assert!(found.first != found.second && found.tick <= 60);
    Ok(())
}

#[test]
fn a_deterministic_client_reports_a_desync() -> Outcome {
    static COUNTER: AtomicU32 = AtomicU32::new(0);
    let mut net = serve(|| leaky(&COUNTER).replication(Replication::Deterministic))?;
    let client = net.connect()?;
    run_until(&mut net, |net| net.client(client).stats().desyncs > 0)?;
    let desync: Desync = net.client(client).stats().last_desync.unwrap();
    assert!(desync.tick <= net.server().local_tick());
    assert!(desync.difference.is_none_or(|it: Mismatch| it.field == "count"));
    Ok(())
}

#[test]
fn stats_count_traffic_and_name_a_misprediction() -> Outcome {
    let mut net = TestNet::new(race, Link::default().rtt(ms(200)))?;
    let client = play_race(&mut net)?;
    let id = net.server().ids::<Runner>()[0];
    edit(&mut net, id, |it: &mut Runner| it.distance = -1)?;
    net.run_ticks(60)?;
    net.assert_converged();

    let (peer, player) = (net.client(client), net.client(client).local_player().unwrap());
    let stats: Stats = peer.stats();
    let wrong = stats.last_misprediction.unwrap();
    assert_eq!((wrong.identity, &wrong.field[..], &wrong.second[..]), (id, "distance", "-1"));
    let counts: [u64; 4] = [stats.ticks, stats.rollbacks, stats.replayed_ticks, stats.verified_ticks];
    let traffic: [u64; 4] = [stats.bytes_sent, stats.bytes_received, stats.packets_sent, stats.packets_received];
    assert!(counts.iter().chain(&traffic).all(|count| *count > 0));
    for round_trip in [stats.round_trip, peer.round_trip_of(player).unwrap(), net.server().round_trip_of(player).unwrap()] {
        assert!(ms(100) < round_trip && round_trip < ms(400));
    }
    assert_eq!(peer.lead(), peer.local_tick() - peer.verified_server_tick());
    assert!(peer.verified_tick_of(id).unwrap() <= peer.verified_server_tick());
    assert!((peer.view_tick() - peer.local_tick() as f64).abs() <= 1.0);

    let stats = net.server().stats();
    assert!(stats.inputs_in_time > stats.inputs_missed);
    assert_eq!([stats.bad_packets, stats.events_dropped], [0_u64; 2]);
    let by_type: Vec<(&'static str, u64)> = stats.bytes_by_type;
    assert!(by_type.iter().any(|&(name, bytes)| name == "Runner" && bytes > 0));
    Ok(())
}

#[test]
fn one_seed_gives_one_run() -> Outcome {
    let run = || -> Outcome<i32> {
        let mut net = TestNet::new(race, Link::default().loss(0.3).jitter(ms(40)).seed(5))?;
        let (client, _) = join(&mut net)?;
        for stride in 0..100 {
            net.client_mut(client).set_input(Stride(stride));
            net.run_ticks(1)?;
        }
        assert!(net.traffic(client).down_bytes > 0);
        Ok(net.server().current::<Runner>(net.server().ids::<Runner>()[0])?.distance)
    };
    assert_eq!(run()?, run()?);
    Ok(())
}
