//! Queries against the live world, and against what is drawn.

// Filters are taken by value, so that they can be built in place.
#![allow(clippy::needless_pass_by_value)]

use prediction::__private::{Drawn, DrawnFrame, Observer};
use prediction::SimWorld;

use super::cast::{Cast, QueryShape, Ray};
use super::collider_search::ColliderSearch;
use super::dim::rapier::prelude::Aabb;
use super::dim::{PLUGIN_NAME, Vector};
use super::drawn_scene::DrawnScene;
use super::engine::PhysicsEngine;
use super::hit::{QueryHit, QueryOverlap};
use super::shape::PosedShape;
use crate::filter::{ColliderInfo, QueryFilter};

/// Casts and overlap tests, against colliders and hitboxes.
///
/// Those of `sim.physics()` see each collider where the last step left it, so what a hook spawns or
/// moves shows after the next step, in replays too. Those of `drawn_physics()` see it where it is drawn.
///
/// Every peer gets results in the same order. A query with a value that is not finite finds nothing
/// and logs an error, but a distance may be infinite.
#[derive(Clone, Copy)]
pub struct PhysicsQueries<'w> {
    engine: &'w PhysicsEngine,
    source: QuerySource<'w>,
}

#[derive(Clone, Copy)]
enum QuerySource<'w> {
    /// With no observer, for a view hook that runs before the render frame is laid out.
    Simulation(Option<Observer<'w>>),
    Frame(&'w dyn DrawnFrame),
}

#[track_caller]
fn required(engine: Option<&PhysicsEngine>) -> &PhysicsEngine {
    let Some(engine) = engine else {
        panic!("a query needs physics: add `.plugin({PLUGIN_NAME}::default())` to the game");
    };
    engine
}

impl<'w> PhysicsQueries<'w> {
    #[track_caller]
    pub(crate) fn of(world: &SimWorld<'w>) -> Self {
        Self {
            engine: required(PhysicsEngine::of(world)),
            source: QuerySource::Simulation(Some(Observer::of(world))),
        }
    }

    #[track_caller]
    pub(crate) fn of_drawn(drawn: Drawn<'w>) -> Self {
        Self {
            engine: required(drawn.engine()),
            source: (drawn.frame).map_or(QuerySource::Simulation(None), QuerySource::Frame),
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
        shape.with_shape(ray.origin(), self.length_unit(), |rounded| {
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
        let hits = shape.with_shape(ray.origin(), self.length_unit(), |rounded| {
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
    fn length_unit(&self) -> f32 {
        self.engine.length_unit()
    }

    fn visit(
        &self,
        filter: &QueryFilter,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(&PosedShape<'_>, &ColliderInfo),
    ) {
        let observer = match self.source {
            QuerySource::Simulation(observer) => observer,
            QuerySource::Frame(frame) => {
                return DrawnScene::search(frame, self.engine.assets(), filter, near, visit);
            }
        };
        let saw = |id| {
            observer.inspect(|it| it.saw(id));
            true
        };
        for (posed, info) in self.engine.search(filter, &near) {
            saw(info.identity);
            visit(&posed, info);
        }
        self.engine.hitboxes.search(filter, near, saw, visit);
    }
}
