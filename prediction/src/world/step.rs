//! One peer's live world, and the order of a tick.

use std::any::Any;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::access::SimWorld;
use super::command::{Command, Request};
use super::context::Context;
use super::dynamic::AnyModule;
use super::inputs::AnyInputs;
use super::plugin::Engine;
use super::roster::Meta;
use super::row::AnyRow;
use super::run::{Hook, Pass, Place, Progress};
use super::server::ServerWorld;
use super::table::{Table, kinds_in, row_mut};
use super::value::Event;
use crate::game::Rules;
use crate::ids::Tick;
use crate::protocol::RangeSet;
use crate::{Error, IdentityId, ModuleId};

/// The last states of what the simulation removed, for `on_disposed`.
#[derive(Default)]
pub(crate) struct Graves {
    pub(super) identities: BTreeMap<IdentityId, (Meta, Box<dyn AnyRow>)>,
    modules: BTreeMap<(IdentityId, ModuleId), Box<dyn AnyModule>>,
}

impl Graves {
    pub fn identity(&self, id: IdentityId) -> Option<&dyn AnyRow> {
        self.identity_with_meta(id).map(|it| it.1)
    }

    pub fn identity_with_meta(&self, id: IdentityId) -> Option<(&Meta, &dyn AnyRow)> {
        self.identities.get(&id).map(|(meta, row)| (meta, &**row))
    }

    pub fn module(&self, id: IdentityId, module: ModuleId) -> Option<&dyn AnyModule> {
        self.modules.get(&(id, module)).map(Box::as_ref)
    }

    pub fn clear(&mut self) {
        self.identities.clear();
        self.modules.clear();
    }
}

pub(crate) struct World {
    pub context: Context,
    pub tables: Vec<Table>,
    /// One for each kind.
    pub inputs: Vec<Box<dyn AnyInputs>>,
    /// Emitted and not yet collected.
    pub events: Vec<Event>,
    pub requests: Vec<Request>,
    pub graves: Graves,
    /// Set when states change outside a tick, until the engines have caught up.
    pub disturbed: bool,
    /// The engines proper, while server-only code queries copies.
    pub(super) set_aside: Option<Vec<Box<dyn Engine>>>,
    /// Commands yet to be done, the next one last.
    pub(super) work: Vec<Command>,
}

