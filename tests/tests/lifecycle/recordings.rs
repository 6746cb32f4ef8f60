//! A recording shows what live play showed, from any moment and any point of view.

use std::collections::BTreeMap;
use std::time::Duration;

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction::{Error, FileError, Migration, PlayerGroup};
use prediction_tests::support::files::{Disk, file_error, nowhere, play, record, run, steer};
use prediction_tests::support::net::{TICK, assert_names, ms, own, server};

use crate::saved_game::{Fired, Hero, Notes, Shield, Shot, Vault, controls, draw, empty, game};

/// A host's match with a pause and a change of level, and what was drawn in each render frame.
fn hosted(frames: &[Duration]) -> (Vec<u8>, Vec<Vec<String>>) {
    let starting = game().on_start(|world| world.emit(Fired(99)));
    let mut host = PredictionManager::host(starting, nowhere()).unwrap();
    let disk = record(&mut host);
    let drawn = (0..).zip(frames).map(|(frame, elapsed)| {
        let direct = |world: &mut ServerWorld| match frame {
            200 => world.pause(),
            290 => world.resume(),
            400 => world.change_level("cave", world.ids::<Hero>()),
            _ => {}
        };
        host.with_world(direct).unwrap();
        host.set_input(controls(frame));
        host.update(*elapsed).unwrap();
        draw(&mut host)
    });
    let drawn = drawn.collect();
    host.stop_recording().unwrap();
    (disk.bytes(), drawn)
}

fn uneven_frames() -> Vec<Duration> {
    (0..900).map(|it| ms([7, 16, 41, 3, 20][it % 5])).collect()
}

#[test]
fn playback_gives_the_view_the_hooks_and_the_events_of_live_play() {
    let (recording, live) = hosted(&uneven_frames());
    let mut player = play(game(), &recording).unwrap();
    for (frame, elapsed) in uneven_frames().into_iter().enumerate() {
        player.update(elapsed).unwrap();
        assert_eq!(draw(&mut player), live[frame], "frame {frame}");
    }
    for what in [
        "shot disposed",
        "shield disposed",
        "shield drawn",
        "Fired(99)",
        "cave",
    ] {
        assert!(live.iter().flatten().any(|it| it.contains(what)), "{what}");
    }
    assert!(!player.playback().unwrap().is_finished());
    run(&mut player, 2);
    assert!(player.playback().unwrap().is_finished());
}

/// The hero's place, and all else that is in view.
fn picture(player: &PredictionManager) -> (Vec3, String) {
    let shots: Vec<_> = player.view::<Shot>().map(|it| (it.id(), it.age)).collect();
    let luck: Vec<_> = player.view::<Hero>().map(|it| it.luck).collect();
    let shields = player.view_modules::<Shield>().count();
    let status = (player.local_tick(), player.is_paused(), player.level());
    (
        place(player),
        format!("{shots:?} {luck:?} {shields} {status:?}"),
    )
}

#[test]
fn a_seek_either_way_shows_what_playing_there_shows() {
    let recording = hosted(&uneven_frames()).0;
    let (mut player, mut pictures) = (play(game(), &recording).unwrap(), Vec::new());
    while !player.playback().unwrap().is_finished() {
        player.update(Duration::from_micros(130_010)).unwrap();
        pictures.push((player.playback().unwrap().position(), picture(&player)));
    }
    let mut in_view = player.view::<Shot>().count() as i64;
    for index in (0..pictures.len()).map(|it| it * 37 % pictures.len()) {
        let (position, expected) = &pictures[index];
        steer(&mut player, |it| it.seek(*position));
        assert_eq!(player.events::<Fired>().count(), 0);
        assert!(player.appeared().all(|it| it.reason() == Reason::Shown));
        assert!(player.disappeared().all(|it| it.reason() == Reason::Hidden));
        in_view += player.appeared().count() as i64 - player.disappeared().count() as i64;
        assert_eq!(in_view, player.view::<Shot>().count() as i64);
        // A position is in whole nanoseconds, so the blend may differ in its last bits.
        assert!(picture(&player).0.distance(expected.0) < 1e-5);
        assert_eq!(picture(&player).1, expected.1);
    }
    let notes = &player.view_resource::<Notes>().0;
    let count = |what| notes.iter().filter(|it| it.starts_with(what)).count();
    let shields = player.view_modules::<Shield>().count();
    assert_eq!(count("shield appeared"), count("shield disposed") + shields);
}

