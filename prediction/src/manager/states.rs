//! Reading a manager's simulation as it is, with no blending.

use super::{PredictionManager, Role};
use crate::error::AccessError;
use crate::ids::{IdentityId, Kind, PlayerGroup, PlayerId, Tick};
use crate::world::{PredictedIdentity, PredictedModule, PredictionPolicy, RowRef, first, players};

impl PredictionManager {
    /// The players in the game at the newest tick.
    #[must_use]
    pub fn players(&self) -> Vec<PlayerId> {
        players(&self.local.world.tables)
    }

    /// The groups that a player is in. A client knows only those of its own player.
    #[must_use]
    pub fn groups_of(&self, player: PlayerId) -> &[PlayerGroup] {
        self.local.world.context.groups.of(player)
    }

    /// The ids of the identities of a type at the newest tick, in run order.
    #[must_use]
    pub fn ids<T: PredictedIdentity>(&self) -> Vec<IdentityId> {
        let world = &self.local.world;
        let ids = |kind: Kind| world.tables[kind.index()].roster.sorted_ids();
        world.context.kind_of::<T>().map(ids).unwrap_or_default()
    }

    /// The owner of an identity at the newest tick, if it exists and has one.
    #[must_use]
    pub fn owner_of(&self, id: IdentityId) -> Option<PlayerId> {
        self.entry(id).ok()?.meta().owner
    }

    /// The parent of an identity at the newest tick, if it exists and has one.
    #[must_use]
    pub fn parent_of(&self, id: IdentityId) -> Option<IdentityId> {
        self.entry(id).ok()?.meta().parent
    }

    /// The policy in force for an identity at the newest tick, be it its own or inherited.
    #[must_use]
    pub fn policy_of(&self, id: IdentityId) -> Option<PredictionPolicy> {
        Some(self.entry(id).ok()?.meta().policy)
    }

    /// An identity's state at the newest tick, which on a client is a prediction.
    ///
    /// # Errors
    /// If it is missing, or of another type.
    #[doc(alias = "currentState")]
    pub fn current<T: PredictedIdentity>(&self, id: IdentityId) -> Result<&T, AccessError> {
        self.entry(id)?.state()
    }

    /// An identity's first module of a type, static or dynamic, at the newest tick.
    ///
    /// # Errors
    /// If the identity is missing, or has no such module.
    pub fn module_of<M: PredictedModule>(&self, id: IdentityId) -> Result<&M, AccessError> {
        first(self.entry(id)?.row()).ok_or(AccessError::NoModule)
    }

    /// The newest state of an identity that the server has sent. On a server, the current one.
    ///
    /// # Errors
    /// If it is missing, or of another type.
    #[doc(alias = "verifiedState")]
    pub fn verified<T: PredictedIdentity>(&self, id: IdentityId) -> Result<&T, AccessError> {
        self.newest_verified(id)?.1.state()
    }

    /// The tick of the state that [`verified`](Self::verified) gives. When server frames are split
    /// or lost, it differs between identities.
    #[must_use]
    pub fn verified_tick_of(&self, id: IdentityId) -> Option<u64> {
        self.newest_verified(id)
            .ok()
            .map(|(tick, _)| self.game_tick_after(tick))
    }

    fn newest_verified(&self, id: IdentityId) -> Result<(Tick, RowRef<'_>), AccessError> {
        let Role::Client(client) = &self.role else {
            return Ok((self.local.world.head(), self.entry(id)?));
        };
        let session = client.session();
        let latest = session.and_then(|it| it.verified().latest(id));
        latest.ok_or(AccessError::Missing)
    }

    fn entry(&self, id: IdentityId) -> Result<RowRef<'_>, AccessError> {
        RowRef::find(&self.local.world.tables, id).ok_or(AccessError::Missing)
    }
}
