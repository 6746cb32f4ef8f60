//! Runs the examples as processes.

use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub fn arena(flags: &str) -> Command {
    program(env!("CARGO_BIN_EXE_arena"), flags)
}

/// It sees no display, even if the tests run on a desktop.
pub fn program(path: &str, flags: &str) -> Command {
    let mut command = Command::new(path);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command.args(flags.split_whitespace());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The last line of a run that succeeded.
#[track_caller]
pub fn report(output: &Output) -> Value {
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8_lossy(&output.stdout);
    serde_json::from_str(text.lines().last().unwrap()).unwrap()
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().expect("the report has this number")
}

#[track_caller]
pub fn assert_fails(flags: &str, status: i32, cause: &str) -> Output {
    let output = arena(flags).output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{flags}: {output:?}");
    assert!(error.contains(cause), "{flags}: {error}");
    output
}
