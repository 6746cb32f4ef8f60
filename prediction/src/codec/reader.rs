//! Reading bits from the network, within limits.

use super::bits::{low_bits, unzigzag};
use super::limits::{Budget, MAX_NEW_BYTES_PER_READER};
use super::{Data, Options};

/// Why bytes could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    #[error("the data ends too soon")]
    Truncated,
    #[error("the data is not a valid encoding")]
    Invalid,
    #[error("the data exceeds a limit on length, depth or size")]
    TooLarge,
}

/// Reads what a [`BitWriter`](super::BitWriter) wrote, and counts the memory that the decoded values take.
#[derive(Clone, Debug)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    at: usize,
    budget: Budget,
    new_bytes_left: usize,
    /// Whether a value that has no baseline is being read.
    in_full_value: bool,
    lossless: bool,
    /// Whether all values share one budget.
    shared_budget: bool,
}

impl<'a> BitReader<'a> {
    /// The bits that one unaligned load always yields.
    pub(super) const WINDOW: u32 = 56;

    #[must_use]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            at: 0,
            budget: Budget::for_decode(),
            new_bytes_left: MAX_NEW_BYTES_PER_READER,
            in_full_value: false,
            lossless: false,
            shared_budget: false,
        }
    }

    /// The mode must match the writer's. Returns the previous mode.
    pub(crate) fn set_lossless(&mut self, lossless: bool) -> bool {
        std::mem::replace(&mut self.lossless, lossless)
    }

    /// The options with which a float is encoded: none in lossless mode.
    #[inline(always)]
    pub(super) fn rounding<'o>(&self, o: &'o Options) -> &'o Options {
        if !o.is_exact() && self.lossless {
            &Options::NONE
        } else {
            o
        }
    }

    #[inline]
    pub(crate) fn is_lossless(&self) -> bool {
        self.lossless
    }

    /// The bits left, padding included.
    #[inline]
    #[must_use]
    pub fn remaining(&self) -> usize {
        self.bytes.len() * 8 - self.at
    }

    /// Gives the next top-level value a budget of its own.
    #[inline]
    pub fn begin_value(&mut self) {
        if !self.shared_budget {
            self.budget = Budget::for_decode();
        }
    }

    /// Gives all the values that follow this much memory between them.
    pub(crate) fn limit_memory(&mut self, bytes: usize) {
        self.budget = Budget::of(bytes);
        self.shared_budget = true;
    }

    pub(crate) fn memory_left(&self) -> usize {
        self.budget.bytes_left()
    }

    #[inline]
    pub fn bit(&mut self) -> Result<bool, DecodeError> {
        let byte = self.bytes.get(self.at / 8).ok_or(DecodeError::Truncated)?;
        let bit = byte >> (self.at % 8) & 1;
        self.at += 1;
        Ok(bit != 0)
    }

    /// Reads `count` bits, at most 64.
    #[inline]
    pub fn bits(&mut self, count: u32) -> Result<u64, DecodeError> {
        debug_assert!(count <= 64);
        let at = self.skip(count as usize)?;
        let mut value = self.window(at);
        if count > Self::WINDOW {
            value = value & low_bits(32) | self.window(at + 32) << 32;
        }
        Ok(value & low_bits(count))
    }

    #[inline(always)]
    pub fn varint(&mut self) -> Result<u64, DecodeError> {
        let window = self.window(self.at);
        let zeros = window.trailing_zeros().min(7);
        let head_bits = 2 * zeros + 1;
        let length = (1 << zeros | (window >> (zeros + 1) & low_bits(zeros))) as u32 - 1;
        let tail_bits = length.saturating_sub(1);
        if head_bits + tail_bits <= Self::WINDOW {
            self.skip((head_bits + tail_bits) as usize)?;
            return Ok(1 << length >> 1 | (window >> head_bits & low_bits(tail_bits)));
        }
        self.long_varint(head_bits, length)
    }

    #[inline(never)]
    fn long_varint(&mut self, head_bits: u32, length: u32) -> Result<u64, DecodeError> {
        self.skip(head_bits as usize)?;
        if length > 64 {
            return Err(DecodeError::Invalid);
        }
        Ok(1 << (length - 1) | self.bits(length - 1)?)
    }

    #[inline]
    pub fn signed(&mut self) -> Result<i64, DecodeError> {
        self.varint().map(unzigzag)
    }

    /// Replaces the contents of `out` with the next `len` bytes.
    pub fn bytes(&mut self, len: usize, out: &mut Vec<u8>) -> Result<(), DecodeError> {
        out.clear();
        self.append_bytes(len, out)
    }

    pub(super) fn append_bytes(
        &mut self,
        len: usize,
        out: &mut Vec<u8>,
    ) -> Result<(), DecodeError> {
        if len > self.remaining() / 8 {
            return Err(DecodeError::Truncated);
        }
        out.reserve(len);
        for _ in 0..len / 8 {
            out.extend_from_slice(&self.bits(64)?.to_le_bytes());
        }
        for _ in 0..len % 8 {
            out.push(self.bits(8)? as u8);
        }
        Ok(())
    }

    /// Reads a varint that may not exceed `max`.
    #[inline]
    pub(super) fn count(&mut self, max: usize) -> Result<usize, DecodeError> {
        let count = usize::try_from(self.varint()?).ok();
        count
            .filter(|&count| count <= max)
            .ok_or(DecodeError::Invalid)
    }

    /// Passes over `count` bits and returns the position of the first.
    #[inline]
    pub(super) fn skip(&mut self, count: usize) -> Result<usize, DecodeError> {
        if count > self.remaining() {
            return Err(DecodeError::Truncated);
        }
        self.at += count;
        Ok(self.at - count)
    }

    /// At least the next `WINDOW` bits.
    #[inline(always)]
    pub(super) fn peek(&self) -> u64 {
        self.window(self.at)
    }

    /// At least `WINDOW` bits from `at` on, with zeros past the end.
    #[inline]
    pub(super) fn window(&self, at: usize) -> u64 {
        let word = self.bytes.get(at / 8..at / 8 + 8);
        let word = word.and_then(|bytes| bytes.try_into().ok());
        word.map_or_else(|| self.last_word(at / 8), u64::from_le_bytes) >> (at % 8)
    }

    #[cold]
    #[inline(never)]
    fn last_word(&self, start: usize) -> u64 {
        let rest = self.bytes.get(start..).unwrap_or_default().iter();
        rest.rfold(0, |word, &byte| word << 8 | u64::from(byte))
    }

    /// Reads the contents of a box or collection of `len` items, within the value's budget.
    #[inline]
    pub(super) fn nested<Item>(
        &mut self,
        len: usize,
        o: &Options,
        read: impl FnOnce(&mut Self) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        self.budget
            .enter::<Item>(len, o)
            .map_err(|_| DecodeError::TooLarge)?;
        let result = read(self);
        self.budget.leave();
        result
    }

    /// Counts a part that is copied from a baseline. Otherwise delta upon delta could grow a value
    /// without bound.
    #[inline(always)]
    pub(super) fn count_copied<T: Data>(
        &mut self,
        part: &T,
        o: &Options,
    ) -> Result<(), DecodeError> {
        if T::HAS_LIMITS {
            part.measure(o, &mut self.budget)
                .map_err(|_| DecodeError::TooLarge)?;
        }
        Ok(())
    }

    /// Reads a value that has no baseline, and counts all that it holds as new.
    #[inline]
    pub(super) fn without_baseline(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        if self.in_full_value {
            return read(self);
        }
        let before = self.budget.bytes_left();
        self.in_full_value = true;
        let result = read(self);
        self.in_full_value = false;
        result?;
        self.count_new_bytes(before.saturating_sub(self.budget.bytes_left()))
    }

    /// Counts memory that no baseline holds against the whole reader's allowance.
    #[inline]
    pub(super) fn count_new_bytes(&mut self, bytes: usize) -> Result<(), DecodeError> {
        if !self.in_full_value {
            let left = self.new_bytes_left.checked_sub(bytes);
            self.new_bytes_left = left.ok_or(DecodeError::TooLarge)?;
        }
        Ok(())
    }
}

/// Reads a count, and refuses one beyond `limit`.
pub(crate) fn read_count(reader: &mut BitReader<'_>, limit: usize) -> Result<usize, DecodeError> {
    let count = usize::try_from(reader.varint()?).ok();
    count.filter(|it| *it <= limit).ok_or(DecodeError::TooLarge)
}
