//! Drops the ghost contacts at the seams between static colliders.
//!
//! That takes a hook, which stops rapier from reusing a collider's contacts. So only the colliders
//! that may be flush with another get it.

use super::super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::super::dim::rapier::parry::partitioning::Bvh;
use super::super::dim::rapier::parry::query::{DefaultQueryDispatcher, PersistentQueryDispatcher};
use super::super::dim::rapier::prelude::{
    Aabb, ActiveHooks, Collider, ColliderHandle, ColliderSet, ContactManifold,
    ContactModificationContext, IntegrationParameters, Shape,
};
use super::super::dim::{Isometry, Vector};
use super::super::shape::parts::{each_part, farthest_point, has_parts, side_normals, with_part};
use super::ghost_contacts::{FLUSH_METRES, PartContact, SupportPlane};

#[derive(Clone, Default)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Seams {
    /// The colliders that have a seam, by the index of the handle.
    tree: Bvh,
    /// Those that were placed since the last step, and those placed before it. A collider is looked
    /// at once it has stood still for a step, so that one that keeps moving costs no search.
    placed: [Vec<ColliderHandle>; 2],
}

impl Seams {
    pub fn note_placed(&mut self, handle: ColliderHandle, collider: &Collider) {
        if can_have_seam(collider) {
            self.remove(handle, collider);
            self.placed[0].push(handle);
        }
    }

    pub fn remove(&mut self, handle: ColliderHandle, collider: &Collider) {
        if collider
            .active_hooks()
            .contains(ActiveHooks::MODIFY_SOLVER_CONTACTS)
        {
            self.tree.remove(handle.into_raw_parts().0);
        }
    }

    /// The colliders that have come to have a seam. `everything` is the search tree of all.
    pub fn find(
        &mut self,
        colliders: &ColliderSet,
        everything: &Bvh,
        length_unit: f32,
    ) -> Vec<ColliderHandle> {
        let flush = FLUSH_METRES * length_unit;
        let [moving, earlier] = &mut self.placed;
        moving.sort_unstable_by_key(|it| it.into_raw_parts());
        moving.dedup();
        let is_still = |handle: &ColliderHandle| {
            let found =
                moving.binary_search_by_key(&handle.into_raw_parts(), |it| it.into_raw_parts());
            found.is_err()
        };
        let mut found = Vec::new();
        for handle in earlier.drain(..).filter(is_still) {
            let Some(own) = colliders.get(handle) else {
                continue;
            };
            let bounds = own.compute_aabb().loosened(flush);
            let near = everything.intersect_aabb(&bounds);
            for (other, other_handle) in near.filter_map(|it| colliders.get_unknown_gen(it)) {
                if other_handle != handle
                    && is_still(&other_handle)
                    && can_have_seam(other)
                    && other.compute_aabb().intersects(&bounds)
                    && may_be_flush(own, other, flush)
                {
                    found.extend([handle, other_handle]);
                }
            }
        }
        self.placed.reverse();
        // The search tree has another shape on each peer.
        found.sort_unstable_by_key(|it| it.into_raw_parts());
        found.dedup();
        found
    }

    pub fn add(&mut self, handle: ColliderHandle, collider: &mut Collider, length_unit: f32) {
        collider.set_active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
        let bounds = collider.compute_aabb().loosened(FLUSH_METRES * length_unit);
        self.tree.insert(bounds, handle.into_raw_parts().0);
    }

