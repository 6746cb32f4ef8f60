//! Where queries see an identity.

use prediction::{IdentityId, Pose};

use super::super::platforms::GroundPose;
use super::PhysicsEngine;
use super::mirror::Mirror;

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

    /// Its poses in the world before and after the step that has just ended. Nothing unless that
    /// moved it, or if it was teleported.
    #[inline]
    pub fn last_move_of(&self, id: IdentityId) -> Option<[Pose; 2]> {
        self.move_in_step(self.mirror(id)?, self.steps.checked_sub(1)?)
    }

    pub(super) fn move_in_step(&self, mirror: &Mirror, step: u64) -> Option<[Pose; 2]> {
        let path = |it: &Mirror| match it.step_start.filter(|start| start.step == step) {
            Some(start) => ((start.resets, start.parent_body) == (it.resets, it.parent_body()))
                .then_some([start.pose, it.pose]),
            None => Some([it.pose; 2]),
        };
        let [mut from, mut to] = path(mirror)?;
        if let Some(body) = mirror.parent_body() {
            let parent = path(self.mirrors.get(self.mirror_index(body))?)?;
            (from, to) = (parent[0] * from, parent[1] * to);
        }
        (from != to).then_some([from, to])
    }

    /// Its pose with its count of resets, for a character that stands on the identity.
    pub fn ground_pose_of(&self, id: IdentityId) -> Option<GroundPose> {
        let (pose, resets) = (self.pose_of(id)?, self.mirrors[self.find(id)?].resets);
        Some(GroundPose { pose, resets })
    }
}
