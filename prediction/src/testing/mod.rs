//! Tests of a game, on virtual time.

mod converge;
mod rounding_check;
mod sync_test;
mod test_net;

pub use sync_test::SyncTest;
pub use test_net::{ClientId, TestNet};

pub use crate::transport::Link;
