//! The ways to run the arena: all in one process, or over UDP.

mod embedded;
mod frame_limiter;
mod policies;
mod recording;
mod session;
mod udp;

pub use embedded::{EmbeddedMatch, Settings};
pub use policies::{Policies, RemotePolicy};
pub use recording::{KillCam, Summary, open_recording, record};
pub use session::Session;
pub use udp::{JoinedMatch, serve};
