//! The builders, getters and setters of a character's settings.

use super::PredictedCharacter;
use super::settings::{ScaledSetting, is_valid_slope};
use crate::validate::{validate, validate_not_negative, validate_positive};

impl PredictedCharacter {
    /// Sets the steepest slope that it climbs and stands on, from 0 to 89 degrees. The default is 45.
    #[doc(alias = "slopeLimit")]
    #[must_use]
    pub fn with_max_slope(mut self, degrees: f32) -> Self {
        self.set_max_slope(degrees);
        self
    }

    /// Sets the highest step that it walks up, by default 0.3 m. Zero turns stepping off.
    #[doc(alias = "stepOffset")]
    #[must_use]
    pub fn with_step_height(mut self, metres: f32) -> Self {
        self.set_step_height(metres);
        self
    }

    /// Sets how far a move follows ground that falls away, by default 0.3 m. Zero turns that off.
    #[must_use]
    pub fn with_snap_distance(mut self, metres: f32) -> Self {
        self.set_snap_distance(metres);
        self
    }

    /// Sets the gap that it keeps to other colliders, by default 0.02 m. It must be above zero.
    #[must_use]
    pub fn with_skin_width(mut self, metres: f32) -> Self {
        self.set_skin_width(metres);
        self
    }

    /// Sets the most force with which it pushes a dynamic body, by default 500 N. Zero turns that off.
    #[must_use]
    pub fn with_push_force(mut self, newtons: f32) -> Self {
        self.set_push_force(newtons);
        self
    }

    /// The steepest slope that it climbs and stands on, in degrees.
    #[must_use]
    pub fn max_slope(&self) -> f32 {
        self.settings.max_slope
    }

    /// The highest step that it walks up.
    #[must_use]
    pub fn step_height(&self) -> f32 {
        self.settings.step_height
    }

    /// How far a move follows ground that falls away.
    #[must_use]
    pub fn snap_distance(&self) -> f32 {
        self.settings.snap_distance
    }

    /// The gap that it keeps to other colliders.
    #[must_use]
    pub fn skin_width(&self) -> f32 {
        self.settings.skin
    }

    /// The most force with which it pushes a dynamic body.
    #[must_use]
    pub fn push_force(&self) -> f32 {
        self.settings.push_force
    }

    /// See [`with_max_slope`](Self::with_max_slope).
    pub fn set_max_slope(&mut self, degrees: f32) {
        if validate(
            is_valid_slope(degrees),
            "slope",
            degrees,
            "from 0 to 89 degrees",
        ) {
            self.settings.edit().max_slope = degrees;
        }
    }

    /// See [`with_step_height`](Self::with_step_height).
    pub fn set_step_height(&mut self, metres: f32) {
        if validate_not_negative("step height", metres) {
            *self.settings.edit().given(ScaledSetting::StepHeight) = metres;
        }
    }

    /// See [`with_snap_distance`](Self::with_snap_distance).
    pub fn set_snap_distance(&mut self, metres: f32) {
        if validate_not_negative("snap distance", metres) {
            *self.settings.edit().given(ScaledSetting::SnapDistance) = metres;
        }
    }

    /// See [`with_skin_width`](Self::with_skin_width).
    pub fn set_skin_width(&mut self, metres: f32) {
        if validate_positive("skin width", metres) {
            *self.settings.edit().given(ScaledSetting::Skin) = metres;
        }
    }

    /// See [`with_push_force`](Self::with_push_force).
    pub fn set_push_force(&mut self, newtons: f32) {
        if validate_not_negative("push force", newtons) {
            *self.settings.edit().given(ScaledSetting::PushForce) = newtons;
        }
    }
}
