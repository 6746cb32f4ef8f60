//! The identities of one type at one tick. A slice of tables, one for each kind, is a snapshot.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use super::roster::{Meta, Roster};
use super::row::AnyRow;
use super::rows::{Overlap, Rows};
use super::stamps::{Stamp, Stamps};
use crate::ids::{IdentityId, Kind, PlayerId};

pub(crate) struct Table {
    pub roster: Arc<Roster>,
    /// Taken out while its hooks run.
    rows: Option<Box<dyn Rows>>,
    stamps: Stamps,
}

impl Table {
    pub fn new(rows: Box<dyn Rows>) -> Self {
        Self {
            roster: Arc::default(),
            rows: Some(rows),
            stamps: Stamps::new(),
        }
    }

    #[inline]
    pub fn rows(&self) -> &dyn Rows {
        self.rows.as_deref().expect("the table is not running")
    }

    /// Counts as a write to every row.
    #[inline]
    pub fn rows_mut(&mut self) -> &mut dyn Rows {
        self.split().1
    }

    #[inline]
    pub fn row_mut(&mut self, index: usize) -> &mut dyn AnyRow {
        self.stamps.touch(index, self.roster.len());
        let rows = self.rows.as_deref_mut().expect("the table is not running");
        rows.row_mut(index)
    }

    #[inline]
    pub fn split(&mut self) -> (&Roster, &mut dyn Rows) {
        let (roster, rows) = self.split_unless_running();
        (roster, rows.expect("the table is not running"))
    }

    #[inline]
    pub(super) fn split_unless_running(&mut self) -> (&Roster, Option<&mut dyn Rows>) {
        self.stamps.touch_all();
        (&self.roster, self.rows.as_deref_mut())
    }

    pub(super) fn take_rows(&mut self) -> Box<dyn Rows> {
        self.stamps.touch_all();
        self.rows.take().expect("passes don't nest")
    }

    pub(super) fn put_back(&mut self, rows: Box<dyn Rows>) {
        self.rows = Some(rows);
    }

    #[inline]
    pub fn stamp(&self, index: usize) -> Stamp {
        self.stamps.of(index)
    }

    /// Whether a row and its roster entry are known to be the same in another table.
    #[inline]
    pub fn is_unchanged_in(&self, other: &Self, index: usize) -> bool {
        self.shares_roster(other) && self.stamp(index) == other.stamp(index)
    }

    /// Visits the rows that are not known to be the same in another table.
    #[inline]
    pub fn each_changed(&self, other: &Self, visit: impl FnMut(usize)) {
        if self.shares_roster(other) && self.stamps.share_epoch(&other.stamps) {
            self.stamps.each_difference(&other.stamps, visit);
        } else {
            (0..self.roster.len()).for_each(visit);
        }
    }

