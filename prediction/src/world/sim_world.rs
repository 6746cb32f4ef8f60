//! The commands and look-ups that every simulation context has.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::sync::Arc;

use super::any_value::{Audience, Event};
use super::builtin::Pose;
use super::causes::Causes;
use super::command::{Call, Change, Command, PendingSpawn, Spawn};
use super::context::Context;
use super::hooks::{PredictedIdentity, PredictedModule, Signal};
use super::pass::HookCursor;
use super::policy::{Mode, PredictionPolicy};
use super::random::Random;
use super::roster::Meta;
use super::row::{AnyRow, Row, first, first_mut};
use super::row_ref::{RowRef, pose_through_parents};
use super::rules::index_of;
use super::table::{Table, players};
use crate::codec::Predicted;
use crate::error::{AccessError, Error};
use crate::ids::{IdentityId, Kind, PlayerGroup, PlayerId};

/// The rows of the running table, around the one that runs.
pub(super) struct Others<'a, T: PredictedIdentity> {
    pub before: &'a mut [Row<T>],
    pub after: &'a mut [Row<T>],
}

/// Indexes are the whole table's, and never the running row's.
pub(super) trait AnyOthers {
    fn row(&self, index: usize) -> &dyn AnyRow;
    fn row_mut(&mut self, index: usize) -> &mut dyn AnyRow;
    fn each_mut(&mut self) -> Box<dyn Iterator<Item = &mut dyn AnyRow> + '_>;
}

impl<T: PredictedIdentity> AnyOthers for Others<'_, T> {
    fn row(&self, index: usize) -> &dyn AnyRow {
        match index.checked_sub(self.before.len() + 1) {
            Some(index) => &self.after[index],
            None => &self.before[index],
        }
    }

    fn row_mut(&mut self, index: usize) -> &mut dyn AnyRow {
        match index.checked_sub(self.before.len() + 1) {
            Some(index) => &mut self.after[index],
            None => &mut self.before[index],
        }
    }

    fn each_mut(&mut self) -> Box<dyn Iterator<Item = &mut dyn AnyRow> + '_> {
        let rows = self.before.iter_mut().chain(self.after.iter_mut());
        Box::new(rows.map(|row| row as &mut dyn AnyRow))
    }
}

pub(super) struct Running<'w> {
    pub kind: Kind,
    pub index: usize,
    pub others: &'w mut dyn AnyOthers,
}

/// The commands and look-ups of the simulation.
///
/// [`Sim`](crate::Sim), [`ServerSim`](crate::ServerSim) and [`ServerWorld`](crate::ServerWorld) all
/// deref to it. Commands take effect in order when the current hook or callback returns. Those for
/// an identity that is gone by then do nothing.
pub struct SimWorld<'w> {
    pub(super) context: &'w Context,
    pub(super) tables: &'w mut [Table],
    pub(super) running: Option<Running<'w>>,
    /// Set when the journal gets commands or undos. It is on the caller's stack, so the test after
    /// each hook compiles to nothing where a hook gives none.
    pub(super) pending: &'w Cell<bool>,
}

impl<'w> SimWorld<'w> {
    /// The tick being simulated. Between ticks, and in a pause, it is the next one.
    #[must_use]
    #[inline]
    pub fn tick(&self) -> u64 {
        self.context.game_tick()
    }

    /// The length of a tick in seconds.
    #[must_use]
    #[inline]
    pub fn delta(&self) -> f32 {
        self.context.delta
    }

    /// The time of this tick in seconds since the server started, without its pauses.
    #[must_use]
    pub fn time(&self) -> f64 {
        self.tick() as f64 / f64::from(self.context.rules.settings.tick_rate)
    }

    /// Whether a client is simulating this tick again. No state may depend on it.
    #[must_use]
    #[doc(alias = "isReplaying")]
    pub fn is_replaying(&self) -> bool {
        self.context.replaying
    }

