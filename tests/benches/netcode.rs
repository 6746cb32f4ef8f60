//! Prints the figures of the workloads. `docs/performance.md` explains them.

mod recordings;
mod transports;

use std::alloc::System;
use std::process::ExitCode;

use clap::Parser;
use prediction_tests::workloads::{self, Figure};
use serde_json::Map;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Measures bandwidth, CPU time and memory. It fails if a workload does not run as it should; a
/// missed target is only marked.
#[derive(Parser)]
struct Flags {
    /// Run only the keys that start with one of these
    names: Vec<String>,
    /// End with the figures as one line of JSON
    #[arg(long)]
    json: bool,
    #[arg(long, hide = true)]
    bench: bool,
}

fn figures() -> impl Iterator<Item = &'static Figure> {
    workloads::figures()
        .chain(recordings::FIGURES)
        .chain(transports::FIGURES)
}

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this program too, but only `cargo bench` passes the flag.
    if !std::env::args().any(|it| it == "--bench") {
        return ExitCode::SUCCESS;
    }
    let Flags { names, json, .. } = Flags::parse();
    let unknown = |name: &&String| !figures().any(|it| it.key.starts_with(*name));
    if let Some(name) = names.iter().find(unknown) {
        let keys: Vec<_> = figures().map(|it| it.key).collect();
        eprintln!(
            "error: no key starts with `{name}`; there are {}",
            keys.join(", ")
        );
        return ExitCode::FAILURE;
    }
    let chosen = |it: &&Figure| names.is_empty() || names.iter().any(|n| it.key.starts_with(n));

    let (mut values, mut status) = (Map::new(), ExitCode::SUCCESS);
    println!("{:<26} {:>10}  {:<15} what", "key", "figure", "target");
    for figure in figures().filter(chosen) {
        match (figure.measure)() {
            Ok(value) => {
                print_row(figure, value);
                values.insert(figure.key.into(), value.into());
            }
            Err(error) => {
                eprintln!("error: {}: {error:#}", figure.key);
                status = ExitCode::FAILURE;
            }
        }
    }
    if json {
        println!("{}", serde_json::Value::Object(values));
    }
    status
}

fn print_row(figure: &Figure, value: f64) {
    let target = match figure.target {
        Some(most) if value <= most => format!("≤ {most}"),
        Some(most) => format!("≤ {most} MISSED"),
        None => String::new(),
    };
    println!(
        "{:<26} {value:>10.3}  {target:<15} {}",
        figure.key, figure.what
    );
}
