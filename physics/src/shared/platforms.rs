//! Moving platforms: the motion of what a character or a wheel stands on, or a projectile hits.

use std::iter::successors;

use prediction::__private::{EngineWorld, resets_of};
use prediction::math::Vec3;
use prediction::{FloatAccuracy, IdentityId, Pose, Predicted, PredictedTransform, SimWorld};

use super::body::PredictedRigidbody;
use super::dim::{self, Vector};

/// How many relative transforms may be nested, as in the runtime.
pub(crate) const MAX_DEPTH: usize = 64;

/// A faster move of anything but a dynamic body is taken for a teleport, in metres a second.
pub(crate) const MAX_PLATFORM_SPEED: f32 = 60.0;

/// The pose of an identity that a character stands on.
#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub(crate) struct GroundPose {
    pub pose: Pose,
    /// Counts interpolation resets, so it differs after a teleport.
    pub resets: u8,
}

/// An identity's ground pose after the coming step.
pub(crate) fn next_ground_pose(id: IdentityId, world: &SimWorld<'_>) -> Option<GroundPose> {
    Some(GroundPose {
        pose: next_pose(id, world)?,
        resets: resets_of(world, id),
    })
}

/// Where the coming step will leave an identity, as far as the hooks so far have decided that.
pub(crate) fn next_pose(id: IdentityId, world: &SimWorld<'_>) -> Option<Pose> {
    let body = world.module_of::<PredictedRigidbody>(id).ok();
    body.filter(|it| it.has_kinematic_target() && !it.transform().is_relative())
        .and_then(|it| it.clone().take_kinematic_target())
        .or_else(|| world.world_pose(id).ok())
}

/// How far a point moves with a platform that goes from one pose to another.
pub(crate) fn displacement(point: Vector, from: Pose, to: Pose) -> Vector {
    let mut offset = to.position - from.position;
    // A plain translation must not pick up the rounding of a turn there and back.
    if to.rotation != from.rotation {
        let arm = dim::to_vec3(point, Vec3::ZERO) - from.position;
        offset += to.rotation * (from.rotation.inverse() * arm) - arm;
    }
    dim::from_vec3(offset)
}

/// An identity, and then each ancestor that its transform is relative to.
pub(crate) fn transform_chain(
    id: IdentityId,
    world: &SimWorld<'_>,
) -> impl Iterator<Item = IdentityId> {
    let chain = successors(Some(id), |&id| {
        world.parent_of(id).filter(|_| {
            let transform = world.module_of::<PredictedTransform>(id);
            transform.is_ok_and(PredictedTransform::is_relative)
        })
    });
    chain.take(MAX_DEPTH)
}

/// [`transform_chain`], for the engine. The last one may be missing.
pub(crate) fn carriers(
    id: IdentityId,
    world: &EngineWorld<'_>,
) -> impl Iterator<Item = IdentityId> {
    let chain = successors(Some(id), |&id| {
        let is_relative = world.get(id)?.1.transform()?.is_relative();
        world.parent(id).filter(|_| is_relative)
    });
    chain.take(MAX_DEPTH)
}

/// Whether clients know an identity's pose in the world less exactly than the server.
pub(crate) fn is_sent_rounded(id: IdentityId, world: &SimWorld<'_>) -> bool {
    transform_chain(id, world).any(|id| {
        let transform = world.module_of::<PredictedTransform>(id);
        transform.is_ok_and(|it| it.accuracy() != FloatAccuracy::Full)
    })
}

/// The body that an identity's colliders are part of.
pub(crate) fn body_of<'a>(
    id: IdentityId,
    world: &'a SimWorld<'_>,
) -> Option<(IdentityId, &'a PredictedRigidbody)> {
    transform_chain(id, world).find_map(|id| Some((id, world.module_of(id).ok()?)))
}
