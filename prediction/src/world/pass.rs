//! Runs one hook over many identities.
//!
//! A hook that leaves a command behind pauses the pass, since the command may move any row. The
//! pass then goes on from the [`HookCursor`] where it stopped.

use std::any::Any;
use std::cell::Cell;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::command::Despawned;
use super::context::Context;
use super::derived::derive_identity;
use super::dynamic_modules::ModuleList;
use super::hooks::{Hooks, IdentityGlue, ModuleGlue, PredictedIdentity, PredictedModule};
use super::row::{Row, Statics};
use super::server_sim::ServerSim;
use super::sim::{Holder, Sim};
use super::sim_world::{Others, Running, SimWorld};
use super::table::{Table, kinds_in};
use super::tree::{Both, ModuleField, Search, VisitSplit};
use crate::codec::Privacy;
use crate::ids::{IdentityId, Kind, ModuleId};

#[derive(Clone, Copy)]
pub(crate) enum Hook<'a> {
    Initialize,
    InitializeModule(ModuleId),
    Simulate,
    LateSimulate,
    PostSimulate,
    ServerSimulate,
    Signal(&'a dyn Any),
}

impl Hook<'_> {
    #[inline(always)]
    pub fn flag(self) -> Hooks {
        match self {
            Self::Initialize | Self::InitializeModule(_) => Hooks::INITIALIZE,
            Self::Simulate => Hooks::SIMULATE,
            Self::LateSimulate => Hooks::LATE_SIMULATE,
            Self::PostSimulate => Hooks::POST_SIMULATE,
            Self::ServerSimulate => Hooks::SERVER_SIMULATE,
            Self::Signal(_) => Hooks::SIGNAL,
        }
    }

    /// Whether it waits for the tick after a spawn.
    #[inline(always)]
    fn is_periodic(self) -> bool {
        !self.flag().has(Hooks::INITIALIZE.with(Hooks::SIGNAL))
    }

    #[inline(always)]
    fn admits(self, context: &Context, table: &Table, index: usize) -> bool {
        let id = table.roster.ids()[index];
        let despawned_signal = matches!(self, Self::Signal(signal) if signal.is::<Despawned>());
        !context.is_frozen(id, &table.roster.metas()[index])
            && (despawned_signal || !context.despawning.contains(&id))
            && (!self.is_periodic() || !context.spawned.contains(&id))
    }
}

/// How far the hooks of one identity have run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    /// 0 for the identity and its static modules, then one for each dynamic module.
    part: usize,
    /// The hooks of that part that are done.
    calls: u32,
}

impl Progress {
    #[inline]
    pub fn has_begun(self) -> bool {
        self.part != 0 || self.calls != 0
    }
}

#[derive(Clone, Copy)]
pub(crate) struct HookCursor {
    pub id: IdentityId,
    pub progress: Progress,
}

impl HookCursor {
    pub fn at(id: IdentityId) -> Self {
        let progress = Progress::default();
        Self { id, progress }
    }
}

pub(crate) struct Pass<'a> {
    pub context: &'a Context,
    pub tables: &'a mut [Table],
    pub kind: Kind,
    pub hook: Hook<'a>,
    pub rows: Range<usize>,
    /// Whether any type of dynamic module has this hook.
    pub in_modules: bool,
    /// Of the first row.
    pub progress: Progress,
    /// Whether it pauses after every hook, and not only after one that leaves work behind.
    pub stepwise: bool,
}

/// Runs a hook on the identities from `at` up to `end`, until one leaves commands behind.
pub(super) fn run_until_paused(
    context: &Context,
    tables: &mut [Table],
    hook: Hook<'_>,
    at: HookCursor,
    end: IdentityId,
) -> Option<HookCursor> {
    let rules = &context.rules;
    let in_modules = rules.modules_have(hook.flag());
    for kind in kinds_in(&(at.id..end), tables.len()) {
        let wanted = match hook {
            Hook::Signal(signal) => rules.identity(kind).handles(signal.type_id()),
            _ => rules.identity(kind).hooks.has(hook.flag()),
        };
        if !wanted && !in_modules {
            continue;
        }
        let mut rest = at.id..end;
        while let Some(run) = tables[kind.index()].roster.next_run(&mut rest) {
            let table = &mut tables[kind.index()];
            // A pass counts as a write to every row, so one that would run no hook is left out.
            if !(wanted || table.rows().have_modules(run.clone())) {
                continue;
            }
            let resumed = table.roster.ids()[run.start] == at.id;
            let mut rows = table.take_rows();
            let pass = Pass {
                context,
                tables,
                kind,
                hook,
                rows: run,
                in_modules,
                stepwise: false,
                progress: if resumed {
                    at.progress
                } else {
                    Progress::default()
                },
            };
            // The rows go back even if a hook panics, so that the game can still read them and leave.
            let outcome = catch_unwind(AssertUnwindSafe(|| rows.run(pass)));
            let table = &mut tables[kind.index()];
            table.put_back(rows);
            if let Some((index, progress)) = outcome.unwrap_or_else(|panic| resume_unwind(panic)) {
                let id = table.roster.ids()[index];
                return Some(HookCursor { id, progress });
            }
        }
    }
    None
}

