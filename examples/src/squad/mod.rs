//! A first-person shooter for two teams of five.
//!
//! [`game`] is what every peer simulates, and the part to read first. The rest plays and draws it.

mod bot;
mod example;
pub mod game;
pub mod screen;

pub use example::Squad;
