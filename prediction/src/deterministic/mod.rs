//! Deterministic replication: the server sends what goes into each tick, not what comes out.
//!
//! A *step* is the difference between the end of one tick and the next tick once its server-only
//! code has run and its inputs are taken, with a checksum of that tick's end. Steps travel in order
//! on the control channel. A client starts from a snapshot, and takes another if a checksum fails.

mod confirmed_world;
mod recorder;
mod snapshot;
mod step;
mod step_assets;
mod step_sender;
mod tables;

pub(crate) use confirmed_world::ConfirmedWorld;
pub(crate) use recorder::StepRecorder;
pub(crate) use step_sender::StepSender;
