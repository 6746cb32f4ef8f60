//! What a game sees of an identity's entity.

use std::any::TypeId;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use prediction::{IdentityId, PlayerId, PredictedIdentity, Reason};

/// On the entity of each identity in the view.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
pub struct PredictedEntity {
    pub(crate) id: IdentityId,
    pub(crate) type_id: TypeId,
}

impl PredictedEntity {
    /// The identity's id.
    #[must_use]
    pub fn id(&self) -> IdentityId {
        self.id
    }

    /// Whether the identity is of this type.
    #[must_use]
    pub fn is<T: PredictedIdentity>(&self) -> bool {
        self.type_id == TypeId::of::<T>()
    }
}

/// On the entity of an identity that has an owner.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
#[non_exhaustive]
pub struct OwnedBy(pub PlayerId);

/// On the entity of an identity that the local player owns.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
pub struct LocallyOwned;

macro_rules! view_changes {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(EntityEvent, Clone, Copy, Debug)]
        #[non_exhaustive]
        pub struct $name {
            /// The identity's entity.
            pub entity: Entity,
            /// The identity's id.
            pub id: IdentityId,
            /// Why it came or went.
            pub reason: Reason,
            type_id: TypeId,
        }

        impl $name {
            pub(crate) fn new(entity: Entity, identity: PredictedEntity, reason: Reason) -> Self {
                Self { entity, id: identity.id, reason, type_id: identity.type_id }
            }

            /// Whether the identity is of this type.
            #[must_use]
            pub fn is<T: PredictedIdentity>(&self) -> bool {
                self.type_id == TypeId::of::<T>()
            }
        }
    )*};
}

view_changes! {
    /// For observers: an identity has entered the view, and its entity has all of the plugin's components.
    IdentityAppeared;
    /// For observers: an identity has left the view, and its entity is about to be despawned.
    IdentityDisappeared;
}

/// Finds the entity of an identity. [`PredictedEntity::id`] goes the other way.
#[derive(Resource, Debug, Default)]
pub struct IdentityEntities(pub(crate) HashMap<IdentityId, Entity>);

impl IdentityEntities {
    /// There is none if the identity is not in view, or the game has despawned its entity.
    #[must_use]
    pub fn get(&self, id: IdentityId) -> Option<Entity> {
        self.0.get(&id).copied()
    }
}

pub(crate) fn forget(
    removal: On<Remove, PredictedEntity>,
    identities: Query<&PredictedEntity, Allow<Disabled>>,
    mut entities: ResMut<IdentityEntities>,
) {
    // The id may by now be that of another peer's identity.
    if let Ok(identity) = identities.get(removal.entity)
        && entities.get(identity.id) == Some(removal.entity)
    {
        entities.0.remove(&identity.id);
    }
}
