//! One peer's whole predicted world.

mod diagnostics;
mod show;
mod states;

use std::any::type_name;
use std::time::Duration;

use crate::client::Client;
use crate::codec::Options;
use crate::game::{Callbacks, Checked, index_of};
use crate::protocol::Up;
use crate::server::Server;
use crate::transport::Transport;
use crate::view::{Presenter, Timelines};
use crate::world::{Entry, World};
use crate::{
    DisconnectReason, Error, Game, IdentityId, Input, JoinRequest, Predicted, ServerWorld, Signal,
    Stats,
};

/// What every role has.
pub(crate) struct Core {
    pub world: World,
    pub presenter: Presenter,
    pub stats: Stats,
}

pub(crate) enum Role {
    Server(Box<Server>),
    Client(Box<Client>),
}

impl Role {
    fn timelines(&self, world: &World) -> Option<Timelines<'_>> {
        match self {
            Self::Server(server) => Some(Timelines {
                history: &server.history,
                head: world.head(),
                fraction: server.fraction,
                relayed: None,
            }),
            Self::Client(client) => Some(client.session.as_ref()?.timelines(world.head())),
        }
    }
}

/// One peer's whole predicted world: a dedicated server, a host or a client.
///
/// Each frame, set the input, call [`update`](Self::update), and draw the [`view`](Self::view).
/// Dropping it tells the other side.
pub struct PredictionManager {
    pub(crate) core: Core,
    pub(crate) role: Role,
}

impl PredictionManager {
    /// A dedicated server. `on_start` runs now.
    ///
    /// # Errors
    /// If a setting is impossible, or `on_start` uses an unregistered type.
    pub fn server(game: Game, transport: impl Transport) -> Result<Self, Error> {
        Self::authority(game, Box::new(transport), false)
    }

    /// A server with a player of its own. `on_start` and that player's `on_join` run now.
    ///
    /// # Errors
    /// As for [`server`](Self::server), and if `on_join` rejects the host.
    pub fn host(game: Game, transport: impl Transport) -> Result<Self, Error> {
        Self::authority(game, Box::new(transport), true)
    }

    /// A client. It joins during its updates: see [`connection`](Self::connection).
    ///
    /// # Errors
    /// If a setting is impossible.
    pub fn client(game: Game, transport: impl Transport) -> Result<Self, Error> {
        Self::client_with(game, transport, JoinRequest::default())
    }

    /// A client that joins with a payload, or as a returning player.
    ///
    /// # Errors
    /// If a setting is impossible, or the payload is too long.
    pub fn client_with(
        game: Game,
        transport: impl Transport,
        request: JoinRequest,
    ) -> Result<Self, Error> {
        let (core, _) = Core::new(game.check()?);
        let client = Client::new(&core, Box::new(transport), request)?;
        let role = Role::Client(Box::new(client));
        Ok(Self { core, role })
    }

    fn authority(game: Game, transport: Box<dyn Transport>, hosting: bool) -> Result<Self, Error> {
        let (mut core, callbacks) = Core::new(game.check()?);
        let server = Server::start(&mut core, callbacks, transport, hosting)?;
        let role = Role::Server(Box::new(server));
        Ok(Self { core, role })
    }

    /// Receives, simulates the ticks that fall in `elapsed`, sends, and runs the view hooks.
    ///
    /// Of a frame longer than a quarter of a second, the rest is skipped.
    ///
    /// # Errors
    /// If the transport fails, or the game made a mistake since the last update, such as using an
    /// unregistered type. The manager can go on after a mistake. Losing the connection is no error.
    pub fn update(&mut self, elapsed: Duration) -> Result<(), Error> {
        let core = &mut self.core;
        core.presenter
            .begin_frame(core.world.rules(), elapsed.as_secs_f32());
        match &mut self.role {
            Role::Server(server) => server.update(core, elapsed)?,
            Role::Client(client) => client.update(core, elapsed)?,
        }
        core.presenter
            .end_frame(&core.world, self.role.timelines(&core.world));
        if let Some(timelines) = self.role.timelines(&core.world) {
            core.world.context.delays.drawn = timelines.times();
        }
        core.world.take_error()
    }

