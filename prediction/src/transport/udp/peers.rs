//! A server's open connections, and how one follows its client to a new address.
//!
//! A datagram doesn't say whose it is. One from an unknown address is tried with the keys of the clients
//! that have fallen silent. If it opens and is the newest, the server sends a random number there, and
//! moves only when the client's echo comes back from there. So a copied datagram moves nothing.

use std::{
    collections::{BTreeMap, HashMap},
    net::SocketAddr,
    time::Duration,
};

use super::{
    refusal::RequestTag,
    session::{Opened, UdpSession, random_number, sequence_of},
};
use crate::transport::{
    connection_id::ConnectionId,
    socket::{Path, Socket},
    token::OpenedToken,
};

const SILENCE_BEFORE_MOVE: Duration = Duration::from_millis(30);
/// How many datagrams may have been lost on the way to a new address.
const MAX_SEQUENCE_LEAD: u64 = 1 << 14;
/// What an update spends on strays. A try costs one, and a unit more for each `BYTES_PER_TRY`.
const MAX_STRAYS_PER_UPDATE: usize = 256;
const MAX_TRIES_PER_UPDATE: usize = 1024;
const BYTES_PER_TRY: usize = 512;
const PROBE_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct UdpPeer {
    pub account: Option<u64>,
    pub token: RequestTag,
    session: UdpSession,
    path: Path,
    /// Until the client shows that it knows itself connected, it reads nothing but a keep-alive.
    is_confirmed: bool,
    probe: Option<Probe>,
}

/// An address that the client may have moved to.
struct Probe {
    path: Path,
    number: u64,
    since_sent: Duration,
}

impl UdpPeer {
    pub fn send(&mut self, packet: &[u8], socket: &Socket) {
        self.accept(socket);
        self.session.send_payload(packet, socket, self.path);
    }

    pub fn disconnect(mut self, socket: &Socket) {
        self.accept(socket);
        self.session.send_disconnect(socket, self.path);
    }

    fn accept(&mut self, socket: &Socket) {
        if !self.is_confirmed {
            self.session.send_keep_alive(0, socket, self.path);
        }
    }

    fn is_at(&self, address: SocketAddr) -> bool {
        self.path.remote == address
            || self
                .probe
                .as_ref()
                .is_some_and(|it| it.path.remote == address)
    }
}

#[derive(Default)]
pub(super) struct UdpPeers {
    peers: BTreeMap<ConnectionId, UdpPeer>,
    /// Also the addresses that are being probed. The latest to prove itself at one has it.
    by_address: HashMap<SocketAddr, ConnectionId>,
    next_connection: u64,
    /// Those who may have moved, and whose turn it is.
    silent: Vec<ConnectionId>,
    next_silent: usize,
    strays_left: usize,
    tries_left: usize,
    /// Those who have timed out, unless this update hears from them.
    overdue: Vec<ConnectionId>,
}

impl UdpPeers {
    pub fn len(&self) -> usize {
        self.peers.len()
    }

    pub fn get(&self, connection: ConnectionId) -> Option<&UdpPeer> {
        self.peers.get(&connection)
    }

    pub fn get_mut(&mut self, connection: ConnectionId) -> Option<&mut UdpPeer> {
        self.peers.get_mut(&connection)
    }

    pub fn at(&self, address: SocketAddr) -> Option<&UdpPeer> {
        self.peers.get(self.by_address.get(&address)?)
    }

    pub fn add(
        &mut self,
        token: &OpenedToken,
        account: Option<u64>,
        socket: &Socket,
        path: Path,
    ) -> ConnectionId {
        let connection = ConnectionId::new(self.next_connection);
        self.next_connection += 1;
        let mut peer = UdpPeer {
            account,
            token: token.tag,
            session: UdpSession::new(token.key_down, token.key_up),
            path,
            is_confirmed: false,
            probe: None,
        };
        peer.accept(socket);
        self.peers.insert(connection, peer);
        self.by_address.insert(path.remote, connection);
        self.silent.reserve(self.peers.len());
        connection
    }

    pub fn remove(&mut self, connection: ConnectionId) -> Option<UdpPeer> {
        let peer = self.peers.remove(&connection)?;
        for path in peer.probe.iter().map(|it| it.path).chain([peer.path]) {
            self.release(path.remote, connection);
        }
        Some(peer)
    }

    pub fn disconnect_all(&mut self, socket: &Socket) {
        (std::mem::take(&mut self.peers).into_values()).for_each(|peer| peer.disconnect(socket));
    }

