//! One peer's live world, and the order of a tick.

use std::any::Any;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::builtin::AnnounceChanges;
use super::command_queue::{CommandQueue, TickOutput};
use super::context::Context;
use super::engine::Engine;
use super::engine_sync::EngineSync;
use super::input_buffers::InputBuffers;
use super::input_queue::InputSample;
use super::level::LoadedAssets;
use super::lifecycle::Lifecycle;
use super::pass::{Hook, HookCursor, run_until_paused};
use super::private_fields::redact_for;
use super::rewind::{claim_view_delay, forget_poses_before, record_poses, take_view_delays};
use super::roster_index::RosterIndex;
use super::rules::Rules;
use super::server_sim::ServerWorld;
use super::sim_world::SimWorld;
use super::table::{Table, row_mut};
use crate::error::Error;
use crate::ids::{IdentityId, PlayerId, Tick};

pub(crate) struct World {
    pub context: Context,
    pub tables: Vec<Table>,
    pub inputs: InputBuffers,
    pub output: TickOutput,
    engines: EngineSync,
    commands: CommandQueue,
    /// Dropped when the tables are compacted, since anything may change them after that.
    index: RosterIndex,
    /// Set while hooks run, so it stays set if one panics.
    in_hooks: bool,
}

impl World {
    pub fn new(rules: Arc<Rules>) -> Self {
        Self {
            tables: rules.empty_tables(),
            inputs: InputBuffers::new(&rules),
            output: TickOutput::default(),
            engines: EngineSync::new(),
            commands: CommandQueue::default(),
            index: RosterIndex::default(),
            in_hooks: false,
            context: Context::new(rules),
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.context.rules
    }

    /// The newest tick that is complete.
    pub fn head(&self) -> Tick {
        self.context.tick - 1
    }

    /// Says that the tables now hold the state after `tick`.
    pub fn set_head(&mut self, tick: Tick) {
        self.context.set_tick(tick + 1);
    }

    pub fn take_error(&mut self) -> Result<(), Error> {
        self.context.journal_mut().error.take().map_or(Ok(()), Err)
    }

    /// Whether a hook has panicked, and left the world in the middle of a tick.
    pub fn is_poisoned(&self) -> bool {
        self.in_hooks
    }

    /// Says that states have changed outside a tick, so the engines must catch up.
    pub fn mark_engines_stale(&mut self) {
        self.engines.mark_stale();
    }

    /// Brings the engines themselves up to date, as for a copy that is to replay the coming tick.
    pub fn sync_engines(&mut self) {
        self.engines
            .before_server_code(&mut self.context, &mut self.tables);
        self.engines.restore_originals(&mut self.context);
    }

    /// Gives the engines this peer's own assets, if those have changed.
    pub fn install_own_assets(&mut self) {
        let level = &mut self.context.level;
        if level.uninstalled.is_empty() {
            return;
        }
        let (changed, assets) = (level.changed_assets(), level.assets.clone());
        level.built.retain(|it| !level.uninstalled.contains(it));
        level.uninstalled.clear();
        if !changed.is_empty() {
            return self.install_assets(&assets, &changed);
        }
        // A refresh that the saved match did not have could make the two differ.
        for engine in &mut self.context.engines {
            engine.set_assets(&assets, &changed);
        }
    }

    /// The engines proper, and whether they have yet to catch up with the states.
    pub fn engines_to_save(&self) -> (&[Box<dyn Engine>], bool) {
        self.engines.originals(&self.context)
    }

    /// Comes once the states of a save are loaded, and those of its engines that this release can use.
    pub fn resume_engines(&mut self, is_stale: bool) {
        (self.engines).resume(is_stale, &mut self.context, &mut self.tables);
    }

    pub fn install_assets(&mut self, assets: &LoadedAssets, changed: &BTreeSet<String>) {
        self.engines.restore_originals(&mut self.context);
        self.engines.mark_stale();
        for engine in &mut self.context.engines {
            engine.set_assets(assets, changed);
        }
    }

    /// Carries out the moves of rows that spawns and despawns have put off. It must come between
    /// server-only code and anything that reads a roster's columns whole.
    pub fn compact(&mut self) {
        self.tables.iter_mut().for_each(Table::compact);
        self.index = RosterIndex::default();
    }

    /// In order of id. For the server's own use.
    pub fn owned_by(&mut self, player: PlayerId) -> Vec<IdentityId> {
        self.index.owned_by(player, &self.tables)
    }

    /// Runs server-only code, as part of the coming tick.
    pub fn as_server<R>(&mut self, action: impl FnOnce(&mut ServerWorld<'_>) -> R) -> R {
        self.as_server_if(|world| (action(world), true))
    }

    /// Like `as_server`, but the code's commands are dropped unless it returns true. A panic of
    /// the code itself drops them too, and does not poison the world.
    pub fn as_server_if<R>(&mut self, action: impl FnOnce(&mut ServerWorld<'_>) -> (R, bool)) -> R {
        self.begin_server_code();
        let mut world = ServerWorld(SimWorld {
            context: &self.context,
            tables: &mut self.tables,
            running: None,
            pending: &Cell::default(),
        });
        let outcome = catch_unwind(AssertUnwindSafe(|| action(&mut world)));
        if !matches!(outcome, Ok((_, true))) {
            self.context.journal_mut().commands.clear();
        }
        self.with_hooks(Self::flush);
        self.remove_disposed_modules();
        self.context.server_only = false;
        self.engines.mark_stale();
        outcome.unwrap_or_else(|panic| resume_unwind(panic)).0
    }

    /// Delivers a client's message.
    pub fn deliver_message(&mut self, id: IdentityId, message: &dyn Any) {
        self.begin_server_code();
        self.run(Hook::Signal(message), id, id.next());
        self.context.server_only = false;
    }

    pub fn server_simulate(&mut self) {
        self.begin_server_code();
        self.run_everywhere(match self.context.is_paused() {
            true => Hook::Signal(&AnnounceChanges),
            false => Hook::ServerSimulate,
        });
        self.remove_disposed_modules();
        self.compact();
        self.context.server_only = false;
    }

    /// Removes identities at once, with no signal. No other may be their child.
    pub fn discard(&mut self, ids: Vec<IdentityId>) {
        let mut lifecycle = Lifecycle {
            context: &mut self.context,
            tables: &mut self.tables,
            index: &mut self.index,
        };
        for id in ids {
            lifecycle.remove(id, &mut self.output.despawns);
        }
    }

    /// Gives a tick, the coming one or a later one, the local player's pending inputs.
    pub fn sample_inputs(&mut self, sample: InputSample) {
        claim_view_delay(&mut self.context, &mut self.inputs, sample.tick);
        self.inputs.sample(sample, &self.context, &self.tables);
    }

    /// The part of a tick that clients run too.
    pub fn simulate(&mut self) {
        self.take_inputs();
        self.run_tick();
    }

    pub fn take_inputs(&mut self) {
        if self.context.is_paused() {
            return;
        }
        self.with_hooks(|world| world.inputs.apply(&world.context, &mut world.tables));
    }

    /// The rest of a tick, once its inputs are taken.
    pub fn run_tick(&mut self) {
        if self.context.lacks_assets {
            return self.finish_tick();
        }
        self.engines
            .before_tick(&mut self.context, &mut self.tables);
        if self.context.is_paused() {
            return self.finish_tick();
        }
        take_view_delays(&mut self.context, &mut self.tables, &self.inputs);
        self.run_everywhere(Hook::Simulate);
        self.run_everywhere(Hook::LateSimulate);
        let step_end = self.engines.step(&mut self.context, &mut self.tables);
        self.with_hooks(Self::flush);
        self.run_everywhere(Hook::PostSimulate);
        self.remove_disposed_modules();
        self.engines
            .finish_tick(&mut self.context, &mut self.tables, step_end);
        self.finish_tick();
    }

    pub fn finish_tick(&mut self) {
        self.engines.restore_originals(&mut self.context);
        self.remove_disposed_modules();
        self.compact();
        if let Some(player) = self.context.client {
            redact_for(player, &self.context.rules, &mut self.tables);
        }
        self.record_poses(self.context.tick);
        self.context.spawned.clear();
        self.context.reset_counts();
        self.context.set_tick(self.context.tick + 1);
    }

    /// Records the tables for lag compensation, as the state after `tick`.
    pub fn record_poses(&mut self, tick: Tick) {
        record_poses(&mut self.context, &self.tables, tick);
    }

    /// Forgets the inputs and poses that no run of `tick` or a later one needs.
    pub fn forget_before(&mut self, tick: Tick) {
        forget_poses_before(&mut self.context, tick);
        self.inputs.forget_before(tick);
    }

    fn begin_server_code(&mut self) {
        if self.is_poisoned() {
            // The `on_leave` of a shutdown must not finish what the broken tick began.
            self.commands = CommandQueue::default();
            self.context.journal_mut().commands.clear();
        }
        self.engines
            .before_server_code(&mut self.context, &mut self.tables);
        self.context.server_only = true;
    }

    fn run_everywhere(&mut self, hook: Hook<'_>) {
        self.run(hook, IdentityId(0), IdentityId::END);
    }

    fn run(&mut self, hook: Hook<'_>, start: IdentityId, end: IdentityId) {
        self.with_hooks(|world| {
            let mut at = HookCursor::at(start);
            while let Some(paused) =
                run_until_paused(&world.context, &mut world.tables, hook, at, end)
            {
                world.flush();
                at = paused;
            }
        });
    }

    #[inline]
    fn with_hooks(&mut self, run: impl FnOnce(&mut Self)) {
        let before = std::mem::replace(&mut self.in_hooks, true);
        run(self);
        self.in_hooks = before;
    }

    fn flush(&mut self) {
        let world = Lifecycle {
            context: &mut self.context,
            tables: &mut self.tables,
            index: &mut self.index,
        };
        self.commands
            .flush(world, &mut self.inputs, &mut self.output);
    }

    fn remove_disposed_modules(&mut self) {
        let holders = &mut self.context.journal_mut().with_disposed_modules;
        holders.sort_unstable();
        holders.dedup();
        for id in holders.drain(..) {
            let Some(row) = row_mut(&mut self.tables, id) else {
                continue;
            };
            row.modules_mut().remove_disposed(|module_id, module| {
                self.output.despawns.modules.insert((id, module_id), module);
            });
        }
    }
}
