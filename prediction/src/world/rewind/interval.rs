//! The targets between two ticks of a track.

// Reached only through the hidden module.
#![allow(missing_docs)]

use super::platforms::SeenPlatforms;
use super::tracks::{PoseTrack, Target, TickPoses};
use crate::ids::{IdentityId, PlayerId, Tick};
use crate::settings::SendSchedule;
use crate::world::builtin::Pose;
use crate::world::{Mode, ModulesRef, QueryCaches};

/// Targets between two ticks, as one timeline shows them.
///
/// The predicted view shows what exists at the later tick, and the relayed view what exists at the
/// earlier one. Where it can't blend, each shows that tick's pose.
#[derive(Clone, Copy)]
pub struct PoseInterval<'a> {
    pub(super) listed: &'a TickPoses,
    pub(super) other: &'a TickPoses,
    pub(super) caches: &'a QueryCaches,
    pub(super) t: f32,
    pub(super) relayed: bool,
    pub(super) viewer: Option<PlayerId>,
    /// For a predicted interval, the ticks of the relayed time. They say which timeline a target is
    /// on, or one that changed between the two times would be on both or neither.
    pub(super) deciding: [Option<&'a TickPoses>; 2],
    /// Whether targets that have just become relayed count. Other views find them in the relayed track.
    pub(super) guesses: bool,
    /// For a relayed interval with riders, the platforms of the predicted time.
    pub(super) platforms: Option<SeenPlatforms<'a>>,
}

/// One target's motion within an interval.
#[derive(Clone, Copy)]
pub struct TargetMotion<'a> {
    pub id: IdentityId,
    /// The states at the two ticks.
    pub states: [ModulesRef<'a>; 2],
    pub from: Pose,
    pub to: Pose,
}

impl<'a> PoseInterval<'a> {
    pub(super) fn of(
        track: &'a PoseTrack,
        time: f64,
        relayed: bool,
        viewer: Option<PlayerId>,
    ) -> Option<Self> {
        let last = track.ticks.len().checked_sub(1)?;
        let offset = (time - track.oldest.as_f64()).min(last as f64);
        if offset < 0.0 {
            return None;
        }
        let (index, t) = (offset as usize, offset.fract() as f32);
        // A whole tick is the end of the pair that leads to it, or the start of the one that leaves.
        let (index, t) = if t == 0.0 && !relayed {
            (index.wrapping_sub(1), 1.0)
        } else {
            (index, t)
        };
        let (from, to) = (
            track.ticks.get(index),
            track.ticks.get(index.wrapping_add(1)),
        );
        let (listed, other) = if relayed { (from?, to) } else { (to?, from) };
        Some(Self {
            listed,
            other: other.unwrap_or(listed),
            caches: if relayed {
                &listed.leaving
            } else {
                &listed.arriving
            },
            t,
            relayed,
            viewer,
            deciding: [None; 2],
            guesses: false,
            platforms: None,
        })
    }

    /// The relayed timeline of a client that has the poses of these ticks alone.
    pub(super) fn between_sends(
        track: &'a PoseTrack,
        time: f64,
        sends: SendSchedule,
        viewer: Option<PlayerId>,
    ) -> Option<Self> {
        let mut interval = Self::of(track, time, true, viewer)?;
        let last = track.oldest + (track.ticks.len() as u64 - 1);
        let tick = Tick(time as u64).min(last);
        let (from, to) = (sends.at_or_before(tick), sends.after(tick).min(last));
        if sends.interval() > 1 && track.oldest <= from && from < to {
            let [listed, other] =
                [from, to].map(|it| &track.ticks[it.since(track.oldest) as usize]);
            (interval.listed, interval.other, interval.caches) =
                (listed, other, &listed.until_next_send);
            interval.t = ((time - from.as_f64()) / to.since(from) as f64).min(1.0) as f32;
        }
        Some(interval)
    }

    /// How many targets it has, whichever timeline the viewer sees them on.
    pub fn count(&self) -> usize {
        self.listed.targets.len()
    }

    /// The index of a target.
    pub(super) fn find(&self, id: IdentityId) -> Option<usize> {
        let targets = &self.listed.targets;
        targets.binary_search_by_key(&id, |it| it.id).ok()
    }

    /// A target at the earlier tick and at the later one.
    #[inline]
    pub(super) fn ends(&self, index: usize) -> [&'a Target; 2] {
        let target = &self.listed.targets[index];
        let beside = self
            .other
            .targets
            .get(index)
            .filter(|it| it.id == target.id);
        let other = beside.or_else(|| self.other.find(target.id));
        let other = other
            .filter(|it| it.place.is_continuous_with(&target.place))
            .unwrap_or(target);
        if self.relayed {
            [target, other]
        } else {
            [other, target]
        }
    }

    /// Nothing for one that is kept only as a carrier.
    pub fn target(&self, index: usize) -> Option<TargetMotion<'a>> {
        let (target, [from, to]) = (&self.listed.targets[index], self.ends(index));
        target.is_hittable().then(|| TargetMotion {
            id: target.id,
            states: [from, to].map(|it| ModulesRef(it.row.as_ref())),
            from: from.place.pose,
            to: to.place.pose,
        })
    }

    /// Whether the viewer sees a target on this interval's timeline.
    #[inline]
    pub(super) fn shows(&self, index: usize) -> bool {
        let target = &self.listed.targets[index];
        let mut ticks = self.deciding.iter().flatten();
        let then = ticks.find_map(|it| it.find(target.id)).unwrap_or(target);
        let relayed = then.meta.mode(self.viewer, true) == Mode::Relayed;
        (self.guesses || target.relayed_since.is_none()) && relayed == self.relayed
    }

    pub fn is_relayed(&self) -> bool {
        self.relayed
    }

    /// Passes on a target's modules, blended as the view blends them.
    pub fn with_seen_modules(&self, index: usize, mut visit: impl FnMut(ModulesRef<'_>)) {
        let [from, to] = self.ends(index).map(|it| it.row.as_ref());
        let listed = &mut self.listed.targets[index].row.modules().iter();
        to.with_blend(from, self.t, None, listed, &mut |row| {
            visit(ModulesRef(row))
        });
    }

    /// A value made from `target`s alone, such as a search tree, and kept for as long as they hold.
    pub fn caches(&self) -> &'a QueryCaches {
        self.caches
    }
}
