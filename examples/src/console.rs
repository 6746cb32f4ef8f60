//! What a program prints.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use tracing_subscriber::filter::LevelFilter;

/// Runs a program, and shows the library's warnings and the error that it ends in.
pub fn run(program: impl FnOnce() -> anyhow::Result<()>) -> ExitCode {
    tracing_subscriber::fmt()
        .with_max_level(LevelFilter::WARN)
        .with_writer(io::stderr)
        .init();
    match program() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Prints a line, unless the reader has gone: a launcher may close the pipe after the first.
pub fn print(line: impl Display) -> io::Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Exits as for any bad flag.
pub fn refuse(problem: &str) -> ! {
    let kind = clap::error::ErrorKind::ValueValidation;
    clap::Error::raw(kind, format!("{problem}\n")).exit()
}
