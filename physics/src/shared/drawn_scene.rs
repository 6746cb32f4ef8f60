//! The colliders and hitboxes where a render frame draws them.

use std::any::TypeId;

use prediction::__private::DrawnFrame;
use prediction::{IdentityId, Pose};

use super::asset::Assets;
use super::bounds_list::BoundsList;
use super::collider::PredictedCollider;
use super::dim::rapier::prelude::Aabb;
use super::hitbox::PredictedHitbox;
use super::parts::{CACHE_SLOT, PartSearch, bounds_around, is_animated, reach};
use super::shape::PosedShape;
use crate::filter::{ColliderInfo, QueryFilter};

const MODULES: [TypeId; 2] = [
    TypeId::of::<PredictedCollider>(),
    TypeId::of::<PredictedHitbox>(),
];

/// Only the identities that a query comes near have their parts blended.
#[derive(Default)]
pub(crate) struct DrawnScene {
    identities: Vec<(IdentityId, Pose)>,
    bounds: BoundsList,
}

impl DrawnScene {
    fn build(frame: &dyn DrawnFrame, assets: &Assets) -> Self {
        let mut scene = Self::default();
        frame.each_drawn(&MODULES, &mut |drawn| {
            let [from, to, _] = drawn.states;
            let reach = reach(&drawn.states, is_animated([from, to]), assets);
            if let Some(bounds) = bounds_around(drawn.pose, reach) {
                scene.identities.push((drawn.id, drawn.pose));
                scene.bounds.push(bounds);
            }
        });
        scene
    }

    /// The first query of a render frame builds the scene.
    pub fn search(
        frame: &dyn DrawnFrame,
        assets: &Assets,
        filter: &QueryFilter,
        near: impl Fn(&Aabb) -> bool,
        visit: impl FnMut(&PosedShape<'_>, &ColliderInfo),
    ) {
        let scene = frame
            .query_caches()
            .get(CACHE_SLOT, || Self::build(frame, assets));
        let near = &near;
        let mut search = PartSearch {
            filter,
            near,
            visit,
        };
        scene.bounds.search(near, |index| {
            let (id, pose) = scene.identities[index];
            if !filter.excluded.contains(&id) {
                frame.with_drawn(id, &mut |modules| {
                    search.in_modules(id, pose, modules, assets)
                });
            }
        });
    }
}
