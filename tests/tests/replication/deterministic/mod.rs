//! What only deterministic mode does.

mod game;
mod relayed;
mod repair;
mod snapshots;
mod steps;
