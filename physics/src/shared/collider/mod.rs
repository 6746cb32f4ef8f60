//! The collider module.

mod last_step;
mod settings;
mod shape;

use prediction::__private::{Data, Options};
use prediction::math::{Quat, Vec3};
use prediction::{IdentityId, Pose, Predicted, predicted};

use super::dim::{self, Rotation, Vector};
use super::shape::{Geometry, Primitive};
use crate::field_wrappers::{Approximate, Interned};
use crate::flags::ContactEvents;
use crate::validate::{validate, validate_not_negative};
pub(crate) use last_step::{LastStep, Placement};
pub(crate) use settings::ColliderSettings;
pub use shape::PredictedShape;

/// Identifies a contact by the other collider, and whether it is a trigger overlap.
#[derive(Predicted, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ContactId {
    pub other: IdentityId,
    pub tag: u32,
    pub trigger: bool,
}

/// A shape that collides and that queries find. An identity may have several, as `#[module]` fields
/// or as dynamic modules.
///
/// It is part of its identity's body. Without a body it is static geometry at the identity's
/// transform, and if that transform is relative to a parent with a body, it is part of that body.
///
/// A value that is not finite or is out of range is refused with a logged error. A collider whose
/// size was refused touches nothing.
#[predicted]
#[derive(Clone, Debug)]
pub struct PredictedCollider {
    pub(crate) settings: Interned<ColliderSettings>,
    /// Sorted. Empty unless a handler wants signals.
    pub(crate) contacts: Approximate<Vec<ContactId>>,
    /// Only the first collider of an identity without a body holds one.
    pub(crate) last_step: Option<Box<LastStep>>,
}

impl PredictedCollider {
    fn new(geometry: Geometry) -> Self {
        let settings = Interned::new(ColliderSettings {
            geometry,
            offset: Pose::IDENTITY,
            tag: 0,
            layers: 1,
            ignored_layers: 0,
            friction: 0.5,
            restitution: 0.0,
            sensor: false,
            disabled: false,
            events: ContactEvents::ALL,
            derived: false,
        });
        Self {
            settings,
            contacts: Approximate::default(),
            last_step: None,
        }
    }

    /// A sphere, or a circle in 2D.
    #[must_use]
    #[doc(alias = "sphere", alias = "circle")]
    pub fn ball(radius: f32) -> Self {
        Self::new(Geometry::Primitive(Primitive::Ball { radius }.checked()))
    }

    /// A box, by half of its size along each axis.
    #[must_use]
    pub fn cuboid(half_extents: Vector) -> Self {
        Self::new(Geometry::Primitive(
            Primitive::Cuboid { half_extents }.checked(),
        ))
    }

    /// A capsule along y. `half_height` is from its middle to the centre of a cap.
    #[must_use]
    pub fn capsule(half_height: f32, radius: f32) -> Self {
        Self::new(Geometry::Primitive(
            Primitive::Capsule {
                half_height,
                radius,
            }
            .checked(),
        ))
    }

    /// A shape that was registered with the physics plugin. An unknown key fails the update.
    #[must_use]
    pub fn asset(key: impl Into<String>) -> Self {
        Self::new(Geometry::Asset(key.into()))
    }

    /// Makes it a sensor: it blocks nothing, adds no inertia, and causes trigger signals.
    #[must_use]
    #[doc(alias = "isTrigger")]
    pub fn sensor(mut self) -> Self {
        self.set_sensor(true);
        self
    }

    /// Moves it within its identity's space.
    #[must_use]
    pub fn with_offset(mut self, offset: Vector) -> Self {
        self.set_offset(offset);
        self
    }

    /// Turns it within its identity's space. In 2D, by degrees.
    #[must_use]
    pub fn with_rotation(mut self, rotation: Rotation) -> Self {
        self.set_rotation(rotation);
        self
    }

    /// Gives it a number of your choice, which hits and signals report. The default is 0.
    #[must_use]
    pub fn with_tag(mut self, tag: u32) -> Self {
        self.set_tag(tag);
        self
    }

    /// Puts it in layers, a bit for each. The default is 1.
    #[must_use]
    pub fn with_layers(mut self, mask: u32) -> Self {
        self.set_layers(mask);
        self
    }

    /// Sets the layers that it touches, by default all. Two colliders touch only if each allows it.
    #[must_use]
    pub fn with_collision_mask(mut self, mask: u32) -> Self {
        self.set_collision_mask(mask);
        self
    }

    /// Sets its friction, by default 0.5. A contact uses the mean of both sides.
    #[must_use]
    pub fn with_friction(mut self, friction: f32) -> Self {
        self.set_friction(friction);
        self
    }

    /// Sets the fraction of speed that a bounce keeps, by default 0. A contact uses the mean of
    /// both sides.
    #[must_use]
    #[doc(alias = "bounciness")]
    pub fn with_restitution(mut self, restitution: f32) -> Self {
        self.set_restitution(restitution);
        self
    }

    /// Sets the signals that it sends, by default all that its identity handles.
    #[must_use]
    #[doc(alias = "eventMask")]
    pub fn with_events(mut self, events: ContactEvents) -> Self {
        self.set_events(events);
        self
    }

