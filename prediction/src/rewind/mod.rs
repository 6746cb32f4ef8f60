//! Lag compensation without the geometry: what each player was looking at, and where targets were.

mod delays;
mod forwarded;
mod past;
mod place;
mod saving;
mod sweep;
mod view_tick;

pub(crate) use delays::{Delay, Delays};
pub(crate) use forwarded::Forwarded;
pub use past::ColliderRollback;
pub(crate) use past::{Past, is_hittable};
pub use sweep::{Recall, Sweep, Swept};
pub use view_tick::ViewTick;
