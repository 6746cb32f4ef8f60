//! Rally, as the plumbing runs it.

use std::time::Duration;

use anyhow::Result;
use prediction::Replication;
use prediction::math::Vec3;
use prediction::prelude::*;

use super::bot::RallyBot;
use super::figures::RaceFigures;
use super::game::{self, Car};
use crate::run::{Example, Pawn};

/// Rally's server. All that it knows is in the world, so a save holds it too.
#[derive(Default)]
pub struct Rally;

impl Example for Rally {
    const NAME: &'static str = "rally";
    const MAX_BOTS: u16 = game::SEATS;
    /// For a car to roll out from its top speed, and for the gate to swing shut behind it.
    const TIME_TO_REST: Duration = Duration::from_secs(14);

    type Pawn = Car;
    type Bot = RallyBot;
    type Figures = RaceFigures;

    fn game(seed: u64, replication: Replication) -> Game {
        game::game(seed, replication)
    }

    fn direct(&mut self, server: &mut PredictionManager) -> Result<()> {
        Ok(game::direct(server)?)
    }

    fn count_events(_recording: &PredictionManager) -> Vec<(&'static str, usize)> {
        Vec::new()
    }
}

impl Pawn for Car {
    const MOVED: &'static str = "driven";

    fn place(&self) -> (Vec3, u32) {
        (self.pose().position, self.respawns)
    }

    fn presses(&self) -> Option<u32> {
        Some(self.presses)
    }
}
