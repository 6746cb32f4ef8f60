//! The vehicle module: its state, its controls, and its wheels' poses.

mod solver;
mod wheel;

use std::f32::consts::TAU;
use std::fmt;

use prediction::math::{Quat, Vec2, Vec3};
use prediction::{IdentityId, Pose, Predicted, predicted};

use super::body::PredictedRigidbody;
use super::dim::{self, Vector};
use crate::field_wrappers::Interned;
use crate::validate::{is_positive, validate};
pub(crate) use solver::{SolverBody, Tyre, WheelContact, solve_wheels};
pub use wheel::VehicleWheel;
use wheel::WheelState;

const MAX_WHEELS: usize = 16;
/// The controls are multiples of this. A client then holds the very value that it is sent.
const CONTROL_STEP: f32 = 1.0 / 256.0;
const IS_2D: bool = Vector::AXES.len() == 2;
const FORWARD: Vec3 = if IS_2D { Vec3::X } else { Vec3::NEG_Z };
/// A wheel that rolls forward turns about this.
const AXLE: Vec3 = if IS_2D { Vec3::NEG_Z } else { Vec3::NEG_X };

#[derive(Predicted, Clone, Debug)]
pub(crate) struct VehicleSettings {
    #[predicted(max_len = MAX_WHEELS)]
    pub wheels: Vec<VehicleWheel>,
    pub top_speed: Option<f32>,
    pub ground_layers: u32,
}

/// A body on wheels that are rays. It holds its identity's body, so the identity needs only
/// colliders for the chassis. Up is the body's y. Forward is its negative z in 3D, and its x in 2D.
///
/// The controls stay as you set them, and act in each physics step. A value that is not finite or
/// is out of range is refused with a logged error.
///
/// In 3D:
///
/// ```
/// # #[cfg(feature = "3d")] {
/// # use prediction::math::Vec3;
/// # use prediction_physics::prelude::*;
/// let mut car = PredictedVehicle::new(PredictedRigidbody::dynamic().with_mass(1200.0));
/// for x in [-0.8, 0.8] {
///     let wheel = |z| VehicleWheel::new(Vec3::new(x, -0.1, z), 0.35, 0.3);
///     car = car.with_wheel(wheel(-1.3).with_steering(30.0)).with_wheel(wheel(1.3).with_drive(2500.0));
/// }
/// car.set_throttle(1.0);
/// # }
/// ```
#[predicted]
#[derive(Clone)]
pub struct PredictedVehicle {
    #[module]
    body: PredictedRigidbody,
    #[predicted(precision = CONTROL_STEP)]
    throttle: f32,
    #[predicted(precision = CONTROL_STEP)]
    brake: f32,
    #[predicted(precision = CONTROL_STEP)]
    pub(crate) steering: f32,
    #[predicted(max_len = MAX_WHEELS)]
    pub(crate) wheel_states: Vec<WheelState>,
    pub(crate) settings: Interned<VehicleSettings>,
}

impl PredictedVehicle {
    /// A vehicle with no wheels yet.
    #[must_use]
    pub fn new(body: PredictedRigidbody) -> Self {
        Self {
            body,
            throttle: 0.0,
            brake: 0.0,
            steering: 0.0,
            wheel_states: Vec::new(),
            settings: Interned::new(VehicleSettings {
                wheels: Vec::new(),
                top_speed: None,
                ground_layers: u32::MAX,
            }),
        }
    }

    /// Adds a wheel, up to 16. They are numbered from 0 in this order.
    #[must_use]
    pub fn with_wheel(mut self, wheel: VehicleWheel) -> Self {
        let room = self.wheels().len() < MAX_WHEELS;
        if validate(room, "wheel", wheel, "one of the first 16") && validate_wheel(wheel) {
            self.settings.edit().wheels.push(wheel);
            self.wheel_states.push(WheelState::default());
        }
        self
    }

    /// Makes the drive fade out as it nears a speed over the ground. By default only the body's
    /// damping limits it.
    #[must_use]
    pub fn with_top_speed(mut self, speed: f32) -> Self {
        self.set_top_speed(Some(speed));
        self
    }

    /// Sets the layers that its wheels stand on, by default all.
    #[must_use]
    pub fn with_ground_layers(mut self, mask: u32) -> Self {
        self.settings.edit().ground_layers = mask;
        self
    }

    /// The identity's body.
    #[must_use]
    pub fn body(&self) -> &PredictedRigidbody {
        &self.body
    }

    /// The identity's body, to change.
    pub fn body_mut(&mut self) -> &mut PredictedRigidbody {
        &mut self.body
    }

    /// How its wheels are built.
    pub fn wheels(&self) -> &[VehicleWheel] {
        &self.settings.wheels
    }

    /// Rebuilds a wheel, as for a handbrake, a boost or a flat tyre.
    pub fn set_wheel(&mut self, index: usize, wheel: VehicleWheel) {
        let old = self.wheels().get(index).copied();
        if validate(old.is_some(), "wheel", index, "one of the vehicle's")
            && validate_wheel(wheel)
            && old != Some(wheel)
        {
            self.settings.edit().wheels[index] = wheel;
            self.body.wake_up();
        }
    }

    /// See [`with_top_speed`](Self::with_top_speed).
    #[must_use]
    pub fn top_speed(&self) -> Option<f32> {
        self.settings.top_speed
    }

