//! Builds segments from encoded chunks, which are shared between clients within a tick.

use std::collections::HashMap;
use std::ops::Range;

use super::baselines::{ClientBaselines, is_common};
use super::client_view::ClientView;
use super::priority::Priorities;
use super::redacted::RedactedHistory;
use crate::codec::{BitWriter, Delta, EntryHeader, IdRange, Op, Trend};
use crate::ids::{IdentityId, Kind, PlayerId, Tick};
use crate::protocol::{BaselineTicks, Chunk, SharedDelta, TableDiff, encode_places, encode_shared};
use crate::world::{Context, History, Table, kinds_in};

/// From this many clients on, those that see a part of the world share baselines and encodings.
pub(super) const SHARE_MIN_CLIENTS: usize = 8;

/// The server's states.
#[derive(Clone, Copy)]
pub(super) struct FrameSource<'a> {
    pub context: &'a Context,
    pub history: &'a History,
    pub redacted: &'a RedactedHistory,
    pub tick: Tick,
    pub clients: usize,
    pub priorities: &'a Priorities,
}

impl<'a> FrameSource<'a> {
    pub fn at(self, tick: Tick) -> &'a [Table] {
        let tables = self.history.get(tick);
        tables.expect("history reaches back to every client's floor")
    }
}

type ChunkKey = (Kind, usize, Option<BaselineTicks>);

#[derive(Default)]
struct Chunks {
    shared: HashMap<ChunkKey, usize>,
    deltas: Vec<Delta>,
    /// The last chunk that was for one client alone, and the part of it that was encoded.
    personal: (Option<(ChunkKey, Range<usize>)>, Delta),
}

impl Chunks {
    fn get(&mut self, table: &TableDiff<'_>, chunk: Chunk, ticks: Option<BaselineTicks>) -> &Delta {
        let (key, needed) = ((table.kind, chunk.places.start, ticks), chunk.needed);
        // Refreshes and turns take a few rows, and other clients seldom take the same.
        let is_sliver =
            4 * needed.len() < 3 * chunk.places.len() && !self.shared.contains_key(&key);
        if table.is_personal() || is_sliver {
            let (held, delta) = &mut self.personal;
            let covers = |(old, places): &(_, Range<usize>)| {
                *old == key && places.start <= needed.start && needed.end <= places.end
            };
            if !held.as_ref().is_some_and(covers) {
                encode_places(table, needed.clone(), delta);
                *held = Some((key, needed));
            }
            return delta;
        }
        let next = self.shared.len();
        let index = *self.shared.entry(key).or_insert(next);
        if index == next {
            self.deltas
                .resize_with(self.deltas.len().max(next + 1), Delta::default);
            encode_places(table, chunk.places, &mut self.deltas[index]);
        }
        &self.deltas[index]
    }
}

/// The tables that have been encoded whole in this tick.
#[derive(Default)]
struct SharedDeltas {
    keys: Vec<(Kind, BaselineTicks)>,
    deltas: Vec<SharedDelta>,
}

impl SharedDeltas {
    /// Nothing where it would not pay: few clients have these baselines, or see these rows.
    fn get(
        &mut self,
        table: &TableDiff<'_>,
        ticks: BaselineTicks,
        clients: usize,
    ) -> Option<&SharedDelta> {
        let wanted = table.now.len() * clients >= table.now.table.roster.len();
        if clients < SHARE_MIN_CLIENTS
            || !wanted
            || !is_common(ticks, table.rules.settings.sends())
            || !table.is_filtered()
        {
            return None;
        }
        let (key, unfiltered) = ((table.kind, ticks), table.unfiltered()?);
        if let Some(index) = self.keys.iter().position(|it| *it == key) {
            return Some(&self.deltas[index]);
        }
        self.keys.push(key);
        let count = self.keys.len();
        self.deltas
            .resize_with(self.deltas.len().max(count), SharedDelta::default);
        encode_shared(&unfiltered, &mut self.deltas[count - 1]);
        Some(&self.deltas[count - 1])
    }
}

/// How far a segment got.
pub(super) struct SegmentEnd {
    pub end: IdentityId,
    /// The size of the entry at `end` that did not fit, or zero.
    pub next_bits: usize,
}

#[derive(Default)]
pub(super) struct SegmentEncoder {
    chunks: Chunks,
    shared_deltas: SharedDeltas,
    /// The entries of the last segment.
    pub entries: BitWriter,
    pub bits_by_kind: Vec<u64>,
    /// The same when this client's turn began.
    bits_before_client: Vec<u64>,
}

