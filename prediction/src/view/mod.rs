//! What a peer shows: interpolated states, what enters and leaves the view, and events.

mod announcer;
mod deferred;
mod jumps;
mod offsets;
mod presence;
mod presenter;
mod scene;
mod streams;
mod update_view;
mod viewed;

pub(crate) use presence::Cause;
pub(crate) use presenter::Presenter;
pub(crate) use scene::{Scene, Timelines};
pub(crate) use streams::Streams;
pub use viewed::{ViewChange, Viewed};
