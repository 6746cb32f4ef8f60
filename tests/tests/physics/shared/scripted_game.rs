//! Predicted code for one test, on top of the usual game.

use prediction::prelude::*;

use super::game::game;

/// Runs in `simulate` of the tick [`CUE`].
struct Script(fn(&mut Sim));

pub const CUE: u64 = 200;

#[predicted]
struct Director;

#[identity]
impl PredictedIdentity for Director {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.tick() == CUE {
            sim.resource::<Script>().0(sim);
        }
    }
}

pub fn scripted(script: fn(&mut Sim)) -> Game {
    game()
        .identity::<Director>()
        .resource(Script(script))
        .on_start(|world| _ = world.spawn(Director))
}
