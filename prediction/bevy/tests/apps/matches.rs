//! Joining, leaving, time, errors and diagnostics.

use std::fs::{self, File};
use std::sync::Mutex;
use std::time::Duration;

use bevy_app::Update;
use bevy_diagnostic::DiagnosticsStore;
use bevy_ecs::error::FallbackErrorHandler;
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimeUpdateStrategy, Virtual};
use bevy_transform::components::Transform;
use prediction::prelude::*;
use prediction_bevy::prelude::*;

use crate::game::{Car, Controls, Honk, game};
use crate::stage::{AppExt, Stage, app, link};

#[test]
fn a_client_leaves_one_match_and_joins_another() {
    use ConnectionState::*;
    let mut stage = Stage::hosted(game);
    stage.client.world_mut().remove_resource::<PredictionPeer>();
    stage.run(30);
    assert_eq!(stage.client.count::<PredictedEntity>(), 0);
    let reasons: Vec<_> = stage
        .client
        .log()
        .disappeared
        .iter()
        .map(|it| it.1)
        .collect();
    assert_eq!(reasons, [Reason::Disconnected; 3]);
    assert_eq!(stage.server.peer().players().len(), 1);

    let link = link();
    stage
        .client
        .play(PredictionManager::client(game(), link.network().connect()).unwrap());
    stage
        .server
        .play(PredictionManager::server(game(), link).unwrap());
    stage.run(150);
    assert_eq!(stage.client.count::<PredictedEntity>(), 2);
    assert_eq!(stage.client.count::<LocallyOwned>(), 1);

    stage.server.peer().disconnect();
    stage.run(30);
    assert_eq!(stage.client.count::<PredictedEntity>(), 0);
    assert_eq!(stage.client.log().disappeared[4].1, Reason::Disconnected);
    let mut states = stage.client.log().states.clone();
    states.retain(|it| *it != Loading);
    assert_eq!(
        states,
        [
            Offline,
            Connecting,
            Connected,
            Offline,
            Connecting,
            Connected,
            Disconnected
        ]
    );
    assert_eq!(
        stage.server.log().states,
        [Offline, Connected, Connected, Disconnected]
    );
}

#[test]
fn a_new_peer_gets_new_entities_though_it_repeats_the_ids() {
    let (mut app, mut cars) = (app(), Vec::new());
    for _ in 0..2 {
        app.play(PredictionManager::host(game(), link()).unwrap());
        (0..5).for_each(|_| app.update());
        let car = app.own_car();
        cars.push((car, app.entity(car).unwrap()));
        assert_eq!(app.count::<PredictedEntity>(), 2);
    }
    assert!(cars[0].0 == cars[1].0 && cars[0].1 != cars[1].1);
}

#[test]
fn a_peer_that_is_set_aside_and_put_back_is_mirrored_again() {
    let mut stage = Stage::dedicated(game);
    let peer = stage
        .client
        .world_mut()
        .remove_resource::<PredictionPeer>()
        .unwrap();
    stage.run(1);
    assert_eq!(stage.client.count::<PredictedEntity>(), 0);
    stage.client.insert_resource(peer);
    stage.run(1);
    assert_eq!(stage.client.count::<PredictedEntity>(), 2);
    assert_eq!(stage.client.peer().connection(), Connection::Connected);
}

#[test]
fn input_and_draw_systems_wait_for_a_peer() {
    #[derive(Resource, Default)]
    struct Runs(u32);

    let mut app = app();
    let run = |_: Res<PredictionPeer>, mut runs: ResMut<Runs>| runs.0 += 1;
    let systems = (
        run.in_set(PredictionSystems::Input),
        run.in_set(PredictionSystems::Draw),
    );
    app.init_resource::<Runs>().add_systems(Update, systems);
    app.update();
    app.play(PredictionManager::host(game(), link()).unwrap());
    app.update();
    assert_eq!(app.world().resource::<Runs>().0, 2);
}

