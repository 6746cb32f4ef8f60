//! The residuals of a float, a vector or a rotation.
//!
//! ```text
//! residual  symbol  length:7 if the symbol is the escape  the bits below its leading one
//! ```
//!
//! A symbol says that a residual is zero, or how its bit length compares with the expected one. Its
//! prefix code depends on how the value was forecast, on the expected length, and on how far off
//! that was for the part before. The codes are fixed, so encoded bits can be shared and spliced.

use super::bits::{bit_length, low_bits};
use super::prefix_codes::{CONTEXTS, SYMBOLS, code_of, symbol_at};
use super::{BitReader, BitWriter, DecodeError};

/// How a value was forecast.
#[derive(Clone, Copy)]
pub(super) enum Forecaster {
    /// Exact floats, which are held or follow a line.
    Exact = 0,
    /// The same for rounded ones.
    Rounded = 2,
    Velocity = 4,
    Spin = 5,
    /// One baseline, which is not zero.
    Lone = 6,
}

const SIZE_CLASSES: usize = 6;
/// The first part, the last if all others were zero, and five for a length from two under the
/// expected one to two over.
const SURPRISE_CLASSES: usize = 7;
const FIRST: usize = 0;
const NOT_ZERO: usize = 1;
const AS_EXPECTED: i32 = 4;
const _: () =
    assert!(CONTEXTS == (Forecaster::Lone as usize + 1) * SIZE_CLASSES * SURPRISE_CLASSES);

const ESCAPE: u32 = SYMBOLS as u32 - 1;
/// The symbol of the expected length.
const MIDDLE: i32 = 7;
const LENGTH_BITS: u32 = 7;
/// In place of a length: the value has no key.
const UNROUNDED: u32 = 65;

/// What both ends expect of a residual.
#[derive(Clone, Copy)]
pub(super) struct Expected {
    forecaster: u32,
    /// Zero for a part that has been still.
    length: i32,
}

impl Expected {
    #[inline(always)]
    pub fn new(forecaster: Forecaster, is_linear: bool, length: i32) -> Self {
        let forecaster = forecaster as u32 + u32::from(is_linear);
        Self { forecaster, length }
    }

    /// For a value that is new. It takes the codes of still parts on a line, which nothing else uses.
    #[inline(always)]
    pub fn from_zero(forecaster: Forecaster) -> Self {
        Self::new(forecaster, true, 0)
    }

    /// From the likely size of the residual, in steps of the grid.
    #[inline(always)]
    pub fn of_size(forecaster: Forecaster, is_linear: bool, steps: Option<f32>) -> Self {
        let length = |steps: f32| (((steps.to_bits() >> 23 & 0xff) as i32) - 125).clamp(1, 40);
        Self::new(forecaster, is_linear, steps.map_or(0, length))
    }
}

/// Goes through the parts of one value. Both ends keep it alike.
pub(super) struct ResidualCoder {
    parts_left: usize,
    surprise: usize,
    /// What the part before was off by, beyond what its class says.
    shift: i32,
    /// The last length that was not zero.
    last: i32,
}

impl ResidualCoder {
    #[inline(always)]
    pub fn new(parts: usize) -> Self {
        Self {
            parts_left: parts,
            surprise: FIRST,
            shift: 0,
            last: 0,
        }
    }

    /// The next part's context, and the length that its middle symbol stands for.
    #[inline(always)]
    fn context(&mut self, expected: Expected) -> (usize, i32) {
        self.parts_left -= 1;
        let is_forced = self.parts_left == 0 && self.last == 0;
        let surprise = if is_forced { NOT_ZERO } else { self.surprise };
        let (size, middle) = if expected.length == 0 {
            (0, self.last.max(MIDDLE))
        } else {
            let length = expected.length + self.shift;
            (length.min(4) + i32::from(length > 5), length)
        };
        let row = expected.forecaster as usize * SIZE_CLASSES + size as usize;
        (row * SURPRISE_CLASSES + surprise, middle)
    }

