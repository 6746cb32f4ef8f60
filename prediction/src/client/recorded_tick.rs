//! A client's ticks as a recording takes them: what the server has confirmed, with the gaps filled in.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crate::codec::RangeSet;
use crate::ids::{IdentityId, Kind, Tick};
use crate::local::LocalPeer;
use crate::recording::{Departure, FrameWriter, RecordedIdentity, RecordedMatch, TickSource};
use crate::world::{AnyRow, Context, Event, History, Mode, Reason, RowRef, VerifiedStates};

/// Beyond this many, events are left out.
const MAX_WAITING_EVENTS: usize = 1 << 16;
const LONGEST_BLENDED_LOSS: Duration = Duration::from_millis(250);

/// What a client that records keeps between its updates.
#[derive(Default)]
pub(super) struct ClientRecording {
    first: Option<Tick>,
    next: Option<Tick>,
    /// As of the last tick that a server frame had. Newer news may be of later ticks.
    status: Option<RecordedMatch>,
    /// The server's, until their ticks are recorded.
    events: VecDeque<Event>,
    /// What has lately been shown or hidden, and so did not spawn or despawn then.
    toggled: BTreeMap<IdentityId, Tick>,
}

impl ClientRecording {
    pub fn add_event(&mut self, event: &Event) {
        if self.events.len() < MAX_WAITING_EVENTS {
            self.events.push_back(event.clone());
        }
    }

    /// Comes after an update's corrections. More may come of the newest tick, so that waits unless
    /// this `is_last`.
    pub fn catch_up(
        &mut self,
        local: &mut LocalPeer,
        (verified, predicted): (&VerifiedStates, &History),
        is_last: bool,
    ) {
        let Some(newest) = verified.newest() else {
            return;
        };
        let streams = local.presenter.streams();
        let changes = streams
            .appeared
            .iter()
            .chain(streams.disappeared.iter().flatten());
        let toggled = changes.filter(|it| matches!(it.reason(), Reason::Shown | Reason::Hidden));
        self.toggled.extend(toggled.map(|it| (it.id(), newest)));

        let (first, context) = (*self.first.get_or_insert(newest), &local.world.context);
        for tick in (self.next.unwrap_or(first).0..newest.0 + u64::from(is_last)).map(Tick) {
            let due = self.events.iter().take_while(|it| it.tick <= tick).count();
            let now = RecordedMatch::of(context, tick, context.client);
            let is_due = verified.at(tick).is_some() && now.level.since <= tick;
            let status = match self.status.take().filter(|_| !is_due) {
                Some(earlier) => RecordedMatch {
                    pauses: now.pauses,
                    ..earlier
                },
                None => now,
            };
            let source = ClientTick {
                status: self.status.insert(status),
                context,
                tick,
                is_first: self.next.is_none(),
                verified,
                predicted,
                toggled: &self.toggled,
                events: self.events.drain(..due).collect(),
            };
            local.recording.record(context, tick, &source);
            self.toggled.retain(|_, at| *at > tick);
            self.next = Some(tick + 1);
        }
    }
}

struct ClientTick<'a> {
    status: &'a RecordedMatch,
    context: &'a Context,
    tick: Tick,
    is_first: bool,
    verified: &'a VerifiedStates,
    predicted: &'a History,
    toggled: &'a BTreeMap<IdentityId, Tick>,
    events: Vec<Event>,
}

impl<'a> ClientTick<'a> {
    /// Each identity of a kind as of the last server frame that covered it, with that frame's tick.
    fn confirmed(&self, kind: Kind) -> Vec<(RowRef<'a>, Tick)> {
        let (mut rows, mut known) = (Vec::new(), RangeSet::default());
        for frame in self
            .verified
            .newest_first()
            .filter(|it| it.tick <= self.tick)
        {
            let table = &frame.tables[kind.index()];
            let news = frame
                .covered
                .within(kind.ids())
                .flat_map(|it| known.gaps(it));
            let indexes = news.flat_map(|it| table.roster.span(&it));
            rows.extend(indexes.map(|index| (RowRef { table, index }, frame.tick)));
            known.insert_all(&frame.covered);
            if known.covers(&kind.ids()) {
                break;
            }
        }
        rows
    }

    fn is_predicted(&self, row: RowRef<'_>) -> bool {
        self.context.mode(row.id(), row.meta()) == Mode::Predicted
    }

    /// The same, but with the prediction for what the server has left the client to work out.
    fn rows(&self, kind: Kind) -> Vec<(RowRef<'a>, Tick)> {
        let mut rows = self.confirmed(kind);
        let is_left_out = self.context.rules.refresh_period(kind).is_some();
        if let Some(tables) = self.predicted.get(self.tick).filter(|_| is_left_out) {
            let (table, frame) = (&tables[kind.index()], self.verified.at(self.tick));
            rows.retain(|it| it.1 == self.tick || !self.is_predicted(it.0));
            let all = (0..table.roster.len()).map(|index| RowRef { table, index });
            let uncovered =
                all.filter(|it| frame.is_none_or(|frame| !frame.covered.contains(it.id())));
            rows.extend(
                uncovered
                    .filter(|it| self.is_predicted(*it))
                    .map(|it| (it, self.tick)),
            );
        }
        rows.sort_by_key(|it| it.0.id());
        rows.dedup_by_key(|it| it.0.id());
        rows
    }

    fn write_identity(&self, (row, since): (RowRef<'_>, Tick), frame: &mut FrameWriter<'_>) {
        let (id, meta) = (row.id(), *row.meta());
        let is_spawned = !self.is_first && !self.toggled.contains_key(&id);
        let identity = RecordedIdentity {
            meta,
            seen_by: None,
        };
        let mut write =
            |state: &dyn AnyRow, stamp| frame.identity((id, is_spawned), &identity, (state, stamp));
        let next = (since < self.tick).then(|| self.verified.around(id, self.tick.as_f64())[1]);
        // What can't blend changes at a gap's start, so through an outage everything stands still.
        let settings = &self.context.rules.settings;
        let longest = settings.sends().interval() + settings.ticks(LONGEST_BLENDED_LOSS);
        let blends = |it: &(Tick, RowRef<'_>)| {
            it.0.since(since) <= longest
                && (it.1.meta().resets, it.1.carrier()) == (meta.resets, row.carrier())
        };
        match next.flatten().filter(blends) {
            Some((until, next)) => {
                let t = self.tick.since(since) as f32 / until.since(since) as f32;
                let modules = &mut row.row().modules().iter();
                next.row()
                    .with_blend(row.row(), t, None, modules, &mut |it| write(it, None));
            }
            None => write(row.row(), Some(row.table.stamp(row.index))),
        }
    }
}

impl TickSource for ClientTick<'_> {
    fn status(&self) -> RecordedMatch {
        self.status.clone()
    }

    fn write(&self, frame: &mut FrameWriter<'_>) {
        let rows = self.context.rules.kinds().flat_map(|it| self.rows(it));
        rows.for_each(|it| self.write_identity(it, frame));
        self.events.iter().for_each(|it| frame.event(it, &None));
    }

    fn departure(&self, id: IdentityId) -> Departure<'_> {
        match self.toggled.contains_key(&id) {
            true => Departure::Hidden,
            false => Departure::Despawned(None),
        }
    }
}
