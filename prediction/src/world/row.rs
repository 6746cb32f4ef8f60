//! One identity's data: everything that rolls back with it, apart from its roster entry.

use std::any::{Any, TypeId};

use super::builtin::{Pose, PredictedTransform};
use super::derived::derive_identity;
use super::dynamic_modules::{AnyModule, ModuleList};
use super::hooks::{Hooks, IdentityGlue, PredictedIdentity};
use super::last_input::LastInput;
use super::rules::Rules;
use super::tree::{Finder, FinderMut, Search, State};
use super::view_context::View;
use super::view_hooks::{PresenceHook, notify_identity, shown, update_identity};
use crate::codec::{
    Baselines, BitReader, BitWriter, Correction, DecodeError, Differ, Options, decode_flagged,
    encode_flagged,
};
use crate::error::FileError;
use crate::ids::ModuleId;
use crate::stored::{ValueReader, ValueWriter};

const EXACT: &Options = &Options::NONE;

pub(crate) struct Row<T: PredictedIdentity> {
    pub state: T,
    pub input: LastInput<T>,
    pub modules: ModuleList,
}

/// What the encoding of a row includes beside its state.
#[derive(Clone, Copy)]
pub(crate) struct RowLayout {
    pub input: InputPart,
    /// Whether the game has dynamic module types at all.
    pub modules: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InputPart {
    /// The receiver does not predict the identity.
    Absent,
    Delta,
    /// The receiver may not have had the baseline's input.
    Whole,
}

impl<T: PredictedIdentity> Row<T> {
    pub const HAS_INPUT: bool = size_of::<T::Input>() != 0;
    pub const HOOKS: Hooks = <T as IdentityGlue>::HOOKS.with(T::FIELD_HOOKS);

    pub fn new(state: T) -> Self {
        Self {
            state,
            input: LastInput::new(),
            modules: ModuleList::default(),
        }
    }

    pub fn blank() -> Self {
        Self::new(T::blank())
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.state.copy_from(&other.state);
        self.copy_input(other);
        self.modules.copy_from(&other.modules);
    }

    #[inline]
    fn copy_input(&mut self, other: &Self) {
        if Self::HAS_INPUT {
            self.input.copy_from(&other.input);
        }
    }

    #[inline]
    pub fn agrees(&self, sent: &Self) -> bool {
        self.state.agrees(&sent.state, EXACT)
            && (!Self::HAS_INPUT || self.input.agrees(&sent.input))
            && self.modules.agrees(&sent.modules)
    }

    #[inline]
    pub fn adopt(&mut self, sent: &Self) {
        self.state.adopt(&sent.state, EXACT);
        derive_identity(&mut self.state);
        self.copy_input(sent);
        self.modules.adopt(&sent.modules);
    }

    /// True only if `encode` would return false, unless it is to write the input whole.
    #[inline(always)]
    pub fn matches_forecast(&self, base: Baselines<'_, Self>, layout: RowLayout) -> bool {
        let input = Self::HAS_INPUT && layout.input != InputPart::Absent;
        self.state
            .matches_forecast(base.map(|row| &row.state), EXACT)
            & (!input || self.input.same(&base.newest.input))
            & (!layout.modules || self.modules.same(&base.newest.modules))
    }

    /// False, with nothing written, if the receiver's forecast is right.
    #[inline(always)]
    pub fn encode(
        &self,
        base: Baselines<'_, Self>,
        layout: RowLayout,
        out: &mut BitWriter,
    ) -> bool {
        let states = base.map(|row| &row.state);
        let input = Self::HAS_INPUT && layout.input != InputPart::Absent;
        if !input && !layout.modules {
            return self.state.encode(states, EXACT, out);
        }
        let start = out.len();
        let mut changed = encode_flagged(&self.state, states, EXACT, out);
        if input && layout.input == InputPart::Whole {
            self.input.encode(&LastInput::new(), out);
            changed = true;
        } else if input {
            changed |= self.input.encode(&base.newest.input, out);
        }
        if layout.modules && self.modules.both_unused(&base.newest.modules) {
            out.reserve(1);
        } else if layout.modules {
            changed |= self.modules.encode(&base.newest.modules, out);
        }
        if !changed {
            out.truncate(start);
        }
        changed
    }

