//! The server's end of UDP connections.

use std::{
    collections::BTreeMap,
    fmt,
    net::{SocketAddr, ToSocketAddrs},
    time::Duration,
};

use renetcode2::{Packet, PacketType};

use super::{
    admission::{Admission, read_request},
    keyless,
    peers::UdpPeers,
    session::{DatagramBuffer, Opened},
};
use crate::transport::{
    CloseReason, ConnectionId, Refusal, Transport, TransportError, TransportEvent, TransportKind,
    listen::{DEFAULT_CONNECTIONS, bind_first, check_max_connections},
    socket::{Path, Socket},
    token::{Access, Gate},
};

/// A server on a UDP socket.
///
/// [`bind_keyed`](Self::bind_keyed) makes one for the internet, [`bind`](Self::bind) one for local
/// play.
///
/// A connection follows its client to a new address, and times out after 30 seconds of silence.
/// Dropping the server tells its clients.
///
/// ```
/// use prediction::transport::{UdpClient, UdpServer};
///
/// let server = UdpServer::bind("127.0.0.1:0")?;
/// let client = UdpClient::connect(server.local_addr())?;
/// # Ok::<(), prediction::transport::TransportError>(())
/// ```
pub struct UdpServer {
    socket: Socket,
    buffer: Box<DatagramBuffer>,
    admission: Admission,
    peers: UdpPeers,
    max_connections: usize,
}

impl UdpServer {
    /// The default of [`max_connections`](Self::max_connections).
    pub const MAX_CONNECTIONS: usize = DEFAULT_CONNECTIONS;

    /// Listens on `address`, or on the first that works if it stands for several. With port 0 the
    /// system picks a port. Looking up a host name may block.
    ///
    /// **This server is keyless, and protects nothing.** Anyone who can reach the port can connect,
    /// and anyone who can see the traffic can read and forge it. Use it for local play, on a
    /// network you trust.
    ///
    /// # Errors
    ///
    /// If the address can't be resolved, is in use, or is not one of this machine's.
    pub fn bind(address: impl ToSocketAddrs) -> Result<Self, TransportError> {
        Self::new(address, None)
    }

    /// Listens as [`bind`](Self::bind) does, but only for clients with a
    /// [`ConnectToken`](crate::transport::ConnectToken). Traffic is encrypted and authenticated, and
    /// [`account`](Transport::account) gives each token's account.
    ///
    /// A token has expired once the system's clock says so, or its time at this call plus the sum
    /// of the updates does: don't run a keyed server faster than real time. The server remembers up
    /// to 65,536 spent tokens until they expire, and refuses more.
    ///
    /// # Errors
    ///
    /// Those of `bind`, and if the [public addresses](Access::public_addresses) are unusable.
    pub fn bind_keyed(address: impl ToSocketAddrs, access: Access) -> Result<Self, TransportError> {
        Self::new(address, Some(access))
    }

    /// The most connections at one time, 512 by default. Further clients get [`CloseReason::Refused`].
    ///
    /// # Errors
    ///
    /// If it is not from 1 to 8,192.
    pub fn max_connections(mut self, connections: usize) -> Result<Self, TransportError> {
        self.max_connections = check_max_connections(connections)?;
        self.socket.expect_connections(connections);
        Ok(self)
    }

    /// The address that the server listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.socket.address()
    }

    fn new(address: impl ToSocketAddrs, access: Option<Access>) -> Result<Self, TransportError> {
        let socket = bind_first(address, Socket::bind)?;
        let server = Self {
            admission: Admission::new(Gate::new(access, socket.address())?),
            socket,
            buffer: Box::new([0; _]),
            peers: UdpPeers::default(),
            max_connections: 0,
        };
        server.max_connections(DEFAULT_CONNECTIONS)
    }

    /// Handles the first `len` bytes of the buffer.
    fn handle(&mut self, len: usize, path: Path, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        let (datagram, socket) = (&mut self.buffer[..len], &self.socket);
        if let Some(nonce) = keyless::read_request(datagram) {
            self.admission.grant_token(&nonce, socket, path);
            return None;
        }
        match Packet::packet_type_from_buffer(datagram).ok()? {
            PacketType::ConnectionRequest => {
                let token = read_request(datagram)?;
                let is_late_copy =
                    (self.peers.at(path.remote)).is_some_and(|it| it.token == token.tag());
                if !is_late_copy {
                    self.admission.answer_request(&token, socket, path);
                }
                None
            }
            PacketType::Response => {
                let is_full = self.peers.len() >= self.max_connections;
                let (token, account) = self.admission.confirm(datagram, is_full, socket, path)?;
                Some(TransportEvent::Connected(
                    self.peers.add(&token, account, socket, path),
                ))
            }
            _ => match self.peers.open(datagram, socket, path)? {
                (connection, Opened::Payload(range)) => {
                    packet.clear();
                    packet.extend_from_slice(&datagram[range]);
                    Some(TransportEvent::Packet(connection))
                }
                (_, Opened::KeepAlive(_)) => None,
                (connection, Opened::Disconnect) => {
                    self.peers.remove(connection);
                    Some(TransportEvent::Disconnected(
                        connection,
                        CloseReason::ClosedByPeer,
                    ))
                }
            },
        }
    }
}

impl Transport for UdpServer {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.admission.advance(elapsed);
        self.peers.advance(elapsed, &self.socket);
        self.socket.begin_update()
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        while let Some((datagram, path)) = self.socket.receive(&mut *self.buffer) {
            let len = datagram.len();
            if let Some(event) = self.handle(len, path, packet) {
                return Some(event);
            }
        }
        // Last, so that what arrived during a long update still counts.
        let connection = self.peers.remove_timed_out()?;
        Some(TransportEvent::Disconnected(
            connection,
            CloseReason::TimedOut,
        ))
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        if let Some(peer) = self.peers.get_mut(to) {
            peer.send(packet, &self.socket);
        }
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        if let Some(peer) = self.peers.remove(connection) {
            peer.disconnect(&self.socket);
        }
    }

    fn account(&self, connection: ConnectionId) -> Option<u64> {
        self.peers.get(connection)?.account
    }

    fn transport_kind(&self, _: ConnectionId) -> TransportKind {
        TransportKind::Udp
    }

    fn count_refusals(&self, counts: &mut BTreeMap<Refusal, u64>) {
        self.admission.gate.count_refusals(counts);
    }

    fn reserve_packets(&mut self, connections: usize, packets: usize) {
        let connections = connections.min(self.max_connections);
        self.socket
            .reserve_small(connections.saturating_mul(packets));
    }
}

impl Drop for UdpServer {
    fn drop(&mut self) {
        self.peers.disconnect_all(&self.socket);
    }
}

impl fmt::Debug for UdpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UdpServer")
            .field("local_addr", &self.local_addr())
            .field("connections", &self.peers.len())
            .finish_non_exhaustive()
    }
}
