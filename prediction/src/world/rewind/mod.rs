//! Lag compensation without the geometry: what each player was looking at, and where targets were.

mod forwarded;
mod platforms;
mod pose_history;
mod snapshot;
mod target_pose;
mod tracks;
mod view_delay;
mod view_tick;

pub(crate) use forwarded::ForwardedDelay;
pub use pose_history::{PoseHistory, PoseInterval, TargetMotion};
pub use tracks::ColliderRollback;
pub(crate) use tracks::{
    PoseTracks, forget_poses_before, is_hittable, record_poses, record_relayed_poses,
};
pub(crate) use view_delay::{
    ViewDelay, ViewDelays, claim_view_delay, clamp_view_delay, take_view_delays,
};
pub use view_tick::ViewTick;
