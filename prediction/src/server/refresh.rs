//! Chooses what one client needs of the types that it is left to work out.

use std::collections::BTreeMap;

use super::baselines::ClientBaselines;
use super::client_view::ClientView;
use super::tick_map::{NEVER, TickMap};
use crate::codec::{EVERYTHING, IdRange, RangeSet};
use crate::ids::{IdentityId, Kind, Tick};
use crate::protocol::VisibleTable;
use crate::world::{Causes, PredictionPolicy, Rules};

/// A shorter refresh would be mostly its header, so it takes its neighbours along.
const LEAST_ROWS: usize = 16;

/// What a server frame should hold.
#[derive(Default)]
pub(super) struct FramePlan {
    pub wanted: RangeSet,
    /// The part that the client can't work out.
    pub urgent: RangeSet,
    /// The part that, once sent, is not due again for a period.
    turns: RangeSet,
}

impl FramePlan {
    pub fn everything() -> Self {
        let mut plan = Self::default();
        plan.add_urgent(EVERYTHING);
        plan
    }

    fn add_urgent(&mut self, ids: IdRange) {
        self.wanted.insert(ids.clone());
        self.urgent.insert(ids);
    }

    fn add_turn(&mut self, ids: IdRange) {
        self.wanted.insert(ids.clone());
        self.turns.insert(ids);
    }
}

/// What is known at the end of a tick.
#[derive(Clone, Copy)]
pub(super) struct Situation<'a> {
    pub rules: &'a Rules,
    pub now: Tick,
    pub causes: &'a Causes,
    pub view: ClientView<'a>,
    pub baselines: &'a ClientBaselines,
}

/// Ids that were last refreshed together.
struct Batch {
    ids: IdRange,
    rows: usize,
    refreshed: Tick,
}

pub(super) struct Refresher {
    refreshed: TickMap,
    /// What has entered or left the client's sight unforeseen, and when.
    toggled: BTreeMap<IdentityId, Tick>,
    /// Whether the client has found a refresh to differ from its own result.
    pub has_drifted: bool,
    /// When the kinds that depend on each other were last refreshed at once.
    refreshed_together: Tick,
    batches: Vec<Batch>,
    oldest_first: Vec<usize>,
}

impl Refresher {
    pub fn new(now: Tick) -> Self {
        Self {
            refreshed: TickMap::default(),
            toggled: BTreeMap::new(),
            has_drifted: false,
            refreshed_together: now,
            batches: Vec::new(),
            oldest_first: Vec::new(),
        }
    }

    /// Notes how the client's sight differs from that of the last send.
    pub fn note_sight(&mut self, it: Situation<'_>, before: ClientView<'_>) {
        let window = it.rules.settings.baseline_window();
        self.toggled
            .retain(|id, at| it.baselines.newest.at(*id) < *at && *at + window > it.now);
        let kinds = it
            .rules
            .kinds()
            .filter(|kind| it.causes.may_be_hidden(*kind));
        for kind in kinds {
            let (now, before) = (it.view.table(kind), before.table(kind));
            for (own, other) in [(now, before), (before, now)] {
                own.each_missing_from(other, |id| {
                    let is_touched = || it.causes.touched(id..id.next()).next().is_some();
                    if other.table.roster.find(id).is_some() || is_touched() {
                        self.toggled.insert(id, it.now);
                    }
                });
            }
        }
    }

    pub fn plan(&mut self, it: Situation<'_>, plan: &mut FramePlan) {
        [&mut plan.wanted, &mut plan.urgent, &mut plan.turns]
            .into_iter()
            .for_each(RangeSet::clear);
        // Identities that pass an error back and forth would never lose it one at a time.
        let second = u64::from(it.rules.settings.tick_rate);
        let together =
            std::mem::take(&mut self.has_drifted) && it.now >= self.refreshed_together + second;
        if together {
            self.refreshed_together = it.now;
        }
        let mut start = IdentityId(0);
        for kind in it.rules.kinds() {
            let Some(period) = it.rules.refresh_period(kind) else {
                continue;
            };
            let table = it.view.table(kind);
            plan.add_urgent(start..kind.first_id());
            start = kind.ids().end;
            // Covering the ids that no identity has yet removes what the client spawned by mistake.
            let last = table
                .len()
                .checked_sub(1)
                .map(|place| table.id(place).next());
            let unused = last.unwrap_or(kind.first_id())..start;
            plan.add_turn(unused.clone());
            plan.add_urgent(unused.clone());
            self.each_owed(it, kind, |ids, is_new| {
                if is_new {
                    plan.add_turn(ids.clone());
                }
                plan.add_urgent(ids);
            });
            if together && it.causes.is_entangled(kind, it.now - 2 * second) {
                plan.add_urgent(kind.ids());
            }
            let interval = it.rules.settings.sends().interval();
            self.add_turns(
                table,
                kind.first_id()..unused.start,
                [period, interval],
                it.now,
                plan,
            );
        }
        plan.add_urgent(start..IdentityId::END);
    }

