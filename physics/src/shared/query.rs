//! Queries against the live world.

// Filters are taken by value, so that they can be built in place.
#![allow(clippy::needless_pass_by_value)]

use std::cell::Cell;

use prediction::SimWorld;

use super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::dim::{PLUGIN, Vector};
use super::engine::{PhysicsEngine, Space};
use super::probe::{Cast, Probe, QueryHit, QueryOverlap, QueryShape, Ray};
use crate::QueryFilter;

/// Casts and overlap tests. They see each collider where the last step or rollback left it, so what
/// a hook spawns or moves shows after the next step.
///
/// Every peer gets results in the same order. A query with a value that is not finite finds nothing
/// and logs an error, but a distance may be infinite.
#[derive(Clone, Copy)]
pub struct PhysicsQueries<'w> {
    pub(crate) space: &'w Space,
}

impl<'w> PhysicsQueries<'w> {
    #[track_caller]
    pub(crate) fn of(world: &SimWorld<'w>) -> Self {
        let Some(engine) = PhysicsEngine::of(world) else {
            panic!("a query needs physics: add `.plugin({PLUGIN}::default())` to the game");
        };
        Self {
            space: engine.space(),
        }
    }

    /// The plugin's gravity.
    #[must_use]
    pub fn gravity(self) -> Vector {
        self.space.gravity
    }

    /// The first collider along a ray.
    #[must_use]
    pub fn raycast(self, ray: Ray, max_distance: f32, filter: QueryFilter) -> Option<QueryHit> {
        self.nearest(&Cast::new(ray, None, max_distance)?, &filter)
    }

    /// Every collider along a ray, nearest first.
    #[must_use]
    pub fn raycast_all(self, ray: Ray, max_distance: f32, filter: QueryFilter) -> Vec<QueryHit> {
        Cast::new(ray, None, max_distance).map_or_else(Vec::new, |cast| self.all(&cast, &filter))
    }

    /// The first collider that a shape meets as its centre moves along a ray.
    #[must_use]
    #[doc(
        alias = "SphereCast",
        alias = "CircleCast",
        alias = "BoxCast",
        alias = "CapsuleCast"
    )]
    pub fn shape_cast(
        self,
        shape: QueryShape,
        ray: Ray,
        max_distance: f32,
        filter: QueryFilter,
    ) -> Option<QueryHit> {
        shape.lend(ray.origin(), |probe| {
            self.nearest(&Cast::new(ray, Some(probe), max_distance)?, &filter)
        })?
    }

    /// Every collider that a shape meets as its centre moves along a ray, nearest first.
    #[must_use]
    pub fn shape_cast_all(
        self,
        shape: QueryShape,
        ray: Ray,
        max_distance: f32,
        filter: QueryFilter,
    ) -> Vec<QueryHit> {
        let hits = shape.lend(ray.origin(), |probe| {
            Some(self.all(&Cast::new(ray, Some(probe), max_distance)?, &filter))
        });
        hits.flatten().unwrap_or_default()
    }

    /// Every collider that a shape overlaps, in order of identity and tag.
    #[must_use]
    #[doc(
        alias = "OverlapSphere",
        alias = "OverlapCircle",
        alias = "OverlapBox",
        alias = "OverlapCapsule"
    )]
    pub fn overlap(
        self,
        shape: QueryShape,
        position: Vector,
        filter: QueryFilter,
    ) -> Vec<QueryOverlap> {
        let found = shape.lend(position, |probe| self.overlapping(probe, &filter).collect());
        let mut found: Vec<_> = found.unwrap_or_default();
        found.sort_unstable_by_key(|it| (it.identity, it.tag));
        found
    }

    /// Whether a shape overlaps any collider.
    #[must_use]
    #[doc(alias = "CheckSphere", alias = "CheckBox", alias = "CheckCapsule")]
    pub fn check(self, shape: QueryShape, position: Vector, filter: QueryFilter) -> bool {
        shape.lend(position, |probe| {
            self.overlapping(probe, &filter).next().is_some()
        }) == Some(true)
    }

    fn nearest(self, cast: &Cast<'_>, filter: &QueryFilter) -> Option<QueryHit> {
        let limit = Cell::new(cast.max_distance);
        let near = self
            .space
            .search(filter, |bounds| cast.may_reach(bounds, limit.get()));
        near.filter_map(|(solid, label)| cast.hit(&solid, label))
            .inspect(|hit| limit.set(hit.distance.min(limit.get())))
            .min_by(QueryHit::order)
    }

    fn all(self, cast: &Cast<'_>, filter: &QueryFilter) -> Vec<QueryHit> {
        let near = self
            .space
            .search(filter, |bounds| cast.may_reach(bounds, cast.max_distance));
        let mut hits: Vec<_> = near
            .filter_map(|(solid, label)| cast.hit(&solid, label))
            .collect();
        hits.sort_unstable_by(QueryHit::order);
        hits
    }

    fn overlapping(
        self,
        own: Probe<'_>,
        filter: &QueryFilter,
    ) -> impl Iterator<Item = QueryOverlap> {
        let reach = own.bounds();
        let near = self
            .space
            .search(filter, move |bounds| bounds.intersects(&reach));
        near.filter(move |(solid, _)| own.overlaps(solid))
            .map(|(_, label)| QueryOverlap {
                identity: label.identity,
                tag: label.tag,
            })
    }
}
