//! Identities that a client works out are sent at their refresh rate, and it still converges.

use std::collections::BTreeSet;

use prediction::JoinRequest;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction_tests::support::net::{converges, edit, joined, ms, server, within};

use super::game::*;

fn sparse(noises: usize) -> Game {
    noisy(noises).refresh_rate_for::<Noise<0>>(4)
}

#[test]
fn each_is_sent_at_the_rate_and_the_load_is_even() {
    for send_rate in [60, 20] {
        let (mut net, client) = joined(move || sparse(600).send_rate(send_rate), Link::default());
        let ids = net.server().ids::<Noise<0>>();
        // Pushes must leave no lasting mark on the turns.
        for id in ids.iter().step_by(7) {
            edit(&mut net, *id, |it: &mut Noise<0>| it.value = 1);
            net.run_ticks(1).unwrap();
        }
        net.run_ticks(90).unwrap();
        let (mut arrivals, mut sizes, rollbacks) = (
            BTreeSet::new(),
            Vec::new(),
            net.client(client).stats().rollbacks,
        );
        for _ in 0..300 {
            let before = net.traffic(client).down_bytes;
            net.run_ticks(1).unwrap();
            sizes.push(net.traffic(client).down_bytes - before);
            arrivals.extend(
                ids.iter()
                    .map(|id| (*id, net.client(client).verified_tick_of(*id))),
            );
        }
        assert!(
            (20 * 600..=21 * 600).contains(&arrivals.len()),
            "{}",
            arrivals.len()
        );
        let mean = sizes.iter().sum::<u64>() / (5 * u64::from(send_rate));
        assert!(mean * u64::from(send_rate) < 4 * 600 * 12, "{mean} bytes");
        assert!(sizes.iter().all(|it| *it < mean * 3 / 2), "{sizes:?}");
        assert_eq!(net.client(client).stats().rollbacks, rollbacks);
    }
}

#[test]
fn those_that_a_client_does_not_predict_are_sent_in_every_tick() {
    use PredictionPolicy::{FullPrediction, PredictedIfOwned, ServerRelay, SoftCorrection};
    let (mut net, client) = joined(|| sparse(100), Link::default());
    let id = net.server().ids::<Noise<0>>()[50];
    for policy in [
        ServerRelay,
        SoftCorrection,
        PredictedIfOwned,
        FullPrediction,
    ] {
        server(&mut net, |world| world.set_policy(id, policy));
        within(&mut net, 5, |net| {
            net.client(client).policy_of(id) == Some(policy)
        });
        let ages = (0..60).map(|_| net.run_ticks(1).map(|()| age(&net, client, id)).unwrap());
        assert_eq!(ages.max() > Some(4), policy == FullPrediction, "{policy:?}");
    }
    converges(&mut net);
}

#[test]
fn hiding_showing_spawning_and_despawning_arrive_at_once() {
    let (mut net, client) = joined(|| sparse(100), Link::default());
    let player = net.client(client).local_player().unwrap();
    let has = |id, wanted| {
        move |net: &TestNet| net.client(client).current::<Noise<0>>(id).is_ok() == wanted
    };
    for id in net.server().ids::<Noise<0>>().into_iter().step_by(9) {
        server(&mut net, |world| world.hide_from(id, player));
        within(&mut net, 5, has(id, false));
        server(&mut net, |world| world.reset_visibility(id, player));
        within(&mut net, 5, has(id, true));
        let new = server(&mut net, |world| world.spawn(Noise::<0>::default()).id());
        within(&mut net, 5, has(new, true));
        server(&mut net, |world| world.despawn(id));
        within(&mut net, 5, has(id, false));
    }
    converges(&mut net);
}

#[test]
fn what_is_hidden_leaves_no_trace_in_the_packets() {
    let traffic = |pushes: bool| {
        let (mut net, client) = joined(|| sparse(100), Link::default());
        let id = server(&mut net, |world| {
            world.spawn(Noise::<0>::default()).hidden().id()
        });
        for tick in 0..120 {
            server(&mut net, |world| match tick {
                0..100 if pushes => world.get_mut::<Noise<0>>(id).unwrap().value = tick,
                100 if pushes => world.despawn(id),
                _ => {}
            });
            net.run_ticks(1).unwrap();
        }
        net.traffic(client).down_bytes
    };
    assert_eq!(traffic(true), traffic(false));
}

/// Each takes on a little of the next one's state, so that an error goes round.
#[predicted]
struct Gossip(u64);

/// The tick in which this peer goes wrong.
struct Slip(u64);

#[identity]
impl PredictedIdentity for Gossip {
    fn simulate(&mut self, sim: &mut Sim) {
        let others = sim
            .others::<Self>()
            .fold(0_u64, |sum, it| sum.wrapping_add(it.0));
        self.0 = self.0.rotate_left(3)
            ^ others
            ^ sim.random().u64()
            ^ u64::from(sim.tick() == sim.resource::<Slip>().0);
    }
}

fn gossips(slip: u64) -> Game {
    let game = Game::new("gossip")
        .resource(Slip(slip))
        .refresh_rate_for::<Gossip>(4);
    game.on_start(|world| (0..60).for_each(|value| _ = world.spawn(Gossip(value))))
}

