//! Where queries see an identity.

use prediction::{IdentityId, Pose};

use super::super::carry::Footing;
use super::PhysicsEngine;

impl PhysicsEngine {
    /// An identity's pose in the world, as the last step or rollback left it.
    pub fn pose_of(&self, id: IdentityId) -> Option<Pose> {
        let slot = &self.slots[self.find(id)?];
        Some(match slot.mount.body.filter(|_| slot.body.is_none()) {
            Some(body) => self.slots.get(self.owner(body))?.pose * slot.pose,
            None => slot.pose,
        })
    }

    /// The same, for what rides on it.
    pub fn footing_of(&self, id: IdentityId) -> Option<Footing> {
        let (pose, resets) = (self.pose_of(id)?, self.slots[self.find(id)?].resets);
        Some(Footing { pose, resets })
    }
}
