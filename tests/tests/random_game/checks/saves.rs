//! A restored match goes on bit for bit as the one that was saved.

use prediction::prelude::*;
use prediction::{Error, Random};
use prediction_tests::support::files::nowhere;

use crate::failures::Failures;
use crate::game::commands::random_command;
use crate::game::game;
use crate::game::pawn::Controls;
use crate::game::rounds::load_level;
use crate::setup::Setup;

const PROMISE: &str = "a restored match goes on bit for bit";

/// The server goes on with its clients, so this compares a copy of it with a copy of that copy.
pub fn check(server: &PredictionManager, setup: Setup, failures: &mut Failures) {
    let compared = compare_copies(server, setup);
    if compared.as_ref().is_ok_and(|same| !same) {
        failures.add(PROMISE, "their saves differ");
    }
    failures.add_error(PROMISE, compared);
}

fn compare_copies(server: &PredictionManager, setup: Setup) -> Result<bool, Error> {
    let mut first = copy(server, setup)?;
    play(&mut first, setup, 0.2)?;
    first.with_world(|world| random_command(world, &mut Random::from_seed(setup.seed)))?;
    let mut second = copy(&first, setup)?;
    play(&mut first, setup, 0.5)?;
    play(&mut second, setup, 0.5)?;
    Ok(first.save()? == second.save()?)
}

fn copy(server: &PredictionManager, setup: Setup) -> Result<PredictionManager, Error> {
    let mut copy = match setup.hosted {
        true => PredictionManager::restore_host(game(setup), nowhere(), &server.save()?)?,
        false => PredictionManager::restore(game(setup), nowhere(), &server.save()?)?,
    };
    load_level(&mut copy);
    Ok(copy)
}

fn play(server: &mut PredictionManager, setup: Setup, seconds: f64) -> Result<(), Error> {
    let mut random = Random::from_seed(server.local_tick());
    for tick in 0..setup.ticks(seconds) {
        if setup.hosted {
            server.set_input(Controls::random(&mut random, tick as f64, 0.1));
        }
        if random.chance(0.2) {
            server.with_world(|world| random_command(world, &mut random))?;
        }
        server.update(server.tick_duration().mul_f32(random.range(0.5..1.5)))?;
    }
    Ok(())
}
