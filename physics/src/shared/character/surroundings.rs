//! The colliders that one move can reach.

use prediction::IdentityId;
use smallvec::SmallVec;

use super::super::engine::Space;
use super::super::probe::{QueryHit, Solid};
use super::super::sweep::{Caster, Sweep};
use super::dim::Vector;
use super::dim::rapier::control::KinematicCharacterController;
use super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::dim::rapier::parry::partitioning::{Bvh, BvhBuildStrategy};
use super::dim::rapier::parry::query::Ray;
use super::dim::rapier::prelude::{
    Aabb, Collider, ColliderBuilder, ColliderSet, QueryPipeline, RigidBodySet,
};
use crate::filter::Label;

pub(super) type Hits = SmallVec<[QueryHit; 4]>;

/// A small world of its own. rapier's controller breaks ties by the shape of the search tree, and
/// the big tree has another history on each peer. This one has no bodies either, which turns off the
/// controller's own riding of platforms: that goes by velocities, and keeps a rider from jumping.
pub(super) struct Surroundings {
    colliders: ColliderSet,
    /// By the index of the collider's handle.
    labels: SmallVec<[Label; 8]>,
    tree: Bvh,
    bodies: RigidBodySet,
}

impl Surroundings {
    /// `shift` says how far an identity has gone since the last step. That counts within `margin`.
    pub fn within(
        reach: Aabb,
        space: &Space,
        (margin, shift): (f32, impl Fn(IdentityId) -> Option<Vector>),
        blocks: impl Fn(&Collider, &Label) -> bool,
    ) -> Self {
        let (everything, wide) = (space.query_pipeline(), reach.loosened(margin));
        let mut near: SmallVec<[_; 8]> = everything
            .intersect_aabb_conservative(wide)
            .map(|(handle, it)| (*space.label(handle), it.compute_aabb(), it))
            .filter(|(_, bounds, _)| bounds.intersects(&wide))
            .map(|(label, bounds, it)| {
                let (mut pose, shift) = (*it.position(), shift(label.identity).unwrap_or_default());
                pose.translation += shift;
                (label, bounds.translated(shift), it, pose)
            })
            .filter(|(label, bounds, it, _)| bounds.intersects(&reach) && blocks(it, label))
            .collect();
        near.sort_unstable_by_key(|(label, bounds, ..)| {
            let corners = [bounds.mins, bounds.maxs].map(|it| it.to_array().map(f32::to_bits));
            (label.identity, label.tag, corners)
        });
        let mut colliders = ColliderSet::new();
        for (.., it, pose) in &near {
            colliders.insert(ColliderBuilder::new(it.shared_shape().clone()).position(*pose));
        }
        let bounds: SmallVec<[_; 8]> = near.iter().map(|it| it.1).collect();
        Self {
            colliders,
            labels: near.iter().map(|it| it.0).collect(),
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds),
            bodies: RigidBodySet::new(),
        }
    }

    fn solids(&self) -> impl Iterator<Item = (Solid<'_>, &Label)> {
        let solids = self.colliders.iter().map(|(_, it)| Solid {
            shape: it.shape(),
            pose: *it.position(),
        });
        solids.zip(&self.labels)
    }

    /// Runs rapier's controller, and gives its translation. Each hit comes with the part before it.
    pub fn slide(
        &self,
        controller: &KinematicCharacterController,
        own: Solid<'_>,
        delta: Vector,
        mut on_hit: impl FnMut(QueryHit, Vector),
    ) -> Vector {
        let queries = QueryPipeline {
            dispatcher: &Caster,
            bvh: &self.tree,
            bodies: &self.bodies,
            colliders: &self.colliders,
            filter: Default::default(),
        };
        let moved = controller.move_shape(0.0, &queries, own.shape, &own.pose, delta, |it| {
            let Label { identity, tag, .. } = self.labels[it.handle.into_raw_parts().0 as usize];
            let hit = QueryHit {
                identity,
                tag,
                point: it.hit.witness1,
                normal: it.hit.normal1,
                distance: it.translation_applied.length(),
            };
            on_hit(hit, it.translation_applied);
        });
        moved.translation
    }

    /// Every collider in the way, nearest first.
    pub fn sweep(&self, sweep: &Sweep<'_>) -> Hits {
        let hits = self
            .solids()
            .filter_map(|(it, label)| sweep.hit(&it, label));
        let mut hits: Hits = hits.collect();
        hits.sort_by(QueryHit::order);
        hits
    }

    /// The normal of the first surface straight below a point. Nothing from inside a collider.
    pub fn normal_below(&self, point: Vector, distance: f32) -> Option<Vector> {
        let ray = Ray::new(point, Vector::NEG_Y);
        self.solids()
            .filter_map(|(it, _)| {
                it.shape
                    .cast_ray_and_get_normal(&it.pose, &ray, distance, true)
            })
            .min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))
            .filter(|it| it.time_of_impact > 0.0)
            .map(|it| it.normal)
    }
}