    /// See [`with_top_speed`](Self::with_top_speed). `None` removes it.
    pub fn set_top_speed(&mut self, speed: impl Into<Option<f32>>) {
        let speed = speed.into();
        let valid = speed.is_none_or(is_positive);
        if validate(valid, "top speed", speed, "finite and above zero")
            && speed != self.settings.top_speed
        {
            self.settings.edit().top_speed = speed;
        }
    }

    /// From -1, backward, to 1.
    #[must_use]
    pub fn throttle(&self) -> f32 {
        self.throttle
    }

    /// From 0 to 1.
    #[must_use]
    pub fn brake(&self) -> f32 {
        self.brake
    }

    /// Sets the throttle, from -1, backward, to 1. Any but zero keeps the body awake.
    pub fn set_throttle(&mut self, throttle: f32) {
        self.throttle = Self::control("throttle", throttle, -1.0).unwrap_or(self.throttle);
    }

    /// Sets the brakes, from 0 to 1. Easing them wakes the body.
    pub fn set_brake(&mut self, brake: f32) {
        let brake = Self::control("brake", brake, 0.0).unwrap_or(self.brake);
        if brake < std::mem::replace(&mut self.brake, brake) {
            self.body.wake_up();
        }
    }

    pub(crate) fn control(what: &str, value: f32, least: f32) -> Option<f32> {
        let rule = if least < 0.0 {
            "from -1 to 1"
        } else {
            "from 0 to 1"
        };
        let valid = validate((least..=1.0).contains(&value), what, value, rule);
        // Adding zero turns a negative zero into the one that is sent.
        valid.then(|| (value / CONTROL_STEP).round() * CONTROL_STEP + 0.0)
    }

    /// How fast it goes the way that it faces. Negative in reverse.
    #[must_use]
    pub fn forward_speed(&self) -> f32 {
        let forward = self.body.transform().rotation() * FORWARD;
        self.body.velocity().dot(dim::from_vec3(forward))
    }

    /// Where each wheel's hub is and how the wheel is turned, in the space of the body's pose: the
    /// world. Read it from the view to draw them.
    pub fn wheel_poses(&self) -> impl Iterator<Item = Pose> {
        let body = self.body.transform().pose();
        let wheels = self.wheels().iter().zip(&self.wheel_states);
        wheels.map(move |(wheel, state)| {
            let drop = wheel.travel * (1.0 - state.motion.linear);
            let hub = dim::to_vec3(wheel.mount - Vector::Y * drop, Vec3::ZERO);
            let spin = Quat::from_axis_angle(AXLE, state.motion.angular.fract() as f32 * TAU);
            let steer = Quat::from_rotation_y(-self.heading(wheel).to_angle());
            body * Pose::new(hub, steer * spin)
        })
    }

    /// What a wheel stood on in the last step.
    #[must_use]
    #[doc(alias = "GetGroundHit")]
    pub fn wheel_ground(&self, index: usize) -> Option<IdentityId> {
        self.wheel_states.get(index)?.ground.0
    }

    /// Whether the last step asked more of a wheel than its grip.
    #[must_use]
    pub fn is_wheel_skidding(&self, index: usize) -> bool {
        self.wheel_states.get(index).is_some_and(|it| it.skidding.0)
    }

    /// Whether any wheel stood on something in the last step.
    #[must_use]
    pub fn is_grounded(&self) -> bool {
        self.wheel_states.iter().any(|it| it.ground.0.is_some())
    }

    /// States from the network bypass the setters' validation.
    pub(crate) fn is_valid(&self) -> bool {
        let controls = [self.throttle, self.brake, self.steering];
        controls.iter().all(|it| it.abs() <= 1.0)
            && self.brake >= 0.0
            && self.wheels().len() == self.wheel_states.len()
            && self.wheels().iter().all(VehicleWheel::is_valid)
            && self.settings.top_speed.is_none_or(is_positive)
    }

    /// The way that a wheel rolls, in the body's space.
    pub(crate) fn rolling_direction(&self, wheel: &VehicleWheel) -> Vector {
        let heading = self.heading(wheel);
        dim::from_vec3(FORWARD * heading.x + Vec3::X * heading.y)
    }

    /// The cosine and sine of a wheel's angle to the right. The inner wheel turns further than the
    /// outer, so that both circle one point and neither scrubs.
    fn heading(&self, wheel: &VehicleWheel) -> Vec2 {
        if IS_2D || wheel.steering * self.steering == 0.0 {
            return Vec2::X;
        }
        let ahead = |it: &VehicleWheel| it.mount.dot(dim::from_vec3(FORWARD));
        let straight = self.wheels().iter().filter(|it| it.steering == 0.0);
        let (sum, count) = straight.fold((0.0, 0.0), |(sum, n), it| (sum + ahead(it), n + 1.0));
        let base = ahead(wheel) - sum / f32::max(count, 1.0);
        let middle = Vec2::from_angle((wheel.steering * self.steering).to_radians());
        let corrected = Vec2::new(middle.x - middle.y * wheel.mount.x / base, middle.y);
        corrected.with_x(corrected.x.max(0.0)).normalize_or(middle)
    }
}

fn validate_wheel(wheel: VehicleWheel) -> bool {
    let rule = "at a finite mount, with a finite radius and travel above zero";
    validate(wheel.is_valid(), "wheel", wheel, rule)
}

impl fmt::Debug for PredictedVehicle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PredictedVehicle")
            .field("body", &self.body)
            .field("throttle", &self.throttle)
            .field("brake", &self.brake)
            .field("steering", &self.steering)
            .field("settings", &*self.settings)
            .finish_non_exhaustive()
    }
}
