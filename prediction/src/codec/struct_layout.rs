//! The wire layout of structs and enums.
//!
//! ```text
//! struct            | a bit for each field: changed? | the delta of each changed field |
//! enum, as before   | 0 | its fields, as a struct                                      |
//! enum, switched    | 1 | which other variant | each field in full                     |
//! ```
//!
//! A bit that could have only one value is left out: the mask of a lone field, and the leading 1
//! where the old variant has no fields. The mask of two fields is 1 for the first alone, or else 0
//! and the first one's bit.

use super::bits::bit_length;
use super::{BitReader, BitWriter, DecodeError};

/// The flags that both ends keep in a register.
const CACHED_FLAGS: usize = BitReader::WINDOW as usize;

#[inline(always)]
const fn mask_length(fields: usize) -> usize {
    if fields > 2 { fields } else { fields / 2 }
}

/// Writes which fields changed, ahead of their deltas.
#[derive(Debug)]
pub struct MaskWriter {
    start: usize,
    mask: usize,
    fields: usize,
    cached: u64,
    changed: bool,
}

impl MaskWriter {
    #[inline(always)]
    pub fn begin(fields: usize, w: &mut BitWriter) -> Self {
        let mask = w.reserve(mask_length(fields));
        Self {
            start: mask,
            mask,
            fields,
            cached: 0,
            changed: false,
        }
    }

    /// Begins the fields of an enum whose variant is that of its baseline.
    #[inline(always)]
    pub fn begin_variant(fields: usize, w: &mut BitWriter) -> Self {
        let start = w.reserve(1);
        Self {
            start,
            ..Self::begin(fields, w)
        }
    }

    /// Takes what the `encode` of field `index` returned.
    #[inline(always)]
    pub fn mark(&mut self, index: usize, changed: bool, w: &mut BitWriter) {
        self.changed |= changed;
        if index < CACHED_FLAGS {
            self.cached |= u64::from(changed) << index;
        } else if changed {
            w.set(self.mask + index);
        }
    }

    /// Returns whether any field changed. If none did, nothing stays written.
    #[inline(always)]
    pub fn finish(self, w: &mut BitWriter) -> bool {
        if !self.changed {
            w.release(self.start);
        } else if self.fields == 2 && self.cached != 1 {
            w.insert(self.mask + 1, self.cached & 1, 1);
        } else if self.fields > 1 {
            w.fill(self.mask, self.cached);
        }
        self.changed
    }
}

/// Reads what a [`MaskWriter`] wrote.
#[derive(Clone, Copy, Debug)]
pub struct MaskReader {
    mask: usize,
    cached: u64,
}

impl MaskReader {
    #[inline(always)]
    pub fn begin(fields: usize, r: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let mask = r.skip(mask_length(fields))?;
        let cached = match fields {
            3.. => r.window(mask),
            2 if r.window(mask) & 1 == 0 => 2 | u64::from(r.bit()?),
            _ => 1,
        };
        Ok(Self { mask, cached })
    }

    /// For a group of a few fields, which has a mask only if one of them `changed`.
    #[inline(always)]
    pub fn begin_group(
        changed: bool,
        fields: usize,
        r: &mut BitReader<'_>,
    ) -> Result<Self, DecodeError> {
        debug_assert!(fields <= CACHED_FLAGS);
        if changed {
            Self::begin(fields, r)
        } else {
            Ok(Self { mask: 0, cached: 0 })
        }
    }

    #[inline(always)]
    #[must_use]
    pub fn changed(self, index: usize, r: &BitReader<'_>) -> bool {
        let bits = if index < CACHED_FLAGS {
            self.cached >> index
        } else {
            r.window(self.mask + index)
        };
        bits & 1 != 0
    }
}

/// The flags of `N` parts that mostly change together: a 1 if all have. After a 0 comes a bit for each
/// usual set until one matches, or else a bit for each part. Since no change is never written, `N` clear
/// flags are free to mean something else.
#[derive(Clone, Copy)]
pub(crate) struct PartFlags<const N: usize> {
    pub usual: &'static [[bool; N]],
}

impl<const N: usize> PartFlags<N> {
    pub const PLAIN: Self = Self { usual: &[] };

    /// Puts the flags that `parts` returns before what it writes. Returns whether any part changed. If
    /// none did, nothing stays written.
    #[inline(always)]
    pub fn write(self, w: &mut BitWriter, parts: impl FnOnce(&mut BitWriter) -> [bool; N]) -> bool {
        let start = w.reserve(1);
        let changed = parts(w);
        let flags = changed
            .iter()
            .rfold(0, |flags, it| flags << 1 | u64::from(*it));
        if flags == 0 {
            w.release(start);
        } else if changed == [true; N] {
            w.set(start);
        } else if let Some(index) = self.usual.iter().position(|it| *it == changed) {
            w.insert(start + 1, 1 << index, index as u32 + 1);
        } else {
            w.insert(
                start + 1,
                flags << self.usual.len(),
                (self.usual.len() + N) as u32,
            );
        }
        flags != 0
    }

    pub fn write_clear(self, w: &mut BitWriter) {
        w.reserve(1 + self.usual.len() + N);
    }

    #[inline(always)]
    pub fn read(self, r: &mut BitReader<'_>) -> Result<[bool; N], DecodeError> {
        for set in [[true; N]].iter().chain(self.usual) {
            if r.bit()? {
                return Ok(*set);
            }
        }
        let flags = r.bits(N as u32)?;
        Ok(std::array::from_fn(|part| flags >> part & 1 != 0))
    }
}

/// An enum's variants, seen from that of its baseline.
#[derive(Clone, Copy, Debug)]
pub struct Variants {
    pub count: usize,
    pub old: usize,
    pub old_has_fields: bool,
}

impl Variants {
    #[inline]
    fn index_bits(self) -> u32 {
        bit_length(self.count.saturating_sub(2) as u64)
    }

    /// Writes a change to the variant `new`.
    #[inline]
    pub fn write_switch(self, new: usize, w: &mut BitWriter) {
        if self.old_has_fields {
            w.bit(true);
        }
        w.bits(
            (new - usize::from(new > self.old)) as u64,
            self.index_bits(),
        );
    }

    /// The new variant, or none if it is the old one.
    #[inline]
    pub fn read_switch(self, r: &mut BitReader<'_>) -> Result<Option<usize>, DecodeError> {
        if self.old_has_fields && !r.bit()? {
            return Ok(None);
        }
        let other = r.bits(self.index_bits())? as usize;
        let new = other + usize::from(other >= self.old);
        if new < self.count {
            Ok(Some(new))
        } else {
            Err(DecodeError::Invalid)
        }
    }
}
