//! A server and its clients in one process.

use std::time::Duration;

use super::converge::Prediction;
use crate::connection::{Connection, DisconnectReason, JoinRequest};
use crate::error::Error;
use crate::game::Game;
use crate::manager::PredictionManager;
use crate::transport::{ConnectionId, Link, LinkNetwork, LinkServer, Traffic};

/// Names a client of a [`TestNet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(usize);

struct Member {
    manager: PredictionManager,
    connection: ConnectionId,
    link: Link,
    /// How fast its clock runs. At zero it is not updated.
    speed: f64,
}

/// A server and its clients, joined by a simulated [`Link`] and run on virtual time.
///
/// The same calls with the same seed give the same run.
pub struct TestNet {
    game: Box<dyn Fn() -> Game + Send + Sync>,
    network: LinkNetwork,
    link: Link,
    server: PredictionManager,
    clients: Vec<Option<Member>>,
    tick: Duration,
}

impl TestNet {
    /// A dedicated server with no clients. `game` makes each peer's game.
    ///
    /// # Errors
    /// If the game or the link has an impossible setting.
    pub fn new(game: impl Fn() -> Game + Send + Sync + 'static, link: Link) -> Result<Self, Error> {
        Self::start(Box::new(game), link, PredictionManager::server)
    }

    /// Like [`new`](Self::new), with a host for its server.
    ///
    /// # Errors
    /// If the game or the link has an impossible setting.
    pub fn hosted(
        game: impl Fn() -> Game + Send + Sync + 'static,
        link: Link,
    ) -> Result<Self, Error> {
        Self::start(Box::new(game), link, PredictionManager::host)
    }

    /// Like [`new`](Self::new), with a server that goes on from a [save](PredictionManager::save).
    ///
    /// # Errors
    /// As for [`PredictionManager::restore`], and if the link has an impossible setting.
    pub fn restored(
        game: impl Fn() -> Game + Send + Sync + 'static,
        link: Link,
        save: &[u8],
    ) -> Result<Self, Error> {
        let restore = |game, transport| PredictionManager::restore(game, transport, save);
        Self::start(Box::new(game), link, restore)
    }

    fn start(
        game: Box<dyn Fn() -> Game + Send + Sync>,
        link: Link,
        make: impl FnOnce(Game, LinkServer) -> Result<PredictionManager, Error>,
    ) -> Result<Self, Error> {
        let transport = LinkServer::new(link.clone())?;
        let network = transport.network();
        let server = make(game(), transport)?;
        Ok(Self {
            tick: server.tick_duration(),
            game,
            network,
            link,
            server,
            clients: Vec::new(),
        })
    }

    /// Adds a client, and runs everyone until it has joined and has the whole world.
    ///
    /// # Errors
    /// [`Error::Disconnected`] if it is refused, and any error of an update.
    pub fn connect(&mut self) -> Result<ClientId, Error> {
        self.connect_with((self.game)(), JoinRequest::default())
    }

    /// Like [`connect`](Self::connect), with a game and a request of its own.
    ///
    /// # Errors
    /// [`Error::Disconnected`] if it is refused, and any error of an update.
    pub fn connect_with(&mut self, game: Game, request: JoinRequest) -> Result<ClientId, Error> {
        const TIMEOUT: Duration = Duration::from_secs(120);
        let client = self.start_connecting(game, request)?;
        let mut reason = DisconnectReason::TimedOut;
        for _ in 0..TIMEOUT.as_nanos() / self.tick.as_nanos() {
            self.run_ticks(1)?;
            match self.client(client).connection() {
                Connection::Connected => return Ok(client),
                Connection::Disconnected(why) => {
                    reason = why;
                    break;
                }
                Connection::Connecting | Connection::Loading => {}
            }
        }
        self.disconnect(client);
        Err(Error::Disconnected(reason))
    }

    /// Adds a client that joins as the net is run, so that a test can watch it join.
    ///
    /// # Errors
    /// If the game or the request has an impossible setting.
    pub fn start_connecting(
        &mut self,
        game: Game,
        request: JoinRequest,
    ) -> Result<ClientId, Error> {
        let transport = self.network.connect();
        self.clients.push(Some(Member {
            connection: transport.connection(),
            manager: PredictionManager::client_with(game, transport, request)?,
            link: self.link.clone(),
            speed: 1.0,
        }));
        Ok(ClientId(self.clients.len() - 1))
    }

    /// Makes a client leave, and takes it out of the net.
    pub fn disconnect(&mut self, client: ClientId) {
        if let Some(mut member) = self.clients.get_mut(client.0).and_then(Option::take) {
            member.manager.disconnect();
        }
    }

    /// The server.
    #[must_use]
    pub fn server(&self) -> &PredictionManager {
        &self.server
    }

    /// The server, to change.
    #[must_use]
    pub fn server_mut(&mut self) -> &mut PredictionManager {
        &mut self.server
    }

