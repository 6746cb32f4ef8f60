//! States and worlds that don't fit in a packet.

use prediction::Replication;
use prediction::transport::{MAX_PACKET_BYTES, Trace};

use crate::game::*;

#[predicted]
#[derive(Clone, Debug, PartialEq)]
struct Blob(String);

#[identity]
impl PredictedIdentity for Blob {}

fn blob(len: usize, random: &mut Random) -> Blob {
    Blob(
        (0..len)
            .map(|_| char::from(random.range(32..127_u8)))
            .collect(),
    )
}

fn blobs() -> Game {
    game().identity::<Blob>()
}

#[track_caller]
fn assert_packets_fit(net: &TestNet, client: ClientId) {
    assert!(net.traffic(client).largest_packet <= MAX_PACKET_BYTES as u64);
    assert_eq!(
        net.client(client).stats().bad_packets + net.server().stats().bad_packets,
        0
    );
}

#[test]
fn states_of_every_size_around_a_packet_arrive() {
    for packets in [2, 32] {
        let (mut net, client) = joined(
            move || blobs().max_packets_per_tick(packets),
            Link::default(),
        );
        let mut random = Random::from_seed(6);
        for len in 950..=MAX_PACKET_BYTES + 20 {
            let state = blob(len, &mut random);
            let id = spawn(&mut net, state.clone());
            within(&mut net, 3 * ROUND_TRIP, |net| {
                net.client(client).current(id) == Ok(&state)
            });
            net.server_mut()
                .with_world(|world| world.despawn(id))
                .unwrap();
        }
        assert_eq!(net.server().stats().inputs_missed, 0);
        assert_packets_fit(&net, client);
        converges(&mut net);
    }
}

#[test]
fn a_state_of_64_kb_applies_whole_under_loss_while_the_game_goes_on() {
    let (mut net, client) = joined(blobs, Link::default().loss(0.1).seed(6));
    let mut random = Random::from_seed(6);
    let (id, pawn) = (
        spawn(&mut net, Blob(String::new())),
        own::<Pawn>(net.client(client)),
    );
    net.run_ticks(30).unwrap();
    for _ in 0..3 {
        let old = net.server().current::<Blob>(id).unwrap().clone();
        let (new, missed) = (
            blob(65_536, &mut random),
            net.server().stats().inputs_missed,
        );
        edit(&mut net, id, |state| *state = new.clone());
        within(&mut net, 120, |net| {
            let held = net.client(client).current::<Blob>(id).unwrap();
            assert!(*held == old || *held == new);
            let verified = net.client(client).verified::<Pawn>(pawn).unwrap();
            assert!(verified.at + 2 * ROUND_TRIP > net.server().local_tick());
            *held == new
        });
        assert!(net.server().stats().inputs_missed - missed <= 2);
        net.run_ticks(60).unwrap();
    }
    converges(&mut net);
    let before = net.traffic(client).down_bytes;
    edit(&mut net, id, |state: &mut Blob| state.0.push('!'));
    converges(&mut net);
    assert!(
        net.traffic(client).down_bytes - before < 8000,
        "it was sent whole again"
    );
    assert_packets_fit(&net, client);
}

#[test]
fn a_state_beyond_256_kb_is_an_error_that_names_it() {
    let (mut net, _) = joined(blobs, Link::default());
    spawn(&mut net, blob(1 << 18, &mut Random::from_seed(1)));
    assert_names(
        net.run_ticks(1).unwrap_err(),
        &["Blob", "262144", "split it"],
    );
}

#[test]
fn a_client_joins_5000_identities_at_10_percent_loss_while_inputs_flow() {
    let crowded = || {
        game().on_start(|world| {
            for _ in 0..5000 {
                world.spawn(Rock(world.random().u64() as u32));
            }
        })
    };
    let mut net = TestNet::new(crowded, Link::default().loss(0.1).seed(6)).unwrap();
    let client = net
        .start_connecting(crowded(), JoinRequest::default())
        .unwrap();
    net.client_mut(client).set_input(Controls::push(1.0));
    within(&mut net, 120, |net| {
        net.client(client).connection() == Connection::Connected
    });
    assert_eq!(net.client(client).ids::<Rock>(), net.server().ids::<Rock>());
    net.run_ticks(60).unwrap();
    let stats = net.server().stats();
    assert!(
        stats.inputs_in_time >= 50 && stats.inputs_missed <= 3,
        "{stats:?}"
    );
    assert!(server_pawn(&net, client).x >= 50.0);
    assert_packets_fit(&net, client);
    converges(&mut net);
}

