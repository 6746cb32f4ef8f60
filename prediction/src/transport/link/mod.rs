//! A simulated network, seeded and on virtual time.

mod bottleneck;
mod endpoints;
mod network;
mod pipe;
mod random;
mod settings;
mod trace;

pub use endpoints::{LinkClient, LinkNetwork, LinkServer};
pub use network::Traffic;
pub use settings::Link;
pub use trace::{Trace, TraceError};
