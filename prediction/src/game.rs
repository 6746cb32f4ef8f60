//! The description of a game, from which each peer makes its manager.

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::time::Duration;

use crate::codec::{Data, Predicted, SoftCorrection};
use crate::error::Error;
use crate::ids::Kind;
use crate::server::{Callbacks, Join, Leave};
use crate::settings::{
    ClientLimits, InputDelay, Replay, Replication, Smoothing, check_priority,
    check_soft_correction, within,
};
use crate::stored::{Migration, TypeMigration};
use crate::world::builtin::{PlayerRecord, PlayerViewDelay};
use crate::world::rewind::is_hittable;
use crate::world::{
    DynamicModule, Engine, IdentityType, ModuleType, Plugin, PredictedIdentity, Resources, Rules,
    ServerWorld, Signal, ValueType, VisibleRange, World,
};

/// A game's types, settings, resources and callbacks.
///
/// Every peer builds the same one, usually in one function. Peers whose types or tick rates differ
/// refuse each other. Settings are checked when a manager is made.
#[must_use]
pub struct Game {
    rules: Rules,
    view_resources: Resources,
    callbacks: Callbacks,
    engines: Vec<Result<Box<dyn Engine>, Error>>,
    smoothing: ByType<Smoothing>,
    soft: ByType<SoftCorrection>,
    migrations: Vec<TypeMigration>,
    dropped_types: Vec<String>,
}

/// A setting for all identity types, and exceptions.
#[derive(Default)]
struct ByType<S> {
    all: S,
    exceptions: Vec<(TypeId, S)>,
}

impl<S: Copy> ByType<S> {
    fn get(&self, identity: TypeId) -> S {
        let found = self.exceptions.iter().rfind(|it| it.0 == identity);
        found.map_or(self.all, |it| it.1)
    }
}

/// A game that has passed its checks.
pub(crate) struct CheckedGame {
    pub world: World,
    pub view_resources: Resources,
    pub callbacks: Callbacks,
}

impl Game {
    /// An empty game. Peers must agree on its name.
    pub fn new(name: impl Into<String>) -> Self {
        let rules = Rules {
            name: name.into(),
            identities: vec![IdentityType::of::<PlayerRecord>()],
            ..Rules::default()
        };
        Self {
            rules,
            view_resources: Resources::default(),
            callbacks: Callbacks::default(),
            engines: Vec::new(),
            smoothing: ByType::default(),
            soft: ByType::default(),
            migrations: Vec::new(),
            dropped_types: Vec::new(),
        }
    }

    /// Ticks a second, from 1 to 240. The default is 60.
    pub fn tick_rate(mut self, ticks_per_second: u32) -> Self {
        self.rules.settings.tick_rate = ticks_per_second;
        self
    }

    /// How many times a second the server sends, from 1 to the tick rate, which is the default.
    /// Inputs still go up every tick. Corrections come later, and the relayed view is further behind.
    pub fn send_rate(mut self, per_second: u32) -> Self {
        self.rules.settings.send_rate = Some(per_second);
        self
    }

    /// Registers an identity type that clients are left to work out: one that they predict fully is
    /// sent only so many times a second, from 1 to the tick rate. Whatever a client could not foresee
    /// is still sent at once. It changes nothing in deterministic mode.
    pub fn refresh_rate_for<T: PredictedIdentity>(self, per_second: u32) -> Self {
        self.with_type::<T>(|it| it.refresh_rate = Some(per_second))
    }

    /// The most payload that each client gets, in bytes a second, from 500. What does not fit waits
    /// its turn by [priority](Self::priority_for). By default only the link limits it.
    pub fn bandwidth(mut self, bytes_per_second: u32) -> Self {
        self.rules.settings.bandwidth = Some(bytes_per_second);
        self
    }

    /// Registers an identity type with a priority, from 0.01 to 100. When not everything can be sent,
    /// twice the priority gets twice the turns. The default is 1.
    pub fn priority_for<T: PredictedIdentity>(self, priority: f32) -> Self {
        self.with_type::<T>(|it| it.priority = priority)
    }

