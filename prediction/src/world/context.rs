//! What all hooks of a tick share.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::causes::Causes;
use super::command::Command;
use super::engine::Engine;
use super::groups::Groups;
use super::level::Level;
use super::pauses::Pauses;
use super::policy::{Mode, PredictionPolicy};
use super::random::{Random, hash};
use super::rewind::{PoseTracks, ViewDelays};
use super::roster::Meta;
use super::row::AnyRow;
use super::rules::Rules;
use super::sim_world::SimWorld;
use super::table::Table;
use crate::error::Error;
use crate::ids::{IdentityId, Kind, PlayerId, Tick};

/// What hooks record through a shared reference.
#[derive(Default)]
pub(crate) struct Journal {
    pub commands: Vec<Command>,
    /// Rows to put back when the hook returns, since writes to them are dropped.
    pub undo: Vec<(IdentityId, Box<dyn AnyRow>)>,
    /// Identities to derive anew when the hook returns, since it may have changed them.
    pub to_derive: Vec<IdentityId>,
    /// Identities with disposed modules to clear away.
    pub with_disposed_modules: Vec<IdentityId>,
    /// The newest tick in which the prediction read each relayed identity. A type's first id
    /// stands for all of that type.
    reads: BTreeMap<IdentityId, Tick>,
    /// On a server with kill-cams: whose view of which tick the game has asked for.
    pub rewound: BTreeSet<(PlayerId, Tick)>,
    /// The first mistake since the last update.
    pub error: Option<Error>,
    pub counts: HashMap<(Option<IdentityId>, Counted, bool), u32>,
}

impl Journal {
    /// Whether a hook has left anything that must be done before the next one runs.
    pub fn has_work(&self) -> bool {
        !(self.commands.is_empty() && self.undo.is_empty() && self.to_derive.is_empty())
    }
}

/// What an identity numbers within a tick. Each has its own count, so none shifts another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Counted {
    Spawns(Kind),
    Modules(usize),
    Draws,
}

pub(crate) struct Context {
    pub rules: Arc<Rules>,
    /// The tick being simulated or, between ticks, the next one.
    pub tick: Tick,
    /// That tick as the game counts it. Hooks ask too often to search the pauses each time.
    game_tick: u64,
    pub delta: f32,
    pub seed: u64,
    pub repeat_ticks: u8,
    /// The local player, on a client alone.
    pub client: Option<PlayerId>,
    pub replaying: bool,
    /// Whether the running code is code that clients don't run.
    pub server_only: bool,
    /// Spawned in this tick.
    pub spawned: BTreeSet<IdentityId>,
    /// Being despawned.
    pub despawning: BTreeSet<IdentityId>,
    /// The softly corrected identities that the current replay leaves alone. Sorted.
    pub not_replayed: Vec<IdentityId>,
    pub pauses: Pauses,
    pub groups: Groups,
    pub level: Level,
    /// Set on a client while it lacks any of the server's assets. It then predicts nothing.
    pub lacks_assets: bool,
    pub view_delays: ViewDelays,
    pub pose_tracks: PoseTracks,
    pub engines: Vec<Box<dyn Engine>>,
    /// On a server that leaves some identities to its clients.
    causes: Option<Mutex<Causes>>,
    journal: Mutex<Journal>,
}

impl Context {
    pub fn new(rules: Arc<Rules>) -> Self {
        let settings = &rules.settings;
        Self {
            tick: Tick(0),
            game_tick: 0,
            delta: 1.0 / settings.tick_rate as f32,
            seed: settings.seed,
            repeat_ticks: settings.ticks(settings.input_repeat) as u8,
            client: None,
            replaying: false,
            server_only: false,
            spawned: BTreeSet::new(),
            despawning: BTreeSet::new(),
            not_replayed: Vec::new(),
            pauses: Pauses::default(),
            groups: Groups::default(),
            level: Level::default(),
            lacks_assets: false,
            view_delays: ViewDelays::new(settings),
            pose_tracks: PoseTracks::default(),
            engines: Vec::new(),
            causes: None,
            journal: Mutex::default(),
            rules,
        }
    }

    pub fn set_tick(&mut self, tick: Tick) {
        (self.tick, self.game_tick) = (tick, self.pauses.game_tick(tick));
    }

    pub fn change_pauses<R>(&mut self, change: impl FnOnce(&mut Pauses) -> R) -> R {
        let result = change(&mut self.pauses);
        self.set_tick(self.tick);
        result
    }

    #[inline]
    pub fn game_tick(&self) -> u64 {
        debug_assert_eq!(self.game_tick, self.pauses.game_tick(self.tick));
        self.game_tick
    }

    /// Whether `tick` is in a pause.
    #[inline]
    pub fn is_paused(&self) -> bool {
        self.pauses.includes(self.tick)
    }

    pub fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn journal_mut(&mut self) -> &mut Journal {
        let journal = self.journal.get_mut();
        journal.unwrap_or_else(PoisonError::into_inner)
    }

    pub fn track_causes(&mut self) {
        let causes = Causes::new(
            self.rules.identities.len(),
            self.rules.settings.baseline_window(),
        );
        self.causes = Some(Mutex::new(causes));
    }

