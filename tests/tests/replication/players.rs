//! Hosts, joining, leaving and returning.

use std::sync::{Arc, Mutex};

use prediction::Ticket;
use prediction_tests::support::tap::Pair;

use crate::game::*;

type Leaves = Arc<Mutex<Vec<(PlayerId, DisconnectReason)>>>;

/// Records each `on_leave`, in which the pawn must still exist.
fn watched(game: fn() -> Game, link: Link) -> (TestNet, ClientId, Leaves) {
    let leaves = Leaves::default();
    let log = leaves.clone();
    let game = move || {
        let log = log.clone();
        game().on_leave(move |world, leave| {
            let mut pawns = world.ids::<Pawn>().into_iter();
            assert!(pawns.any(|id| world.owner_of(id) == Some(leave.player())));
            log.lock()
                .unwrap()
                .push((leave.player(), leave.reason().clone()));
        })
    };
    let (net, client) = joined(game, link);
    (net, client, leaves)
}

#[track_caller]
fn assert_left(net: &TestNet, client: ClientId, leaves: &Leaves, reason: DisconnectReason) {
    let client = net.client(client);
    assert_eq!(
        client.connection(),
        Connection::Disconnected(reason.clone())
    );
    assert_eq!(
        *leaves.lock().unwrap(),
        [(client.local_player().unwrap(), reason)]
    );
    assert_eq!(client.view::<Pawn>().count(), 0);
}

fn lossy() -> Link {
    Link::default().loss(0.25).seed(8)
}

#[test]
fn a_host_plays_at_once_and_clients_see_it() {
    let mut net = TestNet::hosted(game, Link::default()).unwrap();
    let pawn = own::<Pawn>(net.server());
    net.server_mut().set_input(Controls::JUMP);
    net.run_ticks(1).unwrap();
    assert_eq!(net.server().current::<Pawn>(pawn).unwrap().jumps, 1);
    let client = net.connect().unwrap();
    converges(&mut net);
    assert_eq!(net.client(client).current::<Pawn>(pawn).unwrap().jumps, 1);
    assert_ne!(
        net.client(client).local_player(),
        net.server().local_player()
    );
    assert_eq!(
        (net.server().stats().rollbacks, net.server().lead()),
        (0, 0)
    );
    assert_eq!(
        TestNet::new(game, Link::default())
            .unwrap()
            .server()
            .local_player(),
        None
    );
}

#[predicted]
struct Marker;

#[identity]
impl PredictedIdentity for Marker {}

#[test]
fn a_late_joiner_sees_still_and_empty_identities_on_its_first_render_frame() {
    let furnished = || {
        noisy_game(1).identity::<Marker>().on_start(|world| {
            world.spawn(Rock(7));
            world.spawn(Marker);
        })
    };
    let mut net = TestNet::new(furnished, Link::default()).unwrap();
    net.run_ticks(10_000).unwrap();
    let client = net.connect().unwrap();
    let rocks: Vec<_> = net
        .client(client)
        .view::<Rock>()
        .map(|rock| rock.0)
        .collect();
    assert_eq!(
        (rocks, net.client(client).view::<Marker>().count()),
        (vec![7], 1)
    );
    assert!(net.client(client).view::<Noise>().next().unwrap().at > 10_000);
    converges(&mut net);
}

#[test]
fn on_join_sees_the_payload_and_its_rejection_reaches_the_client() {
    let guarded = || {
        game().on_join(|world, join| {
            world.spawn(Rock(join.payload().len() as u32));
            if !join.payload().starts_with(b"friend") {
                join.reject("speak, friend");
            }
        })
    };
    let mut net = TestNet::new(guarded, lossy()).unwrap();
    assert_eq!(
        refusal(net.connect()),
        DisconnectReason::Rejected("speak, friend".into())
    );
    assert!(net.server().ids::<Pawn>().is_empty() && net.server().ids::<Rock>().is_empty());
    let mut payload = b"friend".to_vec();
    payload.resize(4096, 0);
    let client = net
        .connect_with(guarded(), JoinRequest::default().payload(payload))
        .unwrap();
    let rock = net.server().ids::<Rock>()[0];
    assert_eq!(net.client(client).current(rock), Ok(&Rock(4096)));
    let players = net
        .server_mut()
        .with_world(|world| world.players())
        .unwrap();
    assert_eq!(players, [net.client(client).local_player().unwrap()]);
}

#[test]
fn a_full_server_says_so_until_someone_leaves() {
    let mut net = TestNet::hosted(|| game().max_players(2), lossy()).unwrap();
    let first = net.connect().unwrap();
    assert_eq!(refusal(net.connect()), DisconnectReason::Full);
    net.disconnect(first);
    net.connect().unwrap();
}

#[test]
fn leaving_despawns_what_the_player_owns() {
    let (mut net, client, leaves) = watched(game, Link::default());
    let other = net.connect().unwrap();
    net.client_mut(client).disconnect();
    net.run_ticks(2 * ROUND_TRIP).unwrap();
    assert_left(&net, client, &leaves, DisconnectReason::Left);
    assert_eq!(
        net.client(other).ids::<Pawn>(),
        [own::<Pawn>(net.client(other))]
    );
}

