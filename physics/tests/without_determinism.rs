//! The workspace's tests have the `deterministic` feature, so `.ci/features` runs this one.

#![cfg(all(feature = "2d", not(feature = "deterministic")))]

use prediction::testing::{Link, TestNet};
use prediction::{Game, JoinRequest, Replication};
use prediction_physics::Physics2d;

#[test]
fn deterministic_mode_asks_for_the_feature() {
    let game = |mode| {
        move || {
            Game::new("a")
                .plugin(Physics2d::default())
                .replication(mode)
        }
    };
    assert!(TestNet::new(game(Replication::State), Link::default()).is_ok());
    let refused = TestNet::new(game(Replication::Deterministic), Link::default());
    let error = refused.err().unwrap().to_string();
    assert!(error.contains("`deterministic` feature"), "{error}");
}

#[test]
fn a_deterministic_game_without_physics_starts_and_tells_peers_that_it_lacks_the_feature() {
    let game = || Game::new("a").replication(Replication::Deterministic);
    let mut net = TestNet::new(game, Link::default()).unwrap();
    net.connect().unwrap();
    let refused = net.connect_with(Game::new("a"), JoinRequest::default());
    let error = refused.unwrap_err().to_string();
    assert!(error.contains("without the deterministic"), "{error}");
}
