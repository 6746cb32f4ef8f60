//! Rally: its targets, and the rules of a race.

use std::f32::consts::FRAC_PI_2;
use std::process::Command;
use std::time::Duration;

use prediction::Replication;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction_examples::rally::Rally;
use prediction_examples::rally::game::{
    Car, GateLeaf, Marshal, Pedals, Ready, SetPaused, Stage, TRACK, Track, direct, game,
};
use prediction_examples::rally::screen::ChaseCamera;
use prediction_examples::run::{Convergence, Example, Figures, own};
use prediction_physics::prelude::*;

use crate::server::Server;
use crate::support::{BAD_LINK, number, play_until, program, report, session};

fn rally(flags: &str) -> Command {
    program(env!("CARGO_BIN_EXE_rally"), flags)
}

fn stage(peer: &PredictionManager) -> Stage {
    peer.view::<Marshal>().next().unwrap().stage()
}

#[track_caller]
fn assert_meets_the_targets(flags: &str, cars: usize) {
    let report = report(
        &rally(&format!("{BAD_LINK} --seconds 80 {flags}"))
            .output()
            .unwrap(),
    );
    assert_eq!(report["converged"], true);
    assert_eq!(report["jumps"], 0, "{report}");
    assert_eq!(report["same_results"], true, "{report}");
    assert_eq!(report["metres_driven"].as_object().unwrap().len(), cars);
    assert!(
        report["results"].as_array().unwrap().len() > cars / 2,
        "{report}"
    );
    assert!(number(&report["presses_sent"]) > cars as f64, "{report}");
    assert_eq!(report["presses_sent"], report["presses_counted"]);
    assert!(report.get("desyncs").is_none_or(|it| it == 0), "{report}");
}

#[test]
fn a_full_race_on_a_bad_link_meets_the_targets() {
    assert_meets_the_targets("", 8);
}

#[test]
fn so_does_a_deterministic_one_with_a_late_joiner() {
    assert_meets_the_targets("--deterministic --clients 3 --late-join 6", 3);
}

#[test]
fn a_process_races_over_udp() {
    let server = Server::start(rally, "--seconds 60");
    let report = report(&server.join(7).wait_with_output().unwrap());
    assert!(
        number(&report["metres_driven"][report["player"].to_string()]) > 5.0,
        "{report}"
    );
}

/// One player, whose race has just started.
fn lone_race() -> (TestNet, prediction::testing::ClientId, IdentityId) {
    let mut net = TestNet::new(|| game(0, Replication::State), Link::default()).unwrap();
    let client = net.connect().unwrap();
    net.client_mut(client).send_to_server(Ready).unwrap();
    run_directed(&mut net, 240);
    assert_eq!(stage(net.server()), Stage::Racing);
    let car = net.server().ids::<Car>()[0];
    (net, client, car)
}

/// Puts the car in the air a little before a sample, heading through it.
fn throw(net: &mut TestNet, car: IdentityId, sample: usize, speed: f32) {
    let pose = TRACK.pose(sample, 1.0);
    let change = |world: &mut ServerWorld| {
        let car = world.get_mut::<Car>(car).unwrap();
        let body = car.vehicle.body_mut();
        body.set_position(pose.transform_point(Vec3::new(0.0, 1.1, 3.0)));
        body.set_rotation(pose.rotation);
        body.set_velocity(pose.rotation * Vec3::NEG_Z * speed);
    };
    net.server_mut().with_world(change).unwrap();
}

#[test]
fn checkpoints_count_at_any_speed_but_only_in_order() {
    let (mut net, _, car) = lone_race();
    for (checkpoint, passed) in [(1, 0), (0, 1), (0, 1), (1, 2)] {
        // Over 6 m in a tick, so the whole car is past the checkpoint after one.
        throw(&mut net, car, Track::checkpoint(checkpoint), 390.0);
        net.run_ticks(2).unwrap();
        assert_eq!(
            net.server().current::<Car>(car).unwrap().next_checkpoint(),
            passed
        );
    }
}

#[test]
fn the_gate_opens_for_a_car_and_swings_shut() {
    let (mut net, client, car) = lone_race();
    let leaves = |net: &TestNet| {
        Vec::from_iter(
            net.client(client)
                .view::<GateLeaf>()
                .map(|it| it.body.position()),
        )
    };
    let shut = leaves(&net);
    let opening = |net: &TestNet| {
        leaves(net)
            .iter()
            .zip(&shut)
            .map(|(a, b)| a.distance(*b))
            .fold(0.0, f32::max)
    };
    throw(&mut net, car, TRACK.nearest(shut[0]).0, 20.0);
    net.run_ticks(40).unwrap();
    assert!(opening(&net) > 1.5, "{}", opening(&net));
    net.run_ticks(400).unwrap();
    assert!(opening(&net) < 0.1, "{}", opening(&net));
}

