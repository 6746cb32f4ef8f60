//! Where the hittable identities were at each recent tick.

use std::collections::VecDeque;

use prediction_derive::{module, predicted};

use super::platforms::Platform;
use super::target_pose::TargetPose;
use crate::ids::{IdentityId, Tick};
use crate::world::{AnyRow, Meta, PredictedModule, PredictionPolicy, QueryCaches, RowRef};

/// Makes an identity's colliders and hitboxes hittable where a shooter saw them. It needs nothing else.
///
/// It is `dynamic`, so it may also be added for a while.
#[predicted]
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ColliderRollback;

#[module(dynamic)]
impl PredictedModule for ColliderRollback {}

impl ColliderRollback {
    /// The module.
    #[must_use]
    pub fn new() -> Self {
        Self
    }
}

pub(super) struct Target {
    pub id: IdentityId,
    pub meta: Meta,
    pub place: TargetPose,
    /// For its colliders as they were then.
    pub row: Box<dyn AnyRow>,
    /// Since when a client no longer simulates it. Its player's shots need a guess at its predicted
    /// place until their relayed time gets there.
    pub relayed_since: Option<Tick>,
    /// Set if it can't be hit, and is kept only as a carrier: for how many ticks it has had no
    /// passenger.
    pub empty_ticks: Option<u32>,
}

/// What a target is made from.
pub(super) struct TargetSource<'a> {
    pub id: IdentityId,
    pub meta: Meta,
    pub place: TargetPose,
    pub row: &'a dyn AnyRow,
    /// A later row, and how far to blend toward it.
    pub toward: Option<(&'a dyn AnyRow, f32)>,
    /// Whether a tick that has the target keeps its own.
    pub keep: bool,
    pub relayed_since: Option<Tick>,
    pub empty_ticks: Option<u32>,
}

impl<'a> TargetSource<'a> {
    pub fn of(row_ref: RowRef<'a>, place: TargetPose, empty_ticks: Option<u32>) -> Self {
        Self {
            id: row_ref.id(),
            meta: *row_ref.meta(),
            place,
            row: row_ref.row(),
            toward: None,
            keep: false,
            relayed_since: None,
            empty_ticks,
        }
    }

    fn write_to(&self, target: &mut Target) {
        (target.meta, target.place) = (self.meta, self.place);
        (target.relayed_since, target.empty_ticks) = (self.relayed_since, self.empty_ticks);
        match self.toward {
            Some((next, t)) => {
                let listed = &mut self.row.modules().iter();
                next.with_blend(self.row, t, None, listed, &mut |it| target.row.assign(it));
            }
            None => target.row.assign(self.row),
        }
    }

    fn to_target(&self) -> Target {
        let mut target = Target {
            id: self.id,
            meta: self.meta,
            place: self.place,
            row: self.row.boxed(),
            relayed_since: self.relayed_since,
            empty_ticks: self.empty_ticks,
        };
        if self.toward.is_some() {
            self.write_to(&mut target);
        }
        target
    }
}

impl Target {
    pub fn as_source(&self) -> TargetSource<'_> {
        TargetSource {
            id: self.id,
            meta: self.meta,
            place: self.place,
            row: self.row.as_ref(),
            toward: None,
            keep: false,
            relayed_since: self.relayed_since,
            empty_ticks: self.empty_ticks,
        }
    }

    pub fn is_hittable(&self) -> bool {
        self.empty_ticks.is_none()
    }
}

/// The targets of one tick, sorted by id.
#[derive(Default)]
pub(super) struct TickPoses {
    pub targets: Vec<Target>,
    /// In the simulated track alone.
    pub platforms: Vec<Platform>,
    /// Whether any target may be relayed to anyone.
    pub has_policies: bool,
    /// Whether any target is on a ground.
    pub has_riders: bool,
    /// Whether any may be on another timeline than its carriers.
    pub has_passengers: bool,
    /// For the intervals that lead up to this tick, and away from it.
    pub arriving: QueryCaches,
    pub leaving: QueryCaches,
    /// For the interval from this tick to the next that the server sends.
    pub until_next_send: QueryCaches,
}

