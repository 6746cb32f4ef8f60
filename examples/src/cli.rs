//! The command line that the 3D games share.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::{ArgGroup, CommandFactory, FromArgMatches, Parser, value_parser};
use prediction::Replication;
use prediction::testing::Link;
use prediction::transport::{Trace, TraceError};

use crate::conditions::LinkConditions;
use crate::console::{self, print, refuse};
use crate::flags::{seconds, share};
use crate::hosting::HostingFlags;
use crate::run::{
    self, BotPlayer, Convergence, EmbeddedMatch, Example, JoinedMatch, Report, Session, Settings,
    Skill, Summary,
};
use crate::window::screen::{self, Screen};
use crate::window::{self, replay};

const DEFAULT_LENGTH: Duration = Duration::from_secs(5);

#[derive(Parser, Clone)]
#[command(allow_negative_numbers = true)]
#[command(group = ArgGroup::new("udp").conflicts_with_all([
    "clients", "late_join", "rtt_ms", "jitter_ms", "loss", "trace_down", "trace_up",
]))]
struct Flags {
    /// Open no window: bots play, and an embedded game runs as fast as possible
    #[arg(long)]
    headless: bool,
    /// How long to play [default: 5 if headless; in a window or with --serve, until stopped]
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,
    #[arg(long, value_name = "N")]
    clients: Option<u16>,
    /// Have the last of them join this far into the match
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    late_join: Option<Duration>,
    /// The simulated round trip
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u64).range(..=60_000))]
    rtt_ms: u64,
    /// The most extra delay of a simulated packet
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u64).range(..=60_000))]
    jitter_ms: u64,
    /// The share of simulated packets that is lost, such as 0.05
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share)]
    loss: f64,
    /// Limit each client's download to a recorded capacity, in mahimahi's format
    #[arg(long, value_name = "FILE", value_parser = trace)]
    trace_down: Option<Trace>,
    /// The same for its upload
    #[arg(long, value_name = "FILE", value_parser = trace)]
    trace_up: Option<Trace>,
    /// Send inputs instead of state; over UDP, give it to the server and to each client
    #[arg(long)]
    deterministic: bool,
    /// Seeds the game, the bots and the simulated link
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// End with the report as one line of JSON
    #[arg(long)]
    json: bool,
    /// Run a dedicated UDP server, such as on 127.0.0.1:5000; port 0 picks a free one
    #[arg(long, value_name = "ADDR", group = "udp")]
    serve: Option<String>,
    /// Play on a UDP server
    #[arg(long, value_name = "ADDR", group = "udp")]
    join: Option<String>,
    /// Play in the match that a matchmaker finds, such as at `http://127.0.0.1:8000`
    #[arg(long, value_name = "URL", group = "udp")]
    matchmaker: Option<String>,
    /// Record the match: the server's side of it, or with --join this client's
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Watch a recording; if headless, say what is in it
    #[arg(long, value_name = "FILE", conflicts_with_all = [
        "record", "serve", "join", "matchmaker", "clients", "late_join", "rtt_ms", "jitter_ms", "loss", "trace_down", "trace_up",
        "deterministic", "seed",
    ])]
    play: Option<PathBuf>,
    #[command(flatten, next_help_heading = "With --serve")]
    hosting: HostingFlags,
}

fn trace(path: &str) -> Result<Trace, TraceError> {
    Trace::from_file(path)
}

impl Flags {
    fn parse_for<E: Example>(about: &str) -> Self {
        let about = format!(
            "{about}: by default, with the server in this process, behind a simulated link. \
             The exit status is 1 if the clients do not converge or cannot connect"
        );
        let default = E::DEFAULT_BOTS.map_or("every free seat".into(), |it| it.to_string());
        let command = Self::command()
            .name(E::NAME)
            .about(about)
            .mut_arg("clients", |it| {
                it.help(format!(
                    "How many bots join the embedded server [default: {default}]"
                ))
                .value_parser(value_parser!(u16).range(1..=i64::from(E::MAX_BOTS)))
            });
        let flags = Self::from_arg_matches(&command.get_matches()).unwrap_or_else(|it| it.exit());
        if let Some(why) = E::NEEDS_STATE.filter(|_| flags.deterministic) {
            refuse(&format!(
                "{} can't run with --deterministic: {why}",
                E::NAME
            ));
        }
        flags
    }

