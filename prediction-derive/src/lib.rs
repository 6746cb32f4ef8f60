//! The macros of the `prediction` crate. Use them through that crate.
//!
//! [`#[predicted]`](macro@predicted) makes a state, and [`#[identity]`](macro@identity) or
//! [`#[module]`](macro@module) gives it logic. [`Predicted`](derive@Predicted) derives a plain value,
//! and [`Input`](derive@Input) an input.

mod data;
mod hooks;
mod support;

use proc_macro::TokenStream;

/// Makes a struct or enum the state of an identity or a module.
///
/// It generates packing, delta compression, copying, comparison, interpolation, a diff and a
/// schema. It derives no standard trait and needs none.
///
/// A field is a plain value (see [`Predicted`](derive@Predicted)) or, in a struct and with
/// `#[module]`, a module or an array of modules. Plain fields take `#[predicted(...)]`:
///
/// | Option | Effect |
/// | --- | --- |
/// | `range = a..=b` | Numbers in the range may be sent shorter. An input is clamped to it. |
/// | `precision = step` | Floats and rotations are sent as multiples of the step. |
/// | `half` | Floats are sent at half precision. |
/// | `max_len = n` | The most items of a collection, or bytes of a string. |
/// | `angle` | Radians, interpolated the short way. |
/// | `snap` | Not interpolated. |
/// | `derived` | Computed by the `derive` hook, and never sent or compared. Also for modules. |
/// | `owner_only` | Sent to the identity's owner alone. Other clients hold the blank value. Also for modules. |
/// | `server_only` | Sent to nobody. Also for modules. |
///
/// The server's own state is never rounded or clamped.
#[proc_macro_attribute]
#[doc(alias = "IPredictedData")]
pub fn predicted(arguments: TokenStream, item: TokenStream) -> TokenStream {
    data::attribute(arguments.into(), item.into()).into()
}

/// What `#[predicted]` expands to. Unlike an attribute, a derive sees only enabled fields.
#[doc(hidden)]
#[proc_macro_derive(PredictedState, attributes(predicted, module))]
pub fn derive_state(item: TokenStream) -> TokenStream {
    data::derive(data::DataRole::State, item.into()).into()
}

/// Makes a struct or enum a plain value: a field of a state, an event or a message.
///
/// Its fields may be integers of fixed width, floats, `bool`, `char`, `Duration`, `String`, vectors,
/// quaternions, ids and other plain values, and any of these in an `Option`, `Box`, array, tuple,
/// `Vec`, `VecDeque`, `BTreeMap` or `BTreeSet`. They take the options of
/// [`#[predicted]`](macro@predicted).
///
/// The key of a map or set must be exact. A key type with a `precision` or `half` field of its own
/// is refused; one that holds such a type, or is named through a generic parameter, is not checked.
#[proc_macro_derive(Predicted, attributes(predicted, module))]
pub fn derive_predicted(item: TokenStream) -> TokenStream {
    data::derive(data::DataRole::Plain, item.into()).into()
}

/// Makes a struct or enum an input. It must also implement `Default`.
///
/// An input is a [plain value](derive@Predicted) whose fields may also have `#[predicted(edge)]`.
/// An edge is kept from the render frame that set it until one tick takes it, and is never repeated
/// for a missing input.
#[proc_macro_derive(Input, attributes(predicted, module))]
pub fn derive_input(item: TokenStream) -> TokenStream {
    data::derive(data::DataRole::Input, item.into()).into()
}

/// Makes a state a module. Write it above `impl PredictedModule`.
///
/// ```
/// use prediction::{PredictedModule, Signal, Sim, module, predicted};
///
/// #[predicted]
/// struct Health {
///     current: i32,
/// }
///
/// struct Damage(i32);
/// impl Signal for Damage {}
///
/// #[module]
/// impl PredictedModule for Health {
///     fn simulate(&mut self, _sim: &mut Sim) {
///         self.current = (self.current + 1).min(100);
///     }
///
///     #[on]
///     fn take_damage(&mut self, damage: &Damage, _sim: &mut Sim) {
///         self.current -= damage.0;
///     }
/// }
/// ```
///
/// The impl holds hooks and `#[on]` methods only; helpers go in a plain `impl`.
///
/// | Attribute | On | Effect |
/// | --- | --- | --- |
/// | `#[module(dynamic)]` | the impl | The module can also be added and disposed during simulation. Other peers rebuild it from its state. |
/// | `#[on]` | `fn name(&mut self, signal: &S, sim: &mut Sim)` | Runs when the identity gets a signal of type `S`. An impl has one handler for each signal. It becomes an inherent method. |
/// | `#[allow_nondeterminism]` | a method | Turns the check below off for that method. |
///
/// # Derived fields
///
/// A state with `#[predicted(derived)]` fields has one more hook, `fn derive(&mut self)`. It computes
/// them from the state's other fields, and changes nothing else. They are blank when it starts. It
/// runs after whatever may have changed the state, and on every blend of two states.
///
/// # The determinism check
///
/// Code that is predicted must give the same result on every peer and in every replay. So it is
/// an error to read the wall clock (`Instant::now`), an unseeded random generator (`rand::rng`) or
/// the environment (`env::var`) in `initialize`, `simulate`, `late_simulate`, `post_simulate`,
/// `derive`, an `#[on]` method or an input hook. Use `sim.time()`, `sim.random()` or a resource. View hooks and
/// `server_simulate` are not checked.
///
/// The check is syntactic: it goes by the names written in the method, and sees neither renamed
/// imports nor the functions that the method calls. `SyncTest` finds those at run time.
#[proc_macro_attribute]
pub fn module(options: TokenStream, item: TokenStream) -> TokenStream {
    hooks::run(hooks::ImplKind::Module, options.into(), item.into()).into()
}

/// Makes a state an identity. Write it above `impl PredictedIdentity`.
///
/// ```
/// use prediction::{Input, PredictedIdentity, Sim, identity, predicted};
///
/// #[derive(Input, Default)]
/// struct Steering {
///     turn: f32,
/// }
///
/// #[predicted]
/// struct Ship {
///     heading: f32,
/// }
///
/// #[identity]
/// impl PredictedIdentity for Ship {
///     type Input = Steering;
///
///     fn simulate(&mut self, input: &Steering, _sim: &mut Sim) {
///         self.heading += input.turn;
///     }
/// }
///
/// #[predicted]
/// struct Clock {
///     ticks: u32,
/// }
///
/// #[identity]
/// impl PredictedIdentity for Clock {
///     fn simulate(&mut self, _sim: &mut Sim) {
///         self.ticks += 1;
///     }
/// }
/// ```
///
/// An identity without an input leaves out both `type Input` and the `input` parameter. Only
/// `simulate` takes that parameter; other hooks call `sim.input()`.
///
/// `#[on]`, `#[allow_nondeterminism]` and the determinism check work as in
/// [`#[module]`](macro@module). A type may be both an identity and a module, with an impl for each.
#[proc_macro_attribute]
pub fn identity(options: TokenStream, item: TokenStream) -> TokenStream {
    hooks::run(hooks::ImplKind::Identity, options.into(), item.into()).into()
}
