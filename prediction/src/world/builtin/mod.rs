//! The modules and identities that come with the library.

mod accuracy;
mod moved_transform;
mod player;
mod pose;
mod state_machine;
mod timer;
mod transform;

pub use accuracy::{Accurate, FloatAccuracy, Measure};
pub use moved_transform::{MovedTransform, Velocities};
pub(crate) use player::{PlayerRecord, PlayerViewDelay};
pub use pose::Pose;
pub(crate) use state_machine::AnnounceChanges;
pub use state_machine::{PredictedStateMachine, StateChanged, StateEntered, StateExited};
pub use timer::TimerModule;
pub use transform::PredictedTransform;