    fn replication(&self) -> Replication {
        if self.deterministic {
            Replication::Deterministic
        } else {
            Replication::State
        }
    }

    fn conditions(&self) -> LinkConditions {
        let jitter = Duration::from_millis(self.jitter_ms);
        let mut link = Link::default().jitter(jitter).seed(self.seed);
        if let Some(trace) = &self.trace_down {
            link = link.trace_down(trace.clone());
        }
        if let Some(trace) = &self.trace_up {
            link = link.trace_up(trace.clone());
        }
        LinkConditions::new(link, self.rtt_ms, self.loss)
    }

    fn settings<E: Example>(&self, people: u16) -> Settings {
        let free_seats = E::MAX_BOTS - people;
        let bots = self.clients.or(E::DEFAULT_BOTS).unwrap_or(free_seats);
        if E::DEFAULT_BOTS.is_none() && bots > free_seats {
            refuse(&format!(
                "--clients {bots} leaves no seat for you: give at most {free_seats}, or --headless"
            ));
        }
        Settings {
            bots,
            late_join: self.late_join,
            link: self.conditions().link(),
            seed: self.seed,
            replication: self.replication(),
        }
    }

    fn joined<E: Example>(&self) -> Result<Option<JoinedMatch<E>>> {
        let (seed, replication) = (self.seed, self.replication());
        match (&self.join, &self.matchmaker) {
            (Some(address), _) => JoinedMatch::open(address, seed, replication).map(Some),
            (_, Some(url)) => JoinedMatch::through(url, seed, replication).map(Some),
            _ => Ok(None),
        }
    }

    fn check_late_join(&self, length: Duration) {
        if self.late_join.is_some_and(|time| time >= length) {
            refuse("--late-join must be less than --seconds");
        }
    }
}

async fn in_window<S: Screen>(flags: Flags) -> Result<Report> {
    let mut session = match flags.joined()? {
        Some(joined) => Session::Joined(Box::new(joined)),
        None => Session::embedded(flags.settings::<S::Example>(1))?,
    };
    run::record(session.best_informed(), flags.record.as_deref())?;
    screen::play::<S>(session, flags.conditions(), flags.seconds).await
}

fn run<S: Screen>(flags: &Flags) -> Result<Report> {
    let record_to = flags.record.as_deref();
    if let Some(address) = &flags.serve {
        return run::serve::<S::Example>(
            address,
            flags.hosting.clone(),
            flags.seconds,
            flags.seed,
            flags.replication(),
            record_to,
        );
    }
    if !flags.headless {
        flags.check_late_join(flags.seconds.unwrap_or(Duration::MAX));
        match window::open(S::TITLE, in_window::<S>(flags.clone())) {
            Ok(report) => return report,
            Err(why) => eprintln!("{why}: running headless"),
        }
    }
    let length = flags.seconds.unwrap_or(DEFAULT_LENGTH);
    flags.check_late_join(length);
    match flags.joined::<S::Example>()? {
        Some(mut joined) => {
            run::record(joined.client(), record_to)?;
            joined.run(BotPlayer::new(flags.seed, Skill::Best), length)
        }
        None => {
            EmbeddedMatch::<S::Example>::run(flags.settings::<S::Example>(0), length, record_to)
        }
    }
}

fn watch<S: Screen>(path: &Path, flags: &Flags) -> Result<()> {
    let open = || run::open_recording::<S::Example>(path);
    if !flags.headless {
        match window::open(
            S::TITLE,
            replay::watch::<S::Spectator>(open()?, flags.seconds),
        ) {
            Ok(result) => return result,
            Err(why) => eprintln!("{why}: running headless"),
        }
    }
    let summary = Summary::of::<S::Example>(open()?, flags.seconds)?;
    if flags.json {
        print(summary.to_json())?;
    } else {
        print(&summary)?;
    }
    Ok(())
}

fn play<S: Screen>(flags: &Flags) -> Result<()> {
    if let Some(path) = &flags.play {
        return watch::<S>(path, flags);
    }
    let report = run::<S>(flags)?;
    if flags.json {
        print(report.to_json())?;
    } else {
        print(&report)?;
    }
    if let Convergence::Diverged(why) = report.convergence {
        bail!("a client did not converge: {why}");
    }
    Ok(())
}

/// All of a game's program. `about` starts its help.
pub fn main<S: Screen>(about: &str) -> ExitCode {
    console::run(|| play::<S>(&Flags::parse_for::<S::Example>(about)))
}
