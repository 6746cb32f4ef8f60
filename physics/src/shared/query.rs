//! Queries against the live world.

// Filters are taken by value, so that they can be built in place.
#![allow(clippy::needless_pass_by_value)]

use prediction::__private::Observer;
use prediction::SimWorld;

use super::cast::{Cast, QueryShape, Ray};
use super::collider_search::ColliderSearch;
use super::dim::rapier::prelude::Aabb;
use super::dim::{PLUGIN_NAME, Vector};
use super::engine::PhysicsEngine;
use super::hit::{QueryHit, QueryOverlap};
use super::shape::PosedShape;
use crate::filter::{ColliderInfo, QueryFilter};

/// Casts and overlap tests. They see each collider where the last step left it, so what a hook
/// spawns or moves shows after the next step, in replays too.
///
/// Every peer gets results in the same order. A query with a value that is not finite finds nothing
/// and logs an error, but a distance may be infinite.
#[derive(Clone, Copy)]
pub struct PhysicsQueries<'w> {
    engine: &'w PhysicsEngine,
    observer: Observer<'w>,
}

impl<'w> PhysicsQueries<'w> {
    #[track_caller]
    pub(crate) fn of(world: &SimWorld<'w>) -> Self {
        let Some(engine) = PhysicsEngine::of(world) else {
            panic!("a query needs physics: add `.plugin({PLUGIN_NAME}::default())` to the game");
        };
        Self {
            engine,
            observer: Observer::of(world),
        }
    }

    /// The plugin's gravity.
    #[must_use]
    pub fn gravity(self) -> Vector {
        self.engine.gravity()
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
        shape.with_shape(ray.origin(), |rounded| {
            self.nearest(&Cast::new(ray, Some(rounded), max_distance)?, &filter)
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
        let hits = shape.with_shape(ray.origin(), |rounded| {
            Some(self.all(&Cast::new(ray, Some(rounded), max_distance)?, &filter))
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
        self.overlapping(shape, position, &filter)
    }

    /// Whether a shape overlaps any collider.
    #[must_use]
    #[doc(alias = "CheckSphere", alias = "CheckBox", alias = "CheckCapsule")]
    pub fn check(self, shape: QueryShape, position: Vector, filter: QueryFilter) -> bool {
        self.any_overlapping(shape, position, &filter)
    }
}

impl ColliderSearch for PhysicsQueries<'_> {
    fn visit(
        &self,
        filter: &QueryFilter,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(&PosedShape<'_>, &ColliderInfo),
    ) {
        for (posed, info) in self.engine.search(filter, near) {
            self.observer.saw(info.identity);
            visit(&posed, info);
        }
    }
}
