//! Runs squad from the command line.

use prediction_examples::squad::screen::SquadScreen;

fn main() -> std::process::ExitCode {
    prediction_examples::cli::main::<SquadScreen>("A first-person shooter for two teams of five")
}