    /// A value given to [`Game::resource`](crate::Game::resource).
    ///
    /// # Panics
    /// If the game has none of that type.
    #[must_use]
    #[track_caller]
    pub fn resource<R: Send + Sync + 'static>(&self) -> &'w R {
        self.context.rules.resources.get("resource")
    }

    /// A new stream of random numbers, keyed by the game's seed, the running identity, the tick,
    /// and how many streams the identity has taken in this tick.
    #[must_use]
    pub fn random(&self) -> Random {
        self.context.random(self.actor())
    }

    /// The players in the game.
    #[must_use]
    pub fn players(&self) -> Vec<PlayerId> {
        self.trace(|causes, actor| causes.link_roster(Kind::PLAYERS, actor));
        players(self.tables)
    }

    /// The ids of all identities of a type, in run order, the running one included.
    #[must_use]
    pub fn ids<T: PredictedIdentity>(&self) -> Vec<IdentityId> {
        let ids = |kind: Kind| {
            self.trace(|causes, actor| causes.link_roster(kind, actor));
            self.tables[kind.index()].roster.sorted_ids()
        };
        self.context.kind_of::<T>().map(ids).unwrap_or_default()
    }

    /// Whether an identity exists on this peer.
    #[must_use]
    pub fn exists(&self, id: IdentityId) -> bool {
        self.meta(id).is_some()
    }

    /// The owner of an identity, if it exists and has one.
    #[must_use]
    pub fn owner_of(&self, id: IdentityId) -> Option<PlayerId> {
        self.meta(id)?.owner
    }

    /// The parent of an identity, if it exists and has one.
    #[must_use]
    pub fn parent_of(&self, id: IdentityId) -> Option<IdentityId> {
        self.meta(id)?.parent
    }

    /// Another identity's state.
    ///
    /// # Errors
    /// If it is missing, of another type, or the one running.
    pub fn get<T: PredictedIdentity>(&self, id: IdentityId) -> Result<&T, AccessError> {
        let state = self.row(id)?.state();
        state.downcast_ref().ok_or(AccessError::WrongType)
    }

    /// Another identity's state, to change. On a client, changes to a relayed one are dropped.
    ///
    /// # Errors
    /// If it is missing, of another type, or the one running.
    pub fn get_mut<T: PredictedIdentity>(&mut self, id: IdentityId) -> Result<&mut T, AccessError> {
        let state = self.row_mut(id)?.state_mut();
        state.downcast_mut().ok_or(AccessError::WrongType)
    }

    /// Another identity's first module of a type.
    ///
    /// # Errors
    /// If the identity is missing or the one running, or has no such module.
    pub fn module_of<M: PredictedModule>(&self, id: IdentityId) -> Result<&M, AccessError> {
        first(self.row(id)?).ok_or(AccessError::NoModule)
    }

    /// Another identity's first module of a type, to change.
    ///
    /// # Errors
    /// If the identity is missing or the one running, or has no such module.
    pub fn module_of_mut<M: PredictedModule>(
        &mut self,
        id: IdentityId,
    ) -> Result<&mut M, AccessError> {
        first_mut(self.row_mut(id)?).ok_or(AccessError::NoModule)
    }

    /// The pose of another identity's transform in the world, through its parents if it is relative.
    ///
    /// # Errors
    /// If the identity is missing or has no transform, or if it or a parent that it hangs from is
    /// the one running.
    pub fn world_pose(&self, id: IdentityId) -> Result<Pose, AccessError> {
        let pose = pose_through_parents(id, |link| match self.row(link) {
            Err(AccessError::Missing) if link != id => Ok(None),
            row => Ok(row?.transform().zip(self.meta(link))),
        });
        pose?.ok_or(AccessError::NoModule)
    }

