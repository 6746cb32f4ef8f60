//! Spawns and despawns that have yet to move any row.
//!
//! Keeping a table sorted would shift its rows for each of them. Instead a removed row stays as a
//! tombstone, a new one goes at the end, and one pass later sorts the table for them all.
//!
//! ```text
//! index  0  1  2  3  4 | 5  6
//! id     2  3  †  8  9 | 7  4
//!        sorted          appended
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::codec::IdRange;
use crate::ids::IdentityId;

/// Every `ids` is the roster's, tombstones included.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct RosterEdits {
    /// How many rows at the start are in order of id.
    sorted: usize,
    /// The indexes of the tombstones among those.
    removed: BTreeSet<usize>,
    /// The indexes of the live rows after those.
    appended: BTreeMap<IdentityId, usize>,
}

impl RosterEdits {
    pub fn new(sorted: usize) -> Self {
        Self {
            sorted,
            removed: BTreeSet::new(),
            appended: BTreeMap::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.sorted - self.removed.len() + self.appended.len()
    }

    #[inline(never)]
    pub fn find(&self, ids: &[IdentityId], id: IdentityId) -> Option<usize> {
        let index = ids[..self.sorted].binary_search(&id).ok();
        let live = index.filter(|index| !self.removed.contains(index));
        live.or_else(|| self.appended.get(&id).copied())
    }

    pub fn seek(&self, ids: &[IdentityId], id: IdentityId) -> usize {
        ids[..self.sorted].partition_point(|held| *held < id)
    }

    /// `in_order` says that the id is above that of the row before.
    pub fn add(&mut self, id: IdentityId, index: usize, in_order: bool) {
        if in_order && index == self.sorted {
            self.sorted += 1;
        } else {
            self.appended.insert(id, index);
        }
    }

    pub fn remove(&mut self, id: IdentityId, index: usize) {
        if index < self.sorted {
            self.removed.insert(index);
        } else {
            self.appended.remove(&id);
        }
    }

    /// The first live rows within `wanted` that are adjacent.
    pub fn first_run(&self, ids: &[IdentityId], wanted: IdRange) -> Option<Range<usize>> {
        let appended = self.appended.range(wanted.clone()).next();
        let end = appended.map_or(wanted.end, |(id, _)| *id);
        let mut run = self.seek(ids, wanted.start)..self.seek(ids, end);
        for &tombstone in self.removed.range(run.clone()) {
            if tombstone > run.start {
                return Some(run.start..tombstone);
            }
            run.start += 1;
        }
        if run.is_empty() {
            return appended.map(|(_, &index)| index..index + 1);
        }
        Some(run)
    }

    pub fn into_compaction(self, ids: &[IdentityId]) -> Compaction {
        let (removed, appended) = (&self.removed, &self.appended);
        let seek = |(id, _): (&IdentityId, _)| self.seek(ids, *id);
        let starts = [
            removed.first().copied(),
            appended.first_key_value().map(seek),
        ];
        let ends = [
            removed.last().map(|it| it + 1),
            appended.last_key_value().map(seek),
        ];
        let start = starts.into_iter().flatten().min().unwrap_or(self.sorted);
        let span = start..ends.into_iter().flatten().max().unwrap_or(self.sorted);

        let tail = ids.len() - self.sorted;
        let mut order = Vec::with_capacity(span.len() + appended.len());
        let (mut removed, mut appended) = (removed.iter().peekable(), appended.iter().peekable());
        for index in span.clone() {
            while let Some((_, earlier)) = appended.next_if(|(id, _)| **id < ids[index]) {
                order.push(earlier - self.sorted);
            }
            if removed.next_if_eq(&&index).is_none() {
                order.push(tail + index - start);
            }
        }
        order.extend(appended.map(|(_, index)| index - self.sorted));
        Compaction {
            sorted: self.sorted,
            span,
            order,
        }
    }
}

/// The moves that drop a table's tombstones and sort its rows.
pub(crate) struct Compaction {
    sorted: usize,
    /// The part of the sorted rows that changes.
    span: Range<usize>,
    /// What takes its place, as indexes into the appended rows followed by the span's.
    order: Vec<usize>,
}

impl Compaction {
    pub fn apply<T>(&self, column: &mut Vec<T>) {
        let mut taken = Vec::with_capacity(column.len() - self.sorted + self.span.len());
        taken.extend(column.drain(self.sorted..).map(Some));
        taken.extend(column.drain(self.span.clone()).map(Some));
        let take = |index: &usize| taken[*index].take().expect("a row moves once");
        let start = self.span.start;
        column.splice(start..start, self.order.iter().map(take));
    }
}
