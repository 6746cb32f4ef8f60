//! What every server on a real network starts from: an address, and a limit of connections.

use std::{
    io::{self, ErrorKind},
    net::{SocketAddr, ToSocketAddrs},
};

use super::error::TransportError;

pub(super) const DEFAULT_CONNECTIONS: usize = 512;
/// Room for every player of the largest game, twice.
const MAX_CONNECTIONS: usize = 8192;
const MAX_RESOLVED: usize = 8;

/// The first few addresses that a name stands for.
pub(super) fn resolve(address: impl ToSocketAddrs) -> Result<Vec<SocketAddr>, TransportError> {
    let addresses = address
        .to_socket_addrs()
        .map_err(|cause| TransportError::Resolve { cause })?;
    Ok(addresses.take(MAX_RESOLVED).collect())
}

pub(super) fn no_address() -> TransportError {
    let cause = io::Error::new(ErrorKind::NotFound, "it stands for no IP address");
    TransportError::Resolve { cause }
}

/// Binds to the first address that works.
pub(super) fn bind_first<T>(
    address: impl ToSocketAddrs,
    bind: impl Fn(SocketAddr) -> io::Result<T>,
) -> Result<T, TransportError> {
    let mut failure = None;
    for address in resolve(address)? {
        match bind(address) {
            Ok(socket) => return Ok(socket),
            Err(cause) => failure = Some(TransportError::Bind { address, cause }),
        }
    }
    Err(failure.unwrap_or_else(no_address))
}

pub(super) fn check_max_connections(connections: usize) -> Result<usize, TransportError> {
    if (1..=MAX_CONNECTIONS).contains(&connections) {
        return Ok(connections);
    }
    Err(TransportError::InvalidSetting {
        setting: "max_connections",
        problem: format!("is {connections}: give 1 to {MAX_CONNECTIONS}"),
    })
}
