//! Lets a held body pass through the body that holds it.

use prediction::__private::EngineWorld;
use prediction::IdentityId;

use super::super::body::PredictedRigidbody;
use super::super::dim::rapier::prelude::RigidBodyHandle;
use super::super::platforms::carriers;
use super::PhysicsEngine;

impl PhysicsEngine {
    /// The body that a relative identity's colliders must not touch. That is the last of its
    /// carriers' bodies, since all the others are kinematic.
    pub(super) fn ignored_holder(
        &self,
        id: IdentityId,
        world: &EngineWorld<'_>,
    ) -> Option<RigidBodyHandle> {
        let mut bodies = carriers(id, world)
            .filter_map(|id| Some((id, world.get(id)?.1.first::<PredictedRigidbody>()?)));
        bodies.next().filter(|it| it.1.settings.ignores_parent)?;
        Some(self.mirror(bodies.last()?.0)?.body.as_ref()?.handle)
    }
}