#[test]
fn a_recording_plays_with_its_entities_events_and_point_of_view() {
    let path = format!(
        "{}/{}.recording",
        env!("CARGO_TARGET_TMPDIR"),
        std::process::id()
    );
    let mut stage = Stage::dedicated(game);
    let (car, player) = (stage.client.own_car(), stage.client.peer().local_player());
    stage
        .server
        .peer()
        .record(File::create(&path).unwrap())
        .unwrap();
    stage.client.peer().set_input(Controls {
        speed: 2.0,
        honk: true,
    });
    stage.run(100);
    stage.server.peer().stop_recording().unwrap();

    let mut app = app();
    app.play(PredictionManager::play_recording(game(), File::open(&path).unwrap()).unwrap());
    (0..120).for_each(|_| app.update());
    let x = |app: &bevy_app::App| app.component::<Transform>(car).unwrap().translation.x;
    assert!(x(&app) > 1.5 && (x(&app) - x(&stage.server)).abs() < 0.05);
    assert_eq!(app.log().verified, [Honk(1)]);
    assert_eq!(app.count::<LocallyOwned>(), 0);
    app.peer().playback_mut().unwrap().set_point_of_view(player);
    app.update();
    assert_eq!(app.own_car(), car);
    drop(app);
    fs::remove_file(path).unwrap();
}

#[test]
fn paused_or_scaled_virtual_time_does_not_reach_the_match() {
    let mut stage = Stage::dedicated(game);
    stage
        .client
        .world_mut()
        .resource_mut::<Time<Virtual>>()
        .pause();
    (stage.server.world_mut().resource_mut::<Time<Virtual>>()).set_relative_speed(0.1);
    let before = [&mut stage.server, &mut stage.client].map(|it| it.peer().local_tick());
    stage.run(1500);
    for (app, before) in [&mut stage.server, &mut stage.client]
        .into_iter()
        .zip(before)
    {
        assert!((app.peer().local_tick() - before).abs_diff(900) <= 3);
        assert_eq!(app.peer().connection(), Connection::Connected);
    }
}

#[test]
fn the_time_that_it_took_to_make_a_peer_is_not_passed_to_it() {
    let mut app = app();
    app.play(PredictionManager::server(game(), link()).unwrap());
    app.update();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(30)));
    app.update();
    assert_eq!(app.peer().stats().time_skipped, Duration::ZERO);
    app.update();
    assert!(app.peer().stats().time_skipped > Duration::from_secs(29));
}

#[test]
fn an_error_of_update_reaches_the_error_handler_and_the_match_goes_on() {
    static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut stage = Stage::dedicated(game);
    stage
        .server
        .insert_resource(FallbackErrorHandler(|error, _| {
            let error = error.downcast_ref::<prediction::Error>().unwrap();
            ERRORS.lock().unwrap().push(error.to_string());
        }));
    let car = stage.client.own_car();
    stage.server.peer().set_input_for(car, Controls::default());
    stage.client.peer().set_input(Controls {
        speed: 0.0,
        honk: true,
    });
    stage.run(50);
    let errors = ERRORS.lock().unwrap();
    assert!(errors.len() == 1 && errors[0].contains("own"), "{errors:?}");
    assert_eq!(
        stage
            .server
            .component::<DrawnState<Car>>(car)
            .unwrap()
            .honks,
        1
    );
}

#[test]
fn stats_feed_the_diagnostics() {
    let mut stage = Stage::dedicated(game);
    stage.run(200);
    let before = stage.client.peer().stats().bytes_received;
    stage.run(100);
    let bytes = (stage.client.peer().stats().bytes_received - before) as f64;
    let store = stage.client.world().resource::<DiagnosticsStore>();
    let value = |path| store.get(&path).unwrap().value().unwrap();
    assert!((100.0..140.0).contains(&value(PredictionDiagnostics::ROUND_TRIP)));
    assert!((58.0..62.0).contains(&value(PredictionDiagnostics::TICK_RATE)));
    assert!((value(PredictionDiagnostics::BYTES_RECEIVED) / bytes - 1.0).abs() < 0.2);
    assert!(value(PredictionDiagnostics::BYTES_SENT) > 0.0);
    assert_eq!(value(PredictionDiagnostics::ROLLBACKS), 0.0);
}
