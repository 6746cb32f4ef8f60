//! Headless `App`s that play against each other over the simulated link, on virtual time.

mod entities;
mod game;
mod matches;
mod messages;
mod poses;
mod stage;
