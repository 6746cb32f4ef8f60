//! A table as one client has it. A row's place in a baseline's listing is its handle on the wire.

use crate::IdentityId;
use crate::world::{AnyRow, Entry, Meta, Rows, Table};

#[derive(Clone, Copy)]
pub(crate) struct Listing<'a> {
    pub table: &'a Table,
    /// The rows that the client sees, if not all.
    pub visible: Option<&'a [u32]>,
}

impl<'a> Listing<'a> {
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

    /// Moves a place forward to an identity, or past where it would be, and gives its row.
    #[inline(always)]
    pub fn advance(self, place: &mut usize, to: Entry<'_>) -> Option<u32> {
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

    /// For how many rows, up to `limit`, two listings go on alike. Both must be whole, and both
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

/// Follows the three baselines of a table in step. Both ends use it, so both choose alike.
pub(super) struct Walk<'a> {
    listings: [Listing<'a>; 3],
    older: [usize; 2],
}

impl<'a> Walk<'a> {
    pub fn new(listings: [Listing<'a>; 3], start: IdentityId) -> Self {
        let older = [listings[1].seek(start), listings[2].seek(start)];
        Self { listings, older }
    }

    pub fn newest(&self) -> Listing<'a> {
        self.listings[0]
    }

    pub fn rows(&self) -> [&'a dyn Rows; 3] {
        self.listings.map(|it| it.table.rows())
    }

    /// An identity's rows in the older baselines. One that either lacks has the newest alone.
    /// Identities must be asked for in order.
    #[inline(always)]
    pub fn older(&mut self, entry: Entry<'_>) -> Option<[u32; 2]> {
        let [_, middle, oldest] = self.listings;
        let [in_middle, in_oldest] = &mut self.older;
        Some([
            middle.advance(in_middle, entry)?,
            oldest.advance(in_oldest, entry)?,
        ])
    }

    /// In whole listings, the baselines of up to `limit` rows from `place` in the newest, and how
    /// many rows they serve.
    pub fn baselines(&mut self, place: usize, limit: usize) -> ([(&'a dyn Rows, usize); 3], usize) {
        let newest = self.listings[0];
        let (table, index) = (newest.table, place);
        let alone = [(newest.table.rows(), place); 3];
        let (mut found, mut len) = (alone, limit);
        for (slot, at) in (1..).zip(&mut self.older) {
            let listing = self.listings[slot];
            if listing.table.shares_roster(newest.table) {
                *at = place;
            }
            if listing.advance(at, Entry { table, index }).is_none() {
                return (alone, 1);
            }
            len = newest.common(place, listing, *at, len);
            found[slot] = (listing.table.rows(), *at);
        }
        (found, len)
    }
}
