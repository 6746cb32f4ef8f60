//! What a cluster would provide.

mod api_server;
mod http;
mod sidecar;

pub use api_server::ApiServer;
pub use sidecar::{Fault, StandInSidecar};
