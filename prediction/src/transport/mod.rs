//! How packets travel between a server and its clients.
//!
//! A [`Transport`] carries datagrams. `UdpServer` and `UdpClient` (feature `udp`) do so over a real
//! network, [`LinkServer`] and [`LinkClient`] over a simulated one, on virtual time.

mod connection_id;
mod error;
mod interface;
mod link;
#[cfg(feature = "udp")]
mod udp;

pub use connection_id::ConnectionId;
pub use error::TransportError;
pub use interface::{CloseReason, MAX_PACKET_BYTES, Transport, TransportEvent};
pub(crate) use interface::{HEADER_BYTES, MIN_PACKET_BYTES};
pub use link::{Link, LinkClient, LinkNetwork, LinkServer, Trace, TraceError, Traffic};
#[cfg(feature = "udp")]
pub use udp::{Access, ConnectToken, PrivateKey, UdpClient, UdpServer};
