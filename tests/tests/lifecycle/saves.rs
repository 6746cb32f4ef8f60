//! A restored match goes on as the first would have, and its players come back.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction::transport::LinkServer;
use prediction::{Error, PlayerGroup, Replication, Ticket};
use prediction_tests::support::files::{nowhere, restore, run};
use prediction_tests::support::net::{TICK, assert_names, converges, ms, own, server};

use crate::saved_game::{Fired, Hero, Shot, Stick, Vault, controls, describe, game};

fn play(host: &mut PredictionManager, ticks: std::ops::Range<u64>) -> Vec<Fired> {
    let mut events = Vec::new();
    for tick in ticks {
        host.set_input(controls(tick));
        host.update(TICK).unwrap();
        events.extend(host.events::<Fired>());
    }
    events
}

#[test]
fn a_host_goes_on_bit_for_bit_from_any_tick() {
    for saved_at in [0, 1, 17, 18, 45, 100] {
        let delayed = || game().input_delay(3).seed(9);
        let mut first = PredictionManager::host(delayed(), nowhere()).unwrap();
        play(&mut first, 0..saved_at);
        let save = first.save().unwrap();
        // The save has its own seed.
        let mut second =
            PredictionManager::restore_host(delayed().seed(1), nowhere(), &save).unwrap();
        assert_eq!(second.local_player(), first.local_player());
        assert_eq!(describe(&second), describe(&first));
        let events = [&mut first, &mut second].map(|it| play(it, saved_at..saved_at + 700));
        assert_eq!(describe(&second), describe(&first));
        assert!(events[0] == events[1] && events[0].len() > 30);
        assert!(first.save().unwrap() == second.save().unwrap());
    }
}

#[test]
fn what_was_done_for_the_next_tick_is_in_a_save() {
    let mut first = PredictionManager::server(game(), nowhere()).unwrap();
    run(&mut first, 5);
    let act = |world: &mut ServerWorld| {
        let bot = world.spawn(Hero::default()).id();
        world.set_input(bot, controls(0));
        world.emit(Fired(world.random().u64()));
    };
    first.with_world(act).unwrap();
    first.with_world(|world| world.pause()).unwrap();
    let mut second = restore(game(), &first.save().unwrap()).unwrap();
    let events = [&mut first, &mut second].map(|it| {
        it.with_world(act).unwrap();
        it.update(TICK).unwrap();
        let events: Vec<Fired> = it.events().copied().collect();
        run(it, 60);
        events
    });
    assert!(events[0] == events[1] && events[0].len() == 2 && events[0][0] != events[0][1]);
    assert_eq!(describe(&second), describe(&first));
    assert!(second.is_paused() && second.ids::<Hero>().len() == 2);
}

#[test]
fn on_start_and_initialize_do_not_run_again() {
    let starting = || game().on_start(|world| _ = world.spawn(Hero::default()));
    let first = PredictionManager::server(starting(), nowhere()).unwrap();
    let mut second = restore(starting(), &first.save().unwrap()).unwrap();
    run(&mut second, 3);
    let heroes: Vec<_> = second.view::<Hero>().map(|it| it.initialized).collect();
    assert_eq!(heroes, [1]);
}

#[test]
fn a_pause_a_level_and_groups_outlast_a_save() {
    let (mut net, tickets) = crowd(1);
    let (player, red) = (net.server().players()[0], PlayerGroup::new(4));
    let hero = net.server().ids::<Hero>()[0];
    server(&mut net, |world| {
        world.add_to_group(player, red);
        world.change_level("cave", [hero]);
        world.set_policy(hero, PredictionPolicy::PredictedIfOwned);
        world.pause();
    });
    net.run_ticks(100).unwrap();
    let (before, mut net) = (describe(net.server()), restored(&net, game));
    let client = come_back(&mut net, tickets[0]);
    assert_eq!(describe(net.server()), before);
    let client = net.client(client);
    assert_eq!(client.groups_of(player), [red]);
    assert_eq!(client.level_to_load(), Some("cave"));
    assert!(client.is_paused());
    assert_eq!(client.local_tick(), net.server().local_tick());
    server(&mut net, |world| world.resume());
    converges(&mut net);
    assert_ne!(describe(net.server()), before);
}

fn link() -> Link {
    Link::default().rtt(ms(60))
}

fn crowd(players: usize) -> (TestNet, Vec<Ticket>) {
    let mut net = TestNet::new(game, link()).unwrap();
    let clients: Vec<_> = (0..players).map(|_| net.connect().unwrap()).collect();
    for client in &clients {
        net.client_mut(*client).set_input(controls(0));
    }
    net.run_ticks(30).unwrap();
    let tickets = clients.iter().map(|it| net.client(*it).ticket().unwrap());
    let tickets = tickets.collect();
    (net, tickets)
}

fn restored(net: &TestNet, game: impl Fn() -> Game + Send + Sync + 'static) -> TestNet {
    TestNet::restored(game, link(), &net.server().save().unwrap()).unwrap()
}