/// The hero's place after each game tick.
fn places(player: &mut PredictionManager) -> BTreeMap<u64, Vec3> {
    let mut places = BTreeMap::new();
    steer(player, |it| it.step(0));
    loop {
        places.insert(player.local_tick(), place(player));
        if player.playback().unwrap().is_finished() {
            return places;
        }
        steer(player, |it| it.step(1));
    }
}

fn place(player: &PredictionManager) -> Vec3 {
    player.view::<Hero>().next().unwrap().transform.position()
}

#[test]
fn it_steps_and_seeks_by_the_ticks_of_the_game_across_a_pause() {
    let mut player = play(game(), &hosted(&[TICK; 700]).0).unwrap();
    let places = places(&mut player);
    assert_eq!(places.len(), 611);
    for tick in [610, 0, 199, 201, 200, 202, 239, 240, 241, 390, 1] {
        steer(&mut player, |it| it.seek_to_tick(tick));
        assert_eq!((player.local_tick(), place(&player)), (tick, places[&tick]));
        assert_eq!(player.level(), (tick > 310).then_some("cave"));
    }
    steer(&mut player, |it| it.seek_to_tick(u64::MAX));
    steer(&mut player, |it| it.step(-3));
    run(&mut player, 5);
    assert_eq!((player.local_tick(), place(&player)), (607, places[&607]));
    steer(&mut player, |it| it.step(i64::MIN));
    assert_eq!(player.local_tick(), 0);
}

#[test]
fn it_plays_at_any_speed_and_gives_each_event_once() {
    let recording = hosted(&[TICK; 700]).0;
    let events_at = |speed: f64| {
        let (mut player, mut events) = (play(game(), &recording).unwrap(), Vec::<Fired>::new());
        player.playback_mut().unwrap().set_speed(speed);
        let mut updates = 0.0;
        while !player.playback().unwrap().is_finished() {
            player.update(TICK).unwrap();
            events.extend(player.events::<Fired>());
            updates += 1.0;
        }
        assert_eq!(updates, (701.0 / speed).ceil());
        events
    };
    let expected = events_at(1.0);
    assert!(expected.len() > 30);
    for speed in [0.3, 7.0, 1e300] {
        assert_eq!(events_at(speed), expected);
    }

    let mut player = play(game(), &recording).unwrap();
    let places = places(&mut player);
    steer(&mut player, |it| {
        it.set_paused(false);
        it.set_speed(-0.5);
        it.set_speed(f64::NAN);
    });
    run(&mut player, 20);
    assert!(place(&player).distance(places[&600]) < 1e-4);
    player.update(Duration::MAX).unwrap();
    assert_eq!(player.playback().unwrap().position(), Duration::ZERO);
}

#[test]
fn a_recording_that_was_cut_off_plays_up_to_its_last_whole_second() {
    let mut host = PredictionManager::host(game(), nowhere()).unwrap();
    let (disk, mut ends) = (record(&mut host), Vec::new());
    for tick in 1..200 {
        host.set_input(controls(tick));
        run(&mut host, 1);
        ends.extend((tick % 60 == 59).then(|| disk.bytes().len()));
    }
    let whole = disk.bytes();
    let length = |bytes: &[u8]| {
        let mut player = play(game(), bytes)?;
        player.update(Duration::from_secs(9))?;
        Ok::<_, Error>(player.playback().unwrap().length().as_secs() as usize)
    };
    for cut in (0..=whole.len())
        .step_by(7)
        .chain(ends.iter().flat_map(|it| [it - 1, *it]))
    {
        let seconds = ends.iter().filter(|it| **it <= cut).count();
        match length(&whole[..cut]) {
            Ok(played) => assert_eq!(played, seconds),
            Err(error) => {
                assert!(seconds == 0 && matches!(error, Error::File(FileError::Cut { .. })))
            }
        }
        if seconds > 0 {
            let with_zeros = [&whole[..cut], &[0; 5000]].concat();
            assert_eq!(length(&with_zeros).unwrap(), seconds);
        }
    }
}