pub(super) fn run_rows<T: PredictedIdentity>(
    rows: &mut [Row<T>],
    mut pass: Pass<'_>,
) -> Option<(usize, Progress)> {
    let context = pass.context;
    let roster = &pass.tables[pass.kind.index()].roster;
    let spawned = context.has_spawned(pass.kind);
    let all_run = !spawned && (context.client.is_none() || roster.all_predicted());
    let resumed = pass.progress.has_begun();

    if Row::<T>::HOOKS.has(Hooks::DERIVE) || context.rules.modules_have(Hooks::DERIVE) {
        return run_deriving(rows, pass);
    }
    if all_run && !resumed && matches!(pass.hook, Hook::Simulate) {
        return match pass.in_modules {
            true => simulate_all::<T, true>(rows, pass),
            false => simulate_all::<T, false>(rows, pass),
        };
    }
    let (hook, mut start) = (pass.hook, pass.progress);
    for index in pass.rows.clone() {
        if hook.admits(context, &pass.tables[pass.kind.index()], index)
            && let Some(progress) = run_row::<T, true>(rows, index, &mut pass, hook, start)
        {
            return Some((index, progress));
        }
        start = Progress::default();
    }
    None
}

/// Pauses after every hook, so that the next one finds the derived fields up to date.
#[inline(never)]
fn run_deriving<T: PredictedIdentity>(
    rows: &mut [Row<T>],
    mut pass: Pass<'_>,
) -> Option<(usize, Progress)> {
    let (hook, mut start) = (pass.hook, pass.progress);
    pass.stepwise = true;
    for index in pass.rows.clone() {
        if hook.admits(pass.context, &pass.tables[pass.kind.index()], index) {
            while let Some(progress) = run_row::<T, true>(rows, index, &mut pass, hook, start) {
                derive_identity(&mut rows[index].state);
                let has_work = pass.context.journal().has_work();
                // Between dynamic modules, each derives itself alone, or many would cost their square.
                if has_work || progress.part == 0 {
                    rows[index].modules.derive();
                }
                if has_work {
                    return Some((index, progress));
                }
                start = progress;
            }
            if start.part > 0 {
                rows[index].modules.derive();
            }
        }
        start = Progress::default();
    }
    None
}

/// The hot loop: its constants let the compiler drop all that a game's hooks don't use.
#[inline(always)]
fn simulate_all<T: PredictedIdentity, const IN_MODULES: bool>(
    rows: &mut [Row<T>],
    mut pass: Pass<'_>,
) -> Option<(usize, Progress)> {
    pass.stepwise = false;
    for index in pass.rows.start..pass.rows.end.min(rows.len()) {
        let (hook, start) = (Hook::Simulate, Progress::default());
        if let Some(progress) = run_row::<T, IN_MODULES>(rows, index, &mut pass, hook, start) {
            return Some((index, progress));
        }
    }
    None
}

#[inline(always)]
fn run_row<T: PredictedIdentity, const IN_MODULES: bool>(
    rows: &mut [Row<T>],
    index: usize,
    pass: &mut Pass<'_>,
    hook: Hook<'_>,
    start: Progress,
) -> Option<Progress> {
    if start.part == 0 && !matches!(hook, Hook::InitializeModule(_)) {
        let paused = with_runner(rows, index, pass, hook, |runner, state, input| {
            runner.done = start.calls;
            state.visit_split(&mut Nested(runner, &mut ()));
            runner.identity(state, input);
            runner.paused.then_some(runner.calls)
        });
        if let Some(calls) = paused {
            return Some(Progress { part: 0, calls });
        }
    }
    if !IN_MODULES || rows[index].modules.slots().is_empty() || matches!(hook, Hook::Initialize) {
        return None;
    }
    run_dynamic_modules(rows, index, pass, hook, start)
}

#[inline(never)]
fn run_dynamic_modules<T: PredictedIdentity>(
    rows: &mut [Row<T>],
    index: usize,
    pass: &mut Pass<'_>,
    hook: Hook<'_>,
    start: Progress,
) -> Option<Progress> {
    with_runner(rows, index, pass, hook, |runner, state, _| {
        runner.dynamic_modules(&mut Statics(state), start)
    })
}