fn come_back(net: &mut TestNet, ticket: Ticket) -> ClientId {
    let request = JoinRequest::default().returning(ticket);
    net.connect_with(game(), request).unwrap()
}

#[test]
fn tickets_bring_players_back_in_any_order_and_again_after_another_save() {
    let (mut net, tickets) = crowd(3);
    let (players, heroes) = (net.server().players(), net.server().ids::<Hero>());
    for order in [[2, 0, 1], [1, 2, 0]] {
        // There is room for all three, though the game now takes only one.
        net = restored(&net, || game().max_players(1));
        for index in order {
            let client = come_back(&mut net, tickets[index]);
            assert_eq!(net.client(client).local_player(), Some(players[index]));
            assert_eq!(net.client(client).ticket(), Some(tickets[index]));
            assert_eq!(own::<Hero>(net.client(client)), heroes[index]);
            net.client_mut(client).set_input(controls(0));
        }
        converges(&mut net);
        net.run_ticks(700).unwrap();
        assert_eq!(net.server().ids::<Hero>(), heroes);
    }
}

#[test]
fn a_stranger_gets_no_saved_player() {
    let (net, tickets) = crowd(2);
    let save = net.server().save().unwrap();
    for half in tickets
        .iter()
        .flat_map(|it| it.to_bytes().as_chunks::<8>().0.to_vec())
    {
        assert!(!save.windows(8).any(|it| it == half));
    }
    let mut net = restored(&net, game);
    let stranger = come_back(&mut net, Ticket::from_bytes([7; 16]));
    assert_eq!(net.client(stranger).local_player().unwrap().number(), 3);
}

type Departures = Arc<Mutex<Vec<(u32, DisconnectReason)>>>;

fn noting_departures() -> (Departures, impl Fn() -> Game + Send + Sync + 'static) {
    let departures = Departures::default();
    let log = Arc::clone(&departures);
    let make = move || {
        let log = Arc::clone(&log);
        game().timeout(ms(2000)).on_leave(move |_, leave| {
            let departure = (leave.player().number(), leave.reason().clone());
            log.lock().unwrap().push(departure);
        })
    };
    (departures, make)
}

#[test]
fn those_who_stay_away_leave_after_the_timeout_and_can_still_return() {
    let ((net, tickets), (departures, make)) = (crowd(2), noting_departures());
    let (mut net, start) = (restored(&net, make), net.server().local_tick());
    come_back(&mut net, tickets[1]);
    net.run_ticks(start + 120 - net.server().local_tick())
        .unwrap();
    assert_eq!(net.server().ids::<Hero>().len(), 2);
    net.run_ticks(1).unwrap();
    assert_eq!(net.server().ids::<Hero>().len(), 1);
    assert_eq!(
        *departures.lock().unwrap(),
        [(1, DisconnectReason::TimedOut)]
    );

    let mut net = restored(&net, game);
    let client = come_back(&mut net, tickets[0]);
    assert_eq!(net.client(client).local_player().unwrap().number(), 1);
}

#[test]
fn an_awaited_player_can_be_kicked_and_leaves_at_a_shutdown() {
    let ((net, _), (departures, make)) = (crowd(2), noting_departures());
    let mut net = restored(&net, make);
    server(&mut net, |world| world.kick(world.players()[1], "no"));
    net.run_ticks(2).unwrap();
    net.server_mut().disconnect();
    let kicked = DisconnectReason::Kicked("no".into());
    let expected = [(2, kicked), (1, DisconnectReason::ServerClosed)];
    assert_eq!(*departures.lock().unwrap(), expected);
}

#[test]
fn accounts_bring_players_back_in_any_order() {
    let join = |server: &mut PredictionManager, transport| {
        let mut client = PredictionManager::client(game(), transport).unwrap();
        for _ in 0..30 {
            run(server, 1);
            run(&mut client, 1);
        }
        client
    };
    let [old, new] = [(); 2].map(|()| LinkServer::new(Link::default()).unwrap());
    let networks = [old.network(), new.network()];
    let mut first = PredictionManager::server(game(), old).unwrap();
    let clients = [70, 80].map(|it| join(&mut first, networks[0].connect_as(it)));
    let mut second = PredictionManager::restore(game(), new, &first.save().unwrap()).unwrap();
    let back = [80, 70].map(|it| join(&mut second, networks[1].connect_as(it)));
    assert_eq!(back[0].local_player(), clients[1].local_player());
    assert_eq!(back[1].local_player(), clients[0].local_player());
    assert_eq!(second.ids::<Hero>(), first.ids::<Hero>());
}

