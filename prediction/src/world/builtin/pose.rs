//! A position and a rotation.

use std::ops::Mul;

use glam::{Quat, Vec3};
use prediction_derive::Predicted;

/// A position and a rotation.
#[derive(Predicted, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// In metres.
    pub position: Vec3,
    /// Of unit length.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, unrotated.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// A pose from its parts.
    #[must_use]
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// The pose that undoes this one. `parent.inverse() * world` is a pose relative to `parent`.
    #[must_use]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.inverse();
        Self::new(rotation * -self.position, rotation)
    }

    /// Where a point that is relative to this pose lies.
    #[must_use]
    pub fn transform_point(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }
}

/// `parent * relative` is the relative pose in the parent's space.
impl Mul for Pose {
    type Output = Self;

    fn mul(self, relative: Self) -> Self {
        let position = self.transform_point(relative.position);
        Self::new(position, self.rotation * relative.rotation)
    }
}
