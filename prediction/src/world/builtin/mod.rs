//! The modules and identities that come with the library.

mod accuracy;
mod moved_transform;
mod player;
mod pose;
mod timer;
mod transform;

pub use accuracy::{Accurate, FloatAccuracy, Measure};
pub use moved_transform::{MovedTransform, Velocities};
pub(crate) use player::{PlayerRecord, PlayerViewDelay};
pub use pose::Pose;
pub use timer::TimerModule;
pub use transform::PredictedTransform;
