//! How the things that characters and projectiles touch are moving.

use std::iter::successors;

use prediction::__private::resets_of;
use prediction::math::Vec3;
use prediction::{IdentityId, Pose, Predicted, PredictedTransform, SimWorld};

use super::body::PredictedRigidbody;
use super::dim::{self, Vector};

/// How many relative transforms may hang from each other, as in the runtime.
pub(crate) const MAX_DEPTH: usize = 64;

/// Where an identity is, for what rides on it.
#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Footing {
    pub pose: Pose,
    /// Differs after a teleport.
    pub resets: u8,
}

/// The footing that the coming step will give.
pub(crate) fn next_footing(id: IdentityId, world: &SimWorld<'_>) -> Option<Footing> {
    let carriers = mounts(id, world);
    let posed = |id: &IdentityId| world.module_of::<PredictedTransform>(*id).is_ok();
    let resets = carriers.filter(posed).map(|id| resets_of(world, id));
    Some(Footing {
        pose: next_pose(id, world)?,
        resets: resets.fold(0, u8::wrapping_add),
    })
}

/// Where the coming step will leave an identity, as far as the hooks so far have decided that.
pub(crate) fn next_pose(id: IdentityId, world: &SimWorld<'_>) -> Option<Pose> {
    let body = world.module_of::<PredictedRigidbody>(id).ok();
    body.filter(|it| it.has_goal() && !it.transform().is_relative())
        .and_then(|it| it.clone().take_goal())
        .or_else(|| world.world_pose(id).ok())
}

/// How far a point is taken by something that moves between two poses.
pub(crate) fn shift(point: Vector, from: Pose, to: Pose) -> Vector {
    let mut shift = to.position - from.position;
    // A plain translation must not pick up the rounding of a turn there and back.
    if to.rotation != from.rotation {
        let arm = dim::lift(point, Vec3::ZERO) - from.position;
        shift += to.rotation * (from.rotation.inverse() * arm) - arm;
    }
    dim::flatten(shift)
}

/// An identity, and then each parent that its transform hangs from.
pub(crate) fn mounts(id: IdentityId, world: &SimWorld<'_>) -> impl Iterator<Item = IdentityId> {
    let chain = successors(Some(id), |&id| {
        world.parent_of(id).filter(|_| {
            let transform = world.module_of::<PredictedTransform>(id);
            transform.is_ok_and(PredictedTransform::is_relative)
        })
    });
    chain.take(MAX_DEPTH)
}

/// The body that an identity's colliders are part of.
pub(crate) fn body_of<'a>(
    id: IdentityId,
    world: &'a SimWorld<'_>,
) -> Option<(IdentityId, &'a PredictedRigidbody)> {
    mounts(id, world).find_map(|id| Some((id, world.module_of(id).ok()?)))
}
