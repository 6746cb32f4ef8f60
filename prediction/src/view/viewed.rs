//! What the manager's view yields.

use std::any::TypeId;
use std::ops::Deref;

use crate::ids::{IdentityId, PlayerId};
use crate::world::{PredictedIdentity, Reason};

/// An identity or module as it is to be drawn. It derefs to the interpolated state.
#[derive(Clone, Debug)]
pub struct Viewed<T> {
    pub(super) state: T,
    pub(super) id: IdentityId,
    pub(super) owner: Option<PlayerId>,
    pub(super) player: Option<PlayerId>,
}

impl<T> Viewed<T> {
    /// The identity's id. For a module, that of its identity.
    #[must_use]
    pub fn id(&self) -> IdentityId {
        self.id
    }

    /// The identity's owner.
    #[must_use]
    pub fn owner(&self) -> Option<PlayerId> {
        self.owner
    }

    /// Whether the local player owns the identity.
    #[must_use]
    pub fn is_owner(&self) -> bool {
        self.owner.is_some() && self.owner == self.player
    }
}

impl<T> Deref for Viewed<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.state
    }
}

/// An identity that has entered or left the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ViewChange {
    pub(super) id: IdentityId,
    pub(super) reason: Reason,
    pub(super) type_id: TypeId,
}

impl ViewChange {
    /// The identity's id.
    #[must_use]
    pub fn id(&self) -> IdentityId {
        self.id
    }

    /// Why it came or went.
    #[must_use]
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// Whether it is of this type.
    #[must_use]
    pub fn is<T: PredictedIdentity>(&self) -> bool {
        self.type_id == TypeId::of::<T>()
    }
}
