//! How a body's mass is spread.

use prediction::Predicted;

use super::super::asset::Assets;
use super::super::collider::ColliderSettings;
use super::dim::rapier::prelude::MassProperties;
use super::dim::{Inertia, UNIT_INERTIA, Vector};
use crate::guard::is_positive;

/// Platforms may round differently. Within this, a client keeps the server's figures.
const TOLERANCE: f32 = 1e-4;

/// The centre of mass and the inertia of one kilogram, in the body's space.
#[derive(Predicted, Clone, Copy, Debug)]
pub(crate) struct Distribution {
    pub center: Vector,
    pub inertia: Inertia,
}

impl Default for Distribution {
    fn default() -> Self {
        Self {
            center: Vector::ZERO,
            inertia: Inertia::about_own_axes(UNIT_INERTIA),
        }
    }
}

impl Distribution {
    /// Spreads the mass evenly through the solid colliders.
    pub fn of<'a>(colliders: impl Iterator<Item = &'a ColliderSettings>, assets: &Assets) -> Self {
        let solids = colliders.filter(|it| it.is_present() && !it.sensor);
        let parts = solids.filter_map(|it| {
            let mass = it.geometry.to_shape(assets)?.mass_properties(1.0);
            is_positive(mass.mass()).then(|| mass.transform_by(&it.offset()))
        });
        let whole = parts
            .reduce(|sum, part| sum + part)
            .map(|mut whole: MassProperties| {
                whole.set_mass(1.0, true);
                Self {
                    center: whole.local_com,
                    inertia: Inertia::of(&whole),
                }
            });
        whole.filter(|it| it.is_sound()).unwrap_or_default()
    }

    pub fn is_sound(self) -> bool {
        self.center.is_finite() && self.inertia.is_sound()
    }

    pub fn is_near(self, other: Self) -> bool {
        self.center.abs_diff_eq(other.center, TOLERANCE)
            && self.inertia.is_near(other.inertia, TOLERANCE)
    }
}
