//! A client's side: the confirmed world, which does just what the server's did.

use std::collections::VecDeque;

use super::snapshot;
use super::tables::{CHECKSUM_BITS, TableWriter, read_tables};
use crate::client::first_mismatch;
use crate::codec::DecodeError;
use crate::game::Rules;
use crate::ids::Tick;
use crate::manager::Core;
use crate::protocol::{Down, Sighting, Verified};
use crate::world::{Entry, Table, World, copy_tables};
use crate::{Error, Mismatch};

/// Enough to outrun the server after a slow join, with a bound on the work of one update.
const MAX_STEPS_PER_UPDATE: usize = 64;
/// The most that may wait behind a snapshot. An item counts as at least `LEAST_ITEM_BYTES`.
const MAX_QUEUED_BYTES: usize = 16 << 20;
const LEAST_ITEM_BYTES: usize = 64;

/// A tick that came out differently on this client than on the server, in deterministic mode.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Desync {
    /// The first tick whose checksum differed.
    pub tick: u64,
    /// Once the server's snapshot has come: the client's value, then the server's, at its tick.
    /// There is none if the difference has healed by then, or kept the client from following.
    pub difference: Option<Mismatch>,
}

enum Item {
    Step(Vec<u8>),
    Snapshot(Tick),
    /// Steps were dropped here.
    Gap,
}

impl Item {
    fn cost(&self) -> usize {
        match self {
            Self::Step(bytes) => bytes.len().max(LEAST_ITEM_BYTES),
            _ => LEAST_ITEM_BYTES,
        }
    }
}

pub(crate) struct Follower {
    /// None until a snapshot has come, and when the steps can't be followed.
    confirmed: Option<World>,
    before: Vec<Table>,
    writer: TableWriter,
    queue: VecDeque<Item>,
    queued_bytes: usize,
    /// The snapshot that is arriving, and the one before if it is still waiting its turn.
    arriving: Vec<u8>,
    arrived: VecDeque<Vec<u8>>,
    desynced: bool,
    /// Set when the server is to be asked for a snapshot.
    pub wants_repair: bool,
    /// Set when the confirmed world has been replaced, until the prediction has taken it over.
    pub replaced: bool,
}

impl Follower {
    pub fn new(rules: &Rules) -> Self {
        Self {
            confirmed: None,
            before: rules.empty_tables(),
            writer: TableWriter::default(),
            queue: VecDeque::new(),
            queued_bytes: 0,
            arriving: Vec::new(),
            arrived: VecDeque::new(),
            desynced: false,
            wants_repair: false,
            replaced: false,
        }
    }

    pub fn confirmed(&self) -> Option<&World> {
        self.confirmed.as_ref()
    }

    pub fn queue_step(&mut self, message: Vec<u8>) {
        self.push(Item::Step(message));
    }

    pub fn queue_snapshot(&mut self, tick: Tick) {
        self.push(Item::Snapshot(tick));
    }

    fn push(&mut self, item: Item) {
        let limit = MAX_QUEUED_BYTES * if matches!(item, Item::Step(_)) { 1 } else { 2 };
        let item = match self.queue.back() {
            _ if self.queued_bytes + item.cost() <= limit => item,
            Some(Item::Gap) => return,
            _ => Item::Gap,
        };
        self.queued_bytes += item.cost();
        self.queue.push_back(item);
    }

    pub fn add_snapshot_part(&mut self, part: &[u8]) -> Result<(), DecodeError> {
        if snapshot::add_part(&mut self.arriving, part) {
            let whole = std::mem::take(&mut self.arriving);
            if self.arrived.len() == 2 {
                return Err(DecodeError::TooLarge);
            }
            self.arrived.push_back(whole);
        }
        Ok(())
    }

