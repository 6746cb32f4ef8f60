//! Tests of a game, on virtual time.

mod converge;
mod net;
mod sync;

pub use net::{ClientId, TestNet};
pub use sync::SyncTest;

pub use crate::transport::Link;
