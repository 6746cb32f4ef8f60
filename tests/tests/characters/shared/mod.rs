use super::dim;

mod bad_values;
mod contacts;
pub mod game;
mod platforms;
mod projectiles;
mod replication;
mod riders;
mod walking;
