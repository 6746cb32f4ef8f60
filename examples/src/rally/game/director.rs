//! What the server alone decides: who has which car, when a race starts, and pauses.

use prediction::prelude::*;
use prediction::{Error, Join, Leave};

use super::car::Car;
use super::course;
use super::marshal::{Marshal, Stage};
use crate::run::sole;

/// This long after the first player is ready, a race starts without the rest.
const LONGEST_WAIT_SECONDS: f32 = 180.0;

/// A player's message that the race may start.
#[derive(Predicted)]
pub struct Ready;

/// A player's message that pauses the game for everyone, or resumes it.
#[derive(Predicted)]
pub struct SetPaused(pub bool);

fn with_marshal(world: &mut ServerWorld, change: impl FnOnce(&mut Marshal)) {
    if let Some(mut marshal) = world.iter_mut::<Marshal>().next() {
        change(&mut marshal);
    }
}

/// A late joiner starts from the grid too, and must catch up.
pub(super) fn seat(world: &mut ServerWorld, join: &mut Join) {
    let taken = Vec::from_iter(world.iter::<Car>().map(|car| car.slot));
    let slot = (0..u8::MAX)
        .find(|slot| !taken.contains(slot))
        .unwrap_or_default();
    world.spawn(Car::on_grid(slot)).owner(join.player());
    with_marshal(world, |it| it.racing = it.racing.saturating_add(1));
}

pub(super) fn unseat(world: &mut ServerWorld, leave: &mut Leave) {
    let is_racing = world
        .iter::<Car>()
        .any(|car| car.owner() == Some(leave.player()) && !car.has_finished());
    with_marshal(world, |marshal| {
        marshal.ready.retain(|it| *it != leave.player());
        marshal.racing = marshal.racing.saturating_sub(is_racing.into());
    });
    if world
        .iter::<Marshal>()
        .any(|it| it.paused_by == Some(leave.player()))
    {
        set_pause(world, None);
    }
}

fn set_pause(world: &mut ServerWorld, by: Option<PlayerId>) {
    with_marshal(world, |it| it.paused_by = by);
    if by.is_some() {
        world.pause()
    } else {
        world.resume()
    }
}

/// Call it after each update of the server.
pub fn direct(server: &mut PredictionManager) -> Result<(), Error> {
    if let Some(by) = server
        .client_messages::<SetPaused>()
        .last()
        .map(|(sender, it)| it.0.then_some(sender))
    {
        server.with_world(|world| set_pause(world, by))?;
    }

    let Some(marshal) = sole::<Marshal>(server).filter(|it| it.stage() == Stage::Waiting) else {
        return Ok(());
    };
    let (players, asked) = (
        server.players(),
        Vec::from_iter(server.client_messages::<Ready>().map(|it| it.0)),
    );
    let ready = Vec::from_iter(
        players
            .iter()
            .copied()
            .filter(|it| marshal.ready.contains(it) || asked.contains(it)),
    );
    let has_waited = !marshal.ready.is_empty() && !marshal.wait.is_running();
    if !ready.is_empty() && (ready == players || has_waited) {
        server.with_world(start_race)?;
    } else if ready != marshal.ready {
        server.with_world(|world| {
            with_marshal(world, |it| {
                if std::mem::replace(&mut it.ready, ready).is_empty() {
                    it.wait.start(LONGEST_WAIT_SECONDS);
                }
            })
        })?;
    }
    Ok(())
}

fn start_race(world: &mut ServerWorld) {
    let cars = world.ids::<Car>();
    world.iter_mut::<Car>().for_each(|mut car| car.line_up());
    cars.iter().for_each(|id| world.reset_interpolation_of(*id));
    course::stack_bales(world);
    with_marshal(world, |marshal| {
        marshal.stage.set(Stage::Countdown);
        marshal.wait.stop_silently();
        (marshal.ready, marshal.results) = Default::default();
        (marshal.races, marshal.racing) = (marshal.races + 1, cars.len() as u8);
    });
}
