//! The mirror of one joint: what was last written to rapier, and the writing of what differs.

use prediction::IdentityId;

use super::super::super::dim::rapier::prelude::{
    GenericJoint, ImpulseJointHandle, RigidBodyHandle,
};
use super::super::super::joint::JointSettings;
use super::super::ignored_pairs::{StaticTie, forget_contacts};
use super::super::rapier_world::RapierWorld;
use crate::field_wrappers::Interned;

/// Tied bodies take this many substeps more than others. rapier solves a joint once in each, which
/// leaves a chain too elastic.
const EXTRA_SUBSTEPS: usize = 12;

/// One for the joint, and one for its lever.
pub(super) const KEYS_PER_JOINT: u32 = 2;

#[derive(Clone)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct JointMirror {
    /// The identity that holds the module, and which of its joints or levers it is.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub key: (IdentityId, u32),
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub settings: Interned<JointSettings>,
    /// The identities that have the bodies or are the fixed points, its own end first.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub owners: [IdentityId; 2],
    pub bodies: [RigidBodyHandle; 2],
    pub data: GenericJoint,
    /// Whether this peer knows its load, as it simulates all that it ties.
    pub may_break: bool,
    pub handle: ImpulseJointHandle,
}

impl JointMirror {
    pub fn lever_key(&self) -> (IdentityId, u32) {
        (self.key.0, self.key.1 + 1)
    }

    /// Static colliders are not on the body of the fixed points, so rapier would let them collide.
    pub fn static_tie(&self, world_body: RigidBodyHandle) -> Option<StaticTie> {
        let fixed = self.bodies.iter().position(|it| *it == world_body)?;
        let (body, identity) = (self.bodies[1 - fixed], self.owners[fixed]);
        (!self.data.contacts_enabled).then_some(StaticTie { body, identity })
    }

    pub fn insert(&mut self, rapier: &mut RapierWorld, wake: bool) {
        let [own, other] = self.bodies;
        self.handle = rapier.impulse_joints.insert(other, own, self.data, wake);
        if !self.data.contacts_enabled {
            forget_contacts(&rapier.bodies[own], &mut rapier.colliders);
        }
    }

    pub fn remove(&self, rapier: &mut RapierWorld, wake: bool) {
        rapier.impulse_joints.remove(self.handle, wake);
        for handle in self.bodies {
            let is_tied = rapier.impulse_joints.attached_joints(handle).next();
            if is_tied.is_none()
                && let Some(body) = rapier.bodies.get_mut(handle)
            {
                body.set_additional_solver_iterations(0);
            }
        }
    }

    /// Whether rapier's joint can be changed into another, and need not be made anew.
    pub fn can_become(&self, new: &Self, rapier: &RapierWorld) -> bool {
        (self.key, self.bodies) == (new.key, new.bodies)
            && self.data.contacts_enabled == new.data.contacts_enabled
            && rapier.impulse_joints.contains(self.handle)
    }

    pub fn add_substeps(&self, rapier: &mut RapierWorld) {
        for handle in self.bodies {
            let body = &rapier.bodies[handle];
            let extra = if body.is_dynamic() { EXTRA_SUBSTEPS } else { 0 };
            if body.additional_solver_iterations() != extra {
                rapier.bodies[handle].set_additional_solver_iterations(extra);
            }
        }
    }
}
