//! An identity's colliders and hitboxes, for the queries that read them from its state.

use prediction::__private::{Data, ModulesRef};
use prediction::{IdentityId, Pose};
use smallvec::SmallVec;

use super::asset::Assets;
use super::collider::{ColliderSettings, PredictedCollider};
use super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::dim::rapier::prelude::{Aabb, Shape};
use super::dim::{self, Isometry, Vector};
use super::hitbox::PredictedHitbox;
use super::shape::{Geometry, PosedShape, Primitive, is_valid_pose};
use crate::filter::{ColliderInfo, QueryFilter};

/// Between two states, a derived limb may reach further than in either. It is sought this many
/// times as far out.
const SWING_ALLOWANCE: f32 = 2.0;

/// Which of the runtime's query caches is this dimension's.
pub(crate) const CACHE_SLOT: usize = 3 - Vector::AXES.len();

fn primitive_reach(primitive: Primitive) -> f32 {
    match primitive {
        Primitive::Ball { radius } => radius,
        Primitive::Cuboid { half_extents } => half_extents.length(),
        Primitive::Capsule {
            half_height,
            radius,
        } => half_height + radius,
    }
}

/// How far it reaches from its identity's origin.
#[inline]
pub(crate) fn hitbox_reach(hitbox: &PredictedHitbox) -> f32 {
    hitbox.offset.position.length() + primitive_reach(hitbox.primitive)
}

fn collider_reach(settings: &ColliderSettings, assets: &Assets) -> f32 {
    let own = match &settings.geometry {
        Geometry::Primitive(it) => primitive_reach(*it),
        Geometry::Asset(key) => assets.get(key).map_or(0.0, |shape| {
            let bounds = shape.compute_local_aabb();
            bounds.mins.abs().max(bounds.maxs.abs()).length()
        }),
    };
    settings.offset().translation.length() + own
}

/// Whether its parts must be blended to tell where they are between two states.
pub(crate) fn is_animated([from, to]: [ModulesRef<'_>; 2]) -> bool {
    let mut before = SmallVec::<[_; 8]>::new();
    from.each(|it: &PredictedCollider| before.push(&it.settings));
    let (mut before, mut same) = (before.into_iter(), true);
    to.each(|it: &PredictedCollider| {
        same &= before.next().is_some_and(|old| old.same(&it.settings))
    });
    let has_hitbox = |it: ModulesRef<'_>| it.first::<PredictedHitbox>().is_some();
    !same || before.next().is_some() || has_hitbox(from) || has_hitbox(to)
}

/// How far from its origin the parts of an identity may be, in any blend of these states.
pub(crate) fn reach(states: &[ModulesRef<'_>], animated: bool, assets: &Assets) -> f32 {
    // `max` passes over a NaN, which no query could hit.
    let mut reach = 0.0_f32;
    for modules in states {
        modules
            .each(|it: &PredictedCollider| reach = reach.max(collider_reach(&it.settings, assets)));
        modules.each(|it: &PredictedHitbox| reach = reach.max(hitbox_reach(it)));
    }
    if animated {
        reach * SWING_ALLOWANCE
    } else {
        reach
    }
}

/// The bounds of all that is within `reach` of a pose, unless they are empty or not finite.
pub(crate) fn bounds_around(pose: Pose, reach: f32) -> Option<Aabb> {
    let center = dim::from_vec3(pose.position);
    (is_valid_pose(pose) && reach.is_normal())
        .then(|| Aabb::from_half_extents(center, Vector::splat(reach + rounding_at(center))))
}

/// Visits the parts of one identity that pass a query's filter and `near`.
pub(crate) struct PartSearch<'a, N, V> {
    pub filter: &'a QueryFilter,
    pub near: N,
    pub visit: V,
}

impl<N: Fn(&Aabb) -> bool, V: FnMut(&PosedShape<'_>, &ColliderInfo)> PartSearch<'_, N, V> {
    pub fn in_modules(
        &mut self,
        id: IdentityId,
        pose: Pose,
        modules: ModulesRef<'_>,
        assets: &Assets,
    ) {
        let pose = dim::to_isometry(pose);
        modules.each(|it: &PredictedCollider| self.collider(id, pose, &it.settings, assets));
        modules.each(|it: &PredictedHitbox| self.hitbox(id, pose, it));
    }

    pub fn hitbox(&mut self, identity: IdentityId, pose: Isometry, hitbox: &PredictedHitbox) {
        let info = ColliderInfo {
            identity,
            tag: hitbox.tag,
            layers: hitbox.layers,
            sensor: false,
        };
        if self.filter.accepts(&info) && is_valid_pose(hitbox.offset) {
            let pose = pose * dim::to_isometry(hitbox.offset);
            hitbox
                .primitive
                .with_shape(|shape| self.offer(shape, pose, &info));
        }
    }

    fn collider(
        &mut self,
        id: IdentityId,
        pose: Isometry,
        settings: &ColliderSettings,
        assets: &Assets,
    ) {
        let info = settings.info(id);
        if self.filter.accepts(&info) && settings.is_present() {
            let pose = pose * settings.offset();
            match &settings.geometry {
                Geometry::Primitive(it) => it.with_shape(|shape| self.offer(shape, pose, &info)),
                Geometry::Asset(key) => assets.get(key).map(|it| self.offer(&**it, pose, &info)),
            };
        }
    }

    fn offer(&mut self, shape: &dyn Shape, pose: Isometry, info: &ColliderInfo) {
        let posed = PosedShape { shape, pose };
        if (self.near)(&posed.bounds().loosened(rounding_at(pose.translation))) {
            (self.visit)(&posed, info);
        }
    }
}

/// Keeps bounds from losing, to rounding, a ray that just meets what is in them.
fn rounding_at(position: Vector) -> f32 {
    1e-4 + 8.0 * f32::EPSILON * position.abs().max_element()
}
