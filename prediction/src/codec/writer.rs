//! Writing bits, a word at a time.

use std::ops::Range;

use super::Options;
use super::bits::{bit_length, low_bits, zigzag};
use super::prefix_codes::SYMBOLS;

/// For each bit length, its Elias gamma code and the bits that this takes.
const VARINT_HEADS: [(u16, u8); 65] = {
    let mut heads = [(0, 0); 65];
    let mut number = 1_u16;
    while number <= 65 {
        let zeros = number.ilog2();
        heads[number as usize - 1] = (
            ((number - (1 << zeros)) << 1 | 1) << zeros,
            2 * zeros as u8 + 1,
        );
        number += 1;
    }
    heads
};

/// The varint of a value up to this long fits in a word.
const SHORT_BITS: u32 = 48;

/// A varint's code and its length.
#[inline(always)]
fn short_varint(value: u64) -> (u64, usize) {
    let length = bit_length(value);
    let (head, head_bits) = VARINT_HEADS[length as usize];
    let leading_one = 1 << length >> 1;
    let code = u64::from(head) | (value ^ leading_one) << head_bits;
    (
        code,
        usize::from(head_bits) + length.saturating_sub(1) as usize,
    )
}

/// A growing string of bits.
#[derive(Clone, Debug, Default)]
pub struct BitWriter {
    /// Zero from `len` on. It may also end before `len`, and the missing bits are then zero:
    /// that makes reserving flags, and giving them back, a mere addition.
    words: Vec<u64>,
    len: usize,
    lossless: bool,
    #[cfg(debug_assertions)]
    symbol_counts: Vec<[u64; SYMBOLS]>,
}

impl BitWriter {
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Makes values keep every bit, whatever their options. Their baselines must then be single.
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

    /// For training: how often each symbol was written, in the contexts that this list has room for.
    /// Only a build with debug assertions counts.
    pub fn symbol_counts(&mut self) -> Option<&mut Vec<[u64; SYMBOLS]>> {
        #[cfg(debug_assertions)]
        return Some(&mut self.symbol_counts);
        #[cfg(not(debug_assertions))]
        None
    }

    #[inline(always)]
    #[cfg_attr(not(debug_assertions), allow(unused_variables))]
    pub(super) fn count_symbol(&mut self, context: usize, symbol: u32) {
        #[cfg(debug_assertions)]
        if let Some(counts) = self.symbol_counts.get_mut(context) {
            counts[symbol as usize] += 1;
        }
    }

    /// The length in bits.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Drops all but the first `bits` bits.
    #[inline]
    pub fn truncate(&mut self, bits: usize) {
        if bits >= self.len {
            return;
        }
        let used = self.len.div_ceil(64).min(self.words.len());
        if let Some([first, rest @ ..]) = self.words.get_mut(bits / 64..used) {
            *first &= low_bits((bits % 64) as u32);
            if !rest.is_empty() {
                rest.fill(0);
            }
        }
        self.len = bits;
    }

    #[inline]
    pub fn bit(&mut self, bit: bool) {
        self.bits(u64::from(bit), 1);
    }

    /// Writes the low `count` bits of `value`, at most 64.
    #[inline]
    pub fn bits(&mut self, value: u64, count: u32) {
        debug_assert!(count <= 64);
        let at = self.reserve(count as usize);
        self.fill(at, value & low_bits(count));
    }

    /// Writes the value's bit length in Elias gamma, then its bits below the leading one.
    /// 0 takes one bit, 1 three, 2 and 3 four, 4 to 7 seven.
    #[inline]
    pub fn varint(&mut self, value: u64) {
        if value >> SHORT_BITS == 0 {
            let (code, count) = short_varint(value);
            let at = self.reserve(count);
            return self.fill(at, code);
        }
        let length = bit_length(value);
        let (head, head_bits) = VARINT_HEADS[length as usize];
        self.bits(head.into(), head_bits.into());
        self.bits(value, length - 1);
    }

