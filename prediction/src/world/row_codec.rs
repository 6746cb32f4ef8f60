//! The loops over rows that only need updates. They are compiled for each identity type.

use std::hint::black_box;
use std::ops::Range;

use super::hooks::PredictedIdentity;
use super::row::{Row, RowLayout};
use super::rows::{Rows, slice};
use super::rules::Rules;
use crate::codec::{Baselines, BitReader, DecodeError, Delta, EntryHeader, Op, Trend};
use crate::ids::IdentityId;

/// Adjacent rows whose baselines are adjacent too.
pub(crate) struct DenseRun<'a> {
    pub index: usize,
    pub ids: &'a [IdentityId],
    /// Of the first row, in the newest baseline's table.
    pub place: usize,
    pub baselines: [(&'a dyn Rows, usize); 3],
    pub trend: &'a Trend,
    pub layout: RowLayout,
}

/// Rows that follow each other for a client, which does not see those in between.
pub(crate) struct SparseRun<'a> {
    /// Of the whole table.
    pub ids: &'a [IdentityId],
    pub picks: &'a [SparseRow],
    /// Of the first row, in the newest baseline's table.
    pub place: usize,
    pub baselines: [&'a dyn Rows; 3],
    pub trend: &'a Trend,
    pub layout: RowLayout,
}

/// Where one identity is, now and in its baselines.
#[derive(Clone, Copy)]
pub(crate) struct SparseRow {
    pub now: u32,
    pub newest: u32,
    pub older: Option<[u32; 2]>,
}

impl<'a> DenseRun<'a> {
    #[inline(always)]
    fn baselines<T: PredictedIdentity>(&self) -> impl Iterator<Item = Baselines<'a, Row<T>>> {
        let (len, trend) = (self.ids.len(), self.trend);
        let rows = |(rows, index): (&'a dyn Rows, usize)| slice::<T>(rows)[index..][..len].iter();
        let [newest, middle, oldest] = self.baselines.map(rows);
        let all = newest.zip(middle).zip(oldest);
        all.map(move |((newest, middle), oldest)| Baselines {
            newest,
            middle,
            oldest,
            trend,
        })
    }
}

pub(crate) fn encode_run<T: PredictedIdentity>(
    rows: &[Row<T>],
    run: &DenseRun<'_>,
    delta: &mut Delta,
) {
    let (len, trend) = (run.ids.len(), run.trend);
    let rows = &rows[run.index..][..len];
    let [newest, middle, oldest] = run
        .baselines
        .map(|(rows, index)| &slice::<T>(rows)[index..][..len]);
    let row = |offset: usize| {
        let base = Baselines {
            newest: &newest[offset],
            middle: &middle[offset],
            oldest: &oldest[offset],
            trend,
        };
        (&run.ids[offset], &rows[offset], base)
    };
    encode_rows(row, run.place..run.place + len, run.layout, delta);
}

pub(crate) fn encode_sparse<T: PredictedIdentity>(
    rows: &[Row<T>],
    run: &SparseRun<'_>,
    delta: &mut Delta,
) {
    let [newest, middle, oldest] = run.baselines.map(slice::<T>);
    let row = |offset: usize| {
        let pick = &run.picks[offset];
        let (index, newest) = (pick.now as usize, &newest[pick.newest as usize]);
        let older = |[a, b]: [u32; 2]| (&middle[a as usize], &oldest[b as usize]);
        let (middle, oldest) = pick.older.map_or((newest, newest), older);
        let base = Baselines {
            newest,
            middle,
            oldest,
            trend: run.trend,
        };
        (&run.ids[index], &rows[index], base)
    };
    // So short a loop has many cache misses on their way at once, which the next one then finds done.
    for (_, row, base) in (0..run.picks.len()).map(row) {
        let (newer, older) = (&base.newest.modules, &base.oldest.modules);
        black_box(row.modules.both_unused(newer) & base.middle.modules.both_unused(older));
    }
    let places = run.place..run.place + run.picks.len();
    encode_rows(row, places, run.layout, delta);
}

/// Sifts the rows before it encodes any. The sifting has no branch to guess wrongly, so the
/// processor overlaps many rows and their cache misses.
#[inline(always)]
fn encode_rows<'a, T: PredictedIdentity>(
    row: impl Fn(usize) -> (&'a IdentityId, &'a Row<T>, Baselines<'a, Row<T>>),
    places: Range<usize>,
    layout: RowLayout,
    delta: &mut Delta,
) {
    for start in (0..places.len()).step_by(64) {
        let mut candidates = 0_u64;
        for offset in start..places.len().min(start + 64) {
            let (_, row, base) = row(offset);
            candidates |= u64::from(!row.matches_forecast(base, layout)) << (offset - start);
        }
        while candidates != 0 {
            let offset = start + candidates.trailing_zeros() as usize;
            let (id, row, base) = row(offset);
            let place = (places.start + offset) as u32;
            delta.update(*id, place, |out| row.encode(base, layout, out));
            candidates &= candidates - 1;
        }
    }
}

pub(crate) fn decode_run<T: PredictedIdentity>(
    rows: &mut [Row<T>],
    run: &DenseRun<'_>,
    header: &mut EntryHeader,
    rules: &Rules,
    reader: &mut BitReader<'_>,
) -> Result<usize, DecodeError> {
    let (mut gap, lossless) = (header.gap, reader.is_lossless());
    let rows = rows[run.index..].iter_mut().zip(run.baselines());
    for (done, (row, base)) in rows.enumerate() {
        if gap > 0 {
            row.forecast(base, lossless);
            gap -= 1;
        } else if header.op == Op::Update {
            row.decode(base, run.layout, rules, reader)?;
            gap = match EntryHeader::read_update(reader)? {
                Some(gap) => gap,
                None => {
                    *header = EntryHeader::read_escaped(Op::Update, reader)?;
                    header.gap
                }
            };
        } else {
            header.gap = 0;
            return Ok(done);
        }
    }
    header.gap = gap;
    Ok(run.ids.len())
}
