//! A server's life as a `GameServer` of Agones.

use std::net::SocketAddr;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use prediction::agones::Sidecar;

use super::stop::Stop;
use crate::console::print;

/// The port of the Fleet that players use.
pub const PORT_NAME: &str = "default";

const STEP: Duration = Duration::from_millis(10);
const ADDRESS_TIMEOUT: Duration = Duration::from_secs(40);
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Pod {
    sidecar: Sidecar,
    was_allocated: bool,
    had_players: bool,
}

impl Pod {
    pub fn find() -> Result<Option<Self>> {
        Ok(Sidecar::from_env()?.map(|sidecar| Self {
            sidecar,
            was_allocated: false,
            had_players: false,
        }))
    }

    /// Its name, and where players will reach it.
    pub fn wait_for_address(&mut self, stop: &Stop) -> Result<(String, SocketAddr)> {
        let start = Instant::now();
        loop {
            if let Some(server) = self.sidecar.game_server()
                && let Some(address) = server.public_address(PORT_NAME)
            {
                return Ok((server.name.clone(), address));
            }
            ensure!(
                !stop.is_requested(),
                "stopped before Agones gave an address"
            );
            ensure!(
                start.elapsed() < ADDRESS_TIMEOUT,
                "the GameServer has no IP address, or no port named {PORT_NAME:?}"
            );
            self.wait()?;
        }
    }

    pub fn ready(&mut self) {
        self.sidecar.ready();
    }

    /// Players count too, as the sidecar may have failed before it told of the allocation.
    pub fn is_in_use(&self) -> bool {
        self.was_allocated || self.had_players
    }

    /// Says whether Agones still wants this server.
    pub fn update(&mut self, elapsed: Duration, has_players: bool) -> Result<bool> {
        self.had_players |= has_players;
        match self.sidecar.update(elapsed) {
            // Its players need no sidecar.
            Err(error) if self.is_in_use() => eprintln!("warning: {error}"),
            result => result?,
        }
        let Some(server) = self.sidecar.game_server() else {
            return Ok(true);
        };
        if server.is_allocated() && !self.was_allocated {
            self.was_allocated = true;
            let (name, labels) = (&server.name, &server.labels);
            print(format_args!(
                "allocated as {name:?}, with the labels {labels:?}"
            ))?;
        }
        Ok(!server.is_ending())
    }

    /// Agones also deletes a server that has merely exited, so a failure is only told.
    pub fn shut_down(mut self) {
        self.sidecar.shut_down();
        let start = Instant::now();
        while !self.sidecar.is_flushed() && start.elapsed() < SHUTDOWN_TIMEOUT {
            _ = self.wait();
        }
        if !self.sidecar.is_flushed() {
            eprintln!("warning: the Agones sidecar did not confirm the shutdown");
        }
    }

    fn wait(&mut self) -> Result<()> {
        let before = Instant::now();
        thread::sleep(STEP);
        Ok(self.sidecar.update(before.elapsed())?)
    }
}
