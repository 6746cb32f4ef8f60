//! Reliable messages between a client and the server.

use std::any::{Any, TypeId, type_name};
use std::sync::Arc;

use super::{PredictionManager, Role};
use crate::codec::{Options, Predicted};
use crate::error::Error;
use crate::ids::{IdentityId, PlayerGroup, PlayerId};
use crate::protocol::ClientMessage;
use crate::world::{Audience, RowRef, Signal, ValueType, index_of};

/// The place of a message's type among those that `method` has registered.
fn checked_kind<M: Predicted>(
    types: &[ValueType],
    message: &M,
    method: &'static str,
) -> Result<usize, Error> {
    let kind = index_of(types, message).ok_or_else(|| Error::unregistered::<M>(method))?;
    let checked = message.check(&Options::NONE);
    checked.map_err(|problem| Error::limit(type_name::<M>(), problem))?;
    Ok(kind)
}

fn is_among<T: 'static>(types: &[ValueType]) -> bool {
    types.iter().any(|it| it.type_id == TypeId::of::<T>())
}

fn no_server(method: &'static str) -> Error {
    Error::setting(
        method,
        "needs a live match, and this manager plays a recording",
    )
}

impl PredictionManager {
    /// Sends a message, reliably and in order, to an owned identity on the server, where it arrives
    /// as a signal at the start of a tick. It is not predicted.
    ///
    /// # Errors
    /// If the type is not registered, the local player does not own the identity, the message is beyond the
    /// game's [`ClientLimits`](crate::ClientLimits), 1 MB is already waiting, or the connection is lost.
    #[doc(alias = "ServerRpc")]
    pub fn send<M: Predicted + Signal>(&mut self, id: IdentityId, message: M) -> Result<(), Error> {
        self.check_poison()?;
        let world = &mut self.local.world;
        let kind = checked_kind(&world.rules().messages, &message, "message")?;
        let owner = RowRef::find(&world.tables, id).and_then(|row_ref| row_ref.meta().owner);
        if owner.is_none() || owner != self.local.presenter.player() {
            return Err(Error::NotOwner { id });
        }
        match &mut self.role {
            Role::Client(client) => client.queue(
                world.rules(),
                &ClientMessage::Message(id, kind, Box::new(message)),
            ),
            Role::Server(_) => {
                world.as_server(|world| world.signal(id, message));
                Ok(())
            }
            Role::Playback(_) => Err(no_server("send")),
        }
    }

    /// Sends a player a [`server_message`](crate::Game::server_message), reliably and in order. A host's
    /// own player gets it in the next update.
    ///
    /// # Errors
    /// On a client, and if the type is not registered, the player is not in the game, the message takes
    /// over 256 kB, or 1 MB is already waiting for that player.
    #[doc(alias = "TargetRpc")]
    pub fn send_to<M: Predicted>(&mut self, player: PlayerId, message: M) -> Result<(), Error> {
        self.send_to_audience(Audience::Player(player), message)
    }

    /// [`send_to`](Self::send_to) for every player in the game.
    ///
    /// # Errors
    /// As for `send_to`. If a backlog is full, the error names that player, and the others get the message.
    #[doc(alias = "ObserversRpc")]
    pub fn send_to_all<M: Predicted>(&mut self, message: M) -> Result<(), Error> {
        self.send_to_audience(Audience::Everyone, message)
    }

    /// [`send_to_all`](Self::send_to_all) for those who are in a group now.
    ///
    /// # Errors
    /// As for `send_to_all`.
    pub fn send_to_group<M: Predicted>(
        &mut self,
        group: PlayerGroup,
        message: M,
    ) -> Result<(), Error> {
        self.send_to_audience(Audience::Group(group), message)
    }

    fn send_to_audience<M: Predicted>(
        &mut self,
        audience: Audience,
        message: M,
    ) -> Result<(), Error> {
        let (Role::Server(server), world) = (&mut self.role, &self.local.world) else {
            return Err(Error::NotServer);
        };
        let kind = checked_kind(&world.rules().server_messages, &message, "server_message")?;
        server.send_message(audience, (kind, Arc::new(message)), world)
    }

    /// Sends the server a [`client_message`](crate::Game::client_message) from the local player, reliably
    /// and in order. One that is sent while joining waits until the player is in the game.
    ///
    /// # Errors
    /// On a dedicated server, and if the type is not registered, the message is beyond the game's
    /// [`ClientLimits`](crate::ClientLimits), 1 MB is already waiting, or the connection is lost.
    pub fn send_to_server<M: Predicted>(&mut self, message: M) -> Result<(), Error> {
        let rules = self.local.world.rules();
        let kind = checked_kind(&rules.client_messages, &message, "client_message")?;
        let sent = ClientMessage::ToServer(kind, Box::new(message.duplicate()));
        match &mut self.role {
            Role::Client(client) => client.queue(rules, &sent),
            Role::Server(server) => {
                server.send_from_host(Box::new(message), sent.write_within_limits(rules)?.len())
            }
            Role::Playback(_) => Err(no_server("send_to_server")),
        }
    }

    /// The server's messages of a type that arrived in the last update.
    pub fn messages<M: Predicted>(&self) -> impl Iterator<Item = &M> {
        let rules = self.local.world.rules();
        self.refuse_mix_up::<M>(
            [&rules.server_messages, &rules.client_messages],
            (
                "messages",
                "a client message: read it with `client_messages`",
            ),
        );
        self.require::<M>(&rules.server_messages, "server_message");
        let all = self.stream(|it| &it.server_messages).iter();
        all.filter_map(|it| (&**it as &dyn Any).downcast_ref())
    }

    /// On a server, the players' messages of a type that arrived in the last update, each with its sender.
    /// A client has none, so one loop can serve a host and a client.
    pub fn client_messages<M: Predicted>(&self) -> impl Iterator<Item = (PlayerId, &M)> {
        let rules = self.local.world.rules();
        self.refuse_mix_up::<M>(
            [&rules.client_messages, &rules.server_messages],
            (
                "client_messages",
                "a server message: read it with `messages`",
            ),
        );
        self.require::<M>(&rules.client_messages, "client_message");
        let all = self.stream(|it| &it.client_messages).iter();
        all.filter_map(|(sender, it)| Some((*sender, (&**it as &dyn Any).downcast_ref()?)))
    }

    /// Makes the next update fail if a type only travels the other way. To register it for this way too
    /// would be the wrong mend.
    fn refuse_mix_up<M: 'static>(
        &self,
        [this_way, other_way]: [&[ValueType]; 2],
        (method, mend): (&'static str, &str),
    ) {
        if !is_among::<M>(this_way) && is_among::<M>(other_way) {
            let problem = format!("can't give `{}`, which is {mend}", type_name::<M>());
            (self.local.world.context).fail(Error::setting(method, problem));
        }
    }

    /// Makes the next update fail unless a type is among these.
    pub(super) fn require<T: 'static>(&self, types: &[ValueType], method: &'static str) {
        if !is_among::<T>(types) {
            self.local
                .world
                .context
                .fail(Error::unregistered::<T>(method));
        }
    }

    /// Whether all messages from this peer, and on a server all events, have arrived or lost their
    /// connection. Update until it holds, and then [`disconnect`](Self::disconnect).
    #[must_use]
    pub fn is_flushed(&self) -> bool {
        match &self.role {
            Role::Server(server) => server.is_flushed(&self.local.world),
            Role::Client(client) => client.is_flushed(),
            Role::Playback(_) => true,
        }
    }
}
