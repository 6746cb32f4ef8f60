//! Native and browser players in one match, on one record of tokens.

use std::net::SocketAddr;

use prediction::Replication;
use prediction::prelude::*;
use prediction::transport::{
    Access, ConnectToken, Link, LinkServer, MultiServer, PrivateKey, Refusal, Transport,
    TransportKind,
};
use prediction_tests::support::loopback::until;
use prediction_tests::support::net::TICK;

use super::clients::ORIGIN;
use super::clients::identity::Identity;
use super::net::{HOUR, KINDS, Kind};
use crate::transports::end::End;

#[derive(Input, Default)]
struct Stick {
    speed: i32,
}

#[predicted]
struct Runner {
    x: i32,
    /// More than a browser's datagram holds.
    luggage: Vec<u64>,
}

#[identity]
impl PredictedIdentity for Runner {
    type Input = Stick;
    fn simulate(&mut self, stick: &Stick, _: &mut Sim) {
        self.x += stick.speed;
    }
}

struct Match {
    key: PrivateKey,
    identity: Identity,
    udp: SocketAddr,
    web: Vec<SocketAddr>,
    replication: Replication,
    /// The host first.
    peers: Vec<PredictionManager>,
}

fn game(replication: Replication) -> Game {
    Game::new("mixed")
        .replication(replication)
        .identity::<Runner>()
        .on_join(|world, join| {
            let luggage = (1..400).map(|it| u64::MAX / it).collect();
            world.spawn(Runner { x: 0, luggage }).owner(join.player());
        })
}

impl Match {
    fn new(replication: Replication, servers: MultiServer) -> Self {
        let (key, identity) = (PrivateKey::generate(), Identity::new());
        let access = Access::new(key.clone());
        let socket = UdpServer::bind_keyed("127.0.0.1:0", access.clone()).unwrap();
        let (udp, mut web) = (socket.local_addr(), Vec::new());
        let mut servers = servers.with(socket);
        for kind in KINDS {
            let access = access.clone().public_addresses(&[udp]);
            let (server, address) = kind.serve(&identity.load().unwrap(), Some(access));
            servers = servers.with(server);
            web.push(address);
        }
        let peers = vec![PredictionManager::host(game(replication), servers).unwrap()];
        Self {
            key,
            identity,
            udp,
            web,
            replication,
            peers,
        }
    }

    fn token(&self, account: u64) -> Vec<u8> {
        ConnectToken::issue(&self.key, account, &[self.udp], HOUR)
            .unwrap()
            .to_bytes()
    }

    /// `None` is UDP.
    fn dial(&self, kind: Option<Kind>, token: &[u8]) -> Box<dyn Transport> {
        match kind {
            None => Box::new(
                UdpClient::connect_keyed(ConnectToken::from_bytes(token).unwrap()).unwrap(),
            ),
            Some(kind) => Box::new(kind.connect(
                self.web[kind as usize],
                &self.identity,
                ORIGIN,
                Some(token.into()),
            )),
        }
    }

    fn tick(&mut self) {
        self.peers
            .iter_mut()
            .for_each(|it| it.update(TICK).unwrap());
    }

    fn join(&mut self, transport: impl Transport) -> Connection {
        self.peers
            .push(PredictionManager::client(game(self.replication), transport).unwrap());
        let mut connection = Connection::Connecting;
        until(|| {
            self.tick();
            connection = self.peers.last().unwrap().connection();
            !matches!(connection, Connection::Connecting | Connection::Loading)
        });
        connection
    }
}

fn ways() -> impl Iterator<Item = Option<Kind>> {
    [None].into_iter().chain(KINDS.map(Some))
}

#[test]
fn a_host_and_players_on_every_transport_see_each_other_move() {
    for replication in [Replication::State, Replication::Deterministic] {
        let link = LinkServer::new(Link::default()).unwrap();
        let simulated = link.network().connect();
        let mut game = Match::new(replication, MultiServer::new().with(link));
        assert_eq!(game.join(simulated), Connection::Connected);
        for (account, kind) in (1..).zip(ways()) {
            assert_eq!(
                game.join(game.dial(kind, &game.token(account))),
                Connection::Connected
            );
        }
        for speed in [1, 0] {
            game.peers
                .iter_mut()
                .for_each(|it| it.set_input(Stick { speed }));
            (0..90).for_each(|_| game.tick());
        }
        let places =
            |peer: &PredictionManager| peer.view::<Runner>().map(|it| it.x).collect::<Vec<_>>();
        let on_host = places(&game.peers[0]);
        assert!(
            on_host.len() == 6 && on_host.iter().all(|x| *x > 60),
            "{on_host:?}"
        );
        assert!(game.peers.iter().all(|it| places(it) == on_host));
        let stats = game.peers[0].stats();
        use TransportKind::*;
        assert!(stats.clients.iter().map(|it| it.transport).eq([
            Other,
            Udp,
            WebTransport,
            WebSocket,
            WebSocket
        ]));
        assert_eq!(stats.bad_packets, 0);

        let kicked = game.peers[3].local_player().unwrap();
        game.peers[0]
            .with_world(|world| world.kick(kicked, "idle"))
            .unwrap();
        game.peers[4].disconnect();
        (0..30).for_each(|_| game.tick());
        assert_eq!(
            game.peers[3].connection(),
            Connection::Disconnected(DisconnectReason::Kicked("idle".into()))
        );
        assert_eq!(game.peers[0].players().len(), 4);
    }
}

#[test]
fn a_token_opens_one_connection_among_all_transports() {
    for first in ways() {
        let mut game = Match::new(Replication::State, MultiServer::new());
        let token = game.token(1);
        assert_eq!(game.join(game.dial(first, &token)), Connection::Connected);
        for second in ways() {
            assert_eq!(
                game.join(game.dial(second, &token)),
                Connection::Disconnected(DisconnectReason::Refused)
            );
        }
        assert_eq!(
            game.peers[0].stats().refusals,
            [(Refusal::UsedToken, 4)].into()
        );
    }
}

#[test]
fn an_attempt_that_is_never_confirmed_leaves_the_token_to_the_fallback() {
    let mut game = Match::new(Replication::State, MultiServer::new());
    let token = game.token(1);
    let mut unconfirmed =
        [None, Some(Kind::WebTransport)].map(|kind| End::new(game.dial(kind, &token)));
    // UDP has shown the token, and WebTransport has begun.
    unconfirmed.iter_mut().for_each(|it| it.update(TICK));
    (0..10).for_each(|_| game.tick());
    assert_eq!(
        game.join(game.dial(Some(Kind::Ws), &token)),
        Connection::Connected
    );

    until(|| {
        game.tick();
        unconfirmed.iter_mut().for_each(|it| it.update(TICK));
        unconfirmed.iter().all(|it| !it.events.is_empty())
    });
    assert_eq!(
        game.peers[0].stats().refusals,
        [(Refusal::UsedToken, 2)].into()
    );
}

#[test]
fn an_account_moves_from_one_transport_to_another_as_the_same_player() {
    let mut game = Match::new(Replication::State, MultiServer::new());
    for kind in ways() {
        assert_eq!(
            game.join(game.dial(kind, &game.token(9))),
            Connection::Connected
        );
    }
    (0..10).for_each(|_| game.tick());
    assert_eq!(
        game.peers[1].connection(),
        Connection::Disconnected(DisconnectReason::Replaced)
    );
    assert_eq!(game.peers[4].local_player().map(PlayerId::number), Some(2));
}
