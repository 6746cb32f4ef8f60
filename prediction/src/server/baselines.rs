//! What one client is known to have: for each recent tick, the ranges of ids that it acknowledged.

use std::collections::VecDeque;
use std::sync::Arc;

use super::client_view::VisibleRows;
use crate::codec::{IdRange, RangeSet};
use crate::ids::{IdentityId, Tick};
use crate::protocol::{Acks, BaselineTicks, FIRST_SEQUENCE};

/// The gaps between baselines to try, best first. Adjacent ticks would amplify rounding noise.
const SPANS: [u64; 10] = [6, 7, 5, 8, 4, 9, 10, 11, 12, 3];
/// How far the oldest baseline can lie before the newest.
const REACH: u64 = 24;
/// Common baselines are on multiples of this, so that clients at different distances have the same.
const COMMON_STRIDE: u64 = 3;

/// Whether other clients are likely to have these very baselines.
pub(super) fn is_common(ticks: BaselineTicks) -> bool {
    let newest = ticks.newest;
    newest.0.is_multiple_of(COMMON_STRIDE)
        && ticks.older == Some((newest - SPANS[0], newest - 2 * SPANS[0]))
}

#[derive(Default)]
struct SentFrame {
    acknowledged: RangeSet,
    rows: Option<Arc<VisibleRows>>,
}

struct SentPacket {
    tick: Tick,
    /// Taken when acknowledged.
    ids: Option<RangeSet>,
}

pub(super) struct ClientBaselines {
    /// The tick of the first server frame.
    floor: Tick,
    frames: VecDeque<SentFrame>,
    first_sequence: u64,
    sent: VecDeque<SentPacket>,
    /// The tick before which a packet was last acknowledged, or the first tick.
    progressed: Tick,
    /// In ticks, smoothed.
    round_trip: Option<f64>,
}

impl ClientBaselines {
    pub fn new(now: Tick) -> Self {
        Self {
            floor: now,
            frames: VecDeque::new(),
            first_sequence: FIRST_SEQUENCE,
            sent: VecDeque::new(),
            progressed: now,
            round_trip: None,
        }
    }

    /// The oldest tick that may yet be a baseline.
    pub fn floor(&self) -> Tick {
        self.floor
    }

    pub fn round_trip(&self) -> Option<f64> {
        self.round_trip
    }

    pub fn silence(&self, now: Tick) -> u64 {
        now.since(self.progressed)
    }

    pub fn next_sequence(&self) -> u64 {
        self.first_sequence + self.sent.len() as u64
    }

    /// Starts the next tick's server frame, and forgets what is too old or no longer needed.
    pub fn begin(&mut self, now: Tick, window: u64, rows: Option<Arc<VisibleRows>>) {
        let acknowledged = RangeSet::default();
        self.frames.push_back(SentFrame { acknowledged, rows });
        let mut known = RangeSet::default();
        let complete = self.frames.iter().rposition(|frame| {
            known.insert_all(&frame.acknowledged);
            known.is_everything()
        });
        let needed = self.floor + complete.unwrap_or(0) as u64 - REACH;
        while self.floor < needed.max(now - window) {
            self.frames.pop_front();
            self.floor = self.floor + 1;
        }
        while self.sent.pop_front_if(|it| it.tick < self.floor).is_some() {
            self.first_sequence += 1;
        }
    }

    pub fn record(&mut self, tick: Tick, ids: RangeSet) {
        let ids = Some(ids);
        self.sent.push_back(SentPacket { tick, ids });
    }

    /// Gives the tick of the newest packet that is acknowledged for the first time.
    pub fn acknowledge(&mut self, acks: &Acks, now: Tick) -> Option<Tick> {
        let mut newest = None;
        for sequence in acks.sequences() {
            let index = sequence.checked_sub(self.first_sequence);
            let Some(sent) = index.and_then(|index| self.sent.get_mut(index as usize)) else {
                continue;
            };
            let (tick, Some(ids)) = (sent.tick, sent.ids.take()) else {
                continue;
            };
            newest = newest.max(Some(tick));
            for range in ids.ranges() {
                self.confirm(tick, range.clone());
            }
        }
        if let Some(tick) = newest {
            self.progressed = now;
            let sample = now.since(tick) as f64;
            let smoothed = self.round_trip.get_or_insert(sample);
            *smoothed += (sample - *smoothed) / 16.0;
        }
        newest
    }

    pub fn confirm(&mut self, tick: Tick, ids: IdRange) {
        let index = tick.0.checked_sub(self.floor.0);
        if let Some(frame) = index.and_then(|index| self.frames.get_mut(index as usize)) {
            frame.acknowledged.insert(ids);
        }
    }

    fn frame(&self, tick: Tick) -> Option<&SentFrame> {
        self.frames.get(tick.0.checked_sub(self.floor.0)? as usize)
    }

    pub fn visible_rows(&self, tick: Tick) -> Option<&VisibleRows> {
        self.frame(tick)?.rows.as_deref()
    }

    /// The best baselines for `start`, and the id up to which they hold. `common` prefers ones
    /// that are a little older, and that other clients have too.
    pub fn choose(&self, start: IdentityId, common: bool) -> (Option<BaselineTicks>, IdentityId) {
        let mut end = IdentityId::END;
        let found = self.frames.iter().rposition(|frame| {
            let (known, until) = frame.acknowledged.probe(start);
            end = end.min(until);
            known
        });
        let Some(mut newest) = found.map(|index| self.floor + index as u64) else {
            return (None, end);
        };
        let rounded = newest - newest.0 % COMMON_STRIDE;
        let probed = self.frame(rounded).map(|it| it.acknowledged.probe(start));
        if common && let Some((true, until)) = probed {
            (newest, end) = (rounded, end.min(until));
        }
        let before = |later: Tick| {
            SPANS.iter().find_map(|span| {
                let tick = Tick(later.0.checked_sub(*span)?);
                let (known, until) = self.frame(tick)?.acknowledged.probe(start);
                known.then_some((tick, until))
            })
        };
        let older = before(newest).and_then(|(middle, middle_end)| {
            let (oldest, oldest_end) = before(middle)?;
            end = end.min(middle_end).min(oldest_end);
            Some((middle, oldest))
        });
        (Some(BaselineTicks { newest, older }), end)
    }
}
