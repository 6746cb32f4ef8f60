//! The part of the world that one player sees.

use std::sync::Arc;

use crate::ids::{IdentityId, Kind};
use crate::protocol::VisibleTable;
use crate::world::{RowRef, Table};

/// The rows that one player sees at one tick: for each kind, a list, or none for all.
pub(super) struct VisibleRows(pub Vec<Option<Vec<u32>>>);

/// A tick's tables as one player sees them.
#[derive(Clone, Copy)]
pub(super) struct ClientView<'a> {
    pub tables: &'a [Table],
    pub rows: Option<&'a VisibleRows>,
}

impl<'a> ClientView<'a> {
    pub fn new(tables: &'a [Table], rows: &'a Option<Arc<VisibleRows>>) -> Self {
        let rows = rows.as_deref();
        Self { tables, rows }
    }

    pub fn table(self, kind: Kind) -> VisibleTable<'a> {
        VisibleTable {
            table: &self.tables[kind.index()],
            visible: self.rows.and_then(|it| it.0[kind.index()].as_deref()),
        }
    }

    /// Sorted.
    pub fn hidden(self) -> impl Iterator<Item = IdentityId> {
        let lists = self.rows.into_iter().flat_map(|it| &it.0).zip(self.tables);
        let filtered = lists.filter_map(|(list, table)| Some((list.as_ref()?, table)));
        filtered.flat_map(|(visible, table)| {
            let all = (0..).zip(table.roster.ids());
            all.filter(|(row, _)| visible.binary_search(row).is_err())
                .map(|(_, id)| *id)
        })
    }

    /// `None` if the identity does not exist at this tick.
    pub fn includes(self, id: IdentityId) -> Option<bool> {
        let index = RowRef::find(self.tables, id)?.index as u32;
        let visible = self.table(id.kind()).visible;
        Some(visible.is_none_or(|rows| rows.binary_search(&index).is_ok()))
    }
}