#[test]
fn a_full_disk_ends_the_recording_and_not_the_match() {
    let mut host = PredictionManager::host(game(), nowhere()).unwrap();
    assert!(host.record(Disk::of_size(9)).is_err() && !host.is_recording());
    let header = record(&mut PredictionManager::host(game(), nowhere()).unwrap());
    let disk = Disk::of_size(header.bytes().len() + 1000);
    host.record(disk.clone()).unwrap();
    assert_names(host.record(Disk::default()).unwrap_err(), &["record"]);
    for tick in 0..900 {
        host.set_input(controls(tick));
        run(&mut host, 1);
    }
    assert!(!host.is_recording() && host.local_tick() == 900);
    match host.stop_recording() {
        Err(Error::File(FileError::Io(error))) => {
            assert_eq!(error.kind(), std::io::ErrorKind::StorageFull)
        }
        other => panic!("{other:?}"),
    }
    let length = play(game(), &disk.bytes())
        .unwrap()
        .playback()
        .unwrap()
        .length();
    assert!((1..15).contains(&length.as_secs()), "{length:?}");

    let next = record(&mut host);
    run(&mut host, 10);
    drop(host);
    let mut player = play(game(), &next.bytes()).unwrap();
    assert_eq!(
        Vec::from_iter(places(&mut player).into_keys()),
        Vec::from_iter(900..=910)
    );
}

fn playing(
    game: impl Fn() -> Game + Send + Sync + 'static,
    link: Link,
) -> (TestNet, [ClientId; 2]) {
    let mut net = TestNet::new(game, link).unwrap();
    let clients = [(); 2].map(|()| net.connect().unwrap());
    net.run_ticks(60).unwrap();
    (net, clients)
}

fn act(net: &mut TestNet, clients: [ClientId; 2], ticks: u64) {
    for tick in 0..ticks {
        for (client, offset) in clients.into_iter().zip([0, 5]) {
            net.client_mut(client).set_input(controls(tick + offset));
        }
        net.run_ticks(1).unwrap();
    }
}

/// The heroes' places and the number of shots, by tick.
type Timeline = BTreeMap<u64, (Vec<Vec3>, usize)>;

/// With all events, and all comings and goings.
fn story(recording: &[u8]) -> (Timeline, Vec<Fired>, Vec<Reason>) {
    let mut player = play(game(), recording).unwrap();
    let (mut ticks, mut events, mut reasons) = (BTreeMap::new(), Vec::new(), Vec::new());
    steer(&mut player, |it| it.step(0));
    while !player.playback().unwrap().is_finished() {
        steer(&mut player, |it| it.step(1));
        let heroes = player.view::<Hero>().map(|it| it.transform.position());
        ticks.insert(
            player.local_tick(),
            (heroes.collect(), player.ids::<Shot>().len()),
        );
        events.extend(player.events::<Fired>());
        reasons.extend(
            player
                .appeared()
                .chain(player.disappeared())
                .map(|it| it.reason()),
        );
    }
    (ticks, events, reasons)
}

