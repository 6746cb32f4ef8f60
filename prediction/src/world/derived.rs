//! Computes derived fields, innermost first. Without any, all of this compiles to nothing.
//!
//! They are blanked first, so that they can't hold memory, which would differ between peers.

use super::hooks::{Hooks, IdentityGlue, PredictedIdentity, PredictedModule};
use super::tree::{ModuleField, State, VisitMut};

#[inline(always)]
pub(crate) fn derive_identity<T: PredictedIdentity>(state: &mut T) {
    let hooks = <T as IdentityGlue>::HOOKS.with(T::FIELD_HOOKS);
    if hooks.has(Hooks::DERIVE) {
        derive(state, T::__derive);
    }
}

#[inline(always)]
pub(super) fn derive_module<M: PredictedModule>(module: &mut M) {
    if M::TREE_HOOKS.has(Hooks::DERIVE) {
        derive(module, M::__derive);
    }
}

fn derive<S: State>(state: &mut S, hook: impl FnOnce(&mut S)) {
    state.visit_mut(&mut Deriver);
    state.__clear_derived();
    hook(state);
    // The hook has built these modules, with anything in their own derived fields.
    state.__visit_derived(&mut Deriver);
    state.__visit_derived(&mut DerivedMarker);
}

struct Deriver;

impl VisitMut<'_> for Deriver {
    #[inline]
    fn module<M: PredictedModule>(&mut self, module: &mut M) {
        derive_module(module);
    }
}

struct DerivedMarker;

impl VisitMut<'_> for DerivedMarker {
    #[inline]
    fn module<M: PredictedModule>(&mut self, module: &mut M) {
        module.visit_mut(self);
        module.__on_derived();
    }
}