#[test]
fn the_camera_stays_out_of_a_wall_behind_the_car_and_backs_away_after() {
    let (mut net, client, car) = lone_race();
    let mut camera = ChaseCamera::default();
    let mut distance_at = |sample, right, turn| {
        let pose = TRACK.pose(sample, right);
        let park = |world: &mut ServerWorld| {
            let body = world.get_mut::<Car>(car).unwrap().vehicle.body_mut();
            body.set_position(pose.position + Vec3::Y);
            body.set_rotation(pose.rotation * Quat::from_rotation_y(turn));
            world.reset_interpolation_of(car);
        };
        net.server_mut().with_world(park).unwrap();
        let distances = (0..120).map(|_| {
            net.run_ticks(1).unwrap();
            let peer = net.client(client);
            let car = own::<Car>(peer).unwrap();
            let eye = camera.follow(peer, &car, 1.0 / 60.0).position;
            let to = car.pose().position - eye;
            let hit =
                (peer.drawn_physics()).raycast(Ray::new(eye, to), 20.0, QueryFilter::default());
            assert_eq!(hit.map(|it| it.identity), Some(car.id()), "from {eye}");
            to.length()
        });
        distances.fold(0.0, |_, last| last)
    };
    // Across the walled yard, with its back to a wall.
    assert!(distance_at(112, 4.0, FRAC_PI_2) < 5.0);
    assert!(distance_at(40, 0.0, 0.0) > 8.0);
}

#[test]
fn the_report_counts_a_car_that_is_drawn_to_jump() {
    let (mut net, client, car) = lone_race();
    let mut figures = <Rally as Example>::Figures::default();
    throw(&mut net, car, 100, 0.0);
    for _ in 0..30 {
        figures.observe_client(net.client(client), Duration::from_secs(1) / 60);
        net.run_ticks(1).unwrap();
    }
    assert!(
        figures
            .entries()
            .iter()
            .any(|(key, count)| *key == "jumps" && number(count) >= 1.0)
    );
}

#[test]
fn cars_wait_for_the_countdown_and_stand_still_in_a_pause() {
    for replication in [Replication::State, Replication::Deterministic] {
        let mut session = session::<Rally>(1, replication);
        let speed = |peer: &PredictionManager| own::<Car>(peer).unwrap().vehicle.forward_speed();
        session.client().set_input(Pedals {
            throttle: 1.0,
            ..Pedals::default()
        });
        session.client().send_to_server(Ready).unwrap();
        play_until(&mut session, 5, |it| {
            assert!(speed(it.client()) < 1.0);
            (stage(it.client()) == Stage::Racing).then_some(())
        });
        play_until(&mut session, 3, |it| {
            (speed(it.client()) > 10.0).then_some(())
        });

        session.client().send_to_server(SetPaused(true)).unwrap();
        play_until(&mut session, 2, |it| {
            it.best_informed().is_paused().then_some(())
        });
        let (tick, mut updates) = (session.best_informed().local_tick(), 0..120);
        play_until(&mut session, 3, |_| updates.next().is_none().then_some(()));
        assert_eq!(
            [
                session.client().local_tick(),
                session.best_informed().local_tick()
            ],
            [tick; 2]
        );

        session.client().send_to_server(SetPaused(false)).unwrap();
        play_until(&mut session, 2, |it| {
            (it.client().local_tick() > tick + 30).then_some(())
        });
        if let Convergence::Diverged(why) = session.finish().unwrap().convergence {
            panic!("{why}");
        }
    }
}

fn run_directed(net: &mut TestNet, ticks: u32) {
    for _ in 0..ticks {
        net.run_ticks(1).unwrap();
        direct(net.server_mut()).unwrap();
    }
}

#[test]
fn a_pause_ends_when_its_player_leaves_and_not_when_another_does() {
    let (mut net, pauser, _) = lone_race();
    let other = net.connect().unwrap();
    net.client_mut(pauser)
        .send_to_server(SetPaused(true))
        .unwrap();
    run_directed(&mut net, 60);
    for (leaver, stays_paused) in [(other, true), (pauser, false)] {
        net.disconnect(leaver);
        run_directed(&mut net, 60);
        assert_eq!(net.server().is_paused(), stays_paused);
    }
}

#[test]
fn the_wait_for_a_player_starts_when_another_is_ready() {
    let mut net = TestNet::new(|| game(0, Replication::State), Link::default()).unwrap();
    run_directed(&mut net, 181 * 60);
    let [eager, _] = [(); 2].map(|()| net.connect().unwrap());
    net.client_mut(eager).send_to_server(Ready).unwrap();
    run_directed(&mut net, 179 * 60);
    assert_eq!(stage(net.server()), Stage::Waiting);
    run_directed(&mut net, 2 * 60);
    assert_eq!(stage(net.server()), Stage::Countdown);
}
