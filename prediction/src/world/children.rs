//! Finds the children of many identities, while no parent changes.

use super::table::Table;
use crate::ids::IdentityId;

/// After this many scans, sorting all children by parent pays.
const MAX_SCANS: usize = 16;

#[derive(Default)]
pub(super) struct Children {
    scans: usize,
    by_parent: Option<Vec<(IdentityId, IdentityId)>>,
}

impl Children {
    /// In order of id.
    pub fn of(&mut self, parent: IdentityId, tables: &[Table]) -> Vec<IdentityId> {
        let links = tables.iter().flat_map(|table| table.roster.links());
        self.scans += 1;
        if self.scans <= MAX_SCANS {
            return links.filter(|it| it.0 == parent).map(|it| it.1).collect();
        }
        let sorted = self.by_parent.get_or_insert_with(|| {
            let mut all: Vec<_> = links.collect();
            all.sort_unstable();
            all
        });
        let rest = sorted[sorted.partition_point(|it| it.0 < parent)..].iter();
        rest.take_while(|it| it.0 == parent)
            .map(|it| it.1)
            .collect()
    }
}
