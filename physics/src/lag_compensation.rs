//! How the simulation reaches the lag-compensated queries.

use prediction::SimWorld;

#[cfg(feature = "3d")]
use crate::LagCompensation;
#[cfg(feature = "2d")]
use crate::LagCompensation2D;
use crate::filter::Sealed;

/// Gives the simulation its lag-compensated 3D queries.
#[cfg(feature = "3d")]
pub trait SimLagCompensation<'w>: Sealed {
    /// Queries against the colliders as a player saw them.
    ///
    /// # Panics
    /// If the game lacks the `Physics3d` plugin.
    #[track_caller]
    #[doc(alias = "lagCompensation")]
    fn lag_compensation(&self) -> LagCompensation<'w>;
}

#[cfg(feature = "3d")]
impl<'w> SimLagCompensation<'w> for SimWorld<'w> {
    fn lag_compensation(&self) -> LagCompensation<'w> {
        LagCompensation::of(self)
    }
}

/// Gives the simulation its lag-compensated 2D queries.
#[cfg(feature = "2d")]
pub trait SimLagCompensation2D<'w>: Sealed {
    /// Queries against the colliders as a player saw them.
    ///
    /// # Panics
    /// If the game lacks the `Physics2d` plugin.
    #[track_caller]
    fn lag_compensation_2d(&self) -> LagCompensation2D<'w>;
}

#[cfg(feature = "2d")]
impl<'w> SimLagCompensation2D<'w> for SimWorld<'w> {
    fn lag_compensation_2d(&self) -> LagCompensation2D<'w> {
        LagCompensation2D::of(self)
    }
}
