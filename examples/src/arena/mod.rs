//! Players roll balls among crates in a walled square, and knock each other out.
//!
//! [`game`] is what every peer simulates, and the part to read first. The rest plays and draws it.

pub mod bot;
mod example;
pub mod game;
pub mod policies;
pub mod screen;

pub use example::Arena;
