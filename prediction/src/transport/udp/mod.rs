//! Connections over UDP, in the packets of the netcode protocol.
//!
//! ```text
//! client: request (the sealed token)      response (the challenge)           payloads
//! server:                        challenge                        keep-alive payloads
//! ```

mod admission;
mod client;
mod connector;
mod keyless;
mod peers;
mod refusal;
mod route;
mod server;
mod session;

use std::time::Duration;

pub use client::UdpClient;
pub use server::UdpServer;

/// How long a client waits for each stage of connecting.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// One long update, such as a level's loading, must not use up the time to connect.
const MAX_WAIT_PER_UPDATE: Duration = Duration::from_secs(1);
const REQUEST_INTERVAL: Duration = Duration::from_millis(250);
