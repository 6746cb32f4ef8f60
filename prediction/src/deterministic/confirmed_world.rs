//! A client's confirmed world, which does just what the server's did.

use std::collections::VecDeque;

use super::step_assets::StepAssets;
use super::tables::TableWriter;
use super::{snapshot, step};
use crate::codec::DecodeError;
use crate::error::Error;
use crate::ids::Tick;
use crate::local::LocalPeer;
use crate::stats::Desync;
use crate::world::{
    AssetChange, Context, PresenceChange, RowRef, Table, VerifiedStates, World, copy_tables,
    first_mismatch, fork_engines,
};

/// Enough to outrun the server after a slow join, with a bound on the work of one update.
const MAX_STEPS_PER_UPDATE: usize = 64;
/// The most that may wait behind a snapshot. An item counts as at least `MIN_ITEM_BYTES`.
const MAX_QUEUED_BYTES: usize = 16 << 20;
const MIN_ITEM_BYTES: usize = 64;

enum Queued {
    Step(Vec<u8>),
    Snapshot(Tick),
    Assets(Vec<AssetChange>),
    /// Steps were dropped here.
    Gap,
}

impl Queued {
    fn cost(&self) -> usize {
        match self {
            Self::Step(bytes) => bytes.len().max(MIN_ITEM_BYTES),
            Self::Assets(changes) => (2 * changes.len() + 1) * MIN_ITEM_BYTES,
            _ => MIN_ITEM_BYTES,
        }
    }
}

pub(crate) struct ConfirmedWorld {
    /// None until a snapshot has come, and when the steps can't be followed.
    world: Option<World>,
    assets: StepAssets,
    before: Vec<Table>,
    writer: TableWriter,
    queue: VecDeque<Queued>,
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

impl ConfirmedWorld {
    pub fn new(context: &Context) -> Self {
        Self {
            world: None,
            assets: StepAssets::new(context.level.wanted.clone()),
            before: context.rules.empty_tables(),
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

    pub fn world(&self) -> Option<&World> {
        self.world.as_ref()
    }

    pub fn queue_step(&mut self, message: Vec<u8>) {
        self.push(Queued::Step(message));
    }

    pub fn queue_snapshot(&mut self, tick: Tick) {
        self.push(Queued::Snapshot(tick));
    }

    pub fn queue_assets(&mut self, changes: Vec<AssetChange>) {
        self.push(Queued::Assets(changes));
    }

    fn push(&mut self, item: Queued) {
        let limit = MAX_QUEUED_BYTES
            * if matches!(item, Queued::Step(_)) {
                1
            } else {
                2
            };
        let item = match self.queue.back() {
            _ if self.queued_bytes + item.cost() <= limit => item,
            Some(Queued::Gap) => return,
            _ => Queued::Gap,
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
    pub fn advance(&mut self, local: &mut LocalPeer, verified: &mut VerifiedStates) {
        for _ in 0..MAX_STEPS_PER_UPDATE {
            if matches!(self.queue.front(), Some(Queued::Step(_)))
                && !self.prepare_step(&local.world.context)
            {
                return;
            }
            let ready = |item: &mut Queued| {
                !matches!(item, Queued::Snapshot(_)) || !self.arrived.is_empty()
            };
            let Some(item) = self.queue.pop_front_if(ready) else {
                return;
            };
            self.queued_bytes -= item.cost();
            match item {
                Queued::Step(message) => self.step(local, &message),
                Queued::Snapshot(tick) => self.load(local, tick),
                Queued::Assets(changes) => {
                    self.assets.change(changes);
                    continue;
                }
                Queued::Gap => self.drop_world(),
            }
            if let Some(world) = &self.world {
                if verified.newest().is_none() {
                    let ids = world.tables.iter().flat_map(|it| it.roster.ids());
                    ids.for_each(|id| verified.presence.add(*id, PresenceChange::Found));
                }
                verified.insert(world.rules(), world.head(), &world.tables);
            }
        }
    }

    /// Gives the world its pauses and assets. False while the game has yet to add one of those.
    fn prepare_step(&mut self, client: &Context) -> bool {
        let Some(world) = &mut self.world else {
            return true;
        };
        if self.assets.find(&client.level.assets) {
            self.replaced |= self.assets.install(world);
            if world.context.pauses != client.pauses {
                world
                    .context
                    .change_pauses(|it| it.clone_from(&client.pauses));
            }
        } else if client.lacks_assets {
            return false;
        } else {
            // The match has moved on from the assets that these steps need.
            self.drop_world();
        }
        true
    }

    fn drop_world(&mut self) {
        self.wants_repair |= self.world.take().is_some();
    }

    fn step(&mut self, local: &mut LocalPeer, message: &[u8]) {
        let Some(world) = &mut self.world else {
            return;
        };
        let tick = world.context.tick;
        copy_tables(&mut self.before, &world.tables);
        let expected = step::read(message, &self.before, world);
        let matches = expected.is_ok_and(|expected| {
            simulate(world, &self.before);
            self.writer.checksum(world.rules(), &world.tables) == expected
        });
        if !matches && !std::mem::replace(&mut self.desynced, true) {
            tracing::error!("tick {} came out differently than on the server", tick.0);
            let (tick, difference) = (tick.0, None);
            local.stats.desyncs += 1;
            local.stats.last_desync = Some(Desync { tick, difference });
            self.wants_repair = true;
        }
        if expected.is_err() {
            self.world = None;
        }
    }

    fn load(&mut self, local: &mut LocalPeer, tick: Tick) {
        let bytes = self.arrived.pop_front().unwrap_or_default();
        let old = self.world.take().filter(|old| old.head() == tick);
        let Ok(world) = snapshot::load(&bytes, tick, &local.world) else {
            self.wants_repair = true;
            return local.world.context.fail(Error::DamagedSnapshot);
        };
        if std::mem::take(&mut self.desynced)
            && let (Some(old), Some(desync)) = (old, &mut local.stats.last_desync)
        {
            desync.difference = first_mismatch(world.rules(), tick, &old.tables, &world.tables);
            if let Some(difference) = &desync.difference {
                tracing::error!("repaired from the server's snapshot: {difference}");
            }
        }
        self.world = Some(world);
        self.assets.start_from_snapshot();
        self.replaced = true;
    }

    /// Makes the prediction a copy of the confirmed world, if that is at `tick`.
    pub fn restore(&mut self, prediction: &mut World, tick: Tick) {
        let Some(world) = self.world.as_ref().filter(|it| it.head() == tick) else {
            return;
        };
        copy_tables(&mut prediction.tables, &world.tables);
        prediction.context.engines = fork_engines(&world.context.engines);
        prediction
            .context
            .pose_tracks
            .copy_from(&world.context.pose_tracks);
        prediction
            .context
            .view_delays
            .copy_taken_from(&world.context.view_delays);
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
        let new = RowRef::missing(table, old);
        world.context.spawned.extend(new.map(RowRef::id));
    }
    world.run_tick();
    world.forget_before(world.head());
    world.output.clear();
    // The prediction reports the same mistakes.
    world.context.journal_mut().error = None;
}