    /// Frees an address that a connection may no longer have.
    fn release(&mut self, address: SocketAddr, connection: ConnectionId) {
        let is_kept = self.get(connection).is_some_and(|it| it.is_at(address));
        if !is_kept && self.by_address.get(&address) == Some(&connection) {
            self.by_address.remove(&address);
        }
    }

    pub fn advance(&mut self, elapsed: Duration, socket: &Socket) {
        (self.strays_left, self.tries_left) = (MAX_STRAYS_PER_UPDATE, MAX_TRIES_PER_UPDATE);
        self.silent.clear();
        self.overdue.clear();
        for (&connection, peer) in &mut self.peers {
            peer.session.advance(elapsed);
            if let Some(probe) = &mut peer.probe {
                probe.since_sent = probe.since_sent.saturating_add(elapsed);
            }
            if peer.session.needs_keep_alive() {
                peer.session.send_keep_alive(0, socket, peer.path);
            }
            if peer.session.since_received >= SILENCE_BEFORE_MOVE {
                self.silent.push(connection);
            }
            if peer.session.has_timed_out() {
                self.overdue.push(connection);
            }
        }
    }

    /// Sends no disconnect packet: a client that can still hear the server should also report a timeout.
    pub fn remove_timed_out(&mut self) -> Option<ConnectionId> {
        while let Some(connection) = self.overdue.pop() {
            if self
                .get(connection)
                .is_some_and(|it| it.session.has_timed_out())
            {
                self.remove(connection);
                return Some(connection);
            }
        }
        None
    }

    /// Decrypts a datagram of any open connection, in place.
    pub fn open(
        &mut self,
        datagram: &mut [u8],
        socket: &Socket,
        path: Path,
    ) -> Option<(ConnectionId, Opened)> {
        let known = self.by_address.get(&path.remote).and_then(|connection| {
            let peer = self.peers.get_mut(connection)?;
            let opened = peer.session.open(datagram)?;
            peer.is_confirmed = true;
            Some((*connection, opened, peer.path.remote == path.remote))
        });
        let (connection, opened, is_at_home) = known.or_else(|| {
            let (connection, opened) = self.open_stray(datagram)?;
            Some((connection, opened, false))
        })?;
        if !is_at_home {
            self.follow(connection, &opened, socket, path);
        }
        Some((connection, opened))
    }

    fn open_stray(&mut self, datagram: &mut [u8]) -> Option<(ConnectionId, Opened)> {
        self.strays_left = self.strays_left.checked_sub(1)?;
        let sequence = sequence_of(datagram)?;
        for _ in 0..self.silent.len() {
            self.next_silent = (self.next_silent + 1) % self.silent.len();
            let connection = self.silent[self.next_silent];
            if let Some(UdpPeer { session, .. }) = self.peers.get_mut(&connection)
                && session.since_received >= SILENCE_BEFORE_MOVE
                && (1..=MAX_SEQUENCE_LEAD).contains(&session.lead_of(sequence))
            {
                self.tries_left =
                    (self.tries_left).checked_sub(1 + datagram.len() / BYTES_PER_TRY)?;
                if let Some(opened) = session.open(datagram) {
                    return Some((connection, opened));
                }
            }
        }
        None
    }

    /// Probes the new address of a genuine datagram, or moves there if that is the echo.
    fn follow(&mut self, connection: ConnectionId, opened: &Opened, socket: &Socket, path: Path) {
        let Some(peer) = self.peers.get_mut(&connection) else {
            return;
        };
        let former = [Some(peer.path), peer.probe.as_ref().map(|it| it.path)];
        let mut probe = (peer.probe.take().filter(|it| it.path == path)).unwrap_or_else(|| Probe {
            path,
            number: random_number().max(1),
            since_sent: PROBE_INTERVAL,
        });
        if matches!(opened, Opened::KeepAlive(echo) if *echo == probe.number) {
            peer.path = path;
        } else {
            if probe.since_sent >= PROBE_INTERVAL {
                probe.since_sent = Duration::ZERO;
                peer.session.send_keep_alive(probe.number, socket, path);
            }
            peer.probe = Some(probe);
        }
        // An unproven address is not taken from a client that is there.
        let is_proven = peer.path == path;
        let holder = self.by_address.entry(path.remote).or_insert(connection);
        if is_proven {
            *holder = connection;
        }
        for path in former.into_iter().flatten() {
            self.release(path.remote, connection);
        }
    }
}