#[test]
fn a_world_beyond_the_packet_budget_takes_turns_and_the_own_pawn_goes_first() {
    let (mut net, client) = joined(|| noisy_game(1000).max_packets_per_tick(3), Link::default());
    let (pawn, before) = (
        own::<Pawn>(net.client(client)),
        net.traffic(client).down_packets,
    );
    for _ in 0..60 {
        net.run_ticks(1).unwrap();
        let client = net.client(client);
        let newest = client.verified_server_tick();
        assert_eq!(client.verified::<Pawn>(pawn).unwrap().at, newest);
        for id in client.ids::<Noise>() {
            assert!(client.verified::<Noise>(id).unwrap().at + 6 > newest);
        }
    }
    assert_eq!(net.traffic(client).down_packets - before, 3 * 60);
    converges(&mut net);
}

#[test]
fn a_level_that_takes_longer_to_send_than_baselines_last_is_sent_once() {
    // Many that queue behind each other, and one that is slow by itself.
    for (count, len) in [(60, 8000), (1, 250_000)] {
        let level = move || {
            blobs().tick_rate(30).on_start(move |world| {
                let mut random = Random::from_seed(1);
                (0..count).for_each(|_| _ = world.spawn(blob(len, &mut random)));
            })
        };
        // 500 kbit/s.
        let thin = Link::default().trace_down(Trace::from_bytes(b"24\n").unwrap());
        let mut net = TestNet::new(level, thin).unwrap();
        let client = net
            .start_connecting(level(), JoinRequest::default())
            .unwrap();
        within(&mut net, 30 * 30, |net| {
            net.client(client).connection() == Connection::Connected
        });
        assert!(net.server().local_tick() > 4 * 30);
        net.run_ticks(60).unwrap();
        let before = net.server().stats().bytes_sent;
        net.run_ticks(200).unwrap();
        let idle = (net.server().stats().bytes_sent - before) / 200;
        assert!(idle < 40, "{idle} bytes a tick");
        assert_packets_fit(&net, client);
        converges(&mut net);
    }
}

#[test]
fn a_stream_of_events_or_steps_starves_no_large_state_or_snapshot() {
    #[derive(Predicted)]
    struct Chatter([u64; 8]);
    #[derive(Input, Default)]
    struct Whim([u64; 8]);
    #[predicted]
    struct Talker;
    #[identity]
    impl PredictedIdentity for Talker {
        type Input = Whim;

        fn server_simulate(&mut self, sim: &mut ServerSim) {
            let mut random = sim.random();
            let words = [0; 8].map(|_| random.u64());
            sim.set_input(sim.id(), Whim(words));
            sim.emit(Chatter(words));
        }
    }
    for mode in [Replication::State, Replication::Deterministic] {
        let level = move || {
            let game = blobs().identity::<Talker>().event::<Chatter>();
            let game = game.replication(mode).send_rate(15).max_packets_per_tick(2);
            game.on_start(|world| {
                world.spawn(Talker);
                world.spawn(blob(6000, &mut Random::from_seed(1)));
            })
        };
        let mut net = TestNet::new(level, Link::default()).unwrap();
        let client = net
            .start_connecting(level(), JoinRequest::default())
            .unwrap();
        within(&mut net, 300, |net| {
            net.client(client).connection() == Connection::Connected
        });
    }
}

#[test]
fn large_states_that_keep_changing_take_turns() {
    let (mut net, client) = joined(blobs, Link::default());
    let mut random = Random::from_seed(2);
    let ids: Vec<_> = (0..160)
        .map(|_| spawn(&mut net, Blob(String::new())))
        .collect();
    for _ in 0..10 {
        for id in &ids {
            edit(&mut net, *id, |state| *state = blob(1200, &mut random));
        }
        net.run_ticks(6).unwrap();
    }
    let has_arrived = |id: &&IdentityId| net.client(client).current::<Blob>(**id).is_ok();
    assert_eq!(ids.iter().filter(has_arrived).count(), ids.len());
}