#[test]
fn a_client_records_what_the_server_did_and_not_its_own_guesses() {
    let bad = Link::default().rtt(ms(150)).jitter(ms(30)).loss(0.1);
    let variants = [
        (game as fn() -> Game, Link::default().rtt(ms(150)), 0.0_f32),
        (game, bad.clone(), 0.15),
        (|| game().send_rate(20), bad.clone(), 0.3),
        (
            || {
                game()
                    .refresh_rate_for::<Shot>(2)
                    .refresh_rate_for::<Hero>(2)
            },
            bad,
            0.3,
        ),
    ];
    for (variant, (make, link, tolerance)) in variants.into_iter().enumerate() {
        let (mut net, clients) = playing(make, link);
        let disks = [record(net.server_mut()), record(net.client_mut(clients[0]))];
        act(&mut net, clients, 400);
        net.settle().unwrap();
        net.server_mut().stop_recording().unwrap();
        net.client_mut(clients[0]).stop_recording().unwrap();
        assert!(net.client(clients[0]).stats().rollbacks > 20);

        let [(truth, events, reasons), recorded] = disks.each_ref().map(|it| story(&it.bytes()));
        assert!(events.len() > 40 && recorded.0.len() > 500);
        assert_eq!(recorded.1, events, "{variant}");
        assert_eq!(recorded.2.len(), reasons.len(), "{variant}");
        assert!(
            recorded
                .2
                .iter()
                .all(|it| matches!(it, Reason::Spawned | Reason::Disposed))
        );
        for (tick, (heroes, shots)) in recorded.0.iter().filter(|it| truth.contains_key(it.0)) {
            let errors = heroes
                .iter()
                .zip(&truth[tick].0)
                .map(|(a, b)| a.distance(*b));
            let error = errors.fold(0.0, f32::max);
            assert!(error <= tolerance, "{variant}: {error} m at {tick}");
            assert!(tolerance > 0.0 || *shots == truth[tick].1);
        }
        let player = play(game(), &disks[1].bytes()).unwrap();
        assert_eq!(player.local_player(), net.client(clients[0]).local_player());
    }
}

#[test]
fn a_client_can_record_from_before_it_joins_until_after_an_outage_and_holds_no_ticket() {
    let mut net = TestNet::new(game, Link::default().rtt(ms(80))).unwrap();
    let of_server = record(net.server_mut());
    let client = net
        .start_connecting(game(), JoinRequest::default())
        .unwrap();
    let disk = record(net.client_mut(client));
    assert_eq!(
        play(game(), &disk.bytes()).unwrap().view::<Hero>().count(),
        0
    );
    for loss in [0.0, 1.0, 0.0] {
        net.set_link(client, Link::default().rtt(ms(80)).loss(loss))
            .unwrap();
        net.run_ticks(300).unwrap();
    }
    let (ticket, newest) = (
        net.client(client).ticket().unwrap(),
        net.client(client).verified_server_tick(),
    );
    net.disconnect(client);
    let ticks = story(&disk.bytes()).0;
    assert!(ticks.len() > 850 && ticks.values().all(|it| it.0.len() == 1));
    assert_eq!(ticks.last_key_value().unwrap().0, &newest);
    for bytes in [disk.bytes(), of_server.bytes()] {
        assert!(!bytes.windows(8).any(|it| *it == ticket.to_bytes()[..8]));
    }
}

