//! Why identities came or went in the frames that have yet to be checked.

use crate::IdentityId;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sighting {
    /// It came with no baseline to compare, as at a join.
    Found,
    Revealed,
    Hidden,
    Despawned,
}

#[derive(Default)]
pub(crate) struct Sightings(Vec<(IdentityId, Sighting)>);

impl Sightings {
    pub fn add(&mut self, id: IdentityId, what: Sighting) {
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

    pub fn has(&self, id: IdentityId, what: Sighting) -> bool {
        self.0.binary_search(&(id, what)).is_ok()
    }
}
