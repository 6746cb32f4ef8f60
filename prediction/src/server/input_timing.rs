//! Measures how early one client's inputs come, by which it sets its clock.

use crate::ids::Tick;
use crate::protocol::{InputSlack, InputTicks, MAX_INPUT_TICKS};
use crate::stats::Stats;

/// In ticks per tick.
const MARGIN_DECAY: f64 = 1.0 / 64.0;

#[derive(Default)]
pub(super) struct InputTiming {
    /// The newest input packet: its number, and its newest tick.
    newest: Option<(u64, Tick)>,
    /// Bit `n` is set if an input packet covered the tick `n` after the next.
    covered: u128,
    /// By how many ticks inputs have lately come early. It falls slowly, since jitter and long
    /// render frames make it dip while the client's view stays as far behind.
    margin: f64,
    /// Whether any input has come in time yet.
    started: bool,
    /// What the next server frame reports: the least slack, and the tick before which that input came.
    slack: Option<(i64, Tick)>,
}

impl InputTiming {
    pub fn newest_sequence(&self) -> Option<u64> {
        self.newest.map(|it| it.0)
    }

    pub fn newest_tick(&self) -> Option<Tick> {
        self.newest.map(|it| it.1)
    }

    pub fn margin(&self) -> f64 {
        self.margin
    }

    pub fn take_slack(&mut self, now: Tick) -> Option<InputSlack> {
        let (ticks, arrival) = self.slack.take()?;
        let age = now.since(arrival);
        Some(InputSlack { ticks, age })
    }

    /// Notes a packet that came before the tick `now`.
    pub fn record(&mut self, sequence: u64, ticks: InputTicks, now: Tick) {
        let InputTicks { oldest, newest } = ticks;
        for tick in oldest.max(now).0..=newest.min(now + MAX_INPUT_TICKS).0 {
            self.covered |= 1 << (tick - now.0);
        }
        let first_new = match self.newest {
            Some((previous, _)) if previous >= sequence => return,
            Some((_, known)) if known == newest => None,
            Some((_, known)) if known < newest => Some(oldest.max(known + 1)),
            // Its first packet, or it has set its clock back.
            _ => Some(newest),
        };
        self.newest = Some((sequence, newest));
        if let Some(tick) = first_new {
            let slack = tick.0 as i64 - now.0 as i64;
            if self.slack.is_none_or(|least| slack <= least.0) {
                self.slack = Some((slack, now));
            }
        }
    }

    /// Counts the tick that is about to be simulated, once the client has begun to send inputs.
    pub fn count_tick(&mut self, stats: &mut Stats) {
        let in_time = self.covered & 1 == 1;
        self.started |= in_time;
        let ahead = self.covered.checked_ilog2().unwrap_or(0);
        self.margin = f64::from(ahead).max(self.margin - MARGIN_DECAY);
        self.covered >>= 1;
        stats.inputs_in_time += u64::from(in_time);
        stats.inputs_missed += u64::from(self.started && !in_time);
    }
}
