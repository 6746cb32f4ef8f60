//! Runs the arena from the command line.

use prediction_examples::arena::screen::ArenaScreen;

fn main() -> std::process::ExitCode {
    prediction_examples::cli::main::<ArenaScreen>("Roll a ball among crates, and knock out bots")
}
