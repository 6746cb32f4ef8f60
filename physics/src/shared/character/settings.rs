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
    /// A bit for each of the [`ScaledSetting`]s that is still the default, in metres.
    defaults: u8,
}

/// The settings that depend on the length unit.
#[derive(Clone, Copy)]
pub(super) enum ScaledSetting {
    StepHeight,
    SnapDistance,
    Skin,
    PushForce,
}

impl ScaledSetting {
    const ALL: [Self; 4] = [
        Self::StepHeight,
        Self::SnapDistance,
        Self::Skin,
        Self::PushForce,
    ];
}

impl Default for CharacterSettings {
    fn default() -> Self {
        Self {
            max_slope: 45.0,
            step_height: 0.3,
            snap_distance: 0.3,
            skin: 0.02,
            push_force: 500.0,
            defaults: (1 << ScaledSetting::ALL.len()) - 1,
        }
    }
}

impl CharacterSettings {
    /// A setting to write, which then counts as given in the game's units.
    pub fn given(&mut self, setting: ScaledSetting) -> &mut f32 {
        self.defaults &= !(1 << setting as u8);
        match setting {
            ScaledSetting::StepHeight => &mut self.step_height,
            ScaledSetting::SnapDistance => &mut self.snap_distance,
            ScaledSetting::Skin => &mut self.skin,
            ScaledSetting::PushForce => &mut self.push_force,
        }
    }

    pub fn has_defaults(&self) -> bool {
        self.defaults != 0
    }

    pub fn scale_defaults(&mut self, metre: f32) {
        for setting in ScaledSetting::ALL {
            if self.defaults & (1 << setting as u8) != 0 {
                *self.given(setting) *= metre;
            }
        }
    }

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
