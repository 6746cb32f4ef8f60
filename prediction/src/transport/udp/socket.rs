//! A socket that never blocks, and reads a limited number of datagrams in an update.

use std::{
    io::{self, ErrorKind},
    net::{SocketAddr, ToSocketAddrs, UdpSocket},
};

use crate::transport::TransportError;

/// Further datagrams wait for the next update.
const MAX_DATAGRAMS_PER_UPDATE: usize = 4096;
pub(super) const MAX_ADDRESSES: usize = 8;

/// Room for any netcode packet. A longer datagram is cut short, and then fails authentication.
pub(super) type DatagramBuffer = [u8; renetcode2::NETCODE_MAX_PACKET_BYTES];

pub(super) struct Socket {
    socket: UdpSocket,
    address: SocketAddr,
    reads_left: usize,
    /// Kept for the next update, since polling cannot fail.
    failure: Option<io::Error>,
}

impl Socket {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        Ok(Self {
            address: socket.local_addr()?,
            socket,
            reads_left: 0,
            failure: None,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn begin_update(&mut self) -> Result<(), TransportError> {
        self.reads_left = MAX_DATAGRAMS_PER_UPDATE;
        match self.failure.take() {
            Some(cause) => Err(TransportError::Receive {
                address: self.address,
                cause,
            }),
            None => Ok(()),
        }
    }

    pub fn receive<'a>(
        &mut self,
        buffer: &'a mut DatagramBuffer,
    ) -> Option<(&'a mut [u8], SocketAddr)> {
        while self.reads_left > 0 {
            self.reads_left -= 1;
            match self.socket.recv_from(buffer) {
                Ok((len, from)) => return Some((&mut buffer[..len], from)),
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
    pub fn send(&self, datagram: &[u8], to: SocketAddr) {
        if let Err(error) = self.socket.send_to(datagram, to) {
            tracing::debug!(%to, %error, "a datagram was not sent");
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

/// The first few addresses that a name stands for.
pub(super) fn resolve(address: impl ToSocketAddrs) -> Result<Vec<SocketAddr>, TransportError> {
    let addresses = address
        .to_socket_addrs()
        .map_err(|cause| TransportError::Resolve { cause })?;
    Ok(addresses.take(MAX_ADDRESSES).collect())
}

pub(super) fn no_address() -> TransportError {
    let cause = io::Error::new(ErrorKind::NotFound, "it stands for no IP address");
    TransportError::Resolve { cause }
}
