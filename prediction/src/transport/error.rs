//! Failures of a transport as a whole.

use std::{error::Error, io, net::SocketAddr, time::Duration};

use super::connection_id::ConnectionId;

/// Why a transport could not be made, changed or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TransportError {
    /// An address is malformed, or its host is unknown.
    #[error("cannot resolve the address: {cause}; give a host and a port, like 127.0.0.1:5000")]
    #[non_exhaustive]
    Resolve {
        /// What the resolver reported.
        cause: io::Error,
    },
    /// A client was given port 0, on which no server can listen.
    #[error("cannot connect to {address}: give the port of the server's `local_addr()`, not 0")]
    #[non_exhaustive]
    MissingPort {
        /// The address that was given.
        address: SocketAddr,
    },
    /// A server could not open its socket.
    #[error("cannot listen on {address}: {cause}")]
    #[non_exhaustive]
    Bind {
        /// The address to listen on.
        address: SocketAddr,
        /// What the system reported.
        cause: io::Error,
    },
    /// A client could not open its socket.
    #[error("cannot open a socket to reach {address}: {cause}")]
    #[non_exhaustive]
    Connect {
        /// The server's address.
        address: SocketAddr,
        /// What the system reported.
        cause: io::Error,
    },
    /// An open socket failed.
    #[error("cannot receive on {address}: {cause}")]
    #[non_exhaustive]
    Receive {
        /// The socket's own address.
        address: SocketAddr,
        /// What the system reported.
        cause: io::Error,
    },
    /// Bytes are not a private key.
    #[error("not a private key: {problem}; give the bytes of `PrivateKey::to_bytes`")]
    #[non_exhaustive]
    InvalidKey {
        /// What is wrong with them.
        problem: String,
    },
    /// A connect token was asked for with an impossible address, lifetime or time.
    #[error("cannot issue the connect token: {problem}")]
    #[non_exhaustive]
    Issue {
        /// What is wrong with it.
        problem: String,
    },
    /// Bytes are not a whole connect token.
    #[error("the connect token is damaged: {problem}")]
    #[non_exhaustive]
    DamagedToken {
        /// What is wrong with them.
        problem: String,
    },
    /// No token could name the addresses of a keyed server.
    #[error("a keyed server needs its `Access::public_addresses`: {problem}")]
    #[non_exhaustive]
    PublicAddresses {
        /// What is wrong with them.
        problem: String,
    },
    /// A certificate can't be read, or browsers would not take it.
    #[error("cannot use the certificate: {problem}")]
    #[non_exhaustive]
    Certificate {
        /// What is wrong with it.
        problem: String,
    },
    /// A setting of a server or of a browser's client is impossible.
    #[error("the transport's `{setting}` {problem}")]
    #[non_exhaustive]
    InvalidSetting {
        /// The method that set it.
        setting: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// The queue of a [`Link`](super::Link)'s traces holds nothing, or too much.
    #[error("the link's `trace_queue` is {packets}: give 1 to {limit} packets")]
    #[non_exhaustive]
    InvalidQueue {
        /// The size that was given.
        packets: usize,
        /// The largest size allowed.
        limit: usize,
    },
    /// The packet size of a [`Link`](super::Link) is out of range.
    #[error("the link's `max_packet_bytes` is {bytes}: give 256 to 1200")]
    #[non_exhaustive]
    InvalidPacketSize {
        /// The size that was given.
        bytes: usize,
    },
    /// A share of packets in a [`Link`](super::Link) is not between 0 and 1.
    #[error("the link's `{setting}` is {value}: give a share from 0 to 1, like 0.05 for 5%")]
    #[non_exhaustive]
    InvalidShare {
        /// The builder method that set it.
        setting: &'static str,
        /// The value that was given.
        value: f64,
    },
    /// A delay in a [`Link`](super::Link) is too long.
    #[error("the link's `{setting}` is {value:?}: give at most {limit:?}")]
    #[non_exhaustive]
    DelayTooLong {
        /// The builder method that set it.
        setting: &'static str,
        /// The value that was given.
        value: Duration,
        /// The longest delay allowed.
        limit: Duration,
    },
    /// A simulated network has no such connection.
    #[error("the network has no {id:?}: give the `connection()` of one of its live clients")]
    #[non_exhaustive]
    UnknownConnection {
        /// The connection.
        id: ConnectionId,
    },
    /// The failure of a transport from another crate. See [`TransportError::other`].
    #[error(transparent)]
    Other(Box<dyn Error + Send + Sync>),
}

impl TransportError {
    /// Wraps the error, or the message, of your own [`Transport`](super::Transport).
    pub fn other(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Other(cause.into())
    }
}
