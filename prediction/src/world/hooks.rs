//! The traits in which a game writes its logic.

use std::any::{Any, TypeId};

use super::policy::PredictionPolicy;
use super::server_sim::ServerSim;
use super::sim::Sim;
use super::tree::State;
use super::view_context::View;
use crate::codec::{Data, Input};

/// A typed call inside the simulation, handled by an `#[on]` method.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a signal",
    label = "not a signal",
    note = "write `impl Signal for {Self} {{}}`"
)]
pub trait Signal: Send + Sync + 'static {}

/// Reusable state and logic. Implement it under [`#[module]`](crate::module).
///
/// Every hook is optional. A state with [derived fields](crate::module#derived-fields) also has
/// `fn derive(&mut self)`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a module",
    label = "not a module",
    note = "write `#[module] impl PredictedModule for {Self} {{}}`"
)]
#[allow(unused_variables)]
pub trait PredictedModule: State + ModuleGlue {
    /// Runs once, when the module is spawned or added. Not when it is rebuilt from a server frame.
    #[doc(alias = "LateAwake")]
    fn initialize(&mut self, sim: &mut Sim<'_>) {}

    /// Runs every tick, before physics.
    fn simulate(&mut self, sim: &mut Sim<'_>) {}

    /// Runs every tick, after every `simulate` and before physics.
    fn late_simulate(&mut self, sim: &mut Sim<'_>) {}

    /// Runs every tick, after physics and its signals.
    fn post_simulate(&mut self, sim: &mut Sim<'_>) {}

    /// Runs at the start of every tick, on the server alone.
    fn server_simulate(&mut self, sim: &mut ServerSim<'_>) {}

    /// The `derive` hook.
    #[doc(hidden)]
    #[inline]
    fn __derive(&mut self) {}

    /// Tells a module that it has just been computed as a derived field.
    #[doc(hidden)]
    #[inline]
    fn __on_derived(&mut self) {}

    /// Runs once when the module comes into view. [`View::reason`] says why.
    fn on_appeared(&self, view: &mut View<'_>) {}

    /// Runs once for each `on_appeared`, when the module is gone. [`View::reason`] says why.
    #[doc(alias = "onDisposed")]
    fn on_disposed(&self, view: &mut View<'_>) {}

    /// Runs every render frame on the interpolated state, with the server's newest one.
    #[doc(alias = "UpdateView")]
    fn update_view(&self, verified: Option<&Self>, view: &mut View<'_>) {}

    /// The state to show a fraction `t` of the way to `next`. Replaces the generated blend.
    #[must_use]
    fn interpolate(&self, next: &Self, t: f32) -> Self {
        Data::blend(self, next, t, &crate::codec::Options::NONE)
    }
}

/// A module that can be added and disposed during simulation. `#[module(dynamic)]` implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a dynamic module",
    label = "can't be added, registered or disposed",
    note = "write `#[module(dynamic)]` above its `impl PredictedModule`"
)]
pub trait DynamicModule: PredictedModule {
    /// The value into which another peer decodes the module's state.
    #[doc(hidden)]
    fn __construct() -> Self;
}

/// One object in the world. Implement it under [`#[identity]`](crate::identity).
///
/// Every item is optional. The hooks are those of [`PredictedModule`], and run after the
/// identity's static modules and before its dynamic ones.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an identity",
    label = "not an identity",
    note = "write `#[identity] impl PredictedIdentity for {Self} {{}}`"
)]
#[allow(unused_variables)]
pub trait PredictedIdentity: State + IdentityGlue {
    /// What the owner sends each tick. Where there is none, leave it out, and with it the `input`
    /// parameter of `simulate`.
    type Input: Input;

    /// The policy that identities of this type start with. Without it they take their parent's,
    /// or else `FullPrediction`.
    const POLICY: PredictionPolicy = PredictionPolicy::FullPrediction;

    /// Brings an input within the rules. Runs once on each input, alike on every peer.
    #[doc(alias = "SanitizeInput")]
    fn sanitize_input(input: &mut Self::Input) {}

    /// Adjusts the last input, already without its edges, each time it stands in for a missing one.
    #[doc(alias = "ModifyExtrapolatedInput")]
    fn modify_extrapolated_input(input: &mut Self::Input) {}

    /// Runs once, when the identity is spawned. Not when it is rebuilt from a server frame.
    #[doc(alias = "LateAwake")]
    fn initialize(&mut self, sim: &mut Sim<'_>) {}

    /// Runs every tick, before physics.
    fn simulate(&mut self, input: &Self::Input, sim: &mut Sim<'_>) {}

    /// Runs every tick, after every `simulate` and before physics.
    fn late_simulate(&mut self, sim: &mut Sim<'_>) {}

    /// Runs every tick, after physics and its signals.
    fn post_simulate(&mut self, sim: &mut Sim<'_>) {}

    /// Runs at the start of every tick, on the server alone.
    fn server_simulate(&mut self, sim: &mut ServerSim<'_>) {}

    /// The `derive` hook.
    #[doc(hidden)]
    #[inline]
    fn __derive(&mut self) {}

    /// Runs once when the identity comes into view. [`View::reason`] says why.
    fn on_appeared(&self, view: &mut View<'_>) {}

    /// Runs once for each `on_appeared`, when the identity is gone. [`View::reason`] says why.
    fn on_disposed(&self, view: &mut View<'_>) {}

    /// Runs every render frame on the interpolated state, with the server's newest one.
    #[doc(alias = "UpdateView")]
    fn update_view(&self, verified: Option<&Self>, view: &mut View<'_>) {}

    /// The state to show a fraction `t` of the way to `next`. Replaces the generated blend.
    #[must_use]
    fn interpolate(&self, next: &Self, t: f32) -> Self {
        Data::blend(self, next, t, &crate::codec::Options::NONE)
    }
}

/// A set of hooks. The runtime skips whole passes that no hook needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hooks(u16);

#[allow(missing_docs)]
impl Hooks {
    pub const NONE: Self = Self(0);
    pub const INITIALIZE: Self = Self(1);
    pub const SIMULATE: Self = Self(1 << 1);
    pub const LATE_SIMULATE: Self = Self(1 << 2);
    pub const POST_SIMULATE: Self = Self(1 << 3);
    pub const SERVER_SIMULATE: Self = Self(1 << 4);
    pub const ON_APPEARED: Self = Self(1 << 5);
    pub const ON_DISPOSED: Self = Self(1 << 6);
    pub const UPDATE_VIEW: Self = Self(1 << 7);
    /// Any `#[on]` method.
    pub const SIGNAL: Self = Self(1 << 8);
    pub const DERIVE: Self = Self(1 << 9);
    /// Any hook that changes the state in the simulation, which keeps a module from being derived.
    pub const MEMORY: Self = Self(1 << 10);

    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[must_use]
    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// What `#[module]` learns from an impl.
#[diagnostic::on_unimplemented(
    message = "the `impl PredictedModule` for `{Self}` lacks its attribute",
    label = "needs `#[module]`",
    note = "write `#[module]` above the impl"
)]
pub trait ModuleGlue {
    /// The hooks that the impl defines.
    const HOOKS: Hooks;
    /// Whether an `#[on]` method takes this type of signal.
    fn handles(signal: TypeId) -> bool;
    /// Calls the `#[on]` method for this signal, if there is one.
    fn deliver(&mut self, signal: &dyn Any, sim: &mut Sim<'_>);
}

/// What `#[identity]` learns from an impl. See [`ModuleGlue`].
#[diagnostic::on_unimplemented(
    message = "the `impl PredictedIdentity` for `{Self}` lacks its attribute",
    label = "needs `#[identity]`",
    note = "write `#[identity]` above the impl"
)]
#[allow(missing_docs)]
pub trait IdentityGlue {
    const HOOKS: Hooks;
    /// Whether the impl has `const POLICY`.
    const DECLARES_POLICY: bool;
    fn handles(signal: TypeId) -> bool;
    fn deliver(&mut self, signal: &dyn Any, sim: &mut Sim<'_>);
}
