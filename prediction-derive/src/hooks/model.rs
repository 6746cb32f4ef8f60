//! The hooks that exist, and what a checked impl holds.

use proc_macro2::Span;
use syn::{Ident, ImplItem, ItemImpl, Type};

use super::syntax::text;

/// Which of the two attributes, and with it which trait.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ImplKind {
    Module,
    Identity,
}

impl ImplKind {
    pub(super) const ALL: [Self; 2] = [Self::Module, Self::Identity];

    pub(super) fn attribute(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Identity => "identity",
        }
    }

    pub(super) fn trait_name(self) -> &'static str {
        match self {
            Self::Module => "PredictedModule",
            Self::Identity => "PredictedIdentity",
        }
    }

    pub(super) fn trait_ident(self) -> Ident {
        Ident::new(self.trait_name(), Span::call_site())
    }
}

/// When a hook runs, which decides what it takes and what it may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HookRole {
    /// Runs on every peer and in replays.
    Simulation,
    Server,
    /// Tells the view that something appeared or was disposed.
    ViewLifecycle,
    UpdateView,
    Interpolate,
    /// Changes an input, on every peer.
    Input,
    /// Computes the derived fields.
    Derive,
}

pub(super) struct Hook {
    pub name: &'static str,
    pub role: HookRole,
    /// Its constant in the runtime's `Hooks`, if a pass depends on it.
    pub flag: Option<&'static str>,
}

const fn hook(name: &'static str, role: HookRole, flag: Option<&'static str>) -> Hook {
    Hook { name, role, flag }
}

pub(super) const HOOKS: &[Hook] = &[
    hook("initialize", HookRole::Simulation, Some("INITIALIZE")),
    hook("simulate", HookRole::Simulation, Some("SIMULATE")),
    hook("late_simulate", HookRole::Simulation, Some("LATE_SIMULATE")),
    hook("post_simulate", HookRole::Simulation, Some("POST_SIMULATE")),
    hook("server_simulate", HookRole::Server, Some("SERVER_SIMULATE")),
    hook("derive", HookRole::Derive, Some("DERIVE")),
    hook("on_appeared", HookRole::ViewLifecycle, Some("ON_APPEARED")),
    hook("on_disposed", HookRole::ViewLifecycle, Some("ON_DISPOSED")),
    hook("update_view", HookRole::UpdateView, Some("UPDATE_VIEW")),
    hook("interpolate", HookRole::Interpolate, None),
    hook("sanitize_input", HookRole::Input, None),
    hook("modify_extrapolated_input", HookRole::Input, None),
];

/// The hidden method of a module of ours that may be derived although it has simulation hooks.
pub(super) const ON_DERIVED: &str = "__on_derived";

impl Hook {
    pub(super) fn named(name: &Ident) -> Option<&'static Self> {
        HOOKS.iter().find(|hook| name == hook.name)
    }
}

/// An impl of one of the two traits, with its items still unchecked.
pub(super) struct ImplHeader {
    pub kind: ImplKind,
    pub dynamic: bool,
    /// Written as an inherent impl. That is reported, so its helpers are no further mistakes.
    pub was_inherent: bool,
    pub block: ItemImpl,
}

/// A well-formed `#[on]` method.
pub(super) struct Handler {
    pub name: Ident,
    pub signal: Type,
    /// Where its context's type is written, for rustc's error if that is no `Sim`.
    pub context: Span,
}

impl Handler {
    /// The error for a later handler of the same signal.
    pub(super) fn duplicate_message(&self) -> String {
        format!(
            "`{}` already handles `{}`, and a signal has one handler in an impl: merge the two methods",
            self.name,
            text(&self.signal)
        )
    }
}

pub(super) enum DeriveHook {
    Absent,
    /// Malformed or misspelt, which is reported.
    Rejected,
    /// Its name, and the fields that it plainly writes to.
    Present(Ident, Vec<Ident>),
}

pub(super) struct ImplModel {
    pub kind: ImplKind,
    pub dynamic: bool,
    /// The trait impl, with only the items that belong to the trait.
    pub block: ItemImpl,
    /// The items of the inherent impl: handlers, and whatever was reported as out of place.
    pub hoisted: Vec<ImplItem>,
    pub handlers: Vec<Handler>,
    pub flags: Vec<&'static str>,
    pub declares_policy: bool,
    pub derive: DeriveHook,
}
