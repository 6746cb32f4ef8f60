//! Finds an identity's children and a player's identities, which the rosters list the other way round.

use std::collections::BTreeSet;

use super::roster::Meta;
use super::table::Table;
use crate::ids::{IdentityId, PlayerId};

/// After this many scans, sorting all identities by their key pays.
const MAX_SCANS: usize = 16;

/// It must be told of every change to the rosters, or else be made anew.
#[derive(Default)]
pub(super) struct RosterIndex {
    by_parent: LazyIndex<IdentityId>,
    by_owner: LazyIndex<PlayerId>,
}

impl RosterIndex {
    /// In order of id.
    pub fn children(&mut self, parent: IdentityId, tables: &[Table]) -> Vec<IdentityId> {
        let all = tables.iter().flat_map(|table| table.roster.links());
        self.by_parent.get(parent, all)
    }

    /// In order of id.
    pub fn owned_by(&mut self, player: PlayerId, tables: &[Table]) -> Vec<IdentityId> {
        let all = tables.iter().flat_map(|table| table.roster.owners());
        self.by_owner.get(player, all)
    }

    /// The default entry stands for an identity that does not exist.
    pub fn update(&mut self, id: IdentityId, old: &Meta, new: &Meta) {
        self.by_parent.update(id, old.parent, new.parent);
        self.by_owner.update(id, old.owner, new.owner);
    }
}

struct LazyIndex<K> {
    scans: usize,
    sorted: Option<BTreeSet<(K, IdentityId)>>,
}

impl<K> Default for LazyIndex<K> {
    fn default() -> Self {
        let (scans, sorted) = (0, None);
        Self { scans, sorted }
    }
}

impl<K: Copy + Ord> LazyIndex<K> {
    fn get(&mut self, key: K, all: impl Iterator<Item = (K, IdentityId)>) -> Vec<IdentityId> {
        if self.scans < MAX_SCANS {
            self.scans += 1;
            let mut found: Vec<_> = all.filter(|it| it.0 == key).map(|it| it.1).collect();
            found.sort_unstable();
            return found;
        }
        let sorted = self.sorted.get_or_insert_with(|| all.collect());
        let rest = sorted.range((key, IdentityId(0))..);
        rest.take_while(|it| it.0 == key).map(|it| it.1).collect()
    }

    fn update(&mut self, id: IdentityId, old: Option<K>, new: Option<K>) {
        if let Some(sorted) = self.sorted.as_mut().filter(|_| old != new) {
            if let Some(old) = old {
                sorted.remove(&(old, id));
            }
            sorted.extend(new.map(|new| (new, id)));
        }
    }
}
