//! The clock and the score. Everyone sees the referee, so it holds what they may know of players
//! who are out of sight.

use prediction::prelude::*;

use super::maps::MAPS;
use super::team::Team;
use super::weapons::Blow;

const ROUNDS_TO_WIN: u8 = 2;

/// A part of a match.
#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// Players walk about, unhurt, until all are ready.
    Lobby,
    /// Until all have the map.
    Loading,
    /// Everyone stands still.
    Countdown,
    /// Kills count.
    Playing,
    /// The round's winner is shown.
    RoundOver,
}

/// A player in the match.
#[derive(Predicted)]
pub struct Seat {
    /// Who.
    pub player: PlayerId,
    /// On which side.
    pub team: Team,
    /// For the next match.
    pub is_ready: bool,
    /// In this match.
    pub kills: u16,
    /// In this match.
    pub deaths: u16,
}

/// The signal, and then the event, of a soldier going down.
#[derive(Predicted, Clone, Copy)]
pub struct Kill {
    /// Who went down.
    pub victim: PlayerId,
    /// Who shot them.
    pub by: PlayerId,
    /// How.
    pub blow: Blow,
}

impl Signal for Kill {}

/// Clients predict it, so a round starts and ends for each in the same tick as on the server.
#[predicted]
pub struct Referee {
    #[module]
    pub(super) stage: PredictedStateMachine<Stage>,
    /// In the order of joining.
    #[predicted(max_len = 10)]
    pub seats: Vec<Seat>,
    /// From 1.
    pub round: u16,
    /// Of each team, in this round.
    pub kills: [u16; 2],
    /// By each team.
    pub rounds_won: [u8; 2],
}

#[identity]
impl PredictedIdentity for Referee {
    fn simulate(&mut self, _sim: &mut Sim) {
        match self.stage() {
            _ if self.seconds_left() > 0.0 => {}
            Stage::Countdown => self.stage.set(Stage::Playing),
            Stage::Playing => {
                self.stage.set(Stage::RoundOver);
                if let Some(team) = self.leader() {
                    self.rounds_won[team as usize] += 1;
                }
            }
            // The director ends the others.
            _ => {}
        }
    }

    #[on]
    fn count(&mut self, kill: &Kill, sim: &mut Sim) {
        for seat in &mut self.seats {
            seat.kills += u16::from(seat.player == kill.by);
            if seat.player == kill.victim {
                seat.deaths += 1;
                self.kills[seat.team.enemy() as usize] += 1;
            }
        }
        sim.emit(*kill);
    }
}

impl Referee {
    pub(super) fn in_lobby() -> Self {
        let stage = PredictedStateMachine::new(Stage::Lobby);
        Self {
            stage,
            seats: Vec::new(),
            round: 0,
            kills: [0; 2],
            rounds_won: [0; 2],
        }
    }

    /// Where the match is.
    pub fn stage(&self) -> Stage {
        *self.stage.state()
    }

    /// An index of `MAPS`.
    pub fn map(&self) -> usize {
        usize::from(self.round.saturating_sub(1)) % MAPS.len()
    }

    /// Of this stage. The lobby and loading end sooner once everyone is ready.
    pub fn seconds_left(&self) -> f32 {
        let length = match self.stage() {
            Stage::Lobby => 120.0,
            Stage::Loading => 10.0,
            Stage::Countdown => 3.0,
            Stage::Playing => 50.0,
            Stage::RoundOver => 5.0,
        };
        (length - self.stage.time_in_state()).max(0.0)
    }

    /// The team with more kills in this round.
    pub fn leader(&self) -> Option<Team> {
        let kills = |team: Team| self.kills[team as usize];
        Team::BOTH
            .into_iter()
            .find(|team| kills(*team) > kills(team.enemy()))
    }

    /// The team that has won the match.
    pub fn winner(&self) -> Option<Team> {
        Team::BOTH
            .into_iter()
            .find(|team| self.rounds_won[*team as usize] >= ROUNDS_TO_WIN)
    }

    /// That of a player.
    pub fn seat(&self, player: Option<PlayerId>) -> Option<&Seat> {
        self.seats.iter().find(|seat| Some(seat.player) == player)
    }
}

pub(super) fn stage(sim: &Sim) -> Stage {
    sim.others::<Referee>()
        .next()
        .map_or(Stage::Lobby, |it| it.stage())
}
