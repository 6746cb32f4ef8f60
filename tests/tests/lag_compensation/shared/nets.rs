//! The networks on which the shooting range can run.

use std::time::Duration;

use prediction::JoinRequest;
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction::transport::{LinkNetwork, LinkServer};
use prediction_tests::support::net::TICK;
use prediction_tests::support::tap::Tap;

pub trait Net {
    type Client: Copy;

    /// Adds a client, and runs until it has joined.
    fn join(&mut self, game: Game) -> Self::Client;
    /// A client, or else the server.
    fn peer(&mut self, client: Option<Self::Client>) -> &mut PredictionManager;
    fn update(&mut self, elapsed: Duration);
}

impl Net for TestNet {
    type Client = ClientId;

    fn join(&mut self, game: Game) -> ClientId {
        self.connect_with(game, JoinRequest::default()).unwrap()
    }

    fn peer(&mut self, client: Option<ClientId>) -> &mut PredictionManager {
        match client {
            Some(client) => self.client_mut(client),
            None => self.server_mut(),
        }
    }

    fn update(&mut self, elapsed: Duration) {
        self.run_frame(elapsed).unwrap();
    }
}

/// Each client is behind a tap, for which a `TestNet` has no place.
pub struct TappedNet {
    network: LinkNetwork,
    server: PredictionManager,
    clients: Vec<(PredictionManager, Tap)>,
}

impl TappedNet {
    pub fn new(game: Game, link: Link) -> Self {
        let transport = LinkServer::new(link).unwrap();
        Self {
            network: transport.network(),
            server: PredictionManager::server(game, transport).unwrap(),
            clients: Vec::new(),
        }
    }

    pub fn server(&self) -> &PredictionManager {
        &self.server
    }

    pub fn client(&self, client: usize) -> &PredictionManager {
        &self.clients[client].0
    }

    pub fn tap(&self, client: usize) -> &Tap {
        &self.clients[client].1
    }
}

impl Net for TappedNet {
    type Client = usize;

    fn join(&mut self, game: Game) -> usize {
        let (client, tap) = (self.clients.len(), Tap::default());
        let manager = PredictionManager::client(game, tap.wrap(self.network.connect()));
        self.clients.push((manager.unwrap(), tap));
        for _ in 0..600 {
            self.update(TICK);
            if self.client(client).connection() == Connection::Connected {
                return client;
            }
        }
        panic!("it did not join: {:?}", self.client(client).connection());
    }

    fn peer(&mut self, client: Option<usize>) -> &mut PredictionManager {
        match client {
            Some(client) => &mut self.clients[client].0,
            None => &mut self.server,
        }
    }

    fn update(&mut self, elapsed: Duration) {
        self.server.update(elapsed).unwrap();
        assert_eq!(self.server.stats().bad_packets, 0);
        for (client, _) in &mut self.clients {
            client.update(elapsed).unwrap();
        }
    }
}
