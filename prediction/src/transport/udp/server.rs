//! The server's end of UDP connections.

use std::{
    fmt,
    net::{SocketAddr, ToSocketAddrs},
    time::Duration,
};

use renetcode2::{ConnectToken, NetcodeServer, Packet, PacketType, ServerResult};

use super::{
    DISCONNECT_COPIES, MAX_ELAPSED, PROTOCOL_ID, TIMEOUT_SECONDS,
    access::{Access, Admission},
    is_well_formed,
    keyless::{self, Nonce, TOKEN_LIFETIME_SECONDS},
    refusal::{self, ConnectRequest},
    socket::{self, DatagramBuffer, Socket},
    token::TokenId,
};
use crate::transport::{
    CloseReason, ConnectionId, MAX_PACKET_BYTES, Transport, TransportError, TransportEvent,
};

/// A token costs far more than a packet. Clients that get none ask again.
const MAX_GRANTS_PER_UPDATE: usize = 64;

/// A server on a UDP socket.
///
/// [`bind_keyed`](Self::bind_keyed) makes one for the internet, [`bind`](Self::bind) one for local
/// play.
///
/// A connection times out after 30 seconds of silence. Dropping the server tells its clients.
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
    netcode: Box<NetcodeServer>,
    admission: Admission,
    /// In the order of their ids.
    peers: Vec<UdpPeer>,
    next_connection: u64,
    next_client_id: u64,
    grants_left: usize,
    /// How many peers have been checked for a timeout in this update.
    peers_checked: usize,
}

struct UdpPeer {
    connection: ConnectionId,
    address: SocketAddr,
    client_id: u64,
    account: Option<u64>,
    slot: usize,
    /// The datagram that tells the client it is connected, until it shows that it knows. Netcode
    /// repeats it only while nothing else is sent, and the client ignores all else until then.
    accept_packet: Option<Box<[u8]>>,
}

impl UdpPeer {
    fn send(&self, socket: &Socket, datagram: &[u8]) {
        if let Some(accept_packet) = &self.accept_packet {
            socket.send(accept_packet, self.address);
        }
        socket.send(datagram, self.address);
    }
}

impl UdpServer {
    /// The most connections at one time. Further clients get [`CloseReason::Refused`].
    pub const MAX_CONNECTIONS: usize = super::MAX_CONNECTIONS;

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
        let socket = listen(address)?;
        let (admission, netcode) = Admission::keyless(socket.address());
        Ok(Self::new(socket, admission, netcode))
    }

    /// Listens as [`bind`](Self::bind) does, but only for clients with a
    /// [`ConnectToken`](super::ConnectToken). Traffic is encrypted and authenticated, and
    /// [`account`](Transport::account) gives each token's account.
    ///
    /// A token has expired once the system's clock says so, or its time at this call plus the sum
    /// of the updates does: don't run a keyed server faster than real time. The server remembers up
    /// to 2,048 tokens until they expire, and refuses more.
    ///
    /// # Errors
    ///
    /// Those of `bind`, and if the [public addresses](Access::public_addresses) are unusable.
    pub fn bind_keyed(address: impl ToSocketAddrs, access: Access) -> Result<Self, TransportError> {
        let socket = listen(address)?;
        let (admission, netcode) = access.open(socket.address())?;
        Ok(Self::new(socket, admission, netcode))
    }

    /// The address that the server listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.socket.address()
    }

    fn new(socket: Socket, admission: Admission, netcode: NetcodeServer) -> Self {
        Self {
            socket,
            buffer: Box::new([0; _]),
            netcode: Box::new(netcode),
            admission,
            peers: Vec::new(),
            next_connection: 0,
            next_client_id: 0,
            grants_left: 0,
            peers_checked: 0,
        }
    }

    fn index_of(&self, connection: ConnectionId) -> Option<usize> {
        self.peers
            .binary_search_by_key(&connection, |peer| peer.connection)
            .ok()
    }

    fn grant_token(&mut self, nonce: &Nonce, to: SocketAddr) {
        let Admission::Keyless(key) = &self.admission else {
            return self.socket.send(&refusal::write(nonce), to);
        };
        if self.grants_left == 0 {
            return;
        }
        self.grants_left -= 1;
        self.next_client_id += 1;
        match ConnectToken::generate(
            self.netcode.current_time(),
            PROTOCOL_ID,
            TOKEN_LIFETIME_SECONDS.into(),
            self.next_client_id,
            TIMEOUT_SECONDS.into(),
            0,
            vec![self.socket.address()],
            None,
            &key.to_bytes(),
        ) {
            Ok(token) => self.socket.send(&keyless::write_grant(nonce, &token), to),
            Err(error) => tracing::warn!(%to, %error, "could not make a connect token"),
        }
    }

    /// Handles the first `len` bytes of the buffer.
    fn handle(
        &mut self,
        len: usize,
        from: SocketAddr,
        packet: &mut Vec<u8>,
    ) -> Option<TransportEvent> {
        let datagram = &mut self.buffer[..len];
        if let Some(nonce) = keyless::read_request(datagram) {
            self.grant_token(&nonce, from);
            return None;
        }
        if !is_well_formed(datagram) {
            return None;
        }
        let index = self.peers.iter().position(|peer| peer.address == from);
        let kind = Packet::packet_type_from_buffer(datagram).ok()?;
        if kind == PacketType::ConnectionRequest {
            // Anyone can forge one, and netcode would count it as a sign of life from a peer.
            if index.is_none() {
                self.answer_request(len, from);
            }
            return None;
        }
        match self.netcode.process_packet(0, from, datagram) {
            ServerResult::Payload { payload, .. } if payload.len() <= MAX_PACKET_BYTES => {
                let peer = &mut self.peers[index?];
                peer.accept_packet = None;
                packet.clear();
                packet.extend_from_slice(payload);
                return Some(TransportEvent::Packet(peer.connection));
            }
            ServerResult::None if kind == PacketType::KeepAlive => {
                self.peers[index?].accept_packet = None;
            }
            ServerResult::ConnectionDenied {
                payload: Some(payload),
                ..
            }
            | ServerResult::PacketToSend { payload, .. } => self.socket.send(payload, from),
            ServerResult::ClientConnected {
                client_id,
                user_data,
                payload,
                ..
            } => {
                let account = match (&self.admission, TokenId(client_id).read_account(&user_data)) {
                    (Admission::Keyless(_), _) => None,
                    (Admission::Keyed { .. }, Some(account)) => Some(account),
                    (Admission::Keyed { .. }, None) => {
                        self.netcode.disconnect(client_id);
                        return None;
                    }
                };
                self.socket.send(payload, from);
                let accept_packet = Box::from(&*payload);
                return self.add_peer(client_id, account, from, accept_packet);
            }
            ServerResult::ClientDisconnected { .. } => {
                let connection = self.peers.remove(index?).connection;
                return Some(TransportEvent::Disconnected(
                    connection,
                    CloseReason::ClosedByPeer,
                ));
            }
            _ => {}
        }
        None
    }

    /// Answers the token in the first `len` bytes of the buffer with a challenge or a refusal.
    fn answer_request(&mut self, len: usize, from: SocketAddr) {
        let datagram = &mut self.buffer[..len];
        let Some(request) = ConnectRequest::read(datagram) else {
            return;
        };
        match self.netcode.process_packet(0, from, datagram) {
            ServerResult::ConnectionAccepted {
                client_id, payload, ..
            } if self
                .admission
                .is_token_current(TokenId(client_id), request.expiry_second) =>
            {
                self.socket.send(payload, from);
            }
            // A keyless client has gone on to netcode's handshake, and hears only that.
            ServerResult::ConnectionDenied {
                payload: Some(payload),
                ..
            } if matches!(self.admission, Admission::Keyless(_)) => self.socket.send(payload, from),
            _ => {
                tracing::debug!(%from, "refused a connect token");
                self.socket.send(&refusal::write(&request.tag), from);
            }
        }
    }

    fn add_peer(
        &mut self,
        client_id: u64,
        account: Option<u64>,
        address: SocketAddr,
        accept_packet: Box<[u8]>,
    ) -> Option<TransportEvent> {
        let (slot, _) = self
            .netcode
            .clients_id_iter_with_slots()
            .find(|&(_, id)| id == client_id)?;
        let connection = ConnectionId::new(self.next_connection);
        self.next_connection += 1;
        self.peers.push(UdpPeer {
            connection,
            address,
            client_id,
            account,
            slot,
            accept_packet: Some(accept_packet),
        });
        Some(TransportEvent::Connected(connection))
    }

    fn next_timeout(&mut self) -> Option<TransportEvent> {
        while let Some(peer) = self.peers.get(self.peers_checked) {
            // No disconnect packet is sent: a client that can still hear us should also report a
            // timeout.
            let result = self.netcode.update_client(peer.slot, peer.client_id);
            if matches!(result, ServerResult::ClientDisconnected { .. }) {
                let connection = self.peers.remove(self.peers_checked).connection;
                return Some(TransportEvent::Disconnected(
                    connection,
                    CloseReason::TimedOut,
                ));
            }
            self.peers_checked += 1;
        }
        None
    }
}

