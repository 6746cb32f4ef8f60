//! The loops over rows that only need updates. They are compiled for each identity type.

use std::hint::black_box;
use std::ops::Range;

use super::entries::{Delta, Head, Op};
use crate::codec::{Baselines, BitReader, DecodeError, Trend};
use crate::game::Rules;
use crate::world::{Parts, Row, Rows, slice};
use crate::{IdentityId, PredictedIdentity};

/// Adjacent rows whose baselines are adjacent too.
pub(crate) struct Run<'a> {
    pub index: usize,
    pub ids: &'a [IdentityId],
    /// Of the first row, in the newest baseline's listing.
    pub place: usize,
    pub baselines: [(&'a dyn Rows, usize); 3],
    pub trend: &'a Trend,
    pub parts: Parts,
}

/// Rows that follow each other for a client, which does not see those in between.
pub(crate) struct Scatter<'a> {
    /// Of the whole table.
    pub ids: &'a [IdentityId],
    pub picks: &'a [Pick],
    /// Of the first row, in the newest baseline's listing.
    pub place: usize,
    pub baselines: [&'a dyn Rows; 3],
    pub trend: &'a Trend,
    pub parts: Parts,
}

/// Where one identity is, now and in its baselines.
#[derive(Clone, Copy)]
pub(crate) struct Pick {
    pub now: u32,
    pub newest: u32,
    pub older: Option<[u32; 2]>,
}

impl<'a> Run<'a> {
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

pub(crate) fn encode_run<T: PredictedIdentity>(rows: &[Row<T>], run: &Run<'_>, delta: &mut Delta) {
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
    encode_rows(row, run.place..run.place + len, run.parts, delta);
}

pub(crate) fn encode_scatter<T: PredictedIdentity>(
    rows: &[Row<T>],
    scatter: &Scatter<'_>,
    delta: &mut Delta,
) {
    let [newest, middle, oldest] = scatter.baselines.map(slice::<T>);
    let row = |offset: usize| {
        let pick = &scatter.picks[offset];
        let (index, newest) = (pick.now as usize, &newest[pick.newest as usize]);
        let older = |[a, b]: [u32; 2]| (&middle[a as usize], &oldest[b as usize]);
        let (middle, oldest) = pick.older.map_or((newest, newest), older);
        let base = Baselines {
            newest,
            middle,
            oldest,
            trend: scatter.trend,
        };
        (&scatter.ids[index], &rows[index], base)
    };
    // So short a loop has many cache misses on their way at once, which the next one then finds done.
    for (_, row, base) in (0..scatter.picks.len()).map(row) {
        let (newer, older) = (&base.newest.modules, &base.oldest.modules);
        black_box(row.modules.both_unused(newer) & base.middle.modules.both_unused(older));
    }
    let places = scatter.place..scatter.place + scatter.picks.len();
    encode_rows(row, places, scatter.parts, delta);
}

/// Sifts the rows before it encodes any. The sifting has no branch to guess wrongly, so the
/// processor overlaps many rows and their cache misses.
#[inline(always)]
fn encode_rows<'a, T: PredictedIdentity>(
    row: impl Fn(usize) -> (&'a IdentityId, &'a Row<T>, Baselines<'a, Row<T>>),
    places: Range<usize>,
    parts: Parts,
    delta: &mut Delta,
) {
    for start in (0..places.len()).step_by(64) {
        let mut doubtful = 0_u64;
        for offset in start..places.len().min(start + 64) {
            let (_, row, base) = row(offset);
            doubtful |= u64::from(!row.is_foreseen(base, parts)) << (offset - start);
        }
        while doubtful != 0 {
            let offset = start + doubtful.trailing_zeros() as usize;
            let (id, row, base) = row(offset);
            let place = (places.start + offset) as u32;
            delta.update(*id, place, |out| row.encode(base, parts, out));
            doubtful &= doubtful - 1;
        }
    }
}

pub(crate) fn decode_run<T: PredictedIdentity>(
    rows: &mut [Row<T>],
    run: &Run<'_>,
    head: &mut Head,
    rules: &Rules,
    reader: &mut BitReader<'_>,
) -> Result<usize, DecodeError> {
    let (mut gap, lossless) = (head.gap, reader.is_lossless());
    let rows = rows[run.index..].iter_mut().zip(run.baselines());
    for (done, (row, base)) in rows.enumerate() {
        if gap > 0 {
            row.forecast(base, lossless);
            gap -= 1;
        } else if head.op == Op::Update {
            row.decode(base, run.parts, rules, reader)?;
            gap = match Head::read_update(reader)? {
                Some(gap) => gap,
                None => {
                    *head = Head::read_escaped(Op::Update, reader)?;
                    head.gap
                }
            };
        } else {
            head.gap = 0;
            return Ok(done);
        }
    }
    head.gap = gap;
    Ok(run.ids.len())
}
