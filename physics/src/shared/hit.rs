//! The results of queries.

use std::cmp::Ordering;

use prediction::IdentityId;

use super::dim::Vector;

/// Where a cast met a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryHit {
    /// Whose collider it is.
    pub identity: IdentityId,
    /// The collider's tag.
    pub tag: u32,
    /// On the collider, in world space. The ray's origin for a cast that starts inside it.
    pub point: Vector,
    /// Out of the collider. Against the ray for a cast that starts inside it.
    pub normal: Vector,
    /// How far the ray or shape went. Zero for a cast that starts inside the collider.
    pub distance: f32,
}

impl QueryHit {
    /// Nearest first. Ties don't depend on the order of the search, which differs between peers.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        let by_distance = self.distance.total_cmp(&other.distance);
        by_distance.then((self.identity, self.tag).cmp(&(other.identity, other.tag)))
    }
}

/// A collider that a shape overlaps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryOverlap {
    /// Whose collider it is.
    pub identity: IdentityId,
    /// The collider's tag.
    pub tag: u32,
}
