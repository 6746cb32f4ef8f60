//! What only 3D joints have: an axis to turn about, and a cone.

use prediction::IdentityId;
use prediction::math::Vec3;

use super::shared::joint::{JointKind, PredictedJoint};
use crate::validate::validate;

impl PredictedJoint {
    /// Keeps the anchors together, and lets its body turn only about an axis, given in that body's
    /// space.
    #[must_use]
    #[doc(alias = "revolute")]
    pub fn hinge(other: IdentityId, anchor: Vec3, other_anchor: Vec3, axis: Vec3) -> Self {
        Self::new(JointKind::Hinge, other, [anchor, other_anchor], axis, 0.0)
    }

    /// Keeps an axis of a ball joint's body within an angle of where it points at the rest rotation,
    /// as at a shoulder. [`with_limits`](Self::with_limits) then limits the twist about this axis,
    /// and not about x.
    #[must_use]
    #[doc(alias = "swingLimit")]
    pub fn with_cone(mut self, axis: Vec3, radians: f32) -> Self {
        let unit = axis.normalize_or_zero();
        let valid = unit != Vec3::ZERO && self.settings.can_have_cone(radians);
        let rule = "of a ball joint, with an axis and an angle between zero and half a turn";
        if validate(valid, "cone", (axis, radians), rule) {
            self.change(|it| &mut it.axis, unit);
            self.change(|it| &mut it.cone, Some(radians));
        }
        self
    }
}
