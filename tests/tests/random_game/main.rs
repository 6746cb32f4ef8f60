//! Seeded games that use every feature at once, under random faults.
//!
//! ```sh
//! SEEDS=0..2000 cargo test --workspace --test random_game -- --nocapture
//! ```
//!
//! A new feature joins in `setup` if it is a setting, in `game` if hooks use it, in `server`,
//! `director` or `client` if a peer's loop does, and in `checks` with what it promises.

mod checks;
mod client;
mod director;
mod failures;
mod frame;
mod game;
mod links;
mod play;
mod random;
mod server;
mod setup;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;

use failures::Failures;
use setup::Setup;

/// Those that run unless `SEEDS` names others. The single ones strain the rate control, the clocks, the view,
/// soft correction and the loading of levels.
const USUAL_SEEDS: &str = "1..9,42,52,61,103,169,247,446,763,912,1008,1235,1453,1656,1660";

#[test]
fn random_games_keep_every_promise() {
    let seeds = parse_seeds(&std::env::var("SEEDS").unwrap_or(USUAL_SEEDS.into()));
    let (waiting, failed) = (Mutex::new(seeds.iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(&seed) = next() {
                    if !passes(seed) {
                        failed.lock().unwrap().push(seed);
                    }
                }
            });
        }
    });
    let mut failed = failed.into_inner().unwrap();
    failed.sort_unstable();
    println!("{} of {} seeds failed", failed.len(), seeds.len());
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

fn passes(seed: u64) -> bool {
    let (setup, mut failures) = (Setup::of(seed), Failures::default());
    if catch_unwind(AssertUnwindSafe(|| play::play(setup, &mut failures))).is_err() {
        failures.add("no panic", "see the message above");
    }
    if !failures.is_empty() {
        let replay = format!("SEEDS={seed} cargo test --workspace --test random_game");
        println!("{setup:?}\n{failures}  replay it with: {replay}\n");
    }
    failures.is_empty()
}

/// Seeds and half-open ranges of them, between commas.
fn parse_seeds(text: &str) -> Vec<u64> {
    let number = |text: &str| -> u64 { text.trim().parse().expect("SEEDS is like `7,100..200`") };
    let parts = text.split(',').map(|part| match part.split_once("..") {
        Some((first, end)) => number(first)..number(end),
        None => number(part)..number(part) + 1,
    });
    parts.flatten().collect()
}
