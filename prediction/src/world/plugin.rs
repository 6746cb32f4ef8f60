//! How a physics engine joins the tick.

// All but `Plugin` is reached only through the hidden module.
#![allow(missing_docs)]

use std::any::{Any, TypeId};

use super::Hooks;
use super::access::SimWorld;
use super::command::{Call, Command};
use super::context::Context;
use super::policy::Mode;
use super::row::{AnyRow, first, first_mut};
use super::stamps::Stamp;
use super::step::World;
use super::table::{Entry, Table, row_mut, world_pose};
use crate::{Error, IdentityId, Pose, PredictedModule, PredictedTransform, Signal};

/// Something that [`Game::plugin`](crate::Game::plugin) adds to a game, such as physics. Only the
/// crates of this project implement it.
pub trait Plugin {
    #[doc(hidden)]
    fn __engine(self) -> Result<Box<dyn Engine>, Error>;
}

/// The error for a plugin's impossible setting.
pub fn setting_error(setting: &'static str, problem: impl Into<String>) -> Error {
    Error::setting(setting, problem)
}

/// State outside the identities, which follows them and moves them.
pub trait Engine: Any + Send + Sync {
    /// The settings on which peers must agree, a line each.
    fn describe(&self) -> Vec<String>;

    /// Catches up with states that something other than a tick has changed: a rollback, a frame, or
    /// server-only code. Runs before the next hook that could query the engine.
    fn refresh(&mut self, stage: &mut Stage<'_>);

    /// Runs between `late_simulate` and `post_simulate`. Its signals are delivered when it returns.
    fn step(&mut self, stage: &mut Stage<'_>);

    /// Whether the identity is in a motion that clients can't reproduce bit for bit.
    fn is_approximate(&self, identity: Parts<'_>) -> bool;

    /// A copy from which steps come out bit for bit the same.
    fn fork(&self) -> Box<dyn Engine>;

    /// Fails unless every platform steps it to the same bits.
    fn portable(&self) -> Result<&dyn Portable, Error>;
}

/// An engine that can take part in deterministic mode.
pub trait Portable {
    /// All that `fork` copies, apart from the game's settings.
    fn save(&self) -> Result<Vec<u8>, String>;

    /// An engine with these settings, and the state that `save` gave.
    fn load(&self, saved: &[u8]) -> Option<Box<dyn Engine>>;
}

/// One identity's modules.
#[derive(Clone, Copy)]
pub struct Parts<'a>(pub(crate) &'a dyn AnyRow);

/// An identity that a pass has reached, and need not open.
#[derive(Clone, Copy)]
pub struct Listed<'a>(Entry<'a>);

impl<'a> Listed<'a> {
    #[inline]
    pub fn stamp(self) -> Stamp {
        self.0.table.stamp(self.0.index)
    }

    /// Its own resets of interpolation.
    #[inline]
    pub fn resets(self) -> u8 {
        self.0.meta().resets
    }

    #[inline]
    pub fn parts(self) -> Parts<'a> {
        Parts(self.0.row())
    }
}

pub struct PartsMut<'a>(&'a mut dyn AnyRow);

impl<'a> Parts<'a> {
    #[inline]
    pub fn transform(self) -> Option<&'a PredictedTransform> {
        self.0.transform()
    }

    #[inline]
    pub fn first<M: PredictedModule>(self) -> Option<&'a M> {
        first(self.0)
    }

    #[inline]
    pub fn has_dynamic_modules(self) -> bool {
        !self.0.modules().slots().is_empty()
    }

    /// Static modules first.
    #[inline]
    pub fn each<M: PredictedModule>(self, mut visit: impl FnMut(&'a M)) {
        let mut typed =
            |module: &'a dyn Any| module.downcast_ref().into_iter().for_each(&mut visit);
        self.0.find(TypeId::of::<M>(), &mut typed);
    }
}

