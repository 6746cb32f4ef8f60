//! The context of a simulation hook.

use std::any::{Any, TypeId, type_name};
use std::ops::{Deref, DerefMut};

use super::any_value::Audience;
use super::command::{Call, Command};
use super::context::Counted;
use super::derived::derive_module;
use super::dynamic_modules::{MAX_MODULES, ModuleList};
use super::hooks::{DynamicModule, PredictedIdentity, PredictedModule};
use super::iter::{IdentityMut, IdentityRef};
use super::row::{first, first_mut};
use super::row_ref::RowRef;
use super::rules::IdentityType;
use super::sim_world::SimWorld;
use super::tree::Search;
use crate::codec::{Input, Privacy};
use crate::error::Error;
use crate::ids::{IdentityId, ModuleId, PlayerId};

/// Whose hook is running.
#[derive(Clone, Copy)]
pub(super) enum Holder {
    Identity,
    /// The name of its type, and who gets the field that it is in.
    Static(&'static str, Option<Privacy>),
    Dynamic(ModuleId),
}

/// What a simulation hook can reach: its identity, that identity's modules and, through
/// [`SimWorld`], the rest of the world.
///
/// It is the same on the server and on clients, so that both run the same code.
pub struct Sim<'w> {
    pub(super) world: SimWorld<'w>,
    pub(super) statics: &'w mut dyn Search,
    pub(super) modules: &'w mut ModuleList,
    pub(super) input: &'w dyn Any,
    pub(super) holder: Holder,
}

/// One line of [`Sim::module_list`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModuleInfo {
    /// The name of the module's type.
    pub name: &'static str,
    /// `None` for a static module.
    pub id: Option<ModuleId>,
}

impl<'w> Sim<'w> {
    /// The id of the running identity.
    #[must_use]
    #[inline]
    pub fn id(&self) -> IdentityId {
        self.entry().id()
    }

    /// The owner of the running identity.
    #[must_use]
    #[inline]
    pub fn owner(&self) -> Option<PlayerId> {
        self.entry().meta().owner
    }

    /// The players who get the state of the running module.
    pub(super) fn audience(&self) -> Audience {
        match (self.holder, self.owner()) {
            (Holder::Static(_, Some(Privacy::OwnerOnly)), Some(owner)) => Audience::Player(owner),
            (Holder::Static(_, Some(_)), _) => Audience::Nobody,
            _ => Audience::Everyone,
        }
    }

    /// The parent of the running identity.
    #[must_use]
    pub fn parent(&self) -> Option<IdentityId> {
        self.entry().meta().parent
    }

