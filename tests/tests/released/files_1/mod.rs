//! A save and a recording of format 1, as their first release wrote them.

pub mod game;

use std::io::Cursor;
use std::time::Duration;

use prediction::math::{Vec2, Vec3};
use prediction::prelude::*;
use prediction::transport::{Link, LinkServer};
use prediction::{PlayerGroup, StateChanged, Ticket};
use prediction_physics::prelude::*;

use self::game::*;

const SAVE: &[u8] = include_bytes!("match.save");
const RECORDING: &[u8] = include_bytes!("match.recording");
/// Of player 2, who was in the game, and of player 3, who had left.
const TICKETS: &[u8] = include_bytes!("tickets");

const LAST_TICK: u64 = 247;
const HERO: [f32; 3] = [0.7, 0.921, 3.0];
const CAR: [f32; 3] = [-9.0, 0.4903, -5.0];

#[predicted]
struct Newcomer;

#[identity]
impl PredictedIdentity for Newcomer {}

/// As it was, and with every type renumbered.
fn games() -> [fn() -> Game; 2] {
    [game, || {
        register(Game::new("museum").identity::<Newcomer>())
    }]
}

fn only<T: PredictedIdentity>(manager: &PredictionManager) -> &T {
    manager.current(manager.ids::<T>()[0]).unwrap()
}

/// What both files have at their end.
fn assert_last_tick(manager: &PredictionManager) {
    assert_eq!(
        (manager.local_tick(), manager.level()),
        (LAST_TICK, Some("hall"))
    );
    let (players, heroes) = (manager.players(), manager.ids::<Hero>());
    assert_eq!(Vec::from_iter(players.iter().map(|it| it.number())), [1, 2]);
    assert_eq!(manager.groups_of(players[1]), [PlayerGroup::new(3)]);
    assert_eq!(manager.owner_of(heroes[1]), Some(players[1]));
    assert_eq!(
        manager.policy_of(heroes[0]),
        Some(PredictionPolicy::PredictedIfOwned)
    );
    assert_eq!(manager.parent_of(manager.ids::<Hat>()[0]), Some(heroes[0]));

    let near = |a: Vec3, b: [f32; 3]| assert!(a.distance(b.into()) < 0.002, "{a} is not {b:?}");
    let flat = |it: Vec2| it.extend(0.0);
    let hero = only::<Hero>(manager);
    near(hero.character.position(), HERO);
    assert_eq!(hero.character.ground(), Some(manager.ids::<Prop>()[0]));
    assert_eq!(*hero.mood.state(), Mood::Angry(243));
    assert!((manager.module_of::<Buff>(heroes[0]).unwrap().0.remaining() - 0.8).abs() < 0.06);
    let die = manager.current::<Prop>(manager.ids::<Prop>()[1]).unwrap();
    assert_eq!(die.body.transform().accuracy(), FloatAccuracy::Medium);
    near(die.body.position(), [0.0033, 0.4997, -4.9979]);
    near(only::<Hat>(manager).0.position(), [0.0, 1.0, 0.0]);
    near(only::<Arrow>(manager).0.position(), [0.5, 2.7248, 3.2]);
    near(
        only::<Pendulum>(manager).0.position(),
        [7.8599, 2.7251, -5.0],
    );
    near(only::<Car>(manager).0.body().position(), CAR);
    near(
        flat(only::<Puck>(manager).0.position()),
        [2.0, -706.4895, 0.0],
    );
    near(
        flat(only::<Cart>(manager).0.body().position()),
        [0.0, -706.4895, 0.0],
    );
    near(flat(only::<Walker>(manager).0.position()), [9.0, 0.0, 0.0]);
    near(
        flat(only::<Pebble>(manager).0.position()),
        [31.9998, -706.3209, 0.0],
    );
}

#[test]
fn the_save_opens_whole_and_goes_on() {
    for game in games() {
        let transport = LinkServer::new(Link::default()).unwrap();
        let network = transport.network();
        let mut host = PredictionManager::restore_host(game(), transport, SAVE).unwrap();
        assert_last_tick(&host);
        assert_eq!(*only::<Shelf>(&host), shelf(host.ids::<Prop>()[0]));
        assert_eq!(host.local_player().unwrap().number(), 1);
        host.add_asset("die", die()).unwrap();
        host.update(host.tick_duration()).unwrap();
        assert_eq!(Vec::from_iter(host.events::<Item>()), [&Item::Coins(9)]);

        let mut clients = [0, 16].map(|at| {
            let ticket = Ticket::from_bytes(TICKETS[at..at + 16].try_into().unwrap());
            let request = JoinRequest::default().returning(ticket);
            let mut client =
                PredictionManager::client_with(game(), network.connect(), request).unwrap();
            client.add_asset("die", die()).unwrap();
            client
        });
        for _ in 0..60 {
            for peer in [&mut host].into_iter().chain(&mut clients) {
                peer.update(peer.tick_duration()).unwrap();
            }
        }
        let seen = clients.map(|it| {
            (
                it.local_player().unwrap().number(),
                it.ids::<Shelf>().len(),
                it.ids::<Prop>().len(),
            )
        });
        assert_eq!(seen, [(2, 1, 1), (3, 0, 2)]);
        assert_eq!(host.ids::<Shelf>().len(), 2);
        // The host's held input goes on, the arrow runs out, and the joint and the wheels hold.
        assert!(only::<Hero>(&host).character.position().x > HERO[0] + 2.9);
        assert!(host.ids::<Arrow>().is_empty());
        assert!(
            only::<Pendulum>(&host)
                .0
                .position()
                .distance(Vec3::new(9.0, 5.5, -5.0))
                < 3.05
        );
        assert!(only::<Car>(&host).0.body().position().distance(CAR.into()) < 0.05);
    }
}

#[test]
fn the_recording_plays_whole_and_seeks() {
    for game in games() {
        let mut player = PredictionManager::play_recording(game(), Cursor::new(RECORDING)).unwrap();
        assert_eq!(
            player.playback().unwrap().length(),
            Duration::from_millis(13_050)
        );
        assert_eq!(player.local_player().unwrap().number(), 1);
        player.playback_mut().unwrap().set_point_of_view(None);
        let (mut coins, mut moods, mut paused, mut despawns) = (0, 0, 0, 0);
        while !player.playback().unwrap().is_finished() {
            player.update(player.tick_duration()).unwrap();
            coins += player.events::<Item>().count();
            moods += player.events::<StateChanged<Mood>>().count();
            paused += u32::from(player.is_paused());
            despawns += player
                .disappeared()
                .filter(|it| it.reason() == Reason::Disposed)
                .count();
        }
        assert_eq!((coins, moods, paused, despawns), (6, 6, 20, 5));
        assert_last_tick(&player);
        let rounded = Shelf {
            rounded: [0.25, -1.0, 1e30],
            halved: Vec2::new(0.099_975_586, 1e9),
            ..shelf(player.ids::<Prop>()[0])
        };
        assert_eq!(*only::<Shelf>(&player), rounded);

        let guest = player.players()[1];
        for (tick, shelves, props) in [(LAST_TICK, 1, 1), (20, 0, 2)] {
            player.playback_mut().unwrap().set_point_of_view(guest);
            player.playback_mut().unwrap().seek_to_tick(tick);
            player.update(Duration::ZERO).unwrap();
            assert_eq!(
                (player.ids::<Shelf>().len(), player.ids::<Prop>().len()),
                (shelves, props)
            );
            assert!(player.view::<Shelf>().all(|it| it.secret == 0));
        }
    }
}
