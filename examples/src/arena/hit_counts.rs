//! Counts a client's predicted hits, and how many of them the server confirmed.

use prediction::PredictionManager;

use super::game::{Hit, TICK_RATE};

/// A hit of which the server has said nothing for this long did not happen.
const CONFIRM_TIMEOUT_TICKS: u64 = 10 * TICK_RATE as u64;

/// The hits of one client or of several.
#[derive(Default)]
pub struct HitCounts {
    /// Hits that were shown to their shooter before the server confirmed them.
    pub predicted: u64,
    /// Predicted hits that the server also had, in the same tick and on the same target.
    pub confirmed: u64,
    unconfirmed: Vec<Hit>,
}

impl HitCounts {
    /// Call this after each update of a client.
    pub fn observe(&mut self, client: &PredictionManager) {
        let is_own = |hit: &&Hit| {
            let owner = client.owner_of(hit.shooter);
            owner.is_some() && owner == client.local_player()
        };
        for hit in client.events::<Hit>().filter(is_own) {
            // A hit that was not predicted shows when it is verified.
            if !client.verified_events::<Hit>().any(|it| it == hit) {
                self.predicted += 1;
                self.unconfirmed.push(*hit);
            }
        }
        for hit in client.verified_events::<Hit>().filter(is_own) {
            if let Some(index) = self.unconfirmed.iter().position(|it| it == hit) {
                self.unconfirmed.swap_remove(index);
                self.confirmed += 1;
            }
        }
        let now = client.verified_server_tick();
        self.unconfirmed
            .retain(|hit| now <= hit.tick + CONFIRM_TIMEOUT_TICKS);
    }
}
