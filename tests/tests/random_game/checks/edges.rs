//! Every edge that a client's tick takes counts once on the server, up to a second late, while its
//! player owns the identity.

use std::collections::{BTreeMap, BTreeSet};

use prediction::prelude::*;

use crate::failures::Failures;
use crate::game::press_counter::{PressCounted, PressCounter, ReceiptArrived};
use crate::setup::{Phase, Setup};

/// How late an edge may arrive and still count.
const MAX_LATE_SECONDS: f64 = 1.0;
/// An edge has counted this long after its client took it, whatever the input delay.
const COUNTED_SECONDS: f64 = 2.0;

/// A press that a tick of its client has taken.
pub struct TakenPress {
    pub number: u64,
    pub player: PlayerId,
    /// Those that the client took itself to own.
    pub counters: Vec<IdentityId>,
    /// The oldest server tick that the client went by.
    pub verified_tick: u64,
    /// The client's head when it was set, and when it had been taken.
    pub ticks: [u64; 2],
}

/// A connected owner, with the first and last tick that saw it.
type Ownership = (Option<PlayerId>, [u64; 2]);

#[derive(Default)]
pub struct EdgeCheck {
    /// Who made each press, by its number.
    players: Vec<PlayerId>,
    taken: Vec<TakenPress>,
    /// The server's tick when each press's receipt arrived.
    receipts: BTreeMap<u64, u64>,
    counted: BTreeSet<(u64, IdentityId)>,
    /// Each counter's owners in turn.
    owners: BTreeMap<IdentityId, Vec<Ownership>>,
}

impl EdgeCheck {
    pub fn next_press(&mut self, player: PlayerId) -> u64 {
        self.players.push(player);
        self.players.len() as u64 - 1
    }

    pub fn add_taken(&mut self, press: TakenPress) {
        self.taken.push(press);
    }

    pub fn after_server_update(&mut self, server: &PredictionManager, failures: &mut Failures) {
        for receipt in server.verified_events::<ReceiptArrived>() {
            self.receipts.insert(receipt.press, receipt.tick);
        }
        for it in server.verified_events::<PressCounted>() {
            let details = || format!("press {} on {}", it.press, it.counter);
            if !self.counted.insert((it.press, it.counter)) {
                failures.add("no edge counts twice", details());
            }
            if it.owner != Some(self.players[it.press as usize]) {
                failures.add("only the owner's edges count", details());
            }
        }
        let (tick, players) = (server.local_tick(), server.players());
        for id in server.ids::<PressCounter>() {
            let owner = server.owner_of(id).filter(|it| players.contains(it));
            let owners = self.owners.entry(id).or_default();
            match owners.last_mut() {
                Some((last, [_, until])) if *last == owner => *until = tick,
                _ => owners.push((owner, [tick; 2])),
            }
        }
    }

    pub fn finish(&self, setup: &Setup, failures: &mut Failures) {
        for press in &self.taken {
            let deadline = press.ticks[0] + setup.ticks(MAX_LATE_SECONDS);
            let Some(arrival) = self.receipts.get(&press.number) else {
                continue;
            };
            // A press is dropped if its client or the server takes its tick to be paused.
            if setup.pauses && setup.phase(press.verified_tick.min(*arrival)) == Phase::Chaos {
                continue;
            }
            let until = press.ticks[1] + setup.ticks(COUNTED_SECONDS);
            for &counter in &press.counters {
                let owned = self.owners[&counter].iter().any(|&(owner, [first, last])| {
                    owner == Some(press.player) && first <= press.verified_tick && last >= until
                });
                if owned && *arrival <= deadline && !self.counted.contains(&(press.number, counter))
                {
                    let details = format!(
                        "press {} of {:?} on {counter}, taken within {:?}, could arrive by {arrival}",
                        press.number, press.player, press.ticks
                    );
                    failures.add("every edge counts", details);
                }
            }
        }
    }
}
