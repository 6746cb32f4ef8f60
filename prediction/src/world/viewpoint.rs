//! From where a player looks.

use glam::Vec3;
use prediction_derive::Predicted;

use crate::ids::IdentityId;

/// From where a player looks, for [`visible_within`](crate::Game::visible_within).
///
/// ```
/// # use prediction::prelude::*;
/// fn spectate(world: &ServerWorld, player: PlayerId, team_mate: IdentityId) {
///     world.set_viewpoint(player, prediction::Viewpoint::Identity(team_mate));
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Viewpoint {
    /// From what the player owns.
    #[default]
    Owned,
    /// From an identity with a transform, whoever owns it. Once that is gone, from what the player owns.
    Identity(IdentityId),
    /// From a fixed position.
    Position(Vec3),
}

/// A twin for saves, which keeps `Predicted` off the public type.
#[derive(Predicted, Clone, Copy)]
pub(crate) enum SavedViewpoint {
    Owned,
    Identity(IdentityId),
    Place(Vec3),
}

impl SavedViewpoint {
    pub fn new(viewpoint: Viewpoint) -> Self {
        match viewpoint {
            Viewpoint::Owned => Self::Owned,
            Viewpoint::Identity(id) => Self::Identity(id),
            Viewpoint::Position(place) => Self::Place(place),
        }
    }

    /// `None` for a place that is not finite.
    pub fn checked(self) -> Option<Viewpoint> {
        match self {
            Self::Owned => Some(Viewpoint::Owned),
            Self::Identity(id) => Some(Viewpoint::Identity(id)),
            Self::Place(place) => place.is_finite().then_some(Viewpoint::Position(place)),
        }
    }
}
