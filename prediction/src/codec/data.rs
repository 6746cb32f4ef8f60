//! The traits of predicted data.

use super::soft_correction::SoftCorrection;
use super::stored::Stored;
use super::{
    Accepts, Baselines, BitReader, BitWriter, Budget, DecodeError, Differ, LimitError, Options,
    Schema,
};

/// A plain value: a field of a state, an input, an event or a message.
///
/// Implement it with [`#[derive(Predicted)]`](derive@crate::Predicted).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a plain predicted value",
    label = "can't be predicted as it is",
    note = "if `{Self}` is plain data, write `#[derive(Predicted)]` above its definition",
    note = "if it is a `#[predicted]` module, write `#[module]` on the field, and hold it directly or in an array"
)]
pub trait Predicted: Data {}

/// What an owner sends each tick.
///
/// Implement it with [`#[derive(Input)]`](derive@crate::Input).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input",
    label = "not an input",
    note = "write `#[derive(Input, Default)]` above the definition of `{Self}`"
)]
pub trait Input: Predicted + Default {
    #[doc(hidden)]
    type __Age: Age;
}

/// For how many ticks an input has been missing: a `u8`, or nothing where there is no input, so
/// that it adds no padding to a row.
pub trait Age: Copy + Send + Sync + 'static {
    fn new(ticks: u8) -> Self;
    fn get(self) -> u8;
}

impl Age for u8 {
    #[inline]
    fn new(ticks: u8) -> Self {
        ticks
    }

    #[inline]
    fn get(self) -> u8 {
        self
    }
}

impl Age for () {
    #[inline]
    fn new(_: u8) -> Self {}

    #[inline]
    fn get(self) -> u8 {
        u8::MAX
    }
}

/// One step of a soft correction.
#[derive(Clone, Copy, Debug)]
pub struct Correction {
    /// The fraction of the error to remove.
    pub fraction: f32,
    /// The time that the step covers.
    pub seconds: f32,
    pub(crate) soft: SoftCorrection,
}

impl Correction {
    /// The correction that is due after some time.
    #[must_use]
    pub fn new(soft: SoftCorrection, seconds: f32) -> Self {
        let fraction = 1.0 - (-soft.rate * seconds).exp();
        Self {
            fraction,
            seconds,
            soft,
        }
    }

    /// The fraction of an error in velocity to remove.
    #[must_use]
    pub fn velocity_fraction(self) -> f32 {
        1.0 - (-self.soft.velocity_rate * self.seconds).exp()
    }
}

/// Everything that the runtime does to a value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be predicted",
    note = "write `#[predicted]` above a state, or `#[derive(Predicted)]` above plain data"
)]
pub trait Data: Stored + Send + Sync {
    /// False if `check` can never fail.
    const HAS_LIMITS: bool;
    /// The field options that mean something for this type.
    const ACCEPTS: Accepts = Accepts::NONE;
    /// Whether `blank` fills a `Box`. An enum avoids such variants, which may never end.
    const BLANK_ALLOCATES: bool = false;

    /// Zero, empty, the first variant or no rotation: the baseline of a full encoding.
    fn blank() -> Self;

    /// Does not allocate while lengths, keys and variants are unchanged.
    fn copy_from(&mut self, other: &Self);

    #[must_use]
    fn duplicate(&self) -> Self;

    /// Equality by bits.
    fn same(&self, other: &Self) -> bool;

    /// Equality by bits for exact fields, and within one step for quantised ones.
    fn agrees(&self, sent: &Self, o: &Options) -> bool;

    /// Takes from `sent` each field that does not agree with it.
    fn adopt(&mut self, sent: &Self, o: &Options);

    /// The value a fraction `t` of the way to `next`. What can't blend changes as soon as `t > 0`.
    #[must_use]
    fn blend(&self, next: &Self, t: f32, o: &Options) -> Self;

    /// Where `predicted` was wrong, moves by a fraction of the error, or else takes `verified`.
    fn correct(&mut self, predicted: &Self, verified: &Self, step: Correction, o: &Options);

    fn diff(&self, other: &Self, o: &Options, out: &mut Differ);

    fn describe(o: &Options, out: &mut Schema);

    /// Tests a whole value against its limits.
    fn check(&self, o: &Options) -> Result<(), LimitError>;

    /// `check` for a part of a value. A type that holds collections passes the budget on to them.
    #[inline]
    fn measure(&self, o: &Options, _budget: &mut Budget) -> Result<(), LimitError> {
        self.check(o)
    }

    /// Makes an input finite, in range, and exactly what the wire carries.
    fn clean(&mut self, o: &Options);

    /// Blanks the private fields that a client may not have, and says whether that changed any.
    #[inline]
    fn redact(&mut self, _is_owner: bool) -> bool {
        false
    }

    /// Blanks the `edge` fields.
    #[inline]
    fn clear_edges(&mut self) {}

    /// Takes the `edge` fields of `pending` where this value's are blank.
    #[inline]
    fn keep_edges(&mut self, _pending: &Self) {}

