//! Finds the colliders that a query may hit.

use super::super::dim::rapier::prelude::{Aabb, Collider, ColliderHandle};
use super::super::dim::{self, Isometry};
use super::super::shape::PosedShape;
use super::PhysicsEngine;
use crate::filter::{ColliderInfo, QueryFilter};

impl PhysicsEngine {
    /// The colliders whose bounds and all enclosing nodes' bounds pass `near`, with their poses.
    pub fn colliders_near(
        &self,
        near: impl Fn(&Aabb) -> bool,
    ) -> impl Iterator<Item = (&Collider, Isometry, &ColliderInfo)> {
        let colliders = self.rapier.colliders_near(near);
        colliders.map(|(it, handle)| (it, self.query_pose(it, handle), self.rapier.info(handle)))
    }

    /// Those of them that pass a filter.
    pub fn search<'a>(
        &'a self,
        filter: &QueryFilter,
        near: impl Fn(&Aabb) -> bool,
    ) -> impl Iterator<Item = (PosedShape<'a>, &'a ColliderInfo)> {
        let colliders = self.rapier.colliders_near(near);
        let accepted = colliders.filter(|(_, handle)| filter.accepts(self.rapier.info(*handle)));
        accepted.map(|(collider, handle)| {
            let (shape, pose) = (collider.shape(), self.query_pose(collider, handle));
            (PosedShape { shape, pose }, self.rapier.info(handle))
        })
    }

    /// Goes by the pose in the state, which is all that a rollback restores. rapier's own
    /// has other last bits, and creeps while a sleeping body's island is awake.
    #[inline]
    fn query_pose(&self, collider: &Collider, handle: ColliderHandle) -> Isometry {
        match collider.parent().zip(collider.position_wrt_parent()) {
            Some((body, offset)) => {
                dim::to_isometry(self.mirrors[self.mirror_index(body)].pose) * *offset
            }
            None => self.rapier.static_pose(handle),
        }
    }
}