#[test]
fn secrets_are_in_a_servers_recording_and_a_point_of_view_leaves_them_out() {
    let game = || game().identity::<Vault>();
    let (mut net, clients) = playing(game, Link::default());
    let (players, red) = (net.server().players(), PlayerGroup::new(1));
    let other_hero = own::<Hero>(net.client(clients[1]));
    let disks = [record(net.server_mut()), record(net.client_mut(clients[0]))];
    server(&mut net, |world| {
        world.spawn(Vault { code: 7, hint: 8 }).owner(players[0]);
        world.add_to_group(players[1], red);
        world.emit_to(players[0], Fired(1));
        world.emit_to_group(red, Fired(2));
    });
    net.run_ticks(10).unwrap();
    server(&mut net, |world| world.hide_from(other_hero, players[0]));
    net.client_mut(clients[1]).set_input(controls(0));
    net.run_ticks(30).unwrap();
    drop(net);

    let watch = |disk: &Disk, viewer: Option<PlayerId>| {
        let mut player = play(game(), &disk.bytes()).unwrap();
        player.playback_mut().unwrap().set_point_of_view(viewer);
        let (mut events, mut hidden) = (Vec::new(), 0);
        for _ in 0..50 {
            run(&mut player, 1);
            events.extend(player.events::<Fired>().map(|it| it.0.min(3)));
            hidden += player
                .disappeared()
                .filter(|it| it.reason() == Reason::Hidden)
                .count();
        }
        assert_eq!(player.local_player(), viewer);
        let vault = player.view::<Vault>().next().unwrap();
        let in_view = player.view::<Hero>().count() + player.view::<Shot>().count();
        ((vault.code, vault.hint), in_view, hidden, events)
    };
    assert_eq!(watch(&disks[0], None), ((7, 8), 3, 0, vec![1, 2, 3]));
    assert_eq!(watch(&disks[0], Some(players[0])), ((0, 8), 1, 1, vec![1]));
    assert_eq!(
        watch(&disks[0], Some(players[1])),
        ((0, 0), 3, 0, vec![2, 3])
    );
    assert_eq!(watch(&disks[1], None), ((0, 8), 1, 1, vec![1]));

    let mut player = play(game(), &disks[0].bytes()).unwrap();
    run(&mut player, 30);
    steer(&mut player, |it| it.set_point_of_view(players[0]));
    assert_eq!(player.disappeared().count(), 2);
    assert_eq!(player.groups_of(players[1]), [red]);
    steer(&mut player, |it| it.set_point_of_view(None));
    assert_eq!(player.appeared().count(), 2);
    assert_eq!(player.view::<Vault>().next().unwrap().code, 7);
}

mod later {
    use super::*;

    /// A hero whose every hook of the simulation fails.
    #[predicted]
    pub struct Knight {
        pub shield: Option<ModuleId>,
        pub last_shot: Option<IdentityId>,
        pub fortune: u128,
        pub lives: u8,
        #[module]
        pub transform: PredictedTransform,
    }

    #[identity]
    impl PredictedIdentity for Knight {
        fn initialize(&mut self, _: &mut Sim) {
            unreachable!()
        }

        fn simulate(&mut self, _: &mut Sim) {
            unreachable!()
        }

        fn server_simulate(&mut self, _: &mut ServerSim) {
            unreachable!()
        }
    }
}

#[test]
fn a_recording_outlives_changes_to_the_types_and_the_rules() {
    let recording = hosted(&[TICK; 150]).0;
    let knight = || {
        let rules = Migration::<later::Knight>::new().was_named("Hero");
        rules
            .rename("luck", "fortune")
            .add("lives", 3_u8)
            .drop("fuel")
    };
    let changed = |migration| {
        let game = empty()
            .tick_rate(20)
            .identity::<Shot>()
            .identity::<later::Knight>();
        game.migrate(migration).on_start(|_| unreachable!())
    };
    let lost = |game| match file_error(play(game, &recording)) {
        FileError::DataLost { what, .. } => what,
        other => panic!("{other}"),
    };
    assert_eq!(lost(changed(knight())), "Knight.initialized");
    let complete = || changed(knight().drop("initialized"));
    // The first tick has no shield.
    assert_eq!(lost(complete().event::<Fired>()), "Shield");
    assert_eq!(lost(complete().dynamic_module::<Shield>()), "Fired");

    let mut old = play(game(), &recording).unwrap();
    let mut new = play(
        complete()
            .drop_type("Shield")
            .event::<u8>()
            .event::<Fired>(),
        &recording,
    )
    .unwrap();
    for _ in 0..140 {
        run(&mut old, 1);
        run(&mut new, 1);
        let (hero, knight) = (
            old.view::<Hero>().next().unwrap(),
            new.view::<later::Knight>().next().unwrap(),
        );
        assert_eq!(knight.transform.position(), hero.transform.position());
        assert_eq!((knight.fortune, knight.lives), (hero.luck.into(), 3));
        assert!(old.events::<Fired>().eq(new.events()));
    }
    let shot = new
        .view::<later::Knight>()
        .next()
        .unwrap()
        .last_shot
        .unwrap();
    assert!(new.view_of::<Shot>(shot).is_ok());
}

