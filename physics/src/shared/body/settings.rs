//! The settings of a body, which seldom change.

use prediction::Predicted;

use super::super::dim::rapier::prelude::{LockedAxes, MassProperties};
use super::super::dim::{self, Angular, Inertia, Vector};
use super::mass::MassDistribution;
use crate::flags::{AxisLocks, ForceMode};
use crate::validate::{is_not_negative, is_positive};

#[derive(Predicted, Clone, Debug)]
pub(crate) struct BodySettings {
    pub kinematic: bool,
    pub mass: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub gravity_scale: f32,
    pub locks: AxisLocks,
    pub ccd: bool,
    pub sweeps_sensors: bool,
    pub ignores_parent: bool,
    pub can_sleep: bool,
    pub(super) center: Option<Vector>,
    pub(super) inertia: Option<Angular>,
    /// Computed from the colliders.
    pub distribution: MassDistribution,
    /// The length of a tick. Zero until the body is in a world.
    pub delta: f32,
    /// Forces that wait for `delta` and `distribution`.
    pub pending_forces: Vec<AppliedForce>,
}

impl Default for BodySettings {
    fn default() -> Self {
        Self {
            kinematic: false,
            mass: 1.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locks: AxisLocks::NONE,
            ccd: false,
            sweeps_sensors: false,
            ignores_parent: false,
            can_sleep: true,
            center: None,
            inertia: None,
            distribution: MassDistribution::default(),
            delta: 0.0,
            pending_forces: Vec::new(),
        }
    }
}

impl BodySettings {
    pub fn center(&self) -> Vector {
        self.center.unwrap_or(self.distribution.center)
    }

    pub fn inertia(&self) -> Inertia {
        let mut natural = self.distribution.inertia;
        natural.moments *= self.mass;
        self.inertia.map_or(natural, Inertia::about_own_axes)
    }

    pub fn mass_properties(&self) -> MassProperties {
        self.inertia().to_mass_properties(self.center(), self.mass)
    }

    pub fn locked_axes(&self) -> LockedAxes {
        let locked = dim::AXES
            .into_iter()
            .filter(|(lock, _)| self.locks.contains(*lock));
        locked.map(|(_, axis)| axis).collect()
    }

    /// Whether rapier can take these settings. States from the network bypass the setters'
    /// validation.
    pub fn is_valid(&self) -> bool {
        is_positive(self.mass)
            && is_not_negative(self.linear_damping)
            && is_not_negative(self.angular_damping)
            && self.gravity_scale.is_finite()
            && self.center().is_finite()
            && self.inertia().is_valid()
    }
}

/// A force or torque as a value, so that it can wait for the body's spawn.
#[derive(Predicted, Clone, Copy, Debug)]
pub(crate) enum AppliedForce {
    Force(Vector, ForceMode),
    Torque(Angular, ForceMode),
    At {
        force: Vector,
        position: Vector,
        mode: ForceMode,
    },
    Explosion {
        force: f32,
        origin: Vector,
        radius: f32,
        mode: ForceMode,
    },
}
