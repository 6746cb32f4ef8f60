//! Floats: exact, on a grid, or at half precision.
//!
//! A rounded float travels as an integer *key*. The key of a decoded value is the key that was
//! sent, so both ends forecast alike. A value that has no key is sent unrounded.

use std::array::from_fn;
use std::f64::consts::{PI, TAU};

use half::f16;

use super::bits::{unzigzag, zigzag};
use super::options::Rounding;
use super::outlook::Outlook;
use super::residuals::{Expected, ResidualCoder};
use super::{
    Accepts, Baselines, BitReader, BitWriter, Correction, Data, DecodeError, Differ, Options,
    Predicted, Schema, Trend,
};

/// What `f32` and `f64` share.
pub(super) trait Float: Data + Copy + PartialOrd {
    const BITS: u32;
    /// Up to this grid index, rounding to `Self` moves a point by at most a quarter step.
    const MAX_INDEX: u64;

    fn widen(self) -> f64;
    fn narrow(value: f64) -> Self;
    fn raw(self) -> u64;
    fn from_raw(bits: u64) -> Self;
    /// How many representable values lie from `from` to `self`, wrapping.
    fn steps_from(self, from: Self) -> i64;
    fn stepped(self, steps: i64) -> Self;
}

#[inline(always)]
fn in_range<F: Float>(value: F, o: &Options) -> bool {
    o.float_range
        .is_none_or(|(min, max)| value >= F::narrow(min) && value <= F::narrow(max))
}

#[inline(always)]
fn key_of<F: Float>(value: F, o: &Options) -> Option<i64> {
    let key = match o.rounding {
        Rounding::Exact => return None,
        Rounding::Grid(grid) => {
            let index = grid.index(value.widen());
            (!value.widen().is_nan() && index.unsigned_abs() <= F::MAX_INDEX).then_some(index)?
        }
        Rounding::Half => {
            let half = f16::from_f32(value.widen() as f32);
            let magnitude = half
                .is_finite()
                .then_some(i64::from(half.to_bits() & 0x7fff))?;
            if half.is_sign_negative() {
                -magnitude
            } else {
                magnitude
            }
        }
    };
    // Rounding must not leave the range, or the receiver would take its copy for an unrounded
    // value.
    (in_range(value, o) && in_range(value_of::<F>(key, o), o)).then_some(key)
}

#[inline(always)]
fn value_of<F: Float>(key: i64, o: &Options) -> F {
    F::narrow(match o.rounding {
        Rounding::Grid(grid) => grid.value(key),
        Rounding::Exact | Rounding::Half => {
            let magnitude = f16::from_bits(key.unsigned_abs() as u16 & 0x7fff).to_f64();
            if key < 0 { -magnitude } else { magnitude }
        }
    })
}

/// How far a correct prediction may lie from `sent`.
#[inline(always)]
fn tolerance(sent: f64, o: &Options) -> Option<f64> {
    const EXPONENT: u64 = 0x7ff << 52;
    match o.rounding {
        Rounding::Exact => None,
        Rounding::Grid(grid) => Some(grid.step),
        Rounding::Half => {
            let power_of_two = f64::from_bits(sent.to_bits() & EXPONENT);
            Some(power_of_two.clamp(f16::MIN_POSITIVE.to_f64_const(), 32768.0) / 1024.0)
        }
    }
}

/// None if the newest baseline was sent unrounded, and so is its own forecast.
#[inline(always)]
fn forecast_key<F: Float>(base: Baselines<'_, F>, o: &Options) -> Option<i64> {
    let newest = key_of(*base.newest, o)?;
    if base.newest.raw() != base.middle.raw()
        && let (Some(middle), Some(oldest)) = (key_of(*base.middle, o), key_of(*base.oldest, o))
    {
        return Some(
            newest.wrapping_add(base.trend.smooth_change(newest - middle, middle - oldest).0),
        );
    }
    Some(newest)
}

/// The keys of three baselines, newest first, unless a part of the newest was sent unrounded.
#[inline(always)]
pub(super) fn history<F: Float, const N: usize>(
    [newest, middle, oldest]: [[F; N]; 3],
    o: &Options,
) -> Option<[[i64; N]; 3]> {
    let mut keys = [[0; N]; 3];
    for i in 0..N {
        let key = key_of(newest[i], o)?;
        let older = key_of(middle[i], o).zip(key_of(oldest[i], o));
        (keys[0][i], (keys[1][i], keys[2][i])) = (key, older.unwrap_or((key, key)));
    }
    Some(keys)
}

