//! How a physics engine joins the tick.

// All but `Plugin` is reached only through the hidden module.
#![allow(missing_docs)]

use std::any::{Any, TypeId};
use std::collections::BTreeSet;

use glam::Vec3;
use prediction_derive::Predicted;

use super::builtin::{Pose, PredictedTransform};
use super::command::{Call, Command};
use super::context::Context;
use super::ground::Ground;
use super::hooks::{Hooks, PredictedModule, Signal};
use super::level::LoadedAssets;
use super::policy::Mode;
use super::row::{AnyRow, first, first_mut};
use super::row_ref::{RowRef, world_pose};
use super::sim_world::SimWorld;
use super::stamps::{Stamp, WriteMark};
use super::table::{Table, row_mut};

use crate::error::Error;
use crate::ids::IdentityId;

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

    /// Catches up with states that something other than a tick has changed: a rollback, a server
    /// frame, or server-only code. Runs before the next hook that could query the engine.
    fn refresh(&mut self, world: &mut EngineWorld<'_>);

    /// Runs between `late_simulate` and `post_simulate`. Its signals are delivered when it returns.
    fn step(&mut self, world: &mut EngineWorld<'_>);

    /// Runs after the tick's last hook. It notes in the states what they no longer say of the last
    /// step, so that a `refresh` from them alone answers queries as this engine does.
    fn finish_tick(&mut self, world: &mut EngineWorld<'_>, step_end: WriteMark);

    /// Runs once on the states of a save, whose ids may have been renumbered, whether or not the engine
    /// came with them.
    fn resume(&mut self, world: &mut EngineWorld<'_>);

    /// Takes all the assets that have been added to the running game. What uses a `changed` key is
    /// built anew.
    fn set_assets(&mut self, assets: &LoadedAssets, changed: &BTreeSet<String>);

    /// Whether the identity is in a motion that clients can't reproduce bit for bit.
    fn is_approximate(&self, identity: ModulesRef<'_>) -> bool;

    /// The modules that can ride on another identity, and how to ask each for its ground.
    fn riders(&self) -> Vec<(TypeId, FindGround)>;

    /// The modules that can tie their identity to another, and how to ask an identity for its tie.
    fn ties(&self) -> Vec<(TypeId, FindTie)>;

    /// Adds the identities whose bodies had a joint in the last step.
    fn add_jointed(&self, ids: &mut Vec<IdentityId>);

    /// A copy from which steps come out bit for bit the same.
    fn fork(&self) -> Box<dyn Engine>;

    /// Fails unless every platform steps it to the same bits.
    fn portable(&self) -> Result<&dyn Portable, Error>;
}

pub type FindGround = fn(ModulesRef<'_>) -> Option<Ground>;

pub type FindTie = fn(ModulesRef<'_>) -> Option<Tie>;

/// A joint that keeps two points together, each in its own identity's space.
#[derive(Clone, Copy)]
pub struct Tie {
    pub other: IdentityId,
    pub anchor: Vec3,
    pub other_anchor: Vec3,
}

/// An engine that can take part in deterministic mode.
pub trait Portable {
    /// Names the code whose steps and saved state peers must share.
    fn version(&self) -> String;

    /// Names the very code and settings that can go on from a save's state. None to take no such state.
    fn release(&self) -> Option<String>;

    /// All that `fork` copies, apart from the game's settings.
    fn save(&self) -> Result<Vec<u8>, String>;

    /// An engine with these settings, and the state that `save` gave.
    fn load(&self, saved: &[u8]) -> Option<Box<dyn Engine>>;
}

/// One identity's modules.
#[derive(Clone, Copy)]
pub struct ModulesRef<'a>(pub(crate) &'a dyn AnyRow);

/// An identity that a pass has reached, and need not open.
#[derive(Clone, Copy)]
pub struct LazyRow<'a>(RowRef<'a>);

impl<'a> LazyRow<'a> {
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
    pub fn modules(self) -> ModulesRef<'a> {
        ModulesRef(self.0.row())
    }
}

pub struct ModulesMut<'a>(&'a mut dyn AnyRow);

impl<'a> ModulesRef<'a> {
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

impl ModulesMut<'_> {
    #[inline]
    pub fn as_ref(&self) -> ModulesRef<'_> {
        ModulesRef(self.0)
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
#[derive(Predicted, Clone, Copy, Debug, PartialEq, Eq)]
pub enum SimStatus {
    Simulated,
    /// Spawned in this tick. It first simulates in the next.
    JustSpawned,
    /// Posed from server frames. Nothing may be written to it.
    Relayed,
    /// Softly corrected, and left alone by this replay. Nothing may be written to it.
    NotReplayed,
}

impl SimStatus {
    #[inline]
    pub fn is_writable(self) -> bool {
        matches!(self, Self::Simulated | Self::JustSpawned)
    }
}

/// The world as an engine sees it.
pub struct EngineWorld<'a> {
    pub(super) context: &'a Context,
    pub(super) tables: &'a mut [Table],
}

impl EngineWorld<'_> {
    pub fn tick(&self) -> u64 {
        self.context.tick.0
    }

    pub fn delta(&self) -> f32 {
        self.context.delta
    }

    /// Whether server frames correct this world. A deterministic client's acts as the server's.
    pub fn is_client(&self) -> bool {
        self.context.predicting_player().is_some()
    }

    /// Whether it is a client's prediction, in either mode.
    pub fn is_prediction(&self) -> bool {
        self.context.client.is_some()
    }

    pub fn is_replaying(&self) -> bool {
        self.context.replaying
    }

    /// Visits, in order of id, every identity whose type may hold one of these modules.
    pub fn each<'s>(
        &'s self,
        modules: &[TypeId],
        mut visit: impl FnMut(IdentityId, SimStatus, LazyRow<'s>),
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
                context.spawned.is_empty() && (!self.is_client() || table.roster.all_predicted());
            for row_ref in (0..table.roster.len()).map(|index| RowRef { table, index }) {
                let status = if plain {
                    SimStatus::Simulated
                } else {
                    self.status(row_ref)
                };
                visit(row_ref.id(), status, LazyRow(row_ref));
            }
        }
    }

    fn status(&self, row_ref: RowRef<'_>) -> SimStatus {
        let (id, meta) = (row_ref.id(), row_ref.meta());
        match self.context.mode(id, meta) {
            Mode::Relayed => SimStatus::Relayed,
            _ if self.context.is_frozen(id, meta) => SimStatus::NotReplayed,
            _ if self.context.spawned.contains(&id) => SimStatus::JustSpawned,
            _ => SimStatus::Simulated,
        }
    }

    pub fn get(&self, id: IdentityId) -> Option<(SimStatus, ModulesRef<'_>)> {
        RowRef::find(self.tables, id)
            .map(|row_ref| (self.status(row_ref), ModulesRef(row_ref.row())))
    }

    pub fn get_mut(&mut self, id: IdentityId) -> Option<ModulesMut<'_>> {
        row_mut(self.tables, id).map(ModulesMut)
    }

    /// An identity's first module of a type.
    #[inline]
    pub fn module_mut<M: PredictedModule>(&mut self, id: IdentityId) -> Option<&mut M> {
        first_mut(row_mut(self.tables, id)?)
    }

    pub fn parent(&self, id: IdentityId) -> Option<IdentityId> {
        RowRef::find(self.tables, id)?.meta().parent
    }

    /// Changes when the interpolation of an identity, or of one that carries it, is reset.
    pub fn resets(&self, id: IdentityId) -> u8 {
        RowRef::find(self.tables, id).map_or(0, |row_ref| row_ref.resets(self.tables))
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
            || dynamic.any(|(_, modules)| {
                modules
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

    /// Whether the server needs to know what acts on what.
    pub fn tracks_causes(&self) -> bool {
        self.context.causes().is_some()
    }

    /// Notes that in this step the first of each pair has acted on the second.
    pub fn link_all(&self, links: &mut [(IdentityId, IdentityId)]) {
        if let Some(mut causes) = self.context.causes() {
            causes.link_all(links);
        }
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

/// The identity whose hook makes a query.
#[derive(Clone, Copy)]
pub struct Observer<'w> {
    context: &'w Context,
    actor: Option<IdentityId>,
}

impl<'w> Observer<'w> {
    #[inline]
    pub fn of(world: &SimWorld<'w>) -> Self {
        let (context, actor) = (world.context, world.actor());
        Self { context, actor }
    }

    /// Notes that the answer depends on an identity.
    #[inline]
    pub fn saw(self, id: IdentityId) {
        if let Some((mut causes, actor)) = self.context.causes().zip(self.actor) {
            causes.link(id, actor);
        }
    }
}

/// [`EngineWorld::resets`], from inside a hook.
pub fn resets_of(world: &SimWorld<'_>, id: IdentityId) -> u8 {
    let transform = |it: RowRef<'_>| world.row(it.id()).ok()?.transform();
    RowRef::find(world.tables, id).map_or(0, |it| it.resets_by(world.tables, transform))
}

/// The game's engine of a type, for queries.
pub fn engine<'w, E: Engine>(world: &SimWorld<'w>) -> Option<&'w E> {
    let mut engines = world.context.engines.iter();
    engines.find_map(|engine| (engine.as_ref() as &dyn Any).downcast_ref())
}
