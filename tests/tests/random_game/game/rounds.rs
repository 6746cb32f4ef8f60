//! What makes a match of the chaos: a referee's state machine, secrets, and the floors of levels.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::{StateEntered, StateExited};
use prediction_physics::prelude::*;

use super::commands::in_chaos;
use super::states::Poke;
use crate::random::Draw;

pub const FLOOR_KEY: &str = "floor";

#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub enum Round {
    Break,
    Play(u8),
    /// Its handler leaves it at once.
    Foul,
}

#[predicted]
pub struct Referee {
    #[module]
    pub round: PredictedStateMachine<Round>,
    /// How many states it has entered and not left.
    pub open_states: i32,
}

#[identity]
impl PredictedIdentity for Referee {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.round.time_in_state() > 0.4 && in_chaos(sim) {
            self.round.set(Round::Play(sim.random().u64() as u8));
        }
    }

    #[on]
    fn poked(&mut self, _: &Poke, sim: &mut Sim) {
        let next = sim.random().one_of([Round::Break, Round::Foul]);
        self.round.set(next);
    }

    #[on]
    fn enter(&mut self, entered: &StateEntered<Round>, _: &mut Sim) {
        self.open_states += 1;
        if entered.state == Round::Foul {
            self.round.set(Round::Break);
        }
    }

    #[on]
    fn exit(&mut self, _: &StateExited<Round>, _: &mut Sim) {
        self.open_states -= 1;
    }
}

/// A dynamic module.
#[predicted]
pub struct Secret {
    #[predicted(owner_only)]
    pub for_owner: u64,
    #[predicted(server_only)]
    pub for_server: u64,
}

#[module(dynamic)]
impl PredictedModule for Secret {
    fn simulate(&mut self, sim: &mut Sim) {
        if in_chaos(sim) {
            (self.for_owner, self.for_server) = (sim.tick(), sim.tick());
        }
    }
}

/// A level's name is the half width of its floor.
pub fn floor_of(level: &str) -> ColliderAsset {
    let half_width: f32 = level.parse().unwrap();
    let corner = |index: u32| {
        let side = |bit: u32| if index & bit == 0 { -1.0 } else { 1.0 };
        Vec3::new(side(1) * half_width, side(2) * 0.5, side(4) * half_width)
    };
    ColliderAsset::convex_hull(&(0..8).map(corner).collect::<Vec<_>>())
}

pub fn load_level(peer: &mut PredictionManager) {
    if let Some(level) = peer.level_to_load().map(String::from) {
        peer.add_asset(FLOOR_KEY, floor_of(&level)).unwrap();
        peer.finish_loading(&level).unwrap();
    }
}
