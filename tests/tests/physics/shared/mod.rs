use super::dim;

mod bad_values;
mod bodies;
mod carrying;
mod casts;
mod compatibility;
mod contact_tracking;
pub mod game;
mod mispredictions;
mod policies;
mod queries;
mod query_timing;
mod replication;
mod scripted_game;
mod settings;
mod signals;
mod sleep;
mod tick_order;
