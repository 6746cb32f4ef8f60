//! Several servers as one.

use std::{collections::BTreeMap, fmt, time::Duration};

use super::{
    connection_id::ConnectionId,
    error::TransportError,
    interface::{MAX_PACKET_BYTES, Transport, TransportEvent, TransportKind},
    refusal::Refusal,
};

/// Joins several servers, so that their players share one match.
///
/// Give keyed ones clones of one `Access`: a token then opens one connection among them all.
///
/// ```
/// use prediction::prelude::*;
/// use prediction::transport::{Link, LinkServer, MultiServer};
///
/// let bots = LinkServer::new(Link::default())?;
/// let transport = MultiServer::new().with(UdpServer::bind("127.0.0.1:0")?).with(bots);
/// let server = PredictionManager::server(Game::new("duel"), transport)?;
/// # Ok::<(), prediction::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct MultiServer {
    servers: Vec<Box<dyn Transport>>,
    /// For each connection, its server and that server's name for it.
    inner: BTreeMap<ConnectionId, (usize, ConnectionId)>,
    outer: BTreeMap<(usize, ConnectionId), ConnectionId>,
    next_connection: u64,
    /// Updates start with each server in turn, so that a flooded one starves no other.
    first: usize,
    /// How many servers have run out of events in this update.
    drained: usize,
}

impl MultiServer {
    /// One with no servers yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a server.
    pub fn with(mut self, server: impl Transport) -> Self {
        self.servers.push(Box::new(server));
        self
    }

    fn find(&self, connection: ConnectionId) -> Option<(&dyn Transport, ConnectionId)> {
        let &(server, id) = self.inner.get(&connection)?;
        Some((&*self.servers[server], id))
    }

    fn rename(&mut self, server: usize, event: TransportEvent) -> Option<TransportEvent> {
        Some(match event {
            TransportEvent::Connected(id) => {
                let connection = ConnectionId::new(self.next_connection);
                self.next_connection += 1;
                self.inner.insert(connection, (server, id));
                self.outer.insert((server, id), connection);
                TransportEvent::Connected(connection)
            }
            TransportEvent::Packet(id) => TransportEvent::Packet(*self.outer.get(&(server, id))?),
            TransportEvent::Disconnected(id, reason) => {
                let connection = self.outer.remove(&(server, id))?;
                self.inner.remove(&connection);
                TransportEvent::Disconnected(connection, reason)
            }
        })
    }
}

impl Transport for MultiServer {
    /// Advances all, and gives the first error.
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.first = (self.first + 1) % self.servers.len().max(1);
        self.drained = 0;
        let mut outcome = Ok(());
        for server in &mut self.servers {
            outcome = outcome.and(server.advance(elapsed));
        }
        outcome
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        while self.drained < self.servers.len() {
            let server = (self.first + self.drained) % self.servers.len();
            match self.servers[server].poll(packet) {
                None => self.drained += 1,
                Some(event) => {
                    if let Some(event) = self.rename(server, event) {
                        return Some(event);
                    }
                }
            }
        }
        None
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        if let Some(&(server, id)) = self.inner.get(&to) {
            self.servers[server].send(id, packet);
        }
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        if let Some((server, id)) = self.inner.remove(&connection) {
            self.outer.remove(&(server, id));
            self.servers[server].disconnect(id);
        }
    }

    fn account(&self, connection: ConnectionId) -> Option<u64> {
        let (server, id) = self.find(connection)?;
        server.account(id)
    }

    fn max_packet_bytes(&self, connection: ConnectionId) -> usize {
        (self.find(connection)).map_or(MAX_PACKET_BYTES, |(server, id)| server.max_packet_bytes(id))
    }

    fn transport_kind(&self, connection: ConnectionId) -> TransportKind {
        (self.find(connection)).map_or(TransportKind::Other, |(server, id)| {
            server.transport_kind(id)
        })
    }

    fn count_refusals(&self, counts: &mut BTreeMap<Refusal, u64>) {
        self.servers.iter().for_each(|it| it.count_refusals(counts));
    }

    fn reserve_packets(&mut self, connections: usize, packets: usize) {
        for server in &mut self.servers {
            server.reserve_packets(connections, packets);
        }
    }
}

impl fmt::Debug for MultiServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MultiServer")
            .field("servers", &self.servers.len())
            .field("connections", &self.inner.len())
            .finish_non_exhaustive()
    }
}
