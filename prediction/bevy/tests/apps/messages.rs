//! Events and messages, each once.

use std::time::Duration;

use prediction::transport::Link;
use prediction_bevy::prelude::*;

use crate::game::{Car, Chat, Controls, FAREWELL, Honk, MODES, game};
use crate::stage::{AppExt, Stage};

fn honk(stage: &mut Stage) {
    stage.client.peer().set_input(Controls {
        speed: 0.0,
        honk: true,
    });
}

#[test]
fn events_arrive_once_first_predicted_and_then_verified() {
    for mode in MODES {
        let mut stage = Stage::hosted(|| game().replication(mode));
        honk(&mut stage);
        stage.run(3);
        assert_eq!(stage.client.log().predicted, [Honk(1)]);
        assert!(stage.client.log().verified.is_empty());
        stage.run(50);
        for log in [stage.client.log(), stage.server.log()] {
            assert_eq!([&log.predicted, &log.verified], [&[Honk(1)]; 2]);
            assert!(log.cancelled.is_empty());
        }
    }
}

#[test]
fn a_mispredicted_event_is_cancelled_once() {
    let mut stage = Stage::dedicated(game);
    let car = stage.client.own_car();
    stage.with_world(|world| world.get_mut::<Car>(car).unwrap().is_muted = true);
    honk(&mut stage);
    stage.run(50);
    let log = stage.client.log();
    assert_eq!([&log.predicted, &log.cancelled], [&[Honk(1)]; 2]);
    assert!(log.verified.is_empty());
}

#[test]
fn messages_arrive_once_and_in_order_over_a_bad_link() {
    let mut stage = Stage::hosted(game);
    let bad = Link::default()
        .rtt(Duration::from_millis(100))
        .loss(0.2)
        .duplication(0.2);
    stage.network.set_default_link(bad).unwrap();
    let client = prediction::PredictionManager::client(game(), stage.network.connect());
    stage.client.play(client.unwrap());
    stage.run(300);
    let player = stage.client.peer().local_player().unwrap();
    for n in 0..20 {
        stage.server.peer().send_to_all(Chat(n)).unwrap();
        stage.client.peer().send_to_server(Chat(n)).unwrap();
        stage.run(10);
    }
    stage.run(200);
    let all: Vec<_> = (0..20).map(Chat).collect();
    assert_eq!(stage.client.log().from_server, all);
    assert_eq!(stage.server.log().from_server, all);
    let signed: Vec<_> = all.into_iter().map(|it| (player, it)).collect();
    assert_eq!(stage.server.log().from_clients, signed);
}

#[test]
fn the_events_of_leaving_arrive_once_however_a_peer_ends() {
    let endings: [fn(&mut bevy_app::App); 3] = [
        |app| app.peer().disconnect(),
        |app| drop(app.world_mut().remove_resource::<PredictionPeer>()),
        |app| {
            app.peer().disconnect();
            app.world_mut().remove_resource::<PredictionPeer>();
        },
    ];
    for end in endings {
        let mut stage = Stage::dedicated(game);
        honk(&mut stage);
        stage.run(3);
        end(&mut stage.client);
        end(&mut stage.server);
        stage.run(5);
        assert_eq!(stage.client.log().cancelled, [Honk(1)]);
        assert_eq!(stage.server.log().verified, [FAREWELL]);
    }
}
