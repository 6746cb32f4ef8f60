//! Builds the arena for a browser, and serves it on loopback beside a game server.

mod bots;
mod build;
mod matchmaker;
mod site;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Parser, value_parser};
use prediction::Replication;
use prediction::transport::{MultiServer, UdpServer};
use prediction_examples::arena::game::MAX_BOTS;
use prediction_examples::arena::run::DedicatedServer;
use prediction_examples::flags::seconds;
use prediction_examples::hosting::{Host, HostingFlags};
use tracing_subscriber::filter::LevelFilter;

use crate::bots::Bots;
use crate::matchmaker::Matchmaker;
use crate::site::Site;

/// Build the arena for a browser, and serve it on this machine, with a match that browsers and native
/// players share.
#[derive(Parser)]
#[command(name = "web")]
struct Flags {
    /// The page's port; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// How many bots play
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u16).range(..=i64::from(MAX_BOTS)))]
    bots: u16,
    /// How long to serve [default: until stopped]
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,
}

fn run(flags: &Flags) -> Result<()> {
    // Before the build, so that a port in use is not found minutes later.
    let mut site = Site::bind(flags.port)?;
    site.serve_files(&build::page("arena_page")?)?;

    let native = UdpServer::bind("127.0.0.1:0").context("cannot serve native players")?;
    let native_address = native.local_addr();
    let (mut bots, link) = Bots::start(flags.bots)?;
    let (matchmaker, browsers) = Matchmaker::start(&site.origins())?;
    let transport = MultiServer::new().with(native).with(browsers).with(link);
    let host = Host::new(HostingFlags::default())?;
    let server = DedicatedServer::start(host, transport, 0, Replication::State)?;

    println!("open {}", site.url());
    println!("a native player joins with: cargo run --release -- --join {native_address}");
    let report = server.run(flags.seconds, |server, elapsed| {
        site.answer(&matchmaker, server);
        bots.play(elapsed)
    })?;
    println!("{report}");
    Ok(())
}

fn main() -> ExitCode {
    tracing_subscriber::fmt()
        .with_max_level(LevelFilter::WARN)
        .with_writer(std::io::stderr)
        .init();
    match run(&Flags::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
