//! What a client must remember to tell which contacts can change in a tick.
//!
//! Contacts at rest stand as they are. But a replay can't see what had just moved when its first
//! tick was saved, and a missing identity may be gone or only hidden.

use std::collections::BTreeSet;

use prediction::IdentityId;

/// The longest that a prediction can be, in seconds.
const MEMORY: f32 = 4.0;

#[derive(Clone, Default)]
pub(super) struct Doubts {
    /// Each tick with a listener and another identity whose contact began or ended in some run of it.
    changes: BTreeSet<(u64, IdentityId, IdentityId)>,
    /// The identities that this client has itself despawned since the last step.
    gone: BTreeSet<IdentityId>,
}

impl Doubts {
    pub fn note_gone(&mut self, ids: &[IdentityId]) {
        self.gone.extend(ids);
    }

    pub fn covers(&self, tick: u64, listener: IdentityId, other: IdentityId) -> bool {
        self.gone.contains(&other) || self.changes.contains(&(tick, listener, other))
    }

    pub fn note_change(&mut self, tick: u64, listener: IdentityId, other: IdentityId) {
        self.changes.insert((tick, listener, other));
    }

    pub fn finish_step(&mut self, tick: u64, delta: f32) {
        self.gone.clear();
        let oldest = tick.saturating_sub((MEMORY / delta) as u64);
        while self.changes.first().is_some_and(|it| it.0 < oldest) {
            self.changes.pop_first();
        }
    }
}