    fn with_type<T: PredictedIdentity>(mut self, change: impl FnOnce(&mut IdentityType)) -> Self {
        self = self.identity::<T>();
        if let Some(kind) = self.rules.kind_of::<T>() {
            change(&mut self.rules.identities[kind.index()]);
        }
        self
    }

    /// The seed of [`Sim::random`](crate::SimWorld::random). Clients get the server's. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.rules.settings.seed = seed;
        self
    }

    /// Whether the server sends state or inputs. Nothing else in a game changes with it.
    pub fn replication(mut self, replication: Replication) -> Self {
        self.rules.settings.replication = replication;
        self
    }

    /// When clients replay.
    pub fn replay(mut self, replay: Replay) -> Self {
        self.rules.settings.replay = replay;
        self
    }

    /// How far a client predicts beyond the newest server frame before it waits, from 0.1 to 4 s.
    /// It must exceed the worst round trip that is to be playable. The default is 1.5 s.
    pub fn max_prediction(mut self, time: Duration) -> Self {
        self.rules.settings.max_prediction = time;
        self
    }

    /// How long the last input stands in for missing ones, up to 1 s. The default is 0.25 s.
    pub fn input_repeat(mut self, time: Duration) -> Self {
        self.rules.settings.input_repeat = time;
        self
    }

    /// Makes the local player's inputs take effect so many ticks later, up to 32. A client then
    /// predicts that many ticks fewer, down to one, so its replays are shorter. The default is 0.
    pub fn input_delay(mut self, ticks: u32) -> Self {
        self.rules.settings.input_delay = InputDelay::Fixed(ticks);
        self
    }

    /// In place of a fixed [`input_delay`](Self::input_delay), one that follows each client's round
    /// trip, up to `max_ticks`. A host's player has none.
    pub fn automatic_input_delay(mut self, max_ticks: u32) -> Self {
        self.rules.settings.input_delay = InputDelay::Automatic(max_ticks);
        self
    }

    /// How long a peer may be silent before it is dropped, from 0.5 to 120 s and at least 8 ticks. The
    /// default is 10 s.
    pub fn timeout(mut self, time: Duration) -> Self {
        self.rules.settings.timeout = time;
        self
    }

    /// How many players may be in the game, a host's own included, up to 4,096. The default is 128.
    pub fn max_players(mut self, players: usize) -> Self {
        self.rules.settings.max_players = players;
        self
    }

    /// How many identities may exist at once, up to 1,000,000. The default is 100,000.
    pub fn max_identities(mut self, identities: usize) -> Self {
        self.rules.settings.max_identities = identities;
        self
    }

    /// How many packets a client gets in one tick, from 2 to 64. What does not fit waits its turn.
    /// The default is 32.
    pub fn max_packets_per_tick(mut self, packets: usize) -> Self {
        self.rules.settings.max_packets_per_tick = packets;
        self
    }

    /// How much one client may ask of the server.
    pub fn client_limits(mut self, limits: ClientLimits) -> Self {
        self.rules.settings.limits = limits;
        self
    }

    /// Registers an identity type that players see only when it is near: from when it comes within
    /// `show` metres until it is beyond `hide`. It must have a transform.
    ///
    /// A player looks from the identities that they own and that take an input or, if none of those
    /// has a transform, from all that they own. [`set_viewpoint`](ServerWorld::set_viewpoint) changes that.
    pub fn visible_within<T: PredictedIdentity>(self, show: f32, hide: f32) -> Self {
        self.with_type::<T>(|it| it.visible_range = Some(VisibleRange { show, hide }))
    }

    /// How far a shot may be rewound among the identities that the shooter predicts, up to 1 s. The
    /// default is 0.15 s. Relayed ones get this on top of the shooter's round trip and input margin.
    #[doc(alias = "maxLagCompensationSeconds")]
    pub fn max_lag_compensation(mut self, time: Duration) -> Self {
        self.rules.settings.max_lag_compensation = time;
        self
    }

    /// How far a shot may be rewound among relayed identities, whatever the round trip, up to 2 s.
    /// The default is 0.6 s.
    pub fn max_relayed_lag_compensation(mut self, time: Duration) -> Self {
        self.rules.settings.max_relayed_lag_compensation = time;
        self
    }

    /// Whether clients are told how far the server rewinds for each player, to predict other
    /// players' shots with. Without it they estimate. The default is on.
    #[doc(alias = "forwardViewOffsets")]
    pub fn forward_view_offsets(mut self, forward: bool) -> Self {
        self.rules.settings.forward_view_offsets = forward;
        self
    }

    /// Makes the server keep this much of its past, from 0.1 to 30 s, for
    /// [`send_kill_cam`](ServerWorld::send_kill_cam). That is a copy of the world for each tick.
    pub fn kill_cam(mut self, length: Duration) -> Self {
        self.rules.settings.kill_cam = Some(length);
        self
    }

    /// How the view hides the jumps of rollbacks.
    #[doc(alias = "interpolationSettings")]
    pub fn smoothing(mut self, smoothing: Smoothing) -> Self {
        self.smoothing.all = smoothing;
        self
    }

    /// [`smoothing`](Self::smoothing) for one type of identity.
    pub fn smoothing_for<T: PredictedIdentity>(mut self, smoothing: Smoothing) -> Self {
        self.smoothing
            .exceptions
            .push((TypeId::of::<T>(), smoothing));
        self
    }

    /// How clients steer the identities that they correct softly.
    pub fn soft_correction(mut self, settings: SoftCorrection) -> Self {
        self.soft.all = settings;
        self
    }

    /// [`soft_correction`](Self::soft_correction) for one type of identity.
    pub fn soft_correction_for<T: PredictedIdentity>(mut self, settings: SoftCorrection) -> Self {
        self.soft.exceptions.push((TypeId::of::<T>(), settings));
        self
    }

    /// Adds a plugin, such as physics, in place of any other of its type.
    pub fn plugin(mut self, plugin: impl Plugin) -> Self {
        let type_of = |engine: &Result<Box<dyn Engine>, Error>| {
            engine.as_deref().ok().map(|it| (it as &dyn Any).type_id())
        };
        let engine = plugin.__engine();
        self.engines
            .retain(|old| old.is_err() || type_of(old) != type_of(&engine));
        self.engines.push(engine);
        self
    }

    /// Adds a read-only value for simulation hooks. Every peer must have an equal one.
    pub fn resource<R: Send + Sync + 'static>(mut self, resource: R) -> Self {
        self.rules.resources.insert(resource);
        self
    }

    /// Adds a value that view hooks may change. The simulation can't see it.
    pub fn view_resource<R: Send + Sync + 'static>(mut self, resource: R) -> Self {
        self.view_resources.insert(resource);
        self
    }

    /// Registers an identity type. Types run in the order of their first registration.
    pub fn identity<T: PredictedIdentity>(mut self) -> Self {
        if self.rules.kind_of::<T>().is_none() {
            self.rules.identities.push(IdentityType::of::<T>());
        }
        self
    }

    /// Registers a module type for [`Sim::add_module`](crate::Sim::add_module).
    pub fn dynamic_module<M: DynamicModule>(mut self) -> Self {
        let modules = &mut self.rules.modules;
        if modules.iter().all(|it| it.type_id != TypeId::of::<M>()) {
            modules.push(ModuleType::of::<M>());
        }
        self
    }

    /// Registers an event type for [`emit`](crate::SimWorld::emit).
    pub fn event<E: Predicted>(mut self) -> Self {
        ValueType::register::<E>(&mut self.rules.events);
        self
    }

    /// Registers a signal type that clients may [`send`](crate::PredictionManager::send).
    pub fn message<M: Predicted + Signal>(mut self) -> Self {
        ValueType::register::<M>(&mut self.rules.messages);
        self
    }

    /// Registers a type that the server may [send to players](crate::PredictionManager::send_to),
    /// outside the simulation.
    pub fn server_message<M: Predicted>(mut self) -> Self {
        ValueType::register::<M>(&mut self.rules.server_messages);
        self
    }

    /// Registers a type that players may [send to the server](crate::PredictionManager::send_to_server),
    /// outside the simulation.
    pub fn client_message<M: Predicted>(mut self) -> Self {
        ValueType::register::<M>(&mut self.rules.client_messages);
        self
    }

    /// Says how a type was in the saves and recordings of the game's earlier versions.
    pub fn migrate<T: Data>(mut self, migration: Migration<T>) -> Self {
        self.migrations.push(migration.0);
        self
    }

    /// Lets saves and recordings open without the identities, dynamic modules or events of a type that
    /// the game no longer has. Their children stay, with no parent, and ids of them name nothing.
    pub fn drop_type(mut self, name: impl Into<String>) -> Self {
        self.dropped_types.push(name.into());
        self
    }

    /// Adds a callback that runs once on the server, before the first tick.
    pub fn on_start(
        mut self,
        callback: impl FnOnce(&mut ServerWorld<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.callbacks.start.push(Box::new(callback));
        self
    }

    /// Adds a callback that runs on the server when a player asks to join, a host's own too.
    pub fn on_join(
        mut self,
        callback: impl FnMut(&mut ServerWorld<'_>, &mut Join) + Send + Sync + 'static,
    ) -> Self {
        self.callbacks.join.push(Box::new(callback));
        self
    }

    /// Adds a callback that runs on the server when a player has left, before what the player owns
    /// is despawned.
    pub fn on_leave(
        mut self,
        callback: impl FnMut(&mut ServerWorld<'_>, &mut Leave) + Send + Sync + 'static,
    ) -> Self {
        self.callbacks.leave.push(Box::new(callback));
        self
    }

    pub(crate) fn check(mut self) -> Result<CheckedGame, Error> {
        self.rules.settings.check()?;
        let counts = [
            ("identity", self.rules.identities.len()),
            ("dynamic_module", self.rules.modules.len()),
        ];
        if let Some((method, _)) = counts.iter().find(|(_, count)| *count > Kind::LIMIT) {
            let problem = format!("takes fewer than {} types: merge some", Kind::LIMIT);
            return Err(Error::setting(method, problem));
        }
        self.rules.modules.iter().try_for_each(ModuleType::check)?;
        self.rules.check_private_fields()?;
        self.rules.rewinds = self
            .rules
            .kinds()
            .any(|kind| is_hittable(&self.rules, kind));
        if self.rules.rewinds {
            self.rules.identities[Kind::PLAYERS.index()] = IdentityType::of::<PlayerViewDelay>();
        }
        for identity in &mut self.rules.identities {
            identity.smoothing = self.smoothing.get(identity.type_id);
            identity.soft = self.soft.get(identity.type_id);
            identity.smoothing.check()?;
            check_soft_correction(&identity.soft)?;
            let named = |error: Error| error.for_type(identity.name);
            check_priority("priority_for", identity.priority).map_err(named)?;
            if let Some(rate) = identity.refresh_rate {
                within("refresh_rate_for", rate, 1, self.rules.settings.tick_rate)
                    .map_err(named)?;
            }
            identity.check(self.rules.settings.replication)?;
        }
        let engines = self.engines.into_iter().collect::<Result<Vec<_>, _>>()?;
        if self.rules.is_deterministic() {
            for engine in &engines {
                self.rules.plugins.push(engine.portable()?.version());
            }
        }
        let settings = engines.iter().flat_map(|it| it.describe());
        self.rules.plugins.extend(settings);
        for (module, ground) in engines.iter().flat_map(|it| it.riders()) {
            let types = self.rules.identities.iter_mut();
            let riders = types.filter(|it| it.static_module(module).is_some());
            riders.for_each(|it| it.ground = Some(ground));
        }
        let is_used = |module| {
            self.rules
                .kinds()
                .any(|kind| self.rules.may_hold(kind, module))
        };
        let ties = engines.iter().flat_map(|it| it.ties());
        self.rules.ties = ties.filter(|it| is_used(it.0)).collect();
        let mut stored = self.rules.stored_types();
        stored.add_migrations(self.migrations, self.dropped_types)?;
        self.rules.stored = Arc::new(stored);
        let mut world = World::new(Arc::new(self.rules));
        world.context.engines = engines;
        Ok(CheckedGame {
            world,
            view_resources: self.view_resources,
            callbacks: self.callbacks,
        })
    }
}
