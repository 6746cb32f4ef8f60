//! Encodes part of a table against a client's baselines.

use std::ops::Range;

use smallvec::SmallVec;

use super::shared_delta::SharedDelta;
use super::visible_table::{BaselineCursor, VisibleTable, next_lookahead};
use crate::codec::{Baselines, Delta, Op, Options, Trend, encode_flagged};
use crate::ids::{IdentityId, Kind, PlayerId};
use crate::world::{
    AnyRow, DenseRun, InputPart, Meta, Mode, RowLayout, RowRef, Rows, Rules, SparseRow, SparseRun,
    Table,
};

/// Tables are encoded in chunks of this many rows: the unit that clients share.
pub(crate) const CHUNK_ROWS: usize = 128;

/// What a client gets of an identity. `input` is how the input travels, if it does.
pub(super) fn layout(
    rules: &Rules,
    kind: Kind,
    meta: &Meta,
    client: PlayerId,
    input: InputPart,
) -> RowLayout {
    let mode = meta.mode(Some(client), rules.identity(kind).has_transform);
    let predicted = mode != Mode::Relayed || rules.is_deterministic();
    RowLayout {
        input: if predicted { input } else { InputPart::Absent },
        modules: !rules.modules.is_empty(),
    }
}

/// Whether the rows of a table can differ in their `layout`.
pub(super) fn layouts_vary(rules: &Rules, kind: Kind, table: VisibleTable<'_>) -> bool {
    rules.identity(kind).has_input && !table.table.roster.all_predicted()
}

pub(crate) struct Chunk {
    pub places: Range<usize>,
    /// Those whose entries cover the ids that were asked for.
    pub needed: Range<usize>,
}

