//! The TCP port, and its WebSockets.

use std::{
    collections::BTreeMap,
    io::{self, ErrorKind},
    net::{SocketAddr, TcpListener},
    sync::{Arc, Once},
    time::Duration,
};

use rustls::ServerConfig;
use socket2::SockRef;

use super::{connection::WebSocket, stream::Stream};
use crate::transport::{
    ConnectionId, TransportError, TransportKind,
    web::{
        message::WebMessage,
        server::{Listener, ListenerEvent},
    },
};

/// Connections that the system holds until they are accepted.
const BACKLOG: i32 = 1024;

pub(super) struct WebSocketListener {
    tcp: TcpListener,
    address: SocketAddr,
    tls: Option<Arc<ServerConfig>>,
    sockets: BTreeMap<ConnectionId, WebSocket>,
    next_connection: u64,
    accepts_left: usize,
    /// Those before it have been read in this update.
    next_read: ConnectionId,
    accept_warning: Once,
}

impl WebSocketListener {
    pub fn bind(address: SocketAddr, tls: Option<Arc<ServerConfig>>) -> io::Result<Self> {
        let tcp = TcpListener::bind(address)?;
        tcp.set_nonblocking(true)?;
        SockRef::from(&tcp).listen(BACKLOG)?;
        Ok(Self {
            address: tcp.local_addr()?,
            tcp,
            tls,
            sockets: BTreeMap::new(),
            next_connection: 0,
            accepts_left: 0,
            next_read: ConnectionId::new(0),
            accept_warning: Once::new(),
        })
    }

    pub fn is_on_loopback(&self) -> bool {
        self.address.ip().is_loopback()
    }

    fn accept(&mut self) -> Option<ConnectionId> {
        while self.accepts_left > 0 {
            self.accepts_left -= 1;
            match self
                .tcp
                .accept()
                .and_then(|(tcp, _)| Stream::new(tcp, self.tls.clone()))
            {
                Ok(stream) => {
                    let connection = ConnectionId::new(self.next_connection);
                    self.next_connection += 1;
                    self.sockets.insert(connection, WebSocket::new(stream));
                    return Some(connection);
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.accepts_left = 0,
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
                // Such as too many open files. Those who are in play on.
                Err(error) => (self.accept_warning)
                    .call_once(|| tracing::warn!("cannot accept a WebSocket: {error}")),
            }
        }
        None
    }
}

impl Listener for WebSocketListener {
    const KIND: TransportKind = TransportKind::WebSocket;

    fn address(&self) -> SocketAddr {
        self.address
    }

    fn advance(
        &mut self,
        elapsed: Duration,
        accepts: usize,
        _: usize,
    ) -> Result<(), TransportError> {
        self.accepts_left = accepts;
        // An update that did not get to the last connection is taken up where it stopped.
        if self.sockets.range(self.next_read..).next().is_none() {
            self.next_read = ConnectionId::new(0);
        }
        self.sockets.values_mut().for_each(|it| it.advance(elapsed));
        Ok(())
    }

    fn poll(&mut self, message: &mut Vec<u8>) -> Option<(ConnectionId, ListenerEvent)> {
        if let Some(connection) = self.accept() {
            return Some((connection, ListenerEvent::Accepted));
        }
        for (&connection, socket) in self.sockets.range_mut(self.next_read..) {
            let event =
                (socket.poll(message)).unwrap_or_else(|ending| Some(ListenerEvent::Ended(ending)));
            match event {
                Some(event) => return Some((connection, event)),
                None => self.next_read = ConnectionId::new(connection.get() + 1),
            }
        }
        None
    }

    fn send(&mut self, to: ConnectionId, message: WebMessage<'_>) {
        if let Some(socket) = self.sockets.get_mut(&to) {
            socket.send(message);
        }
    }

    fn remove(&mut self, connection: ConnectionId) {
        if let Some(socket) = self.sockets.remove(&connection) {
            socket.close();
        }
    }
}
