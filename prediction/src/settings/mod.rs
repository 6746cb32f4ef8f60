//! A game's settings, and their checks.

mod client_limits;
mod game;
mod range;
mod send_schedule;
mod smoothing;

pub use client_limits::ClientLimits;
pub(crate) use game::{InputDelay, Settings};
pub use game::{Replay, Replication};
pub(crate) use game::{check_bandwidth, check_priority};
pub(crate) use range::within;
pub(crate) use send_schedule::SendSchedule;
pub use smoothing::Smoothing;
pub(crate) use smoothing::{Fade, check_soft_correction};
