//! Decodes a segment into a client's snapshot of that tick.

use std::ops::Range;

use super::encode::{CHUNK_ROWS, layout, layouts_vary};
use super::visible_table::{BaselineCursor, VisibleTable, next_lookahead};
use crate::codec::{
    Baselines, BitReader, DecodeError, EntryHeader, IdRange, Op, Options, Trend, decode_flagged,
};
use crate::ids::{IdentityId, Kind, PlayerId};
use crate::world::{
    AnyRow, DenseRun, InputPart, Meta, PresenceChange, PresenceChanges, Rules, Table, kinds_in,
};

/// Makes the rows of `target` within `ids` the server's. After an error they are arbitrary, and
/// all others are as they were.
pub(crate) fn decode_segment(
    (rules, client): (&Rules, PlayerId),
    ids: &IdRange,
    baselines: Option<([&[Table]; 3], Trend)>,
    target: &mut [Table],
    presence: &mut PresenceChanges,
    reader: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    let mut header = EntryHeader::read(Op::before(ids.start), reader)?;
    for kind in kinds_in(ids, target.len()) {
        let table = &mut target[kind.index()];
        let mut decoder = Decoder {
            guessed: table.roster.span(ids),
            unfilled: ids.clone(),
            rules,
            client,
            kind,
            table,
            header: &mut header,
            presence,
            reveal: baselines.map_or(PresenceChange::Found, |_| PresenceChange::Revealed),
            reader,
        };
        let result = decoder.fill(baselines.as_ref());
        decoder.table.compact();
        result?;
    }
    if header.op != Op::End {
        return Err(DecodeError::Invalid);
    }
    Ok(())
}

/// Fills one table in order of id. The table starts with a guess at the roster, which is kept, and
/// so stays shared, wherever it is right.
struct Decoder<'a, 'r> {
    rules: &'a Rules,
    client: PlayerId,
    kind: Kind,
    table: &'a mut Table,
    /// The guessed rows that the segment has yet to reach.
    guessed: Range<usize>,
    unfilled: IdRange,
    header: &'a mut EntryHeader,
    presence: &'a mut PresenceChanges,
    /// What a `Reveal` means in this segment.
    reveal: PresenceChange,
    reader: &'a mut BitReader<'r>,
}

impl Decoder<'_, '_> {
    fn fill(&mut self, baselines: Option<&([&[Table]; 3], Trend)>) -> Result<(), DecodeError> {
        if let Some((snapshots, trend)) = baselines {
            let tables = snapshots.map(|tables| VisibleTable::whole(&tables[self.kind.index()]));
            self.follow(tables, trend)?;
        }
        self.insertions(self.unfilled.end)?;
        self.drop_stale(self.unfilled.end);
        Ok(())
    }

    fn follow(&mut self, tables: [VisibleTable<'_>; 3], trend: &Trend) -> Result<(), DecodeError> {
        let base = tables[0];
        let span = base.table.roster.span(&self.unfilled);
        let mut cursor = BaselineCursor::new(tables, self.unfilled.start);
        let longest = if layouts_vary(self.rules, self.kind, base) {
            1
        } else {
            8 * CHUNK_ROWS
        };
        let (mut place, mut lookahead) = (span.start, longest);
        while place < span.end {
            let (id, meta) = (base.id(place), base.meta(place));
            self.insertions(id)?;
            let mut done = 1;
            if self.header.gap > 0 || self.header.op == Op::Update {
                let index = self.make_room(id, *meta)?;
                let is_guessed = self.guessed.contains(&index);
                let adjacent = if is_guessed { self.guessed.len() } else { 1 };
                let limit = lookahead.min(span.end - place).min(adjacent);
                let len = VisibleTable::whole(self.table).identical(index, base, place, limit);
                let (baselines, len) = cursor.baselines(place, len);
                let run = DenseRun {
                    index,
                    ids: &base.table.roster.ids()[place..][..len],
                    place,
                    baselines,
                    trend,
                    layout: layout(self.rules, self.kind, meta, self.client, InputPart::Delta),
                };
                let rows = self.table.rows_mut();
                done = rows.decode(&run, self.header, self.rules, self.reader)?;
                self.guessed.start += if is_guessed { done } else { 0 };
                lookahead = next_lookahead(done, longest);
            } else {
                self.change(id, meta, base.row(place))?;
            }
            place += done;
            self.unfilled.start = base.id(place - 1).next();
        }
        Ok(())
    }

    /// Takes an entry that is about a row of the baseline, and is not a plain update.
    fn change(&mut self, id: IdentityId, meta: &Meta, row: &dyn AnyRow) -> Result<(), DecodeError> {
        match self.header.op {
            Op::UpdateMeta => self.read_row(id, meta, Some(row))?,
            Op::Despawn => self.presence.add(id, PresenceChange::Despawned),
            Op::Hide => self.presence.add(id, PresenceChange::Hidden),
            _ => return Err(DecodeError::Invalid),
        }
        *self.header = EntryHeader::read(self.header.op, self.reader)?;
        Ok(())
    }

    /// Takes the entries that add identities to this table before `limit`.
    fn insertions(&mut self, limit: IdentityId) -> Result<(), DecodeError> {
        while self.header.gap == 0
            && let Some(id) = self.header.op.inserted()
            && id.kind() == self.kind
        {
            if !(self.unfilled.start..limit).contains(&id) {
                return Err(DecodeError::Invalid);
            }
            if matches!(self.header.op, Op::Reveal(_)) {
                self.presence.add(id, self.reveal);
            }
            self.read_row(id, &Meta::default(), None)?;
            self.unfilled.start = id.next();
            *self.header = EntryHeader::read(self.header.op, self.reader)?;
        }
        Ok(())
    }

    fn read_row(
        &mut self,
        id: IdentityId,
        old: &Meta,
        base: Option<&dyn AnyRow>,
    ) -> Result<(), DecodeError> {
        let mut meta = Meta::default();
        decode_flagged(
            &mut meta,
            Baselines::single(old),
            &Options::NONE,
            self.reader,
        )?;
        let index = self.make_room(id, meta)?;
        self.guessed.start += usize::from(self.guessed.contains(&index));
        let layout = layout(self.rules, self.kind, &meta, self.client, InputPart::Whole);
        let row = self.table.rows_mut().row_mut(index);
        row.read(base, layout, self.rules, self.reader)
    }

    /// Gives this identity's row: the next of the guessed ones, or a new one.
    fn make_room(&mut self, id: IdentityId, meta: Meta) -> Result<usize, DecodeError> {
        self.drop_stale(id);
        if self.next_guess() == Some(id) {
            self.table.set_meta(self.guessed.start, meta);
            Ok(self.guessed.start)
        } else if self.table.roster.count() < 2 * self.rules.max_count(self.kind) {
            Ok(self.table.add(id, meta, None))
        } else {
            Err(DecodeError::TooLarge)
        }
    }

    fn next_guess(&self) -> Option<IdentityId> {
        self.table.roster.ids()[self.guessed.clone()]
            .first()
            .copied()
    }

    /// Removes the guessed rows before `id`, which the segment has passed over.
    fn drop_stale(&mut self, id: IdentityId) {
        while self.next_guess().is_some_and(|guess| guess < id) {
            self.table.remove(self.guessed.start);
            self.guessed.start += 1;
        }
    }
}
