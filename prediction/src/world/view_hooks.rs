//! Calls view hooks on a state and the modules inside it, innermost first.

use std::any::Any;

use super::builtin::{Pose, PredictedTransform};
use super::derived::derive_identity;
use super::hooks::{Hooks, PredictedIdentity, PredictedModule};
use super::row::Row;
use super::tree::{ModuleField, State, Visit};
use super::view_context::View;

#[derive(Clone, Copy)]
pub(crate) enum PresenceHook {
    Appeared,
    Disposed,
}

struct Notifier<'n, 'v>(PresenceHook, &'n mut View<'v>);

impl Visit<'_> for Notifier<'_, '_> {
    fn module<M: PredictedModule>(&mut self, module: &M) {
        notify_module(module, self.0, self.1);
    }
}

pub(crate) fn notify_module<M: PredictedModule>(
    module: &M,
    hook: PresenceHook,
    view: &mut View<'_>,
) {
    module.visit(&mut Notifier(hook, view));
    match hook {
        PresenceHook::Appeared => module.on_appeared(view),
        PresenceHook::Disposed => module.on_disposed(view),
    }
}

pub(crate) fn notify_identity<T: PredictedIdentity>(
    state: &T,
    hook: PresenceHook,
    view: &mut View<'_>,
) {
    state.visit(&mut Notifier(hook, view));
    match hook {
        PresenceHook::Appeared => state.on_appeared(view),
        PresenceHook::Disposed => state.on_disposed(view),
    }
}

/// Finds a state's module by its place among the module fields.
struct Nth<'a>(usize, Option<&'a dyn Any>);

impl<'a> Visit<'a> for Nth<'a> {
    fn module<M: PredictedModule>(&mut self, module: &'a M) {
        if self.0 == 0 {
            self.1 = Some(module);
        }
        self.0 = self.0.wrapping_sub(1);
    }
}

/// Pairs each module of a shown state with the same module of the verified one.
struct Updater<'u, 'v, S> {
    verified: Option<&'u S>,
    view: &'u mut View<'v>,
    place: usize,
}

impl<S: State> Visit<'_> for Updater<'_, '_, S> {
    fn module<M: PredictedModule>(&mut self, module: &M) {
        let mut nth = Nth(self.place, None);
        self.place += 1;
        if M::TREE_HOOKS.has(Hooks::UPDATE_VIEW) {
            self.verified.inspect(|state| state.visit(&mut nth));
            update_module(module, nth.1.and_then(<dyn Any>::downcast_ref), self.view);
        }
    }
}

fn update_fields<S: State>(state: &S, verified: Option<&S>, view: &mut View<'_>) {
    let place = 0;
    state.visit(&mut Updater {
        verified,
        view,
        place,
    });
}

pub(crate) fn update_module<M: PredictedModule>(
    shown: &M,
    verified: Option<&M>,
    view: &mut View<'_>,
) {
    update_fields(shown, verified, view);
    shown.update_view(verified, view);
}

pub(crate) fn update_identity<T: PredictedIdentity>(
    state: &T,
    previous: Option<(&T, f32)>,
    pose: Option<Pose>,
    verified: Option<&T>,
    view: &mut View<'_>,
) {
    if Row::<T>::HOOKS.has(Hooks::UPDATE_VIEW) {
        let blended = previous.map(|(from, t)| from.interpolate(state, t));
        let shown = &shown(blended.unwrap_or_else(|| state.duplicate()), pose);
        update_fields(shown, verified, view);
        shown.update_view(verified, view);
    }
}

/// A blended state as it is drawn: [`posed`], and with its fields derived from that.
#[inline]
pub(crate) fn shown<T: PredictedIdentity>(blended: T, pose: Option<Pose>) -> T {
    let mut state = posed(blended, pose);
    if !Row::<T>::HOOKS.has(Hooks::DERIVE) {
        return state;
    }
    derive_identity(&mut state);
    // The transform may itself be derived.
    posed(state, pose)
}

/// A state with its transform, if any, at the pose to draw, if that is not the blended one.
#[inline]
pub(crate) fn posed<S: State>(mut state: S, pose: Option<Pose>) -> S {
    if let (Some(transform), Some(pose)) = (PredictedTransform::within_mut(&mut state), pose) {
        transform.show_at(pose);
    }
    state
}
