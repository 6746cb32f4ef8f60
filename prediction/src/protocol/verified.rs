//! The server's states as a client has them: for each recent tick, the ranges that arrived.

use std::collections::VecDeque;

use super::decode::decode_segment;
use super::packet::{SegmentHeader, read_end};
use super::ranges::{EVERYTHING, RangeSet};
use super::sightings::Sightings;
use crate::codec::{BitReader, DecodeError};
use crate::game::Rules;
use crate::ids::Tick;
use crate::world::{Entry, Spares, Table, copy_tables};
use crate::{IdentityId, PlayerId};

pub(crate) struct VerifiedTick {
    pub tick: Tick,
    /// Rows outside `covered` are arbitrary.
    pub tables: Vec<Table>,
    pub covered: RangeSet,
    /// The part of `covered` that the prediction has not been checked against.
    pub fresh: RangeSet,
}

impl VerifiedTick {
    pub fn entry(&self, id: IdentityId) -> Option<Entry<'_>> {
        Entry::find(&self.tables, id).filter(|_| self.covered.contains(id))
    }
}

/// Why a packet was dropped.
pub(crate) enum Refusal {
    Malformed,
    /// It came so late that it, or its baseline, is of no use.
    Stale,
}

impl From<DecodeError> for Refusal {
    fn from(_: DecodeError) -> Self {
        Self::Malformed
    }
}

#[derive(Default)]
pub(crate) struct Verified {
    /// Sorted by tick.
    ticks: VecDeque<VerifiedTick>,
    spares: Spares,
    pub sightings: Sightings,
    /// How many ticks have had a frame.
    pub count: u64,
}

impl Verified {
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

    /// An identity as of the newest word on it.
    pub fn latest(&self, id: IdentityId) -> Option<(Tick, Entry<'_>)> {
        let newest = self.newest_first().find(|it| it.covered.contains(id))?;
        Some((newest.tick, Entry::find(&newest.tables, id)?))
    }

    /// The ticks at which an identity is known to have existed, oldest first.
    pub fn appearances(
        &self,
        id: IdentityId,
    ) -> impl DoubleEndedIterator<Item = (Tick, Entry<'_>)> {
        let ticks = self.ticks.iter();
        ticks.filter_map(move |it| Some((it.tick, it.entry(id)?)))
    }

    /// An identity's last state at or before `time`, and its first after.
    pub fn around(&self, id: IdentityId, time: f64) -> [Option<(Tick, Entry<'_>)>; 2] {
        let split = self.ticks.partition_point(|it| it.tick.as_f64() <= time);
        let find = |it: &'_ VerifiedTick| it.entry(id).map(|entry| entry.index);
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
            Some((it.tick, Entry { table, index }))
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

    pub fn has_fresh(&self) -> bool {
        self.newest_first().any(|it| !it.fresh.is_empty())
    }

    pub fn mark_checked(&mut self) {
        self.ticks.iter_mut().for_each(|it| it.fresh.clear());
        self.sightings.truncate(0);
    }

    /// Applies all the segments that follow in `reader`, or none.
    pub fn apply(
        &mut self,
        peer: (&Rules, PlayerId),
        tick: Tick,
        reader: &mut BitReader<'_>,
    ) -> Result<(), Refusal> {
        if !reader.bit()? {
            return Ok(read_end(reader)?);
        }
        if peer.0.is_deterministic() {
            return Err(Refusal::Malformed);
        }
        let position = self.position(tick);
        let held = position.ok().and_then(|index| self.ticks.remove(index));
        let mut target = held.unwrap_or_else(|| self.blank(peer.0, tick));
        let mark = self.sightings.count();
        let result = self.decode(peer, &mut target, reader);
        if result.is_err() {
            self.sightings.truncate(mark);
        }
        if target.covered.is_empty() {
            self.spares.give(target.tables);
        } else {
            self.count += u64::from(position.is_err());
            self.ticks
                .insert(position.unwrap_or_else(|index| index), target);
        }
        // Here and not in `forget`, since one update may read thousands of packets.
        if self.ticks.len() as u64 > 2 * peer.0.settings.baseline_window()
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
        whole.fresh.insert(EVERYTHING);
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
            fresh: RangeSet::default(),
        }
    }

    fn decode(
        &mut self,
        peer: (&Rules, PlayerId),
        target: &mut VerifiedTick,
        reader: &mut BitReader<'_>,
    ) -> Result<(), Refusal> {
        let (mut added, mut previous_end) = (RangeSet::default(), IdentityId(0));
        loop {
            let SegmentHeader { ids, baselines } =
                SegmentHeader::read(target.tick, previous_end, reader)?;
            let overlaps =
                |set: &RangeSet| !matches!(set.probe(ids.start), (false, end) if end >= ids.end);
            if overlaps(&target.covered) || overlaps(&added) {
                return Err(Refusal::Malformed);
            }
            let find = |tick| {
                let index = self.ticks.binary_search_by_key(&tick, |it| it.tick).ok();
                let held = index.map(|index| &self.ticks[index]);
                let held = held.filter(|it| it.covered.covers(&ids));
                held.map(|it| it.tables.as_slice()).ok_or(Refusal::Stale)
            };
            let baselines = match baselines {
                Some(ticks) => {
                    let [newest, middle, oldest] = ticks.all().map(find);
                    Some(([newest?, middle?, oldest?], ticks.trend(target.tick)))
                }
                None => None,
            };
            decode_segment(
                peer,
                &ids,
                baselines,
                &mut target.tables,
                &mut self.sightings,
                reader,
            )?;
            previous_end = ids.end;
            added.insert(ids);
            if !reader.bit()? {
                read_end(reader)?;
                target.covered.insert_all(&added);
                target.fresh.insert_all(&added);
                return Ok(());
            }
        }
    }

    /// Forgets the ticks before `floor`, apart from those with the newest word on some id.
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