    /// None during server-only code, whose effects are found by comparing states.
    #[inline]
    pub fn causes(&self) -> Option<MutexGuard<'_, Causes>> {
        let causes = self.causes.as_ref().filter(|_| !self.server_only)?;
        Some(causes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Notes that an identity has come or gone, or has this new roster entry.
    pub fn note_roster_change(&self, id: IdentityId, meta: &Meta) {
        if let Some(mut causes) = self.causes() {
            if meta.policy != PredictionPolicy::FullPrediction {
                causes.touch(id);
            }
            causes.note_roster_change(id);
        }
    }

    /// Keeps a mistake for the caller of `update`.
    pub fn fail(&self, error: Error) {
        self.journal().error.get_or_insert(error);
    }

    pub fn kind_of<T: 'static>(&self) -> Option<Kind> {
        let kind = self.rules.kind_of::<T>();
        if kind.is_none() {
            self.fail(Error::unregistered::<T>("identity"));
        }
        kind
    }

    /// Whether this tick has spawned an identity of a kind.
    pub fn has_spawned(&self, kind: Kind) -> bool {
        let first = self.spawned.range(kind.first_id()..).next();
        first.is_some_and(|id| id.kind() == kind)
    }

    /// What the simulation does with an identity.
    #[inline]
    pub fn mode(&self, id: IdentityId, meta: &Meta) -> Mode {
        meta.mode(
            self.predicting_player(),
            self.rules.identity(id.kind()).has_transform,
        )
    }

    /// The local player, if this peer simulates only what the policies give that player.
    #[inline]
    pub fn predicting_player(&self) -> Option<PlayerId> {
        self.client.filter(|_| !self.rules.is_deterministic())
    }

    /// Whether an identity is shown on the relayed timeline.
    #[inline]
    pub fn shows_relayed(&self, id: IdentityId, meta: &Meta) -> bool {
        meta.mode(self.client, self.rules.identity(id.kind()).has_transform) == Mode::Relayed
    }

    /// Whether this peer runs no hook of the identity now, and drops writes to it.
    #[inline]
    pub fn is_frozen(&self, id: IdentityId, meta: &Meta) -> bool {
        match self.mode(id, meta) {
            Mode::Predicted => false,
            Mode::Relayed => true,
            Mode::Soft => self.not_replayed.binary_search(&id).is_ok(),
        }
    }

    /// Notes that the prediction now depends on this identity.
    #[inline]
    pub fn note_read(&self, id: IdentityId, meta: &Meta) {
        if self.mode(id, meta) == Mode::Relayed {
            self.record_read(id);
        }
    }

    pub fn note_read_of_all(&self, kind: Kind) {
        if self.predicting_player().is_some() {
            self.record_read(kind.first_id());
        }
    }

    fn record_read(&self, id: IdentityId) {
        let mut journal = self.journal();
        let newest = journal.reads.entry(id).or_insert(self.tick);
        *newest = self.tick.max(*newest);
    }

    /// Whether the prediction of a tick after `tick` read a relayed identity.
    pub fn has_read_since(&self, id: IdentityId, tick: Tick) -> bool {
        let journal = self.journal();
        let read = |id| journal.reads.get(&id).is_some_and(|at| *at > tick);
        read(id) || read(id.kind().first_id())
    }

    pub fn forget_reads_before(&mut self, tick: Tick) {
        self.journal_mut().reads.retain(|_, at| *at > tick);
    }

    pub fn forget_reads_after(&mut self, tick: Tick) {
        let reads = self.journal_mut().reads.values_mut();
        reads.for_each(|at| *at = tick.min(*at));
    }

    /// Notes a read, and arranges that a write to a frozen identity is undone, and that any other
    /// reaches the derived fields.
    #[inline]
    pub fn note_write(&self, id: IdentityId, meta: &Meta, row: &dyn AnyRow, pending: &Cell<bool>) {
        if self.is_frozen(id, meta) {
            self.note_read(id, meta);
            let copy = row.boxed();
            self.journal().undo.push((id, copy));
            pending.set(true);
        } else if self.rules.derives(id.kind()) {
            self.journal().to_derive.push(id);
            pending.set(true);
        }
    }

    /// How many of these `actor` has had in this tick, before this one.
    pub fn count(&self, actor: Option<IdentityId>, what: Counted) -> u32 {
        let mut journal = self.journal();
        let key = (actor, what, self.server_only);
        let count = journal.counts.entry(key).or_default();
        *count += 1;
        *count - 1
    }

    pub fn reset_counts(&mut self) {
        self.journal_mut().counts.clear();
    }

    fn key(&self, actor: Option<IdentityId>) -> [u64; 3] {
        let actor = actor.unwrap_or(IdentityId::END);
        [actor.0, self.tick.0, u64::from(self.server_only)]
    }

    pub fn random(&self, actor: Option<IdentityId>) -> Random {
        let draw = self.count(actor, Counted::Draws);
        let words = self.key(actor).into_iter();
        Random::from_seed(hash(words.chain([self.seed, draw.into()])))
    }

    /// One spawner's ids are consecutive, so they run in spawn order and are cheap to send.
    pub fn next_id(&self, spawner: Option<IdentityId>, kind: Kind) -> IdentityId {
        let count = self.count(spawner, Counted::Spawns(kind));
        let first = hash(self.key(spawner)) >> 31;
        IdentityId::new(kind, self.tick, first + u64::from(count))
    }
}

impl<'w> SimWorld<'w> {
    pub(crate) fn players_table(&self) -> (&'w Context, &Table) {
        (self.context, &self.tables[Kind::PLAYERS.index()])
    }
}
