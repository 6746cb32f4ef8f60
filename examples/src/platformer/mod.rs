//! A hero runs, jumps, pushes boxes and rides a ferry to collect coins, in 2D.
//!
//! [`game`] is what every peer simulates, and the part to read first.

pub mod bot;
pub mod game;
pub mod screen;
