//! Runs the examples as processes.

use std::process::{Command, Output, Stdio};
use std::time::Duration;

use prediction::Replication;
use prediction::testing::Link;
use prediction_examples::run::{Example, Session, Settings, TICK_RATE};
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

/// The link on which squad and rally must meet their targets.
pub const BAD_LINK: &str = "--headless --json --rtt-ms 150 --jitter-ms 15 --loss 0.03";

/// Bots, and a client for the test to steer, on that link.
pub fn session<E: Example>(bots: u16, replication: Replication) -> Session<E> {
    let link = Link::default()
        .rtt(Duration::from_millis(150))
        .jitter(Duration::from_millis(15))
        .loss(0.03);
    Session::embedded(Settings {
        bots,
        late_join: None,
        link,
        seed: 0,
        replication,
    })
    .unwrap()
}

/// Plays until `find` gives something, for at most so many seconds.
#[track_caller]
pub fn play_until<E: Example, T>(
    session: &mut Session<E>,
    seconds: u32,
    mut find: impl FnMut(&mut Session<E>) -> Option<T>,
) -> T {
    let tick = session.client().tick_duration();
    let found = (0..seconds * TICK_RATE).find_map(|_| {
        session.advance(tick).unwrap();
        find(session)
    });
    found.expect("it never happened")
}
