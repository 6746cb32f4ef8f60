//! A server with no player of its own, in real time.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use prediction::Replication;
use prediction::prelude::*;
use prediction::transport::Transport;

use super::frame_limiter::FrameLimiter;
use super::recording::record;
use crate::arena::game::{Ball, game};
use crate::arena::report::{Convergence, Odometer, Report, desyncs, per_tick};
use crate::hosting::{Host, HostingFlags};

/// Runs a server on UDP, and under Agones if that is there. Its first line gives its address.
pub fn serve(
    address: &str,
    flags: HostingFlags,
    length: Option<Duration>,
    seed: u64,
    replication: Replication,
    record_to: Option<&Path>,
) -> Result<Report> {
    let mut host = Host::new(flags)?.with_any_sidecar()?;
    let socket = host.bind(address)?;
    let mut dedicated = DedicatedServer::start(host, socket, seed, replication)?;
    record(&mut dedicated.server, record_to)?;
    dedicated.run(length, |_, _| Ok(()))
}

/// A server on any transport.
pub struct DedicatedServer {
    server: PredictionManager,
    replication: Replication,
    host: Host,
}

impl DedicatedServer {
    /// Makes the match.
    pub fn start(
        mut host: Host,
        transport: impl Transport,
        seed: u64,
        replication: Replication,
    ) -> Result<Self> {
        let server = host.start(game(seed, replication), transport)?;
        Ok(Self {
            server,
            replication,
            host,
        })
    }

    /// Runs until its host or `length` ends it, and then tells its clients. It calls `after_update`
    /// with the time that each update took in.
    pub fn run(
        self,
        length: Option<Duration>,
        mut after_update: impl FnMut(&PredictionManager, Duration) -> Result<()>,
    ) -> Result<Report> {
        let Self {
            mut server,
            replication,
            mut host,
        } = self;
        let mut frame_limiter = FrameLimiter::start();
        let (mut odometer, mut client_ticks) = (Odometer::default(), 0);
        while length.is_none_or(|length| host.played() < length) {
            let before = server.local_tick();
            let elapsed = frame_limiter.next_frame();
            server.update(elapsed)?;
            after_update(&server, elapsed)?;
            client_ticks += (server.local_tick() - before) * server.ids::<Ball>().len() as u64;
            odometer.observe(&server);
            if !host.update(&server, elapsed)? {
                break;
            }
        }
        let stats = server.stats();
        host.end(&mut server)?;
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
