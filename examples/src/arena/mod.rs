//! Players roll balls among crates in a walled square, and knock each other out.
//!
//! [`game`] is what every peer simulates, and the part to read first. The rest plays and runs it.

pub mod bot;
pub mod game;
pub mod hit_counts;
pub mod report;
pub mod run;
pub mod screen;
