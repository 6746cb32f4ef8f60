//! The settings by which predicted data is blended toward the server's.

/// How a client steers an identity under the `SoftCorrection` policy toward the server's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct SoftCorrection {
    pub(crate) rate: f32,
    pub(crate) velocity_rate: f32,
    pub(crate) snap_distance: f32,
    pub(crate) snap_radians: f32,
}

impl Default for SoftCorrection {
    fn default() -> Self {
        Self {
            rate: 8.0,
            velocity_rate: 8.0,
            snap_distance: 3.0,
            snap_radians: 75f32.to_radians(),
        }
    }
}

impl SoftCorrection {
    /// How fast errors fade, apart from those of velocity. The default is 8 per second.
    pub fn rate(mut self, per_second: f32) -> Self {
        self.rate = per_second;
        self
    }

    /// How fast errors in the velocity of a body or projectile fade. The default is 8 per second.
    #[doc(alias = "softVelocityCorrectionRate")]
    pub fn velocity_rate(mut self, per_second: f32) -> Self {
        self.velocity_rate = per_second;
        self
    }

    /// A pose that is further off than this is corrected at once. The default is 3 m.
    pub fn snap_distance(mut self, metres: f32) -> Self {
        self.snap_distance = metres;
        self
    }

    /// A pose that is turned further than this is corrected at once. The default is 75°.
    pub fn snap_angle(mut self, degrees: f32) -> Self {
        self.snap_radians = degrees.to_radians();
        self
    }
}
