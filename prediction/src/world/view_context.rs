//! The context of a view hook.

use super::drawn::Drawn;
use super::resources::Resources;
use crate::ids::{IdentityId, ModuleId, PlayerId};

/// Why a view hook runs, or why an identity appeared or disappeared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It was spawned or added.
    Spawned,
    /// It was there before, but this client has just joined, or it was hidden.
    Shown,
    /// It was despawned or disposed.
    Disposed,
    /// The server hides it from this player.
    Hidden,
    /// The server did not do what was predicted: a spawn vanishes, or a despawn is undone.
    RolledBack,
    /// This peer has left the game.
    Disconnected,
    /// A render frame is drawn: the reason in `update_view`.
    Frame,
}

/// What a view hook can reach. It can change view resources, and nothing of the simulation.
pub struct View<'w> {
    pub(crate) resources: &'w mut Resources,
    pub(crate) drawn: Drawn<'w>,
    pub(crate) id: IdentityId,
    pub(crate) owner: Option<PlayerId>,
    pub(crate) player: Option<PlayerId>,
    pub(crate) module: Option<ModuleId>,
    pub(crate) reason: Reason,
    pub(crate) delta: f32,
}

impl<'w> View<'w> {
    #[doc(hidden)]
    #[must_use]
    pub fn __drawn(&self) -> Drawn<'w> {
        self.drawn
    }

    /// The identity that the hook belongs to.
    #[must_use]
    pub fn id(&self) -> IdentityId {
        self.id
    }

    /// The dynamic module that the hook belongs to, if any.
    #[must_use]
    pub fn module_id(&self) -> Option<ModuleId> {
        self.module
    }

    /// The identity's owner.
    #[must_use]
    pub fn owner(&self) -> Option<PlayerId> {
        self.owner
    }

    /// Whether the local player owns the identity.
    #[must_use]
    #[doc(alias = "isOwner")]
    pub fn is_owner(&self) -> bool {
        self.owner.is_some() && self.owner == self.player
    }

    /// Why the hook runs.
    #[must_use]
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// The length of this render frame in seconds.
    #[must_use]
    pub fn delta(&self) -> f32 {
        self.delta
    }

    /// A value given to [`Game::view_resource`](crate::Game::view_resource).
    ///
    /// # Panics
    /// If the game has none of that type.
    #[must_use]
    #[track_caller]
    pub fn resource<R: Send + Sync + 'static>(&self) -> &R {
        self.resources.get("view_resource")
    }

    /// [`resource`](Self::resource), to change.
    ///
    /// # Panics
    /// If the game has none of that type.
    #[must_use]
    #[track_caller]
    pub fn resource_mut<R: Send + Sync + 'static>(&mut self) -> &mut R {
        self.resources.get_mut("view_resource")
    }
}
