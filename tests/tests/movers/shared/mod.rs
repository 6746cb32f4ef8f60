use super::dim;

mod contacts;
mod flight;
mod network;
mod platforms;
mod refusals;
pub mod scene;
mod walking;
