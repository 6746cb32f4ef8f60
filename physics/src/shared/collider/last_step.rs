//! How the last step left an identity that hooks have changed since.
//!
//! Queries see that until the next step. It is part of the state, since a replay has nothing else to
//! start from.

use prediction::__private::Accurate;
use prediction::{IdentityId, Pose, Predicted};

use super::settings::ColliderSettings;
use crate::field_wrappers::Interned;

#[derive(Predicted, Clone)]
pub(crate) enum LastStep {
    /// It had no body and no collider yet.
    Absent,
    Present(Placement),
}

#[derive(Predicted, Clone)]
pub(crate) struct Placement {
    /// The identity whose body its colliders were part of, if that was another.
    pub parent_body: Option<IdentityId>,
    /// Within that body, or else in the world.
    pub pose: Accurate<Pose>,
    pub resets: u8,
    /// Whether its body has since got another parent, or another pose relative to it.
    pub relinked: bool,
    /// None if they are still the same.
    pub colliders: Option<Vec<Interned<ColliderSettings>>>,
}

impl Placement {
    pub fn pose(&self) -> Pose {
        Pose::new(self.pose.linear, self.pose.angular)
    }
}

impl std::fmt::Debug for LastStep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Absent => f.write_str("Absent"),
            Self::Present(placement) => placement.pose().fmt(f),
        }
    }
}
