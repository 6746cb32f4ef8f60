//! Events and messages as Bevy's messages.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_app::App;
use bevy_ecs::prelude::*;
use prediction::{PlayerId, Predicted, PredictionManager};

macro_rules! wrappers {
    ($($(#[$doc:meta])* $name:ident from $stream:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Message, Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name<T: Predicted>(pub T);

        impl<T: Predicted> Deref for $name<T> {
            type Target = T;

            fn deref(&self) -> &T {
                &self.0
            }
        }

        impl<T: Predicted> Forwarded for $name<T> {
            fn read(manager: &PredictionManager) -> impl Iterator<Item = Self> {
                manager.$stream::<T>().map(|it| Self(it.duplicate()))
            }
        }
    )*};
}

wrappers! {
    /// An event as early as possible: when predicted, or else when verified. For sounds and particles.
    PredictedEvent from events;
    /// An event that the server has had. For what can't be taken back.
    VerifiedEvent from verified_events;
    /// A predicted event that turned out not to have happened.
    CancelledEvent from cancelled_events;
    /// A message from the server to this player.
    ServerMessage from messages;
}

/// On a server or a host, a message from a player.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientMessage<T: Predicted> {
    /// Who sent it.
    pub sender: PlayerId,
    /// What they sent.
    pub message: T,
}

impl<T: Predicted> Forwarded for ClientMessage<T> {
    fn read(manager: &PredictionManager) -> impl Iterator<Item = Self> {
        let all = manager.client_messages::<T>();
        all.map(|(sender, message)| Self {
            sender,
            message: message.duplicate(),
        })
    }
}

pub(crate) trait Forwarded: Message + Sized {
    fn read(manager: &PredictionManager) -> impl Iterator<Item = Self>;
}

/// Holds messages until the world can take them. The peer has a clone, since it may end outside our systems.
#[derive(Resource, Clone, Default)]
pub(crate) struct Mailbox(Arc<Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    streams: Vec<fn(&PredictionManager) -> Option<Batch>>,
    waiting: Vec<Batch>,
}

type Batch = Box<dyn FnOnce(&mut World) + Send>;

impl Mailbox {
    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes what the manager's last update or `disconnect` gave.
    pub fn collect(&self, manager: &PredictionManager) {
        let Contents { streams, waiting } = &mut *self.contents();
        waiting.extend(streams.iter().filter_map(|read| read(manager)));
    }
}

pub(crate) fn forward<M: Forwarded>(app: &mut App) {
    app.add_message::<M>();
    let mailbox = app.world().resource::<Mailbox>();
    mailbox.contents().streams.push(|manager| {
        let messages: Vec<_> = M::read(manager).collect();
        if messages.is_empty() {
            return None;
        }
        Some(Box::new(|world| _ = world.write_message_batch(messages)))
    });
}

pub(crate) fn deliver(mailbox: Res<Mailbox>, mut commands: Commands) {
    for batch in mailbox.contents().waiting.drain(..) {
        commands.queue(batch);
    }
}
