//! A quick form for the long residuals of an exact vector that missed by about as much on every axis.
//!
//! ```text
//! 1  width:5  each residual     the width is that of the largest part
//! 0  each residual with its own prefix code
//! ```
//!
//! A smaller part has finer steps, so it is wider by the difference in exponents. Against one
//! baseline there is only the second form, without its bit.

use std::array::from_fn;

use super::bits::{low_bits, unzigzag, zigzag};
use super::float::Float;
use super::{BitReader, BitWriter, DecodeError, Trend};

const WIDTH_BITS: u32 = 5;
/// Shorter residuals are worth their prefix codes.
const LEAST_WIDTH: u32 = 6;
/// The most leading zeros for each part, on average.
const MOST_WASTE: u32 = 3;

/// By how many bits each part is finer than the largest.
#[inline(always)]
fn fineness<const N: usize>(forecast: [f32; N]) -> [u32; N] {
    let exponents = forecast.map(|part| part.to_bits() >> 23 & 0xff);
    let largest = exponents.into_iter().fold(0, u32::max);
    exponents.map(|exponent| largest - exponent)
}

#[inline(always)]
fn widths<const N: usize>(width: u32, fineness: [u32; N]) -> [u32; N] {
    fineness.map(|finer| (width + finer).min(u32::BITS))
}

/// False if the residuals have yet to be written.
#[inline(always)]
pub(super) fn write_block<const N: usize>(
    value: [f32; N],
    forecast: [f32; N],
    trend: &Trend,
    w: &mut BitWriter,
) -> bool {
    if trend.is_none() {
        return false;
    }
    let residuals: [u32; N] = from_fn(|i| zigzag(value[i].steps_from(forecast[i])) as u32);
    let (lengths, fineness) = (residuals.map(|it| (it | 1).ilog2() + 1), fineness(forecast));
    let width = (0..N).fold(0, |most, i| {
        lengths[i].saturating_sub(fineness[i]).max(most)
    });
    let widths = widths(width, fineness);
    let total: u32 = widths.iter().sum();
    let waste = total - lengths.iter().sum::<u32>();
    if !(LEAST_WIDTH..1 << WIDTH_BITS).contains(&width) || waste > MOST_WASTE * N as u32 {
        w.reserve(1);
        return false;
    }
    let mut at = w.reserve((1 + WIDTH_BITS + total) as usize);
    let (mut head, mut head_bits) = (u64::from(width << 1 | 1), 1 + WIDTH_BITS);
    for (residual, width) in residuals.into_iter().zip(widths) {
        w.fill(at, head | u64::from(residual) << head_bits);
        at += (head_bits + width) as usize;
        (head, head_bits) = (0, 0);
    }
    true
}

/// None if the residuals follow in the other form.
#[inline(always)]
pub(super) fn read_block<const N: usize>(
    forecast: [f32; N],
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
    let widths = widths(
        (head >> 1 & low_bits(WIDTH_BITS)) as u32,
        fineness(forecast),
    );
    let mut at = r.skip((1 + WIDTH_BITS + widths.iter().sum::<u32>()) as usize)?;
    at += 1 + WIDTH_BITS as usize;
    Ok(Some(from_fn(|i| {
        let residual = r.window(at) & low_bits(widths[i]);
        at += widths[i] as usize;
        forecast[i].stepped(unzigzag(residual))
    })))
}