#[test]
fn floats_are_rounded_as_their_options_say() {
    let mut player = play(game(), &hosted(&[TICK; 100]).0).unwrap();
    steer(&mut player, |it| it.seek_to_tick(90));
    assert_eq!(player.view::<Hero>().next().unwrap().fuel, 1.0);
}

#[test]
fn a_playback_is_no_live_match_and_ends_like_one() {
    let mut player = play(game().client_message::<u8>(), &hosted(&[TICK; 30]).0).unwrap();
    player.set_input(controls(0));
    run(&mut player, 10);
    assert!(matches!(player.with_world(|_| ()), Err(Error::NotServer)));
    assert!(matches!(player.save(), Err(Error::NotServer)));
    assert_names(player.send_to_server(1_u8).unwrap_err(), &["recording"]);
    assert_names(player.record(Disk::default()).unwrap_err(), &["live match"]);
    assert_eq!(player.connection(), Connection::Connected);
    player.disconnect();
    let reasons: Vec<_> = player.disappeared().map(|it| it.reason()).collect();
    assert_eq!(reasons, [Reason::Disconnected; 2]);
    run(&mut player, 1);
    assert_eq!(player.view::<Hero>().count(), 0);
}

#[test]
fn a_point_of_view_shows_nothing_while_its_player_is_not_connected() {
    let mut net = TestNet::new(game, Link::default()).unwrap();
    let (first, disk) = (net.connect().unwrap(), record(net.server_mut()));
    net.client_mut(first).set_input(controls(0));
    net.run_ticks(60).unwrap();
    let second = net.connect().unwrap();
    let late = net.client(second).local_player();
    net.run_ticks(60).unwrap();
    net.disconnect(second);
    net.run_ticks(60).unwrap();
    drop(net);

    let (mut player, mut heroes) = (play(game(), &disk.bytes()).unwrap(), Vec::new());
    player.playback_mut().unwrap().set_point_of_view(late);
    while !player.playback().unwrap().is_finished() {
        run(&mut player, 1);
        assert!(player.events::<Fired>().count() == 0 && !player.players().is_empty());
        heroes.push(player.view::<Hero>().count());
    }
    heroes.dedup();
    assert_eq!(heroes, [0, 2, 0]);
}

#[test]
fn what_happened_in_an_outage_comes_no_sooner_in_a_clients_recording() {
    let (mut net, [client, _]) = playing(game, Link::default());
    let (disk, hero) = (
        record(net.client_mut(client)),
        own::<Hero>(net.client(client)),
    );
    net.run_ticks(10).unwrap();
    net.set_link(client, Link::default().loss(1.0)).unwrap();
    net.run_ticks(100).unwrap();
    server(&mut net, |world| {
        world.get_mut::<Hero>(hero).unwrap().luck = 7;
        world.change_level("cave", [hero]);
    });
    let changed = net.server().local_tick() + 1;
    net.set_link(client, Link::default()).unwrap();
    net.run_ticks(100).unwrap();
    drop(net);

    let mut player = play(game(), &disk.bytes()).unwrap();
    for (tick, luck, level) in [(changed - 1, 0, None), (changed + 60, 7, Some("cave"))] {
        steer(&mut player, |it| it.seek_to_tick(tick));
        assert_eq!(
            (player.view_of::<Hero>(hero).unwrap().luck, player.level()),
            (luck, level)
        );
    }
}
