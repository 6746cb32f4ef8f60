//! The newest recorded tick as stored values, which the writer and the reader both keep.

use crate::world::Stamp;

/// What one tick's values may take together.
pub(super) const MAX_FRAME_BYTES: usize = 64 << 20;
/// What a row counts for beside its values.
pub(super) const ROW_OVERHEAD_BYTES: usize = 48;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Presence {
    #[default]
    Present,
    /// In this tick. Any other new row has come into view.
    Spawned,
    /// In this tick, so it is in no later one. Any other row that goes has been hidden.
    Despawned,
}

/// Whole values, one after another.
#[derive(Default)]
pub(crate) struct Values {
    pub newest: Vec<u8>,
    /// What they were a tick before, if this tick has changed them.
    pub(super) older: Vec<u8>,
    pub is_changed: bool,
}

impl Values {
    pub(super) fn old(&self) -> [Option<&[u8]>; 2] {
        [Some(&self.newest), self.is_changed.then_some(&self.older)]
    }

    pub(super) fn set(&mut self, bytes: &[u8]) {
        std::mem::swap(&mut self.newest, &mut self.older);
        self.newest.clear();
        self.newest.shrink_to(2 * bytes.len());
        self.newest.reserve_exact(bytes.len());
        self.newest.extend_from_slice(bytes);
        self.is_changed = true;
    }

    pub(super) fn keep(&mut self) {
        if std::mem::take(&mut self.is_changed) {
            self.older.clear();
            self.older.shrink_to(self.newest.len());
        }
    }
}

/// A `RecordedIdentity` and its row.
#[derive(Default)]
pub(crate) struct RowBytes {
    /// As the file numbers it.
    pub id: u64,
    pub presence: Presence,
    pub values: Values,
    /// For the writer, that of the row that these are from.
    pub(super) stamp: Option<Stamp>,
    /// For the reader, the memory that they take once loaded.
    pub loaded_bytes: usize,
}

#[derive(Default)]
pub(crate) struct Frame {
    /// In order of id.
    pub rows: Vec<RowBytes>,
    /// The ids of the rows that this tick has hidden.
    pub hidden: Vec<u64>,
    /// A `RecordedMatch`.
    pub status: Values,
    /// For each event, who saw it, and the event. Those of an earlier tick, unless they are changed.
    pub events: Values,
    /// The same for disposed modules: the ids of identity and module, and its last state.
    pub disposed: Values,
}

impl Frame {
    pub(super) fn forget_despawned(&mut self) {
        self.rows.retain(|it| it.presence != Presence::Despawned);
    }
}
