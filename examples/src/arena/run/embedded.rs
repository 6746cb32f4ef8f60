//! A server and its clients in one process, on a simulated link.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use prediction::testing::{ClientId, Link, TestNet};
use prediction::{Error, JoinRequest, Replication};

use super::policies::Policies;
use super::recording::record;
use crate::arena::bot::Bot;
use crate::arena::game::{Ball, Controls, TICK_RATE, game};
use crate::arena::hit_counts::HitCounts;
use crate::arena::report::{Convergence, Odometer, Report, desyncs, per_tick};

/// Rounded up, so that every update of this length holds a tick.
const TICK: Duration = Duration::from_nanos(1_000_000_000u64.div_ceil(TICK_RATE as u64));
/// Time for the last shot to arrive, and for the fire that it lit to burn out.
const IDLE_TICKS: u64 = 4 * TICK_RATE as u64;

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
pub struct EmbeddedMatch {
    settings: Settings,
    net: TestNet,
    clients: Vec<ClientId>,
    bots: Vec<(ClientId, Bot)>,
    /// The bot that has yet to join, and after how many ticks it does.
    late_joiner: Option<(u64, Bot)>,
    policies: Policies,
    ticks: u64,
    client_ticks: u64,
    before: Totals,
    hits: HitCounts,
    odometer: Odometer,
}

impl EmbeddedMatch {
    /// Has bots play for `length`, as fast as they can.
    pub fn run(settings: Settings, length: Duration, record_to: Option<&Path>) -> Result<Report> {
        let mut embedded = Self::start(settings, Bot::new)?;
        record(embedded.net.server_mut(), record_to)?;
        while embedded.ticks < in_ticks(length) {
            embedded.advance(TICK)?;
        }
        embedded.finish()
    }

    /// Starts the server, and connects the bots that `bot` makes from the seed.
    pub fn start(settings: Settings, bot: fn(u64) -> Bot) -> Result<Self> {
        let (seed, replication) = (settings.seed, settings.replication);
        let initial_bots = settings
            .bots
            .saturating_sub(settings.late_join.is_some().into());
        let mut embedded = Self {
            net: TestNet::new(move || game(seed, replication), settings.link.clone())?,
            clients: Vec::new(),
            bots: Vec::new(),
            late_joiner: settings
                .late_join
                .map(|time| (in_ticks(time) - 1, bot(seed))),
            policies: Policies::default(),
            ticks: 0,
            client_ticks: 0,
            before: Totals::default(),
            hits: HitCounts::default(),
            odometer: Odometer::default(),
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

    /// The policies in force.
    pub fn policies(&self) -> Policies {
        self.policies
    }

    /// Changes the policies for everything in the match, and for whoever joins it.
    pub fn set_policies(&mut self, policies: Policies) -> Result<()> {
        self.policies = policies;
        let server = self.net.server_mut();
        Ok(server.with_world(|world| policies.apply(world))?)
    }

    /// Lets the bots act, and updates every peer once.
    pub fn advance(&mut self, elapsed: Duration) -> Result<()> {
        if let Some((_, bot)) = self.late_joiner.take_if(|(due, _)| *due <= self.ticks) {
            let game = game(self.settings.seed, self.settings.replication);
            let client = self.net.start_connecting(game, JoinRequest::default())?;
            self.clients.push(client);
            self.bots.push((client, bot));
        }
        for (client, bot) in &mut self.bots {
            bot.play(self.net.client_mut(*client));
        }
        let before = self.net.server().local_tick();
        self.run_frame(elapsed)?;

        let server = self.net.server();
        let ticks = server.local_tick() - before;
        self.ticks += ticks;
        self.client_ticks += ticks * self.clients.len() as u64;
        self.odometer.observe(server);
        if self.policies != Policies::default() && server.appeared().any(|it| it.is::<Ball>()) {
            self.set_policies(self.policies)?;
        }
        Ok(())
    }

    /// Lets the game come to rest, and checks that the clients have converged.
    pub fn finish(mut self) -> Result<Report> {
        self.net.server_mut().stop_recording()?;
        let after = Totals::of(&self.net, &self.clients);
        for client in &self.clients {
            self.net.client_mut(*client).set_input(Controls::default());
        }
        for _ in 0..IDLE_TICKS {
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
        let (before, end) = (self.before, Totals::of(&self.net, &self.clients));
        Ok(Report {
            convergence,
            player: None,
            ticks: self.ticks,
            rollbacks: after.rollbacks - before.rollbacks,
            down_bytes_per_tick: per_tick(after.down_bytes - before.down_bytes, self.client_ticks),
            up_bytes_per_tick: per_tick(after.up_bytes - before.up_bytes, self.client_ticks),
            hits: Some(self.hits),
            desyncs: desyncs(self.settings.replication, end.desyncs),
            odometer: self.odometer,
        })
    }

    fn run_frame(&mut self, elapsed: Duration) -> Result<()> {
        self.net.run_frame(elapsed)?;
        for client in &self.clients {
            self.hits.observe(self.net.client(*client));
        }
        Ok(())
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