#[inline(always)]
pub(super) fn rounded_outlook<F: Float, const N: usize>(
    baselines: [[F; N]; 3],
    trend: &Trend,
    o: &Options,
) -> Option<Outlook<N>> {
    history(baselines, o).map(|keys| Outlook::of(keys, trend))
}

impl<const N: usize> Outlook<N> {
    #[inline(always)]
    pub fn encode<F: Float>(&self, value: [F; N], o: &Options, w: &mut BitWriter) -> bool {
        let keys = value.map(|part| key_of(part, o));
        if keys == self.keys.map(Some) {
            return false;
        }
        let mut coder = ResidualCoder::new(N);
        for (i, key) in keys.into_iter().enumerate() {
            match key {
                Some(key) => {
                    coder.write(zigzag(key.wrapping_sub(self.keys[i])), self.expected[i], w)
                }
                None => {
                    coder.write_unrounded(self.expected[i], w);
                    w.bits(value[i].raw(), F::BITS);
                }
            }
        }
        true
    }

    #[inline(always)]
    pub fn decode<F: Float>(
        &self,
        o: &Options,
        r: &mut BitReader<'_>,
    ) -> Result<[F; N], DecodeError> {
        let (mut coder, mut value) = (ResidualCoder::new(N), [F::blank(); N]);
        for (i, part) in value.iter_mut().enumerate() {
            *part = match coder.read_rounded(self.expected[i], r)? {
                Some(residual) => value_of(self.keys[i].wrapping_add(unzigzag(residual)), o),
                None => F::from_raw(r.bits(F::BITS)?),
            };
        }
        Ok(value)
    }

    #[inline(always)]
    pub fn forecast<F: Float>(&self, o: &Options) -> [F; N] {
        from_fn(|i| value_of(self.keys[i], o))
    }
}

/// The parts of an exact value, against their forecasts.
#[inline(always)]
pub(super) fn encode_exact<F: Float, const N: usize>(
    value: [F; N],
    (forecast, expected): ([F; N], [Expected; N]),
    w: &mut BitWriter,
) {
    let mut coder = ResidualCoder::new(N);
    for i in 0..N {
        coder.write(zigzag(value[i].steps_from(forecast[i])), expected[i], w);
    }
}

#[inline(always)]
pub(super) fn decode_exact<F: Float, const N: usize>(
    (mut value, expected): ([F; N], [Expected; N]),
    r: &mut BitReader<'_>,
) -> Result<[F; N], DecodeError> {
    let mut coder = ResidualCoder::new(N);
    for (part, expected) in value.iter_mut().zip(expected) {
        *part = part.stepped(unzigzag(coder.read(expected, r)?));
    }
    Ok(value)
}

#[inline(always)]
fn lone_outlook<F: Float>(base: Baselines<'_, F>, o: &Options) -> Option<Outlook<1>> {
    rounded_outlook(base.all().map(|it| [*it]), base.trend, o)
}

/// Against a baseline that was sent unrounded, a bit says whether the value has a key.
#[inline]
fn encode_rounded<F: Float>(
    value: F,
    base: Baselines<'_, F>,
    o: &Options,
    w: &mut BitWriter,
) -> bool {
    if let Some(outlook) = lone_outlook(base, o) {
        return outlook.encode([value], o, w);
    }
    if value.raw() == base.newest.raw() {
        return false;
    }
    let key = key_of(value, o);
    w.bit(key.is_some());
    match key {
        Some(key) => w.signed(key),
        None => w.bits(value.raw(), F::BITS),
    }
    true
}

#[inline]
fn decode_rounded<F: Float>(
    base: Baselines<'_, F>,
    o: &Options,
    r: &mut BitReader<'_>,
) -> Result<F, DecodeError> {
    Ok(match lone_outlook(base, o) {
        Some(outlook) => outlook.decode(o, r)?[0],
        None if r.bit()? => value_of(r.signed()?, o),
        None => F::from_raw(r.bits(F::BITS)?),
    })
}

/// `to - from`, the short way round for an angle.
#[inline(always)]
fn distance(from: f64, to: f64, o: &Options) -> f64 {
    let direct = to - from;
    if o.angle && direct.abs() > PI {
        (direct + PI).rem_euclid(TAU) - PI
    } else {
        direct
    }
}

