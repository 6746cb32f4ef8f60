use super::dim;

mod accuracy;
mod agreement;
mod clamp;
mod forwarding;
mod game;
mod lifetimes;
mod queries;
mod range;
mod shooters;
mod timelines;
