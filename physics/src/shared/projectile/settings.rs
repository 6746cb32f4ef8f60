//! The settings of a projectile, which seldom change.

use prediction::{IdentityId, PlayerId, Predicted};

use crate::validate::{is_not_negative, is_positive};

/// How many identities a projectile may pass through.
pub(super) const MAX_EXCLUDED: usize = 16;

#[derive(Predicted, Clone, Debug)]
pub(super) struct ProjectileSettings {
    pub radius: f32,
    /// Whether the radius is still the default, in metres.
    pub default_radius: bool,
    pub gravity_scale: f32,
    pub bounce: f32,
    pub friction: f32,
    /// Inverted, so that the usual value is the cheapest to send.
    pub ignored_layers: u32,
    pub sensors: bool,
    #[predicted(max_len = MAX_EXCLUDED)]
    pub excluded: Vec<IdentityId>,
    /// Whose view of the targets it flies in.
    pub shooter: Option<PlayerId>,
    pub sweeps_sensors: bool,
}

impl Default for ProjectileSettings {
    fn default() -> Self {
        Self {
            radius: 0.05,
            default_radius: true,
            gravity_scale: 1.0,
            bounce: 0.0,
            friction: 0.2,
            ignored_layers: 0,
            sensors: false,
            excluded: Vec::new(),
            shooter: None,
            sweeps_sensors: false,
        }
    }
}

impl ProjectileSettings {
    /// States from the network bypass the setters' validation.
    pub fn is_valid(&self) -> bool {
        is_positive(self.radius)
            && self.gravity_scale.is_finite()
            && is_fraction(self.bounce)
            && is_not_negative(self.friction)
    }
}

pub(super) fn is_fraction(value: f32) -> bool {
    (0.0..=1.0).contains(&value)
}
