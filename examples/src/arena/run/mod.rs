//! The ways to run the arena: all in one process, or over UDP.

mod embedded;
mod pace;
mod policies;
mod session;
mod udp;

pub use embedded::{Embedded, Settings};
pub use policies::{Policies, Treatment};
use prediction::Replication;
pub use session::Session;
pub use udp::{Joined, serve};

/// The count, in the mode in which it means something.
fn desyncs(replication: Replication, count: u64) -> Option<u64> {
    (replication == Replication::Deterministic).then_some(count)
}

/// Bytes for each tick that one client played.
fn per_tick(bytes: u64, client_ticks: u64) -> f64 {
    bytes as f64 / client_ticks.max(1) as f64
}
