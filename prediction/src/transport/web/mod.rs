//! Connections of browsers: WebTransport's datagrams, or a WebSocket.

// In layers: each imports only from those above it.
mod message;
#[cfg(any(feature = "websocket", feature = "browser"))]
mod stall_guard;

#[cfg(feature = "__web_server")]
mod server;

#[cfg(feature = "browser")]
mod browser;
#[cfg(feature = "websocket")]
mod websocket;
#[cfg(feature = "webtransport")]
mod webtransport;

#[cfg(feature = "browser")]
pub use browser::{BackgroundTimer, BrowserClient, WebAddress};
#[cfg(feature = "__web_server")]
pub use server::Certificate;
#[cfg(feature = "websocket")]
pub use websocket::WebSocketServer;
#[cfg(feature = "webtransport")]
pub use webtransport::WebTransportServer;