#[test]
fn an_error_that_identities_pass_around_is_named_and_ends() {
    let mut net = TestNet::new(|| gossips(0), Link::default()).unwrap();
    let client = net
        .connect_with(gossips(200), JoinRequest::default())
        .unwrap();
    net.run_ticks(60).unwrap();
    assert!(bytes_per_second(&mut net, client, 2) < 6000);
    net.run_ticks(60).unwrap();
    let wrong = net.client(client).stats().last_misprediction.unwrap();
    assert!(wrong.to_string().contains("Gossip"), "{wrong}");
    net.assert_converged();
}

#[test]
fn a_cause_among_identities_that_all_depend_on_each_other_costs_a_round_trip() {
    for link in [Link::default(), Link::default().jitter(ms(30)).loss(0.2)] {
        let (mut net, client) = joined(|| gossips(0), link);
        let usual = bytes_per_second(&mut net, client, 2);
        let id = net.server().ids::<Gossip>()[30];
        edit(&mut net, id, |it: &mut Gossip| it.0 = 7);
        net.run_ticks(20).unwrap();
        net.assert_converged();
        assert!(bytes_per_second(&mut net, client, 2) < usual * 12 / 10);
    }
}

#[test]
fn stalls_outages_and_slow_joins_leave_no_error_and_no_cost() {
    for (ticks, is_outage) in [
        (12, false),
        (40, false),
        (200, false),
        (40, true),
        (300, true),
    ] {
        let (mut net, client) = joined(|| sparse(600), one_packet_in(10));
        net.run_ticks(120).unwrap();
        let (usual, rollbacks) = (
            bytes_per_second(&mut net, client, 1),
            net.client(client).stats().rollbacks,
        );
        match is_outage {
            true => net.set_link(client, Link::default().loss(1.0)).unwrap(),
            false => net.set_clock_speed(client, 0.0),
        }
        net.run_ticks(ticks).unwrap();
        net.set_link(client, one_packet_in(10)).unwrap();
        net.set_clock_speed(client, 1.0);
        net.run_ticks(90).unwrap();
        net.assert_converged();
        if ticks == 12 {
            assert_eq!(net.client(client).stats().rollbacks, rollbacks);
        }
        net.run_ticks(120).unwrap();
        assert!(
            bytes_per_second(&mut net, client, 1) < usual * 11 / 10,
            "{ticks}, {is_outage}"
        );
    }
}

#[predicted]
struct Fountain;

#[predicted]
struct Drop(Vec3, u64);

#[identity]
impl PredictedIdentity for Fountain {
    fn simulate(&mut self, sim: &mut Sim) {
        for _ in 0..5 {
            sim.spawn(Drop(Vec3::splat(sim.random().f32()), sim.tick() + 10));
        }
    }
}

#[identity]
impl PredictedIdentity for Drop {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.tick() == self.1 {
            sim.despawn(sim.id());
        }
    }
}

#[test]
fn what_an_untouched_identity_spawns_for_less_than_a_period_is_hardly_sent() {
    let game = || {
        Game::new("fountain")
            .identity::<Fountain>()
            .refresh_rate_for::<Drop>(2)
            .on_start(|world| _ = world.spawn(Fountain))
    };
    let (mut net, client) = joined(game, Link::default());
    let rollbacks = net.client(client).stats().rollbacks;
    let [early, _, late] = [5, 60, 5].map(|seconds| bytes_per_second(&mut net, client, seconds));
    // Sending each once would take over 5,000.
    assert!(
        early < 2500 && late < early * 11 / 10,
        "{early}, then {late}"
    );
    assert_eq!(net.client(client).stats().rollbacks, rollbacks);
    net.assert_converged();
}

#[test]
fn it_changes_nothing_in_deterministic_mode() {
    let bytes = [noisy as fn(usize) -> Game, sparse].map(|game| {
        let (mut net, client) = joined(move || game(50).replication(MODES[1]), Link::default());
        converges(&mut net);
        bytes_per_second(&mut net, client, 1)
    });
    assert_eq!(bytes[0], bytes[1]);
}

#[test]
fn a_joiner_comes_to_foresee_spawns_that_its_budget_could_never_carry() {
    #[predicted]
    struct Spark(u64, u64);
    #[identity]
    impl PredictedIdentity for Spark {
        fn simulate(&mut self, sim: &mut Sim) {
            if sim.tick() >= self.1 {
                sim.despawn(sim.id());
            }
        }
    }
    #[predicted]
    struct Anvil;
    #[identity]
    impl PredictedIdentity for Anvil {
        fn simulate(&mut self, sim: &mut Sim) {
            for _ in 0..20 {
                let spark = Spark(sim.random().u64(), sim.tick() + 10);
                sim.spawn(spark);
            }
        }
    }
    let game = || {
        let game = Game::new("forge")
            .identity::<Anvil>()
            .refresh_rate_for::<Spark>(1);
        game.bandwidth(30_000)
            .on_start(|world| _ = world.spawn(Anvil))
    };
    let mut net = TestNet::new(game, Link::default()).unwrap();
    net.run_ticks(300).unwrap();
    let client = net.connect().unwrap();
    net.run_ticks(120).unwrap();
    let bytes = bytes_per_second(&mut net, client, 2);
    assert!(bytes < 20_000, "{bytes}");
    net.assert_converged();
}
