//! A search tree over all the places that the targets pass between two ticks. It holds for any
//! fraction and any viewer, so every query in that span shares it.

use prediction::__private::{PoseInterval, TargetMotion};

use super::super::asset::Assets;
use super::super::collider::{ColliderSettings, PredictedCollider};
use super::super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::super::dim::rapier::parry::partitioning::{Bvh, BvhBuildStrategy};
use super::super::dim::rapier::prelude::{Aabb, Shape, SharedShape};
use super::super::dim::{self, Isometry, Vector};
use super::super::shape::{Geometry, PosedShape, Primitive, is_valid_pose};
use crate::filter::{ColliderInfo, QueryFilter};

/// Which of an interval's caches is this dimension's.
const CACHE_INDEX: usize = 3 - Vector::AXES.len();
/// Covers the rounding of a blended pose, as a fraction of its coordinates.
const ROUNDING_MARGIN: f32 = 8.0 * f32::EPSILON;

/// A shape that costs no allocation to keep.
enum LeafShape {
    Primitive(Primitive),
    Asset(SharedShape),
}

impl LeafShape {
    fn with_shape<R>(&self, use_shape: impl FnOnce(&dyn Shape) -> R) -> Option<R> {
        match self {
            Self::Primitive(it) => it.with_shape(use_shape),
            Self::Asset(it) => Some(use_shape(&**it)),
        }
    }
}

/// One collider of a target.
struct Leaf {
    /// The target's index in the interval.
    target: usize,
    shape: LeafShape,
    offset: Isometry,
    info: ColliderInfo,
}

impl Leaf {
    /// Nothing for a collider that the live world would leave out.
    fn new(
        target: usize,
        motion: &TargetMotion<'_>,
        settings: &ColliderSettings,
        assets: &Assets,
    ) -> Option<Self> {
        if !(settings.is_present() && is_valid_pose(motion.from) && is_valid_pose(motion.to)) {
            return None;
        }
        Some(Self {
            target,
            shape: match &settings.geometry {
                Geometry::Primitive(it) => LeafShape::Primitive(*it),
                Geometry::Asset(key) => LeafShape::Asset(assets.get(key)?.clone()),
            },
            offset: settings.offset(),
            info: ColliderInfo {
                identity: motion.id,
                tag: settings.tag,
                layers: settings.layers,
                sensor: settings.sensor,
            },
        })
    }

    /// Bounds that hold it at every blend of the two poses.
    fn bounds(&self, TargetMotion { from, to, .. }: &TargetMotion<'_>) -> Option<Aabb> {
        let [start, end] = [*from, *to].map(dim::to_isometry);
        // About the identity's origin.
        let turned = |pose: Isometry| {
            let pose = Isometry::from_parts(Vector::ZERO, pose.rotation) * self.offset;
            self.shape.with_shape(|shape| shape.compute_aabb(&pose))
        };
        let (mut around, mut bulge) = (turned(start)?, 0.0);
        if from.rotation != to.rotation {
            // Each point moves on an arc, which leaves its chord by radius × (1 − cos(angle / 2)).
            let cosine = from.rotation.normalize().dot(to.rotation.normalize()).abs();
            bulge = farthest(&around).length() * (1.0 - cosine).max(0.0);
            around.merge(&turned(end)?);
        }
        let (start, end) = (start.translation, end.translation);
        let bounds = Aabb::new(around.mins + start.min(end), around.maxs + start.max(end));
        let margin = bulge + ROUNDING_MARGIN * farthest(&bounds).length();
        margin.is_finite().then(|| bounds.loosened(margin))
    }
}

fn farthest(bounds: &Aabb) -> Vector {
    bounds.mins.abs().max(bounds.maxs.abs())
}

pub(super) struct SweptTree {
    bvh: Bvh,
    leaves: Vec<Leaf>,
    /// No collider reaches further from its target's origin.
    radius: f32,
}

impl SweptTree {
    /// The first query of an interval builds it.
    pub fn of<'w>(interval: &PoseInterval<'w>, assets: &Assets) -> &'w Self {
        interval.cached(CACHE_INDEX, || Self::build(interval, assets))
    }

    fn build(interval: &PoseInterval<'_>, assets: &Assets) -> Self {
        let mut leaves = Vec::with_capacity(interval.count());
        let mut bounds = Vec::with_capacity(interval.count());
        let mut radius = 0.0f32;
        for target in 0..interval.count() {
            let motion = interval.target(target);
            motion.modules.each(|collider: &PredictedCollider| {
                if let Some(leaf) = Leaf::new(target, &motion, &collider.settings, assets)
                    && let Some(around) = leaf.bounds(&motion)
                {
                    let origin = dim::from_vec3(motion.to.position);
                    let reach = (around.mins - origin)
                        .abs()
                        .max((around.maxs - origin).abs());
                    radius = radius.max(reach.length());
                    leaves.push(leaf);
                    bounds.push(around);
                }
            });
        }
        let bvh = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
        Self {
            bvh,
            leaves,
            radius,
        }
    }

    /// Visits the colliders that the interval's viewer saw in it, where they saw them.
    pub fn search(
        &self,
        interval: &PoseInterval<'_>,
        filter: &QueryFilter,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(&PosedShape<'_>, &ColliderInfo),
    ) {
        // The tree serves every viewer, so it has riders where their own timeline has them.
        let margin = interval.displacement(self.radius);
        for index in self.bvh.leaves(|node| near(&node.aabb().loosened(margin))) {
            let leaf = &self.leaves[index as usize];
            if filter.accepts(&leaf.info)
                && let Some(seen) = interval.seen(leaf.target)
            {
                let pose = dim::to_isometry(seen) * leaf.offset;
                leaf.shape
                    .with_shape(|shape| visit(&PosedShape { shape, pose }, &leaf.info));
            }
        }
    }
}
