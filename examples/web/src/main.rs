//! Builds a game for a browser, and serves it on loopback beside a game server.

mod bots;
mod build;
mod matchmaker;
mod site;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use prediction::Replication;
use prediction::transport::{MultiServer, UdpServer};
use prediction_examples::arena::Arena;
use prediction_examples::console::{self, print, refuse};
use prediction_examples::flags::seconds;
use prediction_examples::hosting::{Host, HostingFlags};
use prediction_examples::rally::Rally;
use prediction_examples::run::{DedicatedServer, Example};
use prediction_examples::squad::Squad;

use crate::bots::Bots;
use crate::matchmaker::Matchmaker;
use crate::site::Site;

#[derive(Clone, Copy, ValueEnum)]
enum GameName {
    Arena,
    Squad,
    Rally,
}

/// Build a game for a browser, and serve it on this machine, with a match that browsers and native
/// players share.
#[derive(Parser)]
#[command(name = "web")]
struct Flags {
    /// Which one
    #[arg(value_enum, default_value_t = GameName::Arena)]
    game: GameName,
    /// The page's port; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// How many bots play [default: 3 in the arena, and else all seats but two]
    #[arg(long, value_name = "N")]
    bots: Option<u16>,
    /// How long to serve [default: until stopped]
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,
}

fn run<E: Example>(flags: &Flags) -> Result<()> {
    let bots = flags
        .bots
        .unwrap_or(E::DEFAULT_BOTS.map_or(E::MAX_BOTS - 2, |_| 3));
    if bots > E::MAX_BOTS {
        refuse(&format!("--bots must be at most {}", E::MAX_BOTS));
    }
    // Before the build, so that a port in use is not found minutes later.
    let mut site = Site::bind(flags.port)?;
    site.serve_files(&build::page(E::NAME)?)?;

    let native = UdpServer::bind("127.0.0.1:0").context("cannot serve native players")?;
    let native_address = native.local_addr();
    let (mut bots, link) = Bots::<E>::start(bots)?;
    let (matchmaker, browsers) = Matchmaker::start(&site.origins())?;
    let transport = MultiServer::new().with(native).with(browsers).with(link);
    let host = Host::new(HostingFlags::default())?;
    let server = DedicatedServer::<E>::start(host, transport, 0, Replication::State)?;

    print(format_args!("open {}", site.url()))?;
    print(format_args!(
        "a native player joins with: cargo run --release --bin {} -- --join {native_address}",
        E::NAME
    ))?;
    let report = server.run(flags.seconds, |server, elapsed| {
        site.answer::<E>(&matchmaker, server);
        bots.play(elapsed)
    })?;
    Ok(print(report)?)
}

fn main() -> ExitCode {
    let flags = Flags::parse();
    console::run(|| match flags.game {
        GameName::Arena => run::<Arena>(&flags),
        GameName::Squad => run::<Squad>(&flags),
        GameName::Rally => run::<Rally>(&flags),
    })
}
