//! Where queries see an identity.

use prediction::{IdentityId, Pose};

use super::super::platforms::GroundPose;
use super::PhysicsEngine;

impl PhysicsEngine {
    /// An identity's pose in the world, as the last step or rollback left it.
    pub fn pose_of(&self, id: IdentityId) -> Option<Pose> {
        let mirror = &self.mirrors[self.find(id)?];
        Some(
            match mirror.attachment.body.filter(|_| mirror.body.is_none()) {
                Some(body) => self.mirrors.get(self.mirror_index(body))?.pose * mirror.pose,
                None => mirror.pose,
            },
        )
    }

    /// The same pose with its count of resets, for a character that stands on the identity.
    pub fn ground_pose_of(&self, id: IdentityId) -> Option<GroundPose> {
        let (pose, resets) = (self.pose_of(id)?, self.mirrors[self.find(id)?].resets);
        Some(GroundPose { pose, resets })
    }
}