macro_rules! floats {
    ($($float:ident: $unsigned:ident, $signed:ident;)*) => {$(
        #[allow(clippy::unnecessary_cast)]
        impl Float for $float {
            const BITS: u32 = $unsigned::BITS;
            const MAX_INDEX: u64 = 1 << if Self::MANTISSA_DIGITS > 24 { 48 } else { 22 };

            #[inline(always)]
            fn widen(self) -> f64 {
                self as f64
            }

            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn raw(self) -> u64 {
                self.to_bits() as u64
            }

            #[inline(always)]
            fn from_raw(bits: u64) -> Self {
                Self::from_bits(bits as $unsigned)
            }

            #[inline(always)]
            fn steps_from(self, from: Self) -> i64 {
                let ordered = |value: Self| {
                    let bits = value.to_bits() as $signed;
                    if bits < 0 { bits ^ $signed::MAX } else { bits }
                };
                ordered(self).wrapping_sub(ordered(from)) as i64
            }

            #[inline(always)]
            fn stepped(self, steps: i64) -> Self {
                let flip = |bits: $signed| if bits < 0 { bits ^ $signed::MAX } else { bits };
                let ordered = flip(self.to_bits() as $signed).wrapping_add(steps as $signed);
                Self::from_bits(flip(ordered) as $unsigned)
            }
        }

        impl Predicted for $float {}

        impl Data for $float {
            const ACCEPTS: Accepts = Accepts::RANGE.with(Accepts::FLOAT).with(Accepts::ROUNDING);

            flat_methods!();

            #[inline]
            fn blank() -> Self {
                0.0
            }

            #[inline(always)]
            fn same(&self, other: &Self) -> bool {
                self.to_bits() == other.to_bits()
            }

            #[inline(always)]
            fn agrees(&self, sent: &Self, o: &Options) -> bool {
                let error = (self.widen() - sent.widen()).abs();
                self.same(sent) | tolerance(sent.widen(), o).is_some_and(|step| error <= step)
            }

            #[inline(always)]
            fn adopt(&mut self, sent: &Self, o: &Options) {
                if !self.agrees(sent, o) {
                    *self = *sent;
                }
            }

            #[inline(always)]
            fn blend(&self, next: &Self, t: f32, o: &Options) -> Self {
                let delta = if o.angle {
                    Self::narrow(distance(self.widen(), next.widen(), o))
                } else {
                    next - self
                };
                if t <= 0.0 {
                    *self
                } else if t < 1.0 && !o.snap && delta.is_finite() {
                    self + delta * Self::from(t)
                } else {
                    *next
                }
            }

            #[inline]
            fn correct(&mut self, predicted: &Self, verified: &Self, step: Correction, o: &Options) {
                if predicted.agrees(verified, o) {
                    return;
                }
                let error = distance(predicted.widen(), verified.widen(), o);
                let moved = Self::narrow(self.widen() + error * f64::from(step.fraction));
                *self = if moved.is_finite() && !o.snap { moved } else { *verified };
            }

            fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
                out.leaf(self, other, o);
            }

            fn describe(o: &Options, out: &mut Schema) {
                out.leaf::<Self>(stringify!($float), o);
            }

            #[inline]
            fn clean(&mut self, o: &Options) {
                if !self.is_finite() {
                    *self = 0.0;
                }
                // Not `min` and `max`, which may return either of two zeros.
                match o.float_range.map(|(min, max)| (Self::narrow(min), Self::narrow(max))) {
                    Some((min, _)) if *self < min => *self = min,
                    Some((_, max)) if *self > max => *self = max,
                    _ => {}
                }
                if let Some(key) = key_of(*self, o) {
                    *self = value_of(key, o);
                }
            }

            #[inline(always)]
            fn matches_forecast(&self, base: Baselines<'_, Self>, o: &Options) -> bool {
                if o.is_exact() { self.same(&base.extrapolated()) } else { base.is_unchanged(self) }
            }

            #[inline(always)]
            fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
                if !w.rounding(o).is_exact() {
                    return encode_rounded(*self, base, o, w);
                }
                let changed = !self.same(&base.extrapolated());
                if changed {
                    let (forecast, expected) = base.outlook();
                    encode_exact([*self], ([forecast], [expected]), w);
                }
                changed
            }

            #[inline(always)]
            fn decode(
                &mut self,
                base: Baselines<'_, Self>,
                o: &Options,
                r: &mut BitReader<'_>,
            ) -> Result<(), DecodeError> {
                *self = match r.rounding(o).rounding {
                    Rounding::Exact => {
                        let (forecast, expected) = base.outlook();
                        decode_exact(([forecast], [expected]), r)?[0]
                    }
                    _ => decode_rounded(base, o, r)?,
                };
                Ok(())
            }

            #[inline(always)]
            fn forecast(&mut self, base: Baselines<'_, Self>, o: &Options) {
                *self = match o.rounding {
                    Rounding::Exact => base.extrapolated(),
                    _ => forecast_key(base, o).map_or(*base.newest, |key| value_of(key, o)),
                };
            }
        }
    )*};
}

floats! {
    f32: u32, i32;
    f64: u64, i64;
}
