//! The joint whose constructor differs in 2D.

use prediction::IdentityId;
use prediction::math::Vec2;

use super::shared::joint::PredictedJoint;

impl PredictedJoint {
    /// Keeps the anchors together, and lets the bodies turn. Its angle is anticlockwise.
    #[must_use]
    #[doc(alias = "revolute")]
    pub fn hinge(other: IdentityId, anchor: Vec2, other_anchor: Vec2) -> Self {
        Self::ball(other, anchor, other_anchor)
    }
}
