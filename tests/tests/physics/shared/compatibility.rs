//! The plugin's settings are part of what peers compare.

use prediction::testing::TestNet;
use prediction::{Error, Game, JoinRequest, Replication};
use prediction_tests::support::modes;

use super::game::*;

fn hill(top: f32) -> ColliderAsset {
    let [_, field] = terrains(&[0.0, top, 0.0]);
    field
}

fn physics() -> Physics {
    Physics::default().asset("hill", hill(1.0))
}

#[test]
fn each_setting_that_differs_is_named_on_both_sides() {
    let mut net = TestNet::new(|| game_with(physics()), link()).unwrap();
    for (other, cause) in [
        (physics().gravity(v(0.0, -9.810_001)), "gravity"),
        (physics().solver_iterations(5), "solver_iterations"),
        (
            physics().gravity(v(0.0, -9.81)).length_unit(2.0),
            "length_unit",
        ),
        (physics().asset("hill", hill(1.000_001)), "asset hill"),
        (physics().asset("knoll", hill(1.0)), "asset knoll"),
        (Physics::default(), "asset hill"),
    ] {
        let refusal = net.connect_with(game_with(other), JoinRequest::default());
        let Err(Error::Disconnected(reason)) = refusal else {
            panic!("{cause}: {refusal:?}");
        };
        assert!(reason.to_string().contains(cause), "{cause}: {reason}");
        assert_eq!(net.server().stats().last_refusal, Some(reason));
    }
}

#[test]
fn a_client_without_the_plugin_is_refused() {
    let bare = || modes::game("bare");
    let mut net = TestNet::new(move || bare().plugin(physics()), link()).unwrap();
    let refusal = net.connect_with(bare(), JoinRequest::default());
    assert!(refusal.unwrap_err().to_string().contains("Physics"));
}

/// What a server with physics tells a client without it.
fn refusal_between(server: Replication, client: Replication) -> String {
    let bare = |mode| Game::new("bare").replication(mode);
    let mut net = TestNet::new(move || bare(server).plugin(physics()), link()).unwrap();
    let refusal = net.connect_with(bare(client), JoinRequest::default());
    refusal.unwrap_err().to_string()
}

#[test]
fn only_deterministic_peers_compare_the_version_of_rapier() {
    use Replication::{Deterministic, State};
    let version = format!("rapier {}", rapier3d::VERSION);
    assert!(refusal_between(Deterministic, Deterministic).contains(&version));
    assert!(!refusal_between(State, State).contains("rapier"));
}

#[test]
fn only_deterministic_peers_compare_the_deterministic_feature() {
    let refusal = refusal_between(Replication::Deterministic, Replication::State);
    let server = "`Deterministic replication with the deterministic feature`";
    assert!(refusal.contains(server), "{refusal}");
    assert!(refusal.contains("`State replication`"), "{refusal}");
}

#[test]
fn the_order_of_assets_does_not_count() {
    let mut net = TestNet::new(|| game_with(physics().asset("a", hill(2.0))), link()).unwrap();
    let reversed = Physics::default()
        .asset("a", hill(2.0))
        .asset("hill", hill(1.0));
    net.connect_with(game_with(reversed), JoinRequest::default())
        .unwrap();
}

#[test]
fn a_body_without_the_plugin_is_an_error_that_says_what_to_add() {
    let bare = || modes::game("bare").identity::<Prop>();
    let mut net = TestNet::new(bare, link()).unwrap();
    let spawned = net
        .server_mut()
        .with_world(|it| it.spawn(cube(0.0, 0.0)).id());
    let error = spawned.unwrap_err().to_string();
    assert!(error.contains("add `.plugin(Physics"), "{error}");
}
