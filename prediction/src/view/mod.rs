//! What a peer shows: interpolated states, what enters and leaves the view, and events.

mod anchor;
mod announcer;
mod deferred;
mod drawn_frame;
mod in_view;
mod jump_finder;
mod jumps;
mod offsets;
mod presence;
mod presenter;
mod replaced;
mod scene;
mod streams;
mod ties;
mod timelines;
mod update_view;
mod viewed;

pub use in_view::InView;
pub(crate) use presence::Cause;
pub(crate) use presenter::Presenter;
pub(crate) use scene::Scene;
pub(crate) use streams::Streams;
pub(crate) use timelines::Timelines;
pub use viewed::{ViewChange, Viewed};
