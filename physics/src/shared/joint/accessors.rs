//! The builders, getters and setters of a joint's settings and motor.

use super::super::dim::{self, ANGLE_UNIT, Rotation};
use super::PredictedJoint;
use super::settings::{JointKind, JointSettings, Motor, is_size};
use crate::validate::{is_positive, validate};

impl PredictedJoint {
    /// Sets how its body is turned in the other's space when the joint's angle is zero. By default
    /// the two are turned alike.
    #[must_use]
    pub fn with_rest_rotation(mut self, rotation: Rotation) -> Self {
        let quat = dim::to_quat(rotation);
        let valid = quat.length_squared().is_normal();
        if validate(valid, "rotation", rotation, "finite and not zero") {
            self.change(|it| &mut it.rest_rotation, quat.normalize());
        }
        self
    }

    /// Limits a slider's [`travel`](Self::travel), or the [`angle`](Self::angle) of a hinge or a
    /// ball joint within half a turn either way.
    #[must_use]
    pub fn with_limits(mut self, min: f32, max: f32) -> Self {
        self.set_limits(Some((min, max)));
        self
    }

    /// Drives a hinge or a slider at a speed, with at most a torque or a force. At a speed of zero
    /// it is a brake.
    #[must_use]
    pub fn with_motor(mut self, speed: f32, max_force: f32) -> Self {
        self.set_motor(speed, max_force);
        self
    }

    /// Drives a hinge to an angle or a slider to a travel, and holds it there with at most a torque
    /// or a force. It replaces any other motor.
    #[must_use]
    pub fn with_servo(mut self, target: f32, max_speed: f32, max_force: f32) -> Self {
        self.set_servo(target, max_speed, max_force);
        self
    }

    /// Makes it break once it carries more than this force over a tick. Torque does not count.
    #[must_use]
    pub fn with_break_force(mut self, newtons: f32) -> Self {
        self.set_break_force(Some(newtons));
        self
    }

    /// Says whether the two bodies collide. By default they do only on a rope or a spring. Static
    /// geometry always does.
    #[must_use]
    #[doc(alias = "enableCollision")]
    pub fn with_bodies_collide(mut self, collide: bool) -> Self {
        self.change(|it| &mut it.bodies_collide, collide);
        self
    }

    /// Gives it a number of your choice, which its signal reports. The default is 0.
    #[must_use]
    pub fn with_tag(mut self, tag: u32) -> Self {
        self.change(|it| &mut it.tag, tag);
        self
    }

    /// The number that its signal reports.
    #[must_use]
    pub fn tag(&self) -> u32 {
        self.settings.tag
    }

    /// The length of a rope, or that of a spring at rest. Zero for other kinds.
    #[must_use]
    pub fn length(&self) -> f32 {
        self.settings.length
    }

    /// Its least and greatest angle or travel.
    #[must_use]
    pub fn limits(&self) -> Option<(f32, f32)> {
        let (min, max) = self.settings.limits?;
        Some((min / self.unit(), max / self.unit()))
    }

    /// The force that breaks it.
    #[must_use]
    pub fn break_force(&self) -> Option<f32> {
        self.settings.break_force
    }

    /// Changes the length of a rope or a spring, as a winch does.
    pub fn set_length(&mut self, length: f32) {
        let has_length = matches!(
            self.settings.kind,
            JointKind::Rope | JointKind::Spring { .. }
        );
        let rule = "finite, not negative, and of a rope or a spring";
        if validate(has_length && is_size(length), "length", length, rule) {
            self.change(|it| &mut it.length, length);
        }
    }

    /// See [`with_limits`](Self::with_limits). `None` removes them.
    pub fn set_limits(&mut self, limits: impl Into<Option<(f32, f32)>>) {
        let limits = limits.into();
        let scaled = limits.map(|(min, max)| (min * self.unit(), max * self.unit()));
        let valid = scaled.is_none_or(|it| self.settings.can_have_limits(it));
        let rule = "finite and in order, of a slider or within half a turn of a hinge or ball joint; \
                    angles are radians in 3D, and degrees in 2D";
        if validate(valid, "limits", limits, rule) {
            self.change(|it| &mut it.limits, scaled);
        }
    }

    /// See [`with_motor`](Self::with_motor).
    pub fn set_motor(&mut self, speed: f32, max_force: f32) {
        self.try_set_motor(speed, max_force, None);
    }

    /// See [`with_servo`](Self::with_servo).
    pub fn set_servo(&mut self, target: f32, max_speed: f32, max_force: f32) {
        self.try_set_motor(max_speed, max_force, Some(target));
    }

    /// Removes its motor or servo, so that it moves freely.
    pub fn remove_motor(&mut self) {
        self.changed |= self.motor.take().is_some();
    }

    /// See [`with_break_force`](Self::with_break_force). With `None` it never breaks.
    pub fn set_break_force(&mut self, newtons: impl Into<Option<f32>>) {
        let newtons = newtons.into();
        let valid = newtons.is_none_or(is_positive);
        if validate(valid, "break force", newtons, "finite and above zero") {
            self.change(|it| &mut it.break_force, newtons);
        }
    }

    fn try_set_motor(&mut self, speed: f32, max_force: f32, target: Option<f32>) {
        let motor = Motor {
            speed: speed * self.unit(),
            max_force,
            target: target.map(|it| it * self.unit()),
        };
        let valid = self.settings.can_have_motor() && motor.is_valid();
        let rule = "finite, with no negative maximum, and of a hinge or a slider";
        let is_taken = match target {
            Some(target) => validate(valid, "servo", (target, speed, max_force), rule),
            None => validate(valid, "motor", (speed, max_force), rule),
        };
        if is_taken {
            self.changed |= self.motor.replace(motor) != Some(motor);
        }
    }

    /// The user's unit of its limits and its motor.
    fn unit(&self) -> f32 {
        match self.settings.kind {
            JointKind::Slider => 1.0,
            _ => ANGLE_UNIT,
        }
    }

    /// Setting what is already set wakes nothing, so a hook may do that in every tick.
    pub(crate) fn change<T: PartialEq>(
        &mut self,
        field: impl Fn(&mut JointSettings) -> &mut T,
        value: T,
    ) {
        if *field(&mut JointSettings::clone(&self.settings)) != value {
            *field(self.settings.edit()) = value;
            self.changed = true;
        }
    }
}
