//! Remembers what caused the last replay, cheaply: the text is made only when someone asks.

use crate::codec::Differ;
use crate::error::Mismatch;
use crate::ids::{IdentityId, Tick};
use crate::world::{AnyRow, Meta, RowRef, Rules, mismatch};

#[derive(Default)]
pub(super) struct Misprediction {
    at: Option<(Tick, IdentityId)>,
    /// As predicted, and as verified.
    sides: [Option<(Meta, Box<dyn AnyRow>)>; 2],
}

impl Misprediction {
    pub fn record(&mut self, tick: Tick, id: IdentityId, row_refs: [Option<RowRef<'_>>; 2]) {
        let same_type = self.at.is_some_and(|(_, old)| old.kind() == id.kind());
        self.at = Some((tick, id));
        for (side, row_ref) in self.sides.iter_mut().zip(row_refs) {
            match (&mut *side, row_ref) {
                (Some((meta, row)), Some(row_ref)) if same_type => {
                    *meta = *row_ref.meta();
                    row.assign(row_ref.row());
                }
                _ => *side = row_ref.map(|row_ref| (*row_ref.meta(), row_ref.row().boxed())),
            }
        }
    }

    pub fn describe(&self, rules: &Rules) -> Option<Mismatch> {
        let sides = self.sides.each_ref();
        let sides = sides.map(|side| side.as_ref().map(|(meta, row)| (meta, row.as_ref())));
        mismatch(rules, self.at?, sides, (Differ::tolerant(), true))
    }
}
