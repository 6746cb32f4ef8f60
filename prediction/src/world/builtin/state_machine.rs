//! A state machine over an enum of the game's.

use std::hash::{Hash, Hasher};

use prediction_derive::{Predicted, module, predicted};

use crate::codec::Predicted;
use crate::ids::IdentityId;
use crate::world::{PredictedModule, Signal, Sim};

/// How many changes may come between two of its hooks.
const MAX_WAITING: usize = 64;

/// A state machine over an enum, for rounds, weapons or fighters.
///
/// Its identity handles [`StateExited`] and [`StateEntered`] in `#[on]` methods. If the game
/// registers the event [`StateChanged`], the view hears of each change too.
///
/// ```
/// # use prediction::prelude::*;
/// #[derive(Predicted)]
/// enum Stage { Countdown, Playing }
///
/// #[predicted]
/// struct Referee { #[module] stage: PredictedStateMachine<Stage> }
///
/// #[identity]
/// impl PredictedIdentity for Referee {
///     fn simulate(&mut self, _sim: &mut Sim) {
///         if let (Stage::Countdown, 3.0..) = (self.stage.state(), self.stage.time_in_state()) {
///             self.stage.set(Stage::Playing);
///         }
///     }
/// }
/// ```
#[predicted]
#[derive(Clone, Debug)]
pub struct PredictedStateMachine<S: Predicted> {
    state: S,
    ticks: u32,
    /// The tick before the first that it has begun in its state. A count alone would stay behind
    /// under soft correction.
    since: Option<u64>,
    seconds_per_tick: f32,
    /// Whether the first state has had its signal.
    has_begun: bool,
    /// The states that it has left since its last signals, oldest first.
    #[predicted(max_len = MAX_WAITING)]
    left: Vec<S>,
}

/// The signal that a state machine of this identity has left a state.
#[derive(Debug)]
#[non_exhaustive]
#[doc(alias = "Exit")]
pub struct StateExited<S> {
    /// The state as it was left.
    pub state: S,
    /// The one that follows.
    pub next: S,
}

/// The signal that a state machine of this identity has entered a state.
#[derive(Debug)]
#[non_exhaustive]
#[doc(alias = "Enter")]
pub struct StateEntered<S> {
    /// The state.
    pub state: S,
    /// The one before, unless it is the machine's first.
    pub previous: Option<S>,
}

/// The event of a state machine's change. It is emitted if the game has registered it.
#[derive(Predicted, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "ViewEnter", alias = "ViewExit")]
pub struct StateChanged<S> {
    /// The identity that holds the machine.
    pub identity: IdentityId,
    /// The state that it left.
    pub from: S,
    /// The state that it entered.
    pub to: S,
}

/// Makes state machines send the signals that they owe.
pub(crate) struct AnnounceChanges;

impl<S: Predicted> Signal for StateExited<S> {}
impl<S: Predicted> Signal for StateEntered<S> {}
impl Signal for AnnounceChanges {}

impl<S: Predicted> PredictedStateMachine<S> {
    /// A machine in its first state, which it enters in its first tick.
    #[must_use]
    pub fn new(state: S) -> Self {
        Self {
            state,
            ticks: 0,
            since: None,
            seconds_per_tick: 0.0,
            has_begun: false,
            left: Vec::new(),
        }
    }

    /// The state that it is in.
    #[must_use]
    #[doc(alias = "currentStateNode")]
    pub fn state(&self) -> &S {
        &self.state
    }

    /// The state, to change its fields. That counts as no change of state.
    pub fn state_mut(&mut self) -> &mut S {
        &mut self.state
    }

    /// Changes the state at once, even to the one that it is in. The signals follow when the
    /// machine's next hook runs: for a change in `simulate`, before that tick's physics.
    #[doc(alias = "SetState")]
    pub fn set(&mut self, next: S) {
        let left = std::mem::replace(&mut self.state, next);
        (self.ticks, self.since) = (0, None);
        if self.left.len() < MAX_WAITING {
            self.left.push(left);
        } else {
            tracing::error!(
                "a state machine changed over {MAX_WAITING} times at once, so some signals are left out"
            );
        }
    }

    /// How many ticks have begun since it entered its state.
    #[must_use]
    pub fn ticks_in_state(&self) -> u32 {
        self.ticks
    }

    /// The same in seconds.
    #[must_use]
    pub fn time_in_state(&self) -> f32 {
        self.ticks as f32 * self.seconds_per_tick
    }

    fn announce(&mut self, sim: &Sim<'_>) {
        if self.has_begun && self.left.is_empty() {
            return;
        }
        let identity = sim.id();
        let mut from = self.left.first().unwrap_or(&self.state);
        if !std::mem::replace(&mut self.has_begun, true) {
            let (state, previous) = (from.duplicate(), None);
            sim.signal(identity, StateEntered { state, previous });
        }
        for to in self.left.iter().chain([&self.state]).skip(1) {
            let (state, next) = (from.duplicate(), to.duplicate());
            sim.signal(identity, StateExited { state, next });
            let (state, previous) = (to.duplicate(), Some(from.duplicate()));
            sim.signal(identity, StateEntered { state, previous });
            let event = StateChanged {
                identity,
                from: from.duplicate(),
                to: to.duplicate(),
            };
            sim.emit_if_registered(sim.audience(), event, variants(from, to));
            from = to;
        }
        self.left.clear();
        // The handlers may change the state again.
        sim.signal(identity, AnnounceChanges);
    }
}

#[module(dynamic)]
impl<S: Predicted> PredictedModule for PredictedStateMachine<S> {
    fn simulate(&mut self, sim: &mut Sim<'_>) {
        let since = *self.since.get_or_insert(sim.tick().saturating_sub(1));
        self.ticks = u32::try_from(sim.tick().saturating_sub(since)).unwrap_or(u32::MAX);
        self.seconds_per_tick = sim.delta();
        self.announce(sim);
    }

    fn late_simulate(&mut self, sim: &mut Sim<'_>) {
        self.announce(sim);
    }

    fn post_simulate(&mut self, sim: &mut Sim<'_>) {
        self.announce(sim);
    }

    #[on]
    fn __announce(&mut self, _: &AnnounceChanges, sim: &mut Sim<'_>) {
        self.announce(sim);
    }
}

/// A number for the variants of a change, so that one which was predicted stands in for no other.
fn variants<S>(from: &S, to: &S) -> u32 {
    let mut hasher = VariantHasher(0);
    std::mem::discriminant(from).hash(&mut hasher);
    std::mem::discriminant(to).hash(&mut hasher);
    hasher.0
}

/// The one way to read a discriminant. It gives the same for any width of `isize`.
struct VariantHasher(u32);

impl Hasher for VariantHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|it| self.write_isize((*it).into()));
    }

    fn write_isize(&mut self, value: isize) {
        self.0 = self.0.wrapping_mul(1021).wrapping_add(value as u32);
    }

    fn finish(&self) -> u64 {
        self.0.into()
    }
}
