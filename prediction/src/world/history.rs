//! Snapshots of consecutive ticks.

use std::collections::VecDeque;

use super::rules::Rules;
use super::table::{Table, copy_tables};
use crate::ids::Tick;

/// Snapshots to reuse, so that a steady game allocates none.
#[derive(Default)]
pub(crate) struct Spares {
    snapshots: Vec<Vec<Table>>,
    /// Since the last review: how many were taken, and how many have lain idle throughout.
    taken: usize,
    idle: usize,
}

impl Spares {
    const LIMIT: usize = 16;
    /// What a join or an outage has left over is freed after so many.
    const REVIEW: usize = 100;

    pub fn take(&mut self, rules: &Rules) -> Vec<Table> {
        let spare = self.snapshots.pop();
        (self.taken, self.idle) = (self.taken + 1, self.idle.min(self.snapshots.len()));
        if self.taken == Self::REVIEW {
            self.snapshots.drain(..self.idle.saturating_sub(1));
            (self.taken, self.idle) = (0, self.snapshots.len());
        }
        spare.unwrap_or_else(|| rules.empty_tables())
    }

    pub fn give(&mut self, tables: Vec<Table>) {
        if self.snapshots.len() < Self::LIMIT {
            self.snapshots.push(tables);
        }
    }
}

#[derive(Default)]
pub(crate) struct History {
    oldest: Tick,
    snapshots: VecDeque<Vec<Table>>,
    spares: Spares,
}

impl History {
    pub fn is_empty(&self) -> bool {
        self.snapshots.is_empty()
    }

    pub fn oldest(&self) -> Tick {
        self.oldest
    }

    pub fn get(&self, tick: Tick) -> Option<&[Table]> {
        let index = tick.0.checked_sub(self.oldest.0)?;
        self.snapshots.get(index as usize).map(Vec::as_slice)
    }

    /// The snapshot of the tick before this one.
    pub fn before(&self, tick: Tick) -> Option<&[Table]> {
        self.get(Tick(tick.0.checked_sub(1)?))
    }

    pub fn get_mut(&mut self, tick: Tick) -> Option<&mut [Table]> {
        let index = tick.0.checked_sub(self.oldest.0)?;
        self.snapshots
            .get_mut(index as usize)
            .map(Vec::as_mut_slice)
    }

    /// Overwrites a tick or adds the next. Any other tick starts the history anew.
    pub fn save(&mut self, tick: Tick, tables: &[Table], rules: &Rules) {
        if let Some(snapshot) = self.get_mut(tick) {
            return copy_tables(snapshot, tables);
        }
        if tick != self.oldest + self.snapshots.len() as u64 {
            self.forget_before(Tick(u64::MAX));
            self.oldest = tick;
        }
        let mut snapshot = self.spares.take(rules);
        copy_tables(&mut snapshot, tables);
        self.snapshots.push_back(snapshot);
    }

    /// Exchanges a tick's snapshot for another.
    pub fn swap(&mut self, tick: Tick, tables: &mut [Table]) {
        if let Some(snapshot) = self.get_mut(tick) {
            snapshot.swap_with_slice(tables);
        }
    }

    pub fn forget_before(&mut self, tick: Tick) {
        while self.oldest < tick
            && let Some(snapshot) = self.snapshots.pop_front()
        {
            self.spares.give(snapshot);
            self.oldest = self.oldest + 1;
        }
    }

    pub fn forget_after(&mut self, tick: Tick) {
        while self.get(tick + 1).is_some()
            && let Some(snapshot) = self.snapshots.pop_back()
        {
            self.spares.give(snapshot);
        }
    }
}
