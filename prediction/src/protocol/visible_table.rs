//! A table as one client has it. A row's place in a baseline's table is its handle on the wire.

use crate::ids::IdentityId;
use crate::world::{AnyRow, Meta, RowRef, Rows, Table};

#[derive(Clone, Copy)]
pub(crate) struct VisibleTable<'a> {
    pub table: &'a Table,
    /// The rows that the client sees, if not all.
    pub visible: Option<&'a [u32]>,
}

impl<'a> VisibleTable<'a> {
    pub fn whole(table: &'a Table) -> Self {
        let visible = None;
        Self { table, visible }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.visible.map_or(self.table.roster.len(), <[u32]>::len)
    }

    #[inline]
    pub fn index(self, place: usize) -> usize {
        self.visible.map_or(place, |rows| rows[place] as usize)
    }

    #[inline]
    pub fn id(self, place: usize) -> IdentityId {
        self.table.roster.ids()[self.index(place)]
    }

    #[inline]
    pub fn meta(self, place: usize) -> &'a Meta {
        &self.table.roster.metas()[self.index(place)]
    }

    pub fn row(self, place: usize) -> &'a dyn AnyRow {
        self.table.rows().row(self.index(place))
    }

    /// The place of the first identity at or after `id`.
    pub fn seek(self, id: IdentityId) -> usize {
        let (roster, visible) = (&self.table.roster, self.visible);
        let among = |rows: &[u32]| rows.partition_point(|row| roster.ids()[*row as usize] < id);
        visible.map_or_else(|| roster.seek(id), among)
    }

    /// Whether an identity that is not among its rows exists all the same.
    pub fn hides(self, id: IdentityId) -> bool {
        self.visible.is_some() && self.table.roster.find(id).is_some()
    }

    /// Moves a place forward to an identity, or past where it would be, and gives its row.
    #[inline(always)]
    pub fn advance(self, place: &mut usize, to: RowRef<'_>) -> Option<u32> {
        // Rows in one roster are in order of id, so no id need be fetched.
        let shared = self.table.shares_roster(to.table);
        while *place < self.len() {
            let index = self.index(*place);
            let order = if shared {
                index.cmp(&to.index)
            } else {
                self.id(*place).cmp(&to.id())
            };
            if order.is_ge() {
                return order.is_eq().then_some(index as u32);
            }
            *place += 1;
        }
        None
    }

    /// Visits the identities that are in this table and not in the other.
    pub fn each_missing_from(self, other: Self, mut visit: impl FnMut(IdentityId)) {
        if self.table.shares_roster(other.table) && self.visible == other.visible {
            return;
        }
        let mut other_place = 0;
        for index in (0..self.len()).map(|place| self.index(place)) {
            let row = RowRef {
                table: self.table,
                index,
            };
            if other.advance(&mut other_place, row).is_none() {
                visit(row.id());
            }
        }
    }

    /// For how many rows, up to `limit`, two tables go on alike. Both must be whole, and both
    /// places must hold the same id.
    pub fn common(self, place: usize, other: Self, other_place: usize, limit: usize) -> usize {
        if self.table.shares_roster(other.table) {
            return limit;
        }
        let own = self.table.roster.ids()[place..].iter().take(limit);
        let pairs = own.zip(&other.table.roster.ids()[other_place..]);
        pairs.take_while(|(own, other)| own == other).count()
    }

    /// Like `common`, for rows whose roster entries are equal too. It may be none.
    pub fn identical(self, place: usize, other: Self, other_place: usize, limit: usize) -> usize {
        let len = self.common(place, other, other_place, limit);
        if self.table.shares_roster(other.table) {
            return len;
        }
        let equal = |offset: &usize| self.meta(place + offset) == other.meta(other_place + offset);
        (0..len).take_while(equal).count()
    }
}

/// How many rows to compare for the next run. Where runs end early, comparing far ahead for each
/// would cost far more than the rows that it gains.
pub(super) fn next_lookahead(last_run: usize, longest: usize) -> usize {
    longest.min(2 * last_run + 2)
}

/// Follows the three baselines of a table in step. Both ends use it, so both choose alike.
pub(super) struct BaselineCursor<'a> {
    tables: [VisibleTable<'a>; 3],
    older: [usize; 2],
}

impl<'a> BaselineCursor<'a> {
    pub fn new(tables: [VisibleTable<'a>; 3], start: IdentityId) -> Self {
        let older = [tables[1].seek(start), tables[2].seek(start)];
        Self { tables, older }
    }

    pub fn newest(&self) -> VisibleTable<'a> {
        self.tables[0]
    }

    /// An identity's rows in the older baselines. One that either lacks has the newest alone.
    /// Identities must be asked for in order.
    #[inline(always)]
    pub fn older(&mut self, row_ref: RowRef<'_>) -> Option<[u32; 2]> {
        let [_, middle, oldest] = self.tables;
        let [in_middle, in_oldest] = &mut self.older;
        Some([
            middle.advance(in_middle, row_ref)?,
            oldest.advance(in_oldest, row_ref)?,
        ])
    }

    /// In whole tables, the baselines of up to `limit` rows from `place` in the newest, and how
    /// many rows they serve.
    pub fn baselines(&mut self, place: usize, limit: usize) -> ([(&'a dyn Rows, usize); 3], usize) {
        let newest = self.tables[0];
        let row = RowRef {
            table: newest.table,
            index: place,
        };
        let alone = [(newest.table.rows(), place); 3];
        let (mut found, mut len) = (alone, limit);
        for (slot, at) in (1..).zip(&mut self.older) {
            let table = self.tables[slot];
            if table.table.shares_roster(newest.table) {
                *at = place;
            }
            if table.advance(at, row).is_none() {
                return (alone, 1);
            }
            len = newest.common(place, table, *at, len);
            found[slot] = (table.table.rows(), *at);
        }
        (found, len)
    }
}
