//! One peer's whole predicted world.

mod diagnostics;
mod level;
mod messages;
mod recordings;
mod saves;
mod states;
mod tick_rate;
mod view;

use std::time::Duration;

use self::tick_rate::TickRateMeter;
use crate::client::Client;
use crate::codec::Input;
use crate::connection::{DisconnectReason, JoinRequest};
use crate::error::Error;
use crate::game::Game;
use crate::ids::IdentityId;
use crate::local::LocalPeer;
use crate::playback::RecordingPlayer;
use crate::server::Server;
use crate::transport::Transport;
use crate::view::Timelines;
use crate::world::{ServerWorld, World};

pub(crate) enum Role {
    Server(Box<Server>),
    Client(Box<Client>),
    Playback(Box<RecordingPlayer>),
}

impl Role {
    fn timelines(&self, world: &World) -> Option<Timelines<'_>> {
        match self {
            Self::Server(server) => Some(server.timelines(world.head())),
            Self::Client(client) => Some(client.session()?.timelines(world.head())),
            Self::Playback(player) => player.timelines(),
        }
    }
}

/// One peer's whole predicted world: a dedicated server, a host, a client, or a recording being played.
///
/// In each render frame, set the input, call [`update`](Self::update), and draw the [`view`](Self::view).
/// Dropping it tells the other side.
pub struct PredictionManager {
    pub(crate) local: LocalPeer,
    pub(crate) role: Role,
    tick_rate: TickRateMeter,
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
        let game = game.check()?;
        let local = LocalPeer::new(game.world, game.view_resources);
        let client = Client::new(local.world.rules(), Box::new(transport), request)?;
        let role = Role::Client(Box::new(client));
        Ok(Self::new(local, role))
    }

    fn new(local: LocalPeer, role: Role) -> Self {
        let tick_rate = TickRateMeter::default();
        Self {
            local,
            role,
            tick_rate,
        }
    }

    /// Fails once a simulation hook has panicked.
    fn check_poison(&self) -> Result<(), Error> {
        let confirmed = match &self.role {
            Role::Server(_) | Role::Playback(_) => None,
            Role::Client(client) => client.session().and_then(|it| it.confirmed_world()),
        };
        match self.local.world.is_poisoned() || confirmed.is_some_and(World::is_poisoned) {
            true => Err(Error::Panicked),
            false => Ok(()),
        }
    }

    fn authority(game: Game, transport: Box<dyn Transport>, hosting: bool) -> Result<Self, Error> {
        let game = game.check()?;
        let mut local = LocalPeer::new(game.world, game.view_resources);
        let server = Server::start(&mut local, game.callbacks, transport, hosting)?;
        let role = Role::Server(Box::new(server));
        Ok(Self::new(local, role))
    }

    /// Receives, simulates the ticks that fall in `elapsed`, sends, and runs the view hooks.
    ///
    /// Of an update longer than a quarter of a second, the rest is skipped.
    ///
    /// # Errors
    /// If the transport fails, or the game made a mistake since the last update, such as using an
    /// unregistered type. The manager can go on after a mistake. Losing the connection is no error.
    /// After a simulation hook has panicked, every update fails with [`Error::Panicked`].
    pub fn update(&mut self, elapsed: Duration) -> Result<(), Error> {
        // A server that has shut down still has goodbyes to send.
        if !matches!(&self.role, Role::Server(server) if server.is_closed()) {
            self.check_poison()?;
        }
        let pace = self.playback().map_or(1.0, |it| it.pace() as f32);
        let (local, delta) = (
            &mut self.local,
            (elapsed.as_secs_f32() * pace).min(f32::MAX),
        );
        local.presenter.begin_frame(local.world.rules(), delta);
        match &mut self.role {
            Role::Server(server) => server.update(local, elapsed)?,
            Role::Client(client) => client.update(local, elapsed)?,
            // The view must still be told of the ticks before one that can't be read.
            Role::Playback(player) => {
                if let Err(error) = player.update(local, elapsed) {
                    local.world.context.fail(error);
                }
            }
        }
        local
            .presenter
            .end_frame(&local.world, self.role.timelines(&local.world));
        if let Some(timelines) = self.role.timelines(&local.world) {
            local.world.context.view_delays.drawn = timelines.times();
        }
        let server_tick = match &self.role {
            Role::Server(_) => Some(local.world.head()),
            Role::Client(client) => client.session().map(|it| it.newest_frame()),
            Role::Playback(_) => None,
        };
        if let Some(tick) = server_tick {
            self.tick_rate.add(elapsed, tick);
        }
        self.check_poison()?;
        self.local.world.take_error()
    }

    /// An input is given while looking at the last render frame.
    fn note_drawn(&mut self) {
        let delays = &mut self.local.world.context.view_delays;
        delays.when_set = Some(delays.drawn);
    }

    /// With an input delay, the tick that would take a press may come after the pause.
    fn unless_paused<I: Input>(&self, mut input: I) -> I {
        if self.is_paused() {
            input.clear_edges();
        }
        input
    }

    /// Sets the input of every owned identity that takes this type.
    ///
    /// It holds until the next call, apart from its `edge` fields, which one tick takes. In a pause
    /// those are dropped.
    pub fn set_input<I: Input>(&mut self, input: I) {
        let input = self.unless_paused(input);
        self.note_drawn();
        let world = &mut self.local.world;
        world.inputs.set(&input, &world.context);
    }

    /// Sets the input of one owned identity, until either method sets another. A dedicated server
    /// owns nothing, so its next update fails: bots use [`ServerWorld::set_input`].
    pub fn set_input_for<I: Input>(&mut self, id: IdentityId, input: I) {
        if self.local_player().is_some() {
            let input = self.unless_paused(input);
            self.note_drawn();
            let world = &mut self.local.world;
            world.inputs.set_for(id, &input, &world.context);
        } else if matches!(self.role, Role::Server(_)) {
            self.local.world.context.fail(Error::NotOwner { id });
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
        if !matches!(self.role, Role::Server(_)) {
            return Err(Error::NotServer);
        }
        self.check_poison()?;
        self.local.world.context.level.check_saved_assets()?;
        self.local.world.install_own_assets();
        let result = self.local.world.as_server(action);
        self.local.world.take_error().map(|()| result)
    }

    /// Leaves the game or, on a server, ends it: clients are told, and `on_leave` runs for each
    /// player. Everything leaves the view. Raw states can still be read.
    ///
    /// Like an update, it refills the streams of events and of what disappeared. Nothing more is
    /// sent, so wait for [`is_flushed`](Self::is_flushed) if last events and messages must arrive.
    pub fn disconnect(&mut self) {
        let local = &mut self.local;
        local.presenter.begin_frame(local.world.rules(), 0.0);
        match &mut self.role {
            Role::Server(server) => server.shut_down(local),
            Role::Client(client) => client.close(local, DisconnectReason::Left),
            Role::Playback(player) => player.close(local),
        }
        local.recording.flush();
        local.presenter.end_frame(&local.world, None);
    }
}

impl Drop for PredictionManager {
    fn drop(&mut self) {
        // No game code runs here, since this may be the unwinding of its panic.
        match &mut self.role {
            Role::Server(server) => server.close_connections(&mut self.local),
            Role::Client(client) => client.close_connection(),
            Role::Playback(_) => {}
        }
        match std::thread::panicking() {
            true => self.local.recording.flush(),
            false => _ = self.stop_recording(),
        }
    }
}
