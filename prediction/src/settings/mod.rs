//! A game's settings, and their checks.

mod client_limits;
mod game;
mod range;
mod smoothing;

pub use client_limits::ClientLimits;
pub(crate) use game::{InputDelay, Settings};
pub use game::{Replay, Replication};
pub use smoothing::Smoothing;
pub(crate) use smoothing::{Fade, check_soft_correction};
