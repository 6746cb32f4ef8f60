//! The start and the end of a dedicated server.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use prediction::prelude::*;
use prediction::transport::{Access, Transport};

use super::metrics::Metrics;
use super::pod::Pod;
use super::save_file::SaveFile;
use super::secret::FleetSecret;
use super::stop::Stop;
use crate::console::print;
use crate::flags::seconds;

/// How long a matchmaker's server waits for players. It is more than a token's lifetime.
pub const IDLE_LIMIT: Duration = Duration::from_secs(60);

/// The flags that go with `--serve`.
#[derive(clap::Args, Clone, Default)]
#[group(requires = "serve", multiple = true)]
pub struct HostingFlags {
    /// On Agones, take only the tokens of a matchmaker that has the secret in this file
    #[arg(long, value_name = "FILE")]
    pub secret: Option<PathBuf>,
    /// Save the match here when the server ends, as at SIGTERM
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Go on with a saved match
    #[arg(long, value_name = "FILE")]
    pub restore: Option<PathBuf>,
    /// Serve Prometheus metrics at /metrics of this address
    #[arg(long, value_name = "ADDR")]
    pub metrics: Option<String>,
    /// End after this long without a player [default: 60 on Agones, and else never]
    #[arg(long, value_name = "N", value_parser = seconds)]
    pub idle_seconds: Option<Duration>,
}

/// All that stands around one match.
pub struct Host {
    flags: HostingFlags,
    stop: Stop,
    pod: Option<Pod>,
    metrics: Option<Metrics>,
    save: Option<SaveFile>,
    played: Duration,
    idle: Duration,
}

impl Host {
    /// From here on, SIGTERM and SIGINT end the match and not the process.
    pub fn new(flags: HostingFlags) -> Result<Self> {
        Ok(Self {
            stop: Stop::at_signals()?,
            pod: None,
            metrics: flags.metrics.as_deref().map(Metrics::serve).transpose()?,
            save: flags.save.as_deref().map(SaveFile::at).transpose()?,
            played: Duration::ZERO,
            idle: Duration::ZERO,
            flags,
        })
    }

    /// Uses the Agones sidecar, if its variable is set.
    pub fn with_any_sidecar(mut self) -> Result<Self> {
        self.pod = Pod::find()?;
        if self.pod.is_some() {
            self.flags.idle_seconds.get_or_insert(IDLE_LIMIT);
        }
        Ok(self)
    }

    /// What ends the match from another thread.
    pub fn stop(&self) -> Stop {
        self.stop.clone()
    }

    /// Opens the socket.
    pub fn bind(&mut self, address: &str) -> Result<UdpServer> {
        let secret = self.flags.secret.as_deref().map(FleetSecret::read);
        let socket = match (secret.transpose()?, &mut self.pod) {
            (Some(secret), Some(pod)) => {
                let (name, public) = pod.wait_for_address(&self.stop)?;
                let access = Access::new(secret.key_of(&name)?).public_addresses(&[public]);
                UdpServer::bind_keyed(address, access)
            }
            (Some(_), None) => bail!("--secret is for Agones, but AGONES_SDK_HTTP_PORT is not set"),
            (None, pod) => {
                if pod.is_some() {
                    eprintln!("warning: without --secret, anyone can join this server");
                }
                UdpServer::bind(address)
            }
        };
        socket.with_context(|| format!("cannot serve on {address}"))
    }

    /// Prints the first line, for which a launcher may wait.
    pub fn announce(&self, address: SocketAddr) -> Result<()> {
        print(format_args!("listening on {address}"))?;
        if let Some(metrics) = &self.metrics {
            print(format_args!(
                "metrics at http://{}/metrics",
                metrics.address
            ))?;
        }
        Ok(())
    }

    /// Makes or restores the match. Its first update offers it to Agones.
    pub fn start(&mut self, game: Game, transport: impl Transport) -> Result<PredictionManager> {
        let server = match &self.flags.restore {
            Some(path) => (fs::read(path).map_err(anyhow::Error::from))
                .and_then(|bytes| Ok(PredictionManager::restore(game, transport, &bytes)?))
                .with_context(|| format!("cannot restore {}", path.display()))?,
            None => PredictionManager::server(game, transport)?,
        };
        if let Some(pod) = &mut self.pod {
            pod.ready();
        }
        Ok(server)
    }

    /// Call it after each update. It says whether the match goes on.
    pub fn update(&mut self, server: &PredictionManager, elapsed: Duration) -> Result<bool> {
        if let Some(metrics) = &mut self.metrics {
            metrics.update(server, elapsed);
        }
        let mut players = server.players().into_iter();
        let is_empty = !players.any(|it| server.round_trip_of(it).is_some());
        let is_wanted = match &mut self.pod {
            Some(pod) => pod.update(elapsed, !is_empty)?,
            None => true,
        };
        if self.pod.as_ref().is_none_or(Pod::is_in_use) {
            self.played += elapsed;
            self.idle = if is_empty {
                self.idle + elapsed
            } else {
                Duration::ZERO
            };
        }
        let is_idle = self.flags.idle_seconds.is_some_and(|it| self.idle >= it);
        Ok(is_wanted && !is_idle && !self.stop.is_requested())
    }

    /// The time since the start or, on Agones, since the allocation.
    pub fn played(&self) -> Duration {
        self.played
    }

    /// Saves the match with its players still in it, and then tells them and Agones.
    pub fn end(self, server: &mut PredictionManager) -> Result<()> {
        // A server that never had a match must not replace the save of one that did.
        let has_match = self.pod.as_ref().is_none_or(Pod::is_in_use);
        let save = self.save.filter(|_| has_match);
        let saved = save.map_or(Ok(()), |file| file.write(server));
        server.disconnect();
        let recorded = server.stop_recording();
        if let Some(pod) = self.pod {
            pod.shut_down();
        }
        saved.and(recorded.map_err(Into::into))
    }
}