impl PartsMut<'_> {
    #[inline]
    pub fn as_ref(&self) -> Parts<'_> {
        Parts(self.0)
    }

    #[inline]
    pub fn transform_mut(&mut self) -> Option<&mut PredictedTransform> {
        self.0.transform_mut()
    }

    #[inline]
    pub fn first_mut<M: PredictedModule>(&mut self) -> Option<&mut M> {
        first_mut(self.0)
    }

    #[inline]
    pub fn each_mut<M: PredictedModule>(&mut self, mut visit: impl FnMut(&mut M)) {
        self.0.find_mut(TypeId::of::<M>(), &mut |module| {
            module.downcast_mut().into_iter().for_each(&mut visit);
        });
    }
}

/// What a tick does with an identity on this peer.
#[derive(crate::Predicted, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Simulated,
    /// Spawned in this tick. It first simulates in the next.
    Newborn,
    /// Posed from frames. Nothing may be written to it.
    Relayed,
    /// Softly corrected, and left alone by this replay. Nothing may be written to it.
    Resting,
}

/// The world as an engine sees it.
pub struct Stage<'a> {
    context: &'a Context,
    tables: &'a mut [Table],
}

impl Stage<'_> {
    pub fn tick(&self) -> u64 {
        self.context.tick.0
    }

    pub fn delta(&self) -> f32 {
        self.context.delta
    }

    /// Whether frames correct this world. A deterministic client's must act as the server's does.
    pub fn is_client(&self) -> bool {
        self.context.guesses_as().is_some()
    }

    pub fn is_replaying(&self) -> bool {
        self.context.replaying
    }

    /// Visits, in order of id, every identity whose type may hold one of these modules.
    pub fn each<'s>(
        &'s self,
        modules: &[TypeId],
        mut visit: impl FnMut(IdentityId, Status, Listed<'s>),
    ) {
        let context = self.context;
        for (kind, table) in context.rules.kinds().zip(&*self.tables) {
            if !modules
                .iter()
                .any(|module| context.rules.may_hold(kind, *module))
            {
                continue;
            }
            let plain =
                context.newborn.is_empty() && (!self.is_client() || table.roster.all_predicted());
            for entry in (0..table.roster.len()).map(|index| Entry { table, index }) {
                let status = if plain {
                    Status::Simulated
                } else {
                    self.status(entry)
                };
                visit(entry.id(), status, Listed(entry));
            }
        }
    }

    fn status(&self, entry: Entry<'_>) -> Status {
        let (id, meta) = (entry.id(), entry.meta());
        match self.context.mode(id, meta) {
            Mode::Relayed => Status::Relayed,
            _ if self.context.is_frozen(id, meta) => Status::Resting,
            _ if self.context.newborn.binary_search(&id).is_ok() => Status::Newborn,
            _ => Status::Simulated,
        }
    }

    pub fn get(&self, id: IdentityId) -> Option<(Status, Parts<'_>)> {
        Entry::find(self.tables, id).map(|entry| (self.status(entry), Parts(entry.row())))
    }

    pub fn get_mut(&mut self, id: IdentityId) -> Option<PartsMut<'_>> {
        row_mut(self.tables, id).map(PartsMut)
    }

    /// An identity's first module of a type.
    #[inline]
    pub fn module_mut<M: PredictedModule>(&mut self, id: IdentityId) -> Option<&mut M> {
        first_mut(row_mut(self.tables, id)?)
    }

    pub fn parent(&self, id: IdentityId) -> Option<IdentityId> {
        Entry::find(self.tables, id)?.meta().parent
    }

    /// Changes when the interpolation of an identity, or of one that carries it, is reset.
    pub fn resets(&self, id: IdentityId) -> u8 {
        Entry::find(self.tables, id).map_or(0, |entry| entry.resets(self.tables))
    }

    /// The pose of an identity's transform, through its parents if it is relative.
    pub fn world_pose(&self, id: IdentityId) -> Option<Pose> {
        world_pose(self.tables, id)
    }

    /// Whether a signal of this type would reach a handler.
    pub fn handles<S: Signal>(&self, id: IdentityId) -> bool {
        let signal = TypeId::of::<S>();
        let rules = &self.context.rules;
        let mut dynamic = rules
            .modules_have(Hooks::SIGNAL)
            .then(|| self.get(id))
            .flatten()
            .into_iter();
        rules
            .identities
            .get(id.kind().index())
            .is_some_and(|it| it.handles(signal))
            || dynamic.any(|(_, parts)| {
                parts
                    .0
                    .modules()
                    .iter()
                    .any(|(id, _)| rules.modules[id.kind()].handles(signal))
            })
    }

    /// Whether any type of dynamic module has a handler for a signal.
    pub fn modules_handle<S: Signal>(&self) -> bool {
        let mut modules = self.context.rules.modules.iter();
        modules.any(|module| module.handles(TypeId::of::<S>()))
    }

    pub fn signal<S: Signal>(&self, id: IdentityId, signal: S) {
        let command = Command::call(Call::signal(signal), id);
        self.context.journal().commands.push(command);
    }

    /// Notes that this tick depends on every relayed identity whose type may hold the module.
    pub fn note_reads(&self, module: TypeId) {
        let rules = &self.context.rules;
        let kinds = rules.kinds().filter(|kind| rules.may_hold(*kind, module));
        kinds.for_each(|kind| self.context.note_read_of_all(kind));
    }

    /// Makes the current update fail.
    pub fn fail(&self, error: Error) {
        self.context.fail(error);
    }
}

