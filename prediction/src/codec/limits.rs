//! Limits on the length, depth and size of a value.

use std::fmt;

use super::{Data, Options};

/// The items of a collection, or the bytes of a string, whose field has no `max_len`.
pub(super) const DEFAULT_MAX_LEN: usize = 1 << 18;
/// Boxes and collections inside one another.
const MAX_DEPTH: usize = 64;
/// The items of all of one value's boxes and collections together.
const MAX_BYTES: usize = 4 << 20;
/// What one reader may add to its baselines, over all its values.
pub(super) const MAX_NEW_BYTES_PER_READER: usize = 64 << 20;

/// What is left of one value's limits.
#[derive(Clone, Debug)]
pub struct Budget {
    depth: usize,
    bytes_left: usize,
}

impl Budget {
    #[inline]
    #[must_use]
    pub const fn for_check() -> Self {
        Self {
            depth: 0,
            bytes_left: MAX_BYTES,
        }
    }

    /// Twice the size, since a value checked on a 32-bit peer is larger on a 64-bit one.
    #[inline]
    pub(super) const fn for_decode() -> Self {
        Self::of(2 * MAX_BYTES)
    }

    #[inline]
    pub(super) const fn of(bytes_left: usize) -> Self {
        Self {
            depth: 0,
            bytes_left,
        }
    }

    #[inline]
    pub(super) fn enter<Item>(&mut self, len: usize, o: &Options) -> Result<(), LimitError> {
        if len > o.len_limit() {
            return Err(LimitError::new(Exceeded::Length {
                len,
                limit: o.len_limit(),
            }));
        }
        if self.depth == MAX_DEPTH {
            return Err(LimitError::new(Exceeded::Depth));
        }
        let left = self
            .bytes_left
            .checked_sub(len.saturating_mul(size_of::<Item>().max(1)));
        self.bytes_left = left.ok_or_else(|| LimitError::new(Exceeded::Size { len }))?;
        self.depth += 1;
        Ok(())
    }

    #[inline]
    pub(super) fn bytes_left(&self) -> usize {
        self.bytes_left
    }

    #[inline]
    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }

    /// Measures the contents of a box or collection of `len` items.
    #[inline]
    pub(super) fn nested<Item>(
        &mut self,
        len: usize,
        o: &Options,
        measure: impl FnOnce(&mut Self) -> Result<(), LimitError>,
    ) -> Result<(), LimitError> {
        self.enter::<Item>(len, o)?;
        let result = measure(self);
        self.leave();
        result
    }
}

/// The bytes in a value's lists and strings, as a reader counts them.
pub(crate) fn heap_bytes<T: Data>(value: &T) -> usize {
    let mut budget = Budget::for_check();
    match value.measure(&Options::NONE, &mut budget) {
        Ok(()) => MAX_BYTES - budget.bytes_left,
        Err(_) => MAX_BYTES,
    }
}

/// A value is too long, too deep or too large to send.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {exceeded}", if .path.is_empty() { "the value".to_owned() } else { format!("`{}`", .path) })]
pub struct LimitError {
    path: String,
    exceeded: Exceeded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Exceeded {
    #[error("has length {len}, over its limit of {limit}: shorten it or raise its `max_len`")]
    Length { len: usize, limit: usize },
    #[error("is nested deeper than the limit of {MAX_DEPTH} boxes and collections")]
    Depth,
    #[error("has length {len}, which takes the whole value over its limit of {MAX_BYTES} bytes")]
    Size { len: usize },
}

impl LimitError {
    #[cold]
    fn new(exceeded: Exceeded) -> Self {
        Self {
            path: String::new(),
            exceeded,
        }
    }

    /// The same error, seen from what holds the field `name`.
    #[cold]
    #[must_use]
    pub fn in_field(mut self, name: &str) -> Self {
        if !self.path.is_empty() && !self.path.starts_with('[') {
            self.path.insert(0, '.');
        }
        self.path.insert_str(0, name);
        self
    }

    #[cold]
    pub(super) fn in_item(self, index: impl fmt::Display) -> Self {
        self.in_field(&format!("[{index}]"))
    }
}
