//! The settings of a character, which seldom change.

use prediction::Predicted;

use crate::validate::{is_not_negative, is_positive};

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
    /// States from the network bypass the setters' validation.
    pub fn is_valid(&self) -> bool {
        let lengths = [self.step_height, self.snap_distance, self.push_force];
        is_valid_slope(self.max_slope)
            && is_positive(self.skin)
            && lengths.into_iter().all(is_not_negative)
    }
}

pub(super) fn is_valid_slope(degrees: f32) -> bool {
    (0.0..=89.0).contains(&degrees)
}
