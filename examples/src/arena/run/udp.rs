//! One peer to a process, over UDP and in real time.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use prediction::prelude::*;
use prediction::{DisconnectReason, Replication, Stats};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::frame_limiter::FrameLimiter;
use super::recording::record;
use crate::arena::bot::Bot;
use crate::arena::game::{Ball, game};
use crate::arena::hit_counts::HitCounts;
use crate::arena::report::{Convergence, Odometer, Report, desyncs, per_tick};

/// Runs a dedicated server until SIGTERM, SIGINT or the end of `length`, and then tells its clients.
/// Its first line gives its address.
pub fn serve(
    address: &str,
    length: Option<Duration>,
    seed: u64,
    replication: Replication,
    record_to: Option<&Path>,
) -> Result<Report> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGTERM, SIGINT] {
        signal_hook::flag::register(signal, Arc::clone(&stop)).context("cannot catch signals")?;
    }
    let socket = UdpServer::bind(address).with_context(|| format!("cannot serve on {address}"))?;
    println!("listening on {}", socket.local_addr());
    let mut server = PredictionManager::server(game(seed, replication), socket)?;
    record(&mut server, record_to)?;

    let (start, mut frame_limiter) = (Instant::now(), FrameLimiter::start());
    let (mut odometer, mut client_ticks) = (Odometer::default(), 0);
    while !stop.load(Ordering::Relaxed) && length.is_none_or(|length| start.elapsed() < length) {
        let before = server.local_tick();
        server.update(frame_limiter.next_frame())?;
        client_ticks += (server.local_tick() - before) * server.ids::<Ball>().len() as u64;
        odometer.observe(&server);
    }
    let stats = server.stats();
    server.disconnect();
    server.stop_recording()?;
    Ok(Report {
        convergence: Convergence::Unchecked {
            verified_ticks: stats.ticks,
        },
        player: None,
        ticks: stats.ticks,
        rollbacks: stats.rollbacks,
        down_bytes_per_tick: per_tick(stats.bytes_sent, client_ticks),
        up_bytes_per_tick: per_tick(stats.bytes_received, client_ticks),
        hits: None,
        desyncs: desyncs(replication, stats.desyncs),
        odometer,
    })
}

/// A client of a UDP server.
pub struct JoinedMatch {
    address: String,
    replication: Replication,
    client: PredictionManager,
    /// Its player and its figures when it had joined.
    start: Option<(PlayerId, Stats)>,
    odometer: Odometer,
    hits: HitCounts,
}

impl JoinedMatch {
    /// Begins to connect. It joins as it is advanced.
    pub fn open(address: &str, seed: u64, replication: Replication) -> Result<Self> {
        let socket = UdpClient::connect(address);
        let socket = socket.with_context(|| format!("could not connect to {address}"))?;
        Ok(Self {
            address: address.into(),
            replication,
            client: PredictionManager::client(game(seed, replication), socket)?,
            start: None,
            odometer: Odometer::default(),
            hits: HitCounts::default(),
        })
    }

    /// Has a bot play, for `length` or until the server shuts down.
    pub fn run(mut self, mut bot: Bot, length: Duration) -> Result<Report> {
        let mut frame_limiter = FrameLimiter::start();
        // The client gives up by itself if the server stays silent.
        while self.start.is_none() {
            self.advance(frame_limiter.next_frame())?;
        }
        let start = Instant::now();
        while start.elapsed() < length {
            bot.play(&mut self.client);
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
        self.odometer.observe(client);
        self.hits.observe(client);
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
            hits: Some(self.hits),
            desyncs: desyncs(self.replication, after.desyncs),
            odometer: self.odometer,
        })
    }
}