/// One table now and at a client's baselines.
pub(crate) struct TableDiff<'a> {
    pub rules: &'a Rules,
    pub kind: Kind,
    pub client: PlayerId,
    pub now: VisibleTable<'a>,
    pub baselines: Option<[VisibleTable<'a>; 3]>,
    pub trend: &'a Trend,
    /// The whole table against the same baselines, if it has been encoded.
    pub shared: Option<&'a SharedDelta>,
    /// Now and at each baseline: the table with its owners' private fields, if the client is one of them.
    pub owned: [Option<&'a Table>; 4],
}

impl<'a> TableDiff<'a> {
    /// Whether another client with the same baselines might need other bits.
    pub fn is_personal(&self) -> bool {
        self.is_filtered() || self.rows_vary()
    }

    fn has_owned(&self) -> bool {
        self.owned.iter().any(Option::is_some)
    }

    /// Whether the client gets some rows in another way than the rest.
    fn rows_vary(&self) -> bool {
        self.has_owned() || layouts_vary(self.rules, self.kind, self.now)
    }

    /// The rows from which the client gets one of a table, which is in a `slot` of `owned`.
    fn rows_with(&self, slot: usize, table: &'a Table, index: usize) -> &'a dyn Rows {
        let is_own = |_: &&Table| table.roster.metas()[index].owner == Some(self.client);
        self.owned[slot].filter(is_own).unwrap_or(table).rows()
    }

    fn row(&self, slot: usize, table: VisibleTable<'a>, place: usize) -> &'a dyn AnyRow {
        let index = table.index(place);
        self.rows_with(slot, table.table, index).row(index)
    }

    pub fn is_filtered(&self) -> bool {
        let mut tables = self.baselines.iter().flatten().chain([&self.now]);
        tables.any(|it| it.visible.is_some())
    }

    /// The same for a client that sees every row, if all clients get the same of each.
    pub fn unfiltered(&self) -> Option<Self> {
        let whole = |it: VisibleTable<'a>| VisibleTable::whole(it.table);
        (!self.rows_vary()).then(|| Self {
            now: whole(self.now),
            baselines: self.baselines.map(|all| all.map(whole)),
            shared: None,
            ..*self
        })
    }

    /// The chunks that hold the ids from `start` up to `end`. An empty table has one.
    pub fn chunks(&self, start: IdentityId, end: IdentityId) -> impl Iterator<Item = Chunk> {
        // What has gone is encoded with the row before it.
        let (first, end, len) = (
            self.now.seek(start.next()).saturating_sub(1),
            self.now.seek(end),
            self.now.len(),
        );
        (first / CHUNK_ROWS..=end.saturating_sub(1) / CHUNK_ROWS).map(move |index| {
            let places = index * CHUNK_ROWS..len.min((index + 1) * CHUNK_ROWS);
            Chunk {
                needed: places.start.max(first)..places.end.min(end),
                places,
            }
        })
    }

    fn layout(&self, place: usize, input: InputPart) -> RowLayout {
        layout(
            self.rules,
            self.kind,
            self.now.meta(place),
            self.client,
            input,
        )
    }

    fn insert(&self, place: usize, base_place: usize, delta: &mut Delta) {
        let id = self.now.id(place);
        let is_new = |[newest, ..]: [VisibleTable<'_>; 3]| !newest.hides(id);
        let op = if self.baselines.is_some_and(is_new) {
            Op::Spawn(id)
        } else {
            Op::Reveal(id)
        };
        delta.push((id, op, base_place), |out| {
            let blank = Meta::default();
            encode_flagged(
                self.now.meta(place),
                Baselines::single(&blank),
                &Options::NONE,
                out,
            );
            let layout = self.layout(place, InputPart::Whole);
            self.row(0, self.now, place).write(None, layout, out);
        });
    }

    fn update_meta(
        &self,
        place: usize,
        base: VisibleTable<'a>,
        base_place: usize,
        delta: &mut Delta,
    ) {
        delta.push((self.now.id(place), Op::UpdateMeta, base_place), |out| {
            let old = Baselines::single(base.meta(base_place));
            encode_flagged(self.now.meta(place), old, &Options::NONE, out);
            let layout = self.layout(place, InputPart::Whole);
            self.row(0, self.now, place)
                .write(Some(self.row(1, base, base_place)), layout, out);
        });
    }

    /// Updates up to `limit` rows from a place now and one in the newest baseline, for as long as
    /// their roster entries are equal. Says how many that was.
    fn update_dense(
        &self,
        (place, base_place): (usize, usize),
        limit: usize,
        cursor: &mut BaselineCursor<'_>,
        delta: &mut Delta,
    ) -> usize {
        let len = self
            .now
            .identical(place, cursor.newest(), base_place, limit);
        if len == 0 {
            return 0;
        }
        let (baselines, len) = cursor.baselines(base_place, len);
        let run = DenseRun {
            index: place,
            ids: &self.now.table.roster.ids()[place..][..len],
            place: base_place,
            baselines,
            trend: self.trend,
            layout: self.layout(place, InputPart::Delta),
        };
        self.now.table.rows().encode(&run, delta);
        len
    }

    /// The same, where the client does not see every row.
    fn update_sparse(
        &self,
        (place, base_place): (usize, usize),
        limit: usize,
        cursor: &mut BaselineCursor<'_>,
        delta: &mut Delta,
    ) -> usize {
        let (now, base) = (self.now, cursor.newest());
        let same_roster = now.table.shares_roster(base.table);
        let mut picks = SmallVec::<[SparseRow; CHUNK_ROWS]>::new();
        for (place, base_place) in (place..place + limit).zip(base_place..base.len()) {
            let (index, newest) = (now.index(place), base.index(base_place));
            let alike = if same_roster {
                index == newest
            } else {
                now.id(place) == base.id(base_place) && now.meta(place) == base.meta(base_place)
            };
            if !alike {
                break;
            }
            picks.push(SparseRow {
                now: index as u32,
                newest: newest as u32,
                older: cursor.older(RowRef {
                    table: now.table,
                    index,
                }),
            });
        }
        // With owned rows, a run has just one.
        let (Some(first), Some(tables)) = (picks.first(), self.baselines) else {
            return 0;
        };
        let rows =
            |slot: usize, index: u32| self.rows_with(slot + 1, tables[slot].table, index as usize);
        let newest = rows(0, first.newest);
        let baselines = match first.older {
            Some([middle, oldest]) => [newest, rows(1, middle), rows(2, oldest)],
            None => [newest, tables[1].table.rows(), tables[2].table.rows()],
        };
        let run = SparseRun {
            ids: now.table.roster.ids(),
            picks: &picks,
            place: base_place,
            baselines,
            trend: self.trend,
            layout: self.layout(place, InputPart::Delta),
        };
        self.rows_with(0, now.table, first.now as usize)
            .encode_sparse(&run, delta);
        picks.len()
    }

    /// The same, copying from the whole table's updates for as long as they apply.
    fn update_from(
        &self,
        shared: &SharedDelta,
        (place, base_place): (usize, usize),
        limit: usize,
        cursor: &mut BaselineCursor<'_>,
        delta: &mut Delta,
    ) -> usize {
        let (table, base) = (self.now.table, cursor.newest());
        let same_roster = table.shares_roster(base.table);
        let places = (place..place + limit).zip(base_place..base.len());
        let copy = |&(place, base_place): &(usize, usize)| {
            let (index, newest) = (self.now.index(place), base.index(base_place));
            let alike = if same_roster {
                index == newest
            } else {
                self.now.id(place) == base.id(base_place)
            };
            // A row that this client saw only lately has fewer baselines than others have for it.
            alike
                && cursor.older(RowRef { table, index }).is_some()
                && shared.copy_update(newest, base_place, delta)
        };
        places.take_while(copy).count()
    }

    fn remove(&self, id: IdentityId, base_place: usize, delta: &mut Delta) {
        let op = if self.now.hides(id) {
            Op::Hide
        } else {
            Op::Despawn
        };
        delta.push((id, op, base_place), |_| {});
    }
}

/// `table` must be unfiltered.
pub(crate) fn encode_shared(table: &TableDiff<'_>, shared: &mut SharedDelta) {
    let rows = table.baselines.map_or(0, |[newest, ..]| newest.len());
    shared.fill(rows, |delta| {
        encode_places(table, 0..table.now.len(), delta)
    });
}

pub(crate) fn encode_places(table: &TableDiff<'_>, places: Range<usize>, delta: &mut Delta) {
    delta.clear();
    delta.entries.reserve(CHUNK_ROWS);
    let now = table.now;
    let (mut place, end) = (places.start, places.end);
    let Some(tables @ [base, ..]) = table.baselines else {
        return (place..end).for_each(|place| table.insert(place, 0, delta));
    };
    let first_id = if place == 0 {
        IdentityId(0)
    } else {
        now.id(place)
    };
    let base_end = if end == now.len() {
        base.len()
    } else {
        base.seek(now.id(end))
    };
    let (mut base_place, mut cursor) = (base.seek(first_id), BaselineCursor::new(tables, first_id));
    let longest = if table.rows_vary() { 1 } else { CHUNK_ROWS };
    let (filtered, mut lookahead) = (table.is_filtered() || table.has_owned(), longest);

    while place < end || base_place < base_end {
        let id = if place < end {
            now.id(place)
        } else {
            IdentityId::END
        };
        let base_id = if base_place < base_end {
            base.id(base_place)
        } else {
            IdentityId::END
        };
        if id < base_id {
            table.insert(place, base_place, delta);
            place += 1;
            continue;
        }
        if base_id < id {
            table.remove(base_id, base_place, delta);
            base_place += 1;
            continue;
        }
        let (places, limit) = ((place, base_place), longest.min(end - place));
        let mut len = match table.shared {
            _ if !filtered => table.update_dense(places, limit.min(lookahead), &mut cursor, delta),
            None => table.update_sparse(places, limit, &mut cursor, delta),
            Some(shared) => match table.update_from(shared, places, limit, &mut cursor, delta) {
                0 => table.update_sparse(places, 1, &mut cursor, delta),
                len => len,
            },
        };
        if len == 0 {
            table.update_meta(place, base, base_place, delta);
            len = 1;
        }
        lookahead = next_lookahead(len, longest);
        place += len;
        base_place += len;
    }
}
