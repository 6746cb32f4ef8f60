//! Why identities came or went in the server frames that have yet to be checked.

use crate::ids::IdentityId;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PresenceChange {
    /// It came with no baseline to compare, as at a join.
    Found,
    Revealed,
    Hidden,
    Despawned,
}

#[derive(Default)]
pub(crate) struct PresenceChanges(Vec<(IdentityId, PresenceChange)>);

impl PresenceChanges {
    pub fn add(&mut self, id: IdentityId, what: PresenceChange) {
        self.0.push((id, what));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    /// Must come between `add` and `has`.
    pub fn sort(&mut self) {
        self.0.sort_unstable();
    }

    pub fn has(&self, id: IdentityId, what: PresenceChange) -> bool {
        self.0.binary_search(&(id, what)).is_ok()
    }
}
