//! Keeps rapier's joints in sync with the joint modules.

use prediction::__private::EngineWorld;
use prediction::IdentityId;

use super::{PhysicsEngine, SyncCause};

#[derive(Clone, Default)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct JointMirrors {}

impl PhysicsEngine {
    pub(super) fn sync_joints(&mut self, _: &mut EngineWorld<'_>, _: SyncCause) {}

    pub(super) fn break_joints(&mut self, _: &mut EngineWorld<'_>) {}

    pub(super) fn add_joint_influences(&self, _: &mut Vec<(IdentityId, IdentityId)>) {}
}