    /// An input is given while looking at the last frame.
    fn note_drawn(&mut self) {
        let delays = &mut self.core.world.context.delays;
        delays.when_set = Some(delays.drawn);
    }

    /// Sets the input of every owned identity that takes this type.
    ///
    /// It holds until the next call, apart from its `edge` fields, which one tick takes.
    pub fn set_input<I: Input>(&mut self, input: I) {
        self.note_drawn();
        self.core.world.set_input(&input);
    }

    /// Sets the input of one owned identity, until either method sets another. A dedicated server
    /// owns nothing, so its next update fails: bots use [`ServerWorld::set_input`].
    pub fn set_input_for<I: Input>(&mut self, id: IdentityId, input: I) {
        if self.local_player().is_some() {
            self.note_drawn();
            self.core.world.set_input_for(id, &input);
        } else if matches!(self.role, Role::Server(_)) {
            self.core.world.context.fail(Error::NotOwner { id });
        }
    }

    /// Sends a message, reliably and in order, to an owned identity on the server, where it arrives
    /// as a signal at the start of a tick. It is not predicted.
    ///
    /// # Errors
    /// If the type is not registered, the local player does not own the identity, the message is beyond the
    /// game's [`ClientLimits`](crate::ClientLimits), 1 MB is already waiting, or the connection is lost.
    #[doc(alias = "ServerRpc")]
    pub fn send<M: Predicted + Signal>(&mut self, id: IdentityId, message: M) -> Result<(), Error> {
        let world = &mut self.core.world;
        let kind = index_of(&world.rules().messages, &message);
        let kind = kind.ok_or_else(|| Error::unregistered::<M>("message"))?;
        let checked = message.check(&Options::NONE);
        checked.map_err(|problem| Error::limit(type_name::<M>(), problem))?;
        let owner = Entry::find(&world.tables, id).and_then(|entry| entry.meta().owner);
        if owner.is_none() || owner != self.core.presenter.player {
            return Err(Error::NotOwner { id });
        }
        match &mut self.role {
            Role::Client(client) => {
                client.queue(world.rules(), &Up::Message(id, kind, Box::new(message)))
            }
            Role::Server(_) => {
                world.as_server(|world| world.signal(id, message));
                Ok(())
            }
        }
    }

    /// Changes the world between ticks, as part of the next one.
    ///
    /// # Errors
    /// On a client, and if `action` makes a mistake, such as using an unregistered type.
    pub fn with_world<R>(
        &mut self,
        action: impl FnOnce(&mut ServerWorld<'_>) -> R,
    ) -> Result<R, Error> {
        if matches!(self.role, Role::Client(_)) {
            return Err(Error::NotServer);
        }
        let result = self.core.world.as_server(action);
        self.core.world.take_error().map(|()| result)
    }

    /// Leaves the game or, on a server, ends it: clients are told, and `on_leave` runs for each
    /// player. Everything leaves the view. Raw states can still be read.
    ///
    /// Like an update, it refills the streams of events and of what disappeared. Nothing more is
    /// sent, so see [`delivered_tick`](Self::delivered_tick) if last events must reach the clients.
    pub fn disconnect(&mut self) {
        let core = &mut self.core;
        core.presenter.begin_frame(core.world.rules(), 0.0);
        match &mut self.role {
            Role::Server(server) if server.closed => {}
            Role::Server(server) => {
                let shown = server.history.get(core.world.head()).unwrap_or_default();
                core.presenter.close(shown, &core.world.context, None);
                server.shut_down(core, true);
                server.hand_over_events(core);
            }
            Role::Client(client) => client.close(core, DisconnectReason::Left),
        }
        core.presenter.end_frame(&core.world, None);
    }
}

impl Drop for PredictionManager {
    fn drop(&mut self) {
        // No game code runs here, since this may be the unwinding of its panic.
        match &mut self.role {
            Role::Server(server) => server.shut_down(&mut self.core, false),
            Role::Client(client) => client.hang_up(),
        }
    }
}

impl Core {
    pub fn new(game: Checked) -> (Self, Callbacks) {
        let core = Self {
            world: game.world,
            presenter: Presenter::new(game.view_resources),
            stats: Stats::default(),
        };
        (core, game.callbacks)
    }
}
