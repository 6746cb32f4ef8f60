//! The edit script that turns a baseline's items into a collection's.
//!
//! ```text
//! | change of length | items as forecast | edit | items as forecast | edit | ...
//!
//! edit:  | 1 | delta |                          one item changed
//!        | 0 | 0 | count - 1 |                  items of the baseline are gone
//!        | 0 | 1 | count - 1 | each in full |   new items
//! ```
//!
//! It ends as soon as the collection is complete. Any items left in the baseline are gone.

use super::{BitReader, BitWriter, DecodeError};

pub(super) struct ScriptWriter {
    start: usize,
    /// Items as forecast since the last edit.
    kept: u64,
    edited: bool,
}

impl ScriptWriter {
    pub fn begin(len: usize, old_len: usize, w: &mut BitWriter) -> Self {
        let start = w.len();
        w.signed(len as i64 - old_len as i64);
        Self {
            start,
            kept: 0,
            edited: len != old_len,
        }
    }

    #[inline]
    pub fn keep(&mut self) {
        self.kept += 1;
    }

    /// Adds an item that the baseline has, through its `encode`.
    #[inline]
    pub fn update(&mut self, w: &mut BitWriter, encode: impl FnOnce(&mut BitWriter) -> bool) {
        let before = w.len();
        w.varint(self.kept);
        w.bit(true);
        if encode(w) {
            self.kept = 0;
            self.edited = true;
        } else {
            w.truncate(before);
            self.keep();
        }
    }

    /// Another item must follow.
    pub fn remove(&mut self, count: usize, w: &mut BitWriter) {
        self.edit(0b00, count, w);
    }

    /// The caller then writes the items.
    pub fn insert(&mut self, count: usize, w: &mut BitWriter) {
        self.edit(0b10, count, w);
    }

    fn edit(&mut self, code: u64, count: usize, w: &mut BitWriter) {
        w.varint(std::mem::take(&mut self.kept));
        w.bits(code, 2);
        w.varint(count as u64 - 1);
        self.edited = true;
    }

    /// Returns whether anything differs from the forecast. If not, nothing stays written.
    pub fn finish(self, w: &mut BitWriter) -> bool {
        if !self.edited {
            w.truncate(self.start);
        } else if self.kept > 0 {
            w.varint(self.kept);
        }
        self.edited
    }
}

/// Where the next item comes from.
#[derive(Clone, Copy)]
pub(super) enum ItemSource {
    /// The baseline's item at `from`. These come in ascending order.
    Old {
        from: usize,
        changed: bool,
    },
    New,
}

/// Reads the start of a script: the new length.
pub(super) fn read_length(old_len: usize, r: &mut BitReader<'_>) -> Result<usize, DecodeError> {
    let len = (old_len as i64).checked_add(r.signed()?);
    len.and_then(|len| usize::try_from(len).ok())
        .ok_or(DecodeError::Invalid)
}

/// Reads the rest, calling `item` with each index below `len` in turn.
pub(super) fn read_script<'a>(
    len: usize,
    old_len: usize,
    r: &mut BitReader<'a>,
    mut item: impl FnMut(usize, ItemSource, &mut BitReader<'a>) -> Result<(), DecodeError>,
) -> Result<(), DecodeError> {
    let (mut at, mut from) = (0, 0);
    while at < len {
        for _ in 0..r.count((len - at).min(old_len - from))? {
            item(
                at,
                ItemSource::Old {
                    from,
                    changed: false,
                },
                r,
            )?;
            (at, from) = (at + 1, from + 1);
        }
        if at == len {
            break;
        }
        let changed = r.bit()?;
        if !changed && r.bit()? {
            for _ in 0..=r.count(len - at - 1)? {
                item(at, ItemSource::New, r)?;
                at += 1;
            }
        } else if from == old_len {
            return Err(DecodeError::Invalid);
        } else if changed {
            item(at, ItemSource::Old { from, changed }, r)?;
            (at, from) = (at + 1, from + 1);
        } else {
            from += r.count(old_len - from - 1)? + 1;
        }
    }
    Ok(())
}
