//! Runs one set of scenario tests in both replication modes.

use std::process::Command;

use prediction::{Game, Replication};

const DETERMINISTIC: &str = "PREDICTION_TEST_DETERMINISTIC";

pub fn is_deterministic() -> bool {
    std::env::var_os(DETERMINISTIC).is_some()
}

/// An empty game in the mode of this run.
pub fn game(name: &str) -> Game {
    match is_deterministic() {
        true => Game::new(name).replication(Replication::Deterministic),
        false => Game::new(name),
    }
}

/// Runs the calling test binary again in deterministic mode, apart from the tests whose names
/// contain one of `state_only`: those of rules that the modes don't share.
pub fn run_again_deterministic(state_only: &[&str]) {
    if is_deterministic() {
        return;
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.args(state_only.iter().flat_map(|name| ["--skip", name]));
    let output = again.env(DETERMINISTIC, "1").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    let failures = report
        .find("failures:")
        .map_or(&*report, |at| &report[at..]);
    assert!(output.status.success(), "{failures}");
}
