//! A body's centre of mass and inertia, from its colliders.

use prediction::Predicted;

use super::super::asset::Assets;
use super::super::collider::ColliderSettings;
use super::super::dim::rapier::prelude::MassProperties;
use super::super::dim::{Inertia, UNIT_INERTIA, Vector};
use crate::validate::is_positive;

/// Platforms may round differently. Within this tolerance, a client keeps the server's values.
const TOLERANCE: f32 = 1e-4;

/// The centre of mass and the inertia of one kilogram, in the body's space.
#[derive(Predicted, Clone, Copy, Debug)]
pub(crate) struct MassDistribution {
    pub center: Vector,
    pub inertia: Inertia,
}

impl Default for MassDistribution {
    fn default() -> Self {
        Self {
            center: Vector::ZERO,
            inertia: Inertia::about_own_axes(UNIT_INERTIA),
        }
    }
}

impl MassDistribution {
    /// Spreads the mass evenly through the solid colliders.
    pub fn of<'a>(colliders: impl Iterator<Item = &'a ColliderSettings>, assets: &Assets) -> Self {
        let solids = colliders.filter(|it| it.is_present() && !it.sensor && !it.derived);
        let parts = solids.filter_map(|it| {
            let mass = it.geometry.to_shape(assets)?.mass_properties(1.0);
            is_positive(mass.mass()).then(|| mass.transform_by(&it.offset()))
        });
        let total = parts
            .reduce(|sum, part| sum + part)
            .map(|mut total: MassProperties| {
                total.set_mass(1.0, true);
                Self {
                    center: total.local_com,
                    inertia: Inertia::of(&total),
                }
            });
        total.filter(|it| it.is_valid()).unwrap_or_default()
    }

    pub fn is_valid(self) -> bool {
        self.center.is_finite() && self.inertia.is_valid()
    }

    pub fn is_near(self, other: Self) -> bool {
        self.center.abs_diff_eq(other.center, TOLERANCE)
            && self.inertia.is_near(other.inertia, TOLERANCE)
    }
}
