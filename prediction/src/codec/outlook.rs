//! A forecast, and by how much it is likely to miss: as much as it would have missed lately.

use std::array::from_fn;

use wide::{f32x4, i32x4};

use super::baselines::{Baselines, MIN_EXTRAPOLATED_CHANGE, Trend};
use super::bits::bit_length;
use super::residuals::{Expected, Forecaster};

/// The share of a part's expected miss that is the mean of all parts'.
const POOLED: f32 = 0.25;
/// The longest residual to expect of an `f32`. One that crosses zero is a few bits longer.
const MAX_EXACT_LENGTH: i32 = 27;

/// Of the parts of one value, as keys on a grid.
#[derive(Clone, Copy)]
pub(super) struct Outlook<const N: usize> {
    pub keys: [i64; N],
    pub expected: [Expected; N],
}

impl<const N: usize> Outlook<N> {
    /// From the keys of the baselines, newest first.
    #[inline(always)]
    pub fn of([newest, middle, oldest]: [[i64; N]; 3], trend: &Trend) -> Self {
        if trend.is_none() {
            let expected = newest.map(|key| match bit_length(key.unsigned_abs()) {
                0 => Expected::from_zero(Forecaster::Rounded),
                length => Expected::new(Forecaster::Lone, false, length as i32 / 2 + 1),
            });
            return Self {
                keys: newest,
                expected,
            };
        }
        let newer: [i64; N] = from_fn(|i| newest[i] - middle[i]);
        let older: [i64; N] = from_fn(|i| middle[i] - oldest[i]);
        let changes: [(i64, bool); N] = from_fn(|i| trend.smooth_change(newer[i], older[i]));
        let misses = pooled::<N>(from_fn(|i| {
            trend.miss(newer[i] as f32, older[i] as f32, changes[i].1)
        }));
        Self {
            keys: from_fn(|i| newest[i].wrapping_add(changes[i].0)),
            expected: from_fn(|i| {
                let miss = (newer[i] | older[i] != 0).then_some(misses[i]);
                Expected::of_size(Forecaster::Rounded, changes[i].1, miss)
            }),
        }
    }
}

/// One miss is a poor guess at the next, so each part borrows from the others.
#[inline(always)]
pub(super) fn pooled<const N: usize>(misses: [f32; N]) -> [f32; N] {
    let shared = misses.iter().sum::<f32>() * (POOLED / N as f32);
    misses.map(|own| own * (1.0 - POOLED) + shared)
}

impl Trend {
    #[inline(always)]
    pub(super) fn is_none(&self) -> bool {
        self.curve == 0.0
    }

    /// `change` for a quantity that tends to vary smoothly: a line bends on a little, and a change
    /// that was no line, but kept its direction, goes on at half its pace.
    #[inline(always)]
    pub(super) fn smooth_change(&self, newer: i64, older: i64) -> (i64, bool) {
        /// In steps. A smaller bend may be mere rounding.
        const LEAST_BEND: f32 = 2.0;
        let line = self.change(newer, older);
        let bend = newer as f32 - older as f32 * self.behind();
        let more = if line != 0 && bend.abs() > LEAST_BEND {
            bend * self.curve * 0.6
        } else if line == 0 && newer.signum() == older.signum() {
            newer as f32 * self.ahead() * 0.5
        } else {
            0.0
        };
        (line.wrapping_add(more as i64), line != 0)
    }

    /// How far a line, or the newest baseline, would be off if the last two changes went on.
    #[inline(always)]
    pub(super) fn miss(&self, newer: f32, older: f32, is_linear: bool) -> f32 {
        let older = older * self.behind();
        if is_linear {
            (newer - older).abs() * self.curve
        } else {
            (newer.abs() * 0.5 + older.abs() * 0.25) * self.ahead()
        }
    }
}

#[inline(always)]
fn exponent(value: f32) -> i32 {
    (value.to_bits() >> 23 & 0xff) as i32
}

#[inline(always)]
fn lone_exact(is_zero: bool, digits: i32) -> Expected {
    match is_zero {
        true => Expected::from_zero(Forecaster::Exact),
        false => Expected::new(Forecaster::Lone, false, digits - 2),
    }
}

/// For an exact float, whose residuals count representable values.
macro_rules! exact_outlook {
    ($float:ty) => {
        impl Baselines<'_, $float> {
            #[inline(always)]
            #[allow(clippy::unnecessary_cast)]
            pub(super) fn outlook(self) -> ($float, Expected) {
                let (forecast, newest) = (self.extrapolated(), self.newest.to_bits());
                let is_linear = forecast.to_bits() != newest;
                let is_still =
                    (newest == self.middle.to_bits()) & (newest == self.oldest.to_bits());
                let (newer, older) = (self.newest - self.middle, self.middle - self.oldest);
                let miss = self.trend.miss(newer as f32, older as f32, is_linear);
                let size = forecast.abs() as f32 + MIN_EXTRAPOLATED_CHANGE;
                let length = exponent(miss + MIN_EXTRAPOLATED_CHANGE) - exponent(size);
                let digits = <$float>::MANTISSA_DIGITS as i32;
                let length = (length + digits + 1).clamp(1, digits + 3);
                let length = if is_still { 0 } else { length };
                (
                    forecast,
                    if self.trend.is_none() {
                        lone_exact(newest == 0, digits)
                    } else {
                        Expected::new(Forecaster::Exact, is_linear, length)
                    },
                )
            }
        }
    };
}

exact_outlook!(f32);
exact_outlook!(f64);

impl<T> Baselines<'_, T> {
    /// What to expect beside the `forecast` of up to four exact `f32`.
    #[inline(always)]
    pub(super) fn expected_lanes(
        self,
        lanes: impl Fn(&T) -> f32x4,
        forecast: f32x4,
    ) -> [Expected; 4] {
        let [newest, middle, oldest] = [self.newest, self.middle, self.oldest].map(lanes);
        if self.trend.is_none() {
            return newest
                .to_array()
                .map(|it| lone_exact(it.to_bits() == 0, f32::MANTISSA_DIGITS as i32));
        }
        let (newer, older) = (newest - middle, (middle - oldest) * self.trend.behind());
        let bits = |lanes: f32x4| lanes.to_bits().cast_signed();
        let is_held = bits(forecast).simd_eq(bits(newest));
        let is_still = bits(newest).simd_eq(bits(middle)) & bits(newest).simd_eq(bits(oldest));
        let held = (newer.abs() * 0.5 + older.abs() * 0.25) * self.trend.ahead();
        let curved = (newer - older).abs() * self.trend.curve;
        let misses = f32x4::from_bits(is_held.cast_unsigned()).select(held, curved);
        // In a fixed order, so that every platform gets the same bits.
        let [a, b, c, d] = misses.to_array();
        let misses = misses * (1.0 - POOLED)
            + ((a + b + (c + d)) * (POOLED / 4.0) + MIN_EXTRAPOLATED_CHANGE);
        let exponents = |lanes: f32x4| bits(lanes.abs()) >> 23;
        let lengths: i32x4 = exponents(misses) - exponents(forecast) + i32x4::splat(25);
        let lengths = lengths
            .max(i32x4::splat(1))
            .min(i32x4::splat(MAX_EXACT_LENGTH));
        let (lengths, is_held) = ((lengths & !is_still).to_array(), is_held.to_array());
        from_fn(|i| Expected::new(Forecaster::Exact, is_held[i] == 0, lengths[i]))
    }
}
