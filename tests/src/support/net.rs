//! Shorthands for driving a `TestNet` and checking what it gives.

use std::time::Duration;

use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction::{DisconnectReason, Error};

/// At the default tick rate. It is rounded up, so that an update of this length runs one tick.
pub const TICK: Duration = Duration::from_nanos(16_666_667);

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A net with one client, whose inputs have begun to count.
pub fn joined(game: impl Fn() -> Game + Send + Sync + 'static, link: Link) -> (TestNet, ClientId) {
    let mut net = TestNet::new(game, link).unwrap();
    let client = net.connect().unwrap();
    net.run_ticks(120).unwrap();
    (net, client)
}

/// The local player's identity of a type.
#[track_caller]
pub fn own<T: PredictedIdentity>(manager: &PredictionManager) -> IdentityId {
    let mut ids = manager.ids::<T>().into_iter();
    let found = ids.find(|id| manager.owner_of(*id) == manager.local_player());
    found.expect("the player owns one")
}

pub fn server<R>(net: &mut TestNet, action: impl FnOnce(&mut ServerWorld) -> R) -> R {
    net.server_mut().with_world(action).unwrap()
}

pub fn spawn<T: PredictedIdentity>(net: &mut TestNet, state: T) -> IdentityId {
    server(net, |world| world.spawn(state).id())
}

pub fn edit<T: PredictedIdentity>(net: &mut TestNet, id: IdentityId, change: impl FnOnce(&mut T)) {
    server(net, |world| change(world.get_mut(id).unwrap()));
}

/// Runs until `done` holds, and fails if that takes more than `limit` ticks.
#[track_caller]
pub fn within(net: &mut TestNet, limit: u64, mut done: impl FnMut(&TestNet) -> bool) {
    for _ in 0..limit {
        net.run_ticks(1).unwrap();
        if done(net) {
            return;
        }
    }
    panic!("it took more than {limit} ticks");
}

#[track_caller]
pub fn converges(net: &mut TestNet) {
    net.settle().unwrap();
    net.assert_converged();
}

#[track_caller]
pub fn assert_names(error: impl ToString, words: &[&str]) {
    let text = error.to_string();
    for word in words {
        assert!(text.contains(word), "no `{word}` in: {text}");
    }
}

/// Why a client was not let in.
#[track_caller]
pub fn refusal(result: Result<ClientId, Error>) -> DisconnectReason {
    match result {
        Err(Error::Disconnected(reason)) => reason,
        other => panic!("{other:?}"),
    }
}