    #[inline]
    pub fn shares_roster(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.roster, &other.roster)
    }

    /// Takes the other's roster, with as many rows of arbitrary content.
    pub fn shape_like(&mut self, other: &Self) {
        if !self.shares_roster(other) {
            self.roster = Arc::clone(&other.roster);
            self.rows_mut().set_len(other.roster.len());
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        debug_assert!(other.roster.is_compact());
        let len = other.roster.len();
        if self.stamps.share_epoch(&other.stamps) {
            if !self.shares_roster(other) {
                self.roster = Arc::clone(&other.roster);
            }
            let rows = self.rows.as_deref_mut().expect("the table is not running");
            rows.copy_changed(other.rows(), [&self.stamps, &other.stamps]);
        } else {
            self.shape_like(other);
            let (own, rows) = (0, other.rows());
            self.rows_mut().copy(rows, Overlap { own, other: 0, len });
        }
        self.stamps.copy_from(&other.stamps);
    }

    /// Takes what does not agree.
    pub fn adopt(&mut self, sent: &Self, overlap: Overlap) {
        let rows = self.rows.as_deref_mut().expect("the table is not running");
        rows.adopt(sent.rows(), overlap, &mut self.stamps);
    }

    /// Blanks the private fields that a client may not have.
    pub fn redact(&mut self, is_owner: impl Fn(&Meta) -> bool) {
        let rows = self.rows.as_deref_mut().expect("the table is not running");
        for (index, meta) in self.roster.metas().iter().enumerate() {
            if rows.row_mut(index).redact(is_owner(meta)) {
                self.stamps.touch(index, self.roster.len());
            }
        }
    }

    /// Adds an identity that it does not have, with this state or a blank one, and gives its index.
    /// No row moves until [`compact`](Self::compact).
    pub fn add(&mut self, id: IdentityId, meta: Meta, state: Option<Box<dyn Any>>) -> usize {
        Arc::make_mut(&mut self.roster).add(id, meta);
        self.rows_mut().push(state);
        self.roster.len() - 1
    }

    /// No row moves until [`compact`](Self::compact).
    pub fn remove(&mut self, index: usize) {
        Arc::make_mut(&mut self.roster).remove(index);
        self.stamps.touch_all();
    }

    /// Drops the removed rows and sorts in the added ones. From here on, writes to single rows are
    /// told apart again.
    #[inline]
    pub fn compact(&mut self) {
        if !self.roster.is_compact()
            && let Some(compaction) = Arc::make_mut(&mut self.roster).compact()
        {
            self.rows_mut().compact(&compaction);
        }
        self.stamps.track_rows();
    }

    pub fn set_meta(&mut self, index: usize, meta: Meta) {
        if self.roster.metas()[index] != meta {
            Arc::make_mut(&mut self.roster).set_meta(index, meta);
        }
    }

    /// The first identity within `ids` that only one of two rosters has, or that they differ on.
    pub fn roster_difference(&self, other: &Self, ids: &Range<IdentityId>) -> Option<IdentityId> {
        if self.shares_roster(other) {
            return None;
        }
        let [mut own, mut other] = [&self.roster, &other.roster].map(|roster| {
            let rows = roster.span(ids);
            roster.ids()[rows.clone()].iter().zip(&roster.metas()[rows])
        });
        loop {
            match (own.next(), other.next()) {
                (Some(own), Some(other)) if own == other => {}
                (own, other) => return own.into_iter().chain(other).map(|it| *it.0).min(),
            }
        }
    }

    /// Makes the roster within `ids` that of `source`. Rows that stay keep their content, and new
    /// ones are copied.
    pub fn align(&mut self, source: &Self, ids: &Range<IdentityId>) {
        if self.shares_roster(source) {
            return;
        }
        let mut rest = self.roster.span(ids);
        for other in source.roster.span(ids) {
            let (id, meta) = (source.roster.ids()[other], source.roster.metas()[other]);
            while !rest.is_empty() && self.roster.ids()[rest.start] < id {
                self.remove(rest.start);
                rest.start += 1;
            }
            if !rest.is_empty() && self.roster.ids()[rest.start] == id {
                self.set_meta(rest.start, meta);
                rest.start += 1;
            } else {
                let (own, len) = (self.add(id, meta, None), 1);
                self.rows_mut()
                    .copy(source.rows(), Overlap { own, other, len });
            }
        }
        rest.for_each(|stale| self.remove(stale));
        self.compact();
        // Equal rosters become one, so that later comparisons are a pointer's.
        if self.roster == source.roster {
            self.roster = Arc::clone(&source.roster);
        }
    }
}

pub(crate) fn row_mut(tables: &mut [Table], id: IdentityId) -> Option<&mut dyn AnyRow> {
    let table = tables.get_mut(id.kind().index())?;
    let index = table.roster.find(id)?;
    Some(table.row_mut(index))
}

/// Sorted.
pub(crate) fn players(tables: &[Table]) -> Vec<PlayerId> {
    let records = tables[Kind::PLAYERS.index()].roster.metas();
    let mut players: Vec<_> = records.iter().filter_map(|meta| meta.owner).collect();
    players.sort_unstable();
    players
}

pub(crate) fn copy_tables(into: &mut [Table], from: &[Table]) {
    for (into, from) in into.iter_mut().zip(from) {
        into.copy_from(from);
    }
}

/// The kinds, among the first `count`, that can have identities within `ids`.
pub(crate) fn kinds_in(
    ids: &Range<IdentityId>,
    count: usize,
) -> impl Iterator<Item = Kind> + use<> {
    let last = IdentityId(ids.end.0.saturating_sub(1)).kind().0;
    (ids.start.kind().0..(count as u16).min(last + 1)).map(Kind)
}
