//! Lag compensation without the geometry: what each player was looking at, and where targets were.

mod forwarded;
mod interval;
mod platforms;
mod pose_history;
mod record;
mod save;
mod seen_targets;
mod snapshot;
mod target_pose;
mod tracks;
mod view_delay;
mod view_tick;

pub(crate) use forwarded::ForwardedDelay;
pub use interval::{PoseInterval, TargetMotion};
pub use pose_history::PoseHistory;
pub(crate) use record::{forget_poses_before, is_hittable, record_poses, record_relayed_poses};
pub use seen_targets::SeenTargets;
pub use tracks::ColliderRollback;
pub(crate) use tracks::PoseTracks;
pub(crate) use view_delay::{
    SavedViewDelays, ViewDelay, ViewDelays, claim_view_delay, clamp_view_delay, take_view_delays,
};
pub use view_tick::ViewTick;
