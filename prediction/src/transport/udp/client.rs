//! A client's end of a UDP connection.

use std::{fmt, net::ToSocketAddrs, time::Duration};

use renetcode2::{ClientAuthentication, DisconnectReason, NetcodeClient};

use super::{
    CONNECT_TIMEOUT, DISCONNECT_COPIES, MAX_ELAPSED, MAX_WAIT_PER_UPDATE,
    connector::{Connector, ServerAnswer},
    is_well_formed,
    route::Route,
    socket::{self, DatagramBuffer},
    token::ConnectToken,
};
use crate::transport::{
    CloseReason, ConnectionId, MAX_PACKET_BYTES, Transport, TransportError, TransportEvent,
};

const CONNECTION: ConnectionId = ConnectionId::new(0);

/// A client of a [`UdpServer`](super::UdpServer).
///
/// Connecting takes two round trips with a token, and three without. If the server leaves it
/// waiting for 5 seconds, of which one update counts for at most one, it reports
/// [`CloseReason::Unreachable`]. An open connection times out after 30 seconds of silence. Dropping
/// the client tells the server.
///
/// An update reads at most 4,096 datagrams from a socket.
pub struct UdpClient {
    state: UdpClientState,
    buffer: Box<DatagramBuffer>,
}

enum UdpClientState {
    Connecting(Connector),
    Netcode(Box<NetcodeConnection>),
    Closed,
}

impl UdpClient {
    /// Starts to connect to `address`; the outcome is an event of a later update. Looking up a host
    /// name may block.
    ///
    /// If the name stands for several addresses, the first eight are tried together. `0.0.0.0` and
    /// `[::]` mean this machine.
    ///
    /// **This client is keyless, and protects nothing.** It can't tell who the server is, and anyone
    /// who can see the traffic can read and forge it. Use it for local play, on a network you trust.
    ///
    /// # Errors
    ///
    /// If the address can't be resolved or has port 0, or no socket can be opened.
    pub fn connect(address: impl ToSocketAddrs) -> Result<Self, TransportError> {
        let routes = Route::open_all(socket::resolve(address)?)?;
        Ok(Self::new(Connector::keyless(routes)))
    }

    /// Starts to connect to the keyed server that `token` names, at all its addresses together; the
    /// outcome is an event of a later update. Traffic is encrypted and authenticated.
    ///
    /// A token that the server won't take gives [`CloseReason::Refused`]. One that
    /// [looks expired](ConnectToken::is_expired) is still tried, as a player's clock may be wrong.
    ///
    /// # Errors
    ///
    /// If no socket can be opened.
    pub fn connect_keyed(token: ConnectToken) -> Result<Self, TransportError> {
        let routes = Route::open_all(token.addresses())?;
        Ok(Self::new(Connector::keyed(routes, token)?))
    }

    fn new(connector: Connector) -> Self {
        Self {
            state: UdpClientState::Connecting(connector),
            buffer: Box::new([0; _]),
        }
    }
}

impl Transport for UdpClient {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        match &mut self.state {
            UdpClientState::Connecting(connector) => connector.advance(elapsed),
            UdpClientState::Netcode(open) => open.advance(elapsed),
            UdpClientState::Closed => Ok(()),
        }
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        if let UdpClientState::Connecting(connector) = &mut self.state
            && let Some(open) = connector
                .poll(&mut self.buffer)
                .and_then(NetcodeConnection::new)
        {
            self.state = UdpClientState::Netcode(Box::new(open));
        }
        let event = match &mut self.state {
            UdpClientState::Connecting(connector) => {
                TransportEvent::Disconnected(CONNECTION, connector.failure()?)
            }
            UdpClientState::Netcode(open) => open.poll(&mut self.buffer, packet)?,
            UdpClientState::Closed => return None,
        };
        if matches!(event, TransportEvent::Disconnected(..)) {
            self.state = UdpClientState::Closed;
        }
        Some(event)
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        if to == CONNECTION
            && packet.len() <= MAX_PACKET_BYTES
            && let UdpClientState::Netcode(open) = &mut self.state
            && let Ok((_, datagram)) = open.netcode.generate_payload_packet(packet)
        {
            open.route.send(datagram);
        }
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        if connection == CONNECTION
            && let UdpClientState::Netcode(mut open) =
                std::mem::replace(&mut self.state, UdpClientState::Closed)
            && let Ok((_, disconnect_packet)) = open.netcode.disconnect()
        {
            for _ in 0..DISCONNECT_COPIES {
                open.route.send(disconnect_packet);
            }
        }
    }
}

impl Drop for UdpClient {
    fn drop(&mut self) {
        self.disconnect(CONNECTION);
    }
}

impl fmt::Debug for UdpClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let connected = matches!(&self.state, UdpClientState::Netcode(open) if open.connected);
        f.debug_struct("UdpClient")
            .field("connected", &connected)
            .finish_non_exhaustive()
    }
}

/// The netcode connection that a token opens.
struct NetcodeConnection {
    route: Route,
    netcode: NetcodeClient,
    waited: Duration,
    /// Whether `Connected` has been reported.
    connected: bool,
}

impl NetcodeConnection {
    fn new(answer: ServerAnswer) -> Option<Self> {
        let ServerAnswer {
            route,
            token: mut connect_token,
            challenge,
        } = answer;
        // The server has judged the token's age, and this is the address that answered.
        connect_token.create_timestamp = 0;
        connect_token.server_addresses =
            std::array::from_fn(|index| (index == 0).then_some(route.server));
        let authentication = ClientAuthentication::Secure { connect_token };
        let mut netcode = NetcodeClient::new(Duration::ZERO, authentication).ok()?;
        if let Some(mut challenge) = challenge {
            netcode.process_packet(&mut challenge);
        }
        Some(Self {
            route,
            netcode,
            waited: Duration::ZERO,
            connected: false,
        })
    }

    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.waited += elapsed.min(MAX_WAIT_PER_UPDATE);
        self.netcode.update(elapsed.min(MAX_ELAPSED));
        self.route.socket.begin_update()
    }

    fn poll(
        &mut self,
        buffer: &mut DatagramBuffer,
        packet: &mut Vec<u8>,
    ) -> Option<TransportEvent> {
        while let Some((datagram, _)) = self.route.socket.receive(buffer) {
            if is_well_formed(datagram)
                && let Some(payload) = self.netcode.process_packet(datagram)
                && payload.len() <= MAX_PACKET_BYTES
            {
                packet.clear();
                packet.extend_from_slice(payload);
                return Some(TransportEvent::Packet(CONNECTION));
            }
            if !self.connected && self.netcode.is_connected() {
                self.connected = true;
                return Some(TransportEvent::Connected(CONNECTION));
            }
        }
        if let Some(reason) = self.close_reason() {
            return Some(TransportEvent::Disconnected(CONNECTION, reason));
        }
        // After reading, so that each step of the handshake is answered in the same update.
        if let Some((ping, _)) = self.netcode.generate_ping() {
            self.route.send(ping);
        }
        None
    }

    fn close_reason(&self) -> Option<CloseReason> {
        match self.netcode.disconnect_reason() {
            Some(DisconnectReason::DisconnectedByServer) => Some(CloseReason::ClosedByPeer),
            Some(DisconnectReason::ConnectionDenied) => Some(CloseReason::Refused),
            Some(_) if self.connected => Some(CloseReason::TimedOut),
            None if self.connected || self.waited < CONNECT_TIMEOUT => None,
            _ => Some(CloseReason::Unreachable),
        }
    }
}
