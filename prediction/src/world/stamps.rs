//! Marks of when rows were last written, so that work can follow what changed.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

thread_local!(static NEXT: Cell<u64> = const { Cell::new(0) });

/// Names one write. An identity that has the same stamp in two tables has the same row in both.
/// Stamps differ between peers, so nothing that is simulated or sent may depend on their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(u64);

impl Stamp {
    #[inline]
    fn fresh() -> Self {
        /// A thread takes this many at once, so that matches don't contend.
        const BLOCK: u64 = 1 << 20;
        static TAKEN: AtomicU64 = AtomicU64::new(0);
        let mut next = NEXT.get();
        if next.is_multiple_of(BLOCK) {
            next = TAKEN.fetch_add(BLOCK, Ordering::Relaxed);
        }
        NEXT.set(next + 1);
        Self(next)
    }
}

/// A moment in this thread's writes, to find the rows that were written after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WriteMark(u64);

impl WriteMark {
    /// Two are equal if nothing was written between them.
    #[inline]
    #[must_use]
    pub fn now() -> Self {
        Self(NEXT.get())
    }

    /// True of every later write, and maybe of one that another thread made earlier.
    #[inline]
    #[must_use]
    pub fn precedes(self, stamp: Stamp) -> bool {
        self.0 <= stamp.0
    }
}

/// The stamps of one table.
pub(crate) struct Stamps {
    /// Of the last write that may have been to any row, or have moved rows.
    epoch: Stamp,
    /// Empty until a single row is written in this epoch.
    rows: Vec<Stamp>,
    /// Set from a write to all rows until the stamps are next of use. All rows count as changed by
    /// then anyway, and filling `rows` after each such write would take a pass over the table.
    coarse: bool,
}

impl Stamps {
    pub fn new() -> Self {
        Self {
            epoch: Stamp::fresh(),
            rows: Vec::new(),
            coarse: false,
        }
    }

    #[inline]
    pub fn of(&self, index: usize) -> Stamp {
        self.rows.get(index).copied().unwrap_or(self.epoch)
    }

    /// If so, the two tables have the same identities, and most of their rows may be the same.
    #[inline]
    pub fn share_epoch(&self, other: &Self) -> bool {
        self.epoch == other.epoch
    }

    /// Visits the rows whose stamps differ in another table of the same epoch.
    #[inline]
    pub fn each_difference(&self, other: &Self, mut visit: impl FnMut(usize)) {
        // Few differ, so they are sought a group at a time.
        const GROUP: usize = 8;
        let (len, untouched) = (self.rows.len().max(other.rows.len()), [self.epoch; GROUP]);
        for start in (0..len).step_by(GROUP) {
            let group = |it: &'_ Self| {
                *it.rows
                    .get(start..)
                    .and_then(<[_]>::first_chunk)
                    .unwrap_or(&untouched)
            };
            let pairs = group(self).into_iter().zip(group(other));
            if start + GROUP > len || pairs.fold(0, |any, (a, b)| any | (a.0 ^ b.0)) != 0 {
                let rows = start..len.min(start + GROUP);
                rows.filter(|it| self.of(*it) != other.of(*it))
                    .for_each(&mut visit);
            }
        }
    }

    #[inline]
    pub fn touch_all(&mut self) {
        self.epoch = Stamp::fresh();
        self.rows.clear();
        self.coarse = true;
    }

    /// Gives later writes to single rows stamps of their own.
    #[inline]
    pub fn track_rows(&mut self) {
        self.coarse = false;
    }

    /// `len` is the table's.
    #[inline]
    pub fn touch(&mut self, index: usize, len: usize) {
        if self.rows.is_empty() {
            if self.coarse {
                return self.touch_all();
            }
            self.rows.resize(len, self.epoch);
        }
        self.rows[index] = Stamp::fresh();
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.epoch = other.epoch;
        self.rows.clone_from(&other.rows);
        self.track_rows();
    }
}
