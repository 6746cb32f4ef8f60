//! Casts and overlap tests, over any set of colliders that can be searched by bounds.

use std::cell::Cell;

use super::dim::Vector;
use super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::dim::rapier::prelude::Aabb;
use super::engine::Space;
use super::probe::{Cast, QueryHit, QueryOverlap, QueryShape, Solid};
use crate::QueryFilter;
use crate::filter::Label;

pub(crate) trait Colliders {
    /// Visits the colliders that pass a filter, and whose bounds and all around them pass `near`.
    fn visit(
        &self,
        filter: &QueryFilter,
        near: impl Fn(&Aabb) -> bool,
        visit: impl FnMut(&Solid<'_>, &Label),
    );

    fn nearest(&self, cast: &Cast<'_>, filter: &QueryFilter) -> Option<QueryHit> {
        let (limit, mut best) = (Cell::new(cast.max_distance), None);
        let near = |bounds: &Aabb| cast.may_reach(bounds, limit.get());
        self.visit(filter, near, |solid, label| {
            if let Some(hit) = cast.hit(solid, label)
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
        self.visit(filter, near, |solid, label| {
            hits.extend(cast.hit(solid, label))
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
        shape.lend(at, |own| {
            let reach = own.bounds();
            let near = |bounds: &Aabb| bounds.intersects(&reach);
            self.visit(filter, near, |solid, &Label { identity, tag, .. }| {
                if own.overlaps(solid) {
                    found.push(QueryOverlap { identity, tag });
                }
            });
        });
        found.sort_unstable_by_key(|it| (it.identity, it.tag));
        found
    }

    fn any_overlapping(&self, shape: QueryShape, at: Vector, filter: &QueryFilter) -> bool {
        let found = Cell::new(false);
        shape.lend(at, |own| {
            let reach = own.bounds();
            let near = |bounds: &Aabb| !found.get() && bounds.intersects(&reach);
            self.visit(filter, near, |solid, _| {
                found.set(found.get() || own.overlaps(solid))
            });
        });
        found.get()
    }
}

impl Colliders for Space {
    fn visit(
        &self,
        filter: &QueryFilter,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(&Solid<'_>, &Label),
    ) {
        self.search(filter, near)
            .for_each(|(solid, label)| visit(&solid, label));
    }
}
