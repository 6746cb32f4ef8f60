//! Where queries see an identity.

use prediction::{IdentityId, Pose};

use super::PhysicsEngine;

impl PhysicsEngine {
    /// An identity's pose in the world, as the last step or rollback left it.
    pub fn pose_of(&self, id: IdentityId) -> Option<Pose> {
        let slot = &self.slots[self.find(id)?];
        Some(match slot.mount.body.filter(|_| slot.body.is_none()) {
            Some(body) => self.slots[self.owner(body)].pose * slot.pose,
            None => slot.pose,
        })
    }
}
