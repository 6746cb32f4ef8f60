//! A server, an honest client, and a suspect whose packets the test sees and may replace.

use std::sync::MutexGuard;

use prediction::prelude::*;
use prediction::transport::{Link, LinkServer};
use prediction_tests::support::heap::take_turn;
use prediction_tests::support::net::TICK;
use prediction_tests::support::tap::Tap;

use crate::game::Pawn;

pub struct SuspectMatch {
    pub server: PredictionManager,
    pub honest: PredictionManager,
    pub suspect: PredictionManager,
    /// On the suspect's transport.
    pub tap: Tap,
    _turn: MutexGuard<'static, ()>,
}

impl SuspectMatch {
    pub fn new(game: impl Fn() -> Game, suspects_game: Game) -> Self {
        let turn = take_turn();
        let (transport, tap) = (LinkServer::new(Link::default()).unwrap(), Tap::default());
        let network = transport.network();
        let honest = PredictionManager::client(game(), network.connect()).unwrap();
        let tapped = tap.wrap(network.connect());
        let mut peers = Self {
            server: PredictionManager::server(game(), transport).unwrap(),
            honest,
            suspect: PredictionManager::client(suspects_game, tapped).unwrap(),
            tap,
            _turn: turn,
        };
        peers.run(60);
        assert_eq!(peers.suspect.connection(), Connection::Connected);
        peers
    }

    pub fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            for peer in [&mut self.server, &mut self.honest, &mut self.suspect] {
                peer.update(TICK).unwrap();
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