    /// Clears a contact with an edge that a neighbour's side covers.
    pub fn drop_ghost(
        &self,
        context: &mut ContactModificationContext<'_>,
        parameters: &IntegrationParameters,
    ) {
        let (colliders, ground_is_first) = (context.colliders, context.rigid_body1.is_none());
        let mut handles = [context.collider1, context.collider2];
        let Some(contacts) = context.rigid_mut() else {
            return;
        };
        let Some(contact) = PartContact::of(contacts.manifold, ground_is_first) else {
            return;
        };
        let mut parts = [contacts.manifold.subshape1, contacts.manifold.subshape2];
        if !ground_is_first {
            handles.reverse();
            parts.reverse();
        }
        let [ground, body] = handles.map(|it| &colliders[it]);
        let mut touched = Aabb::new_invalid();
        for it in contacts.solver_contacts.iter() {
            touched.take_point(if ground_is_first {
                it.anchor1
            } else {
                it.anchor2
            });
        }
        // The contact may be with an inner edge of a mesh, away from the seam.
        if has_parts(ground.shape()) {
            touched.merge(
                &body
                    .compute_aabb()
                    .loosened(parameters.prediction_distance()),
            );
        }
        let near = self.tree.intersect_aabb(&touched);
        let mut neighbours = near.filter_map(|it| colliders.get_unknown_gen(it));
        let flush = FLUSH_METRES * parameters.length_unit;
        let is_ghost = neighbours.any(|(neighbour, handle)| {
            if handle == handles[0] || !neighbour.collision_groups().test(body.collision_groups()) {
                return false;
            }
            let to_ground = ground.position().inv_mul(neighbour.position());
            let pose = neighbour.position().inv_mul(body.position());
            with_part(body.shape(), parts[1], |body| {
                let reach = parameters.prediction_distance();
                any_support(neighbour.shape(), body, &pose, reach, |plane| {
                    let plane = plane.transformed(&to_ground);
                    plane.outranks(contact, body, flush)
                        && with_part(ground.shape(), parts[0], |it| {
                            plane.covers(it, contact, flush)
                        })
                })
            })
        });
        if is_ghost {
            contacts.solver_contacts.clear();
        }
    }
}

/// Whether a convex body, at a pose within the ground, is on a side that passes a test.
fn any_support(
    ground: &dyn Shape,
    body: &dyn Shape,
    pose: &Isometry,
    reach: f32,
    test: impl Fn(SupportPlane) -> bool,
) -> bool {
    let (bounds, mut found) = (body.compute_aabb(pose).loosened(reach), false);
    let center = bounds.center();
    each_part(ground, &bounds, |part| {
        // The best that each side could be is tried first, since a contact is slow to find.
        let is_promising = |normal: Vector| {
            let plane = SupportPlane::of(
                part,
                PartContact {
                    normal,
                    distance: f32::MIN,
                },
            );
            plane.is_some_and(|it| it.normal.dot(center) > it.offset && test(it))
        };
        if found || !side_normals(part).any(is_promising) {
            return;
        }
        let mut manifold = ContactManifold::new();
        _ = DefaultQueryDispatcher.contact_manifold_convex_convex(
            pose,
            part,
            body,
            None,
            None,
            reach,
            &mut manifold,
        );
        let plane = PartContact::of(&manifold, true).and_then(|it| SupportPlane::of(part, it));
        found = plane.is_some_and(&test);
    });
    found
}

fn can_have_seam(collider: &Collider) -> bool {
    let shape = collider.shape();
    let is_round = shape.as_ball().is_some() || shape.as_capsule().is_some();
    collider.parent().is_none() && !collider.is_sensor() && !is_round
}

/// Whether two solids have sides in one plane. A mesh has too many to compare.
fn may_be_flush(first: &Collider, second: &Collider, flush: f32) -> bool {
    let pose = first.position().inv_mul(second.position());
    let (first, second) = (first.shape(), second.shape());
    let is_shared = |normal: Vector| {
        let theirs = pose * farthest_point(second, pose.rotation.inverse() * normal);
        (theirs - farthest_point(first, normal)).dot(normal).abs() <= flush
    };
    let is_shared_back = |normal| is_shared(pose.rotation * normal);
    has_parts(first)
        || has_parts(second)
        || side_normals(first).any(is_shared)
        || side_normals(second).any(is_shared_back)
}
