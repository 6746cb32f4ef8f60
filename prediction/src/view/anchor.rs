//! What an identity is drawn on: its carrier, or its ground.

use crate::ids::IdentityId;
use crate::world::Ground;
use crate::world::builtin::Pose;

#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub id: IdentityId,
    pub drawn: Pose,
    pub link: AnchorLink,
}

#[derive(Clone, Copy)]
pub(super) enum AnchorLink {
    /// The identity's pose is relative to the anchor.
    Carrier,
    /// The identity's pose is in the world, on an anchor that its timeline has at `simulated`.
    Ground { simulated: Pose, ground: Ground },
}

impl Anchor {
    pub fn is_carrier(&self) -> bool {
        matches!(self.link, AnchorLink::Carrier)
    }

    /// False for ground that is drawn just where its rider's timeline has it.
    pub fn has_effect(&self) -> bool {
        !matches!(self.link, AnchorLink::Ground { simulated, .. } if simulated == self.drawn)
    }

    /// Where the identity is drawn, given its blended pose.
    pub fn place(&self, pose: Pose) -> Pose {
        match self.link {
            AnchorLink::Carrier => self.drawn * pose,
            AnchorLink::Ground { simulated, ground } => ground.carry(pose, [simulated, self.drawn]),
        }
    }
}
