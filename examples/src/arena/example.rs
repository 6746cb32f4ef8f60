//! The arena, as the plumbing runs it.

use std::time::Duration;

use anyhow::Result;
use prediction::Replication;
use prediction::math::Vec3;
use prediction::prelude::*;

use super::bot::Bot;
use super::game::{self, Ball, Hit, Knockout, Shot};
use super::policies::Policies;
use crate::run::{Example, HitCounts, HitEvent, Pawn};

/// The arena's server.
#[derive(Default)]
pub struct Arena {
    /// For everything in the match, and for whoever joins it.
    pub policies: Policies,
    applied: Policies,
}

impl Example for Arena {
    const NAME: &'static str = "arena";
    const MAX_BOTS: u16 = game::MAX_BOTS;
    const DEFAULT_BOTS: Option<u16> = Some(4);
    /// For the last shot to arrive, and for the fire that it lit to burn out.
    const TIME_TO_REST: Duration = Duration::from_secs(4);

    type Pawn = Ball;
    type Bot = Bot;
    type Figures = HitCounts<Hit>;

    fn game(seed: u64, replication: Replication) -> Game {
        game::game(seed, replication)
    }

    fn direct(&mut self, server: &mut PredictionManager) -> Result<()> {
        let has_joiner =
            self.policies != Policies::default() && server.appeared().any(|it| it.is::<Ball>());
        if has_joiner || self.applied != self.policies {
            server.with_world(|world| self.policies.apply(world))?;
            self.applied = self.policies;
        }
        Ok(())
    }

    fn count_events(recording: &PredictionManager) -> Vec<(&'static str, usize)> {
        vec![
            ("shots", recording.events::<Shot>().count()),
            ("knockouts", recording.events::<Knockout>().count()),
        ]
    }
}

impl Pawn for Ball {
    const MOVED: &'static str = "rolled";

    fn place(&self) -> (Vec3, u32) {
        (self.position(), self.respawns())
    }
}

impl HitEvent for Hit {
    fn source(&self) -> (u64, IdentityId) {
        (self.tick, self.shooter)
    }
}
