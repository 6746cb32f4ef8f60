//! Runs rally from the command line.

use prediction_examples::rally::screen::RallyScreen;

fn main() -> std::process::ExitCode {
    prediction_examples::cli::main::<RallyScreen>("A race for eight cars over terrain")
}
