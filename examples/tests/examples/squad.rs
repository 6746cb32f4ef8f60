//! Squad: its targets, and what each player may know.

use std::process::Command;
use std::time::Duration;

use prediction::Replication;
use prediction::math::{Vec2, Vec3, Vec3Swizzles};
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, SyncTest, TestNet};
use prediction_examples::run::{KillCam, own};
use prediction_examples::squad::Squad;
use prediction_examples::squad::game::{
    Block, Blow, Controls, Hit, Kill, MAGAZINE, Ready, Referee, Said, Say, Soldier, Stage, Team,
    direct, game,
};

use crate::server::Server;
use crate::support::{BAD_LINK, number, play_until, program, report, session};

fn squad(flags: &str) -> Command {
    program(env!("CARGO_BIN_EXE_squad"), flags)
}

fn stage(peer: &PredictionManager) -> Stage {
    peer.view::<Referee>().next().unwrap().stage()
}

#[test]
fn both_maps_on_a_bad_link_meet_the_targets() {
    let report = report(&squad(&format!("{BAD_LINK} --seconds 70")).output().unwrap());
    let hits = number(&report["hits_predicted"]);
    assert_eq!(report["converged"], true);
    assert_eq!(report["metres_run"].as_object().unwrap().len(), 10);
    assert!(
        hits >= 100.0 && number(&report["hits_confirmed"]) >= 0.95 * hits,
        "{report}"
    );
    assert!(number(&report["down_bytes_per_tick"]) <= 300.0, "{report}");
    assert!(number(&report["presses_sent"]) > 50.0, "{report}");
    assert_eq!(report["presses_sent"], report["presses_counted"]);
}

