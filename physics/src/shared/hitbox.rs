//! The hitbox module.

use prediction::math::{Quat, Vec3, Vec4};
use prediction::{Pose, PredictedModule, module, predicted};

use super::collider::{PredictedShape, checked_offset, checked_rotation};
use super::dim::{self, Rotation, Vector};
use super::shape::Primitive;

/// A shape that queries and projectiles find, and that touches nothing: the part of a character that
/// can be shot.
///
/// It is plain data, and no part of the physics step, so it is cheap to move in every tick. Make it a
/// derived field, and it costs no bytes either. The default has no size, and is never found.
///
/// A value that is not finite or is out of range is refused with a logged error.
///
/// In 3D:
///
/// ```
/// # #[cfg(feature = "3d")] {
/// # use prediction::{math::Vec3, prelude::*};
/// # use prediction_physics::prelude::*;
/// #[predicted]
/// struct Boxer {
///     #[module] transform: PredictedTransform,
///     reach: f32,
///     #[module]
///     #[predicted(derived)]
///     fist: PredictedHitbox,
/// }
///
/// #[identity]
/// impl PredictedIdentity for Boxer {
///     fn derive(&mut self) {
///         self.fist = PredictedHitbox::ball(0.1).with_offset(Vec3::NEG_Z * self.reach);
///     }
/// }
/// # }
/// ```
#[predicted]
#[derive(Clone, Copy, Debug)]
pub struct PredictedHitbox {
    pub(crate) primitive: Primitive,
    pub(crate) offset: Pose,
    pub(crate) tag: u32,
    pub(crate) layers: u32,
}

#[module(dynamic)]
impl PredictedModule for PredictedHitbox {}

impl Default for PredictedHitbox {
    fn default() -> Self {
        Self::new(Primitive::Ball { radius: 0.0 })
    }
}

impl PredictedHitbox {
    #[inline]
    fn new(primitive: Primitive) -> Self {
        Self {
            primitive,
            offset: Pose::IDENTITY,
            tag: 0,
            layers: 1,
        }
    }

    /// A sphere, or a circle in 2D.
    #[must_use]
    pub fn ball(radius: f32) -> Self {
        Self::new(Primitive::Ball { radius }.checked())
    }

    /// A box, by half of its size along each axis.
    #[must_use]
    pub fn cuboid(half_extents: Vector) -> Self {
        Self::new(Primitive::Cuboid { half_extents }.checked())
    }

    /// A capsule along y. `half_height` is from its middle to the centre of a cap.
    #[must_use]
    pub fn capsule(half_height: f32, radius: f32) -> Self {
        let capsule = Primitive::Capsule {
            half_height,
            radius,
        };
        Self::new(capsule.checked())
    }

    /// A capsule whose caps are centred on two points of its identity's space, such as a bone's ends.
    #[must_use]
    pub fn limb(from: Vector, to: Vector, radius: f32) -> Self {
        let mut limb = Self::capsule(from.distance(to) / 2.0, radius);
        // The shortest turn from y to the bone. Straight down, no turn is as good.
        let along = dim::to_vec3(to - from, Vec3::ZERO);
        let turn = Vec4::new(along.z, 0.0, -along.x, along.length() + along.y);
        limb.offset.rotation = Quat::from_vec4(turn.normalize_or(Vec4::W));
        limb.with_offset(from.midpoint(to))
    }

    /// Moves it within its identity's space.
    #[must_use]
    pub fn with_offset(mut self, offset: Vector) -> Self {
        self.offset.position = checked_offset(offset).unwrap_or(self.offset.position);
        self
    }

    /// Turns it within its identity's space. In 2D, by degrees.
    #[must_use]
    pub fn with_rotation(mut self, rotation: Rotation) -> Self {
        self.offset.rotation = checked_rotation(rotation).unwrap_or(self.offset.rotation);
        self
    }

    /// Gives it a number of your choice, which hits report. The default is 0.
    #[must_use]
    pub fn with_tag(mut self, tag: u32) -> Self {
        self.tag = tag;
        self
    }

    /// Puts it in layers, a bit for each. The default is 1. In none, it is never found.
    #[must_use]
    pub fn with_layers(mut self, mask: u32) -> Self {
        self.layers = mask;
        self
    }

    /// Its shape and size.
    #[must_use]
    pub fn shape(&self) -> PredictedShape<'static> {
        PredictedShape::of(self.primitive)
    }

    /// Its position within its identity's space.
    #[must_use]
    pub fn offset(&self) -> Vector {
        dim::from_vec3(self.offset.position)
    }

    /// Its rotation within its identity's space.
    #[must_use]
    pub fn rotation(&self) -> Rotation {
        dim::from_quat(self.offset.rotation)
    }

    /// The number that hits report.
    #[must_use]
    pub fn tag(&self) -> u32 {
        self.tag
    }

    /// The layers that it is in.
    #[must_use]
    pub fn layers(&self) -> u32 {
        self.layers
    }
}
