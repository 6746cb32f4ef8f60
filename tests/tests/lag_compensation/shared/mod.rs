//! The tests that run in both dimensions.

use super::dim;

mod accuracy;
mod agreement;
mod clamp;
mod drawn_queries;
mod fighters;
mod forwarding;
mod game;
mod hitboxes;
mod lifetimes;
mod limbs;
mod nets;
mod passengers;
mod projectiles;
mod queries;
mod send_rates;
mod shooters;
mod shooting_range;
mod timelines;
