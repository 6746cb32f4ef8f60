//! The extension traits that give the simulation its 2D queries.

use prediction::SimWorld;

use super::shared::query::PhysicsQueries;
use super::shared::rewind::LagCompensation;
use crate::filter::Sealed;

/// Gives the simulation its 2D queries.
pub trait SimPhysics2D<'w>: Sealed {
    /// Queries against the colliders, each where the last step or rollback left it.
    ///
    /// # Panics
    /// If the game lacks the `Physics2d` plugin.
    #[track_caller]
    fn physics_2d(&self) -> PhysicsQueries<'w>;
}

impl<'w> SimPhysics2D<'w> for SimWorld<'w> {
    fn physics_2d(&self) -> PhysicsQueries<'w> {
        PhysicsQueries::of(self)
    }
}

/// Gives the simulation its lag-compensated 2D queries.
pub trait SimLagCompensation2D<'w>: Sealed {
    /// Queries against the colliders as a player saw them.
    ///
    /// # Panics
    /// If the game lacks the `Physics2d` plugin.
    #[track_caller]
    fn lag_compensation_2d(&self) -> LagCompensation<'w>;
}

impl<'w> SimLagCompensation2D<'w> for SimWorld<'w> {
    fn lag_compensation_2d(&self) -> LagCompensation<'w> {
        LagCompensation::of(self)
    }
}
