//! A quick form for the long residuals of an exact vector that missed by about as much on every axis.
//!
//! ```text
//! 1  width:5  each residual     the width is that of the largest part
//! 0  each residual with its own prefix code
//! ```
//!
//! A smaller part has finer steps, so it is wider by the difference in exponents. Against one
//! baseline there is only the second form, without its bit.

use wide::{f32x4, i32x4, u32x4};

use super::bits::low_bits;
use super::simd::{parts_of, spread, to_lanes};
use super::{BitReader, BitWriter, DecodeError, Trend};

const WIDTH_BITS: u32 = 5;
/// Shorter residuals are worth their prefix codes.
const LEAST_WIDTH: i32 = 6;
/// The most leading zeros for each part, on average.
const MOST_WASTE: i32 = 3;

#[inline(always)]
fn exponents(lanes: f32x4) -> i32x4 {
    lanes.abs().to_bits().cast_signed() >> 23
}

/// Turns the bits of floats into integers of the same order, and back.
#[inline(always)]
fn reorder(bits: i32x4) -> i32x4 {
    bits ^ (bits >> 31 & i32x4::splat(i32::MAX))
}

#[inline(always)]
fn ordered(lanes: f32x4) -> i32x4 {
    reorder(lanes.to_bits().cast_signed())
}

/// The bit lengths of folded steps, at least 1. A float's exponent finds all four at once.
#[inline(always)]
fn lengths(steps: i32x4) -> i32x4 {
    let halves: i32x4 = steps ^ steps >> 31;
    // With a zero after the leading one, no rounding carries.
    let leading = halves & !(halves >> 1_i32);
    exponents(leading.round_float() + 0.5) - i32x4::splat(125)
}

/// Of parts that all reach up to one exponent.
#[inline(always)]
fn widths<const N: usize>(reach: i32, exponents: i32x4) -> [i32; N] {
    let widths = (i32x4::splat(reach) - exponents).min(i32x4::splat(32));
    parts_of(widths.to_array())
}

/// False if the residuals have yet to be written.
#[inline(always)]
pub(super) fn write_block<const N: usize>(
    value: [f32; N],
    forecast: f32x4,
    trend: &Trend,
    w: &mut BitWriter,
) -> bool {
    if trend.is_none() {
        return false;
    }
    let steps = ordered(to_lanes(value)) - ordered(forecast);
    let (lengths, exponents) = (lengths(steps), exponents(forecast));
    let reach = (lengths + exponents).reduce_max();
    let (width, widths) = (
        reach - exponents.reduce_max(),
        widths::<N>(reach, exponents),
    );
    let total: i32 = widths.iter().sum();
    let waste = total - parts_of::<_, N>(lengths.to_array()).iter().sum::<i32>();
    if !(LEAST_WIDTH..1 << WIDTH_BITS).contains(&width) || waste > MOST_WASTE * N as i32 {
        w.reserve(1);
        return false;
    }
    let folded: i32x4 = steps << 1 ^ steps >> 31;
    let residuals: [u32; N] = parts_of(folded.cast_unsigned().to_array());
    let part = |i: usize| match i {
        0 => ((width << 1 | 1) as u64, 1 + WIDTH_BITS as usize),
        _ if i > N => (0, 0),
        _ => (residuals[i - 1].into(), widths[i - 1] as usize),
    };
    let mut at = w.reserve(1 + WIDTH_BITS as usize + total as usize);
    // Any two fit in a word.
    for pair in 0..=N / 2 {
        let ((first, shift), (second, rest)) = (part(2 * pair), part(2 * pair + 1));
        w.fill(at, first | second << shift);
        at += shift + rest;
    }
    true
}

/// None if the residuals follow in the other form.
#[inline(always)]
pub(super) fn read_block<const N: usize>(
    forecast: f32x4,
    trend: &Trend,
    r: &mut BitReader<'_>,
) -> Result<Option<[f32; N]>, DecodeError> {
    if trend.is_none() {
        return Ok(None);
    }
    let head = r.peek();
    if head & 1 == 0 {
        return r.skip(1).map(|_| None);
    }
    let (width, exponents) = (head >> 1 & low_bits(WIDTH_BITS), exponents(forecast));
    let widths = widths::<N>(width as i32 + exponents.reduce_max(), exponents);
    let head_bits = 1 + WIDTH_BITS as usize;
    let mut at = head_bits + r.skip(head_bits + widths.iter().sum::<i32>() as usize)?;
    let mut residuals = [0; N];
    for (residual, width) in residuals.iter_mut().zip(widths) {
        *residual = (r.window(at) & low_bits(width as u32)) as u32;
        at += width as usize;
    }
    let folded = u32x4::from_array(spread(residuals));
    let steps = (folded >> 1_u32).cast_signed() ^ (folded.cast_signed() << 31_i32) >> 31;
    let value = f32x4::from_bits(reorder(ordered(forecast) + steps).cast_unsigned());
    Ok(Some(parts_of(value.to_array())))
}
