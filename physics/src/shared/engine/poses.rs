//! Where queries see an identity.

use prediction::{IdentityId, Pose};

use super::super::platforms::GroundPose;
use super::PhysicsEngine;

impl PhysicsEngine {
    /// An identity's pose in the world, as the last step left it.
    pub fn pose_of(&self, id: IdentityId) -> Option<Pose> {
        let Some(mirror) = self.mirror(id).filter(|it| !it.is_empty()) else {
            return self.hitboxes.pose_of(id);
        };
        Some(match mirror.parent_body() {
            Some(body) => self.mirrors.get(self.mirror_index(body))?.pose * mirror.pose,
            None => mirror.pose,
        })
    }

    /// The same pose with its count of resets, for a character that stands on the identity.
    pub fn ground_pose_of(&self, id: IdentityId) -> Option<GroundPose> {
        let (pose, resets) = (self.pose_of(id)?, self.mirrors[self.find(id)?].resets);
        Some(GroundPose { pose, resets })
    }
}
