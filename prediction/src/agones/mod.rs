//! Runs a server as a `GameServer` of [Agones](https://agones.dev), through its sidecar's REST API.
//!
//! ```no_run
//! # use std::time::Duration;
//! use prediction::agones::Sidecar;
//!
//! let mut sidecar = Sidecar::from_env()?.ok_or("this is no pod of Agones")?;
//! sidecar.ready();
//! while !sidecar.game_server().is_some_and(|it| it.is_allocated()) {
//!     let tick = Duration::from_millis(16);
//!     std::thread::sleep(tick);
//!     sidecar.update(tick)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod game_server;
mod sidecar;
mod worker;

pub use error::SidecarError;
pub use game_server::GameServer;
pub use sidecar::Sidecar;
