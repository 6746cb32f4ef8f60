//! A UDP socket that never blocks, and reads a limited number of datagrams in an update.

#[cfg_attr(target_family = "wasm", path = "system_wasm.rs")]
mod system;

use std::{
    io::{self, ErrorKind},
    net::{IpAddr, SocketAddr},
    sync::Once,
};

use self::system::SystemSocket;
use super::{error::TransportError, listen::DEFAULT_CONNECTIONS};

/// Further datagrams wait for the next update.
const MIN_DATAGRAMS_PER_UPDATE: usize = 4096;
const DATAGRAMS_PER_CONNECTION: usize = MIN_DATAGRAMS_PER_UPDATE / DEFAULT_CONNECTIONS;
/// What Linux takes from a socket's buffer for a small datagram, with its bookkeeping.
const SMALL_DATAGRAM_COST: usize = 832;

/// The two ends of a datagram's way, as one of them sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Path {
    pub remote: SocketAddr,
    /// Which of this machine's addresses, for a socket that listens on all.
    pub local: Option<IpAddr>,
}

pub(super) struct Socket {
    system: SystemSocket,
    address: SocketAddr,
    reads_per_update: usize,
    reads_left: usize,
    /// Kept for the next update, since polling cannot fail.
    failure: Option<io::Error>,
}

impl Socket {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let (system, address) = SystemSocket::bind(address)?;
        Ok(Self {
            system,
            address,
            reads_per_update: MIN_DATAGRAMS_PER_UPDATE,
            reads_left: 0,
            failure: None,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Prepares a server's socket for this many connections at 60 Hz, until it is told of its game.
    pub fn expect_connections(&mut self, connections: usize) {
        self.reads_per_update =
            MIN_DATAGRAMS_PER_UPDATE.max(connections * DATAGRAMS_PER_CONNECTION);
        self.grow(connections * 15 * SMALL_DATAGRAM_COST);
    }

    /// Makes room for small datagrams, or warns.
    pub fn reserve_small(&self, datagrams: usize) {
        self.reserve(datagrams.saturating_mul(SMALL_DATAGRAM_COST));
    }

    /// Makes room, or warns. All sockets of a process have the same limit, so one warning is enough.
    pub fn reserve(&self, bytes: usize) {
        static WARNING: Once = Once::new();
        let given = self.grow(bytes);
        if given < bytes {
            WARNING.call_once(|| {
                tracing::warn!(
                    "the system gave a socket a buffer of {given} bytes, not the {bytes} that a quarter \
                     of a second takes, so a long frame may lose packets; on Linux, run `sysctl -w \
                     net.core.rmem_max={bytes} net.core.wmem_max={bytes}`"
                );
            });
        }
    }

    /// Asks for buffers of this size, and gives that of the one for receiving.
    pub fn grow(&self, bytes: usize) -> usize {
        self.system.grow_buffers(bytes.min(1 << 30))
    }

    pub fn begin_update(&mut self) -> Result<(), TransportError> {
        self.reads_left = self.reads_per_update;
        match self.failure.take() {
            Some(cause) => Err(TransportError::Receive {
                address: self.address,
                cause,
            }),
            None => Ok(()),
        }
    }

    /// A datagram that is longer than the buffer is cut short, and then fails authentication.
    pub fn receive<'a>(&mut self, buffer: &'a mut [u8]) -> Option<(&'a mut [u8], Path)> {
        while self.reads_left > 0 {
            self.reads_left -= 1;
            match self.system.receive() {
                Ok((datagram, mut path)) => {
                    let len = datagram.len().min(buffer.len());
                    buffer[..len].copy_from_slice(&datagram[..len]);
                    path.local = path.local.filter(|_| self.address.ip().is_unspecified());
                    return Some((&mut buffer[..len], path));
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) if is_transient(&error) => {}
                Err(error) => {
                    self.failure = Some(error);
                    self.reads_left = 0;
                }
            }
        }
        None
    }

    /// A failure counts as loss: buffers drain and routes come back, or the connection times out.
    pub fn send(&self, datagram: &[u8], path: Path) {
        if let Err(error) = self.system.send(datagram, path) {
            tracing::debug!(to = %path.remote, %error, "a datagram was not sent");
        }
    }
}

/// Whether an error is about one datagram or one peer, such as an ICMP reply, and not the socket.
fn is_transient(error: &io::Error) -> bool {
    // Windows has errors of its own for an oversized datagram and an expired time to live.
    const WSAEMSGSIZE: i32 = 10040;
    const WSAENETRESET: i32 = 10052;
    matches!(
        error.kind(),
        ErrorKind::ConnectionReset
            | ErrorKind::ConnectionRefused
            | ErrorKind::HostUnreachable
            | ErrorKind::NetworkUnreachable
            | ErrorKind::NetworkDown
            | ErrorKind::Interrupted
    ) || (cfg!(windows) && matches!(error.raw_os_error(), Some(WSAEMSGSIZE | WSAENETRESET)))
}