impl Transport for UdpServer {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.netcode.update(elapsed.min(MAX_ELAPSED));
        self.grants_left = MAX_GRANTS_PER_UPDATE;
        self.peers_checked = 0;
        for peer in &self.peers {
            let ping = self.netcode.generate_client_ping(peer.slot, peer.client_id);
            if let ServerResult::PacketToSend { payload, .. } = ping {
                self.socket.send(payload, peer.address);
            }
        }
        self.socket.begin_update()
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        while let Some((datagram, from)) = self.socket.receive(&mut self.buffer) {
            let len = datagram.len();
            if let Some(event) = self.handle(len, from, packet) {
                return Some(event);
            }
        }
        // Last, so that what arrived during a long update still counts.
        self.next_timeout()
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        if packet.len() <= MAX_PACKET_BYTES
            && let Some(peer) = self.index_of(to).map(|index| &self.peers[index])
            && let Ok((_, _, datagram)) =
                self.netcode
                    .generate_payload_packet(peer.slot, peer.client_id, packet)
        {
            peer.send(&self.socket, datagram);
        }
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        if let Some(peer) = self
            .index_of(connection)
            .map(|index| self.peers.remove(index))
            && let ServerResult::ClientDisconnected {
                payload: Some(disconnect_packet),
                ..
            } = self.netcode.disconnect(peer.client_id)
        {
            for _ in 0..DISCONNECT_COPIES {
                peer.send(&self.socket, disconnect_packet);
            }
        }
    }

    fn account(&self, connection: ConnectionId) -> Option<u64> {
        self.peers[self.index_of(connection)?].account
    }
}

fn listen(address: impl ToSocketAddrs) -> Result<Socket, TransportError> {
    let mut failure = None;
    for address in socket::resolve(address)? {
        match Socket::bind(address) {
            Ok(socket) => return Ok(socket),
            Err(cause) => failure = Some(TransportError::Bind { address, cause }),
        }
    }
    Err(failure.unwrap_or_else(socket::no_address))
}

impl Drop for UdpServer {
    fn drop(&mut self) {
        while let Some(peer) = self.peers.last() {
            self.disconnect(peer.connection);
        }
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
