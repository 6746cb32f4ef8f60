//! Finds state that a rollback misses.

use std::collections::{BTreeSet, VecDeque};

use super::rounding_check::{RoundingCheck, as_sent};
use crate::codec::Input;
use crate::error::Error;
use crate::game::Game;
use crate::ids::{IdentityId, PlayerId, Tick};
use crate::server::Players;
use crate::world::{
    Engine, InputSample, Random, Table, World, copy_tables, first_mismatch, fork_engines, hash,
    report_unsendable,
};

type Script = Box<dyn FnMut(&mut World, PlayerId, &mut Random) + Send + Sync>;

/// One tick of the first run.
struct TickRecord {
    tick: Tick,
    /// After the server-only code, which clients never replay.
    start: Vec<Table>,
    spawned: BTreeSet<IdentityId>,
    engines: Vec<Box<dyn Engine>>,
    end: Vec<Table>,
}

/// Plays a game with no network, replays its last ticks after every tick, and fails on the first
/// bit that comes out differently.
///
/// It catches what the compiler can't: statics, caches, the order of a `HashMap`, hidden clocks.
#[must_use]
pub struct SyncTest {
    game: Box<dyn Fn() -> Game + Send + Sync>,
    depth: usize,
    players: usize,
    seed: u64,
    rounding: Option<RoundingCheck>,
    scripts: Vec<Script>,
}

impl SyncTest {
    /// A test of one player with default inputs, replaying 8 ticks.
    pub fn new(game: impl Fn() -> Game + Send + Sync + 'static) -> Self {
        Self {
            game: Box::new(game),
            depth: 8,
            players: 1,
            seed: 0,
            rounding: None,
            scripts: Vec::new(),
        }
    }

    /// How many ticks each replay goes back, from 1 to 256.
    pub fn rollback_depth(mut self, ticks: usize) -> Self {
        self.depth = ticks;
        self
    }

    /// How many players join before the first tick.
    pub fn players(mut self, players: usize) -> Self {
        self.players = players;
        self
    }

    /// The seed of the random numbers that [`inputs`](Self::inputs) gets.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Also runs each tick from the rounded values that a client gets, and fails with
    /// [`Error::RoundedSource`] on a field that then comes out wrong ten ticks in a row. Off by default.
    pub fn check_rounding(mut self, check: bool) -> Self {
        self.rounding = check.then(RoundingCheck::default);
        self
    }

    /// Gives each player's input for each tick: scripted by the tick, or drawn at random. Call it
    /// once for each type of input.
    pub fn inputs<I: Input>(
        mut self,
        mut script: impl FnMut(u64, PlayerId, &mut Random) -> I + Send + Sync + 'static,
    ) -> Self {
        self.scripts.push(Box::new(move |world, player, random| {
            let input = script(world.context.tick.0, player, random);
            world.inputs.set(&input, &world.context);
        }));
        self
    }

    /// Runs the test from the game's start.
    ///
    /// # Errors
    /// [`Error::Mismatch`] with the tick, the identity, the field and both values; or any error that
    /// a server would have met.
    pub fn run_ticks(mut self, ticks: u64) -> Result<(), Error> {
        if !(1..=256).contains(&self.depth) {
            return Err(Error::setting("rollback_depth", "must be from 1 to 256"));
        }
        let game = (self.game)().check()?;
        let mut world = game.world;
        let mut server = Players::start(game.callbacks, &mut world);
        let admit = |_| server.admit(&mut world, Default::default());
        let players: Result<Vec<_>, _> = (0..self.players).map(admit).collect();
        let players = players.map_err(Error::Disconnected)?;
        world.finish_tick();

        let mut records = VecDeque::new();
        for _ in 0..ticks {
            world.server_simulate();
            let tick = world.context.tick;
            for (player, _) in &players {
                let mut random = Random::from_seed(hash([self.seed, tick.0, player.0.into()]));
                for script in &mut self.scripts {
                    script(&mut world, *player, &mut random);
                }
                world.sample_inputs(InputSample::new(*player, tick));
            }
            let (start, spawned) = (snapshot(&world), world.context.spawned.clone());
            world.sync_engines();
            let engines = fork_engines(&world.context.engines);
            world.simulate();
            report_unsendable(&world.context, &world.tables);
            world.take_error()?;
            if records.len() == self.depth {
                records.pop_front();
            }
            let end = snapshot(&world);
            let record = TickRecord {
                tick,
                start,
                spawned,
                engines,
                end,
            };
            // In deterministic mode nothing is rounded.
            if let Some(check) = self
                .rounding
                .as_mut()
                .filter(|_| !world.rules().is_deterministic())
            {
                replay_rounded(&mut world, &record, check)?;
            }
            records.push_back(record);
            records
                .iter()
                .try_for_each(|record| replay(&mut world, record))?;
            world.forget_before(tick - self.depth as u64);
            world.output.clear();
        }
        world.take_error()
    }
}

fn snapshot(world: &World) -> Vec<Table> {
    let mut tables = world.rules().empty_tables();
    copy_tables(&mut tables, &world.tables);
    tables
}

fn run_again(world: &mut World, record: &TickRecord, start: &[Table]) {
    copy_tables(&mut world.tables, start);
    world.context.set_tick(record.tick);
    world.context.spawned.clone_from(&record.spawned);
    world.context.engines = fork_engines(&record.engines);
    world.context.replaying = true;
    world.simulate();
    world.context.replaying = false;
}

fn replay_rounded(
    world: &mut World,
    record: &TickRecord,
    check: &mut RoundingCheck,
) -> Result<(), Error> {
    let [start, end] = [&record.start, &record.end].map(|it| as_sent(world.rules(), it));
    world.mark_engines_stale();
    run_again(world, record, &start);
    check.compare(world.rules(), record.tick, &world.tables, &end)
}

fn replay(world: &mut World, record: &TickRecord) -> Result<(), Error> {
    run_again(world, record, &record.start);
    let found = first_mismatch(world.rules(), record.tick, &record.end, &world.tables);
    found.map_or(Ok(()), |found| Err(Error::Mismatch(Box::new(found))))
}