impl TickPoses {
    pub fn find(&self, id: IdentityId) -> Option<&Target> {
        let index = self.targets.binary_search_by_key(&id, |it| it.id).ok()?;
        Some(&self.targets[index])
    }

    /// Rewrites it from sources in order of id.
    pub fn fill<'a>(&mut self, sources: impl Iterator<Item = TargetSource<'a>>) {
        // Once a target comes or goes, the later ones are set aside, so that each moves only once.
        let (mut count, mut later) = (0, VecDeque::new());
        for source in sources {
            let id = source.id;
            if self.targets.get(count).is_some_and(|it| it.id != id) {
                later.extend(self.targets.drain(count..));
            }
            while later.pop_front_if(|it| it.id < id).is_some() {}
            self.targets.extend(later.pop_front_if(|it| it.id == id));
            match self.targets.get_mut(count) {
                Some(_) if source.keep => {}
                Some(target) => source.write_to(target),
                None => self.targets.push(source.to_target()),
            }
            count += 1;
        }
        self.targets.truncate(count);
        self.has_policies = self
            .targets
            .iter()
            .any(|it| it.meta.policy != PredictionPolicy::FullPrediction);
        self.has_riders = self.targets.iter().any(|it| it.place.footing.is_some());
        self.has_passengers = self.targets.iter().any(|it| it.place.seat.is_some());
        (self.arriving, self.leaving, self.until_next_send) = Default::default();
    }
}

/// The poses of consecutive ticks.
#[derive(Default)]
pub(super) struct PoseTrack {
    pub oldest: Tick,
    pub ticks: VecDeque<TickPoses>,
    spare: Option<TickPoses>,
}

impl PoseTrack {
    pub fn next(&self) -> Tick {
        self.oldest + self.ticks.len() as u64
    }

    /// The poses of a tick, to rewrite. A tick that is not adjacent starts the track anew.
    pub fn poses(&mut self, tick: Tick) -> &mut TickPoses {
        if tick < self.oldest || tick > self.next() {
            self.ticks.clear();
            self.oldest = tick;
        }
        if tick == self.next() {
            self.ticks.push_back(self.spare.take().unwrap_or_default());
        }
        let index = tick.since(self.oldest) as usize;
        if let Some(before) = index.checked_sub(1) {
            self.ticks[before].leaving = QueryCaches::default();
        }
        if let Some(after) = self.ticks.get_mut(index + 1) {
            after.arriving = QueryCaches::default();
        }
        &mut self.ticks[index]
    }

    pub fn forget_before(&mut self, tick: Tick) {
        while self.oldest < tick && self.ticks.len() > 1 {
            self.spare = self.ticks.pop_front();
            self.oldest = self.oldest + 1;
        }
    }
}

#[derive(Default)]
pub(crate) struct PoseTracks {
    /// What this peer simulates.
    pub(super) simulated: PoseTrack,
    /// On a client, what is relayed to it, with lost ticks blended in as the view does.
    pub(super) relayed: PoseTrack,
}

impl PoseTracks {
    /// Whether a simulated target jumps between this tick and the next.
    pub(super) fn has_jump_after(&self, tick: Tick) -> bool {
        let track = &self.simulated;
        let at = |tick: Tick| {
            track
                .ticks
                .get(tick.0.checked_sub(track.oldest.0)? as usize)
        };
        let (Some(from), Some(to)) = (at(tick), at(tick + 1)) else {
            return false;
        };
        let jumps = |it: &Target| {
            from.find(it.id)
                .is_some_and(|old| !old.place.is_continuous_with(&it.place))
        };
        to.targets.iter().any(jumps)
    }
}
