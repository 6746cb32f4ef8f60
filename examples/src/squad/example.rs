//! Squad, as the plumbing runs it.

use std::time::Duration;

use anyhow::Result;
use prediction::Replication;
use prediction::math::Vec3;
use prediction::prelude::*;

use super::bot::SquadBot;
use super::game::{self, Hit, Kill, Shot, Soldier};
use crate::run::{Example, HitCounts, HitEvent, Pawn};

/// Squad's server. All that it knows is in the world, so a save holds it too.
#[derive(Default)]
pub struct Squad;

impl Example for Squad {
    const NAME: &'static str = "squad";
    const MAX_BOTS: u16 = game::SEATS;
    const NEEDS_STATE: Option<&'static str> = Some(
        "in that mode every client has the whole world, but squad hides ammunition and distant enemies",
    );
    /// For the last rocket to land, and for its victim to respawn.
    const TIME_TO_REST: Duration = Duration::from_secs(6);

    type Pawn = Soldier;
    type Bot = SquadBot;
    type Figures = HitCounts<Hit>;

    fn game(seed: u64, _replication: Replication) -> Game {
        game::game(seed)
    }

    fn direct(&mut self, server: &mut PredictionManager) -> Result<()> {
        Ok(game::direct(server)?)
    }

    /// The maps are made of identities, so there are no files to read.
    fn load(client: &mut PredictionManager) -> Result<()> {
        if let Some(level) = client.level_to_load().map(String::from) {
            client.finish_loading(&level)?;
        }
        Ok(())
    }

    fn count_events(recording: &PredictionManager) -> Vec<(&'static str, usize)> {
        vec![
            ("shots", recording.events::<Shot>().count()),
            ("kills", recording.events::<Kill>().count()),
        ]
    }
}

impl Pawn for Soldier {
    const MOVED: &'static str = "run";

    fn place(&self) -> (Vec3, u32) {
        (self.pose().position, self.respawns)
    }

    fn presses(&self) -> Option<u32> {
        Some(self.presses)
    }
}

impl HitEvent for Hit {
    fn source(&self) -> (u64, IdentityId) {
        (self.tick, self.shooter)
    }
}
