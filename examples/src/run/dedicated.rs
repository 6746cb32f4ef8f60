//! A server with no player of its own, in real time.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use prediction::Replication;
use prediction::prelude::*;
use prediction::transport::Transport;

use super::example::{Example, Figures};
use super::frame_limiter::FrameLimiter;
use super::odometer::Odometer;
use super::recording::record;
use super::report::{Convergence, Report, desyncs, per_tick};
use crate::hosting::{Host, HostingFlags};

/// Runs a server on UDP, and under Agones if that is there. Its first line gives its address.
pub fn serve<E: Example>(
    address: &str,
    flags: HostingFlags,
    length: Option<Duration>,
    seed: u64,
    replication: Replication,
    record_to: Option<&Path>,
) -> Result<Report> {
    let mut host = Host::new(flags)?.with_any_sidecar()?;
    let socket = host.bind(address)?;
    let address = socket.local_addr();
    let mut dedicated = DedicatedServer::<E>::start(host, socket, seed, replication)?;
    record(&mut dedicated.server, record_to)?;
    dedicated.host.announce(address)?;
    dedicated.run(length, |_, _| Ok(()))
}

/// A server on any transport.
pub struct DedicatedServer<E> {
    director: E,
    server: PredictionManager,
    replication: Replication,
    host: Host,
}

impl<E: Example> DedicatedServer<E> {
    /// Makes the match.
    pub fn start(
        mut host: Host,
        transport: impl Transport,
        seed: u64,
        replication: Replication,
    ) -> Result<Self> {
        let server = host.start(E::game(seed, replication), transport)?;
        Ok(Self {
            director: E::default(),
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
            mut director,
            mut server,
            replication,
            mut host,
        } = self;
        let mut frame_limiter = FrameLimiter::start();
        let (mut odometer, mut client_ticks) = (Odometer::of::<E::Pawn>(), 0);
        let mut figures = E::Figures::default();
        while length.is_none_or(|length| host.played() < length) {
            let before = server.local_tick();
            let elapsed = frame_limiter.next_frame();
            server.update(elapsed)?;
            figures.observe_server(&server);
            director.direct(&mut server)?;
            after_update(&server, elapsed)?;
            client_ticks += (server.local_tick() - before) * server.ids::<E::Pawn>().len() as u64;
            odometer.observe::<E::Pawn>(&server);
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
            presses: None,
            figures: figures.entries(),
            desyncs: desyncs(replication, stats.desyncs),
            odometer,
        })
    }
}
