//! Queries against the world as a player saw it.

// Filters are taken by value, so that they can be built in place.
#![allow(clippy::needless_pass_by_value)]

mod relayed_targets;
mod scene;
mod swept_tree;

use prediction::__private::PoseHistory;
use prediction::{SimWorld, ViewTick};

use super::cast::{QueryShape, Ray};
use super::dim::{PLUGIN_NAME, Vector};
use super::engine::PhysicsEngine;
use super::hit::{QueryHit, QueryOverlap};
use crate::filter::QueryFilter;
pub(crate) use relayed_targets::RelayedTargets;
pub use scene::RewoundScene;

/// Casts and overlap tests against what a player was looking at.
///
/// The colliders of an identity with a [`ColliderRollback`](crate::ColliderRollback) are where that
/// player saw them, and all others are where they are now. Nothing is moved and no signal is sent.
/// A query at a tick that is older than the history finds nothing. In all else these are the live
/// queries.
#[derive(Clone, Copy)]
pub struct LagCompensation<'w> {
    engine: &'w PhysicsEngine,
    history: PoseHistory<'w>,
}

impl<'w> LagCompensation<'w> {
    #[track_caller]
    pub(crate) fn of(world: &SimWorld<'w>) -> Self {
        let Some(engine) = PhysicsEngine::of(world) else {
            panic!("a query needs physics: add `.plugin({PLUGIN_NAME}::default())` to the game");
        };
        let history = PoseHistory::of(world);
        Self { engine, history }
    }

    /// The scene that was in view, or nothing if that is older than the history.
    #[must_use]
    #[doc(alias = "TryResolve")]
    pub fn try_resolve(self, seen: ViewTick) -> Option<RewoundScene<'w>> {
        RewoundScene::new(self.engine, self.history, seen)
    }

    /// The first collider along a ray.
    #[must_use]
    pub fn raycast(
        self,
        seen: ViewTick,
        ray: Ray,
        max_distance: f32,
        filter: QueryFilter,
    ) -> Option<QueryHit> {
        self.try_resolve(seen)?.raycast(ray, max_distance, filter)
    }

    /// Every collider along a ray, nearest first.
    #[must_use]
    pub fn raycast_all(
        self,
        seen: ViewTick,
        ray: Ray,
        max_distance: f32,
        filter: QueryFilter,
    ) -> Vec<QueryHit> {
        let scene = self.try_resolve(seen);
        scene.map_or_else(Vec::new, |it| it.raycast_all(ray, max_distance, filter))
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
        seen: ViewTick,
        shape: QueryShape,
        ray: Ray,
        max_distance: f32,
        filter: QueryFilter,
    ) -> Option<QueryHit> {
        self.try_resolve(seen)?
            .shape_cast(shape, ray, max_distance, filter)
    }

    /// Every collider that a shape meets as its centre moves along a ray, nearest first.
    #[must_use]
    pub fn shape_cast_all(
        self,
        seen: ViewTick,
        shape: QueryShape,
        ray: Ray,
        max_distance: f32,
        filter: QueryFilter,
    ) -> Vec<QueryHit> {
        let scene = self.try_resolve(seen);
        scene.map_or_else(Vec::new, |it| {
            it.shape_cast_all(shape, ray, max_distance, filter)
        })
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
        seen: ViewTick,
        shape: QueryShape,
        position: Vector,
        filter: QueryFilter,
    ) -> Vec<QueryOverlap> {
        let scene = self.try_resolve(seen);
        scene.map_or_else(Vec::new, |it| it.overlap(shape, position, filter))
    }

    /// Whether a shape overlaps any collider.
    #[must_use]
    #[doc(alias = "CheckSphere", alias = "CheckBox", alias = "CheckCapsule")]
    pub fn check(
        self,
        seen: ViewTick,
        shape: QueryShape,
        position: Vector,
        filter: QueryFilter,
    ) -> bool {
        let scene = self.try_resolve(seen);
        scene.is_some_and(|it| it.check(shape, position, filter))
    }
}
