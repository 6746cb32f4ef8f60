//! A game's dedicated server on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command};

/// A server process, which ends with its test.
pub struct Server {
    game: fn(&str) -> Command,
    pub process: Child,
    pub output: BufReader<ChildStdout>,
    pub address: String,
}

impl Server {
    pub fn start(game: fn(&str) -> Command, flags: &str) -> Self {
        let flags = format!("--serve 127.0.0.1:0 --json {flags}");
        let mut process = game(&flags).spawn().unwrap();
        let mut server = Self {
            output: BufReader::new(process.stdout.take().unwrap()),
            game,
            process,
            address: String::new(),
        };
        server.address = server.line().strip_prefix("listening on ").unwrap().into();
        server
    }

    pub fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.trim_end().into()
    }

    pub fn join(&self, seconds: u32) -> Child {
        let flags = format!(
            "--headless --join {} --json --seconds {seconds}",
            self.address
        );
        (self.game)(&flags).spawn().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It may have ended by itself.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
