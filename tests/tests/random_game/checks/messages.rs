//! No message arrives twice.

use std::collections::BTreeSet;

use prediction::prelude::*;

use crate::failures::Failures;
use crate::game::states::{Letter, LetterArrived};

#[derive(Default)]
pub struct MessageCheck {
    sent: u64,
    arrived: BTreeSet<u64>,
}

impl MessageCheck {
    pub fn next_letter(&mut self) -> Letter {
        self.sent += 1;
        Letter(self.sent)
    }

    pub fn after_server_update(&mut self, server: &PredictionManager, failures: &mut Failures) {
        for &LetterArrived(number) in server.verified_events() {
            if !self.arrived.insert(number) {
                failures.add("a message arrives once", number);
            }
        }
    }
}
