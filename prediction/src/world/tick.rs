//! One peer's live world, and the order of a tick.

use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;

use super::command_queue::{CommandQueue, TickOutput};
use super::context::Context;
use super::engine_sync::EngineSync;
use super::input_buffers::InputBuffers;
use super::lifecycle::Lifecycle;
use super::pass::{Hook, HookCursor, run_until_paused};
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
        self.context.tick = tick + 1;
    }

    pub fn take_error(&mut self) -> Result<(), Error> {
        self.context.journal_mut().error.take().map_or(Ok(()), Err)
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

    /// Like `as_server`, but the code's commands are dropped unless it returns true.
    pub fn as_server_if<R>(&mut self, action: impl FnOnce(&mut ServerWorld<'_>) -> (R, bool)) -> R {
        self.begin_server_code();
        let (result, keep) = action(&mut ServerWorld(SimWorld {
            context: &self.context,
            tables: &mut self.tables,
            running: None,
            pending: &Cell::default(),
        }));
        if !keep {
            self.context.journal_mut().commands.clear();
        }
        self.flush();
        self.remove_disposed_modules();
        self.context.server_only = false;
        self.engines.mark_stale();
        result
    }

    /// Delivers a client's message.
    pub fn deliver_message(&mut self, id: IdentityId, message: &dyn Any) {
        self.begin_server_code();
        self.run(Hook::Signal(message), id, id.next());
        self.context.server_only = false;
    }

    pub fn server_simulate(&mut self) {
        self.begin_server_code();
        self.run_everywhere(Hook::ServerSimulate);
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

    /// Gives the coming tick the local player's pending inputs.
    pub fn sample_inputs(&mut self, player: PlayerId) {
        claim_view_delay(&mut self.context, &mut self.inputs);
        self.inputs.sample(player, &self.context, &self.tables);
    }

    /// The part of a tick that clients run too.
    pub fn simulate(&mut self) {
        self.take_inputs();
        self.run_tick();
    }

    pub fn take_inputs(&mut self) {
        self.inputs.apply(&self.context, &mut self.tables);
    }

    /// The rest of a tick, once its inputs are taken.
    pub fn run_tick(&mut self) {
        self.engines
            .before_tick(&mut self.context, &mut self.tables);
        take_view_delays(&mut self.context, &mut self.tables, &self.inputs);
        self.run_everywhere(Hook::Simulate);
        self.run_everywhere(Hook::LateSimulate);
        let step_end = self.engines.step(&mut self.context, &mut self.tables);
        self.flush();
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
        self.record_poses(self.context.tick);
        self.context.spawned.clear();
        self.context.reset_counts();
        self.context.tick = self.context.tick + 1;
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
        self.engines
            .before_server_code(&mut self.context, &mut self.tables);
        self.context.server_only = true;
    }

    fn run_everywhere(&mut self, hook: Hook<'_>) {
        self.run(hook, IdentityId(0), IdentityId::END);
    }

    fn run(&mut self, hook: Hook<'_>, start: IdentityId, end: IdentityId) {
        let mut at = HookCursor::at(start);
        while let Some(paused) = run_until_paused(&self.context, &mut self.tables, hook, at, end) {
            self.flush();
            at = paused;
        }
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
