//! A wheel: how it is built, and what it remembers.

use prediction::__private::{Accurate, Correction, Measure, Options};
use prediction::{FloatAccuracy, IdentityId, Predicted};

use super::super::dim::Vector;
use crate::field_wrappers::Approximate;
use crate::validate::{is_not_negative, is_positive, validate};

/// The greatest length, force or rate. The solver multiplies them with each other.
const MAX_VALUE: f32 = 1e9;

/// How one wheel of a vehicle is built. A value that is not finite or is out of range is refused
/// with a logged error, and so is a wheel whose mount or size is.
#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
#[must_use]
#[doc(alias = "WheelCollider")]
pub struct VehicleWheel {
    pub(crate) mount: Vector,
    pub(crate) radius: f32,
    pub(crate) travel: f32,
    pub(crate) hertz: f32,
    pub(crate) damping_ratio: f32,
    pub(crate) drive: f32,
    pub(crate) brake: f32,
    pub(crate) grip: f32,
    /// In degrees. Always zero in 2D.
    pub(crate) steering: f32,
}

impl VehicleWheel {
    pub(crate) const MAX_STEERING_DEGREES: f32 = 80.0;

    /// A wheel that brakes, but is not driven. `mount` is where its hub is in the body's space when
    /// the suspension is fully compressed. From there it can go down the body's y by `travel`.
    pub fn new(mount: Vector, radius: f32, travel: f32) -> Self {
        Self {
            mount,
            radius,
            travel,
            hertz: 1.5,
            damping_ratio: 0.5,
            drive: 0.0,
            brake: 1.0,
            grip: 2.0,
            steering: 0.0,
        }
    }

    /// Sets how often the vehicle would bounce in a second, by default 1.5, and how well that is
    /// damped, by default 0.5, where 1 just stops it. The spring follows from the body's mass.
    pub fn with_suspension(self, hertz: f32, damping_ratio: f32) -> Self {
        let valid = is_positive(hertz) && is_size(hertz) && is_size(damping_ratio);
        let rule = "finite, with a frequency above zero and damping that is not negative";
        match validate(valid, "suspension", (hertz, damping_ratio), rule) {
            true => Self {
                hertz,
                damping_ratio,
                ..self
            },
            false => self,
        }
    }

    /// Sets the force with which it drives at full throttle, by default 0 N.
    #[doc(alias = "motorTorque")]
    pub fn with_drive(mut self, newtons: f32) -> Self {
        set_size(&mut self.drive, "drive force", newtons);
        self
    }

    /// Sets the share of its grip that full braking uses, by default 1. Above that it locks.
    #[doc(alias = "brakeTorque")]
    pub fn with_brake(mut self, share: f32) -> Self {
        set_size(&mut self.brake, "brake", share);
        self
    }

    /// Sets what the ground's friction is multiplied by. The default is 2, so a collider's default
    /// friction holds the vehicle up to 1 g.
    pub fn with_grip(mut self, grip: f32) -> Self {
        set_size(&mut self.grip, "grip", grip);
        self
    }

    /// Where its hub is when the suspension is fully compressed.
    #[must_use]
    pub fn mount(&self) -> Vector {
        self.mount
    }

    /// Its radius.
    #[must_use]
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// How far its hub can go down from the mount.
    #[must_use]
    pub fn travel(&self) -> f32 {
        self.travel
    }

    /// States from the network bypass the builders' validation.
    pub(crate) fn is_valid(&self) -> bool {
        let positive = [self.radius, self.travel, self.hertz];
        let sizes = [self.damping_ratio, self.drive, self.brake, self.grip];
        is_size(self.mount.length())
            && positive.into_iter().all(is_positive)
            && positive.into_iter().chain(sizes).all(is_size)
            && self.steering.abs() <= Self::MAX_STEERING_DEGREES
    }
}

fn is_size(value: f32) -> bool {
    is_not_negative(value) && value <= MAX_VALUE
}

fn set_size(field: &mut f32, what: &str, value: f32) {
    if validate(is_size(value), what, value, "finite and not negative") {
        *field = value;
    }
}

/// A wheel's compression from 0 to 1, and how many times it has turned. The turns never wrap, so
/// they blend and are forecast like any steady number.
pub(crate) struct WheelMotion;

impl Measure for WheelMotion {
    type Linear = f32;
    type Angular = f64;
    const NAMES: [&'static str; 2] = ["compression", "turns"];
    const MEDIUM: [Options; 2] = [Options::NONE.precision(1.0 / 64.0); 2];

    fn fractions(_: &Accurate<Self>, _: &Accurate<Self>, step: Correction) -> [f32; 2] {
        [step.fraction; 2]
    }
}

/// What the last step found. No force is computed from it, so it can be sent coarsely.
#[derive(Predicted, Clone)]
pub(crate) struct WheelState {
    pub motion: Accurate<WheelMotion>,
    pub ground: Approximate<Option<IdentityId>>,
    pub skidding: Approximate<bool>,
}

impl Default for WheelState {
    fn default() -> Self {
        Self {
            motion: Accurate {
                linear: 0.0,
                angular: 0.0,
                accuracy: FloatAccuracy::Medium,
            },
            ground: Approximate(None),
            skidding: Approximate(false),
        }
    }
}
