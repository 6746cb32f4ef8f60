//! The server's callbacks, which run once: each round starts a new match.

use anyhow::{Result, ensure};
use prediction::prelude::*;
use prediction::transport::{LinkNetwork, LinkServer};

use super::figure;
use super::game::{Item, Unit, families, size, spawn_family};
use super::job::{ALONE, Job, seconds};
use crate::workloads::Figure;
use crate::workloads::rig::{FRAME, best_of, link};

pub const FIGURES: &[Figure] = &[
    figure(
        "growth_on_start",
        "an on_start that spawns families",
        || ratio(300, start),
    ),
    figure("growth_on_join", "an on_join that spawns families", || {
        ratio(300, join)
    }),
    figure("growth_reject", "the same, undone by a rejection", || {
        ratio(300, reject)
    }),
    figure(
        "growth_on_leave",
        "the leave of a player who owns families",
        || ratio(300, leave),
    ),
    figure(
        "growth_kick",
        "kick and on_leave, of all players at once",
        || ratio(12, kick_all),
    ),
];

/// Long enough for a handshake on the link of these jobs.
const HANDSHAKE_TICKS: usize = 12;

fn ratio(size: u32, time: fn(u32) -> Result<f64>) -> Result<f64> {
    let [small, large] = best_of(|| Ok([time(size)?, time(10 * size)?]))?;
    Ok(large / small)
}

fn start(size: u32) -> Result<f64> {
    let job = Job {
        start: families,
        ..ALONE
    };
    let (game, transport) = (job.game(size), LinkServer::new(link(0))?);
    seconds(|| Ok(PredictionManager::server(game, transport).map(drop)?))
}

/// Each player gets families of their own.
const OWNED_FAMILIES: Job = Job {
    rules: |game| {
        let spawn = |world: &mut ServerWorld, _: &mut _| {
            (0..size(world)).for_each(|index| spawn_family(world, index));
        };
        game.on_join(spawn).on_join(|world, join| {
            for id in world.ids::<Unit>() {
                world.set_owner(id, join.player());
            }
        })
    },
    start: |_| {},
    ..ALONE
};

fn join(size: u32) -> Result<f64> {
    let mut lobby = Lobby::new(OWNED_FAMILIES.game(size))?;
    let seconds = lobby.connect([OWNED_FAMILIES.game(size)])?;
    lobby.expect_items(size)?;
    Ok(seconds)
}

fn reject(size: u32) -> Result<f64> {
    let game = OWNED_FAMILIES.game(size);
    let mut lobby = Lobby::new(game.on_join(|_, join| join.reject("closed")))?;
    let seconds = lobby.connect([OWNED_FAMILIES.game(size)])?;
    let state = lobby.clients[0].connection();
    let rejected = matches!(
        state,
        Connection::Disconnected(DisconnectReason::Rejected(_))
    );
    ensure!(rejected, "the client was not rejected: {state:?}");
    lobby.expect_items(0)?;
    Ok(seconds)
}

fn leave(size: u32) -> Result<f64> {
    let mut lobby = Lobby::new(OWNED_FAMILIES.game(size))?;
    lobby.connect([OWNED_FAMILIES.game(size)])?;
    lobby.expect_items(size)?;
    lobby.kick_all()
}

fn kick_all(players: u32) -> Result<f64> {
    const ITEMS_EACH: u32 = 20;
    const JOB: Job = Job {
        rules: |game| {
            game.on_leave(|world, leave| {
                for index in 0..ITEMS_EACH {
                    world.spawn(Item(index)).owner(leave.player());
                }
            })
        },
        start: |world| {
            for index in 0..ITEMS_EACH * size(world) {
                world.spawn(Item(index));
            }
        },
        ..ALONE
    };
    let mut lobby = Lobby::new(JOB.game(players))?;
    lobby.connect((0..players).map(|_| JOB.game(players)))?;
    lobby.server.with_world(|world| {
        let players = world.players().into_iter().cycle();
        for (id, player) in world.ids::<Item>().into_iter().zip(players) {
            world.set_owner(id, player);
        }
    })?;
    ensure!(
        lobby.server.players().len() == players as usize,
        "not all joined"
    );
    lobby.kick_all()
}

struct Lobby {
    server: PredictionManager,
    network: LinkNetwork,
    clients: Vec<PredictionManager>,
}

impl Lobby {
    fn new(game: Game) -> Result<Self> {
        let transport = LinkServer::new(link(0))?;
        Ok(Self {
            network: transport.network(),
            server: PredictionManager::server(game, transport)?,
            clients: Vec::new(),
        })
    }

    /// Gives the seconds of the server's slowest tick, which is the one with `on_join`.
    fn connect(&mut self, games: impl IntoIterator<Item = Game>) -> Result<f64> {
        for game in games {
            let client = PredictionManager::client(game, self.network.connect())?;
            self.clients.push(client);
        }
        let mut slowest = 0.0_f64;
        for _ in 0..HANDSHAKE_TICKS {
            slowest = slowest.max(seconds(|| Ok(self.server.update(FRAME)?))?);
            for client in &mut self.clients {
                client.update(FRAME)?;
            }
        }
        Ok(slowest)
    }

    /// Gives the server's seconds until all that the players owned is gone.
    fn kick_all(mut self) -> Result<f64> {
        let seconds = seconds(|| {
            self.server.with_world(|world| {
                let players = world.players().into_iter();
                players.for_each(|player| world.kick(player, "the match is over"));
            })?;
            Ok((0..2).try_for_each(|_| self.server.update(FRAME))?)
        })?;
        self.expect_items(0)?;
        Ok(seconds)
    }

    fn expect_items(&self, count: u32) -> Result<()> {
        let found = self.server.ids::<Item>().len();
        ensure!(found == count as usize, "{found} items, not {count}");
        Ok(())
    }
}
