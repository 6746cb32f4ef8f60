//! The modules and identities that come with the library.

mod accuracy;
mod player;
mod pose;
mod timer;
mod transform;

pub use accuracy::{Accurate, FloatAccuracy, Measure};
pub(crate) use player::{PlayerRecord, PlayerViewDelay};
pub use pose::Pose;
pub use timer::TimerModule;
pub use transform::PredictedTransform;
