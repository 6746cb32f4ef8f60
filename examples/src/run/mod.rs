//! The ways to run any [`Example`]: all in one process, or over a network.

#[cfg(not(target_family = "wasm"))]
mod dedicated;
mod embedded;
mod example;
mod frame_limiter;
mod hit_counts;
mod joined;
mod odometer;
mod recording;
mod report;
mod session;

#[cfg(not(target_family = "wasm"))]
pub use dedicated::{DedicatedServer, serve};
pub use embedded::{EmbeddedMatch, Settings};
pub use example::{BotPlayer, Example, Figures, Pawn, Skill, TICK_RATE, own, positions, sole};
pub use hit_counts::{HitCounts, HitEvent};
pub use joined::JoinedMatch;
pub use recording::{KillCam, Summary, open_recording, playback_of, record};
pub use report::{Convergence, Report};
pub use session::Session;
