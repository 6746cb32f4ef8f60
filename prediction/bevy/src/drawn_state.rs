//! An identity's drawn state as a component.

use std::ops::Deref;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use prediction::{PredictedIdentity, Viewed};

use crate::entities::IdentityEntities;
use crate::peer::PredictionPeer;

/// An identity as it is to be drawn, for the types given to [`drawn_state`](crate::PredictionPlugin::drawn_state).
///
/// It derefs to the state, and counts as changed only when a bit of that has.
#[derive(Component, Debug)]
pub struct DrawnState<T: PredictedIdentity>(Viewed<T>);

impl<T: PredictedIdentity> Deref for DrawnState<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub(crate) fn update<T: PredictedIdentity>(
    peer: Res<PredictionPeer>,
    entities: Res<IdentityEntities>,
    mut states: Query<Option<&mut DrawnState<T>>, Allow<Disabled>>,
    mut commands: Commands,
) {
    for drawn in peer.view::<T>() {
        let Some(entity) = entities.get(drawn.id()) else {
            continue;
        };
        match states.get_mut(entity) {
            Ok(Some(mut state)) if !T::same(&state.0, &drawn) => state.0 = drawn,
            Ok(None) => _ = commands.entity(entity).try_insert(DrawnState(drawn)),
            _ => {}
        }
    }
}
