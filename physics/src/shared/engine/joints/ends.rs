//! What each end of a joint is tied to.

use prediction::__private::{EngineWorld, SimStatus};
use prediction::{IdentityId, Pose};

use super::super::super::body::PredictedRigidbody;
use super::super::super::dim::rapier::prelude::RigidBodyHandle;
use super::super::super::platforms::carriers;
use super::super::super::shape::is_valid_pose;
use super::super::PhysicsEngine;

#[derive(Clone, Copy)]
pub(super) struct JointEnd {
    /// None for a fixed point.
    pub body: Option<RigidBodyHandle>,
    /// The identity that has the body, or is the fixed point.
    pub owner: IdentityId,
    pub status: SimStatus,
    /// None unless it is a dynamic body on the server.
    pub mass: Option<f32>,
    /// Within the body, or else in the world.
    pub frame: Pose,
    pub world_frame: Pose,
}

impl JointEnd {
    /// Whether this peer's solver moves it in this step.
    pub fn moves(&self) -> bool {
        self.mass.is_some() && self.status == SimStatus::Simulated
    }

    /// Whether the joint must leave the other end free. A dynamic body that this step does not move
    /// is immovable, so a light trailer that is relayed would stop the car that tows it.
    pub fn would_hold_back(&self, other: &Self) -> bool {
        let is_new = self.status == SimStatus::JustSpawned;
        let stands_in = self.mass.is_some() && !self.moves();
        stands_in && other.moves() && (is_new || self.mass < other.mass)
    }
}

impl PhysicsEngine {
    /// Nothing if this peer can't tell where the identity is.
    pub(super) fn joint_end(
        &self,
        id: IdentityId,
        frame: Pose,
        world: &EngineWorld<'_>,
    ) -> Option<JointEnd> {
        let (status, modules) = world.get(id)?;
        let own_body = self.mirror(id).and_then(|it| it.body.as_ref());
        let (body, frame) = match own_body {
            Some(body) => (Some(body.handle), frame),
            None => {
                let (body, pose) = self.find_parent_body(id, world);
                let is_known = carriers(id, world).all(|it| world.get(it).is_some());
                // A body whose state was refused is no fixed point.
                let lacks_body = modules.first::<PredictedRigidbody>().is_some();
                (is_known && !lacks_body && is_valid_pose(pose)).then(|| (body, pose * frame))?
            }
        };
        let mirror = body.map(|it| &self.mirrors[self.mirror_index(it)]);
        let settings = mirror.and_then(|it| Some(&it.body.as_ref()?.settings));
        Some(JointEnd {
            body,
            owner: mirror.map_or(id, |it| it.id),
            status: mirror.map_or(status, |it| it.status),
            mass: settings.filter(|it| !it.kinematic).map(|it| it.mass),
            frame,
            world_frame: mirror.map_or(frame, |it| it.pose * frame),
        })
    }
}