    #[inline(always)]
    pub fn decode(
        &mut self,
        base: Baselines<'_, Self>,
        layout: RowLayout,
        rules: &Rules,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        reader.begin_value();
        let states = base.map(|row| &row.state);
        let input = Self::HAS_INPUT && layout.input != InputPart::Absent;
        if !input && !layout.modules {
            self.state.decode(states, EXACT, reader)?;
            derive_identity(&mut self.state);
            return Ok(());
        }
        decode_flagged(&mut self.state, states, EXACT, reader)?;
        derive_identity(&mut self.state);
        if input && layout.input == InputPart::Whole {
            self.input.decode(&LastInput::new(), reader)?;
        } else if input {
            self.input.decode(&base.newest.input, reader)?;
        }
        if layout.modules {
            self.modules.decode(&base.newest.modules, rules, reader)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn forecast(&mut self, base: Baselines<'_, Self>, lossless: bool) {
        if lossless {
            self.state.copy_from(&base.newest.state);
        } else {
            self.state.forecast(base.map(|row| &row.state), EXACT);
        }
        // A copy too, since a blank baseline has not been derived.
        derive_identity(&mut self.state);
        self.copy_input(base.newest);
        self.modules.copy_from(&base.newest.modules);
    }
}

/// A row of any type. Every `other` is of the same type, since it has the same id.
pub(crate) trait AnyRow: Any + Search + Send + Sync {
    fn state(&self) -> &dyn Any;
    fn state_mut(&mut self) -> &mut dyn Any;
    fn transform(&self) -> Option<&PredictedTransform>;
    fn transform_mut(&mut self) -> Option<&mut PredictedTransform>;
    fn modules(&self) -> &ModuleList;
    fn modules_mut(&mut self) -> &mut ModuleList;
    fn boxed(&self) -> Box<dyn AnyRow>;
    fn assign(&mut self, other: &dyn AnyRow);
    /// Computes the derived fields of its state and its dynamic modules.
    fn derive(&mut self);
    /// Blanks the private fields that a client may not have, and says whether that changed any.
    fn redact(&mut self, is_owner: bool) -> bool;
    /// Passes on the row that is shown `t` of the way from `from` to this one: at `pose`, if there
    /// is one, and with the `listed` dynamic modules.
    fn with_blend(
        &self,
        from: &dyn AnyRow,
        t: f32,
        pose: Option<Pose>,
        listed: &mut dyn Iterator<Item = (ModuleId, &dyn AnyModule)>,
        use_row: &mut dyn FnMut(&dyn AnyRow),
    );
    fn copy_input_from(&mut self, other: &dyn AnyRow);
    /// Ends the last input and its repeats.
    fn reset_input(&mut self);
    /// Compares everything but the input, by bits.
    fn same_state(&self, other: &dyn AnyRow) -> bool;
    /// Whether it is `before` with the input that another player's client would guess next.
    fn is_foreseen_from(&self, before: &dyn AnyRow, repeat_ticks: u8) -> bool;
    fn correct(&mut self, predicted: &dyn AnyRow, verified: &dyn AnyRow, step: Correction);
    fn diff(&self, other: &dyn AnyRow, with_input: bool, out: &mut Differ);
    /// Writes a bit, and the difference from `base`, or from a blank row, if there is one.
    fn write(&self, base: Option<&dyn AnyRow>, layout: RowLayout, out: &mut BitWriter);
    fn read(
        &mut self,
        base: Option<&dyn AnyRow>,
        layout: RowLayout,
        rules: &Rules,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError>;
    fn store_state(&self, out: &mut ValueWriter);
    fn load_state(&mut self, from: &mut ValueReader<'_>) -> Result<(), FileError>;
    /// Writes whether it has an input that has not expired, and then its age and the input.
    fn store_input(&self, out: &mut ValueWriter);
    /// Reads those two values.
    fn load_input(&mut self, from: &mut ValueReader<'_>) -> Result<(), FileError>;
    /// Runs `on_appeared` or `on_disposed` on the identity and its static modules.
    fn notify(&self, hook: PresenceHook, view: &mut View<'_>);
    /// Runs `update_view` on the identity and its static modules, blended from `previous` and,
    /// if there is one, put at `pose`.
    fn update(
        &self,
        previous: Option<(&dyn AnyRow, f32)>,
        pose: Option<Pose>,
        verified: Option<&dyn AnyRow>,
        view: &mut View<'_>,
    );
}

impl dyn AnyRow {
    /// Whether it has a transform, and that is relative.
    #[inline]
    pub fn is_relative(&self) -> bool {
        self.transform().is_some_and(|it| it.is_relative())
    }
}

pub(crate) fn typed<T: PredictedIdentity>(row: &dyn AnyRow) -> &Row<T> {
    (row as &dyn Any)
        .downcast_ref()
        .expect("rows with one id have one type")
}

impl<T: PredictedIdentity> AnyRow for Row<T> {
    fn state(&self) -> &dyn Any {
        &self.state
    }

    fn state_mut(&mut self) -> &mut dyn Any {
        &mut self.state
    }

    fn transform(&self) -> Option<&PredictedTransform> {
        PredictedTransform::within(&self.state)
    }

    fn transform_mut(&mut self) -> Option<&mut PredictedTransform> {
        PredictedTransform::within_mut(&mut self.state)
    }

    fn modules(&self) -> &ModuleList {
        &self.modules
    }

    fn modules_mut(&mut self) -> &mut ModuleList {
        &mut self.modules
    }

    fn boxed(&self) -> Box<dyn AnyRow> {
        let mut copy = Self::blank();
        copy.copy_from(self);
        Box::new(copy)
    }

    fn assign(&mut self, other: &dyn AnyRow) {
        self.copy_from(typed(other));
    }

    fn derive(&mut self) {
        derive_identity(&mut self.state);
        self.modules.derive();
    }

    fn redact(&mut self, is_owner: bool) -> bool {
        let mut changed = self.state.redact(is_owner);
        for (_, module) in self.modules.iter_mut() {
            changed |= module.redact_fields(is_owner);
        }
        if changed {
            AnyRow::derive(self);
        }
        changed
    }

    fn with_blend(
        &self,
        from: &dyn AnyRow,
        t: f32,
        pose: Option<Pose>,
        listed: &mut dyn Iterator<Item = (ModuleId, &dyn AnyModule)>,
        use_row: &mut dyn FnMut(&dyn AnyRow),
    ) {
        let from = typed::<T>(from);
        use_row(&Self {
            state: shown(from.state.interpolate(&self.state, t), pose),
            input: LastInput::new(),
            modules: ModuleList::blended(listed, [&from.modules, &self.modules], t),
        });
    }

    fn copy_input_from(&mut self, other: &dyn AnyRow) {
        self.copy_input(typed(other));
    }

    fn reset_input(&mut self) {
        self.input = LastInput::new();
    }

    fn same_state(&self, other: &dyn AnyRow) -> bool {
        let other = typed::<T>(other);
        self.state.same(&other.state) && self.modules.same(&other.modules)
    }

    fn is_foreseen_from(&self, before: &dyn AnyRow, repeat_ticks: u8) -> bool {
        let is_guessed = || {
            let mut guess = LastInput::new();
            guess.copy_from(&typed::<T>(before).input);
            guess.guess(repeat_ticks);
            guess.agrees(&self.input)
        };
        self.same_state(before) && (!Self::HAS_INPUT || is_guessed())
    }

    fn correct(&mut self, predicted: &dyn AnyRow, verified: &dyn AnyRow, step: Correction) {
        let (predicted, verified) = (typed::<T>(predicted), typed::<T>(verified));
        self.state
            .correct(&predicted.state, &verified.state, step, EXACT);
        derive_identity(&mut self.state);
        self.copy_input(verified);
        self.modules
            .correct(&predicted.modules, &verified.modules, step);
    }

    fn diff(&self, other: &dyn AnyRow, with_input: bool, out: &mut Differ) {
        let other = typed::<T>(other);
        self.state.diff(&other.state, EXACT, out);
        self.modules.diff(&other.modules, out);
        if Self::HAS_INPUT && with_input {
            self.input.diff(&other.input, out);
        }
    }

    fn write(&self, base: Option<&dyn AnyRow>, layout: RowLayout, out: &mut BitWriter) {
        let (blank, start) = (Self::blank(), out.len());
        out.bit(true);
        if !self.encode(Baselines::single(base.map_or(&blank, typed)), layout, out) {
            out.truncate(start);
            out.bit(false);
        }
    }

    fn read(
        &mut self,
        base: Option<&dyn AnyRow>,
        layout: RowLayout,
        rules: &Rules,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let blank = Self::blank();
        let base = Baselines::single(base.map_or(&blank, typed));
        if reader.bit()? {
            return self.decode(base, layout, rules, reader);
        }
        self.forecast(base, reader.is_lossless());
        Ok(())
    }

    fn store_state(&self, out: &mut ValueWriter) {
        out.write(&self.state);
    }

    fn load_state(&mut self, from: &mut ValueReader<'_>) -> Result<(), FileError> {
        from.read_into(&mut self.state)?;
        derive_identity(&mut self.state);
        Ok(())
    }

    fn store_input(&self, out: &mut ValueWriter) {
        self.input.store(out);
    }

    fn load_input(&mut self, from: &mut ValueReader<'_>) -> Result<(), FileError> {
        match Self::HAS_INPUT {
            true => self.input.load(from),
            false => from.skip().and_then(|()| from.skip()),
        }
    }

    fn notify(&self, hook: PresenceHook, view: &mut View<'_>) {
        notify_identity(&self.state, hook, view);
    }

    fn update(
        &self,
        previous: Option<(&dyn AnyRow, f32)>,
        pose: Option<Pose>,
        verified: Option<&dyn AnyRow>,
        view: &mut View<'_>,
    ) {
        let previous = previous.map(|(row, t)| (&typed::<T>(row).state, t));
        let verified = verified.map(|row| &typed::<T>(row).state);
        update_identity(&self.state, previous, pose, verified, view);
    }
}

/// Static modules first.
impl<T: PredictedIdentity> Search for Row<T> {
    fn find<'a>(&'a self, wanted: TypeId, found: &mut dyn FnMut(&'a dyn Any)) {
        self.state.visit(&mut Finder(wanted, found));
        self.modules.find(wanted, found);
    }

    fn find_mut<'a>(&'a mut self, wanted: TypeId, found: &mut dyn FnMut(&'a mut dyn Any)) {
        self.state.visit_mut(&mut FinderMut(wanted, found));
        self.modules.find_mut(wanted, found);
    }
}

/// The static modules of a state.
pub(crate) struct Statics<'s, T>(pub &'s mut T);

impl<T: State> Search for Statics<'_, T> {
    fn find<'a>(&'a self, wanted: TypeId, found: &mut dyn FnMut(&'a dyn Any)) {
        self.0.visit(&mut Finder(wanted, found));
    }

    fn find_mut<'a>(&'a mut self, wanted: TypeId, found: &mut dyn FnMut(&'a mut dyn Any)) {
        self.0.visit_mut(&mut FinderMut(wanted, found));
    }
}

pub(crate) fn first<M: 'static>(place: &(impl Search + ?Sized)) -> Option<&M> {
    let mut first = None;
    place.find(TypeId::of::<M>(), &mut |module| {
        first.get_or_insert(module);
    });
    first?.downcast_ref()
}

pub(crate) fn first_mut<M: 'static>(place: &mut (impl Search + ?Sized)) -> Option<&mut M> {
    let mut first = None;
    place.find_mut(TypeId::of::<M>(), &mut |module| {
        first.get_or_insert(module);
    });
    first?.downcast_mut()
}