/// Makes the current update fail.
pub fn fail(world: &SimWorld<'_>, error: Error) {
    world.context.fail(error);
}

/// An identity's own resets of interpolation.
pub fn resets_of(world: &SimWorld<'_>, id: IdentityId) -> u8 {
    Entry::find(world.tables, id).map_or(0, |entry| entry.meta().resets)
}

/// The game's engine of a type, for queries.
pub fn engine<'w, E: Engine>(world: &SimWorld<'w>) -> Option<&'w E> {
    let mut engines = world.context.engines.iter();
    engines.find_map(|engine| (engine.as_ref() as &dyn Any).downcast_ref())
}

impl World {
    /// Readies the engines for the queries of server-only code.
    pub(crate) fn refresh_engines(&mut self) {
        if !std::mem::take(&mut self.disturbed) {
            return;
        }
        // Clients don't see this code, so in deterministic mode it gets copies.
        if self.rules().is_deterministic() && self.set_aside.is_none() {
            let copies = self.context.engines.iter().map(|it| it.fork()).collect();
            self.set_aside = Some(std::mem::replace(&mut self.context.engines, copies));
        }
        self.with_engines(|engine, stage| engine.refresh(stage));
    }

    /// Readies the engines for a tick. In deterministic mode every peer does so, every tick.
    pub(super) fn ready_engines(&mut self) {
        self.take_back_engines();
        if std::mem::take(&mut self.disturbed) || self.rules().is_deterministic() {
            self.with_engines(|engine, stage| engine.refresh(stage));
        }
    }

    pub(crate) fn take_back_engines(&mut self) {
        if let Some(engines) = self.set_aside.take() {
            self.context.engines = engines;
            self.disturbed = true;
        }
    }

    pub(super) fn step_engines(&mut self) {
        self.with_engines(|engine, stage| engine.step(stage));
        self.flush();
    }

    fn with_engines(&mut self, action: fn(&mut dyn Engine, &mut Stage<'_>)) {
        let mut engines = std::mem::take(&mut self.context.engines);
        let mut stage = Stage {
            context: &self.context,
            tables: &mut self.tables,
        };
        engines
            .iter_mut()
            .for_each(|engine| action(engine.as_mut(), &mut stage));
        self.context.engines = engines;
    }
}
