//! How much one client may be sent now, within its budget and what its link carries.

use std::time::Duration;

use super::congestion::Congestion;
use super::sent_packets::SentPackets;
use crate::ids::Tick;
use crate::settings::Settings;
use crate::transport::HEADER_BYTES;

/// A client hears from the server at least this often, and saves up credit for no longer.
const HEARTBEAT: Duration = Duration::from_millis(100);
/// A shorter server frame would be mostly headers: ours, and for the link the transport's too.
const WORTHWHILE_BYTES: [f64; 2] = [64.0, 200.0];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Allowance {
    /// Acknowledgements and the clock.
    Header,
    /// The client's own identities too, and so many bytes in all. Unless that is none, one identity and
    /// one fragment may go beyond it, or the largest would starve.
    Bytes(usize),
}

pub(super) struct SendCredit {
    /// In bytes a second, in place of the game's.
    pub own_budget: Option<u32>,
    /// In bytes: of the budget, and of the link. A debt delays the next server frames.
    credit: [f64; 2],
    refilled: Tick,
    pub last_frame: Option<Tick>,
    /// Whether the link, and not the budget, set the last allowance.
    pub is_link_bound: bool,
    /// The payload of a tick, smoothed.
    sent_per_tick: f64,
}

fn heartbeat(settings: &Settings) -> u64 {
    settings.ticks(HEARTBEAT).max(settings.sends().interval())
}

impl SendCredit {
    pub fn new(now: Tick) -> Self {
        Self {
            own_budget: None,
            credit: [f64::INFINITY; 2],
            refilled: now,
            last_frame: None,
            is_link_bound: false,
            sent_per_tick: 0.0,
        }
    }

    pub fn budget(&self, settings: &Settings) -> Option<u32> {
        self.own_budget.or(settings.bandwidth)
    }

    pub fn bytes_per_second(&self, settings: &Settings) -> f64 {
        self.sent_per_tick * f64::from(settings.tick_rate)
    }

    /// None if it is better to wait. `is_behind` says that the last server frame left something out.
    pub fn allowance(
        &mut self,
        now: Tick,
        is_behind: bool,
        (congestion, packets): (&Congestion, &SentPackets),
        settings: &Settings,
    ) -> Option<Allowance> {
        let ticks_per_second = f64::from(settings.tick_rate);
        let elapsed = now.since(std::mem::replace(&mut self.refilled, now)).max(1) as f64;
        self.sent_per_tick *= (-elapsed / ticks_per_second).exp();
        let budget = self
            .budget(settings)
            .map(|it| f64::from(it) / ticks_per_second);
        let heartbeat = heartbeat(settings);
        for (credit, rate) in self.credit.iter_mut().zip([budget, congestion.rate()]) {
            let saved = if credit.is_finite() { *credit } else { 0.0 };
            *credit = rate.map_or(f64::INFINITY, |rate| {
                (saved + rate * elapsed).min(rate * heartbeat as f64)
            });
        }
        let window = congestion.window(now) - (packets.sent - packets.passed).bytes as f64;
        let [budget, link] = self.credit;
        let is_due = self
            .last_frame
            .is_none_or(|last| now.since(last) >= heartbeat);
        let is_little = is_behind && (budget < WORTHWHILE_BYTES[0] || link < WORTHWHILE_BYTES[1]);
        self.is_link_bound = link.min(window) - (HEADER_BYTES as f64) < budget;
        if budget.min(link) <= 0.0 {
            is_due.then_some(Allowance::Header)
        } else if is_little && !is_due {
            None
        } else if window <= 0.0 {
            Some(Allowance::Bytes(0))
        } else {
            let bytes = budget.min(link.min(window) - HEADER_BYTES as f64);
            Some(Allowance::Bytes(bytes.max(1.0) as usize))
        }
    }

    pub fn spend(&mut self, now: Tick, bytes: usize, packets: usize, settings: &Settings) {
        self.credit[0] -= bytes as f64;
        self.credit[1] -= (bytes + packets * HEADER_BYTES) as f64;
        self.last_frame = Some(now);
        self.sent_per_tick += bytes as f64 / f64::from(settings.tick_rate);
    }
}
