//! A race for eight cars over terrain.
//!
//! [`game`] is what every peer simulates, and the part to read first. The rest plays and draws it.

mod bot;
mod example;
mod figures;
pub mod game;
pub mod screen;

pub use example::Rally;
