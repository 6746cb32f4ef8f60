//! The server's states as a client has them: for each recent tick, the ranges that arrived.

use std::collections::VecDeque;

use super::history::Spares;
use super::presence_changes::PresenceChanges;
use super::row_ref::RowRef;
use super::rules::Rules;
use super::table::{Table, copy_tables};
use crate::codec::{EVERYTHING, RangeSet};
use crate::ids::{IdentityId, Tick};

pub(crate) struct VerifiedTick {
    pub tick: Tick,
    /// Rows outside `covered` are arbitrary.
    pub tables: Vec<Table>,
    pub covered: RangeSet,
    /// The part of `covered` that the prediction has not been checked against.
    pub unchecked: RangeSet,
    /// The part of `covered` that the server expected the client to have worked out.
    pub refreshed: RangeSet,
}

impl VerifiedTick {
    pub fn entry(&self, id: IdentityId) -> Option<RowRef<'_>> {
        RowRef::find(&self.tables, id).filter(|_| self.covered.contains(id))
    }
}

#[derive(Default)]
pub(crate) struct VerifiedStates {
    /// Sorted by tick.
    ticks: VecDeque<VerifiedTick>,
    spares: Spares,
    pub presence: PresenceChanges,
    /// How many ticks have had a server frame.
    pub count: u64,
}

impl VerifiedStates {
    pub fn newest(&self) -> Option<Tick> {
        self.ticks.back().map(|it| it.tick)
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &VerifiedTick> {
        self.ticks.iter().rev()
    }

    pub fn at(&self, tick: Tick) -> Option<&VerifiedTick> {
        self.position(tick).ok().map(|index| &self.ticks[index])
    }

    fn position(&self, tick: Tick) -> Result<usize, usize> {
        self.ticks.binary_search_by_key(&tick, |it| it.tick)
    }

    /// An identity as of the newest server frame that covers it.
    pub fn latest(&self, id: IdentityId) -> Option<(Tick, RowRef<'_>)> {
        let newest = self.newest_first().find(|it| it.covered.contains(id))?;
        Some((newest.tick, RowRef::find(&newest.tables, id)?))
    }

    /// The ticks at which an identity is known to have existed, oldest first.
    pub fn appearances(
        &self,
        id: IdentityId,
    ) -> impl DoubleEndedIterator<Item = (Tick, RowRef<'_>)> {
        let ticks = self.ticks.iter();
        ticks.filter_map(move |it| Some((it.tick, it.entry(id)?)))
    }

    /// An identity's last state at or before `time`, and its first after.
    pub fn around(&self, id: IdentityId, time: f64) -> [Option<(Tick, RowRef<'_>)>; 2] {
        let split = self.ticks.partition_point(|it| it.tick.as_f64() <= time);
        let find = |it: &'_ VerifiedTick| it.entry(id).map(|row_ref| row_ref.index);
        let before = self
            .ticks
            .range(..split)
            .rev()
            .find_map(|it| Some((it, find(it)?)));
        let after = self
            .ticks
            .range(split..)
            .find_map(|it| Some((it, find(it)?)));
        [before, after].map(|found| {
            let (it, index) = found?;
            let table = &it.tables[id.kind().index()];
            Some((it.tick, RowRef { table, index }))
        })
    }

    /// The newest tick since which every id has been covered.
    pub fn complete_since(&self) -> Option<Tick> {
        let mut known = RangeSet::default();
        let mut ticks = self.newest_first();
        let complete = ticks.find(|it| {
            known.insert_all(&it.covered);
            known.is_everything()
        });
        complete.map(|it| it.tick)
    }

    pub fn has_unchecked(&self) -> bool {
        self.newest_first().any(|it| !it.unchecked.is_empty())
    }

    pub fn mark_checked(&mut self) {
        self.ticks.iter_mut().for_each(|it| it.unchecked.clear());
        self.presence.truncate(0);
    }

    /// Lets `decode` add ranges to a tick, which is out of the store meanwhile. If that fails, it
    /// must leave `covered` as it was.
    pub fn add_ranges<E>(
        &mut self,
        rules: &Rules,
        tick: Tick,
        decode: impl FnOnce(&mut VerifiedTick, &Self, &mut PresenceChanges) -> Result<(), E>,
    ) -> Result<(), E> {
        let position = self.position(tick);
        let held = position.ok().and_then(|index| self.ticks.remove(index));
        let mut target = held.unwrap_or_else(|| self.blank(rules, tick));
        let mut presence = std::mem::take(&mut self.presence);
        let mark = presence.count();
        let result = decode(&mut target, self, &mut presence);
        if result.is_err() {
            presence.truncate(mark);
        }
        self.presence = presence;
        if target.covered.is_empty() {
            self.spares.give(target.tables);
        } else {
            self.count += u64::from(position.is_err());
            self.ticks
                .insert(position.unwrap_or_else(|index| index), target);
        }
        // Here and not in `forget`, since one update may read thousands of packets.
        if self.ticks.len() as u64 > 2 * rules.settings.baseline_window()
            && let Some(oldest) = self.ticks.pop_front()
        {
            self.spares.give(oldest.tables);
        }
        result
    }

    /// Adds a whole tick, as the newest.
    pub fn insert(&mut self, rules: &Rules, tick: Tick, tables: &[Table]) {
        self.count += u64::from(self.newest() < Some(tick));
        while let Some(old) = self.ticks.pop_back_if(|it| it.tick >= tick) {
            self.spares.give(old.tables);
        }
        let mut whole = self.blank(rules, tick);
        copy_tables(&mut whole.tables, tables);
        whole.covered.insert(EVERYTHING);
        whole.unchecked.insert(EVERYTHING);
        self.ticks.push_back(whole);
    }

    fn blank(&mut self, rules: &Rules, tick: Tick) -> VerifiedTick {
        let mut tables = self.spares.take(rules);
        let guesses = self.ticks.back().into_iter().flat_map(|it| &it.tables);
        for (table, guess) in tables.iter_mut().zip(guesses) {
            table.shape_like(guess);
        }
        VerifiedTick {
            tick,
            tables,
            covered: RangeSet::default(),
            unchecked: RangeSet::default(),
            refreshed: RangeSet::default(),
        }
    }

    /// Forgets the ticks before `floor`, apart from those that are the newest to cover some id.
    pub fn forget(&mut self, floor: Tick) {
        let mut known = RangeSet::default();
        for index in (0..self.ticks.len()).rev() {
            let it = &self.ticks[index];
            let needed = !it.covered.ranges().iter().all(|ids| known.covers(ids));
            if needed {
                known.insert_all(&it.covered);
            }
            if it.tick < floor
                && !needed
                && let Some(old) = self.ticks.remove(index)
            {
                self.spares.give(old.tables);
            }
        }
    }
}
