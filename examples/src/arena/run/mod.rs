//! The ways to run the arena: all in one process, or over a network.

#[cfg(not(target_family = "wasm"))]
mod dedicated;
mod embedded;
mod frame_limiter;
mod joined;
mod policies;
mod recording;
mod session;

#[cfg(not(target_family = "wasm"))]
pub use dedicated::{DedicatedServer, serve};
pub use embedded::{EmbeddedMatch, Settings};
pub use joined::JoinedMatch;
pub use policies::{Policies, RemotePolicy};
pub use recording::{KillCam, Summary, open_recording, record};
pub use session::Session;