    /// Spawns an identity. Its `initialize` runs when the current hook returns, and it first
    /// simulates in the next tick.
    #[doc(alias = "Create")]
    pub fn spawn<T: PredictedIdentity>(&self, state: T) -> Spawn<'w> {
        let context = self.context;
        let Some(kind) = context.kind_of::<T>() else {
            let id = IdentityId::END;
            return Spawn { context, id };
        };
        let mut id = context.next_id(self.actor(), kind);
        while RowRef::find(self.tables, id).is_some() {
            id = id.next();
        }
        if !self.is_muted() {
            self.trace(|causes, actor| causes.link_spawn(actor, id));
            self.push(Command::Spawn(PendingSpawn {
                id,
                state: Box::new(state),
                owner: None,
                policy: context.rules.identity(kind).policy,
                parent: None,
                hidden: false,
                drawn_from: None,
            }));
        }
        Spawn { context, id }
    }

    /// Despawns an identity and its descendants. Each gets [`Despawned`](crate::Despawned) first.
    #[doc(alias = "Delete")]
    pub fn despawn(&self, id: IdentityId) {
        self.trace(|causes, actor| causes.link(actor, id));
        self.push(Command::Despawn(id));
    }

    /// Gives an identity to a player, or to none.
    #[doc(alias = "SetOwnership")]
    pub fn set_owner(&self, id: IdentityId, owner: impl Into<Option<PlayerId>>) {
        self.change(id, Change::Owner(owner.into()));
    }

    /// Sets an identity's policy. With `None` it takes its parent's.
    pub fn set_policy(&self, id: IdentityId, policy: impl Into<Option<PredictionPolicy>>) {
        self.change(id, Change::Policy(policy.into()));
    }

    /// Gives an identity a parent, or none. A parent that would form a loop is refused with a
    /// logged error.
    pub fn set_parent(&self, id: IdentityId, parent: impl Into<Option<IdentityId>>) {
        self.change(id, Change::Parent(parent.into()));
    }

    /// Makes every peer show an identity's next state at once, as after a teleport.
    pub fn reset_interpolation_of(&self, id: IdentityId) {
        self.change(id, Change::ResetInterpolation);
    }

    /// Calls the `#[on]` methods for `S` of an identity and its modules.
    pub fn signal<S: Signal>(&self, id: IdentityId, signal: S) {
        self.trace(|causes, actor| causes.link(actor, id));
        self.push(Command::call(Call::signal(signal), id));
    }

    /// Signals every identity, the running one included.
    pub fn broadcast<S: Signal>(&self, signal: S) {
        self.trace(|causes, actor| {
            let (rules, signal) = (&self.context.rules, TypeId::of::<S>());
            let in_modules = rules.modules.iter().any(|it| it.handles(signal));
            let tables = rules.identities.iter().zip(&*self.tables);
            let reached = tables.filter(|(identity, _)| in_modules || identity.handles(signal));
            let ids = reached.flat_map(|(_, table)| table.roster.entries());
            ids.for_each(|(_, id, _)| causes.link(actor, id));
        });
        self.push(Command::Call {
            call: Call::signal(signal),
            at: HookCursor::at(IdentityId(0)),
            end: IdentityId::END,
        });
    }

    /// Sends an event out of the simulation. Replays don't repeat it.
    #[doc(alias = "PredictedEvent")]
    pub fn emit<E: Predicted>(&self, event: E) {
        self.emit_for(Audience::Everyone, event, 0);
    }

    /// Emits an event that only one player gets.
    pub fn emit_to<E: Predicted>(&self, player: PlayerId, event: E) {
        self.emit_for(Audience::Player(player), event, 0);
    }

    /// Emits an event for those who are in a group at the end of this tick.
    pub fn emit_to_group<E: Predicted>(&self, group: PlayerGroup, event: E) {
        self.emit_for(Audience::Group(group), event, 0);
    }

    pub(super) fn emit_if_registered<E: Predicted>(
        &self,
        audience: Audience,
        event: E,
        variant: u32,
    ) {
        if index_of(&self.context.rules.events, &event).is_some() {
            self.emit_for(audience, event, variant);
        }
    }

    fn emit_for<E: Predicted>(&self, audience: Audience, event: E, variant: u32) {
        let Some(kind) = index_of(&self.context.rules.events, &event) else {
            return self.context.fail(Error::unregistered::<E>("event"));
        };
        if !self.is_muted() {
            self.push(Command::Emit(Event {
                tick: self.context.tick,
                emitter: self.actor(),
                kind,
                variant,
                audience,
                value: Arc::new(event),
            }));
        }
    }

    pub(super) fn push(&self, command: Command) {
        self.context.journal().commands.push(command);
        self.pending.set(true);
    }

    fn change(&self, id: IdentityId, change: Change) {
        self.trace(|causes, actor| causes.link(actor, id));
        self.push(Command::Change(id, change));
    }

    #[inline(always)]
    pub(super) fn reborrow(&mut self) -> SimWorld<'_> {
        SimWorld {
            context: self.context,
            tables: self.tables,
            pending: self.pending,
            running: self.running.as_mut().map(|running| Running {
                kind: running.kind,
                index: running.index,
                others: &mut *running.others,
            }),
        }
    }

    #[inline]
    pub(super) fn current(&self) -> Option<RowRef<'_>> {
        let running = self.running.as_ref()?;
        let (table, index) = (&self.tables[running.kind.index()], running.index);
        Some(RowRef { table, index })
    }

    #[inline]
    pub(super) fn actor(&self) -> Option<IdentityId> {
        self.current().map(RowRef::id)
    }

    /// Notes what the running identity depends on, or affects, if causes are tracked.
    #[inline]
    pub(super) fn trace(&self, note: impl FnOnce(&mut Causes, IdentityId)) {
        if let Some(mut causes) = self.context.causes()
            && let Some(actor) = self.actor()
        {
            note(&mut causes, actor);
        }
    }

    /// A softly corrected identity is never replayed, so what it creates could not be taken back.
    fn is_muted(&self) -> bool {
        let soft =
            |row_ref: RowRef<'_>| self.context.mode(row_ref.id(), row_ref.meta()) == Mode::Soft;
        self.current().is_some_and(soft)
    }

    fn meta(&self, id: IdentityId) -> Option<&Meta> {
        self.trace(|causes, actor| causes.link(id, actor));
        RowRef::find(self.tables, id).map(RowRef::meta)
    }

    /// The row at an index of a table, unless it is the running one.
    #[inline]
    pub(super) fn row_at(&self, kind: Kind, index: usize) -> Option<&dyn AnyRow> {
        match &self.running {
            Some(running) if running.kind == kind => {
                (running.index != index).then(|| running.others.row(index))
            }
            _ => Some(self.tables[kind.index()].rows().row(index)),
        }
    }

    pub(super) fn row(&self, id: IdentityId) -> Result<&dyn AnyRow, AccessError> {
        self.trace(|causes, actor| causes.link(id, actor));
        let row_ref = RowRef::find(self.tables, id).ok_or(AccessError::Missing)?;
        self.context.note_read(id, row_ref.meta());
        let row = self.row_at(id.kind(), row_ref.index);
        row.ok_or(AccessError::Running)
    }

    fn row_mut(&mut self, id: IdentityId) -> Result<&mut dyn AnyRow, AccessError> {
        self.trace(|causes, actor| {
            causes.link(id, actor);
            causes.link(actor, id);
        });
        let row_ref = RowRef::find(self.tables, id).ok_or(AccessError::Missing)?;
        let (index, meta) = (row_ref.index, *row_ref.meta());
        let row = match &mut self.running {
            Some(running) if running.kind == id.kind() && running.index == index => {
                return Err(AccessError::Running);
            }
            Some(running) if running.kind == id.kind() => running.others.row_mut(index),
            _ => self.tables[id.kind().index()].row_mut(index),
        };
        self.context.note_write(id, &meta, row, self.pending);
        Ok(row)
    }
}

/// The state of a row whose type is known.
#[inline]
pub(super) fn state_of<T: 'static>(state: &dyn Any) -> &T {
    state.downcast_ref().expect("a kind has one type")
}
