//! What the servers for WebTransport and WebSockets share.

mod certificate;
mod connections;
mod handshake;
mod listener;
mod origins;
mod pem;
mod public_api;

pub use certificate::Certificate;
pub(super) use connections::WebConnections;
#[cfg(feature = "webtransport")]
pub(super) use listener::MAX_STRANGERS;
pub(super) use listener::{Ending, Listener, ListenerEvent, MAX_REQUEST_BYTES};
pub(super) use public_api::web_server_api;
