//! A table encoded once, for many clients that each see a part of it.

use crate::codec::{Delta, Op};

const UNCHANGED: u32 = u32::MAX;

/// One pass in order through memory is far cheaper than many that each pick out their rows.
#[derive(Default)]
pub(crate) struct SharedDelta {
    delta: Delta,
    /// For each row of the newest baseline, its entry.
    entries: Vec<u32>,
}

impl SharedDelta {
    /// Takes what `encode` writes, against a newest baseline of so many rows.
    pub(super) fn fill(&mut self, rows: usize, encode: impl FnOnce(&mut Delta)) {
        encode(&mut self.delta);
        self.entries.clear();
        self.entries.resize(rows, UNCHANGED);
        let numbered = (0..).zip(&self.delta.entries);
        for (number, entry) in numbered.filter(|(_, it)| it.op.inserted().is_none()) {
            self.entries[entry.place as usize] = number;
        }
    }

    /// Gives a client the update, if any, of a row that it has at `place`. False if more than the
    /// row has changed.
    #[inline]
    pub(super) fn copy_update(&self, row: usize, place: usize, into: &mut Delta) -> bool {
        let Some(entry) = self.delta.entries.get(self.entries[row] as usize) else {
            return true;
        };
        let plain = entry.op == Op::Update;
        if plain {
            into.update(entry.id, place as u32, |out| {
                out.append(&self.delta.bits, entry.body..entry.end);
                true
            });
        }
        plain
    }
}