impl SegmentEncoder {
    pub fn new(kinds: usize) -> Self {
        Self {
            bits_by_kind: vec![0; kinds],
            ..Self::default()
        }
    }

    pub fn begin_tick(&mut self) {
        // Lets go of what a burst of joins made it keep.
        self.chunks
            .deltas
            .truncate(2 * self.chunks.shared.len() + 256);
        self.chunks.shared.clear();
        self.shared_deltas
            .deltas
            .truncate(self.shared_deltas.keys.len() + 4);
        self.shared_deltas.keys.clear();
    }

    pub fn begin_client(&mut self) {
        self.chunks.personal.0 = None;
        self.bits_before_client.clone_from(&self.bits_by_kind);
    }

    /// What each kind has taken for this client.
    pub fn client_bits(&self) -> impl Iterator<Item = u64> {
        let pairs = self.bits_by_kind.iter().zip(&self.bits_before_client);
        pairs.map(|(now, before)| now - before)
    }

    /// Encodes `ids` from their start, as far as `room` bits go. Two entry headers may come on top.
    pub fn encode(
        &mut self,
        source: FrameSource<'_>,
        client: (PlayerId, &ClientBaselines),
        ids: &IdRange,
        ticks: Option<BaselineTicks>,
        room: usize,
    ) -> SegmentEnd {
        self.entries.clear();
        let end = self.fill(source, client, ids, ticks, room);

        EntryHeader::END.write(None, &mut self.entries);
        end
    }

    fn fill(
        &mut self,
        source: FrameSource<'_>,
        (client, acked): (PlayerId, &ClientBaselines),
        ids: &IdRange,
        ticks: Option<BaselineTicks>,
        room: usize,
    ) -> SegmentEnd {
        let rules = &source.context.rules;
        let trend = ticks.map_or(Trend::NONE, |ticks| ticks.trend(source.tick, rules));
        // The baseline's rows that earlier tables passed over since the last entry.
        let mut passed = 0;
        for kind in kinds_in(ids, rules.identities.len()) {
            let at = |tick| {
                let (tables, rows) = (source.at(tick), acked.visible_rows(tick));
                let mut seen = ClientView { tables, rows }.table(kind);
                seen.table = source.redacted.for_others(tick, kind).unwrap_or(seen.table);
                seen
            };
            let owned = |tick| source.redacted.for_owner(tick, kind, client);
            let [newest, middle, oldest] = ticks.map_or([None; 3], |it| it.all().map(owned));
            let mut table = TableDiff {
                rules,
                kind,
                client,
                now: at(source.tick),
                baselines: ticks.map(|ticks| ticks.all().map(at)),
                trend: &trend,
                shared: None,
                owned: [owned(source.tick), newest, middle, oldest],
            };
            table.shared =
                ticks.and_then(|ticks| self.shared_deltas.get(&table, ticks, source.clients));
            let seek = |id| {
                table
                    .baselines
                    .map_or(0, |[newest, ..]| newest.seek(id) as u32)
            };
            let mut place = seek(ids.start);
            for chunk in table.chunks(ids.start, ids.end) {
                let delta = self.chunks.get(&table, chunk, ticks);
                let from = |id| delta.entries.partition_point(|entry| entry.id < id);
                let wanted = &delta.entries[from(ids.start)..from(ids.end)];
                let Some(first) = wanted.first() else {
                    continue;
                };
                let before = self.entries.len();
                let fitting = wanted.partition_point(|it| before + it.end - first.body < room);
                if let Some(last) = wanted[..fitting].last() {
                    let (gap, op) = (passed + u64::from(first.place - place), first.op);
                    let previous = (before == 0).then(|| Op::before(ids.start));
                    EntryHeader { gap, op }.write(previous, &mut self.entries);
                    self.entries.append(&delta.bits, first.body..last.end);
                    self.bits_by_kind[kind.index()] += (self.entries.len() - before) as u64;
                    (passed, place) = (0, last.next_place());
                }
                if let Some(next) = wanted.get(fitting) {
                    let (end, next_bits) = (next.id, (next.end - next.body).max(1));
                    return SegmentEnd { end, next_bits };
                }
            }
            passed += u64::from(seek(ids.end) - place);
        }
        let (end, next_bits) = (ids.end, 0);
        SegmentEnd { end, next_bits }
    }
}
