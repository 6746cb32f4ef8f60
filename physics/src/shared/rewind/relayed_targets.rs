//! The targets that a shooter sees in the past, while a projectile of theirs flies through one tick.

use prediction::__private::{PoseHistory, SeenTargets};
use prediction::{IdentityId, PlayerId, Pose, SimWorld};

use super::super::asset::Assets;
use super::super::dim::rapier::prelude::Aabb;
use super::super::shape::PosedShape;
use super::swept_tree::SweptTree;
use crate::filter::{ColliderInfo, QueryFilter};

/// Those that the shooter predicts are drawn beside the projectile, so the live world has them right.
pub(crate) struct RelayedTargets<'w> {
    history: PoseHistory<'w>,
    start: SeenTargets<'w>,
    end: SeenTargets<'w>,
}

impl<'w> RelayedTargets<'w> {
    /// Nothing for a host, or for a player who has left.
    pub fn of(shooter: PlayerId, world: &SimWorld<'w>) -> Option<Self> {
        let view = world.lag_compensation_tick_of(shooter, world.tick())?;
        let history = PoseHistory::of(world);
        let [start, end] = history.seen_during_tick(view)?;
        Some(Self {
            history,
            start,
            end,
        })
    }

    /// Whether the shooter sees a live identity elsewhere, or has yet to see it.
    pub fn replaces(&self, id: IdentityId) -> bool {
        let seen = self.start.pose_of(id);
        seen.map_or_else(|| self.history.is_target(id), |(_, relayed)| relayed)
    }

    /// Where one of them is seen at the start of the tick, and at its end.
    pub fn motion_of(&self, id: IdentityId) -> Option<[Pose; 2]> {
        let (from, _) = self.start.pose_of(id).filter(|(_, relayed)| *relayed)?;
        let to = self.end.pose_of(id).filter(|(_, relayed)| *relayed);
        Some([from, to.map_or(from, |it| it.0)])
    }

    /// Visits their colliders and hitboxes as at the start of the tick.
    pub fn search(
        &self,
        assets: &Assets,
        filter: &QueryFilter,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(&PosedShape<'_>, &ColliderInfo),
    ) {
        for interval in self.start.intervals().filter(|it| it.is_relayed()) {
            SweptTree::search((&self.start, interval), assets, filter, &near, &mut visit);
        }
    }
}