    /// The running identity's input, if it is of this type. Before a tick takes its inputs, as in
    /// `server_simulate`, that of the tick before.
    #[must_use]
    pub fn input<I: Input>(&self) -> Option<&'w I> {
        self.input.downcast_ref()
    }

    /// Makes every peer show this identity's next state at once, as after a teleport.
    #[doc(alias = "ResetInterpolation")]
    pub fn reset_interpolation(&self) {
        self.reset_interpolation_of(self.id());
    }

    /// The other identities of a type, in run order.
    pub fn others<T: PredictedIdentity>(&self) -> impl Iterator<Item = IdentityRef<'_, T>> {
        self.world.each()
    }

    /// The other identities of a type, to change.
    pub fn others_mut<T: PredictedIdentity>(&mut self) -> impl Iterator<Item = IdentityMut<'_, T>> {
        self.world.each_mut()
    }

    /// This identity's first module of a type, static ones first. A module finds neither itself,
    /// nor what it holds or is held by.
    ///
    /// # Panics
    /// If an identity's own hook asks for a static module, which it has in `self`.
    #[must_use]
    #[track_caller]
    #[doc(alias = "TryGetModule")]
    pub fn module<M: PredictedModule>(&self) -> Option<&M> {
        self.refuse_own_field::<M>();
        first(self.statics).or_else(|| self.modules.iter().find_map(|it| first(it.1)))
    }

    /// [`module`](Self::module), to change.
    ///
    /// # Panics
    /// If an identity's own hook asks for a static module, which it has in `self`.
    #[must_use]
    #[track_caller]
    pub fn module_mut<M: PredictedModule>(&mut self) -> Option<&mut M> {
        self.refuse_own_field::<M>();
        first_mut(self.statics).or_else(|| self.modules.iter_mut().find_map(|it| first_mut(it.1)))
    }

    /// All that [`module`](Self::module) could find, in order.
    ///
    /// # Panics
    /// If an identity's own hook asks for a static module, which it has in `self`.
    #[track_caller]
    #[doc(alias = "GetModules")]
    pub fn modules<M: PredictedModule>(&self) -> impl Iterator<Item = &M> {
        self.refuse_own_field::<M>();
        let mut found = Vec::new();
        let mut add = |module| found.extend(<dyn Any>::downcast_ref::<M>(module));
        self.statics.find(TypeId::of::<M>(), &mut add);
        self.modules.find(TypeId::of::<M>(), &mut add);
        found.into_iter()
    }

    /// [`modules`](Self::modules), to change.
    ///
    /// # Panics
    /// If an identity's own hook asks for a static module, which it has in `self`.
    #[track_caller]
    pub fn modules_mut<M: PredictedModule>(&mut self) -> impl Iterator<Item = &mut M> {
        self.refuse_own_field::<M>();
        let mut found = Vec::new();
        let mut add = |module| found.extend(<dyn Any>::downcast_mut::<M>(module));
        self.statics.find_mut(TypeId::of::<M>(), &mut add);
        self.modules.find_mut(TypeId::of::<M>(), &mut add);
        found.into_iter()
    }

    /// This identity's modules in run order: the static ones, then the dynamic ones.
    #[must_use]
    pub fn module_list(&self) -> Vec<ModuleInfo> {
        let statics = self.identity_type().statics.iter();
        let statics = statics.map(|module| (module.name, None));
        let known = &self.world.context.rules.modules;
        let dynamic = self.live().map(|id| (known[id.kind()].name, Some(id)));
        let all = statics.chain(dynamic);
        all.map(|(name, id)| ModuleInfo { name, id }).collect()
    }

    /// Adds a module to this identity, after the others. Look-ups find it at once, its
    /// `initialize` runs when the current hook returns, and it first simulates in the next tick.
    pub fn add_module<M: DynamicModule>(&mut self, mut module: M) -> ModuleId {
        let context = self.world.context;
        let Some(kind) = self.module_kind::<M>() else {
            context.fail(Error::unregistered::<M>("dynamic_module"));
            return ModuleId(u64::MAX);
        };
        let serial = context.count(Some(self.id()), Counted::Modules(kind));
        let id = ModuleId::new(context.tick, kind, context.server_only, serial);
        if self.modules.slots().len() >= MAX_MODULES {
            let what = format!("{} {}", self.identity_type().name, self.id());
            let problem = format!("an identity holds at most {MAX_MODULES} dynamic modules");
            context.fail(Error::limit(what, problem));
            return id;
        }
        derive_module(&mut module);
        self.modules.push(id, Box::new(module));
        self.push(Command::call(Call::InitializeModule(id), self.id()));
        id
    }

    /// Disposes this identity's first dynamic module of a type, and says whether there was one. A
    /// field of that type is static and stays, with a logged error.
    pub fn dispose_module<M: DynamicModule>(&mut self) -> bool {
        let kind = self.module_kind::<M>();
        let found = kind.and_then(|kind| self.modules.first_of_kind(kind));
        let field = self.identity_type().static_module(TypeId::of::<M>());
        if found.is_none() && field.is_some() {
            refuse_disposal(M::NAME);
        }
        found.is_some_and(|id| self.dispose(id))
    }

    /// Disposes a dynamic module of this identity, and says whether it was there.
    #[doc(alias = "Dispose")]
    pub fn dispose(&mut self, module: ModuleId) -> bool {
        let Some(index) = self.modules.position(module) else {
            return false;
        };
        self.modules.slots_mut()[index].disposed = true;
        self.world
            .context
            .journal()
            .with_disposed_modules
            .push(self.id());
        true
    }

    /// Disposes the dynamic module whose hook is running. Anywhere else it logs an error.
    pub fn dispose_this_module(&mut self) {
        match self.holder {
            Holder::Dynamic(id) => {
                self.dispose(id);
            }
            Holder::Static(name, _) => refuse_disposal(name),
            Holder::Identity => refuse_disposal(self.identity_type().name),
        }
    }

    #[inline]
    fn entry(&self) -> RowRef<'_> {
        self.world.current().expect("a hook has an identity")
    }

    fn identity_type(&self) -> &'w IdentityType {
        self.world.context.rules.identity(self.id().kind())
    }

    fn live(&self) -> impl Iterator<Item = ModuleId> {
        let slots = self.modules.slots().iter();
        slots.filter(|slot| !slot.disposed).map(|slot| slot.id)
    }

    fn module_kind<M: 'static>(&self) -> Option<usize> {
        let mut known = self.world.context.rules.modules.iter();
        known.position(|module| module.type_id == TypeId::of::<M>())
    }

    #[track_caller]
    fn refuse_own_field<M: 'static>(&self) {
        if matches!(self.holder, Holder::Identity)
            && let Some(module) = self.identity_type().static_module(TypeId::of::<M>())
        {
            panic!(
                "`{}` is a static module of `{}`, whose hook is running: use `self.{}`",
                type_name::<M>(),
                self.identity_type().name,
                module.field,
            );
        }
    }
}

fn refuse_disposal(name: &str) {
    tracing::error!("`{name}` was not added with `add_module`, so it can't be disposed");
}

impl<'w> Deref for Sim<'w> {
    type Target = SimWorld<'w>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.world
    }
}

impl DerefMut for Sim<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.world
    }
}
