//! What a peer shows: interpolated states, comings and goings, and events.

mod context;
mod hooks;
mod items;
mod presenter;
mod scene;
mod smoother;
mod streams;

pub use context::{Reason, View};
pub(crate) use hooks::{Notice, notify_identity, notify_module, update_identity, update_module};
pub use items::{ViewChange, Viewed};
pub(crate) use presenter::{Cause, Presenter};
pub(crate) use scene::{Scene, Timelines};
pub(crate) use streams::Streams;