impl World {
    pub fn new(rules: Arc<Rules>) -> Self {
        let inputs = rules.identities.iter().map(|it| (it.new_inputs)());
        Self {
            tables: rules.empty_tables(),
            inputs: inputs.collect(),
            events: Vec::new(),
            requests: Vec::new(),
            graves: Graves::default(),
            disturbed: true,
            set_aside: None,
            work: Vec::new(),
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

    /// Runs server-only code, as part of the coming tick.
    pub fn as_server<R>(&mut self, action: impl FnOnce(&mut ServerWorld<'_>) -> R) -> R {
        self.as_server_if(|world| (action(world), true))
    }

    /// Like `as_server`, but the code's commands are dropped unless it returns true.
    pub fn as_server_if<R>(&mut self, action: impl FnOnce(&mut ServerWorld<'_>) -> (R, bool)) -> R {
        self.refresh_engines();
        self.context.server_only = true;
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
        self.sweep();
        self.context.server_only = false;
        self.disturbed = true;
        result
    }

    /// Delivers a client's message.
    pub fn deliver_message(&mut self, id: IdentityId, message: &dyn Any) {
        self.refresh_engines();
        self.context.server_only = true;
        self.run(Hook::Signal(message), id, id.next());
        self.context.server_only = false;
    }

    pub fn server_simulate(&mut self) {
        self.refresh_engines();
        self.context.server_only = true;
        self.run_everywhere(Hook::ServerSimulate);
        self.sweep();
        self.context.server_only = false;
    }

    /// The part of a tick that clients run too.
    pub fn simulate(&mut self) {
        self.take_inputs();
        self.run_tick();
    }

    pub fn take_inputs(&mut self) {
        let kinds = self.tables.iter_mut().zip(&self.inputs);
        for ((table, inputs), identity) in kinds.zip(&self.context.rules.identities) {
            if identity.has_input {
                let (roster, rows) = table.split();
                rows.take_inputs(roster, inputs.as_ref(), &self.context);
            }
        }
    }

    /// The rest of a tick, once its inputs are taken.
    pub fn run_tick(&mut self) {
        self.ready_engines();
        self.take_delays();
        self.run_everywhere(Hook::Simulate);
        self.run_everywhere(Hook::LateSimulate);
        self.step_engines();
        self.run_everywhere(Hook::PostSimulate);
        self.finish_tick();
    }

    pub fn finish_tick(&mut self) {
        self.take_back_engines();
        self.sweep();
        self.record_past(self.context.tick);
        self.context.newborn.clear();
        self.context.reset_counts();
        self.context.tick = self.context.tick + 1;
    }

    /// Gives the identities whose states no client could decode, and fails on the first.
    pub fn report_unsendable(&self) -> RangeSet {
        /// After this many of one type, the rest of it counts too, or frames would be all gaps.
        const SINGLED_OUT: usize = 16;
        let (mut found, with_modules) = (RangeSet::default(), !self.rules().modules.is_empty());
        for (table, identity) in self.tables.iter().zip(&self.rules().identities) {
            let (ids, mut start, mut count) = (table.roster.ids(), 0, 0);
            while let Err((index, problem)) = table.rows().check_limits(start, with_modules) {
                if found.is_empty() {
                    let what = format!("{} {}", identity.name, ids[index]);
                    self.context.fail(Error::limit(what, problem));
                }
                count += 1;
                start = if count > SINGLED_OUT {
                    ids.len()
                } else {
                    index + 1
                };
                found.insert(ids[index]..ids[start - 1].next());
            }
        }
        found
    }

    fn run_everywhere(&mut self, hook: Hook<'_>) {
        self.run(hook, IdentityId(0), IdentityId::END);
    }

    fn run(&mut self, hook: Hook<'_>, start: IdentityId, end: IdentityId) {
        let mut at = Place::at(start);
        while let Some(paused) = self.run_until_paused(hook, at, end) {
            self.flush();
            at = paused;
        }
    }

    pub(super) fn run_until_paused(
        &mut self,
        hook: Hook<'_>,
        at: Place,
        end: IdentityId,
    ) -> Option<Place> {
        let rules = &self.context.rules;
        let in_modules = rules.modules_have(hook.flag());
        for kind in kinds_in(&(at.id..end), self.tables.len()) {
            let wanted = match hook {
                Hook::Signal(signal) => rules.identity(kind).handles(signal.type_id()),
                _ => rules.identity(kind).hooks.has(hook.flag()),
            };
            if !wanted && !in_modules {
                continue;
            }
            let table = &mut self.tables[kind.index()];
            let span = table.roster.span(&(at.id..end));
            // A pass counts as a write to every row, so one that would run no hook is left out.
            if span.is_empty() || !(wanted || table.rows().have_modules(span.clone())) {
                continue;
            }
            let resumed = table.roster.ids().get(span.start) == Some(&at.id);
            let mut rows = table.take_rows();
            let paused = rows.run(Pass {
                context: &self.context,
                tables: &mut self.tables,
                kind,
                hook,
                rows: span,
                in_modules,
                progress: if resumed {
                    at.progress
                } else {
                    Progress::default()
                },
            });
            let table = &mut self.tables[kind.index()];
            table.put_back(rows);
            if let Some((index, progress)) = paused {
                let id = table.roster.ids()[index];
                return Some(Place { id, progress });
            }
        }
        None
    }

    /// Clears away disposed modules.
    fn sweep(&mut self) {
        while let Some(id) = self.context.journal_mut().to_sweep.pop() {
            let Some(row) = row_mut(&mut self.tables, id) else {
                continue;
            };
            let disposed = row.modules_mut().vec().extract_if(.., |slot| slot.disposed);
            let graves = disposed.filter_map(|slot| Some(((id, slot.id), slot.module?)));
            self.graves.modules.extend(graves);
        }
    }
}
