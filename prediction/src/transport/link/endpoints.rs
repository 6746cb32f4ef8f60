//! The handles to a simulated network.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use super::{
    network::{LinkEnd, NetworkState, Traffic},
    settings::Link,
};
use crate::transport::{CloseReason, ConnectionId, Transport, TransportError, TransportEvent};

/// A handle that adds clients to a [`LinkServer`], changes their links and reads their traffic.
///
/// One direction of one connection holds 4,096 packets, on their way or not yet polled. More are lost.
#[derive(Clone)]
pub struct LinkNetwork(Arc<Mutex<NetworkState>>);

impl LinkNetwork {
    /// Adds a client. Both ends report the connection half a round trip later.
    ///
    /// If the server has been dropped, the client reports [`CloseReason::Unreachable`].
    #[must_use = "dropping the client disconnects it"]
    pub fn connect(&self) -> LinkClient {
        self.add_client(None)
    }

    /// Adds a client as [`connect`](Self::connect) does, which the server's
    /// [`account`](Transport::account) knows as `account`, as if it had shown a connect token.
    #[must_use = "dropping the client disconnects it"]
    pub fn connect_as(&self, account: u64) -> LinkClient {
        self.add_client(Some(account))
    }

    fn add_client(&self, account: Option<u64>) -> LinkClient {
        let (connection, reachable) = self.lock().connect(account);
        LinkClient {
            network: self.clone(),
            connection,
            failure: (!reachable).then_some(CloseReason::Unreachable),
        }
    }

    /// Changes the conditions for the packets that a connection sends from now on. Its random
    /// streams carry on: the seed of `link` is not used. So does a trace that stays the same.
    ///
    /// # Errors
    ///
    /// If a setting is impossible, or the network has no such connection.
    pub fn set_link(&self, connection: ConnectionId, link: Link) -> Result<(), TransportError> {
        self.lock().set_link(connection, link)
    }

    /// Sets the conditions of the clients that connect from now on.
    ///
    /// # Errors
    ///
    /// If a setting is impossible.
    pub fn set_default_link(&self, link: Link) -> Result<(), TransportError> {
        self.lock().set_default_link(link)
    }

    /// What has been sent on a connection. The counts outlast a disconnect for as long as the
    /// [`LinkClient`] lives. They are zero for a connection that the network doesn't have.
    pub fn traffic(&self, connection: ConnectionId) -> Traffic {
        self.lock().traffic(connection)
    }

    fn lock(&self) -> MutexGuard<'_, NetworkState> {
        // The ends lock when they are dropped, where a second panic would abort.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for LinkNetwork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinkNetwork").finish_non_exhaustive()
    }
}

/// The server's end of a simulated network.
///
/// The network has one clock, which only this end's [`advance`](Transport::advance) moves. Each
/// time round your loop, update the server and then the clients.
///
/// Notices that a connection has opened or closed are never lost, and take half a round trip; a
/// closing one also waits for the packets before it. No connection times out. Dropping the server
/// closes them all, and delivers at once what was on its way to the clients.
#[derive(Debug)]
pub struct LinkServer {
    network: LinkNetwork,
}

impl LinkServer {
    /// Makes a network whose clients connect through `link`.
    ///
    /// # Errors
    ///
    /// If a setting is impossible.
    pub fn new(link: Link) -> Result<Self, TransportError> {
        let network = LinkNetwork(Arc::new(Mutex::new(NetworkState::new(link)?)));
        Ok(Self { network })
    }

    /// A handle to the network, to keep when the server is handed to a manager.
    pub fn network(&self) -> LinkNetwork {
        self.network.clone()
    }
}

impl Transport for LinkServer {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.network.lock().advance(elapsed);
        Ok(())
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        self.network.lock().poll_server(packet)
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        self.network.lock().send(LinkEnd::Server, to, packet);
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        self.network.lock().disconnect(LinkEnd::Server, connection);
    }

    fn account(&self, connection: ConnectionId) -> Option<u64> {
        self.network.lock().account(connection)
    }

    fn max_packet_bytes(&self, connection: ConnectionId) -> usize {
        self.network.lock().max_packet_bytes(connection)
    }
}

impl Drop for LinkServer {
    fn drop(&mut self) {
        self.network.lock().drop_server();
    }
}

/// A client's end of a simulated network, from [`LinkNetwork::connect`]. Dropping it disconnects it.
///
/// Its [`advance`](Transport::advance) does not move the network's clock, so a test can freeze a
/// client or run its clock at another speed.
#[derive(Debug)]
pub struct LinkClient {
    network: LinkNetwork,
    connection: ConnectionId,
    /// Why it could not connect, until that is reported.
    failure: Option<CloseReason>,
}

impl LinkClient {
    /// The id by which both ends and the [`LinkNetwork`] know this client's connection.
    pub fn connection(&self) -> ConnectionId {
        self.connection
    }
}

impl Transport for LinkClient {
    fn advance(&mut self, _elapsed: Duration) -> Result<(), TransportError> {
        Ok(())
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        match self.failure.take() {
            Some(reason) => Some(TransportEvent::Disconnected(self.connection, reason)),
            None => self.network.lock().poll_client(self.connection, packet),
        }
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        if to == self.connection {
            self.network.lock().send(LinkEnd::Client, to, packet);
        }
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        if connection == self.connection {
            self.failure = None;
            self.network.lock().disconnect(LinkEnd::Client, connection);
        }
    }

    fn max_packet_bytes(&self, connection: ConnectionId) -> usize {
        self.network.lock().max_packet_bytes(connection)
    }
}

impl Drop for LinkClient {
    fn drop(&mut self) {
        self.network.lock().drop_client(self.connection);
    }
}