#[inline(always)]
fn with_runner<T: PredictedIdentity, R>(
    rows: &mut [Row<T>],
    index: usize,
    pass: &mut Pass<'_>,
    hook: Hook<'_>,
    action: impl FnOnce(&mut Runner<'_>, &mut T, &T::Input) -> R,
) -> R {
    let (before, rest) = rows.split_at_mut(index);
    let (row, after) = rest.split_first_mut().expect("the row exists");
    let mut others = Others { before, after };
    let pending = Cell::new(pass.stepwise);
    let mut runner = Runner {
        world: SimWorld {
            context: pass.context,
            tables: pass.tables,
            pending: &pending,
            running: Some(Running {
                kind: pass.kind,
                index,
                others: &mut others,
            }),
        },
        modules: &mut row.modules,
        input: &row.input.used,
        hook,
        calls: 0,
        done: 0,
        paused: false,
        privacy: None,
    };
    action(&mut runner, &mut row.state, &row.input.used)
}

/// Calls one hook on the parts of one identity.
pub(crate) struct Runner<'a> {
    world: SimWorld<'a>,
    modules: &'a mut ModuleList,
    input: &'a dyn Any,
    hook: Hook<'a>,
    /// The calls reached so far in this part.
    calls: u32,
    /// The calls made before the last pause.
    done: u32,
    paused: bool,
    /// Of the fields around the module that runs.
    privacy: Option<Privacy>,
}

impl Runner<'_> {
    #[inline(always)]
    fn call(&mut self, statics: &mut dyn Search, holder: Holder, hook: impl FnOnce(Sim<'_>)) {
        if self.paused {
            return;
        }
        self.calls += 1;
        if self.calls > self.done {
            hook(Sim {
                world: self.world.reborrow(),
                statics,
                modules: self.modules,
                input: self.input,
                holder,
            });
            self.paused = self.world.pending.get();
        }
    }

    #[inline(always)]
    fn identity<T: PredictedIdentity>(&mut self, state: &mut T, input: &T::Input) {
        let hook = self.hook;
        if !<T as IdentityGlue>::HOOKS.has(hook.flag()) {
            return;
        }
        self.call(&mut (), Holder::Identity, |mut sim| match hook {
            Hook::Initialize | Hook::InitializeModule(_) => state.initialize(&mut sim),
            Hook::Simulate => state.simulate(input, &mut sim),
            Hook::LateSimulate => state.late_simulate(&mut sim),
            Hook::PostSimulate => state.post_simulate(&mut sim),
            Hook::ServerSimulate => state.server_simulate(&mut ServerSim(sim)),
            Hook::Signal(signal) => state.deliver(signal, &mut sim),
        });
    }

    /// Runs the modules inside a module, then the module. `id` is set for a dynamic one.
    #[inline(always)]
    pub fn module<M: PredictedModule>(
        &mut self,
        module: &mut M,
        others: &mut dyn Search,
        id: Option<ModuleId>,
    ) {
        let hook = self.hook;
        if !M::TREE_HOOKS.has(hook.flag()) {
            return;
        }
        module.visit_split(&mut Nested(self, others));
        if !<M as ModuleGlue>::HOOKS.has(hook.flag()) {
            return;
        }
        let holder = id.map_or(Holder::Static(M::NAME, self.privacy), Holder::Dynamic);
        self.call(others, holder, |mut sim| match hook {
            Hook::Initialize | Hook::InitializeModule(_) => module.initialize(&mut sim),
            Hook::Simulate => module.simulate(&mut sim),
            Hook::LateSimulate => module.late_simulate(&mut sim),
            Hook::PostSimulate => module.post_simulate(&mut sim),
            Hook::ServerSimulate => module.server_simulate(&mut ServerSim(sim)),
            Hook::Signal(signal) => module.deliver(signal, &mut sim),
        });
    }

    fn dynamic_modules(&mut self, statics: &mut dyn Search, start: Progress) -> Option<Progress> {
        let wanted = match self.hook {
            Hook::InitializeModule(id) => self.modules.position(id).map(|it| it..it + 1)?,
            _ => 0..self.modules.slots().len(),
        };
        for index in start.part.saturating_sub(1).max(wanted.start)..wanted.end {
            let (part, slot) = (index + 1, &mut self.modules.slots_mut()[index]);
            let due = !self.hook.is_periodic() || slot.id.added_at() != self.world.context.tick;
            if !due || slot.disposed {
                continue;
            }
            let (id, Some(mut module)) = (slot.id, slot.module.take()) else {
                continue;
            };
            self.calls = 0;
            self.done = if part == start.part { start.calls } else { 0 };
            module.run(id, self, statics);
            self.modules.slots_mut()[index].module = Some(module);
            if self.paused {
                let calls = self.calls;
                return Some(Progress { part, calls });
            }
        }
        None
    }
}

/// Runs module fields, each with its siblings and those of its holders in reach.
struct Nested<'n, 'r>(&'n mut Runner<'r>, &'n mut dyn Search);

impl VisitSplit for Nested<'_, '_> {
    #[inline(always)]
    fn module<M: PredictedModule>(&mut self, module: &mut M, siblings: &mut dyn Search) {
        self.0
            .module(module, &mut Both(siblings, &mut *self.1), None);
    }

    #[inline(always)]
    fn private(&mut self, privacy: Privacy, visit: impl FnOnce(&mut Self)) {
        let outer = self.0.privacy;
        self.0.privacy = outer.max(Some(privacy));
        visit(self);
        self.0.privacy = outer;
    }
}