#[test]
fn silence_times_out_on_both_sides() {
    let (mut net, client, leaves) = watched(|| game().timeout(ms(2000)), Link::default());
    net.set_link(client, Link::default().loss(1.0)).unwrap();
    net.run_ticks(115).unwrap();
    assert_eq!(net.client(client).connection(), Connection::Connected);
    assert!(leaves.lock().unwrap().is_empty());
    net.run_ticks(15).unwrap();
    assert_left(&net, client, &leaves, DisconnectReason::TimedOut);
}

#[test]
fn a_client_frozen_beyond_the_timeout_learns_that_it_timed_out() {
    let (mut net, client, leaves) = watched(game, Link::default());
    net.set_clock_speed(client, 0.0);
    net.run_ticks(700).unwrap();
    net.set_clock_speed(client, 1.0);
    net.run_ticks(1).unwrap();
    assert_left(&net, client, &leaves, DisconnectReason::TimedOut);
}

#[test]
fn a_kicked_client_learns_why_despite_loss() {
    let (mut net, client, leaves) = watched(game, lossy());
    let player = net.client(client).local_player().unwrap();
    net.server_mut()
        .with_world(|world| world.kick(player, "idle"))
        .unwrap();
    net.run_ticks(30).unwrap();
    assert_left(
        &net,
        client,
        &leaves,
        DisconnectReason::Kicked("idle".into()),
    );
    assert!(net.server().ids::<Pawn>().is_empty());
}

#[test]
fn clients_learn_of_a_shutdown() {
    let (mut net, client, leaves) = watched(game, lossy());
    net.server_mut().disconnect();
    net.run_ticks(30).unwrap();
    assert_left(&net, client, &leaves, DisconnectReason::ServerClosed);
    assert_eq!(refusal(net.connect()), DisconnectReason::ServerClosed);
}

#[test]
fn a_kept_pawn_stops_when_its_player_leaves_holding_a_key() {
    for says_goodbye in [true, false] {
        let (mut net, client) = joined(keeping_game, Link::default());
        let pawn = own::<Pawn>(net.client(client));
        net.client_mut(client).set_input(Controls::push(1.0));
        net.run_ticks(30).unwrap();
        if says_goodbye {
            net.disconnect(client);
        } else {
            net.set_clock_speed(client, 0.0);
        }
        net.run_ticks(ROUND_TRIP + 15).unwrap();
        let x = net.server().current::<Pawn>(pawn).unwrap().x;
        net.run_ticks(700).unwrap();
        assert!(x >= 30.0 && net.server().current::<Pawn>(pawn).unwrap().x == x);
    }
}

#[test]
fn a_player_returns_to_the_same_pawn_and_an_old_packet_does_nothing() {
    let mut pair = Pair::new(keeping_game, Link::default());
    pair.run(60);
    let (pawn, player) = (own::<Pawn>(&pair.client), pair.client.local_player());
    pair.client.set_input(Controls::JUMP);
    pair.run(4);
    let old_packet = pair.at_server.last();
    pair.client.disconnect();
    pair.run(20 * 60);
    let jumps = |pair: &Pair| pair.server.current::<Pawn>(pawn).unwrap().jumps;
    assert_eq!(jumps(&pair), 1);

    let ticket = Ticket::from_bytes(pair.client.ticket().unwrap().to_bytes());
    let request = JoinRequest::default().returning(ticket);
    pair.client =
        PredictionManager::client_with(keeping_game(), pair.network.connect(), request).unwrap();
    for _ in 0..60 {
        if pair.client.verified_server_tick() == 0 {
            pair.run(1);
        }
    }
    assert_eq!(
        (pair.client.local_player(), pair.client.ids::<Pawn>()),
        (player, vec![pawn])
    );
    pair.client.set_input(Controls::JUMP);
    pair.run(ROUND_TRIP + 1);
    assert_eq!(jumps(&pair), 2);
    for _ in 0..30 {
        pair.at_server.inject(old_packet.clone());
        pair.run(1);
    }
    assert_eq!(
        (jumps(&pair), pair.client.connection()),
        (2, Connection::Connected)
    );
}

#[test]
fn a_ticket_replaces_a_live_connection_even_on_a_full_server() {
    let (mut net, old, leaves) = watched(|| keeping_game().max_players(1), Link::default());
    let request = JoinRequest::default().returning(net.client(old).ticket().unwrap());
    let new = net.connect_with(keeping_game(), request).unwrap();
    assert_left(&net, old, &leaves, DisconnectReason::Replaced);
    assert_eq!(
        net.client(new).local_player(),
        net.client(old).local_player()
    );
    assert_eq!(net.server().ids::<Pawn>(), [own::<Pawn>(net.client(new))]);
}

#[test]
fn an_unknown_ticket_joins_as_a_new_player() {
    let (mut net, old) = joined(keeping_game, Link::default());
    net.client_mut(old).disconnect();
    let request = JoinRequest::default().returning(Ticket::from_bytes([7; 16]));
    let new = net.connect_with(keeping_game(), request).unwrap();
    assert_ne!(
        net.client(new).local_player(),
        net.client(old).local_player()
    );
    assert_eq!(net.server().ids::<Pawn>().len(), 2);
}

#[test]
fn players_do_not_count_as_identities() {
    let full = || {
        types()
            .max_identities(1)
            .on_start(|it| _ = it.spawn(Rock(1)))
    };
    let mut net = TestNet::new(full, Link::default()).unwrap();
    let clients = [(); 3].map(|()| net.connect().unwrap());
    converges(&mut net);
    assert_eq!(net.server().players().len(), 3);
    assert_eq!(net.client(clients[0]).players().len(), 3);
}