    /// Its shape and size, as for drawing it.
    #[must_use]
    pub fn shape(&self) -> PredictedShape<'_> {
        match &self.settings.geometry {
            Geometry::Primitive(it) => PredictedShape::of(*it),
            Geometry::Asset(key) => PredictedShape::Asset(key),
        }
    }

    /// Its position within its identity's space.
    #[must_use]
    pub fn offset(&self) -> Vector {
        dim::from_vec3(self.settings.offset.position)
    }

    /// Its rotation within its identity's space.
    #[must_use]
    pub fn rotation(&self) -> Rotation {
        dim::from_quat(self.settings.offset.rotation)
    }

    /// The number that hits and signals report.
    #[must_use]
    pub fn tag(&self) -> u32 {
        self.settings.tag
    }

    /// The layers that it is in.
    #[must_use]
    pub fn layers(&self) -> u32 {
        self.settings.layers
    }

    /// The layers that it touches.
    #[must_use]
    pub fn collision_mask(&self) -> u32 {
        !self.settings.ignored_layers
    }

    /// Its friction.
    #[must_use]
    pub fn friction(&self) -> f32 {
        self.settings.friction
    }

    /// The fraction of speed that a bounce keeps.
    #[must_use]
    pub fn restitution(&self) -> f32 {
        self.settings.restitution
    }

    /// The signals that it may send.
    #[must_use]
    pub fn events(&self) -> ContactEvents {
        self.settings.events
    }

    /// Whether it is a [sensor](Self::sensor).
    #[must_use]
    pub fn is_sensor(&self) -> bool {
        self.settings.sensor
    }

    /// Whether it is in the world.
    #[must_use]
    pub fn is_enabled(&self) -> bool {
        !self.settings.disabled
    }

    /// Takes the shape of another collider, and keeps everything else.
    pub fn set_shape(&mut self, like: &Self) {
        self.settings
            .edit()
            .geometry
            .clone_from(&like.settings.geometry);
    }

    /// See [`with_offset`](Self::with_offset).
    pub fn set_offset(&mut self, offset: Vector) {
        if let Some(position) = checked_offset(offset) {
            self.settings.edit().offset.position = position;
        }
    }

    /// See [`with_rotation`](Self::with_rotation).
    pub fn set_rotation(&mut self, rotation: Rotation) {
        if let Some(rotation) = checked_rotation(rotation) {
            self.settings.edit().offset.rotation = rotation;
        }
    }

    /// See [`with_tag`](Self::with_tag).
    pub fn set_tag(&mut self, tag: u32) {
        self.settings.edit().tag = tag;
    }

    /// See [`with_layers`](Self::with_layers).
    pub fn set_layers(&mut self, mask: u32) {
        self.settings.edit().layers = mask;
    }

    /// See [`with_collision_mask`](Self::with_collision_mask).
    pub fn set_collision_mask(&mut self, mask: u32) {
        self.settings.edit().ignored_layers = !mask;
    }

    /// See [`with_friction`](Self::with_friction).
    pub fn set_friction(&mut self, friction: f32) {
        if validate_not_negative("friction", friction) {
            self.settings.edit().friction = friction;
        }
    }

    /// See [`with_restitution`](Self::with_restitution).
    pub fn set_restitution(&mut self, restitution: f32) {
        if validate_not_negative("restitution", restitution) {
            self.settings.edit().restitution = restitution;
        }
    }

    /// See [`with_events`](Self::with_events).
    pub fn set_events(&mut self, events: ContactEvents) {
        self.settings.edit().events = events;
    }

    /// See [`sensor`](Self::sensor).
    pub fn set_sensor(&mut self, sensor: bool) {
        self.settings.edit().sensor = sensor;
    }

    /// Takes it out of the world, or puts it back. Both sides of its contacts get exit signals.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.settings.edit().disabled = !enabled;
    }

    /// Its offset glides, and all else changes at once.
    pub(crate) fn blended(&self, next: &Self, t: f32) -> Self {
        let mut blended = self.blend(next, t, &Options::NONE);
        let (from, to) = (&self.settings.offset, &next.settings.offset);
        if from != to {
            blended.settings.edit().offset = from.blend(to, t, &Options::NONE);
        }
        blended
    }

    /// It is built anew all the time, so it can keep no contacts.
    pub(crate) fn mark_derived(&mut self) {
        let settings = self.settings.edit();
        (settings.derived, settings.events) = (true, ContactEvents::NONE);
    }
}

#[inline]
pub(crate) fn checked_offset(offset: Vector) -> Option<Vec3> {
    validate(offset.is_finite(), "offset", offset, "finite")
        .then(|| dim::to_vec3(offset, Vec3::ZERO))
}

#[inline]
pub(crate) fn checked_rotation(rotation: Rotation) -> Option<Quat> {
    let quat = dim::to_quat(rotation);
    let valid = quat.length_squared().is_normal();
    validate(valid, "rotation", rotation, "finite and not zero").then(|| quat.normalize())
}
