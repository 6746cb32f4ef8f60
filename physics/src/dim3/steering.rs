//! Steering, which a vehicle seen from the side has no use for.

use super::shared::vehicle::{PredictedVehicle, VehicleWheel};
use crate::validate::validate;

impl VehicleWheel {
    /// Sets how far it turns at full steering, by default 0 and at most 80 degrees. A negative angle
    /// turns it the other way, as at the rear.
    #[doc(alias = "steerAngle")]
    pub fn with_steering(mut self, degrees: f32) -> Self {
        let valid = degrees.abs() <= Self::MAX_STEERING_DEGREES;
        if validate(valid, "steering", degrees, "from -80 to 80 degrees") {
            self.steering = degrees;
        }
        self
    }
}

impl PredictedVehicle {
    /// From -1, left, to 1, right.
    #[must_use]
    pub fn steering(&self) -> f32 {
        self.steering
    }

    /// Sets the steering, from -1, left, to 1, right.
    pub fn set_steering(&mut self, steering: f32) {
        self.steering = Self::control("steering", steering, -1.0).unwrap_or(self.steering);
    }
}
