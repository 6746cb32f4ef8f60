//! The signal that a projectile sends when it hits.

use prediction::{IdentityId, Signal};

use super::super::dim::Vector;

/// A projectile has hit a collider. The projectile's identity gets it, after that tick's flight.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ProjectileHit {
    /// The identity that it hit.
    pub other: IdentityId,
    /// The tag of that identity's collider.
    pub other_tag: u32,
    /// On the collider, in world space.
    pub point: Vector,
    /// Out of the collider, of unit length.
    pub normal: Vector,
    /// The other's velocity at the point less the projectile's, just before the hit.
    pub relative_velocity: Vector,
}

impl Signal for ProjectileHit {}
