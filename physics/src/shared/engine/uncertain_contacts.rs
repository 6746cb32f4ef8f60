//! The contacts that a client must check again in a tick, although neither side has moved.
//!
//! Contacts between identities at rest are normally kept as they are. But a replay can't see what
//! had just moved when its first tick was saved, and a missing identity may be gone or only hidden.

use std::collections::BTreeSet;

use prediction::IdentityId;

/// The longest that a prediction can be, in seconds.
const MAX_PREDICTION_SECONDS: f32 = 4.0;

#[derive(Clone, Default)]
pub(super) struct UncertainContacts {
    /// Each tick with a listener and another identity whose contact began or ended in some run of it.
    changes: BTreeSet<(u64, IdentityId, IdentityId)>,
    /// The identities that this client has itself despawned since the last step.
    despawned: BTreeSet<IdentityId>,
}

impl UncertainContacts {
    pub fn record_despawns(&mut self, ids: &[IdentityId]) {
        self.despawned.extend(ids);
    }

    pub fn contains(&self, tick: u64, listener: IdentityId, other: IdentityId) -> bool {
        self.despawned.contains(&other) || self.changes.contains(&(tick, listener, other))
    }

    pub fn record_change(&mut self, tick: u64, listener: IdentityId, other: IdentityId) {
        self.changes.insert((tick, listener, other));
    }

    pub fn finish_step(&mut self, tick: u64, delta: f32) {
        self.despawned.clear();
        let oldest = tick.saturating_sub((MAX_PREDICTION_SECONDS / delta) as u64);
        while self.changes.first().is_some_and(|it| it.0 < oldest) {
            self.changes.pop_first();
        }
    }
}
