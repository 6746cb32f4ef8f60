//! Rounded rotations. A unit quaternion is sent as three components on a grid, and the fourth,
//! the largest, follows from them.
//!
//! ```text
//! | 1 | three residuals |                     the same component is left out as in the baseline
//! | 0 | 1 | which, 2 bits | three residuals | another is
//! | 0 | 0 | four exact floats |               not a unit quaternion
//! ```

use std::array::from_fn;

use super::float::Float;
use super::options::{Grid, Rounding};
use super::{Baselines, BitReader, BitWriter, DecodeError, Options};

/// Finer than this, `f32` can't tell a point of the grid from its neighbourhood.
const FINEST_STEP: f64 = 1e-5;
const COARSEST_STEP: f64 = 0.05;
/// The step of a half float between 0.5 and 1.
const HALF_STEP: f64 = 1.0 / 2048.0;
/// The least that the left-out component can be: 0.5, less the rounding at the coarsest step.
const MIN_LEFT_OUT: f64 = 0.4;

#[derive(Clone, Copy, PartialEq, Eq)]
struct RotationKey {
    left_out: usize,
    rest: [i64; 3],
}

#[inline]
fn others(left_out: usize) -> [usize; 3] {
    from_fn(|index| index + usize::from(index >= left_out))
}

#[derive(Clone, Copy)]
pub(super) struct SmallestThree(Grid);

impl SmallestThree {
    /// None if the rotation is to be exact.
    #[inline(always)]
    pub fn of(o: &Options) -> Option<Self> {
        match o.rounding {
            Rounding::Exact => None,
            Rounding::Half => Some(Self(Grid::new(HALF_STEP))),
            Rounding::Grid(grid) if grid.step < FINEST_STEP => None,
            Rounding::Grid(grid) if grid.step > COARSEST_STEP => {
                Some(Self(Grid::new(COARSEST_STEP)))
            }
            Rounding::Grid(grid) => Some(Self(grid)),
        }
    }

    /// Within a step, of either sign. The left-out component sums the errors of three.
    #[inline]
    pub fn agrees<F: Float>(self, own: [F; 4], sent: [F; 4]) -> bool {
        let (own, sent) = (own.map(F::widen), sent.map(F::widen));
        let sign = 1.0_f64.copysign((0..4).map(|i| own[i] * sent[i]).sum());
        let largest = largest(sent.map(f64::abs));
        (0..4).fold(true, |all, i| {
            // Near a tie, any of the tied components may have been left out.
            let derived = sent[i].abs() >= sent[largest].abs() - 3.0 * self.0.step;
            let tolerance = if derived {
                3.0 * self.0.step
            } else {
                self.0.step
            };
            all & ((own[i] * sign - sent[i]).abs() <= tolerance)
        })
    }

    /// What the receiver gets.
    pub fn round<F: Float>(self, value: [F; 4]) -> [F; 4] {
        self.key_of(value).map_or(value, |key| self.value_of(key))
    }

    #[inline]
    fn left_out_squared(self, rest: [i64; 3]) -> f64 {
        let [a, b, c] = rest.map(|index| self.0.value(index));
        1.0 - (a * a + b * b + c * c)
    }

    #[inline]
    fn is_on_grid<F: Float>(self, component: F, index: i64) -> bool {
        F::narrow(self.0.value(index)) == component
    }

    /// Near a tie, as in a quarter turn, rounding can make another component the largest. A decoded
    /// value still shows which was left out: it is the only one off the grid.
    #[inline]
    fn key_of<F: Float>(self, value: [F; 4]) -> Option<RotationKey> {
        let wide = value.map(F::widen);
        let excess = wide
            .iter()
            .map(|component| component * component)
            .sum::<f64>()
            - 1.0;
        if excess.is_nan() || excess.abs() > (self.0.step / 2.0).min(1e-3) {
            return None;
        }
        let indices = wide.map(|component| self.0.index(component));
        let key = |left_out: usize| {
            let sign = if wide[left_out] < 0.0 { -1 } else { 1 };
            let rest = others(left_out).map(|i| indices[i] * sign);
            (self.left_out_squared(rest) >= MIN_LEFT_OUT * MIN_LEFT_OUT)
                .then_some(RotationKey { left_out, rest })
        };
        let off_grid = (0..4).fold(0_u8, |set, i| {
            set | u8::from(!self.is_on_grid(value[i], indices[i])) << i
        });
        if off_grid.is_power_of_two()
            && let Some(key) = key(off_grid.trailing_zeros() as usize)
        {
            return Some(key);
        }
        key(largest(wide.map(f64::abs)))
    }

