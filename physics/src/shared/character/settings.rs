//! What seldom changes on a character.

use prediction::Predicted;

use super::PredictedCharacter;
use crate::guard::{accept, is_not_negative, is_positive, not_negative, positive};

#[derive(Predicted, Clone, Debug)]
pub(super) struct CharacterSettings {
    pub max_slope: f32,
    pub step_height: f32,
    pub snap_distance: f32,
    pub skin: f32,
    pub push_force: f32,
}

impl Default for CharacterSettings {
    fn default() -> Self {
        Self {
            max_slope: 45.0,
            step_height: 0.3,
            snap_distance: 0.3,
            skin: 0.02,
            push_force: 500.0,
        }
    }
}

impl CharacterSettings {
    /// States from the network have passed no setter.
    pub fn is_sound(&self) -> bool {
        let lengths = [self.step_height, self.snap_distance, self.push_force];
        is_slope(self.max_slope)
            && is_positive(self.skin)
            && lengths.into_iter().all(is_not_negative)
    }
}

fn is_slope(degrees: f32) -> bool {
    (0.0..=89.0).contains(&degrees)
}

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
        if accept(is_slope(degrees), "slope", degrees, "from 0 to 89 degrees") {
            self.settings.edit().max_slope = degrees;
        }
    }

    /// See [`with_step_height`](Self::with_step_height).
    pub fn set_step_height(&mut self, metres: f32) {
        if not_negative("step height", metres) {
            self.settings.edit().step_height = metres;
        }
    }

    /// See [`with_snap_distance`](Self::with_snap_distance).
    pub fn set_snap_distance(&mut self, metres: f32) {
        if not_negative("snap distance", metres) {
            self.settings.edit().snap_distance = metres;
        }
    }

    /// See [`with_skin_width`](Self::with_skin_width).
    pub fn set_skin_width(&mut self, metres: f32) {
        if positive("skin width", metres) {
            self.settings.edit().skin = metres;
        }
    }

    /// See [`with_push_force`](Self::with_push_force).
    pub fn set_push_force(&mut self, newtons: f32) {
        if not_negative("push force", newtons) {
            self.settings.edit().push_force = newtons;
        }
    }
}
