//! Everything about a game that stays fixed while it runs.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::any_value::{AnyValue, ValueType};
use super::builtin::PredictedTransform;
use super::dynamic_modules::AnyModule;
use super::engine::{FindGround, FindTie};
use super::hooks::{DynamicModule, Hooks, IdentityGlue, PredictedIdentity, PredictedModule};
use super::input_queue::{AnyInputs, Inputs};
use super::policy::PredictionPolicy;
use super::resources::Resources;
use super::row::Row;
use super::rows::Rows;
use super::table::Table;
use super::tree::{ModuleField, Visit};
use crate::codec::{PrivateField, Schema, SoftCorrection};
use crate::error::Error;
use crate::ids::Kind;
use crate::settings::{Replication, Settings, Smoothing};
use crate::stored::{GameTypes, StoredType};

/// A static module, as its holder's type declares it.
#[derive(Clone, Copy)]
pub(crate) struct StaticModule {
    pub type_id: TypeId,
    pub name: &'static str,
    /// The identity's field that holds it, directly or not.
    pub field: &'static str,
    pub handles: fn(TypeId) -> bool,
}

#[derive(Default)]
struct StaticModuleFinder {
    found: Vec<StaticModule>,
    field: &'static str,
    depth: usize,
}

impl Visit<'_> for StaticModuleFinder {
    fn enter(&mut self, name: &'static str) {
        if self.depth == 0 {
            self.field = name;
        }
    }

    fn module<M: PredictedModule>(&mut self, module: &M) {
        self.depth += 1;
        module.visit(self);
        self.depth -= 1;
        self.found.push(StaticModule {
            type_id: TypeId::of::<M>(),
            name: M::NAME,
            field: self.field,
            handles: M::handles,
        });
    }
}

/// In metres.
#[derive(Clone, Copy)]
pub(crate) struct VisibleRange {
    pub show: f32,
    pub hide: f32,
}

pub(crate) struct IdentityType {
    pub type_id: TypeId,
    pub name: &'static str,
    /// Its own hooks and those of its static modules.
    pub hooks: Hooks,
    pub policy: Option<PredictionPolicy>,
    /// In run order.
    pub statics: Vec<StaticModule>,
    pub has_input: bool,
    pub has_transform: bool,
    /// If it can ride on another identity.
    pub ground: Option<FindGround>,
    pub visible_range: Option<VisibleRange>,
    pub refresh_rate: Option<u32>,
    pub priority: f32,
    pub smoothing: Smoothing,
    pub soft: SoftCorrection,
    handles: fn(TypeId) -> bool,
    new_rows: fn() -> Box<dyn Rows>,
    pub new_inputs: fn() -> Box<dyn AnyInputs>,
    pub private: Vec<PrivateField>,
    pub private_in_input: Vec<PrivateField>,
    /// Its state and its input.
    stored: [StoredType; 2],
    pub schema: Vec<String>,
}

impl IdentityType {
    pub fn of<T: PredictedIdentity>() -> Self {
        let mut statics = StaticModuleFinder::default();
        T::blank().visit(&mut statics);
        let mut schema = Schema::of::<T>();
        if Row::<T>::HAS_INPUT {
            let input = Schema::of::<T::Input>();
            schema.extend(input.iter().map(|line| format!("input {line}")));
        }
        Self {
            type_id: TypeId::of::<T>(),
            name: T::NAME,
            hooks: Row::<T>::HOOKS,
            policy: T::DECLARES_POLICY.then_some(T::POLICY),
            statics: statics.found,
            has_input: Row::<T>::HAS_INPUT,
            has_transform: PredictedTransform::within(&T::blank()).is_some(),
            ground: None,
            visible_range: None,
            refresh_rate: None,
            priority: 1.0,
            smoothing: Smoothing::default(),
            soft: SoftCorrection::default(),
            handles: <T as IdentityGlue>::handles,
            new_rows: || Box::new(Vec::<Row<T>>::new()),
            new_inputs: || Box::new(Inputs::<T::Input>::default()),
            private: Schema::private_fields::<T>(),
            private_in_input: Schema::private_fields::<T::Input>(),
            stored: [StoredType::of::<T>(), StoredType::of::<T::Input>()],
            schema,
        }
    }

    pub fn check(&self, replication: Replication) -> Result<(), Error> {
        let (name, transform) = (self.name, TypeId::of::<PredictedTransform>());
        let mut transforms = self.statics.iter().filter(|it| it.type_id == transform);
        if let Some(StaticModule { field, .. }) = transforms.nth(1) {
            let problem = format!(
                "refuses this type: `{name}` has a second transform in `{field}`: keep one, and note that a body holds its own"
            );
            return Err(Error::setting("identity", problem));
        }
        let Some(VisibleRange { show, hide }) = self.visible_range else {
            return Ok(());
        };
        let problem = match replication {
            Replication::Deterministic => return Err(Error::no_hiding("visible_within")),
            _ if !self.has_transform => format!("needs `{name}` to have a transform or a body"),
            _ if show >= 0.0 && hide >= show => return Ok(()),
            _ => format!("needs 0 <= show <= hide, not {show} and {hide}"),
        };
        Err(Error::setting("visible_within", problem))
    }

    /// Whether the identity or one of its static modules has a handler for the signal.
    pub fn handles(&self, signal: TypeId) -> bool {
        (self.handles)(signal) || self.statics.iter().any(|module| (module.handles)(signal))
    }

    pub fn static_module(&self, module: TypeId) -> Option<&StaticModule> {
        self.statics.iter().find(|held| held.type_id == module)
    }
}

