//! The colliders that one move can reach.

use prediction::IdentityId;
use smallvec::SmallVec;

use super::super::dim::Vector;
use super::super::dim::rapier::control::KinematicCharacterController;
use super::super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::super::dim::rapier::parry::partitioning::{Bvh, BvhBuildStrategy};
use super::super::dim::rapier::prelude::{
    Aabb, Collider, ColliderBuilder, ColliderSet, QueryPipeline, RigidBodySet,
};
use super::super::engine::PhysicsEngine;
use super::super::hit::QueryHit;
use super::super::shape::PosedShape;
use super::super::sweep::{ShapeSweep, SweepDispatcher};
use crate::filter::ColliderInfo;

pub(super) type Hits = SmallVec<[QueryHit; 4]>;

/// A small copy of the world, for one move. rapier's controller breaks ties by the shape of the
/// search tree, and the big tree has another history on each peer. This one has no bodies either,
/// which turns off the controller's own riding of platforms: that goes by velocities, and keeps a
/// rider from jumping.
pub(super) struct NearbyColliders {
    colliders: ColliderSet,
    /// By the index of the collider's handle.
    collider_infos: SmallVec<[ColliderInfo; 8]>,
    tree: Bvh,
    bodies: RigidBodySet,
    /// The game's length unit.
    pub metre: f32,
}

impl NearbyColliders {
    /// `shift` says how far an identity has moved since the last step. Colliders up to `margin` out
    /// of reach are considered, since their shift may bring them in.
    pub fn within(
        reach: Aabb,
        engine: &PhysicsEngine,
        (margin, shift): (f32, impl Fn(IdentityId) -> Option<Vector>),
        blocks: impl Fn(&Collider, &ColliderInfo) -> bool,
    ) -> Self {
        let wide = reach.loosened(margin);
        let mut near: SmallVec<[_; 8]> = engine
            .colliders_near(|bounds| bounds.intersects(&wide))
            .map(|(it, pose, info)| (*info, it.shape().compute_aabb(&pose), it, pose))
            .filter(|(_, bounds, ..)| bounds.intersects(&wide))
            .map(|(info, bounds, it, mut pose)| {
                let shift = shift(info.identity).unwrap_or_default();
                pose.translation += shift;
                (info, bounds.translated(shift), it, pose)
            })
            .filter(|(info, bounds, it, _)| bounds.intersects(&reach) && blocks(it, info))
            .collect();
        near.sort_unstable_by_key(|(info, bounds, ..)| {
            let corners = [bounds.mins, bounds.maxs].map(|it| it.to_array().map(f32::to_bits));
            (info.identity, info.tag, corners)
        });
        let mut colliders = ColliderSet::new();
        for (.., it, pose) in &near {
            colliders.insert(ColliderBuilder::new(it.shared_shape().clone()).position(*pose));
        }
        let bounds: SmallVec<[_; 8]> = near.iter().map(|it| it.1).collect();
        Self {
            colliders,
            collider_infos: near.iter().map(|it| it.0).collect(),
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds),
            bodies: RigidBodySet::new(),
            metre: engine.length_unit(),
        }
    }

    pub fn identities(&self) -> impl Iterator<Item = IdentityId> {
        self.collider_infos.iter().map(|it| it.identity)
    }

    fn shapes(&self) -> impl Iterator<Item = (PosedShape<'_>, &ColliderInfo)> {
        let shapes = self.colliders.iter().map(|(_, it)| PosedShape {
            shape: it.shape(),
            pose: *it.position(),
        });
        shapes.zip(&self.collider_infos)
    }

    /// Runs rapier's controller, and gives its translation. Each hit comes with the translation up
    /// to it.
    pub fn slide(
        &self,
        controller: &KinematicCharacterController,
        own: PosedShape<'_>,
        delta: Vector,
        mut on_hit: impl FnMut(QueryHit, Vector),
    ) -> Vector {
        let queries = QueryPipeline {
            dispatcher: &SweepDispatcher { metre: self.metre },
            bvh: &self.tree,
            bodies: &self.bodies,
            colliders: &self.colliders,
            filter: Default::default(),
        };
        let moved = controller.move_shape(0.0, &queries, own.shape, &own.pose, delta, |it| {
            let ColliderInfo { identity, tag, .. } =
                self.collider_infos[it.handle.into_raw_parts().0 as usize];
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
    pub fn sweep(&self, sweep: &ShapeSweep<'_>) -> Hits {
        let hits = self.shapes().filter_map(|(it, info)| sweep.hit(&it, info));
        let mut hits: Hits = hits.collect();
        hits.sort_by(QueryHit::order);
        hits
    }

    /// The normal of the first surface straight below a point. Nothing from inside a collider.
    pub fn normal_below(&self, point: Vector, distance: f32) -> Option<Vector> {
        self.shapes()
            .filter_map(|(it, _)| it.cast_ray(point, Vector::NEG_Y, distance))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|it| it.0 > 0.0)
            .map(|it| it.1)
    }
}
