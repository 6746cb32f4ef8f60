use super::dim;

mod bad_values;
mod bodies;
mod casts;
mod compatibility;
mod failures;
pub mod game;
mod holding;
mod networked;
mod policies;
mod queries;
mod script;
mod settings;
mod signals;
mod sleep;
mod tick;
mod touching;