    /// Writes a varint and then what `body` writes, or nothing if that returns false. Until then
    /// the varint is only reserved, so that giving it back is free.
    #[inline(always)]
    pub(crate) fn varint_before(
        &mut self,
        value: u32,
        body: impl FnOnce(&mut Self) -> bool,
    ) -> Option<usize> {
        let (code, count) = short_varint(value.into());
        let at = self.reserve(count);
        if body(self) {
            self.fill(at, code);
            Some(at + count)
        } else {
            self.release(at);
            None
        }
    }

    #[inline]
    pub fn signed(&mut self, value: i64) {
        self.varint(zigzag(value));
    }

    /// Writes the bytes, without their length.
    pub fn bytes(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks::<8>();
        for word in words {
            self.bits(u64::from_le_bytes(*word), 64);
        }
        for &byte in rest {
            self.bits(u64::from(byte), 8);
        }
    }

    /// Copies a range of another writer's bits.
    #[inline]
    pub fn append(&mut self, other: &Self, range: Range<usize>) {
        debug_assert!(range.end <= other.len);
        let mut at = range.start;
        // Whole words first, once this end is at a word's start.
        let lead = (self.len.next_multiple_of(64) - self.len).min(range.len());
        let (first, count) = ((at + lead) / 64, (range.len() - lead) / 64);
        if count > 1
            && let Some(source) = other.words.get(first..=first + count)
        {
            self.append(other, at..at + lead);
            let (start, shift) = (self.reserve(64 * count) / 64, (at + lead) % 64);
            self.fill(self.len, 0);
            let pairs = source.iter().zip(&source[1..]);
            for (word, (low, high)) in self.words[start..start + count].iter_mut().zip(pairs) {
                *word = low >> shift | high << 1 << (63 - shift);
            }
            at += lead + 64 * count;
        }
        while at < range.end {
            let count = (range.end - at).min(64);
            let pair = u128::from(other.word(at / 64)) | u128::from(other.word(at / 64 + 1)) << 64;
            self.bits((pair >> (at % 64)) as u64, count as u32);
            at += count;
        }
    }

    /// Replaces the contents of `out` with the bits, padded with zeros to a whole byte.
    pub fn to_bytes(&self, out: &mut Vec<u8>) {
        out.clear();
        let words = self.words.iter().take(self.len.div_ceil(64));
        out.extend(words.flat_map(|word| word.to_le_bytes()));
        out.resize(self.len.div_ceil(8), 0);
    }

    /// Adds `count` zeros and returns the position of the first.
    #[inline(always)]
    pub fn reserve(&mut self, count: usize) -> usize {
        let at = self.len;
        self.len = at + count;
        at
    }

    /// Turns a reserved zero into a one.
    #[inline]
    pub fn set(&mut self, at: usize) {
        debug_assert!(at < self.len);
        self.fill(at, 1);
    }

    /// Makes room for a few bits at `at`, and writes them there.
    #[inline]
    pub(super) fn insert(&mut self, at: usize, value: u64, count: u32) {
        debug_assert!((1..64).contains(&count));
        self.len += count as usize;
        // This makes sure that the last word is there.
        self.fill(self.len, 0);
        let words = &mut self.words[at / 64..self.len.div_ceil(64)];
        let before = words[0] & low_bits((at % 64) as u32);
        words[0] ^= before;
        let mut carry = before;
        for word in words {
            (*word, carry) = (*word << count | carry, *word >> (64 - count));
        }
        self.fill(at, value);
    }

    /// `truncate`, where only zeros follow `at`.
    #[inline(always)]
    pub(crate) fn release(&mut self, at: usize) {
        self.len = at;
    }

    /// Writes over reserved zeros.
    #[inline]
    pub(super) fn fill(&mut self, at: usize, value: u64) {
        let (index, offset) = (at / 64, at % 64);
        let Some([low, high]) = self.words.get_mut(index..index + 2) else {
            return self.grow_and_fill(at, value);
        };
        *low |= value << offset;
        *high |= value >> 1 >> (63 - offset);
    }

    #[cold]
    #[inline(never)]
    fn grow_and_fill(&mut self, at: usize, value: u64) {
        let words = (at / 64 + 2).next_power_of_two().max(8);
        self.words.resize(words, 0);
        self.fill(at, value);
    }

    #[inline]
    fn word(&self, index: usize) -> u64 {
        self.words.get(index).copied().unwrap_or(0)
    }
}