    #[inline]
    fn value_of<F: Float>(self, key: RotationKey) -> [F; 4] {
        let mut value = [F::narrow(self.left_out_squared(key.rest).max(0.0).sqrt()); 4];
        for (i, index) in others(key.left_out).into_iter().zip(key.rest) {
            value[i] = F::narrow(self.0.value(index));
        }
        // If chance put it on the grid, and it is not the largest, mark it for `key_of`.
        let derived = value[key.left_out];
        if largest(value.map(|component| component.widen().abs())) != key.left_out
            && self.is_on_grid(derived, self.0.index(derived.widen()))
        {
            value[key.left_out] = derived.stepped(1);
        }
        value
    }

    /// None if the newest baseline was sent unrounded.
    #[inline]
    fn forecast_key<F: Float>(self, base: Baselines<'_, [F; 4]>) -> Option<RotationKey> {
        let mut key = self.key_of(*base.newest)?;
        if base.newest != base.middle
            && let (Some(middle), Some(oldest)) =
                (self.key_of(*base.middle), self.key_of(*base.oldest))
            && middle.left_out == key.left_out
            && oldest.left_out == key.left_out
        {
            key.rest = from_fn(|i| {
                let (newer, older) = (
                    key.rest[i] - middle.rest[i],
                    middle.rest[i] - oldest.rest[i],
                );
                key.rest[i].wrapping_add(base.trend.change(newer, older))
            });
        }
        Some(key)
    }

    /// What to subtract from the three components other than `left_out`.
    #[inline]
    fn reference<F: Float>(self, expected: Option<RotationKey>, left_out: usize) -> [i64; 3] {
        match expected {
            None => [0; 3],
            Some(key) if key.left_out == left_out => key.rest,
            Some(key) => {
                let wide = self.value_of::<F>(key).map(F::widen);
                let sign = 1.0_f64.copysign(wide[left_out]);
                others(left_out).map(|i| self.0.index(wide[i] * sign))
            }
        }
    }

    pub fn encode<F: Float>(
        self,
        value: [F; 4],
        base: Baselines<'_, [F; 4]>,
        w: &mut BitWriter,
    ) -> bool {
        let unmoved = |from: &[F; 4]| from.map(F::raw) == value.map(F::raw);
        let expected = self.forecast_key(base);
        match self.key_of(value) {
            None if unmoved(base.newest) => return false,
            None => {
                w.bits(0, 2);
                value
                    .iter()
                    .for_each(|component| w.bits(component.raw(), F::BITS));
            }
            Some(key) if Some(key) == expected => return false,
            Some(key) => {
                if expected.is_some_and(|expected| expected.left_out == key.left_out) {
                    w.bit(true);
                } else {
                    w.bits(0b10 | (key.left_out as u64) << 2, 4);
                }
                for (index, reference) in key
                    .rest
                    .into_iter()
                    .zip(self.reference::<F>(expected, key.left_out))
                {
                    w.signed(index.wrapping_sub(reference));
                }
            }
        }
        true
    }

    pub fn decode<F: Float>(
        self,
        base: Baselines<'_, [F; 4]>,
        r: &mut BitReader<'_>,
    ) -> Result<[F; 4], DecodeError> {
        let expected = self.forecast_key(base);
        let left_out = if r.bit()? {
            expected.ok_or(DecodeError::Invalid)?.left_out
        } else if r.bit()? {
            r.bits(2)? as usize
        } else {
            let mut read_float = || r.bits(F::BITS).map(F::from_raw);
            return Ok([read_float()?, read_float()?, read_float()?, read_float()?]);
        };
        let mut rest = self.reference::<F>(expected, left_out);
        for index in &mut rest {
            *index = index.wrapping_add(r.signed()?);
        }
        Ok(self.value_of(RotationKey { left_out, rest }))
    }

    pub fn forecast<F: Float>(self, base: Baselines<'_, [F; 4]>) -> [F; 4] {
        self.forecast_key(base)
            .map_or(*base.newest, |key| self.value_of(key))
    }
}

/// The index of the largest size, and of the first if several tie.
#[inline]
fn largest(sizes: [f64; 4]) -> usize {
    (1..4).fold(0, |best, i| if sizes[i] > sizes[best] { i } else { best })
}