pub(crate) struct ModuleType {
    pub type_id: TypeId,
    pub name: &'static str,
    pub hooks: Hooks,
    /// The modules inside it, and itself.
    tree: Vec<StaticModule>,
    pub construct: fn() -> Box<dyn AnyModule>,
    stored: StoredType,
    pub private: Vec<PrivateField>,
    pub schema: Vec<String>,
}

impl ModuleType {
    pub fn check(&self) -> Result<(), Error> {
        let transform = TypeId::of::<PredictedTransform>();
        if self.tree.iter().all(|it| it.type_id != transform) {
            return Ok(());
        }
        let problem = format!(
            "refuses this type: `{}` holds a transform or a body: make that a field of the identity, or spawn a child",
            self.name
        );
        Err(Error::setting("dynamic_module", problem))
    }

    pub fn handles(&self, signal: TypeId) -> bool {
        self.tree.iter().any(|module| (module.handles)(signal))
    }

    pub fn of<M: DynamicModule>() -> Self {
        let mut statics = StaticModuleFinder::default();
        statics.module(&M::__construct());
        Self {
            type_id: TypeId::of::<M>(),
            name: M::NAME,
            hooks: M::TREE_HOOKS,
            tree: statics.found,
            construct: || Box::new(M::__construct()),
            stored: StoredType::of::<M>(),
            private: Schema::private_fields::<M>(),
            schema: Schema::of::<M>(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Rules {
    pub name: String,
    pub settings: Settings,
    pub identities: Vec<IdentityType>,
    pub modules: Vec<ModuleType>,
    pub events: Vec<ValueType>,
    /// From a client to one of its identities.
    pub messages: Vec<ValueType>,
    pub server_messages: Vec<ValueType>,
    pub client_messages: Vec<ValueType>,
    pub has_private_fields: bool,
    pub resources: Resources,
    /// Whether any identity can be hit in the past.
    pub rewinds: bool,
    /// Of the joint modules that the game uses.
    pub ties: Vec<(TypeId, FindTie)>,
    /// The settings of the plugins, a line each.
    pub plugins: Vec<String>,
    /// For saves and recordings.
    pub stored: Arc<GameTypes>,
}

impl Rules {
    #[inline]
    pub fn is_deterministic(&self) -> bool {
        self.settings.replication == Replication::Deterministic
    }

    pub fn kind_of<T: 'static>(&self) -> Option<Kind> {
        let wanted = TypeId::of::<T>();
        let index = self.identities.iter().position(|it| it.type_id == wanted)?;
        Some(Kind(index as u16))
    }

    /// The types of events and messages, by what they are.
    pub fn value_types(&self) -> [(&'static str, &[ValueType]); 4] {
        [
            ("event", &self.events),
            ("message", &self.messages),
            ("server message", &self.server_messages),
            ("client message", &self.client_messages),
        ]
    }

    pub fn kinds(&self) -> impl Iterator<Item = Kind> + use<> {
        (0..self.identities.len() as u16).map(Kind)
    }

    pub fn identity(&self, kind: Kind) -> &IdentityType {
        &self.identities[kind.index()]
    }

    /// The most ticks between two refreshes, unless the kind is in every server frame.
    pub fn refresh_period(&self, kind: Kind) -> Option<u64> {
        let period = u64::from(self.settings.tick_rate / self.identity(kind).refresh_rate?);
        let skips = !self.is_deterministic() && period > self.settings.sends().interval();
        skips.then_some(period)
    }

    /// Whether clients are left to work out any kind.
    pub fn has_refresh_periods(&self) -> bool {
        self.kinds().any(|kind| self.refresh_period(kind).is_some())
    }

    /// How many identities of a kind there can be.
    pub fn max_count(&self, kind: Kind) -> usize {
        match kind {
            Kind::PLAYERS => Settings::MAX_PLAYERS,
            _ => self.settings.max_identities,
        }
    }

    /// Whether an identity of this kind can have a module of this type, however nested.
    pub fn may_hold(&self, kind: Kind, wanted: TypeId) -> bool {
        self.identity(kind).static_module(wanted).is_some()
            || self
                .modules
                .iter()
                .any(|it| it.tree.iter().any(|held| held.type_id == wanted))
    }

    /// Whether an identity of this kind can have derived fields, in its dynamic modules too.
    #[inline]
    pub fn derives(&self, kind: Kind) -> bool {
        self.identity(kind).hooks.has(Hooks::DERIVE) || self.modules_have(Hooks::DERIVE)
    }

    /// Whether any dynamic module type has one of these hooks.
    pub fn modules_have(&self, hooks: Hooks) -> bool {
        self.modules.iter().any(|module| module.hooks.has(hooks))
    }

    pub fn stored_types(&self) -> GameTypes {
        let registries = [
            self.identities.iter().map(|it| it.stored[0]).collect(),
            self.modules.iter().map(|it| it.stored).collect(),
            self.events.iter().map(|it| it.stored).collect(),
        ];
        let inputs = self.identities.iter().map(|it| it.stored[1]);
        GameTypes::new((&self.name, self.settings.tick_rate), registries, inputs)
    }

    pub fn empty_tables(&self) -> Vec<Table> {
        let table = |identity: &IdentityType| Table::new((identity.new_rows)());
        self.identities.iter().map(table).collect()
    }
}

/// The place of a value's type among the registered ones.
pub(crate) fn index_of(types: &[ValueType], value: &dyn AnyValue) -> Option<usize> {
    let wanted = (value as &dyn Any).type_id();
    types.iter().position(|known| known.type_id == wanted)
}
