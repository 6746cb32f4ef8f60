//! What the runtime asks of a transport.

use std::{collections::BTreeMap, fmt, time::Duration};

use super::{connection_id::ConnectionId, error::TransportError, refusal::Refusal};

/// The largest packet that a [`Transport`] carries, without the transport's own headers.
pub const MAX_PACKET_BYTES: usize = 1200;
/// The least that a connection must carry.
pub(crate) const MIN_PACKET_BYTES: usize = 256;
/// IPv4, UDP and netcode: what a packet takes of a link beyond its payload.
pub(crate) const HEADER_BYTES: usize = 20 + 8 + 19;

/// Carries packets for a server, which has many connections, or a client, which has one.
///
/// Packets may be lost, duplicated or reordered, but those that arrive are intact. No method
/// blocks. Each update calls [`advance`](Self::advance), then [`poll`](Self::poll) until it gives
/// `None`, then [`send`](Self::send).
pub trait Transport: Send + Sync + 'static {
    /// Starts an update, `elapsed` after the last one. A transport reads no clock for its logic.
    ///
    /// # Errors
    ///
    /// If the transport as a whole has failed. The end of one connection is an event instead.
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError>;

    /// Takes the next event. With [`TransportEvent::Packet`], the payload replaces the contents of
    /// `packet`.
    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent>;

    /// Sends a packet. It is dropped if it is longer than
    /// [`max_packet_bytes`](Self::max_packet_bytes), or if the connection is not open.
    fn send(&mut self, to: ConnectionId, packet: &[u8]);

    /// Closes a connection and tries to tell the other end. This end gets no further event for it.
    ///
    /// Packets that were sent before are delivered first, where the network allows.
    fn disconnect(&mut self, connection: ConnectionId);

    /// The account that the other end of an open connection has proved to be its own.
    ///
    /// It is known from [`TransportEvent::Connected`] on, and never changes. Several connections
    /// may have the same one. It is `None` on a client, and on a server that checks nobody.
    fn account(&self, connection: ConnectionId) -> Option<u64> {
        let _ = connection;
        None
    }

    /// The largest packet that this end can now send on a connection, from 256 bytes to
    /// [`MAX_PACKET_BYTES`], which is the default. It may change at any time.
    fn max_packet_bytes(&self, connection: ConnectionId) -> usize {
        let _ = connection;
        MAX_PACKET_BYTES
    }

    /// What an open connection runs on.
    fn transport_kind(&self, connection: ConnectionId) -> TransportKind {
        let _ = connection;
        TransportKind::Other
    }

    /// Adds the clients that a server has turned away since it was made.
    fn count_refusals(&self, counts: &mut BTreeMap<Refusal, u64>) {
        let _ = counts;
    }

    /// Asks for room to receive `packets` from each of `connections` between two updates: full ones on
    /// a client, and small ones on a server. A manager calls it once, for a quarter of a second of its game.
    fn reserve_packets(&mut self, connections: usize, packets: usize) {
        let _ = (connections, packets);
    }
}

impl<T: Transport + ?Sized> Transport for Box<T> {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        (**self).advance(elapsed)
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        (**self).poll(packet)
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        (**self).send(to, packet);
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        (**self).disconnect(connection);
    }

    fn account(&self, connection: ConnectionId) -> Option<u64> {
        (**self).account(connection)
    }

    fn max_packet_bytes(&self, connection: ConnectionId) -> usize {
        (**self).max_packet_bytes(connection)
    }

    fn transport_kind(&self, connection: ConnectionId) -> TransportKind {
        (**self).transport_kind(connection)
    }

    fn count_refusals(&self, counts: &mut BTreeMap<Refusal, u64>) {
        (**self).count_refusals(counts);
    }

    fn reserve_packets(&mut self, connections: usize, packets: usize) {
        (**self).reserve_packets(connections, packets);
    }
}

/// What a connection runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TransportKind {
    /// UDP datagrams.
    Udp,
    /// A browser's datagrams.
    WebTransport,
    /// A browser's fallback, on which one lost packet holds up those behind it.
    WebSocket,
    /// The simulated link, or a transport of your own.
    Other,
}

/// What [`Transport::poll`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TransportEvent {
    /// A connection has opened. This comes before any of its packets.
    Connected(ConnectionId),
    /// A packet has arrived.
    Packet(ConnectionId),
    /// A connection has ended. A client that fails to connect gets this without `Connected`.
    Disconnected(ConnectionId, CloseReason),
}

/// Why a connection ended, or never opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CloseReason {
    /// The other end closed it.
    ClosedByPeer,
    /// The other end fell silent.
    TimedOut,
    /// No server answered.
    Unreachable,
    /// The server answered, but would not take the connection: it has no room, it needs a connect
    /// token, the token is expired, used, or for another server or key, or the page's origin is
    /// not allowed.
    Refused,
}

impl fmt::Display for CloseReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ClosedByPeer => "the other end closed the connection",
            Self::TimedOut => "the connection timed out",
            Self::Unreachable => "the server did not answer",
            Self::Refused => "the server refused the connection",
        })
    }
}
