//! Example games, apart from the programs in `src/bin` that start them.
//!
//! Each game has a `game` module, which is what every peer simulates and the part to read first, and
//! a `screen` module, which only reads a manager's view and sets its input.

pub mod arena;
pub mod conditions;
pub mod flags;
#[cfg(not(target_family = "wasm"))]
pub mod hosting;
pub mod net_graph;
#[cfg(feature = "page")]
pub mod page;
pub mod platformer;
pub mod window;
