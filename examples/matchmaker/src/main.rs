//! Finds each player of the arena a server, and hands out connect tokens.

mod cluster;
mod lobby;
mod local;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use clap::{Parser, value_parser};
use prediction::Replication;
use prediction_examples::arena::Arena;
use prediction_examples::arena::bot::Bot;
use prediction_examples::arena::game::MAX_BOTS;
use prediction_examples::console;
use prediction_examples::flags::seconds;
use prediction_examples::hosting::http::{self, Response};
use prediction_examples::hosting::{FleetSecret, Stop};
use prediction_examples::run::{BotPlayer, JoinedMatch, Skill};

use crate::cluster::Cluster;
use crate::lobby::{Allocator, Lobby};
use crate::local::LocalProcesses;

/// A player who has waited longer behind others is turned away, so a stalled cluster builds no queue.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// Hand out connect tokens for matches of the arena. Each match is a process on this machine, or with
/// --cluster a server of an Agones fleet.
#[derive(Parser)]
#[command(name = "matchmaker")]
struct Flags {
    /// Where players ask; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8000")]
    listen: String,
    /// The most players in a match
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u16).range(1..=i64::from(MAX_BOTS)))]
    players: u16,
    /// How many bots ask for a match, as players would [default: 2, or 0 with --cluster]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=i64::from(MAX_BOTS)))]
    bots: Option<u16>,
    /// How long to run [default: until stopped]
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,
    /// Allocate through the Kubernetes API server at this URL
    #[arg(long, value_name = "URL", requires = "secret")]
    cluster: Option<String>,
    /// The file with the secret that the fleet's servers have too
    #[arg(long, value_name = "FILE", requires = "cluster")]
    secret: Option<PathBuf>,
    /// The fleet's name
    #[arg(
        long,
        value_name = "NAME",
        default_value = "arena",
        requires = "cluster"
    )]
    fleet: String,
    /// The folder with a service account's ca.crt, token and namespace
    #[arg(long, value_name = "DIR", requires = "cluster")]
    #[arg(default_value = "/var/run/secrets/kubernetes.io/serviceaccount")]
    credentials: PathBuf,
    /// Be the process of one local match
    #[arg(long, hide = true, exclusive = true)]
    serve_match: bool,
}

fn allocator(flags: &Flags) -> Result<Box<dyn Allocator>> {
    let Some((url, secret)) = flags.cluster.as_ref().zip(flags.secret.as_ref()) else {
        return Ok(Box::new(LocalProcesses::default()));
    };
    let secret = FleetSecret::read(secret)?;
    let cluster = Cluster::new(url, &flags.credentials, &flags.fleet, secret)?;
    Ok(Box::new(cluster))
}

fn answer(lobby: &Mutex<Lobby>) -> Response {
    let asked = Instant::now();
    let mut lobby = lobby.lock().unwrap_or_else(PoisonError::into_inner);
    let invitation = if asked.elapsed() < LONGEST_WAIT {
        lobby.invite()
    } else {
        Err(anyhow!("an earlier allocation took too long"))
    };
    match invitation.and_then(|it| Ok(serde_json::to_string(&it)?)) {
        Ok(body) => Response {
            status: "200 OK",
            content_type: "application/json",
            body,
        },
        Err(error) => {
            // The cause is for the operator: it may name what is inside the cluster.
            eprintln!("error: {error:#}");
            Response::error("503 Service Unavailable", "no server is free: try again")
        }
    }
}

fn play_as_bot(url: &str, seed: u16) {
    let joined = JoinedMatch::<Arena>::through(url, 0, Replication::State);
    if let Err(error) =
        joined.and_then(|it| it.run(Bot::new(seed.into(), Skill::Beatable), Duration::MAX))
    {
        eprintln!("a bot failed: {error:#}");
    }
}

fn run(flags: &Flags) -> Result<()> {
    if flags.serve_match {
        return local::serve_match();
    }
    let (stop, start) = (Stop::at_signals()?, Instant::now());
    let lobby = Arc::new(Mutex::new(Lobby::new(allocator(flags)?, flags.players)));
    let shared = Arc::clone(&lobby);
    let address = http::serve(&flags.listen, "POST /join", move || answer(&shared))
        .with_context(|| format!("cannot listen on {}", flags.listen))?;
    let url = format!("http://{address}");
    println!("listening on {url}");
    println!("a player joins with: cargo run --release -- --matchmaker {url}");

    let default_bots = if flags.cluster.is_some() { 0 } else { 2 };
    for seed in 0..flags.bots.unwrap_or(default_bots) {
        let url = url.clone();
        thread::spawn(move || play_as_bot(&url, seed));
    }
    while !stop.is_requested() && flags.seconds.is_none_or(|it| start.elapsed() < it) {
        thread::sleep(Duration::from_millis(50));
    }
    (lobby.lock().unwrap_or_else(PoisonError::into_inner)).close();
    Ok(())
}

fn main() -> ExitCode {
    console::run(|| run(&Flags::parse()))
}
