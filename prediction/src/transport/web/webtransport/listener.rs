//! The UDP port, and its QUIC connections.

use std::{
    collections::{BTreeMap, HashMap},
    net::SocketAddr,
    time::{Duration, Instant},
};

use quinn_proto::{ConnectionHandle, DatagramEvent, Endpoint, EndpointEvent, Incoming, Transmit};

use super::connection::QuicConnection;
use crate::transport::{
    ConnectionId, MAX_PACKET_BYTES, TransportError, TransportKind,
    socket::{Path, Socket},
    token::TIMEOUT_SECONDS,
    web::{
        message::WebMessage,
        server::{Listener, ListenerEvent, MAX_STRANGERS},
    },
};

const MAX_DATAGRAM_BYTES: usize = 1500;
/// A longer update would time out just the same, and could overflow the clock.
const MAX_ELAPSED: Duration = Duration::from_secs(2 * TIMEOUT_SECONDS as u64);

pub(super) struct QuicListener {
    socket: Socket,
    endpoint: Endpoint,
    connections: BTreeMap<ConnectionId, QuicConnection>,
    /// quinn uses a handle again.
    by_handle: HashMap<ConnectionHandle, ConnectionId>,
    next_connection: u64,
    /// The time of binding, plus the sum of the updates.
    now: Instant,
    accepts_left: usize,
    /// With many strangers, each must first show that it can be reached at its address.
    is_crowded: bool,
    /// The connection that may have events.
    current: Option<ConnectionId>,
    /// Those whose timers were due at the start of the update.
    due: Vec<ConnectionId>,
    scratch: Vec<u8>,
}

impl QuicListener {
    pub fn new(socket: Socket, endpoint: Endpoint) -> Self {
        Self {
            socket,
            endpoint,
            connections: BTreeMap::new(),
            by_handle: HashMap::new(),
            next_connection: 0,
            now: Instant::now(),
            accepts_left: 0,
            is_crowded: false,
            current: None,
            due: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Gives the connection, if the datagram opens one.
    fn handle(&mut self, datagram: &[u8], path: Path) -> Option<ConnectionId> {
        self.scratch.clear();
        match (self.endpoint).handle(
            self.now,
            path.remote,
            path.local,
            None,
            datagram.into(),
            &mut self.scratch,
        )? {
            DatagramEvent::NewConnection(incoming) => return self.accept(incoming),
            DatagramEvent::ConnectionEvent(handle, event) => {
                let id = *self.by_handle.get(&handle)?;
                let connection = self.connections.get_mut(&id)?;
                connection.quic.handle_event(event);
                connection.last_heard = self.now;
                self.current = Some(id);
            }
            DatagramEvent::Response(transmit) => self.respond(Some(transmit)),
        }
        None
    }

    fn accept(&mut self, incoming: Incoming) -> Option<ConnectionId> {
        if self.is_crowded && !incoming.remote_address_validated() {
            match self.endpoint.retry(incoming, &mut self.scratch) {
                Ok(transmit) => self.respond(Some(transmit)),
                Err(error) => self.endpoint.ignore(error.into_incoming()),
            }
            return None;
        }
        if self.accepts_left == 0 {
            // The browser asks again.
            self.endpoint.ignore(incoming);
            return None;
        }
        self.accepts_left -= 1;
        let accepted = self
            .endpoint
            .accept(incoming, self.now, &mut self.scratch, None);
        let (handle, quic) = accepted
            .map_err(|error| self.respond(error.response))
            .ok()?;
        let id = ConnectionId::new(self.next_connection);
        self.next_connection += 1;
        self.by_handle.insert(handle, id);
        self.connections
            .insert(id, QuicConnection::new(handle, quic, self.now));
        self.current = Some(id);
        Some(id)
    }

    fn respond(&self, transmit: Option<Transmit>) {
        if let Some(transmit) = transmit {
            let path = Path {
                remote: transmit.destination,
                local: transmit.src_ip,
            };
            self.socket.send(&self.scratch[..transmit.size], path);
        }
    }

    fn poll_current(&mut self, message: &mut Vec<u8>) -> Option<(ConnectionId, ListenerEvent)> {
        let id = self.current?;
        let connection = self.connections.get_mut(&id)?;
        if let Some(event) = connection.poll(message) {
            return Some((id, event));
        }
        while let Some(event) = connection.quic.poll_endpoint_events() {
            if let Some(answer) = self.endpoint.handle_event(connection.handle, event) {
                connection.quic.handle_event(answer);
            }
        }
        // Once it is open, acknowledgements wait for the server frame, and take no datagram of their own.
        if !connection.is_upgraded() {
            connection.flush(self.now, &self.socket, &mut self.scratch);
        }
        self.current = None;
        None
    }
}

impl Listener for QuicListener {
    const KIND: TransportKind = TransportKind::WebTransport;

    fn address(&self) -> SocketAddr {
        self.socket.address()
    }

    fn advance(
        &mut self,
        elapsed: Duration,
        accepts: usize,
        strangers: usize,
    ) -> Result<(), TransportError> {
        self.now += elapsed.min(MAX_ELAPSED);
        (self.accepts_left, self.is_crowded) = (accepts, strangers >= MAX_STRANGERS / 2);
        self.due.clear();
        for (id, connection) in &mut self.connections {
            connection.flush(self.now, &self.socket, &mut self.scratch);
            if connection.is_timer_due(self.now) {
                self.due.push(*id);
            }
        }
        self.socket.begin_update()
    }

    fn poll(&mut self, message: &mut Vec<u8>) -> Option<(ConnectionId, ListenerEvent)> {
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        loop {
            if let Some(event) = self.poll_current(message) {
                return Some(event);
            }
            // Timers come last, so that what arrived during a long update still counts.
            if let Some((datagram, path)) = self.socket.receive(&mut buffer) {
                if let Some(id) = self.handle(datagram, path) {
                    return Some((id, ListenerEvent::Accepted));
                }
            } else {
                let id = self.due.pop()?;
                if let Some(connection) = self.connections.get_mut(&id) {
                    connection.run_timers(self.now);
                    self.current = Some(id);
                }
            }
        }
    }

    fn send(&mut self, to: ConnectionId, message: WebMessage<'_>) {
        if let Some(connection) = self.connections.get_mut(&to) {
            connection.queue(message, &mut self.scratch);
            connection.flush(self.now, &self.socket, &mut self.scratch);
        }
    }

    fn remove(&mut self, id: ConnectionId) {
        if let Some(mut connection) = self.connections.remove(&id) {
            connection.close(self.now);
            connection.flush(self.now, &self.socket, &mut self.scratch);
            self.by_handle.remove(&connection.handle);
            // If the close is lost, the browser's next packet gets a stateless reset.
            self.endpoint
                .handle_event(connection.handle, EndpointEvent::drained());
        }
    }

    fn max_packet_bytes(&self, id: ConnectionId) -> usize {
        (self.connections.get(&id)).map_or(MAX_PACKET_BYTES, |it| it.max_packet_bytes)
    }

    fn expect_connections(&mut self, connections: usize) {
        self.socket.expect_connections(connections);
    }

    fn reserve_packets(&mut self, packets: usize) {
        // Browsers also send acknowledgements alone.
        self.socket.reserve_small(packets.saturating_mul(2));
    }
}
