//! A tick for every id, as runs of ids.

use crate::codec::IdRange;
use crate::ids::{IdentityId, Tick};

/// No server frame has this tick.
pub(super) const NEVER: Tick = Tick(0);

/// Where each run starts, in order. Neighbours differ.
pub(super) struct TickMap(Vec<(IdentityId, Tick)>);

impl Default for TickMap {
    fn default() -> Self {
        Self(vec![(IdentityId(0), NEVER)])
    }
}

impl TickMap {
    fn index_of(&self, id: IdentityId) -> usize {
        self.0.partition_point(|run| run.0 <= id) - 1
    }

    pub fn at(&self, id: IdentityId) -> Tick {
        self.0[self.index_of(id)].1
    }

    pub fn oldest(&self) -> Tick {
        self.0.iter().map(|run| run.1).min().unwrap_or(NEVER)
    }

    /// The runs, cut to `ids`.
    pub fn runs(&self, ids: IdRange) -> impl Iterator<Item = (IdRange, Tick)> {
        let runs = (self.index_of(ids.start)..self.0.len()).map(move |index| {
            let end = self.0.get(index + 1).map_or(IdentityId::END, |run| run.0);
            (
                self.0[index].0.max(ids.start)..end.min(ids.end),
                self.0[index].1,
            )
        });
        runs.take_while(|run| !run.0.is_empty())
    }

    /// Gives `ids` this tick, where they have an earlier one.
    pub fn raise(&mut self, ids: &IdRange, tick: Tick) {
        let (first, end) = (self.split_at(ids.start), self.split_at(ids.end));
        for run in &mut self.0[first..end] {
            run.1 = run.1.max(tick);
        }
        let mut previous = first.checked_sub(1).map(|index| self.0[index].1);
        let touched = first..self.0.len().min(end + 1);
        let repeats = self
            .0
            .extract_if(touched, |run| previous.replace(run.1) == Some(run.1));
        repeats.for_each(drop);
    }

    /// The index of a run that starts at this id.
    fn split_at(&mut self, id: IdentityId) -> usize {
        let index = self.index_of(id);
        if self.0[index].0 == id {
            return index;
        }
        if id != IdentityId::END {
            self.0.insert(index + 1, (id, self.0[index].1));
        }
        index + 1
    }
}
