//! The targets of a past moment, among the rest of the live world.

use prediction::__private::{PoseHistory, SeenTargets};
use prediction::{IdentityId, Pose, ViewTick};

use super::super::cast::{Cast, QueryShape, Ray};
use super::super::collider_search::ColliderSearch;
use super::super::dim::Vector;
use super::super::dim::rapier::prelude::Aabb;
use super::super::engine::PhysicsEngine;
use super::super::hit::{QueryHit, QueryOverlap};
use super::super::shape::PosedShape;
use super::swept_tree::SweptTree;
use crate::filter::{ColliderInfo, QueryFilter};

/// The world as one player saw it: its targets where they were, and other colliders where they are.
#[derive(Clone, Copy)]
#[doc(alias = "RollbackModule")]
pub struct RewoundScene<'w> {
    engine: &'w PhysicsEngine,
    history: PoseHistory<'w>,
    seen: SeenTargets<'w>,
}

impl<'w> RewoundScene<'w> {
    pub(super) fn new(
        engine: &'w PhysicsEngine,
        history: PoseHistory<'w>,
        seen: ViewTick,
    ) -> Option<Self> {
        Some(Self {
            engine,
            history,
            seen: history.seen(seen)?,
        })
    }

    /// Where an identity was seen, in world space. Nothing if it did not exist then, or had no
    /// [`ColliderRollback`](crate::ColliderRollback).
    #[must_use]
    pub fn pose_of(&self, id: IdentityId) -> Option<Pose> {
        self.seen.pose_of(id).map(|it| it.0)
    }

    /// The first collider along a ray.
    #[must_use]
    pub fn raycast(&self, ray: Ray, max_distance: f32, filter: QueryFilter) -> Option<QueryHit> {
        self.nearest(&Cast::new(ray, None, max_distance)?, &filter)
    }

    /// Every collider along a ray, nearest first.
    #[must_use]
    pub fn raycast_all(&self, ray: Ray, max_distance: f32, filter: QueryFilter) -> Vec<QueryHit> {
        Cast::new(ray, None, max_distance).map_or_else(Vec::new, |cast| self.all(&cast, &filter))
    }

    /// The first collider that a shape meets as its centre moves along a ray.
    #[must_use]
    pub fn shape_cast(
        &self,
        shape: QueryShape,
        ray: Ray,
        max_distance: f32,
        filter: QueryFilter,
    ) -> Option<QueryHit> {
        shape.with_shape(ray.origin(), self.length_unit(), |rounded| {
            self.nearest(&Cast::new(ray, Some(rounded), max_distance)?, &filter)
        })?
    }

    /// Every collider that a shape meets as its centre moves along a ray, nearest first.
    #[must_use]
    pub fn shape_cast_all(
        &self,
        shape: QueryShape,
        ray: Ray,
        max_distance: f32,
        filter: QueryFilter,
    ) -> Vec<QueryHit> {
        let hits = shape.with_shape(ray.origin(), self.length_unit(), |rounded| {
            Some(self.all(&Cast::new(ray, Some(rounded), max_distance)?, &filter))
        });
        hits.flatten().unwrap_or_default()
    }

    /// Every collider that a shape overlaps, in order of identity and tag.
    #[must_use]
    pub fn overlap(
        &self,
        shape: QueryShape,
        position: Vector,
        filter: QueryFilter,
    ) -> Vec<QueryOverlap> {
        self.overlapping(shape, position, &filter)
    }

    /// Whether a shape overlaps any collider.
    #[must_use]
    pub fn check(&self, shape: QueryShape, position: Vector, filter: QueryFilter) -> bool {
        self.any_overlapping(shape, position, &filter)
    }
}

impl ColliderSearch for RewoundScene<'_> {
    fn length_unit(&self) -> f32 {
        self.engine.length_unit()
    }

    fn visit(
        &self,
        filter: &QueryFilter,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(&PosedShape<'_>, &ColliderInfo),
    ) {
        // The past comes first: a hit there shortens the search past the same targets in the live
        // tree.
        for interval in self.seen.intervals() {
            let assets = self.engine.assets();
            SweptTree::search((&self.seen, interval), assets, filter, &near, &mut visit);
        }
        // An identity that has just lost its `ColliderRollback` must not be in two places.
        let is_live = |id| !self.history.is_target(id) && self.pose_of(id).is_none();
        for (posed, info) in self.engine.search(filter, &near) {
            if is_live(info.identity) {
                visit(&posed, info);
            }
        }
        self.engine.hitboxes.search(filter, near, is_live, visit);
    }
}
