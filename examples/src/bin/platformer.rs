//! Runs the platformer from the command line.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Parser, value_parser};
use prediction::testing::{ClientId, Link, TestNet};
use prediction_examples::conditions::LinkConditions;
use prediction_examples::console;
use prediction_examples::flags::{seconds, share};
use prediction_examples::platformer::bot::HeroBot;
use prediction_examples::platformer::game::{Hero, TICK_RATE, game};
use prediction_examples::platformer::screen;
use prediction_examples::window;

const DEFAULT_LENGTH: Duration = Duration::from_secs(20);

/// Collect coins as the client of a server in this process, behind a simulated link. The exit status
/// is 1 if the client does not converge or cannot connect.
#[derive(Parser, Clone, Copy)]
#[command(name = "platformer", allow_negative_numbers = true)]
struct Flags {
    /// Open no window: a bot plays, as fast as possible
    #[arg(long)]
    headless: bool,
    /// How long to play [default: 20 if headless; in a window, until stopped]
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,
    /// The simulated round trip
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u64).range(..=60_000))]
    rtt_ms: u64,
    /// The share of simulated packets that is lost, such as 0.05
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share)]
    loss: f64,
}

fn start(flags: Flags) -> Result<(TestNet, ClientId, LinkConditions)> {
    let conditions = LinkConditions::new(Link::default(), flags.rtt_ms, flags.loss);
    let mut net = TestNet::new(game, conditions.link())?;
    let player = net.connect().context("could not connect")?;
    Ok((net, player, conditions))
}

async fn in_window(flags: Flags) -> Result<TestNet> {
    let (mut net, player, conditions) = start(flags)?;
    screen::play(&mut net, player, conditions, flags.seconds).await?;
    Ok(net)
}

fn run(flags: Flags) -> Result<TestNet> {
    if !flags.headless {
        match window::open("Platformer", in_window(flags)) {
            Ok(net) => return net,
            Err(why) => eprintln!("{why}: running headless"),
        }
    }
    let ((mut net, player, _), mut bot) = (start(flags)?, HeroBot::default());
    let length = flags.seconds.unwrap_or(DEFAULT_LENGTH);
    for _ in 0..(length * TICK_RATE).as_secs() {
        bot.play(net.client_mut(player));
        net.run_ticks(1)?;
    }
    Ok(net)
}

fn play(flags: Flags) -> Result<()> {
    let mut net = run(flags)?;
    net.settle()?;
    for hero in net.server().view::<Hero>() {
        println!("coins       {}", hero.coins());
        println!("falls       {}", hero.falls());
    }
    net.check_converged()
        .context("the client did not converge")?;
    println!("converged   yes");
    Ok(())
}

fn main() -> ExitCode {
    console::run(|| play(Flags::parse()))
}
