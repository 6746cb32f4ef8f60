//! A client's sockets, one for each of the server's addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use crate::transport::{
    TransportError,
    listen::no_address,
    socket::{Path, Socket},
};

/// What Linux takes from a socket's buffer for a full datagram, with its bookkeeping.
const FULL_DATAGRAM_COST: usize = 2304;
/// A quarter of a second of the default game's largest server frames.
const DEFAULT_DATAGRAMS: usize = 15 * 32;

/// One of the server's addresses, and a socket that can reach it.
///
/// Replies are known by their nonce or key and not by their sender, which a load balancer may change.
pub(super) struct Route {
    pub socket: Socket,
    pub server: SocketAddr,
}

impl Route {
    /// Opens as many as it can, and fails if that is none.
    pub fn open_all(addresses: Vec<SocketAddr>) -> Result<Vec<Self>, TransportError> {
        let mut routes = Vec::new();
        let mut failure = None;
        for address in addresses {
            match Self::open(address) {
                Ok(route) => routes.push(route),
                Err(error) => failure = Some(error),
            }
        }
        if routes.is_empty() {
            return Err(failure.unwrap_or_else(no_address));
        }
        Ok(routes)
    }

    fn open(address: SocketAddr) -> Result<Self, TransportError> {
        if address.port() == 0 {
            return Err(TransportError::MissingPort { address });
        }
        let (loopback, any): (IpAddr, IpAddr) = match address {
            SocketAddr::V4(_) => (Ipv4Addr::LOCALHOST.into(), Ipv4Addr::UNSPECIFIED.into()),
            SocketAddr::V6(_) => (Ipv6Addr::LOCALHOST.into(), Ipv6Addr::UNSPECIFIED.into()),
        };
        let mut server = address;
        if server.ip() == any {
            server.set_ip(loopback);
        }
        // Local play opens no port to the network.
        let local = if server.ip().is_loopback() {
            loopback
        } else {
            any
        };
        match Socket::bind(SocketAddr::new(local, 0)) {
            Ok(socket) => {
                socket.grow(DEFAULT_DATAGRAMS * FULL_DATAGRAM_COST);
                Ok(Self { socket, server })
            }
            Err(cause) => Err(TransportError::Connect { address, cause }),
        }
    }

    pub fn reserve(&self, datagrams: usize) {
        self.socket
            .reserve(datagrams.saturating_mul(FULL_DATAGRAM_COST));
    }

    /// The system picks the local address for each datagram, so it follows a change of network.
    pub fn path(&self) -> Path {
        Path {
            remote: self.server,
            local: None,
        }
    }
}
