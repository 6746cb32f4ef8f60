//! The ways to run the arena: all in one process, or over UDP.

mod embedded;
mod frame_limiter;
mod policies;
mod session;
mod udp;

pub use embedded::{EmbeddedMatch, Settings};
pub use policies::{Policies, RemotePolicy};
pub use session::Session;
pub use udp::{JoinedMatch, serve};
