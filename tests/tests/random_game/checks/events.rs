//! A client verifies the server's events once and in order, and cancels the rest of those it showed.

use std::collections::BTreeSet;

use prediction::prelude::*;

use crate::failures::Failures;
use crate::game::states::Note;
use crate::setup::Setup;

/// One peer's events.
#[derive(Default)]
pub struct EventCheck {
    shown: usize,
    cancelled: usize,
    verified: Vec<Note>,
    /// The tick after which it is owed every event.
    joined: Option<u64>,
}

impl EventCheck {
    pub fn after_update(&mut self, peer: &PredictionManager) {
        self.shown += peer.events::<Note>().count();
        self.cancelled += peer.cancelled_events::<Note>().count();
        self.verified
            .extend(peer.verified_events::<Note>().cloned());
        if peer.connection() == Connection::Connected {
            self.joined.get_or_insert(peer.verified_server_tick() + 1);
        }
    }

    /// For a client that has left, or that has come to rest.
    pub fn finish(&self, server: &Self, setup: &Setup, failures: &mut Failures) {
        let (shown, cancelled, verified) = (self.shown, self.cancelled, self.verified.len());
        if shown != cancelled + verified {
            let details = format!("{shown} shown, {cancelled} cancelled, {verified} verified");
            failures.add("a shown event is verified or cancelled", details);
        }
        // A host is not told the events of what is hidden from it.
        if setup.hosted && setup.hides() {
            return;
        }
        let mut true_events = server.verified.iter();
        let mut own = self.verified.iter();
        if let Some(note) = own.find(|note| !true_events.any(|it| it == *note)) {
            let promise = "verified events are the server's, once and in order";
            failures.add(promise, format!("{note:?}"));
        }
    }

    /// For a client that has stayed to the end.
    pub fn check_none_lost(&self, server: &Self, setup: &Setup, failures: &mut Failures) {
        let received: BTreeSet<_> = self.verified.iter().collect();
        let is_owed = |note: &&Note| {
            self.joined.is_some_and(|joined| note.tick > joined)
                && (note.emitter.is_none() || !setup.hides())
        };
        let mut owed = server.verified.iter().filter(is_owed);
        if let Some(note) = owed.find(|note| !received.contains(note)) {
            failures.add("no event is lost", format!("{note:?}"));
        }
    }
}