#[test]
fn flags_that_cannot_work_are_refused_with_the_reason() {
    for (flags, cause) in [
        ("--deterministic", "hides ammunition"),
        ("--headless --clients 11", "1..=10"),
    ] {
        let output = squad(flags).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}

#[test]
fn two_processes_leave_the_lobby_over_udp() {
    let server = Server::start(squad, "--seconds 60");
    for client in [server.join(7), server.join(7)] {
        let report = report(&client.wait_with_output().unwrap());
        assert!(
            number(&report["metres_run"][report["player"].to_string()]) > 2.0,
            "{report}"
        );
    }
}

#[test]
fn a_rollback_restores_everything() {
    let inputs = |_, _, random: &mut prediction::Random| Controls {
        movement: [random.range(-1.0..1.0), -1.0].into(),
        yaw: random.range(-3.0..3.0),
        trigger: true,
        rocket: random.chance(0.02),
        jump: random.chance(0.02),
        ..Controls::default()
    };
    SyncTest::new(|| game(0))
        .players(3)
        .inputs(inputs)
        .run_ticks(300)
        .unwrap();
}

#[test]
fn a_player_sees_the_team_and_its_chat_but_no_distant_enemy_and_nobody_elses_ammunition() {
    let mut net = TestNet::new(|| game(0), Link::default()).unwrap();
    let clients = [(); 3].map(|()| net.connect().unwrap());
    net.client_mut(clients[0])
        .send_to_server(Say("go left".into()))
        .unwrap();
    let mut heard = [0; 3];
    for _ in 0..60 {
        net.run_ticks(1).unwrap();
        direct(net.server_mut()).unwrap();
        for (count, client) in heard.iter_mut().zip(clients) {
            *count += net
                .client(client)
                .messages::<Said>()
                .filter(|it| it.text == "go left")
                .count();
        }
    }
    assert_eq!(heard, [1, 0, 1]);
    let bullets = |client| {
        Vec::from_iter(
            net.client(client)
                .view::<Soldier>()
                .map(|it| it.weapons.bullets),
        )
    };
    assert_eq!(
        clients.map(bullets),
        [vec![MAGAZINE, 0], vec![MAGAZINE], vec![0, MAGAZINE]]
    );
    assert_eq!(
        net.client(clients[1])
            .view::<Referee>()
            .next()
            .unwrap()
            .seats
            .len(),
        3
    );
}

#[test]
fn a_match_waits_in_the_lobby_plays_the_maps_in_turn_and_returns() {
    let mut session = session::<Squad>(3, Replication::State);
    let start = session.client().local_tick();
    play_until(&mut session, 4, |it| {
        (it.client().local_tick() > start + 180).then_some(())
    });
    assert_eq!(stage(session.client()), Stage::Lobby);
    session.client().send_to_server(Ready).unwrap();

    let layouts = [(); 2].map(|()| {
        play_until(&mut session, 20, |it| {
            (stage(it.client()) == Stage::Playing).then_some(())
        });
        let layout = Vec::from_iter(
            session
                .client()
                .view::<Block>()
                .map(|it| it.collider.offset()),
        );
        play_until(&mut session, 60, |it| {
            (stage(it.client()) == Stage::RoundOver).then_some(())
        });
        layout
    });
    assert_ne!(layouts[0], layouts[1]);
    play_until(&mut session, 200, |it| {
        (stage(it.client()) == Stage::Lobby).then_some(())
    });
    assert!(
        session
            .client()
            .view::<Referee>()
            .next()
            .unwrap()
            .winner()
            .is_some()
    );
}

fn walk(net: &mut TestNet, client: ClientId, to: [f32; 2]) {
    for _ in 0..1200 {
        let way = Vec2::from(to)
            - own::<Soldier>(net.client(client))
                .unwrap()
                .pose()
                .position
                .xz();
        if way.length() < 0.2 {
            return net.client_mut(client).set_input(Controls::default());
        }
        net.client_mut(client).set_input(Controls {
            movement: way.normalize(),
            ..Controls::default()
        });
        net.run_ticks(1).unwrap();
    }
    panic!("something is in the way to {to:?}");
}

#[test]
fn a_headshot_and_a_rocket_land_on_a_runner_where_the_shooter_sees_it() {
    let mut net =
        TestNet::new(|| game(0), Link::default().rtt(Duration::from_millis(200))).unwrap();
    let [shooter, runner] = [(); 2].map(|()| net.connect().unwrap());
    walk(&mut net, shooter, [0.0, 23.0]);
    for corner in [[28.5, -28.0], [28.5, 28.0]] {
        walk(&mut net, runner, corner);
    }
    // A rocket takes a sixth of a second to get there.
    for (blow, lead) in [(Blow::Headshot, 0.0), (Blow::Rocket, 1.0)] {
        walk(&mut net, runner, [8.0, 28.0]);
        net.client_mut(runner).set_input(Controls {
            movement: Vec2::NEG_X,
            ..Controls::default()
        });
        let (mut has_fired, mut predicted, mut verified) = (false, Vec::new(), Vec::new());
        for _ in 0..180 {
            let client = net.client_mut(shooter);
            let eyes = |is_own| {
                client
                    .view::<Soldier>()
                    .find(|it| it.is_owner() == is_own)
                    .unwrap()
                    .eyes()
                    .position
            };
            let to = eyes(false) - eyes(true) - Vec3::new(lead, 0.4 * lead, 0.0);
            let fires = to.x < 0.0 && !std::mem::replace(&mut has_fired, true);
            client.set_input(Controls {
                yaw: (-to.x).atan2(-to.z),
                pitch: to.y.atan2(to.xz().length()),
                trigger: fires && blow == Blow::Headshot,
                rocket: fires && blow == Blow::Rocket,
                ..Controls::default()
            });
            net.run_ticks(1).unwrap();
            predicted.extend(
                net.client(shooter)
                    .events::<Hit>()
                    .map(|it| (it.tick, it.blow)),
            );
            verified.extend(
                net.client(shooter)
                    .verified_events::<Hit>()
                    .map(|it| (it.tick, it.blow)),
            );
        }
        assert!(
            matches!(verified[..], [(_, it)] if it == blow),
            "{blow:?}: {verified:?}"
        );
        assert_eq!(predicted, verified);
    }
}

#[test]
fn a_death_brings_a_kill_cam_through_the_killers_eyes() {
    let mut session = session::<Squad>(3, Replication::State);
    session.client().send_to_server(Ready).unwrap();
    let (mut kill_cam, victim) = (KillCam::default(), session.client().local_player());
    let (killer, viewer) = play_until(&mut session, 60, |session| {
        let client = session.client();
        let movement = -own::<Soldier>(client)?.pose().position.xz();
        client.set_input(Controls {
            movement,
            wants_kill_cam: true,
            ..Controls::default()
        });
        let playback = kill_cam
            .update::<Squad>(client, client.tick_duration())
            .unwrap()?;
        let kill = playback
            .events::<Kill>()
            .find(|it| Some(it.victim) == victim)?;
        Some((kill.by, own::<Soldier>(playback).and_then(|it| it.owner())))
    });
    assert_eq!(Some(killer), viewer);
}

#[test]
fn teams_are_evened_out_when_one_has_left() {
    let mut net = TestNet::new(|| game(0), Link::default()).unwrap();
    let [first, red, second] = [(); 3].map(|()| net.connect().unwrap());
    net.disconnect(red);
    for client in [first, second] {
        net.client_mut(client).send_to_server(Ready).unwrap();
    }
    for _ in 0..60 {
        net.run_ticks(1).unwrap();
        direct(net.server_mut()).unwrap();
    }
    let teams_seen =
        |client| Vec::from_iter(net.client(client).view::<Soldier>().map(|it| it.team));
    assert_eq!([first, second].map(teams_seen), [[Team::Blue], [Team::Red]]);
}