#[test]
fn a_host_and_a_dedicated_server_open_each_others_saves() {
    let save = crowd(1).0.server().save().unwrap();
    let mut host = PredictionManager::restore_host(game(), nowhere(), &save).unwrap();
    run(&mut host, 1);
    assert_eq!(host.local_player().unwrap().number(), 2);
    assert_eq!(host.view::<Hero>().filter(|it| it.is_owner()).count(), 1);

    let mut dedicated = restore(game(), &host.save().unwrap()).unwrap();
    assert_eq!(dedicated.players().len(), 2);
    run(&mut dedicated, 602);
    assert_eq!(dedicated.players(), []);
    let again = PredictionManager::restore_host(game(), nowhere(), &dedicated.save().unwrap());
    assert_eq!(again.unwrap().local_player(), host.local_player());
}

#[test]
fn a_save_of_either_replication_mode_opens_in_the_other() {
    let (mut net, tickets) = crowd(1);
    for mode in [Replication::Deterministic, Replication::State] {
        net = restored(&net, move || game().replication(mode));
        let request = JoinRequest::default().returning(tickets[0]);
        let client = net.connect_with(game().replication(mode), request).unwrap();
        net.client_mut(client)
            .set_input(Stick { x: 1.0, fire: true });
        converges(&mut net);
        assert_eq!(net.server().stats().desyncs, 0);
    }
}

#[test]
fn a_client_can_not_save() {
    let mut net = TestNet::new(game, link()).unwrap();
    let client = net.connect().unwrap();
    assert!(matches!(net.client(client).save(), Err(Error::NotServer)));
}

#[test]
fn a_save_with_too_many_identities_names_the_setting() {
    let save = crowd(3).0.server().save().unwrap();
    let error = restore(game().max_identities(2), &save).unwrap_err();
    assert_names(error, &["max_identities"]);
}

#[test]
fn secrets_stay_in_a_save_and_stay_secret() {
    let game = || game().identity::<Vault>();
    let mut net = TestNet::new(game, link()).unwrap();
    let tickets = [(); 2].map(|()| {
        net.connect()
            .map(|it| net.client(it).ticket().unwrap())
            .unwrap()
    });
    let (vault, shots) = server(&mut net, |world| {
        let (players, red) = (world.players(), PlayerGroup::new(1));
        let vault = world.spawn(Vault { code: 7, hint: 8 }).owner(players[0]);
        let shots = [(); 2].map(|()| world.spawn(Shot { age: 41 }).hidden().id());
        world.add_to_group(players[0], red);
        world.show_to_group(shots[0], red);
        world.show_to(shots[1], players[1]);
        (vault.id(), shots)
    });
    for ticks_before_save in [0, 5] {
        net.run_ticks(ticks_before_save).unwrap();
        let mut net = restored(&net, game);
        let seen = tickets.map(|ticket| {
            let request = JoinRequest::default().returning(ticket);
            let client = net.connect_with(game(), request).unwrap();
            let vault = net.client(client).current::<Vault>(vault).unwrap();
            (vault.code, vault.hint, net.client(client).ids::<Shot>())
        });
        assert_eq!(seen, [(0, 8, vec![shots[0]]), (0, 0, vec![shots[1]])]);
        assert_eq!(net.server().current::<Vault>(vault).unwrap().code, 7);
    }
}

#[test]
fn secrets_are_not_given_to_a_deterministic_game() {
    let (mut net, _) = crowd(1);
    server(&mut net, |world| _ = world.spawn(Shot::default()).hidden());
    net.run_ticks(1).unwrap();
    let open = game().replication(Replication::Deterministic);
    let error = restore(open, &net.server().save().unwrap()).unwrap_err();
    assert_names(error, &["hidden", "Replication::State"]);
}

#[test]
fn a_host_is_restored_in_the_middle_of_a_tick() {
    let mut first = PredictionManager::host(game(), nowhere()).unwrap();
    first.update(Duration::from_millis(28)).unwrap();
    let mut second =
        PredictionManager::restore_host(game(), nowhere(), &first.save().unwrap()).unwrap();
    second.update(Duration::from_millis(6)).unwrap();
    assert_eq!((first.local_tick(), second.local_tick()), (1, 2));
}

#[test]
fn a_host_who_saves_after_quitting_returns_as_the_same_player() {
    let mut first = PredictionManager::host(game(), nowhere()).unwrap();
    first.disconnect();
    let second = PredictionManager::restore_host(game(), nowhere(), &first.save().unwrap());
    assert_eq!(second.unwrap().local_player(), first.local_player());
}

#[test]
fn secrets_spawned_just_before_a_save_never_reach_a_restored_host() {
    let mut first = PredictionManager::host(game(), nowhere()).unwrap();
    first
        .with_world(|world| _ = world.spawn(Shot::default()).hidden())
        .unwrap();
    let mut second =
        PredictionManager::restore_host(game(), nowhere(), &first.save().unwrap()).unwrap();
    let mut reasons = Vec::new();
    for _ in 0..4 {
        second.update(ms(9)).unwrap();
        assert_eq!(
            (second.view::<Shot>().count(), second.ids::<Shot>().len()),
            (0, 1)
        );
        reasons.extend(second.appeared().map(|it| it.reason()));
    }
    assert_eq!(reasons, [Reason::Shown]);
}
