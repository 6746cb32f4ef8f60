//! States and worlds that don't fit in a packet.

use prediction::transport::MAX_PACKET_BYTES;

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
