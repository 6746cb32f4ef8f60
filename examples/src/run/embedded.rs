//! A server and its clients in one process, on a simulated link.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use prediction::testing::{ClientId, Link, TestNet};
use prediction::{Error, JoinRequest, PredictedIdentity, Replication};

use super::example::{BotPlayer, Example, Figures, Pawn, Skill, TICK_RATE};
use super::odometer::Odometer;
use super::recording::record;
use super::report::{Convergence, Report, desyncs, per_tick};

/// Rounded up, so that every update of this length holds a tick.
const TICK: Duration = Duration::from_nanos(1_000_000_000u64.div_ceil(TICK_RATE as u64));

/// The settings of an embedded run. With bots alone, the same settings give the same report.
#[derive(Clone)]
pub struct Settings {
    /// How many bots play.
    pub bots: u16,
    /// How far into the match the last of them joins, if not before it.
    pub late_join: Option<Duration>,
    /// The conditions between each client and the server.
    pub link: Link,
    /// Seeds the game and the bots.
    pub seed: u64,
    /// What the server sends.
    pub replication: Replication,
}

/// A match in progress.
pub struct EmbeddedMatch<E: Example> {
    settings: Settings,
    net: TestNet,
    clients: Vec<ClientId>,
    bots: Vec<(ClientId, E::Bot)>,
    /// The bot that has yet to join, and after how many ticks it does.
    late_joiner: Option<(u64, E::Bot)>,
    director: E,
    /// Those of the bots.
    presses: u64,
    ticks: u64,
    client_ticks: u64,
    before: Totals,
    figures: E::Figures,
    odometer: Odometer,
}

impl<E: Example> EmbeddedMatch<E> {
    /// Has bots play for `length`, as fast as they can.
    pub fn run(settings: Settings, length: Duration, record_to: Option<&Path>) -> Result<Report> {
        let mut embedded = Self::start(settings, Skill::Best)?;
        record(embedded.net.server_mut(), record_to)?;
        while embedded.ticks < in_ticks(length) {
            embedded.advance(TICK)?;
        }
        embedded.finish()
    }

    /// Starts the server, and connects the bots.
    pub fn start(settings: Settings, skill: Skill) -> Result<Self> {
        let (seed, replication) = (settings.seed, settings.replication);
        let bot = |seed| E::Bot::new(seed, skill);
        let initial_bots = settings
            .bots
            .saturating_sub(settings.late_join.is_some().into());
        let mut embedded = Self {
            net: TestNet::new(move || E::game(seed, replication), settings.link.clone())?,
            clients: Vec::new(),
            bots: Vec::new(),
            late_joiner: settings
                .late_join
                .map(|time| (in_ticks(time) - 1, bot(seed))),
            director: E::default(),
            presses: 0,
            ticks: 0,
            client_ticks: 0,
            before: Totals::default(),
            figures: E::Figures::default(),
            odometer: Odometer::of::<E::Pawn>(),
            settings,
        };
        for n in 1..=initial_bots {
            let client = embedded.admit();
            let client = client.with_context(|| format!("bot {n} could not connect"))?;
            embedded.bots.push((client, bot(seed)));
        }
        Ok(embedded)
    }

    /// Connects a client before the match. Its input is the caller's to set.
    pub fn admit(&mut self) -> Result<ClientId> {
        let client = self.net.connect()?;
        self.clients.push(client);
        self.before = Totals::of(&self.net, &self.clients);
        Ok(client)
    }

    /// The server, the clients and their links.
    pub fn net(&mut self) -> &mut TestNet {
        &mut self.net
    }

    /// What the server's loop keeps.
    pub fn director(&mut self) -> &mut E {
        &mut self.director
    }

