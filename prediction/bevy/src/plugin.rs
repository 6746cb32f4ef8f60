//! Puts the systems in order.

use std::any::TypeId;

use bevy_app::{App, Plugin, PreUpdate, Update};
use bevy_ecs::prelude::*;
use bevy_state::app::{AppExtStates, StatesPlugin};
use prediction::{Predicted, PredictedIdentity};

use crate::connection::{self, ConnectionState};
use crate::entities::{self, IdentityEntities};
use crate::messages::{
    self, CancelledEvent, ClientMessage, Forwarded, Mailbox, PredictedEvent, ServerMessage,
    VerifiedEvent,
};
use crate::mirror::{self, Mirror};
use crate::peer::{self, PredictionPeer};
use crate::{diagnostics, drawn_state};

/// The steps of a render frame, in this order, in Bevy's `Update` schedule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PredictionSystems {
    /// For the game's systems that set inputs. They run only while there is a [`PredictionPeer`].
    Input,
    /// The plugin's own: it updates the peer, writes the messages, and brings the entities up to date.
    Update,
    /// For the game's systems that read those, such as a camera's. They run only while there is a peer.
    Draw,
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct DrawnStates;

/// Runs the [`PredictionPeer`], whenever there is one. Add it after `DefaultPlugins` or `MinimalPlugins`.
///
/// Each type that is named here must be registered with the `Game` too, or the peer's updates fail.
#[derive(Debug, Default)]
#[must_use]
pub struct PredictionPlugin {
    additions: Vec<(TypeId, Addition)>,
}

type Addition = fn(&mut App);

impl PredictionPlugin {
    /// Gives the entities of this type a [`DrawnState`](crate::DrawnState).
    pub fn drawn_state<T: PredictedIdentity>(self) -> Self {
        self.add::<drawn_state::DrawnState<T>>(|app| {
            let update = drawn_state::update::<T>.run_if(resource_exists::<PredictionPeer>);
            app.add_systems(Update, update.in_set(DrawnStates));
        })
    }

    /// Writes the events of this type as [`PredictedEvent`], [`VerifiedEvent`] and [`CancelledEvent`].
    pub fn event<E: Predicted>(self) -> Self {
        self.forward::<PredictedEvent<E>>()
            .forward::<VerifiedEvent<E>>()
            .forward::<CancelledEvent<E>>()
    }

    /// Writes the server's messages of this type as [`ServerMessage`].
    pub fn server_message<M: Predicted>(self) -> Self {
        self.forward::<ServerMessage<M>>()
    }

    /// Writes the players' messages of this type as [`ClientMessage`].
    pub fn client_message<M: Predicted>(self) -> Self {
        self.forward::<ClientMessage<M>>()
    }

    fn forward<M: Forwarded>(self) -> Self {
        self.add::<M>(messages::forward::<M>)
    }

    fn add<Key: 'static>(mut self, add: Addition) -> Self {
        let key = TypeId::of::<Key>();
        if self.additions.iter().all(|it| it.0 != key) {
            self.additions.push((key, add));
        }
        self
    }
}

impl Plugin for PredictionPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<StatesPlugin>() {
            app.add_plugins(StatesPlugin);
        }
        let has_peer = resource_exists::<PredictionPeer>;
        let sets = (
            PredictionSystems::Input.run_if(has_peer),
            PredictionSystems::Update,
            PredictionSystems::Draw.run_if(has_peer),
        );
        let systems = (
            (peer::update, diagnostics::measure)
                .chain()
                .run_if(has_peer),
            (messages::deliver, mirror::spawn_and_despawn),
            mirror::announce,
            mirror::place,
        );
        let states = (DrawnStates.in_set(PredictionSystems::Update))
            .after(mirror::spawn_and_despawn)
            .before(mirror::announce);
        app.init_state::<ConnectionState>()
            .init_resource::<IdentityEntities>()
            .init_resource::<Mailbox>()
            .init_resource::<Mirror>()
            .add_observer(entities::forget)
            .configure_sets(Update, (sets.chain(), states))
            .add_systems(PreUpdate, connection::follow)
            .add_systems(Update, systems.chain().in_set(PredictionSystems::Update));
        diagnostics::register(app);
        self.additions.iter().for_each(|(_, add)| add(app));
    }
}
