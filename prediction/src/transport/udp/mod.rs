//! Connections over UDP, by the netcode protocol.

mod access;
mod client;
mod connector;
mod keyless;
mod refusal;
mod route;
mod server;
mod socket;
mod token;

use std::time::Duration;

pub use access::Access;
pub use client::UdpClient;
pub use server::UdpServer;
pub use token::{ConnectToken, PrivateKey};

/// The same in every version, so that the runtime's handshake can tell peers how they differ.
const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"predict\0");
const MAX_CONNECTIONS: usize = 512;
/// A last resort: the runtime has a shorter timeout of its own.
const TIMEOUT_SECONDS: u16 = 30;
/// A longer update would time out just the same, and could overflow netcode's clock.
const MAX_ELAPSED: Duration = Duration::from_secs(2 * TIMEOUT_SECONDS as u64);
/// How long a client waits for each stage of connecting.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// One long update, such as a level's loading, must not use up the time to connect.
const MAX_WAIT_PER_UPDATE: Duration = Duration::from_secs(1);
/// Nothing acknowledges a disconnect packet, so it is repeated.
const DISCONNECT_COPIES: usize = 5;

/// Whether netcode can safely be given a datagram.
///
/// Before it authenticates anything, renetcode2 1.0 panics on a sequence number that is longer than
/// eight bytes, that leaves no room for the tag, or that overflows its replay window.
fn is_well_formed(datagram: &[u8]) -> bool {
    const TAG_BYTES: usize = 16;
    let Some((prefix, rest)) = datagram.split_first() else {
        return false;
    };
    let sequence_bytes = usize::from(prefix >> 4);
    rest.len() >= sequence_bytes + TAG_BYTES
        && (sequence_bytes < 8 || (sequence_bytes == 8 && rest[7] != u8::MAX))
}
