//! A transport that lets a test see, change and add the packets that one end receives.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use prediction::transport::{
    ConnectionId, LinkNetwork, LinkServer, Transport, TransportError, TransportEvent,
};

use crate::game::*;

type Filter = Box<dyn FnMut(&[u8]) -> Vec<Vec<u8>> + Send>;

#[derive(Default)]
struct Shared {
    filter: Option<Filter>,
    ready: VecDeque<(ConnectionId, Vec<u8>)>,
    last: Option<(ConnectionId, Vec<u8>)>,
}

#[derive(Clone, Default)]
pub struct Tap(Arc<Mutex<Shared>>);

impl Tap {
    /// Replaces each arriving packet by any number of others.
    pub fn filter(&self, filter: impl FnMut(&[u8]) -> Vec<Vec<u8>> + Send + 'static) {
        self.lock().filter = Some(Box::new(filter));
    }

    pub fn inject(&self, packet: (ConnectionId, Vec<u8>)) {
        self.lock().ready.push_back(packet);
    }

    /// The last packet that arrived, before the filter.
    pub fn last(&self) -> (ConnectionId, Vec<u8>) {
        self.lock().last.clone().expect("a packet has arrived")
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap()
    }
}

struct Tapped<T>(T, Tap);

impl<T: Transport> Transport for Tapped<T> {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.0.advance(elapsed)
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        let shared = &mut *self.1.lock();
        loop {
            if let Some((from, bytes)) = shared.ready.pop_front() {
                *packet = bytes;
                return Some(TransportEvent::Packet(from));
            }
            let event = self.0.poll(packet)?;
            let TransportEvent::Packet(from) = event else {
                return Some(event);
            };
            shared.last = Some((from, packet.clone()));
            let Some(filter) = &mut shared.filter else {
                return Some(event);
            };
            shared
                .ready
                .extend(filter(packet).into_iter().map(|bytes| (from, bytes)));
        }
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        self.0.send(to, packet);
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        self.0.disconnect(connection);
    }
}

/// A server and one client, each behind a tap.
pub struct Pair {
    pub server: PredictionManager,
    pub client: PredictionManager,
    pub network: LinkNetwork,
    pub at_server: Tap,
    pub at_client: Tap,
}

impl Pair {
    /// The client has yet to join.
    pub fn new(game: impl Fn() -> Game, link: Link) -> Self {
        let transport = LinkServer::new(link).unwrap();
        let (network, at_server, at_client) = (transport.network(), Tap::default(), Tap::default());
        let client = Tapped(network.connect(), at_client.clone());
        Self {
            server: PredictionManager::server(game(), Tapped(transport, at_server.clone()))
                .unwrap(),
            client: PredictionManager::client(game(), client).unwrap(),
            network,
            at_server,
            at_client,
        }
    }

    pub fn run(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.server.update(TICK).unwrap();
            self.client.update(TICK).unwrap();
        }
    }
}
