//! A whole world on the wire, bit for bit.

use crate::codec::{BitReader, BitWriter, DecodeError, Delta, EVERYTHING, EntryHeader, Trend};
use crate::ids::PlayerId;
use crate::protocol::{TableDiff, VisibleTable, decode_segment, encode_places};
use crate::world::{PresenceChanges, Rules, Table, hash};

/// In this mode every client gets the same.
const ANYONE: PlayerId = PlayerId(0);
/// One mismatch in 16 million goes unseen for a tick.
pub(super) const CHECKSUM_BITS: u32 = 24;

#[derive(Default)]
pub(super) struct TableWriter {
    delta: Delta,
    whole: BitWriter,
    bytes: Vec<u8>,
}

impl TableWriter {
    /// Writes how `now` differs from `before`, or all of it.
    pub fn write(
        &mut self,
        rules: &Rules,
        before: Option<&[Table]>,
        now: &[Table],
        out: &mut BitWriter,
    ) {
        self.delta.bits.set_lossless(true);
        let (mut passed, mut previous) = (0, None);
        for (kind, table) in rules.kinds().zip(now) {
            let base = before.map(|tables| VisibleTable::whole(&tables[kind.index()]));
            let table = TableDiff {
                rules,
                kind,
                client: ANYONE,
                now: VisibleTable::whole(table),
                baselines: base.map(|base| [base; 3]),
                trend: &Trend::NONE,
                shared: None,
                owned: [None; 4],
            };
            let mut place = 0;
            for chunk in table.chunks(EVERYTHING.start, EVERYTHING.end) {
                encode_places(&table, chunk.places, &mut self.delta);
                for entry in &self.delta.entries {
                    let (gap, op) = (passed + u64::from(entry.place - place), entry.op);
                    EntryHeader { gap, op }.write(previous, out);
                    out.append(&self.delta.bits, entry.body..entry.end);
                    (passed, place, previous) = (0, entry.next_place(), Some(op));
                }
            }
            passed += base.map_or(0, VisibleTable::len) as u64 - u64::from(place);
        }
        EntryHeader::END.write(None, out);
    }

    pub fn checksum(&mut self, rules: &Rules, tables: &[Table]) -> u64 {
        let mut whole = std::mem::take(&mut self.whole);
        whole.clear();
        self.write(rules, None, tables, &mut whole);
        whole.to_bytes(&mut self.bytes);
        self.whole = whole;
        hash_bytes(&self.bytes) >> (64 - CHECKSUM_BITS)
    }
}

pub(super) fn hash_bytes(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let words = words.iter().map(|word| u64::from_le_bytes(*word));
    hash(words.chain(rest.iter().map(|byte| u64::from(*byte))))
}

/// Reads what `write` wrote. After an error `into` is arbitrary.
pub(super) fn read_tables(
    rules: &Rules,
    before: Option<&[Table]>,
    into: &mut [Table],
    reader: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    reader.set_lossless(true);
    let baselines = before.map(|tables| ([tables; 3], Trend::NONE));
    let presence = &mut PresenceChanges::default();
    decode_segment(
        (rules, ANYONE),
        &EVERYTHING,
        baselines,
        into,
        presence,
        reader,
    )
}
