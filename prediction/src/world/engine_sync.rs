//! Keeps the physics engines in step with the states.

use super::context::Context;
use super::engine::{Engine, EngineWorld};
use super::rules::Rules;
use super::stamps::WriteMark;
use super::table::Table;

/// The engines themselves are in the [`Context`], where hooks query them.
pub(super) struct EngineSync {
    /// Set when states change outside a tick, until the engines have caught up.
    stale: bool,
    /// The engines proper, while server-only code queries copies.
    originals: Option<Vec<Box<dyn Engine>>>,
}

impl EngineSync {
    pub fn new() -> Self {
        Self {
            stale: true,
            originals: None,
        }
    }

    pub fn mark_stale(&mut self) {
        self.stale = true;
    }

    pub fn originals<'a>(&'a self, context: &'a Context) -> (&'a [Box<dyn Engine>], bool) {
        match &self.originals {
            Some(engines) => (engines, true),
            None => (&context.engines, self.stale),
        }
    }

    pub fn resume(&mut self, is_stale: bool, context: &mut Context, tables: &mut [Table]) {
        self.stale = is_stale;
        each_engine(context, tables, |engine, world| engine.resume(world));
    }

    /// Readies the engines for the queries of server-only code.
    pub fn before_server_code(&mut self, context: &mut Context, tables: &mut [Table]) {
        // A restored server can't build its colliders before it has its assets.
        let awaits_assets = context.client.is_none() && !context.level.wanted.is_empty();
        if awaits_assets || !std::mem::take(&mut self.stale) {
            return;
        }
        // Clients don't see this code, so in deterministic mode it gets copies.
        if context.rules.is_deterministic() && self.originals.is_none() {
            let copies = fork_engines(&context.engines);
            self.originals = Some(std::mem::replace(&mut context.engines, copies));
        }
        each_engine(context, tables, |engine, world| engine.refresh(world));
    }

    /// Readies the engines for a tick. In deterministic mode every peer does so, every tick.
    pub fn before_tick(&mut self, context: &mut Context, tables: &mut [Table]) {
        self.restore_originals(context);
        if std::mem::take(&mut self.stale) || context.rules.is_deterministic() {
            each_engine(context, tables, |engine, world| engine.refresh(world));
        }
    }

    pub fn restore_originals(&mut self, context: &mut Context) {
        if let Some(engines) = self.originals.take() {
            context.engines = engines;
            self.stale = true;
        }
    }

    pub fn step(&self, context: &mut Context, tables: &mut [Table]) -> WriteMark {
        let start = WriteMark::now();
        each_engine(context, tables, |engine, world| engine.step(world));
        let end = WriteMark::now();
        if start != end {
            derive_written_since(start, &context.rules, tables);
        }
        end
    }

    pub fn finish_tick(&self, context: &mut Context, tables: &mut [Table], step_end: WriteMark) {
        each_engine(context, tables, |engine, world| {
            engine.finish_tick(world, step_end);
        });
    }
}

/// It writes after the step has ended, so an engine takes it for a late change.
fn derive_written_since(mark: WriteMark, rules: &Rules, tables: &mut [Table]) {
    let deriving = rules.kinds().zip(tables).filter(|it| rules.derives(it.0));
    for (_, table) in deriving {
        for index in 0..table.roster.len() {
            if mark.precedes(table.stamp(index)) {
                table.row_mut(index).derive();
            }
        }
    }
}

pub(crate) fn fork_engines(engines: &[Box<dyn Engine>]) -> Vec<Box<dyn Engine>> {
    engines.iter().map(|engine| engine.fork()).collect()
}

fn each_engine(
    context: &mut Context,
    tables: &mut [Table],
    action: impl Fn(&mut dyn Engine, &mut EngineWorld<'_>),
) {
    if context.engines.is_empty() {
        return;
    }
    tables.iter_mut().for_each(Table::compact);
    let mut engines = std::mem::take(&mut context.engines);
    let mut world = EngineWorld { context, tables };
    for engine in &mut engines {
        action(engine.as_mut(), &mut world);
    }
    context.engines = engines;
}
