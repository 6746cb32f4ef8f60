//! What the server alone decides: who is on which team, who hears whom, and when a round starts.

use prediction::prelude::*;
use prediction::{Error, Join, Leave};

use super::maps::MAPS;
use super::referee::{Referee, Seat, Stage};
use super::soldier::Soldier;
use super::team::Team;
use crate::run::sole;

/// The longest line of chat.
pub const MAX_CHAT_BYTES: usize = 60;

/// A player's message that the match may start.
#[derive(Predicted)]
pub struct Ready;

/// A player's message to their team.
#[derive(Predicted)]
pub struct Say(#[predicted(max_len = MAX_CHAT_BYTES)] pub String);

/// The same, as the server passes it on.
#[derive(Predicted)]
pub struct Said {
    /// Who said it.
    pub by: PlayerId,
    /// What.
    pub text: String,
}

fn with_referee<R>(world: &mut ServerWorld, change: impl FnOnce(&mut Referee) -> R) -> Option<R> {
    world
        .iter_mut::<Referee>()
        .next()
        .map(|mut it| change(&mut it))
}

pub(super) fn seat(world: &mut ServerWorld, join: &mut Join) {
    let player = join.player();
    let team = with_referee(world, |referee| {
        let blue = referee
            .seats
            .iter()
            .filter(|it| it.team == Team::Blue)
            .count();
        let team = if 2 * blue <= referee.seats.len() {
            Team::Blue
        } else {
            Team::Red
        };
        referee.seats.push(Seat {
            player,
            team,
            is_ready: false,
            kills: 0,
            deaths: 0,
        });
        team
    });
    let Some(team) = team else { return };
    let soldier = world
        .spawn(Soldier::new(team, world.random()))
        .owner(player)
        .id();
    enlist(world, player, soldier, team);
}

/// The player may have been on the other side before.
fn enlist(world: &ServerWorld, player: PlayerId, soldier: IdentityId, team: Team) {
    world.remove_from_group(player, team.enemy().group());
    world.reset_group_visibility(soldier, team.enemy().group());
    world.add_to_group(player, team.group());
    world.show_to_group(soldier, team.group());
}

/// Those who joined last change sides.
fn even_out(seats: &mut [Seat]) {
    let (most, mut counts) = (seats.len().div_ceil(2), [0; 2]);
    for seat in seats {
        if counts[seat.team as usize] == most {
            seat.team = seat.team.enemy();
        }
        counts[seat.team as usize] += 1;
    }
}

pub(super) fn unseat(world: &mut ServerWorld, leave: &mut Leave) {
    with_referee(world, |it| {
        it.seats.retain(|seat| seat.player != leave.player())
    });
}

/// Call it after each update of the server.
pub fn direct(server: &mut PredictionManager) -> Result<(), Error> {
    let chat = Vec::from_iter(
        server
            .client_messages::<Say>()
            .map(|(by, say)| (by, say.0.clone())),
    );
    for (by, text) in chat {
        for team in server.groups_of(by).to_vec() {
            let text = text.clone();
            match server.send_to_group(team, Said { by, text }) {
                // A player with too much on its way misses the line, which must not end the match.
                Err(Error::Limit { .. }) => {}
                result => result?,
            }
        }
    }

    let ready = Vec::from_iter(server.client_messages::<Ready>().map(|(sender, _)| sender));
    if !ready.is_empty() {
        server.with_world(|world| with_referee(world, |it| mark_ready(it, &ready)))?;
    }

    let Some(referee) = sole::<Referee>(server) else {
        return Ok(());
    };
    let (seats, is_due) = (&referee.seats, referee.seconds_left() == 0.0);
    let ready = seats.iter().filter(|it| it.is_ready).count();
    let has_loaded = || seats.iter().all(|it| server.has_loaded(it.player));
    let next = match referee.stage() {
        Stage::Lobby if ready >= 2 && (is_due || ready == seats.len()) => Stage::Loading,
        Stage::Loading if is_due || has_loaded() => Stage::Countdown,
        Stage::RoundOver if is_due && (referee.winner().is_some() || seats.len() < 2) => {
            Stage::Lobby
        }
        Stage::RoundOver if is_due => Stage::Loading,
        _ => return Ok(()),
    };
    server.with_world(|world| enter(next, world))
}

fn mark_ready(referee: &mut Referee, players: &[PlayerId]) {
    if referee.stage() != Stage::Lobby {
        return;
    }
    // The wait for the others starts when two are ready.
    if referee.seats.iter().filter(|it| it.is_ready).count() < 2 {
        referee.stage.set(Stage::Lobby);
    }
    for seat in &mut referee.seats {
        seat.is_ready |= players.contains(&seat.player);
    }
}

fn enter(stage: Stage, world: &mut ServerWorld) {
    let map = with_referee(world, |referee| {
        if referee.stage() == Stage::Lobby {
            (referee.round, referee.rounds_won) = (0, [0; 2]);
            for seat in &mut referee.seats {
                (seat.is_ready, seat.kills, seat.deaths) = (false, 0, 0);
            }
        }
        referee.stage.set(stage);
        (stage == Stage::Loading).then(|| {
            even_out(&mut referee.seats);
            (referee.round, referee.kills) = (referee.round.wrapping_add(1), [0; 2]);
            &MAPS[referee.map()]
        })
    });
    let Some(map) = map.flatten() else { return };
    let soldiers = world.ids::<Soldier>();
    world.change_level(
        map.name,
        world.ids::<Referee>().into_iter().chain(soldiers.clone()),
    );
    map.build(world);
    for id in soldiers {
        let (owner, random) = (world.owner_of(id), world.random());
        let seat = with_referee(world, |it| {
            it.seat(owner).map(|seat| (seat.player, seat.team))
        });
        if let (Some(Some((player, team))), Ok(soldier)) = (seat, world.get_mut::<Soldier>(id)) {
            soldier.team = team;
            soldier.respawn(random);
            enlist(world, player, id, team);
            world.reset_interpolation_of(id);
        }
    }
}
