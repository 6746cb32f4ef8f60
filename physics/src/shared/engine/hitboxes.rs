//! The hitboxes that live queries see. rapier knows nothing of them.
//!
//! They are copied from the states after each step, tick and rollback, so nothing of them needs saving.

use std::any::TypeId;

use prediction::__private::{EngineWorld, SimStatus, Stamp};
use prediction::{IdentityId, Pose};

use super::super::bounds_list::BoundsList;
use super::super::dim;
use super::super::dim::rapier::prelude::Aabb;
use super::super::hitbox::PredictedHitbox;
use super::super::parts::{PartSearch, bounds_around, hitbox_reach};
use super::super::shape::PosedShape;
use super::target::hangs_from_unknown;
use crate::filter::{ColliderInfo, QueryFilter};

#[derive(Clone)]
struct HitboxHolder {
    id: IdentityId,
    pose: Pose,
    /// Of the row that the rest was copied from.
    stamp: Option<Stamp>,
    reach: f32,
    hitboxes: Vec<PredictedHitbox>,
}

#[derive(Clone, Default)]
pub(crate) struct LiveHitboxes {
    /// Sorted by id.
    holders: Vec<HitboxHolder>,
    /// One for each holder.
    bounds: BoundsList,
    has_relayed: bool,
}

impl LiveHitboxes {
    pub(super) fn record(&mut self, world: &EngineWorld<'_>) {
        let mut count = 0;
        self.bounds.clear();
        self.has_relayed = false;
        world.each(&[TypeId::of::<PredictedHitbox>()], |id, status, row| {
            if count == self.holders.len() {
                self.holders.push(HitboxHolder {
                    id,
                    pose: Pose::IDENTITY,
                    stamp: None,
                    reach: 0.0,
                    hitboxes: Vec::new(),
                });
            }
            let (holder, modules) = (&mut self.holders[count], row.modules());
            if (holder.id, holder.stamp) != (id, Some(row.stamp())) {
                holder.hitboxes.clear();
                modules.each(|it: &PredictedHitbox| holder.hitboxes.push(*it));
                holder.reach = holder.hitboxes.iter().map(hitbox_reach).fold(0.0, f32::max);
                (holder.id, holder.stamp) = (id, Some(row.stamp()));
            }
            holder.pose = match modules.transform() {
                Some(it) if !it.is_relative() => it.pose(),
                Some(_) if hangs_from_unknown(id, world) => return,
                _ => world.world_pose(id).unwrap_or_default(),
            };
            if let Some(bounds) = bounds_around(holder.pose, holder.reach) {
                self.bounds.push(bounds);
                self.has_relayed |= status == SimStatus::Relayed;
                count += 1;
            }
        });
        self.holders.truncate(count);
    }

    /// A tick's queries may have met a relayed one, so newer states of those call for a replay.
    pub(super) fn note_reads(&self, world: &EngineWorld<'_>) {
        if self.has_relayed {
            world.note_reads(TypeId::of::<PredictedHitbox>());
        }
    }

    pub(super) fn pose_of(&self, id: IdentityId) -> Option<Pose> {
        let index = self.holders.binary_search_by_key(&id, |it| it.id).ok()?;
        Some(self.holders[index].pose)
    }

    /// Visits those that pass a filter and `near`, of the identities near by that are `wanted`.
    #[inline]
    pub fn search(
        &self,
        filter: &QueryFilter,
        near: impl Fn(&Aabb) -> bool,
        wanted: impl Fn(IdentityId) -> bool,
        visit: impl FnMut(&PosedShape<'_>, &ColliderInfo),
    ) {
        let near = &near;
        let mut search = PartSearch {
            filter,
            near,
            visit,
        };
        self.bounds.search(near, |index| {
            let holder = &self.holders[index];
            if !filter.excluded.contains(&holder.id) && wanted(holder.id) {
                let pose = dim::to_isometry(holder.pose);
                holder
                    .hitboxes
                    .iter()
                    .for_each(|it| search.hitbox(holder.id, pose, it));
            }
        });
    }
}
