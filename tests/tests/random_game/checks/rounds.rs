//! A state machine's changes follow on from each other, and a pause stops the ticks.

use prediction::StateChanged;
use prediction::prelude::*;

use crate::failures::Failures;
use crate::game::rounds::{Referee, Round};

/// One peer's.
#[derive(Default)]
pub struct RoundCheck {
    verified: Option<Round>,
    /// The server's tick, if it was paused after its last update.
    paused_at: Option<u64>,
}

impl RoundCheck {
    pub fn after_update(&mut self, peer: &PredictionManager, failures: &mut Failures) {
        for change in peer.verified_events::<StateChanged<Round>>() {
            if self
                .verified
                .replace(change.to)
                .is_some_and(|it| it != change.from)
            {
                failures.add("each change of state is told once", format!("{change:?}"));
            }
        }
        if let Some(it) = peer
            .view::<Referee>()
            .find(|it| !(0..=1).contains(&it.open_states))
        {
            failures.add("a state is left before the next is entered", it.open_states);
        }
    }

    pub fn after_server_update(
        &mut self,
        server: &PredictionManager,
        seconds: f64,
        failures: &mut Failures,
    ) {
        self.after_update(server, failures);
        let now = server.is_paused().then(|| server.local_tick());
        if let Some((before, now)) = std::mem::replace(&mut self.paused_at, now).zip(now)
            && before != now
            // A longer update may end one pause and begin another.
            && seconds < server.tick_duration().as_secs_f64()
        {
            failures.add("no tick runs in a pause", format!("{before}, then {now}"));
        }
    }

    pub fn finish(server: &PredictionManager, failures: &mut Failures) {
        if let Some(player) = server
            .players()
            .into_iter()
            .find(|it| !server.has_loaded(*it))
        {
            failures.add("every player gets ready", format!("{player:?}"));
        }
    }
}