    /// True only if `encode` would return false. It has few branches, so that a loop can pass over
    /// many values at once, and may say false where the exact answer would be slow.
    #[inline(always)]
    fn matches_forecast(&self, base: Baselines<'_, Self>, _: &Options) -> bool {
        base.is_unchanged(self)
    }

    /// Returns false, having written nothing, if the receiver's forecast is right.
    fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool;

    /// Reads what an `encode` that returned true wrote. After an error the content is arbitrary.
    fn decode(
        &mut self,
        base: Baselines<'_, Self>,
        o: &Options,
        r: &mut BitReader<'_>,
    ) -> Result<(), DecodeError>;

    /// What the receiver does where `encode` returned false.
    fn forecast(&mut self, base: Baselines<'_, Self>, o: &Options);
}

impl<T: Data> Baselines<'_, T> {
    /// Whether the two newer baselines are this value, which makes it the forecast of any type.
    #[inline(always)]
    pub(crate) fn is_unchanged(self, value: &T) -> bool {
        value.same(self.newest) & value.same(self.middle)
    }
}

/// Writes one bit, then the delta if there is one.
#[inline]
pub fn encode_flagged<T: Data>(
    value: &T,
    base: Baselines<'_, T>,
    o: &Options,
    w: &mut BitWriter,
) -> bool {
    let flag = w.reserve(1);
    let changed = value.encode(base, o, w);
    if changed {
        w.set(flag);
    }
    changed
}

/// Reads what [`encode_flagged`] wrote.
#[inline]
pub fn decode_flagged<T: Data>(
    value: &mut T,
    base: Baselines<'_, T>,
    o: &Options,
    r: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    let changed = r.bit()?;
    decode_or_forecast(value, changed, base, o, r)
}

/// Reads a part of a value, given what its `encode` returned.
#[inline(always)]
pub fn decode_or_forecast<T: Data>(
    value: &mut T,
    changed: bool,
    base: Baselines<'_, T>,
    o: &Options,
    r: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    if changed {
        return value.decode(base, o, r);
    }
    r.count_copied(base.newest, o)?;
    if r.is_lossless() {
        value.copy_from(base.newest);
    } else {
        value.forecast(base, o);
    }
    Ok(())
}

/// Writes a value that needs no baseline.
pub fn encode_full<T: Data>(value: &T, w: &mut BitWriter) {
    encode_full_with(value, &Options::NONE, w);
}

/// Reads what [`encode_full`] wrote.
pub fn decode_full<T: Data>(r: &mut BitReader<'_>) -> Result<T, DecodeError> {
    let mut value = T::blank();
    decode_full_with(&mut value, &Options::NONE, r)?;
    Ok(value)
}

pub(crate) fn encode_full_with<T: Data>(value: &T, o: &Options, w: &mut BitWriter) {
    encode_flagged(value, Baselines::single(&T::blank()), o, w);
}

pub(crate) fn decode_full_with<T: Data>(
    value: &mut T,
    o: &Options,
    r: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    r.without_baseline(|r| decode_flagged(value, Baselines::single(&T::blank()), o, r))
}

/// `blend` for what can't blend.
#[inline]
pub fn blend_discrete<T: Data>(from: &T, next: &T, t: f32) -> T {
    if t <= 0.0 { from } else { next }.duplicate()
}

/// `correct` for what can't blend.
#[inline]
pub fn correct_discrete<T: Data>(value: &mut T, predicted: &T, verified: &T, o: &Options) {
    if !predicted.agrees(verified, o) {
        value.copy_from(verified);
    }
}

/// The methods of a `Copy` type that holds no collection.
macro_rules! flat_methods {
    () => {
        const HAS_LIMITS: bool = false;

        #[inline]
        fn copy_from(&mut self, other: &Self) {
            *self = *other;
        }

        #[inline]
        fn duplicate(&self) -> Self {
            *self
        }

        #[inline]
        fn check(&self, _: &Options) -> Result<(), super::LimitError> {
            Ok(())
        }
    };
}

/// The comparisons of a type that is always sent exactly.
macro_rules! exact_methods {
    () => {
        #[inline]
        fn same(&self, other: &Self) -> bool {
            self == other
        }

        #[inline]
        fn agrees(&self, sent: &Self, _: &Options) -> bool {
            self == sent
        }

        #[inline]
        fn adopt(&mut self, sent: &Self, _: &Options) {
            self.copy_from(sent);
        }

        fn diff(&self, other: &Self, o: &Options, out: &mut super::Differ) {
            out.leaf(self, other, o);
        }
    };
}

/// The methods of a type with no values in between.
macro_rules! discrete_methods {
    () => {
        #[inline]
        fn blend(&self, next: &Self, t: f32, _: &Options) -> Self {
            super::blend_discrete(self, next, t)
        }

        #[inline]
        fn correct(
            &mut self,
            predicted: &Self,
            verified: &Self,
            _: super::Correction,
            o: &Options,
        ) {
            super::correct_discrete(self, predicted, verified, o);
        }
    };
}

/// `check` for a type that implements `measure`.
macro_rules! check_by_measuring {
    () => {
        #[inline]
        fn check(&self, o: &Options) -> Result<(), LimitError> {
            self.measure(o, &mut Budget::for_check())
        }
    };
}