    /// Lets the bots act, and updates every peer once.
    pub fn advance(&mut self, elapsed: Duration) -> Result<()> {
        if let Some((_, bot)) = self.late_joiner.take_if(|(due, _)| *due <= self.ticks) {
            let game = E::game(self.settings.seed, self.settings.replication);
            let client = self.net.start_connecting(game, JoinRequest::default())?;
            self.clients.push(client);
            self.bots.push((client, bot));
        }
        for (client, bot) in &mut self.bots {
            self.presses += u64::from(bot.play(self.net.client_mut(*client))?);
        }
        let before = self.net.server().local_tick();
        self.run_frame(elapsed)?;

        let server = self.net.server();
        let ticks = server.local_tick() - before;
        self.ticks += ticks;
        self.client_ticks += ticks * self.clients.len() as u64;
        self.odometer.observe::<E::Pawn>(server);
        self.director.direct(self.net.server_mut())
    }

    /// Lets the game come to rest, and checks that the clients have converged.
    pub fn finish(mut self) -> Result<Report> {
        self.net.server_mut().stop_recording()?;
        let after = Totals::of(&self.net, &self.clients);
        for client in &self.clients {
            let no_input = <E::Pawn as PredictedIdentity>::Input::default();
            self.net.client_mut(*client).set_input(no_input);
        }
        for _ in 0..in_ticks(E::TIME_TO_REST) {
            self.run_frame(TICK)?;
        }
        self.net.settle()?;
        let convergence = match self.net.check_converged() {
            Ok(()) => Convergence::Converged,
            Err(why @ (Error::Mismatch(_) | Error::Disconnected(_))) => {
                Convergence::Diverged(why.to_string())
            }
            Err(error) => return Err(error.into()),
        };
        let presses = self.presses_counted().map(|it| [self.presses, it]);
        let (before, end) = (self.before, Totals::of(&self.net, &self.clients));
        Ok(Report {
            convergence,
            player: None,
            ticks: self.ticks,
            rollbacks: after.rollbacks - before.rollbacks,
            down_bytes_per_tick: per_tick(after.down_bytes - before.down_bytes, self.client_ticks),
            up_bytes_per_tick: per_tick(after.up_bytes - before.up_bytes, self.client_ticks),
            presses,
            figures: self.figures.entries(),
            desyncs: desyncs(self.settings.replication, end.desyncs),
            odometer: self.odometer,
        })
    }

    fn run_frame(&mut self, elapsed: Duration) -> Result<()> {
        self.net.run_frame(elapsed)?;
        self.figures.observe_server(self.net.server());
        for client in &self.clients {
            self.figures
                .observe_client(self.net.client(*client), elapsed);
            E::load(self.net.client_mut(*client))?;
        }
        Ok(())
    }

    /// Those of the bots, if the game counts them.
    fn presses_counted(&self) -> Option<u64> {
        let server = self.net.server();
        let is_bot = |player| {
            self.bots
                .iter()
                .any(|(client, _)| self.net.client(*client).local_player() == player)
        };
        let pawns = server
            .ids::<E::Pawn>()
            .into_iter()
            .filter(|id| is_bot(server.owner_of(*id)));
        pawns
            .map(|id| server.current::<E::Pawn>(id).ok()?.presses().map(u64::from))
            .sum()
    }
}

fn in_ticks(time: Duration) -> u64 {
    (time.as_secs_f64() * f64::from(TICK_RATE)).ceil().max(1.0) as u64
}

/// Sums over all clients.
#[derive(Default)]
struct Totals {
    rollbacks: u64,
    desyncs: u64,
    down_bytes: u64,
    up_bytes: u64,
}

impl Totals {
    fn of(net: &TestNet, clients: &[ClientId]) -> Self {
        let mut totals = Self::default();
        for client in clients {
            let (traffic, stats) = (net.traffic(*client), net.client(*client).stats());
            totals.rollbacks += stats.rollbacks;
            totals.desyncs += stats.desyncs;
            totals.down_bytes += traffic.down_bytes;
            totals.up_bytes += traffic.up_bytes;
        }
        totals
    }
}
