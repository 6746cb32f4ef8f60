//! What one client is known to have: for each recent tick, the ranges of ids that it acknowledged.

use std::collections::VecDeque;
use std::sync::Arc;

use super::client_view::VisibleRows;
use super::tick_map::{NEVER, TickMap};
use crate::codec::{IdRange, RangeSet};
use crate::ids::{IdentityId, Tick};
use crate::protocol::BaselineTicks;
use crate::settings::SendSchedule;

/// The gaps between baselines to try, best first, before any longer one. Adjacent ticks would amplify
/// rounding noise.
const SPANS: [u64; 10] = [6, 7, 5, 8, 4, 9, 10, 11, 12, 3];
/// The same for a young baseline, which amplifies less, and so can follow the motion more closely.
const SHORT_SPANS: [u64; 10] = [3, 4, 5, 6, 7, 8, 9, 10, 11, 12];
const YOUNG_TICKS: u64 = 10;
const LONG_SPAN: u64 = 12;
/// Common baselines are on multiples of this, so that clients at different distances have the same.
const COMMON_STRIDE: u64 = 3;
/// In ticks per tick.
const CYCLE_DECAY: f64 = 0.25;

/// Whether other clients are likely to have these very baselines.
pub(super) fn is_common(ticks: BaselineTicks, sends: SendSchedule) -> bool {
    let [newest, middle, oldest] = ticks.all();
    let is_on_stride = newest.0.is_multiple_of(COMMON_STRIDE) || sends.interval() > 1;
    let span = SPANS[0].next_multiple_of(sends.interval());
    is_on_stride && [newest.since(middle), middle.since(oldest)] == [span; 2]
}

#[derive(Default)]
struct SentFrame {
    acknowledged: RangeSet,
    rows: Option<Arc<VisibleRows>>,
    /// If it had all that the client could not foresee: how many of its packets are unacknowledged.
    settles_after: Option<usize>,
}

pub(super) struct ClientBaselines {
    /// The tick of the first server frame.
    floor: Tick,
    frames: VecDeque<SentFrame>,
    /// For each id, the newest tick.
    pub newest: TickMap,
    /// The newest tick at which the client is known to have had the whole world right.
    pub settled: Option<Tick>,
    /// The most ticks that an id has lately waited from one sending to the next.
    cycle: f64,
}

impl ClientBaselines {
    pub fn new(now: Tick) -> Self {
        Self {
            floor: now,
            frames: VecDeque::new(),
            newest: TickMap::default(),
            settled: None,
            cycle: 0.0,
        }
    }

    /// The oldest tick that may yet be a baseline.
    pub fn floor(&self) -> Tick {
        self.floor
    }

    /// Starts the next tick, and forgets what is too old or no longer needed.
    pub fn begin(
        &mut self,
        now: Tick,
        window: u64,
        round_trip: f64,
        rows: Option<Arc<VisibleRows>>,
    ) {
        self.frames.push_back(SentFrame {
            rows,
            ..SentFrame::default()
        });
        let complete = self.newest.oldest();
        if complete != NEVER {
            self.cycle = (now.since(complete) as f64 - round_trip).max(self.cycle - CYCLE_DECAY);
        }
        let reach = (2 * self.cycle as u64 + LONG_SPAN).max(2 * LONG_SPAN);
        while self.floor < (complete - reach).max(now - window) {
            self.frames.pop_front();
            self.floor = self.floor + 1;
        }
    }

    /// Says that the newest server frame, of so many packets, has all that the client could not foresee.
    pub fn expect_to_settle(&mut self, packets: usize) {
        if let Some(frame) = self.frames.back_mut() {
            frame.settles_after = Some(packets);
        }
    }

    pub fn confirm_packet(&mut self, tick: Tick, ids: &RangeSet) {
        ids.ranges()
            .iter()
            .for_each(|ids| self.confirm(tick, ids.clone()));
        if let Some(left) = self
            .frame_mut(tick)
            .and_then(|it| it.settles_after.as_mut())
        {
            *left -= 1;
            if *left == 0 {
                self.settled = self.settled.max(Some(tick));
            }
        }
    }

    pub fn confirm(&mut self, tick: Tick, ids: IdRange) {
        self.newest.raise(&ids, tick);
        if let Some(frame) = self.frame_mut(tick) {
            frame.acknowledged.insert(ids);
        }
    }

    fn frame(&self, tick: Tick) -> Option<&SentFrame> {
        self.frames.get(tick.0.checked_sub(self.floor.0)? as usize)
    }

    fn frame_mut(&mut self, tick: Tick) -> Option<&mut SentFrame> {
        self.frames
            .get_mut(tick.0.checked_sub(self.floor.0)? as usize)
    }

    pub fn visible_rows(&self, tick: Tick) -> Option<&VisibleRows> {
        self.frame(tick)?.rows.as_deref()
    }

    /// The best baselines for `start`, and the id up to which they hold. `common` prefers ones
    /// that are a little older, and that other clients have too.
    pub fn choose(&self, start: IdentityId, common: bool) -> (Option<BaselineTicks>, IdentityId) {
        let mut runs = self.newest.runs(start..IdentityId::END).peekable();
        let Some((run, mut newest)) = runs.next_if(|it| it.1 >= self.floor) else {
            let known = runs.find(|it| it.1 >= self.floor);
            return (None, known.map_or(IdentityId::END, |it| it.0.start));
        };
        let known_until = |tick: Tick| {
            let (known, until) = self.frame(tick)?.acknowledged.probe(start);
            known.then_some((tick, until))
        };
        let mut end = run.end;
        if common && let Some((rounded, until)) = known_until(newest - newest.0 % COMMON_STRIDE) {
            (newest, end) = (rounded, end.min(until));
        }
        let is_young = self.floor + self.frames.len() as u64 <= newest + YOUNG_TICKS;
        let spans = if is_young && !common {
            SHORT_SPANS
        } else {
            SPANS
        };
        let before = |later: Tick| {
            let mut spans = spans
                .into_iter()
                .chain(LONG_SPAN + 1..=later.since(self.floor));
            spans.find_map(|span| known_until(Tick(later.0.checked_sub(span)?)))
        };
        let older = before(newest).and_then(|(middle, middle_end)| {
            let (oldest, oldest_end) = before(middle)?;
            end = end.min(middle_end).min(oldest_end);
            Some((middle, oldest))
        });
        (Some(BaselineTicks { newest, older }), end)
    }
}
