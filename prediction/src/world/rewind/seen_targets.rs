//! Where one viewer saw the targets, on both timelines.

// Reached only through the hidden module.
#![allow(missing_docs)]

use super::interval::PoseInterval;
use crate::codec::{Data, Options};
use crate::ids::IdentityId;
use crate::world::MAX_POSE_DEPTH;
use crate::world::builtin::Pose;

/// Each target is seen in at most one of the intervals.
#[derive(Clone, Copy)]
pub struct SeenTargets<'a>(pub(super) [Option<PoseInterval<'a>>; 4]);

impl<'a> SeenTargets<'a> {
    pub fn intervals(&self) -> impl Iterator<Item = &PoseInterval<'a>> {
        self.0.iter().flatten()
    }

    fn find(&self, id: IdentityId) -> Option<(&PoseInterval<'a>, usize)> {
        let mut intervals = self.intervals();
        intervals.find_map(|it| Some((it, it.find(id).filter(|index| it.shows(*index))?)))
    }

    /// Where a hittable identity was seen, and whether that was on the relayed timeline.
    pub fn pose_of(&self, id: IdentityId) -> Option<(Pose, bool)> {
        let (interval, index) = self.find(id)?;
        let hittable = interval.listed.targets[index].is_hittable();
        hittable.then(|| {
            (
                self.drawn(interval, index, MAX_POSE_DEPTH),
                interval.is_relayed(),
            )
        })
    }

    /// Where the viewer saw an interval's target, unless they see it on the other timeline.
    #[inline]
    pub fn pose(&self, interval: &PoseInterval<'_>, index: usize) -> Option<Pose> {
        let shown = interval.shows(index);
        shown.then(|| self.drawn(interval, index, MAX_POSE_DEPTH))
    }

    #[inline]
    fn drawn(&self, interval: &PoseInterval<'_>, index: usize, depth: usize) -> Pose {
        let (own, carried) = self.poses(interval, index, depth);
        carried.unwrap_or(own)
    }

    /// A target's pose on its own timeline, and where that is on a carrier or platform of the other.
    fn poses(
        &self,
        interval: &PoseInterval<'_>,
        index: usize,
        depth: usize,
    ) -> (Pose, Option<Pose>) {
        let ([from, to], t) = (interval.ends(index).map(|it| &it.place), interval.t);
        let own = from.pose.blend(&to.pose, t, &Options::NONE);
        let on_carrier = || {
            let seat = from.seat_toward(to, t)?;
            let (interval, index) = self.find(to.carrier?)?;
            Some(self.drawn(interval, index, depth.checked_sub(1)?) * seat)
        };
        let on_platform = || (interval.platforms?).carry(own, from.footing?.toward(to.footing, t)?);
        (own, on_carrier().or_else(on_platform))
    }

    /// The most by which carriers and platforms move a seen point from its target's own motion, if
    /// it is within `radius` of the target's origin.
    pub fn displacement(&self, interval: &PoseInterval<'_>, radius: f32) -> f32 {
        let has_passengers = interval.listed.has_passengers || interval.other.has_passengers;
        if interval.platforms.is_none() && !has_passengers {
            return 0.0;
        }
        let is_carried = |index: &usize| {
            let mut places = interval.ends(*index).into_iter().map(|it| &it.place);
            places.any(|it| it.footing.is_some() || it.seat.is_some())
        };
        let distances = (0..interval.count())
            .filter(is_carried)
            .filter_map(|index| {
                let (own, carried) = self.poses(interval, index, MAX_POSE_DEPTH);
                let carried = carried?;
                // A point's chord is at most twice the distance between the two quaternions.
                let turn = 2.0 * (own.rotation - carried.rotation).length();
                Some(own.position.distance(carried.position) + turn * radius)
            });
        distances.fold(0.0, f32::max)
    }
}
