//! How packets travel between a server and its clients.
//!
//! A [`Transport`] carries datagrams. [`LinkServer`] and [`LinkClient`] do so over a simulated network, on
//! virtual time. For a real one:
//!
//! | Feature | Server | Client |
//! | --- | --- | --- |
//! | `udp` | `UdpServer` | `UdpClient` |
//! | `webtransport` | `WebTransportServer` | `BrowserClient`, of the feature `browser` |
//! | `websocket` | `WebSocketServer` | the same, as its fallback |
//!
//! A [`MultiServer`] joins several servers, so that their players share one match.

// In layers: each imports only from those above it.
mod connection_id;
mod error;
mod refusal;

mod interface;

#[cfg(feature = "__server")]
mod listen;
#[cfg(feature = "__datagrams")]
mod socket;
#[cfg(feature = "__tokens")]
mod token;

mod link;
mod multi;
#[cfg(feature = "udp")]
mod udp;
#[cfg(any(feature = "__web_server", feature = "browser"))]
mod web;

pub use connection_id::ConnectionId;
pub use error::TransportError;
pub use interface::{CloseReason, MAX_PACKET_BYTES, Transport, TransportEvent, TransportKind};
pub(crate) use interface::{HEADER_BYTES, MIN_PACKET_BYTES};
pub use link::{Link, LinkClient, LinkNetwork, LinkServer, Trace, TraceError, Traffic};
pub use multi::MultiServer;
pub use refusal::Refusal;
#[cfg(feature = "__server")]
pub use token::Access;
#[cfg(feature = "__tokens")]
pub use token::{ConnectToken, PrivateKey};
#[cfg(feature = "udp")]
pub use udp::{UdpClient, UdpServer};
#[cfg(feature = "__web_server")]
pub use web::Certificate;
#[cfg(feature = "websocket")]
pub use web::WebSocketServer;
#[cfg(feature = "webtransport")]
pub use web::WebTransportServer;
#[cfg(feature = "browser")]
pub use web::{BackgroundTimer, BrowserClient, WebAddress};
