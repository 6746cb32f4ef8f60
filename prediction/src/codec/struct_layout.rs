//! The wire layout of structs and enums.
//!
//! ```text
//! struct            | a bit for each field: changed? | the delta of each changed field |
//! enum, as before   | 0 | its fields, as a struct                                      |
//! enum, switched    | 1 | which other variant | each field in full                     |
//! ```
//!
//! A bit that could have only one value is left out: the mask of a lone field, and the leading 1
//! where the old variant has no fields.

use super::bits::bit_length;
use super::{BitReader, BitWriter, DecodeError};

/// The flags that both ends keep in a register.
const CACHED_FLAGS: usize = BitReader::WINDOW as usize;

#[inline(always)]
const fn mask_length(fields: usize) -> usize {
    if fields > 1 { fields } else { 0 }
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
        Ok(Self {
            mask,
            cached: if fields > 1 { r.window(mask) } else { 1 },
        })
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