    /// A client.
    ///
    /// # Panics
    /// If it has been taken out of the net. So do the other methods that take a client.
    #[must_use]
    #[track_caller]
    pub fn client(&self, client: ClientId) -> &PredictionManager {
        &self.member(client).manager
    }

    /// A client, to change.
    #[must_use]
    #[track_caller]
    pub fn client_mut(&mut self, client: ClientId) -> &mut PredictionManager {
        &mut self.member_mut(client).manager
    }

    /// Changes the conditions between the server and one client.
    ///
    /// # Errors
    /// If the link has an impossible setting.
    #[track_caller]
    pub fn set_link(&mut self, client: ClientId, link: Link) -> Result<(), Error> {
        self.network
            .set_link(self.member(client).connection, link.clone())?;
        self.member_mut(client).link = link;
        Ok(())
    }

    /// Makes a client's clock run fast or slow: 1.01 gains 1%. At 0 the client is frozen.
    #[track_caller]
    pub fn set_clock_speed(&mut self, client: ClientId, speed: f64) {
        self.member_mut(client).speed = speed;
    }

    /// What has been sent between the server and one client.
    #[must_use]
    #[track_caller]
    pub fn traffic(&self, client: ClientId) -> Traffic {
        self.network.traffic(self.member(client).connection)
    }

    /// Updates the server, then each client, by one render frame of any length.
    ///
    /// # Errors
    /// The first error of an update.
    pub fn run_frame(&mut self, elapsed: Duration) -> Result<(), Error> {
        let mut result = self.server.update(elapsed);
        for member in self
            .clients
            .iter_mut()
            .flatten()
            .filter(|it| it.speed > 0.0)
        {
            let local = Duration::try_from_secs_f64(elapsed.as_secs_f64() * member.speed);
            result = result.and(member.manager.update(local.unwrap_or(Duration::MAX)));
        }
        result
    }

    /// Runs render frames of one tick each.
    ///
    /// # Errors
    /// The first error of an update.
    pub fn run_ticks(&mut self, ticks: u64) -> Result<(), Error> {
        (0..ticks).try_for_each(|_| self.run_frame(self.tick))
    }

    /// Lets the game come to rest: every player lets go of the controls, and it runs for two seconds
    /// and two round trips on links that keep their round trip and have no faults. The links stay so
    /// until [`set_link`](Self::set_link).
    ///
    /// # Errors
    /// The first error of an update.
    pub fn settle(&mut self) -> Result<(), Error> {
        let mut longest = Duration::ZERO;
        self.server.local.world.inputs.release();
        for member in self.clients.iter_mut().flatten() {
            member.manager.local.world.inputs.release();
            member.link = member.link.without_faults();
            longest = longest.max(member.link.round_trip());
            self.network
                .set_link(member.connection, member.link.clone())?;
        }
        let time = 2 * (Duration::from_secs(1) + longest);
        self.run_ticks((time.as_nanos() / self.tick.as_nanos()) as u64)
    }

    /// Checks that what each client now predicts is what the server then simulates. It runs the net
    /// until the server has caught up with the clients.
    ///
    /// Exact fields must match by bits, quantised ones within one step of what is sent, and awake bodies and softly
    /// corrected identities within 5 cm. Relayed identities compare their verified states. Only a
    /// game in which nothing unforeseeable is going on passes: see [`settle`](Self::settle).
    ///
    /// # Errors
    /// [`Error::Mismatch`] with the first difference, and the first error of an update.
    pub fn check_converged(&mut self) -> Result<(), Error> {
        let mut pending = Vec::new();
        for member in self.clients.iter().flatten() {
            pending.push(Prediction::of(&member.manager, &self.server)?);
        }
        loop {
            for due in pending.extract_if(.., |it| it.tick <= self.server.local.world.head()) {
                due.check(&self.server)?;
            }
            if pending.is_empty() {
                return Ok(());
            }
            self.run_ticks(1)?;
        }
    }

    /// [`check_converged`](Self::check_converged), as an assertion.
    ///
    /// # Panics
    /// If that check fails.
    #[track_caller]
    pub fn assert_converged(&mut self) {
        if let Err(error) = self.check_converged() {
            panic!("a client has not converged (its value, then the server's): {error}");
        }
    }

    #[track_caller]
    fn member(&self, client: ClientId) -> &Member {
        let member = self.clients.get(client.0).and_then(Option::as_ref);
        member.expect("the client is not in this net")
    }

    #[track_caller]
    fn member_mut(&mut self, client: ClientId) -> &mut Member {
        let member = self.clients.get_mut(client.0).and_then(Option::as_mut);
        member.expect("the client is not in this net")
    }
}

impl std::fmt::Debug for TestNet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TestNet")
            .field("server", &self.server)
            .finish_non_exhaustive()
    }
}
