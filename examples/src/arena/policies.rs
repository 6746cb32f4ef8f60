//! Changing policies while the match runs, to compare them.

use prediction::prelude::*;

use super::game::{Ball, Crate};

/// What a client does with something that it does not own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemotePolicy {
    /// Simulates and replays it.
    Predicted,
    /// Simulates it once, and steers it toward the server's state.
    Soft,
    /// Draws it from server frames.
    Relayed,
}

impl RemotePolicy {
    /// The next policy, wrapping around.
    pub fn next(self) -> Self {
        match self {
            Self::Predicted => Self::Soft,
            Self::Soft => Self::Relayed,
            Self::Relayed => Self::Predicted,
        }
    }

    /// For the screen.
    pub fn name(self) -> &'static str {
        match self {
            Self::Predicted => "predicted",
            Self::Soft => "soft",
            Self::Relayed => "relayed",
        }
    }

    /// Under each of these an owner still predicts its own ball.
    fn policy(self) -> PredictionPolicy {
        match self {
            Self::Predicted => PredictionPolicy::FullPrediction,
            Self::Soft => PredictionPolicy::PredictedIfOwnedWithSoftFallback,
            Self::Relayed => PredictionPolicy::PredictedIfOwned,
        }
    }
}

/// The policy for each kind of body. The default is that of the game's own rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policies {
    /// Of the crates.
    pub crates: RemotePolicy,
    /// Of the other players' balls.
    pub others: RemotePolicy,
}

impl Default for Policies {
    fn default() -> Self {
        Self {
            crates: RemotePolicy::Predicted,
            others: RemotePolicy::Relayed,
        }
    }
}

impl Policies {
    /// Sets them on the server, which tells every client.
    pub fn apply(self, world: &mut ServerWorld) {
        for id in world.ids::<Crate>() {
            world.set_policy(id, self.crates.policy());
        }
        for id in world.ids::<Ball>() {
            world.set_policy(id, self.others.policy());
        }
    }
}
