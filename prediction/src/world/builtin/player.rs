//! The list of players, as part of the world.

use prediction_derive::{identity, predicted};

use crate::world::rewind::{ForwardedDelay, ViewDelay};
use crate::world::{PredictedIdentity, PredictionPolicy};

/// Stands for its owner. As an identity, the list replicates and rolls back like everything else.
#[predicted]
pub(crate) struct PlayerRecord;

#[identity]
impl PredictedIdentity for PlayerRecord {}

/// Takes the place of `PlayerRecord` in a game with lag compensation. Its input is how far back its
/// owner looks, and its state passes that on. Being relayed, it causes a replay only when read.
#[predicted]
#[derive(Default)]
pub(crate) struct PlayerViewDelay {
    view_offset: ForwardedDelay,
}

impl PlayerViewDelay {
    pub fn delay(&self) -> ViewDelay {
        self.view_offset.0
    }

    pub fn set_delay(&mut self, delay: ViewDelay) {
        self.view_offset = ForwardedDelay(delay);
    }
}

#[identity]
impl PredictedIdentity for PlayerViewDelay {
    type Input = ViewDelay;
    const POLICY: PredictionPolicy = PredictionPolicy::ServerRelay;
}
