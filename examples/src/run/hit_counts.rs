//! Counts a client's predicted hits, and how many of them the server confirmed.

use std::time::Duration;

use prediction::prelude::*;
use serde_json::Value;

use super::example::{Figures, TICK_RATE};

/// A hit of which the server has said nothing for this long did not happen.
const CONFIRM_TIMEOUT_TICKS: u64 = 10 * TICK_RATE as u64;

/// The event of one player's shot reaching another. A confirmed one is equal to the server's.
pub trait HitEvent: Predicted + Copy + PartialEq {
    /// When it happened, and whose pawn fired.
    fn source(&self) -> (u64, IdentityId);
}

/// The hits of one client or of several.
pub struct HitCounts<H> {
    has_client: bool,
    /// Hits that were shown to their shooter before the server confirmed them.
    predicted: u64,
    confirmed: u64,
    unconfirmed: Vec<H>,
}

impl<H> Default for HitCounts<H> {
    fn default() -> Self {
        Self {
            has_client: false,
            predicted: 0,
            confirmed: 0,
            unconfirmed: Vec::new(),
        }
    }
}

impl<H: HitEvent> Figures for HitCounts<H> {
    fn observe_client(&mut self, client: &PredictionManager, _elapsed: Duration) {
        self.has_client = true;
        let is_own = |hit: &&H| {
            let owner = client.owner_of(hit.source().1);
            owner.is_some() && owner == client.local_player()
        };
        for hit in client.events::<H>().filter(is_own) {
            // A hit that was not predicted shows when it is verified.
            if !client.verified_events::<H>().any(|it| it == hit) {
                self.predicted += 1;
                self.unconfirmed.push(*hit);
            }
        }
        for hit in client.verified_events::<H>().filter(is_own) {
            if let Some(index) = self.unconfirmed.iter().position(|it| it == hit) {
                self.unconfirmed.swap_remove(index);
                self.confirmed += 1;
            }
        }
        let now = client.verified_server_tick();
        self.unconfirmed
            .retain(|hit| now <= hit.source().0 + CONFIRM_TIMEOUT_TICKS);
    }

    fn entries(&self) -> Vec<(&'static str, Value)> {
        // A server predicts none.
        if !self.has_client {
            return Vec::new();
        }
        vec![
            ("hits_predicted", self.predicted.into()),
            ("hits_confirmed", self.confirmed.into()),
        ]
    }
}
