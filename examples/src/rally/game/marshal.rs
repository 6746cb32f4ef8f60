//! The countdown, the clock and the results.

use prediction::prelude::*;

/// In a race.
pub const LAPS: usize = 2;
const COUNTDOWN_SECONDS: f32 = 3.0;
const LONGEST_RACE_SECONDS: f32 = 300.0;
/// The others have this long after the winner.
const CLOSING_SECONDS: f32 = 15.0;

/// A part of a race.
#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// Cars stand, and the last results show, until all are ready.
    Waiting,
    /// Cars stand on the grid.
    Countdown,
    /// Cars drive.
    Racing,
}

/// The signal that a car has done its laps, and a line of the results.
#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub struct Finish {
    /// Its driver.
    pub player: PlayerId,
    /// Since the start.
    pub seconds: f32,
}

impl Signal for Finish {}

/// Clients predict it, so each player's car leaves the grid in the same tick as on the server.
#[predicted]
pub struct Marshal {
    #[module]
    pub(super) stage: PredictedStateMachine<Stage>,
    /// For those who are not ready.
    #[module]
    pub(super) wait: TimerModule,
    pub(super) paused_by: Option<PlayerId>,
    /// The players who want the next race to start.
    pub ready: Vec<PlayerId>,
    /// Of this race or the last, winner first.
    pub results: Vec<Finish>,
    /// How many have been started.
    pub races: u32,
    /// The cars that have yet to finish.
    pub(super) racing: u8,
}

#[identity]
impl PredictedIdentity for Marshal {
    fn simulate(&mut self, _sim: &mut Sim) {
        match self.stage() {
            Stage::Countdown if self.seconds_left() <= 0.0 => self.stage.set(Stage::Racing),
            Stage::Racing if self.seconds_left() <= 0.0 || self.racing == 0 => {
                self.stage.set(Stage::Waiting)
            }
            _ => {}
        }
    }

    #[on]
    fn note(&mut self, finish: &Finish, _sim: &mut Sim) {
        self.results.push(*finish);
        self.racing = self.racing.saturating_sub(1);
    }
}

impl Marshal {
    pub(super) fn waiting() -> Self {
        Self {
            stage: PredictedStateMachine::new(Stage::Waiting),
            wait: TimerModule::new(),
            paused_by: None,
            ready: Vec::new(),
            results: Vec::new(),
            races: 0,
            racing: 0,
        }
    }

    /// Where the race is.
    pub fn stage(&self) -> Stage {
        *self.stage.state()
    }

    /// Since this stage began.
    pub fn seconds(&self) -> f32 {
        self.stage.time_in_state()
    }

    /// Of the countdown or of the race.
    pub fn seconds_left(&self) -> f32 {
        let length = match (self.stage(), self.results.first()) {
            (Stage::Countdown, _) => COUNTDOWN_SECONDS,
            (_, Some(winner)) => winner.seconds + CLOSING_SECONDS,
            (_, None) => LONGEST_RACE_SECONDS,
        };
        length - self.seconds()
    }
}
