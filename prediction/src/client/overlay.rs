//! Lays the server's states over predicted ones.

use crate::codec::{EVERYTHING, IdRange, RangeSet};
use crate::ids::IdentityId;
use crate::world::{Context, Mode, Overlap, Table, VerifiedStates, VerifiedTick, kinds_in};

/// Calls `visit` with each server frame that has unchecked ranges, and with those of them that no later
/// one outdates. It ends where later frames outdate everything.
pub(super) fn each_unchecked_range(
    verified: &VerifiedStates,
    mut visit: impl FnMut(&VerifiedTick, &RangeSet),
) {
    let mut known = RangeSet::default();
    for frame in verified.newest_first() {
        let mut unchecked = RangeSet::default();
        for ids in frame.unchecked.ranges() {
            known
                .gaps(ids.clone())
                .for_each(|ids| unchecked.insert(ids));
        }
        if !frame.unchecked.is_empty() {
            visit(frame, &unchecked);
        }
        known.insert_all(&frame.covered);
        if known.is_everything() {
            return;
        }
    }
}

/// Puts the server's states of `ids` into a snapshot. A value within its wire precision stays.
pub(super) fn overlay(
    tables: &mut [Table],
    frame: &VerifiedTick,
    ids: &RangeSet,
    context: &Context,
) {
    for ids in ids.ranges() {
        overlay_range(tables, frame, ids, context);
    }
}

fn overlay_range(tables: &mut [Table], frame: &VerifiedTick, ids: &IdRange, context: &Context) {
    for kind in kinds_in(ids, tables.len()) {
        let (table, sent) = (&mut tables[kind.index()], &frame.tables[kind.index()]);
        table.align(sent, ids);
        let rows = sent.roster.span(ids);
        let (own, other, len) = (table.roster.seek(ids.start), rows.start, rows.len());
        if sent.roster.all_predicted() {
            table.adopt(sent, Overlap { own, other, len });
            continue;
        }
        for (own, other) in (own..).zip(rows) {
            let (id, meta) = (sent.roster.ids()[other], &sent.roster.metas()[other]);
            let one = Overlap { own, other, len: 1 };
            match context.mode(id, meta) {
                Mode::Relayed => table.rows_mut().copy(sent.rows(), one),
                Mode::Soft if context.is_frozen(id, meta) => {}
                _ => table.adopt(sent, one),
            }
        }
    }
}

/// Copies a snapshot, apart from the rows in `kept` that are not predicted in it.
pub(super) fn copy_except(
    into: &mut [Table],
    from: &[Table],
    kept: &[IdentityId],
    context: &Context,
) {
    for (table, source) in into.iter_mut().zip(from) {
        if kept.is_empty() || source.roster.all_predicted() {
            table.copy_from(source);
            continue;
        }
        table.align(source, &EVERYTHING);
        for (index, (id, meta)) in source
            .roster
            .ids()
            .iter()
            .zip(source.roster.metas())
            .enumerate()
        {
            if context.mode(*id, meta) == Mode::Predicted || kept.binary_search(id).is_err() {
                let (own, other, len) = (index, index, 1);
                table
                    .rows_mut()
                    .copy(source.rows(), Overlap { own, other, len });
            }
        }
    }
}
