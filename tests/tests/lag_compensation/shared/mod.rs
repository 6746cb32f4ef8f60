//! The tests that run in both dimensions.

use super::dim;

mod accuracy;
mod agreement;
mod clamp;
mod forwarding;
mod game;
mod lifetimes;
mod nets;
mod queries;
mod send_rates;
mod shooters;
mod shooting_range;
mod timelines;