    /// Takes the steps that have come, and adds each tick that they confirm to `verified`.
    pub fn advance(&mut self, core: &mut Core, verified: &mut Verified) {
        for _ in 0..MAX_STEPS_PER_UPDATE {
            let ready =
                |item: &mut Item| !matches!(item, Item::Snapshot(_)) || !self.arrived.is_empty();
            let Some(item) = self.queue.pop_front_if(ready) else {
                return;
            };
            self.queued_bytes -= item.cost();
            match item {
                Item::Step(message) => self.step(core, &message),
                Item::Snapshot(tick) => self.load(core, tick),
                Item::Gap => self.lose_track(),
            }
            if let Some(world) = &self.confirmed {
                if verified.newest().is_none() {
                    let ids = world.tables.iter().flat_map(|it| it.roster.ids());
                    ids.for_each(|id| verified.sightings.add(*id, Sighting::Found));
                }
                verified.insert(world.rules(), world.head(), &world.tables);
            }
        }
    }

    fn lose_track(&mut self) {
        self.wants_repair |= self.confirmed.take().is_some();
    }

    fn step(&mut self, core: &mut Core, message: &[u8]) {
        let Some(world) = &mut self.confirmed else {
            return;
        };
        let tick = world.context.tick;
        copy_tables(&mut self.before, &world.tables);
        let expected = Down::step_reader(message).and_then(|mut reader| {
            read_tables(
                &world.context.rules,
                Some(&self.before),
                &mut world.tables,
                &mut reader,
            )?;
            reader.bits(CHECKSUM_BITS)
        });
        let matches = expected.is_ok_and(|expected| {
            simulate(world, &self.before);
            self.writer.checksum(world.rules(), &world.tables) == expected
        });
        if !matches && !std::mem::replace(&mut self.desynced, true) {
            tracing::error!("tick {} came out differently than on the server", tick.0);
            let (tick, difference) = (tick.0, None);
            core.stats.desyncs += 1;
            core.stats.last_desync = Some(Desync { tick, difference });
            self.wants_repair = true;
        }
        if expected.is_err() {
            self.confirmed = None;
        }
    }

    fn load(&mut self, core: &mut Core, tick: Tick) {
        let bytes = self.arrived.pop_front().unwrap_or_default();
        let old = self.confirmed.take().filter(|old| old.head() == tick);
        let Ok(world) = snapshot::load(&bytes, tick, &core.world) else {
            self.wants_repair = true;
            return core.world.context.fail(Error::DamagedSnapshot);
        };
        if std::mem::take(&mut self.desynced)
            && let (Some(old), Some(desync)) = (old, &mut core.stats.last_desync)
        {
            desync.difference = first_mismatch(world.rules(), tick, &old.tables, &world.tables);
            if let Some(difference) = &desync.difference {
                tracing::error!("repaired from the server's snapshot: {difference}");
            }
        }
        self.confirmed = Some(world);
        self.replaced = true;
    }

    /// Makes the prediction a copy of the confirmed world, if that is at `tick`.
    pub fn restore(&mut self, prediction: &mut World, tick: Tick) {
        let Some(world) = self.confirmed.as_ref().filter(|it| it.head() == tick) else {
            return;
        };
        copy_tables(&mut prediction.tables, &world.tables);
        prediction.context.engines = world.context.engines.iter().map(|it| it.fork()).collect();
        prediction.context.past.copy_from(&world.context.past);
        prediction
            .context
            .delays
            .copy_taken_from(&world.context.delays);
        self.replaced = false;
    }
}

/// Runs the rest of a tick whose server-only code and inputs have been applied.
fn simulate(world: &mut World, before: &[Table]) {
    for (table, old) in world
        .tables
        .iter()
        .zip(before)
        .filter(|it| !it.0.shares_roster(it.1))
    {
        let entries = (0..table.roster.len()).map(|index| Entry { table, index });
        let new = entries.filter(|entry| entry.counterpart(old).is_none());
        world.context.newborn.extend(new.map(Entry::id));
    }
    world.run_tick();
    world.forget_inputs_before(world.head());
    world.events.clear();
    world.requests.clear();
    world.graves.clear();
    // The prediction reports the same mistakes.
    world.context.journal_mut().error = None;
}
