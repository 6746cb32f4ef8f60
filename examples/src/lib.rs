//! Example games, apart from the programs in `src/bin` that start them.
//!
//! Each game has a `game` module, which is what every peer simulates and the part to read first, and
//! a `screen` module, which only reads a manager's view and sets its input. They share the rest.

pub mod arena;
#[cfg(not(target_family = "wasm"))]
pub mod cli;
pub mod conditions;
pub mod console;
pub mod flags;
#[cfg(not(target_family = "wasm"))]
pub mod hosting;
pub mod net_graph;
#[cfg(feature = "page")]
pub mod page;
pub mod platformer;
pub mod rally;
pub mod run;
pub mod squad;
pub mod window;
