//! The workspace's tests have the `deterministic` feature, so `.ci/features` runs this one.

#![cfg(all(feature = "2d", not(feature = "deterministic")))]

use prediction::testing::{Link, TestNet};
use prediction::{Game, Replication};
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