    #[inline(always)]
    fn learn(&mut self, expected: Expected, length: u32) {
        let length = length as i32;
        if length != 0 {
            self.last = length;
        }
        if expected.length != 0 {
            let surprise = length - expected.length;
            self.shift = (surprise - 2).max(0);
            self.surprise = (surprise.clamp(-2, 2) + AS_EXPECTED) as usize;
        } else if length != 0 {
            self.surprise = SURPRISE_CLASSES - 1;
        }
    }

    /// Takes a residual that is folded to be unsigned.
    #[inline(always)]
    pub fn write(&mut self, residual: u64, expected: Expected, w: &mut BitWriter) {
        let ((context, middle), length) = (self.context(expected), bit_length(residual));
        self.learn(expected, length);
        let relative = (length as i32 - middle + MIDDLE) as u32;
        let tail_bits = length.saturating_sub(1);
        if length != 0 && (!(1..ESCAPE).contains(&relative) || length > 48) {
            write_escape(context, length, w);
            return w.bits(residual, tail_bits);
        }
        let symbol = if length == 0 { 0 } else { relative };
        w.count_symbol(context, symbol);
        let (code, code_bits) = code_of(context, symbol);
        let at = w.reserve((code_bits + tail_bits) as usize);
        w.fill(at, code | (residual ^ 1 << length >> 1) << code_bits);
    }

    /// Says that the part has no key. Its bits must follow.
    pub fn write_unrounded(&mut self, expected: Expected, w: &mut BitWriter) {
        write_escape(self.context(expected).0, UNROUNDED, w);
        self.learn(expected, UNROUNDED);
    }

    /// None for a part that has no key.
    #[inline(always)]
    pub fn read_rounded(
        &mut self,
        expected: Expected,
        r: &mut BitReader<'_>,
    ) -> Result<Option<u64>, DecodeError> {
        let ((context, middle), window) = (self.context(expected), r.peek());
        let (symbol, code_bits) = symbol_at(context, window);
        let relative = (symbol as i32 + middle - MIDDLE) as u32;
        if symbol != 0 && (symbol == ESCAPE || !(1..=48).contains(&relative)) {
            let (length, residual) = read_escape(symbol, code_bits, r)?;
            self.learn(expected, length);
            return Ok(residual);
        }
        let length = if symbol == 0 { 0 } else { relative };
        self.learn(expected, length);
        let tail_bits = length.saturating_sub(1);
        r.skip((code_bits + tail_bits) as usize)?;
        Ok(Some(
            1 << length >> 1 | window >> code_bits & low_bits(tail_bits),
        ))
    }

    #[inline(always)]
    pub fn read(&mut self, expected: Expected, r: &mut BitReader<'_>) -> Result<u64, DecodeError> {
        self.read_rounded(expected, r)?.ok_or(DecodeError::Invalid)
    }
}

#[inline(never)]
fn write_escape(context: usize, length: u32, w: &mut BitWriter) {
    w.count_symbol(context, ESCAPE);
    let (code, code_bits) = code_of(context, ESCAPE);
    w.bits(
        code | u64::from(length) << code_bits,
        code_bits + LENGTH_BITS,
    );
}

/// Gives the length too.
#[inline(never)]
fn read_escape(
    symbol: u32,
    code_bits: u32,
    r: &mut BitReader<'_>,
) -> Result<(u32, Option<u64>), DecodeError> {
    r.skip(code_bits as usize)?;
    match (symbol, r.bits(LENGTH_BITS)? as u32) {
        (ESCAPE, UNROUNDED) => Ok((UNROUNDED, None)),
        (ESCAPE, length @ 1..=64) => Ok((length, Some(1 << (length - 1) | r.bits(length - 1)?))),
        _ => Err(DecodeError::Invalid),
    }
}
