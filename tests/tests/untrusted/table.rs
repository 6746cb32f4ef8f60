//! A server, an honest client, and a suspect whose packets the test sees and may replace.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use prediction::prelude::*;
use prediction::transport::{
    ConnectionId, Link, LinkClient, LinkServer, Transport, TransportError, TransportEvent,
};

use crate::game::Pawn;

type Forge = Box<dyn FnMut(&[u8]) -> Vec<Vec<u8>> + Send>;

#[derive(Default)]
pub struct Tap {
    pub received: Vec<Vec<u8>>,
    pub recording: bool,
    pub forge: Option<Forge>,
}

struct Tapped(LinkClient, Arc<Mutex<Tap>>);

impl Transport for Tapped {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.0.advance(elapsed)
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        let (event, mut tap) = (self.0.poll(packet)?, self.1.lock().unwrap());
        if tap.recording && matches!(event, TransportEvent::Packet(_)) {
            tap.received.push(packet.clone());
        }
        Some(event)
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        match &mut self.1.lock().unwrap().forge {
            Some(forge) => forge(packet).iter().for_each(|it| self.0.send(to, it)),
            None => self.0.send(to, packet),
        }
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        self.0.disconnect(connection);
    }
}

/// The heap is counted for the whole process, so tests take turns.
pub fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Table {
    pub server: PredictionManager,
    pub honest: PredictionManager,
    pub suspect: PredictionManager,
    tap: Arc<Mutex<Tap>>,
    _turn: MutexGuard<'static, ()>,
}

impl Table {
    pub fn new(game: impl Fn() -> Game, suspects_game: Game) -> Self {
        let turn = take_turn();
        let (transport, tap) = (LinkServer::new(Link::default()).unwrap(), Arc::default());
        let network = transport.network();
        let honest = PredictionManager::client(game(), network.connect()).unwrap();
        let tapped = Tapped(network.connect(), Arc::clone(&tap));
        let mut table = Self {
            server: PredictionManager::server(game(), transport).unwrap(),
            honest,
            suspect: PredictionManager::client(suspects_game, tapped).unwrap(),
            tap,
            _turn: turn,
        };
        table.run(60);
        assert_eq!(table.suspect.connection(), Connection::Connected);
        table
    }

    pub fn tap(&self) -> MutexGuard<'_, Tap> {
        self.tap.lock().unwrap()
    }

    pub fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            for peer in [&mut self.server, &mut self.honest, &mut self.suspect] {
                peer.update(Duration::from_nanos(16_666_667)).unwrap();
            }
        }
    }

    pub fn world<R>(&mut self, action: impl FnOnce(&mut ServerWorld) -> R) -> R {
        self.server.with_world(action).unwrap()
    }

    /// The honest client's, and the suspect's.
    pub fn players(&self) -> [PlayerId; 2] {
        [&self.honest, &self.suspect].map(|it| it.local_player().unwrap())
    }

    pub fn pawns(&self) -> [IdentityId; 2] {
        let pawns = self.server.ids::<Pawn>();
        let owned = |player| {
            pawns
                .iter()
                .find(|id| self.server.owner_of(**id) == Some(player))
        };
        self.players().map(|player| *owned(player).unwrap())
    }
}
