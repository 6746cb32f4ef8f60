//! A client's end of a UDP connection.

use std::{fmt, net::ToSocketAddrs, time::Duration};

use renetcode2::Packet;

use super::{
    CONNECT_TIMEOUT, MAX_WAIT_PER_UPDATE, REQUEST_INTERVAL,
    connector::{Connector, Request, ServerAnswer, respond},
    route::Route,
    session::{DatagramBuffer, Opened, UdpSession, decode, send_handshake},
};
use crate::transport::{
    CloseReason, ConnectionId, Transport, TransportError, TransportEvent, TransportKind,
    listen::resolve, token::ConnectToken,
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
        let routes = Route::open_all(resolve(address)?)?;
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
        Ok(Self::new(Connector::keyed(routes, token)))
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
            && let Some(open) = connector.poll(&mut self.buffer).map(NetcodeConnection::new)
        {
            self.state = UdpClientState::Netcode(Box::new(open));
        }
        let event = match &mut self.state {
            UdpClientState::Connecting(connector) => closed(connector.failure()?),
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
            && let UdpClientState::Netcode(open) = &mut self.state
            && open.is_connected()
        {
            open.session
                .send_payload(packet, &open.route.socket, open.route.path());
        }
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        if connection == CONNECTION
            && let UdpClientState::Netcode(mut open) =
                std::mem::replace(&mut self.state, UdpClientState::Closed)
        {
            let (socket, path) = (&open.route.socket, open.route.path());
            match open.is_connected() {
                true => open.session.send_disconnect(socket, path),
                // The server may have accepted it already.
                false => send_handshake(&Packet::Disconnect, &open.session.send_key, socket, path),
            }
        }
    }

    fn transport_kind(&self, _: ConnectionId) -> TransportKind {
        TransportKind::Udp
    }

    fn reserve_packets(&mut self, _: usize, packets: usize) {
        match &self.state {
            UdpClientState::Connecting(connector) => {
                connector.routes().for_each(|it| it.reserve(packets))
            }
            UdpClientState::Netcode(open) => open.route.reserve(packets),
            UdpClientState::Closed => {}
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
        let connected = matches!(&self.state, UdpClientState::Netcode(open) if open.is_connected());
        f.debug_struct("UdpClient")
            .field("connected", &connected)
            .finish_non_exhaustive()
    }
}

/// The netcode connection that a token opens.
struct NetcodeConnection {
    route: Route,
    session: UdpSession,
    /// What it repeats until the server has accepted it.
    request: Option<Request>,
    waited: Duration,
    next_request: Duration,
}

impl NetcodeConnection {
    fn new(answer: ServerAnswer) -> Self {
        let token = answer.token;
        Self {
            route: answer.route,
            session: UdpSession::new(token.client_to_server_key, token.server_to_client_key),
            request: Some(answer.request),
            waited: Duration::ZERO,
            next_request: Duration::ZERO,
        }
    }

    fn is_connected(&self) -> bool {
        self.request.is_none()
    }

    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.waited += elapsed.min(MAX_WAIT_PER_UPDATE);
        self.session.advance(elapsed);
        self.route.socket.begin_update()
    }

    fn poll(
        &mut self,
        buffer: &mut DatagramBuffer,
        packet: &mut Vec<u8>,
    ) -> Option<TransportEvent> {
        while let Some((datagram, _)) = self.route.socket.receive(buffer) {
            let event = match self.is_connected() {
                true => self.read(datagram, packet),
                false => self.read_handshake(datagram),
            };
            if event.is_some() {
                return event;
            }
        }
        // After reading, so that each step of the handshake is answered in the same update.
        let (socket, path) = (&self.route.socket, self.route.path());
        match &self.request {
            None if self.session.has_timed_out() => return Some(closed(CloseReason::TimedOut)),
            None if self.session.needs_keep_alive() => {
                self.session.send_keep_alive(0, socket, path)
            }
            Some(_) if self.waited >= CONNECT_TIMEOUT => {
                return Some(closed(CloseReason::Unreachable));
            }
            Some(request) if self.waited >= self.next_request => {
                self.next_request = self.waited + REQUEST_INTERVAL;
                send_handshake(request, &self.session.send_key, socket, path);
            }
            _ => {}
        }
        None
    }

    fn read_handshake(&mut self, datagram: &mut [u8]) -> Option<TransportEvent> {
        let has_responded = matches!(self.request.as_deref(), Some(Packet::Response { .. }));
        match decode(datagram, &self.session.receive_key)? {
            Packet::ConnectionDenied => Some(closed(CloseReason::Refused)),
            Packet::KeepAlive { .. } if has_responded => {
                self.request = None;
                self.session.since_received = Duration::ZERO;
                Some(TransportEvent::Connected(CONNECTION))
            }
            challenge if !has_responded => {
                self.request = Some(respond(&challenge)?);
                self.next_request = Duration::ZERO;
                None
            }
            _ => None,
        }
    }

    fn read(&mut self, datagram: &mut [u8], packet: &mut Vec<u8>) -> Option<TransportEvent> {
        match self.session.open(datagram)? {
            Opened::Payload(range) => {
                packet.clear();
                packet.extend_from_slice(&datagram[range]);
                Some(TransportEvent::Packet(CONNECTION))
            }
            Opened::KeepAlive(0) => None,
            // The server has seen this client at a new address, and asks whether it is there.
            Opened::KeepAlive(number) => {
                (self.session).send_keep_alive(number, &self.route.socket, self.route.path());
                None
            }
            Opened::Disconnect => Some(closed(CloseReason::ClosedByPeer)),
        }
    }
}

fn closed(reason: CloseReason) -> TransportEvent {
    TransportEvent::Disconnected(CONNECTION, reason)
}
