//! A server with no player of its own, in real time.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use prediction::Replication;
use prediction::prelude::*;
use prediction::transport::Transport;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::frame_limiter::FrameLimiter;
use super::recording::record;
use crate::arena::game::{Ball, game};
use crate::arena::report::{Convergence, Odometer, Report, desyncs, per_tick};

/// Runs a server on UDP. Its first line gives its address.
pub fn serve(
    address: &str,
    length: Option<Duration>,
    seed: u64,
    replication: Replication,
    record_to: Option<&Path>,
) -> Result<Report> {
    let socket = UdpServer::bind(address).with_context(|| format!("cannot serve on {address}"))?;
    let address = socket.local_addr();
    let mut dedicated = DedicatedServer::start(socket, seed, replication)?;
    println!("listening on {address}");
    record(&mut dedicated.server, record_to)?;
    dedicated.run(length, |_, _| Ok(()))
}

/// A server on any transport.
pub struct DedicatedServer {
    server: PredictionManager,
    replication: Replication,
    stop: Arc<AtomicBool>,
}

impl DedicatedServer {
    /// From here on, SIGTERM and SIGINT end the match and not the process.
    pub fn start(transport: impl Transport, seed: u64, replication: Replication) -> Result<Self> {
        let stop = Arc::new(AtomicBool::new(false));
        for signal in [SIGTERM, SIGINT] {
            signal_hook::flag::register(signal, Arc::clone(&stop))
                .context("cannot catch signals")?;
        }
        let server = PredictionManager::server(game(seed, replication), transport)?;
        Ok(Self {
            server,
            replication,
            stop,
        })
    }

    /// Runs until a signal or the end of `length`, and then tells its clients. It calls `after_update`
    /// with the time that each update took in.
    pub fn run(
        self,
        length: Option<Duration>,
        mut after_update: impl FnMut(&PredictionManager, Duration) -> Result<()>,
    ) -> Result<Report> {
        let Self {
            mut server,
            replication,
            stop,
        } = self;
        let (start, mut frame_limiter) = (Instant::now(), FrameLimiter::start());
        let (mut odometer, mut client_ticks) = (Odometer::default(), 0);
        while !stop.load(Ordering::Relaxed) && length.is_none_or(|length| start.elapsed() < length)
        {
            let before = server.local_tick();
            let elapsed = frame_limiter.next_frame();
            server.update(elapsed)?;
            after_update(&server, elapsed)?;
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
}
