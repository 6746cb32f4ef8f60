//! Keeps rapier's joints in sync with the joint modules.

mod breaking;
mod constraint;
mod ends;
mod lever;
mod mirror;
mod sync;

use prediction::{IdentityId, PredictedModule, Sim, module};

use super::super::dim::rapier::prelude::RigidBodyHandle;
use super::super::joint::PredictedJoint;
use super::PhysicsEngine;
use mirror::JointMirror;

#[derive(Clone, Default)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct JointMirrors {
    /// One for each joint that ties something, sorted by key.
    mirrors: Vec<JointMirror>,
    /// Empty between syncs.
    #[cfg_attr(feature = "deterministic", serde(skip))]
    spare: Vec<JointMirror>,
    /// A fixed body at the origin, for all the fixed points. It is made for the first.
    world_body: Option<RigidBodyHandle>,
    #[cfg_attr(feature = "deterministic", serde(skip))]
    has_warned_of_no_body: bool,
}

#[module(dynamic)]
impl PredictedModule for PredictedJoint {
    fn initialize(&mut self, sim: &mut Sim<'_>) {
        PhysicsEngine::required(sim, "a joint");
        // A clone has the past of its original.
        self.changed = true;
    }
}

impl JointMirrors {
    pub fn owners(&self) -> impl Iterator<Item = IdentityId> {
        self.mirrors.iter().flat_map(|it| it.owners)
    }
}

impl PhysicsEngine {
    pub(super) fn add_joint_influences(&self, links: &mut Vec<(IdentityId, IdentityId)>) {
        for joint in &self.joints.mirrors {
            let holder = joint.key.0;
            let sources = [holder, joint.settings.other].into_iter();
            let sources = sources.chain(joint.owners);
            let is_dynamic = |id: &_| self.mirror(*id).is_some_and(|it| self.is_dynamic(it));
            let moved = joint.owners.into_iter().filter(is_dynamic);
            for to in moved.chain(joint.settings.break_force.map(|_| holder)) {
                links.extend(sources.clone().filter(|it| *it != to).map(|it| (it, to)));
            }
        }
    }
}
