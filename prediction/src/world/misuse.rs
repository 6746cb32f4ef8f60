//! Items that exist only to turn a mistake into one helpful error.
//!
//! Each method has a bound that nothing satisfies, and the bound's trait carries the message. They take
//! any arguments, and return a type that the compiler can't work out, so no other error follows.
//! `ServerSim` finds its own methods before it derefs to these.

use super::hooks::Signal;
use super::sim::Sim;
use super::view_context::View;

/// What an `#[on]` method takes. Unlike [`Signal`], its error lists no unrelated signals.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a signal",
    label = "not a signal",
    note = "write `impl Signal for {Self} {{}}`"
)]
pub trait HandledSignal: 'static {}

#[diagnostic::do_not_recommend]
impl<S: Signal> HandledSignal for S {}

macro_rules! refusals {
    ($($(#[$message:meta])* $name:ident;)*) => {$(
        $(#[$message])*
        pub trait $name {
            type Never;

            fn never<R>() -> R;
        }
    )*};
}

refusals! {
    #[diagnostic::on_unimplemented(
        message = "only the server can do this, and this hook also runs on clients",
        label = "server only",
        note = "move the call to `fn server_simulate(&mut self, sim: &mut ServerSim)`"
    )]
    ServerOnly;

    #[diagnostic::on_unimplemented(
        message = "a hook can't ask which peer runs it, since all must predict the same",
        label = "would differ between peers",
        note = "put server-only code in `fn server_simulate(&mut self, sim: &mut ServerSim)`, and what only the owner sees in `update_view`, under `view.is_owner()`"
    )]
    KnowsPeer;

    #[diagnostic::on_unimplemented(
        message = "a view hook can't change the simulation",
        label = "needs a `Sim`",
        note = "move the call to `simulate` or an `#[on]` method; a player's choice gets there as an input, or through `manager.send`"
    )]
    ChangesWorld;

    #[diagnostic::on_unimplemented(
        message = "a view hook can't emit events",
        label = "needs a `Sim`",
        note = "call `sim.emit` in a simulation hook, or play the effect here through `view.resource_mut()`"
    )]
    EmitsEvents;

    #[diagnostic::on_unimplemented(
        message = "a view hook can't draw the simulation's random numbers",
        label = "needs a `Sim`",
        note = "keep a generator for effects in a view resource, or call `sim.random()` in `simulate` and store the result in the state"
    )]
    DrawsRandom;

    #[diagnostic::on_unimplemented(
        message = "a view hook can't query the simulation or its past",
        label = "needs a `Sim`",
        note = "query what is drawn with `view.drawn_physics()`, or make the query in `simulate` and store the result in the state"
    )]
    QueriesPhysics;
}

// The result can't be `Self::Never`: method look-up would then fail first, in the compiler's words.
macro_rules! refuse {
    (fn $name:ident($($argument:ident),*): $why:ident) => {
        #[doc(hidden)]
        pub fn $name<R>(&self, $($argument: impl Sized),*) -> R where Self: $why {
            $(drop($argument);)*
            <Self as $why>::never()
        }
    };
    // The caller names the one type parameter, so it has to carry the bound.
    (fn $name:ident<T>($($argument:ident),*): $why:ident) => {
        #[doc(hidden)]
        pub fn $name<T: $why>(&self, $($argument: impl Sized),*) -> T::Never {
            $(drop($argument);)*
            T::never()
        }
    };
}

impl Sim<'_> {
    refuse!(fn set_input(id, input): ServerOnly);
    refuse!(fn hide_from(id, player): ServerOnly);
    refuse!(fn show_to(id, player): ServerOnly);
    refuse!(fn kick(player, reason): ServerOnly);
    refuse!(fn is_server(): KnowsPeer);
    refuse!(fn is_client(): KnowsPeer);
    refuse!(fn is_owner(): KnowsPeer);
}

impl View<'_> {
    refuse!(fn spawn(state): ChangesWorld);
    refuse!(fn despawn(id): ChangesWorld);
    refuse!(fn set_owner(id, owner): ChangesWorld);
    refuse!(fn set_policy(id, policy): ChangesWorld);
    refuse!(fn set_parent(id, parent): ChangesWorld);
    refuse!(fn reset_interpolation(): ChangesWorld);
    refuse!(fn signal(id, signal): ChangesWorld);
    refuse!(fn broadcast(signal): ChangesWorld);
    refuse!(fn add_module(module): ChangesWorld);
    refuse!(fn dispose(module): ChangesWorld);
    refuse!(fn dispose_module<T>(): ChangesWorld);
    refuse!(fn dispose_this_module(): ChangesWorld);
    refuse!(fn get_mut<T>(id): ChangesWorld);
    refuse!(fn others_mut<T>(): ChangesWorld);
    refuse!(fn module_mut<T>(): ChangesWorld);
    refuse!(fn modules_mut<T>(): ChangesWorld);
    refuse!(fn module_of_mut<T>(id): ChangesWorld);
    refuse!(fn emit(event): EmitsEvents);
    refuse!(fn emit_to(player, event): EmitsEvents);
    refuse!(fn random(): DrawsRandom);
    refuse!(fn physics(): QueriesPhysics);
    refuse!(fn physics_2d(): QueriesPhysics);
    refuse!(fn lag_compensation(): QueriesPhysics);
    refuse!(fn lag_compensation_2d(): QueriesPhysics);
    refuse!(fn lag_compensation_tick(): QueriesPhysics);
    refuse!(fn lag_compensation_tick_of(player, tick): QueriesPhysics);
}
