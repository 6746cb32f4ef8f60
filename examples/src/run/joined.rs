//! A client of a server in another process, in real time.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use prediction::prelude::*;
use prediction::transport::Transport;
use prediction::{DisconnectReason, Replication, Stats};

use super::example::{BotPlayer, Example, Figures};
use super::frame_limiter::FrameLimiter;
use super::odometer::Odometer;
use super::report::{Convergence, Report, desyncs, per_tick};

type Observer = Box<dyn FnMut(&PredictionManager)>;

/// A client of a server on the network.
pub struct JoinedMatch<E: Example> {
    address: String,
    replication: Replication,
    client: PredictionManager,
    /// Its player and its figures when it had joined.
    start: Option<(PlayerId, Stats)>,
    odometer: Odometer,
    figures: E::Figures,
    observer: Observer,
}

impl<E: Example> JoinedMatch<E> {
    /// Begins to connect over UDP. It joins as it is advanced.
    pub fn open(address: &str, seed: u64, replication: Replication) -> Result<Self> {
        let socket = UdpClient::connect(address);
        let socket = socket.with_context(|| format!("could not connect to {address}"))?;
        Self::over(socket, address, seed, replication)
    }

    /// The same in the match that a matchmaker finds.
    #[cfg(not(target_family = "wasm"))]
    pub fn through(matchmaker: &str, seed: u64, replication: Replication) -> Result<Self> {
        let invitation = crate::hosting::Invitation::fetch(matchmaker)?;
        let address = invitation.address.to_string();
        Self::over(invitation.connect()?, &address, seed, replication)
    }

    /// The same over any transport. The address is for messages.
    pub fn over(
        socket: impl Transport,
        address: &str,
        seed: u64,
        replication: Replication,
    ) -> Result<Self> {
        Ok(Self {
            address: address.into(),
            replication,
            client: PredictionManager::client(E::game(seed, replication), socket)?,
            start: None,
            odometer: Odometer::of::<E::Pawn>(),
            figures: E::Figures::default(),
            observer: Box::new(|_| {}),
        })
    }

    /// Shows the client to `observer` after each update.
    pub fn observed_by(mut self, observer: impl FnMut(&PredictionManager) + 'static) -> Self {
        self.observer = Box::new(observer);
        self
    }

    /// Has a bot play, for `length` or until the server shuts down.
    pub fn run(mut self, mut bot: E::Bot, length: Duration) -> Result<Report> {
        let mut frame_limiter = FrameLimiter::start();
        // The client gives up by itself if the server stays silent.
        while self.start.is_none() {
            self.advance(frame_limiter.next_frame())?;
        }
        let start = Instant::now();
        while start.elapsed() < length {
            bot.play(&mut self.client)?;
            if !self.advance(frame_limiter.next_frame())? {
                break;
            }
        }
        self.finish()
    }

    /// The client.
    pub fn client(&mut self) -> &mut PredictionManager {
        &mut self.client
    }

    /// Runs one update, and says whether the server is still there.
    pub fn advance(&mut self, elapsed: Duration) -> Result<bool> {
        let (client, address) = (&mut self.client, &self.address);
        client.update(elapsed)?;
        (self.observer)(client);
        match client.connection() {
            Connection::Disconnected(reason) if self.start.is_none() => {
                bail!("could not connect to {address}: {reason}")
            }
            Connection::Disconnected(DisconnectReason::ServerClosed) => {
                println!("the server shut down");
                return Ok(false);
            }
            Connection::Disconnected(reason) => bail!("lost the connection to {address}: {reason}"),
            Connection::Connected if self.start.is_none() => {
                println!("joined {address}");
                self.start = client.local_player().map(|player| (player, client.stats()));
            }
            _ => {}
        }
        self.odometer.observe::<E::Pawn>(client);
        self.figures.observe_client(client, elapsed);
        E::load(client)?;
        Ok(true)
    }

    /// Leaves the game.
    pub fn finish(mut self) -> Result<Report> {
        let Some((player, before)) = self.start else {
            bail!("could not connect to {}: no answer yet", self.address);
        };
        let after = self.client.stats();
        self.client.disconnect();
        self.client.stop_recording()?;
        let ticks = after.ticks - before.ticks;
        Ok(Report {
            convergence: Convergence::Unchecked {
                verified_ticks: after.verified_ticks - before.verified_ticks,
            },
            player: Some(player),
            ticks,
            rollbacks: after.rollbacks - before.rollbacks,
            down_bytes_per_tick: per_tick(after.bytes_received - before.bytes_received, ticks),
            up_bytes_per_tick: per_tick(after.bytes_sent - before.bytes_sent, ticks),
            presses: None,
            figures: self.figures.entries(),
            desyncs: desyncs(self.replication, after.desyncs),
            odometer: self.odometer,
        })
    }
}
