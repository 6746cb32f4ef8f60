use super::dim;

mod bad_values;
mod contacts;
pub mod game;
pub mod joints;
mod lifts;
mod pixels;
mod platforms;
mod projectiles;
mod replication;
mod riders;
mod sensor_sweeps;
pub mod vehicles;
mod walking;