    /// Visits what the client can't work out of a kind, and says whether it has never had that.
    fn each_owed(&self, it: Situation<'_>, kind: Kind, mut visit: impl FnMut(IdRange, bool)) {
        let (table, acknowledged) = (it.view.table(kind), &it.baselines.newest);
        let unknown = acknowledged.runs(kind.ids()).filter(|run| run.1 == NEVER);
        unknown.for_each(|run| visit(run.0, true));
        self.toggled
            .range(kind.ids())
            .for_each(|(id, _)| visit(*id..id.next(), false));
        let (settled, may_be_hidden) = (it.baselines.settled, it.causes.may_be_hidden(kind));
        let mut previous = None;
        for (id, touch) in it.causes.touched(kind.ids()) {
            if Some(touch.cause) <= settled || touch.latest <= acknowledged.at(id) {
                continue;
            }
            let place = table.seek(id);
            let is_seen = place < table.len() && table.id(place) == id;
            if is_seen || !may_be_hidden {
                // With no row between them, two share a segment.
                let start = previous
                    .filter(|(next, _)| *next == place)
                    .map_or(id, |(_, end)| end);
                visit(start..id.next(), false);
                previous = Some((place + usize::from(is_seen), id.next()));
            }
        }
    }

    /// Adds what is due and, where much would fall due at once, as much more as evens that out.
    fn add_turns(
        &mut self,
        table: VisibleTable<'_>,
        ids: IdRange,
        [period, interval]: [u64; 2],
        now: Tick,
        plan: &mut FramePlan,
    ) {
        self.batches.clear();
        self.batches
            .extend(self.refreshed.runs(ids).map(|(ids, refreshed)| {
                let rows = table.seek(ids.end) - table.seek(ids.start);
                Batch {
                    ids,
                    rows,
                    refreshed,
                }
            }));
        let batches = &self.batches;
        self.oldest_first.clear();
        self.oldest_first.extend(0..batches.len());
        self.oldest_first
            .sort_unstable_by_key(|index| (batches[*index].refreshed, *index));
        let share = table.len().div_ceil((period / interval) as usize);
        // A little over an even share, so that batches keep their bounds while their sizes waver.
        let most = share + share / 4;
        let frames_left =
            |batch: &Batch| ((batch.refreshed + period).since(now) / interval) as usize;
        let (mut rows, mut needed) = (0, 0);
        for batch in self.oldest_first.iter().map(|index| &batches[*index]) {
            rows += batch.rows;
            needed = needed.max(rows.saturating_sub(most * frames_left(batch)));
        }
        let least = share.min(LEAST_ROWS);
        for &index in &self.oldest_first {
            let batch = &batches[index];
            let is_due = frames_left(batch) == 0 || batch.refreshed == NEVER;
            if !is_due && needed == 0 {
                break;
            }
            let rows = if is_due {
                batch.rows
            } else {
                batch.rows.min(needed.max(share))
            };
            let end = table.seek(batch.ids.start) + rows.max(least).max(1);
            let end = match rows == batch.rows && rows >= least {
                true => batch.ids.end,
                false if end < table.len() => table.id(end),
                false => batches[batches.len() - 1].ids.end,
            };
            plan.add_turn(batch.ids.start..end);
            needed = needed.saturating_sub(rows);
        }
    }

    /// Takes what the server frame held. Says whether that was all that the client could not foresee.
    pub fn sent(&mut self, it: Situation<'_>, plan: &FramePlan, sent: &RangeSet) -> bool {
        for ids in plan
            .turns
            .ranges()
            .iter()
            .flat_map(|ids| sent.within(ids.clone()))
        {
            self.refreshed.raise(&ids, it.now);
        }
        if plan.urgent.ranges().iter().all(|ids| sent.covers(ids)) {
            return true;
        }
        let mut is_all = true;
        for kind in it.rules.kinds() {
            // What depends on an identity that is not predicted is touched anew in every tick.
            let table = it.view.table(kind);
            let is_predicted = |place| table.meta(place).policy == PredictionPolicy::FullPrediction;
            self.each_owed(it, kind, |ids, is_new| {
                is_all &= sent.gaps(ids).all(|ids| {
                    let mut places = table.seek(ids.start)..table.seek(ids.end);
                    !is_new && !places.is_empty() && !places.any(is_predicted)
                });
            });
        }
        is_all
    }
}
