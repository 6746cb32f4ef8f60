//! A simulated network, seeded and on virtual time.

mod bottleneck;
mod ends;
mod network;
mod pipe;
mod random;
mod settings;
mod trace;

pub use ends::{LinkClient, LinkNetwork, LinkServer};
pub use network::Traffic;
pub use settings::Link;
pub use trace::{Trace, TraceError};
