//! The list of players, as part of the world.

use crate::rewind::{Delay, Forwarded};
use crate::{PredictedIdentity, PredictionPolicy, identity, predicted};

/// Stands for its owner. As an identity, the list replicates and rolls back like everything else.
#[predicted]
pub(crate) struct PlayerRecord;

#[identity]
impl PredictedIdentity for PlayerRecord {}

/// Takes the place of `PlayerRecord` in a game with lag compensation. Its input is how far back its
/// owner looks, and its state passes that on. Being relayed, it causes a replay only when read.
#[predicted]
#[derive(Default)]
pub(crate) struct Watcher {
    view_offset: Forwarded,
}

impl Watcher {
    pub fn delay(&self) -> Delay {
        self.view_offset.0
    }

    pub fn set_delay(&mut self, delay: Delay) {
        self.view_offset = Forwarded(delay);
    }
}

#[identity]
impl PredictedIdentity for Watcher {
    type Input = Delay;
    const POLICY: PredictionPolicy = PredictionPolicy::ServerRelay;
}
