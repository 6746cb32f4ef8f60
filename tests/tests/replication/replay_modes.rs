//! Replaying only on a mismatch gives the states that always replaying gives.

use prediction::Replay;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::game::{
    Connection, Controls, Duration, Game, IdentityId, JoinRequest, Link, Noise, Pawn,
    PredictedIdentity, PredictionManager, Random, Rock, Shot, TestNet, ms, noisy_game,
};

#[derive(Clone, Debug)]
struct Case {
    seed: u64,
    clients: usize,
    link: Link,
    frames_per_second: u32,
    /// The chance that a player changes the input in a render frame.
    fidget: f32,
}

fn cases() -> impl Strategy<Value = Case> {
    let link = (0..300_u64, 0..60_u64, 0.0..0.3, 0.0..0.2, 0.0..0.3);
    let rates = prop::sample::select(vec![25, 60, 144]);
    let fidget = prop::sample::select(vec![0.01, 0.1, 1.0]);
    (any::<u64>(), 2..=4_usize, link, rates, fidget).prop_map(
        |(
            seed,
            clients,
            (rtt, jitter, loss, duplication, reordering),
            frames_per_second,
            fidget,
        )| {
            let link = Link::default()
                .rtt(ms(rtt))
                .jitter(ms(jitter))
                .loss(loss)
                .seed(seed);
            let link = link.duplication(duplication).reordering(reordering);
            Case {
                seed,
                clients,
                link,
                frames_per_second,
                fidget,
            }
        },
    )
}

fn states<T: PredictedIdentity + Clone>(manager: &PredictionManager) -> Vec<(IdentityId, T)> {
    let state = |id| (id, manager.current::<T>(id).unwrap().clone());
    manager.ids::<T>().into_iter().map(state).collect()
}

/// Does what no client can foresee.
fn meddle(net: &mut TestNet, random: &mut Random) {
    let meddling = net.server_mut().with_world(|world| {
        let (noises, rocks) = (world.ids::<Noise>(), world.ids::<Rock>());
        match random.range(0..100_u32) {
            0 => _ = world.spawn(Rock(1)),
            1 => rocks.into_iter().take(1).for_each(|id| world.despawn(id)),
            2 => _ = world.spawn(Shot { fuse: 5 }),
            3 => {
                let id = noises[random.range(0..noises.len() as u32) as usize];
                world.get_mut::<Noise>(id).unwrap().value = 0;
            }
            _ => {}
        }
    });
    meddling.unwrap();
}

/// Gives the replays of each mode.
fn compare(case: &Case, noises: usize) -> Result<[u64; 2], TestCaseError> {
    let mut runs = [Replay::OnMismatch, Replay::Always].map(|replay| {
        let game = move || -> Game { noisy_game(noises).replay(replay) };
        let mut net = TestNet::new(game, case.link.clone()).unwrap();
        let join = |_| {
            net.start_connecting(game(), JoinRequest::default())
                .unwrap()
        };
        let clients: Vec<_> = (0..case.clients).map(join).collect();
        (net, clients, Random::from_seed(case.seed))
    });
    for frame in 0..4 * case.frames_per_second {
        for (net, clients, random) in &mut runs {
            for client in clients.iter() {
                if random.chance(case.fidget) {
                    net.client_mut(*client).set_input(Controls::random(random));
                }
            }
            meddle(net, random);
            net.run_frame(Duration::from_secs(1) / case.frames_per_second)
                .unwrap();
        }
        for index in 0..case.clients {
            let both = runs
                .each_ref()
                .map(|(net, clients, _)| net.client(clients[index]));
            let [lazy, eager] = both.map(|it| {
                let pawns = states::<Pawn>(it);
                let bits: Vec<_> = pawns.iter().map(|(_, pawn)| pawn.x.to_bits()).collect();
                (
                    it.local_tick(),
                    pawns,
                    bits,
                    states::<Shot>(it),
                    states::<Rock>(it),
                )
            });
            prop_assert_eq!(lazy, eager, "frame {}, client {}", frame, index);
            let [lazy, eager] = both.map(states::<Noise>);
            prop_assert!(lazy == eager, "noise in frame {frame}, client {index}");
        }
    }
    Ok(runs.map(|(net, clients, _)| {
        assert_eq!(net.client(clients[0]).connection(), Connection::Connected);
        net.client(clients[0]).stats().rollbacks
    }))
}

fn check(count: u32, noises: usize) {
    let config = Config {
        cases: count,
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    };
    let rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let totals = std::cell::Cell::new([0; 2]);
    let result = TestRunner::new_with_rng(config, rng).run(&cases(), |case| {
        let (replays, [lazy, eager]) = (compare(&case, noises)?, totals.get());
        totals.set([lazy + replays[0], eager + replays[1]]);
        Ok(())
    });
    result.unwrap();
    let [lazy, eager] = totals.get();
    assert!(
        0 < lazy && lazy < eager * 3 / 4,
        "{lazy} and {eager} replays"
    );
}

#[test]
fn both_modes_give_the_same_bits_in_every_render_frame() {
    check(64, 3);
}

#[test]
fn both_modes_give_the_same_bits_when_server_frames_take_several_packets() {
    check(16, 300);
}
