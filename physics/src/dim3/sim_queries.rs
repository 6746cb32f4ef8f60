//! The extension traits that give the simulation its 3D queries.

use prediction::SimWorld;

use super::shared::query::PhysicsQueries;
use super::shared::rewind::LagCompensation;
use crate::filter::Sealed;

/// Gives the simulation its 3D queries.
pub trait SimPhysics<'w>: Sealed {
    /// Queries against the colliders, each where the last step or rollback left it.
    ///
    /// # Panics
    /// If the game lacks the `Physics3d` plugin.
    #[track_caller]
    fn physics(&self) -> PhysicsQueries<'w>;
}

impl<'w> SimPhysics<'w> for SimWorld<'w> {
    fn physics(&self) -> PhysicsQueries<'w> {
        PhysicsQueries::of(self)
    }
}

/// Gives the simulation its lag-compensated 3D queries.
pub trait SimLagCompensation<'w>: Sealed {
    /// Queries against the colliders as a player saw them.
    ///
    /// # Panics
    /// If the game lacks the `Physics3d` plugin.
    #[track_caller]
    #[doc(alias = "lagCompensation")]
    fn lag_compensation(&self) -> LagCompensation<'w>;
}

impl<'w> SimLagCompensation<'w> for SimWorld<'w> {
    fn lag_compensation(&self) -> LagCompensation<'w> {
        LagCompensation::of(self)
    }
}
