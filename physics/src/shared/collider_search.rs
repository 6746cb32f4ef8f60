//! Casts and overlap tests, over any set of colliders that can be searched by bounds.

use std::cell::Cell;

use super::cast::{Cast, QueryShape};
use super::dim::Vector;
use super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::dim::rapier::prelude::Aabb;

use super::hit::{QueryHit, QueryOverlap};
use super::shape::PosedShape;
use crate::filter::{ColliderInfo, QueryFilter};

pub(crate) trait ColliderSearch {
    fn length_unit(&self) -> f32;

    /// Visits the colliders that pass a filter, and whose bounds and all enclosing nodes' bounds
    /// pass `near`.
    fn visit(
        &self,
        filter: &QueryFilter,
        near: impl Fn(&Aabb) -> bool,
        visit: impl FnMut(&PosedShape<'_>, &ColliderInfo),
    );

    fn nearest(&self, cast: &Cast<'_>, filter: &QueryFilter) -> Option<QueryHit> {
        let (limit, mut best) = (Cell::new(cast.max_distance), None);
        let near = |bounds: &Aabb| cast.may_reach(bounds, limit.get());
        self.visit(filter, near, |posed, info| {
            if let Some(hit) = cast.hit(posed, info)
                && best.is_none_or(|best| hit.order(&best).is_lt())
            {
                limit.set(hit.distance);
                best = Some(hit);
            }
        });
        best
    }

    fn all(&self, cast: &Cast<'_>, filter: &QueryFilter) -> Vec<QueryHit> {
        let mut hits = Vec::new();
        let near = |bounds: &Aabb| cast.may_reach(bounds, cast.max_distance);
        self.visit(filter, near, |posed, info| {
            hits.extend(cast.hit(posed, info))
        });
        hits.sort_unstable_by(QueryHit::order);
        hits
    }

    fn overlapping(
        &self,
        shape: QueryShape,
        at: Vector,
        filter: &QueryFilter,
    ) -> Vec<QueryOverlap> {
        let mut found = Vec::new();
        shape.with_shape(at, self.length_unit(), |own| {
            let reach = own.bounds();
            let near = |bounds: &Aabb| bounds.intersects(&reach);
            self.visit(
                filter,
                near,
                |posed, &ColliderInfo { identity, tag, .. }| {
                    if own.overlaps(posed) {
                        found.push(QueryOverlap { identity, tag });
                    }
                },
            );
        });
        found.sort_unstable_by_key(|it| (it.identity, it.tag));
        found
    }

    fn any_overlapping(&self, shape: QueryShape, at: Vector, filter: &QueryFilter) -> bool {
        let found = Cell::new(false);
        shape.with_shape(at, self.length_unit(), |own| {
            let reach = own.bounds();
            let near = |bounds: &Aabb| !found.get() && bounds.intersects(&reach);
            self.visit(filter, near, |posed, _| {
                found.set(found.get() || own.overlaps(posed))
            });
        });
        found.get()
    }
}
