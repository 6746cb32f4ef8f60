//! Rounded rotations. A unit quaternion is sent as three components on a grid, and the fourth,
//! the largest, follows from them.
//!
//! ```text
//! | 1 | three residuals |                     the same component is left out as in the baseline
//! | 0 | 1 | which, 2 bits | three residuals | another is
//! | 0 | 0 | four exact floats |               not a unit quaternion
//! ```
//!
//! A forecast from spin knows which component will be left out. The first 1 is then dropped, and the
//! first 0 is the residual that says "unrounded".

use std::array::from_fn;

use super::bits::{unzigzag, zigzag};
use super::float::Float;
use super::options::{Grid, Rounding};
use super::outlook::Outlook;
use super::residuals::{Expected, Forecaster, ResidualCoder};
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

/// The forecast of a rotation. It has no key if the newest baseline was sent unrounded.
#[derive(Clone, Copy)]
pub(super) struct RotationOutlook {
    key: Option<RotationKey>,
    expected: [Expected; 3],
    is_from_spin: bool,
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

    /// Each component follows its own line.
    #[inline]
    pub fn outlook<F: Float>(self, base: Baselines<'_, [F; 4]>) -> RotationOutlook {
        let key = self.key_of(*base.newest);
        let mut history = [key.map_or([0; 3], |it| it.rest); 3];
        let alike =
            |older: &[F; 4]| Some(self.reference::<F>(Some(self.key_of(*older)?), key?.left_out));
        if base.newest != base.oldest || base.newest != base.middle {
            let older = alike(base.middle).zip(alike(base.oldest));
            (history[1], history[2]) = older.unwrap_or((history[0], history[0]));
        }
        let Outlook {
            keys: rest,
            expected,
        } = Outlook::of(history, base.trend);
        let key = key.map(|key| RotationKey { rest, ..key });
        RotationOutlook {
            key,
            expected,
            is_from_spin: false,
        }
    }

    /// The newest baseline after a `turn`, whose axis is likely to be off by `miss` radians. None
    /// unless it was turning before.
    #[inline]
    pub fn turned(
        self,
        base: Baselines<'_, [f32; 4]>,
        turn: [f64; 4],
        miss: f64,
    ) -> Option<RotationOutlook> {
        let (newest, middle) = (self.key_of(*base.newest)?, self.key_of(*base.middle)?);
        if newest == middle {
            return None;
        }
        // Written out, since glam's product differs between platforms.
        let ([a, b, c, d], [x, y, z, w]) = (turn, self.value_of::<f64>(newest));
        let product = [
            d * x + a * w + b * z - c * y,
            d * y - a * z + b * w + c * x,
            d * z + a * y - b * x + c * w,
            d * w - a * x - b * y - c * z,
        ];
        let left_out = largest(product.map(f64::abs));
        let sign = 1.0_f64.copysign(product[left_out]);
        let rest = others(left_out).map(|i| self.0.index(product[i] * sign));
        let steps = (0.5 * miss * self.0.per_unit) as f32;
        let expected = from_fn(|i| {
            let is_still = rest[i] == newest.rest[i] && rest[i] == middle.rest[i];
            Expected::of_size(Forecaster::Spin, false, (!is_still).then_some(steps))
        });
        let key = Some(RotationKey { left_out, rest });
        Some(RotationOutlook {
            key,
            expected,
            is_from_spin: true,
        })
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
        newest: [F; 4],
        outlook: RotationOutlook,
        w: &mut BitWriter,
    ) -> bool {
        let key = self.key_of(value);
        if key.map_or(
            newest.map(F::raw) == value.map(F::raw) && outlook.key.is_none(),
            |key| Some(key) == outlook.key,
        ) {
            return false;
        }
        let is_alike = key
            .zip(outlook.key)
            .is_some_and(|(own, it)| own.left_out == it.left_out);
        if !outlook.is_from_spin {
            w.bit(is_alike);
        } else if !is_alike {
            ResidualCoder::new(3).write_unrounded(outlook.expected[0], w);
        }
        let Some(key) = key else {
            w.bit(false);
            value
                .iter()
                .for_each(|component| w.bits(component.raw(), F::BITS));
            return true;
        };
        if !is_alike {
            w.bits(1 | (key.left_out as u64) << 1, 3);
        }
        let (reference, mut coder) = (
            self.reference::<F>(outlook.key, key.left_out),
            ResidualCoder::new(3),
        );
        for ((index, reference), expected) in
            key.rest.into_iter().zip(reference).zip(outlook.expected)
        {
            coder.write(zigzag(index.wrapping_sub(reference)), expected, w);
        }
        true
    }

    pub fn decode<F: Float>(
        self,
        outlook: RotationOutlook,
        r: &mut BitReader<'_>,
    ) -> Result<[F; 4], DecodeError> {
        let (mut coder, mut first) = (ResidualCoder::new(3), None);
        let is_alike = if outlook.is_from_spin {
            first = coder.read_rounded(outlook.expected[0], r)?;
            first.is_some()
        } else {
            r.bit()?
        };
        let left_out = if is_alike {
            outlook.key.ok_or(DecodeError::Invalid)?.left_out
        } else if r.bit()? {
            coder = ResidualCoder::new(3);
            r.bits(2)? as usize
        } else {
            let mut read_float = || r.bits(F::BITS).map(F::from_raw);
            return Ok([read_float()?, read_float()?, read_float()?, read_float()?]);
        };
        let mut rest = self.reference::<F>(outlook.key, left_out);
        for (index, expected) in rest.iter_mut().zip(outlook.expected) {
            let residual = first.take().map_or_else(|| coder.read(expected, r), Ok)?;
            *index = index.wrapping_add(unzigzag(residual));
        }
        Ok(self.value_of(RotationKey { left_out, rest }))
    }

    pub fn forecast<F: Float>(self, newest: [F; 4], outlook: RotationOutlook) -> [F; 4] {
        outlook.key.map_or(newest, |key| self.value_of(key))
    }
}

/// The index of the largest size, and of the first if several tie.
#[inline]
fn largest(sizes: [f64; 4]) -> usize {
    (1..4).fold(0, |best, i| if sizes[i] > sizes[best] { i } else { best })
}
