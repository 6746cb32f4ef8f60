//! From where a player looks.

use glam::Vec3;

use crate::ids::IdentityId;

/// From where a player looks, for [`visible_within`](crate::Game::visible_within).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Viewpoint {
    /// From what the player owns.
    #[default]
    Owned,
    /// From an identity with a transform, whoever owns it. Once that is gone, from what the player owns.
    Identity(IdentityId),
    /// From a fixed place.
    Place(Vec3),
}

pub(crate) use saved::Viewpoint as SavedViewpoint;

/// A twin keeps `Predicted` off the public type. Saves know it by its name.
mod saved {
    use prediction_derive::Predicted;

    use super::{IdentityId, Vec3, Viewpoint as Public};

    #[derive(Predicted, Clone, Copy)]
    pub(crate) enum Viewpoint {
        Owned,
        Identity(IdentityId),
        Place(Vec3),
    }

    impl Viewpoint {
        pub fn new(viewpoint: Public) -> Self {
            match viewpoint {
                Public::Owned => Self::Owned,
                Public::Identity(id) => Self::Identity(id),
                Public::Place(place) => Self::Place(place),
            }
        }

        /// `None` for a place that is not finite.
        pub fn checked(self) -> Option<Public> {
            match self {
                Self::Owned => Some(Public::Owned),
                Self::Identity(id) => Some(Public::Identity(id)),
                Self::Place(place) => place.is_finite().then_some(Public::Place(place)),
            }
        }
    }
}
