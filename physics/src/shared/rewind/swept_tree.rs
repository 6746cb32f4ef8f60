//! A search tree over all the places that the targets pass between two ticks. It holds for any
//! fraction and any viewer, so every query in that span shares it.

use prediction::__private::{PoseInterval, SeenTargets, TargetMotion};

use super::super::asset::Assets;
use super::super::collider::{ColliderSettings, PredictedCollider};
use super::super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::super::dim::rapier::parry::partitioning::{Bvh, BvhBuildStrategy};
use super::super::dim::rapier::prelude::{Aabb, Shape, SharedShape};
use super::super::dim::{self, Isometry, Vector};
use super::super::parts::{CACHE_SLOT, PartSearch, bounds_around, is_animated, reach};
use super::super::shape::{Geometry, PosedShape, Primitive, is_valid_pose};
use crate::filter::{ColliderInfo, QueryFilter};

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

struct Leaf {
    /// The target's index in the interval.
    target: usize,
    /// None for all the parts of an animated target, which are blended once a query comes near.
    collider: Option<RigidCollider>,
}

/// A collider that keeps its place on its target.
struct RigidCollider {
    shape: LeafShape,
    offset: Isometry,
    info: ColliderInfo,
}

impl RigidCollider {
    /// Nothing for a collider that the live world would leave out.
    fn new(
        motion: &TargetMotion<'_>,
        settings: &ColliderSettings,
        assets: &Assets,
    ) -> Option<Self> {
        if !(settings.is_present() && is_valid_pose(motion.from) && is_valid_pose(motion.to)) {
            return None;
        }
        Some(Self {
            shape: match &settings.geometry {
                Geometry::Primitive(it) => LeafShape::Primitive(*it),
                Geometry::Asset(key) => LeafShape::Asset(assets.get(key)?.clone()),
            },
            offset: settings.offset(),
            info: settings.info(motion.id),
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
    fn of<'w>(interval: &PoseInterval<'w>, assets: &Assets) -> &'w Self {
        interval
            .caches()
            .get(CACHE_SLOT, || Self::build(interval, assets))
    }

    fn build(interval: &PoseInterval<'_>, assets: &Assets) -> Self {
        let mut leaves = Vec::with_capacity(interval.count());
        let mut bounds = Vec::with_capacity(interval.count());
        let mut radius = 0.0f32;
        for (target, motion) in
            (0..interval.count()).filter_map(|it| Some((it, interval.target(it)?)))
        {
            let mut add = |collider, around: Aabb| {
                let origin = dim::from_vec3(motion.to.position);
                let reach = (around.mins - origin)
                    .abs()
                    .max((around.maxs - origin).abs());
                radius = radius.max(reach.length());
                leaves.push(Leaf { target, collider });
                bounds.push(around);
            };
            if is_animated(motion.states) {
                let reach = reach(&motion.states, true, assets);
                if let [Some(from), Some(to)] =
                    [motion.from, motion.to].map(|it| bounds_around(it, reach))
                {
                    add(None, from.merged(&to));
                }
                continue;
            }
            motion.states[0].each(|collider: &PredictedCollider| {
                if let Some(rigid) = RigidCollider::new(&motion, &collider.settings, assets)
                    && let Some(around) = rigid.bounds(&motion)
                {
                    add(Some(rigid), around);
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

    /// Visits the colliders and hitboxes that the viewer saw in an interval, where they saw them.
    pub fn search(
        (seen, interval): (&SeenTargets<'_>, &PoseInterval<'_>),
        assets: &Assets,
        filter: &QueryFilter,
        near: impl Fn(&Aabb) -> bool,
        visit: impl FnMut(&PosedShape<'_>, &ColliderInfo),
    ) {
        let (tree, near) = (Self::of(interval, assets), &near);
        let mut parts = PartSearch {
            filter,
            near,
            visit,
        };
        // The tree serves every viewer, so it has riders where their own timeline has them.
        let margin = seen.displacement(interval, tree.radius);
        for index in tree.bvh.leaves(|node| near(&node.aabb().loosened(margin))) {
            let Leaf { target, collider } = &tree.leaves[index as usize];
            if let Some(rigid) = collider {
                if filter.accepts(&rigid.info)
                    && let Some(pose) = seen.pose(interval, *target)
                {
                    let pose = dim::to_isometry(pose) * rigid.offset;
                    let visit =
                        |shape: &dyn Shape| (parts.visit)(&PosedShape { shape, pose }, &rigid.info);
                    rigid.shape.with_shape(visit);
                }
            } else if let Some(TargetMotion { id, .. }) = interval.target(*target)
                && !filter.excluded.contains(&id)
                && let Some(pose) = seen.pose(interval, *target)
            {
                interval.with_seen_modules(*target, |it| parts.in_modules(id, pose, it, assets));
            }
        }
    }
}
