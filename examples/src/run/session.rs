//! A person's client in a match, wherever its server is.

use std::time::Duration;

use anyhow::{Context, Result};
use prediction::testing::ClientId;
use prediction::{PredictedIdentity, PredictionManager};

use super::embedded::{EmbeddedMatch, Settings};
use super::example::{Example, Skill};
use super::joined::JoinedMatch;
use super::report::Report;

/// What the window plays.
pub enum Session<E: Example> {
    /// A client of a server in this process.
    Embedded(Box<EmbeddedMatch<E>>, ClientId),
    /// A client of a server on the network.
    Joined(Box<JoinedMatch<E>>),
}

impl<E: Example> Session<E> {
    /// Starts a server and its bots, and joins them.
    pub fn embedded(settings: Settings) -> Result<Self> {
        let mut embedded = EmbeddedMatch::start(settings, Skill::Beatable)?;
        let client = embedded.admit().context("you could not connect")?;
        Ok(Self::Embedded(Box::new(embedded), client))
    }

    /// The person's client.
    pub fn client(&mut self) -> &mut PredictionManager {
        match self {
            Self::Embedded(embedded, client) => embedded.net().client_mut(*client),
            Self::Joined(joined) => joined.client(),
        }
    }

    /// The server if it is in this process, or else the person's client.
    pub fn best_informed(&mut self) -> &mut PredictionManager {
        match self {
            Self::Embedded(embedded, _) => embedded.net().server_mut(),
            Self::Joined(joined) => joined.client(),
        }
    }

    /// Runs one update, and says whether the match goes on.
    pub fn advance(&mut self, elapsed: Duration) -> Result<bool> {
        match self {
            Self::Embedded(embedded, _) => embedded.advance(elapsed).map(|()| true),
            Self::Joined(joined) => joined.advance(elapsed),
        }
    }

    /// Runs one update with no key held. If the match has ended, the next [`advance`](Self::advance) says so.
    pub fn stand_by(&mut self, elapsed: Duration) {
        self.client()
            .set_input(<E::Pawn as PredictedIdentity>::Input::default());
        _ = self.advance(elapsed);
    }

    /// Leaves.
    pub fn finish(self) -> Result<Report> {
        match self {
            Self::Embedded(embedded, _) => embedded.finish(),
            Self::Joined(joined) => joined.finish(),
        }
    }
}
