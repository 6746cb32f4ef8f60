//! Sets of ids, as ranges. A server frame's packets each cover some, and say all there is about them.

use std::ops::Range;

use smallvec::SmallVec;

use crate::ids::IdentityId;

pub(crate) type IdRange = Range<IdentityId>;

pub(crate) const EVERYTHING: IdRange = IdentityId(0)..IdentityId::END;

/// Sorted, and with gaps between them.
#[derive(Clone, Debug, Default)]
pub(crate) struct RangeSet(SmallVec<[IdRange; 2]>);

impl RangeSet {
    pub fn ranges(&self) -> &[IdRange] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_everything(&self) -> bool {
        self.0.first() == Some(&EVERYTHING)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn insert(&mut self, mut range: IdRange) {
        if range.is_empty() {
            return;
        }
        let first = self.0.partition_point(|held| held.end < range.start);
        let last = self.0.partition_point(|held| held.start <= range.end);
        for held in self.0.drain(first..last) {
            range = range.start.min(held.start)..range.end.max(held.end);
        }
        self.0.insert(first, range);
    }

    pub fn insert_all(&mut self, other: &Self) {
        if other.0.len() <= 8 {
            return other.0.iter().for_each(|range| self.insert(range.clone()));
        }
        // Two sorted runs, which this sort merges in one pass.
        self.0.extend(other.0.iter().cloned());
        self.0.sort_by_key(|range| range.start);
        self.0.dedup_by(|next, held| {
            let touches = next.start <= held.end;
            if touches {
                held.end = held.end.max(next.end);
            }
            touches
        });
    }

    /// Whether `id` is in the set, and the next id for which that changes.
    pub fn probe(&self, id: IdentityId) -> (bool, IdentityId) {
        match self.0.get(self.0.partition_point(|held| held.end <= id)) {
            Some(held) if held.start <= id => (true, held.end),
            Some(held) => (false, held.start),
            None => (false, IdentityId::END),
        }
    }

    pub fn contains(&self, id: IdentityId) -> bool {
        self.probe(id).0
    }

    pub fn covers(&self, range: &IdRange) -> bool {
        matches!(self.probe(range.start), (true, end) if end >= range.end)
    }

    /// The parts of `range` that are not in the set.
    pub fn gaps(&self, range: IdRange) -> impl Iterator<Item = IdRange> {
        self.parts(range, false)
    }

    /// Those that are.
    pub fn within(&self, range: IdRange) -> impl Iterator<Item = IdRange> {
        self.parts(range, true)
    }

    fn parts(&self, mut range: IdRange, wanted: bool) -> impl Iterator<Item = IdRange> {
        std::iter::from_fn(move || {
            while !range.is_empty() {
                let (inside, until) = self.probe(range.start);
                let part = range.start..until.min(range.end);
                range.start = part.end;
                if inside == wanted {
                    return Some(part);
                }
            }
            None
        })
    }
}
