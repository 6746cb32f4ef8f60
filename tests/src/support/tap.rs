//! A transport wrapper that lets a test see, change and add the packets of one end.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use prediction::transport::{
    ConnectionId, Link, LinkNetwork, LinkServer, Transport, TransportError, TransportEvent,
};
use prediction::{Game, PredictionManager};

use super::net::TICK;

type Filter = Box<dyn FnMut(&[u8]) -> Vec<Vec<u8>> + Send>;

#[derive(Default)]
struct TapState {
    received_filter: Option<Filter>,
    sent_filter: Option<Filter>,
    ready: VecDeque<(ConnectionId, Vec<u8>)>,
    last: Option<(ConnectionId, Vec<u8>)>,
    recorded: Option<Vec<Vec<u8>>>,
}

/// The test's handle on the transport that it has wrapped.
#[derive(Clone, Default)]
pub struct Tap(Arc<Mutex<TapState>>);

impl Tap {
    pub fn wrap<T: Transport>(&self, transport: T) -> impl Transport + use<T> {
        Tapped(transport, self.clone())
    }

    /// Replaces each arriving packet by any number of others.
    pub fn filter_received(&self, filter: impl FnMut(&[u8]) -> Vec<Vec<u8>> + Send + 'static) {
        self.lock().received_filter = Some(Box::new(filter));
    }

    /// Replaces each leaving packet by any number of others.
    pub fn filter_sent(&self, filter: impl FnMut(&[u8]) -> Vec<Vec<u8>> + Send + 'static) {
        self.lock().sent_filter = Some(Box::new(filter));
    }

    /// Makes a packet arrive, past the filter.
    pub fn inject(&self, packet: (ConnectionId, Vec<u8>)) {
        self.lock().ready.push_back(packet);
    }

    /// The last packet that arrived, before the filter.
    pub fn last(&self) -> (ConnectionId, Vec<u8>) {
        self.lock().last.clone().expect("a packet has arrived")
    }

    /// Keeps each packet that arrives from now on, as it is before the filter.
    pub fn start_recording(&self) {
        self.lock().recorded = Some(Vec::new());
    }

    pub fn finish_recording(&self) -> Vec<Vec<u8>> {
        self.lock().recorded.take().expect("it was recording")
    }

    fn lock(&self) -> MutexGuard<'_, TapState> {
        self.0.lock().unwrap()
    }
}

struct Tapped<T>(T, Tap);

impl<T: Transport> Transport for Tapped<T> {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.0.advance(elapsed)
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        let tap = &mut *self.1.lock();
        loop {
            if let Some((from, bytes)) = tap.ready.pop_front() {
                *packet = bytes;
                return Some(TransportEvent::Packet(from));
            }
            let event = self.0.poll(packet)?;
            let TransportEvent::Packet(from) = event else {
                return Some(event);
            };
            tap.last = Some((from, packet.clone()));
            if let Some(recorded) = &mut tap.recorded {
                recorded.push(packet.clone());
            }
            let Some(filter) = &mut tap.received_filter else {
                return Some(event);
            };
            tap.ready
                .extend(filter(packet).into_iter().map(|bytes| (from, bytes)));
        }
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        match &mut self.1.lock().sent_filter {
            Some(filter) => filter(packet).iter().for_each(|it| self.0.send(to, it)),
            None => self.0.send(to, packet),
        }
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        self.0.disconnect(connection);
    }

    fn max_packet_bytes(&self, connection: ConnectionId) -> usize {
        self.0.max_packet_bytes(connection)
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
        let client = at_client.wrap(network.connect());
        Self {
            server: PredictionManager::server(game(), at_server.wrap(transport)).unwrap(),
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
