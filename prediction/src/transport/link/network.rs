//! The state that a simulated server and its clients share.

use std::{collections::BTreeMap, time::Duration};

use super::{
    pipe::Pipe,
    settings::{Direction, Link, nanoseconds},
};
use crate::transport::{ConnectionId, MAX_PACKET_BYTES, TransportError, TransportEvent};

const FIRST_ID: ConnectionId = ConnectionId::new(0);

/// What was sent on one simulated connection: payloads, before loss and duplication.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Bytes from the server to the client.
    pub down_bytes: u64,
    /// Bytes from the client to the server.
    pub up_bytes: u64,
    /// Packets from the server to the client.
    pub down_packets: u64,
    /// Packets from the client to the server.
    pub up_packets: u64,
    /// The bytes of the longest packet in either direction. Unlike the other fields this includes
    /// packets that were dropped for being over [`Link::max_packet_bytes`], so that a test can find them.
    pub largest_packet: u64,
}

#[derive(Clone, Copy)]
pub(super) enum LinkEnd {
    Server,
    Client,
}

struct LinkConnection {
    link: Link,
    account: Option<u64>,
    up: Pipe,
    down: Pipe,
    traffic: Traffic,
    client_dropped: bool,
}

impl LinkConnection {
    fn send(&mut self, from: LinkEnd, now_ns: u64, packet: &[u8]) {
        let traffic = &mut self.traffic;
        let (incoming, outgoing, bytes, packets) = match from {
            LinkEnd::Server => (
                &self.up,
                &mut self.down,
                &mut traffic.down_bytes,
                &mut traffic.down_packets,
            ),
            LinkEnd::Client => (
                &self.down,
                &mut self.up,
                &mut traffic.up_bytes,
                &mut traffic.up_packets,
            ),
        };
        if !incoming.receiver_is_open() {
            return;
        }
        traffic.largest_packet = traffic.largest_packet.max(packet.len() as u64);
        if packet.len() <= self.link.packet_limit() {
            *bytes += packet.len() as u64;
            *packets += 1;
            outgoing.send(&self.link, now_ns, packet);
        }
    }

    fn close(&mut self, end: LinkEnd, now_ns: u64) {
        let (incoming, outgoing) = match end {
            LinkEnd::Server => (&mut self.up, &mut self.down),
            LinkEnd::Client => (&mut self.down, &mut self.up),
        };
        incoming.close_receiver();
        outgoing.close_sender(&self.link, now_ns);
    }
}

pub(super) struct NetworkState {
    now_ns: u64,
    default_link: Link,
    connections: BTreeMap<ConnectionId, LinkConnection>,
    next_id: u64,
    /// Where the server's last poll stopped, so that an update passes over the connections at most
    /// twice, however many packets there are.
    cursor: ConnectionId,
    server_dropped: bool,
}

impl NetworkState {
    pub fn new(link: Link) -> Result<Self, TransportError> {
        link.check()?;
        Ok(Self {
            now_ns: 0,
            default_link: link,
            connections: BTreeMap::new(),
            next_id: FIRST_ID.get(),
            cursor: FIRST_ID,
            server_dropped: false,
        })
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.now_ns = self.now_ns.saturating_add(nanoseconds(elapsed));
    }

    /// Gives a new id, and whether there is a server to answer.
    pub fn connect(&mut self, account: Option<u64>) -> (ConnectionId, bool) {
        let id = ConnectionId::new(self.next_id);
        self.next_id += 1;
        if !self.server_dropped {
            let link = self.default_link.clone();
            let connection = LinkConnection {
                up: Pipe::new(&link, id, Direction::Up, self.now_ns),
                down: Pipe::new(&link, id, Direction::Down, self.now_ns),
                link,
                account,
                traffic: Traffic::default(),
                client_dropped: false,
            };
            self.connections.insert(id, connection);
        }
        (id, !self.server_dropped)
    }

    pub fn set_link(&mut self, id: ConnectionId, link: Link) -> Result<(), TransportError> {
        link.check()?;
        let connection = self.connections.get_mut(&id);
        let connection = connection.ok_or(TransportError::UnknownConnection { id })?;
        connection.up.follow_trace(&link, self.now_ns);
        connection.down.follow_trace(&link, self.now_ns);
        connection.link = link;
        Ok(())
    }

    pub fn set_default_link(&mut self, link: Link) -> Result<(), TransportError> {
        link.check()?;
        self.default_link = link;
        Ok(())
    }

    pub fn account(&self, id: ConnectionId) -> Option<u64> {
        let connection = self.connections.get(&id)?;
        connection
            .account
            .filter(|_| connection.up.receiver_is_open())
    }

    pub fn max_packet_bytes(&self, id: ConnectionId) -> usize {
        let connection = self.connections.get(&id);
        connection.map_or(MAX_PACKET_BYTES, |it| it.link.packet_limit())
    }

    pub fn traffic(&self, id: ConnectionId) -> Traffic {
        self.connections
            .get(&id)
            .map(|connection| connection.traffic)
            .unwrap_or_default()
    }

    pub fn send(&mut self, from: LinkEnd, id: ConnectionId, packet: &[u8]) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.send(from, self.now_ns, packet);
        }
    }

    pub fn poll_server(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        let now_ns = self.now_ns;
        let mut poll = |(&id, connection): (&ConnectionId, &mut LinkConnection)| {
            Some((id, connection.up.poll(id, now_ns, packet)?))
        };
        let cursor = std::mem::replace(&mut self.cursor, FIRST_ID);
        let onward = self.connections.range_mut(cursor..).find_map(&mut poll);
        let (id, event) = onward.or_else(|| self.connections.range_mut(..cursor).find_map(poll))?;
        self.cursor = id;
        if matches!(event, TransportEvent::Disconnected(..)) {
            self.remove_if_unused(id);
        }
        Some(event)
    }

    pub fn poll_client(
        &mut self,
        id: ConnectionId,
        packet: &mut Vec<u8>,
    ) -> Option<TransportEvent> {
        self.connections
            .get_mut(&id)?
            .down
            .poll(id, self.now_ns, packet)
    }

    pub fn disconnect(&mut self, end: LinkEnd, id: ConnectionId) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.close(end, self.now_ns);
            self.remove_if_unused(id);
        }
    }

    pub fn drop_client(&mut self, id: ConnectionId) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.client_dropped = true;
            self.disconnect(LinkEnd::Client, id);
        }
    }

    pub fn drop_server(&mut self) {
        self.server_dropped = true;
        self.connections.retain(|_, connection| {
            connection.close(LinkEnd::Server, self.now_ns);
            !connection.client_dropped
        });
        // Nothing is left to move the clock, so the packets in flight arrive now.
        self.now_ns = u64::MAX;
    }

    fn remove_if_unused(&mut self, id: ConnectionId) {
        let unused = |it: &LinkConnection| it.client_dropped && it.up.receiver_is_closed();
        if self.connections.get(&id).is_some_and(unused) {
            self.connections.remove(&id);
        }
    }
}
