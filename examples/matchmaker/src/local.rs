//! Matches as processes on this machine: this program again, with a key on its standard input.

use std::env;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use prediction::Replication;
use prediction::transport::{Access, PrivateKey, UdpServer};
use prediction_examples::arena::Arena;
use prediction_examples::hosting::{Host, HostingFlags, IDLE_LIMIT};
use prediction_examples::run::DedicatedServer;

use crate::lobby::{Allocation, Allocator};

const MAX_MATCHES: usize = 32;

#[derive(Default)]
pub struct LocalProcesses(Vec<Child>);

impl Allocator for LocalProcesses {
    fn allocate(&mut self) -> Result<Allocation> {
        self.0.retain_mut(|it| matches!(it.try_wait(), Ok(None)));
        ensure!(
            self.0.len() < MAX_MATCHES,
            "{MAX_MATCHES} matches are running"
        );
        let mut command = Command::new(env::current_exe()?);
        command.arg("--serve-match");
        let child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        self.0.push(child);
        let child = self.0.last_mut().expect("it was just added");
        let pipes = child.stdin.as_mut().zip(child.stdout.as_mut());
        let (input, output) = pipes.expect("both are piped");

        let (key, mut line) = (PrivateKey::generate(), String::new());
        input.write_all(&key.to_bytes())?;
        BufReader::new(output).read_line(&mut line)?;
        Ok(Allocation {
            name: format!("process {}", child.id()),
            address: line.trim().parse().context("its process did not start")?,
            key,
        })
    }

    fn is_open(&mut self, _age: Duration) -> bool {
        self.0
            .last_mut()
            .is_some_and(|it| matches!(it.try_wait(), Ok(None)))
    }
}

impl Drop for LocalProcesses {
    fn drop(&mut self) {
        for child in &mut self.0 {
            // This closes its input, which ends its match.
            _ = child.wait();
        }
    }
}

/// Reads a key, prints its address, and plays until it is idle or the matchmaker has gone.
pub fn serve_match() -> Result<()> {
    let mut key = [0; 32];
    io::stdin().read_exact(&mut key).context("got no key")?;
    let access = Access::new(PrivateKey::from_bytes(&key)?);
    let host = Host::new(HostingFlags {
        idle_seconds: Some(IDLE_LIMIT),
        ..HostingFlags::default()
    })?;
    let stop = host.stop();
    thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        stop.request();
    });
    let socket = UdpServer::bind_keyed("127.0.0.1:0", access)?;
    let address = socket.local_addr();
    let server = DedicatedServer::<Arena>::start(host, socket, 0, Replication::State)?;
    println!("{address}");
    server.run(None, |_, _| Ok(())).map(drop)
}
