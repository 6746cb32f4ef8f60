//! What only deterministic mode does.

mod following;
mod game;
mod relayed;
mod repair;
mod snapshots;
