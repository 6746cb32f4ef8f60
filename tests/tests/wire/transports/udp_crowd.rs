//! A UDP server among many clients and strays: its buffers, its limit, its logs and its counts.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, SystemTime};

use log::Level;
use prediction::prelude::*;
use prediction::transport::{Access, ConnectToken, PrivateKey, Refusal, Transport, TransportKind};
use prediction_tests::support::heap::is_alone;
use prediction_tests::support::loopback::{plain_socket, until};
use prediction_tests::support::net::TICK;

use super::end::End;
use super::log_lines::logged_in;

const MINUTE: Duration = Duration::from_secs(60);

/// Stock Linux gives a socket less than these tests need, and the library then warns.
fn has_large_buffers() -> bool {
    let limit = std::fs::read_to_string("/proc/sys/net/core/rmem_max");
    limit.map_or(true, |it| it.trim().parse::<usize>().unwrap() >= 4 << 20)
}

/// Runs `reserve`, and says whether the system gave the room. If not, there must be a warning.
fn is_reserved(reserve: impl FnOnce()) -> bool {
    let warnings = logged_in(Level::Warn, reserve);
    assert_eq!(warnings.is_empty(), has_large_buffers(), "{warnings:?}");
    warnings.is_empty()
}

fn connect(server: &mut End<UdpServer>) -> End<UdpClient> {
    let mut client = End::new(UdpClient::connect(server.transport.local_addr()).unwrap());
    until(|| {
        client.update(Duration::ZERO);
        server.update(Duration::ZERO);
        !client.events.is_empty()
    });
    client
}

/// Updates both until the client is in or out.
fn outcome(server: &mut PredictionManager, game: Game, socket: UdpClient) -> PredictionManager {
    let mut client = PredictionManager::client(game, socket).unwrap();
    until(|| {
        client.update(TICK).unwrap();
        server.update(TICK).unwrap();
        !matches!(
            client.connection(),
            Connection::Connecting | Connection::Loading
        )
    });
    client
}

#[test]
fn six_hundred_clients_play_on_a_server_that_is_updated_once_a_tick() {
    const CLIENTS: usize = 600;
    let game = || Game::new("crowd").max_players(CLIENTS);
    let socket = UdpServer::bind("127.0.0.1:0")
        .unwrap()
        .max_connections(CLIENTS)
        .unwrap();
    let address = socket.local_addr();
    let mut server = PredictionManager::server(game(), socket).unwrap();
    // Stock Linux has room for one tick of 512.
    let count = if has_large_buffers() { CLIENTS } else { 300 };
    let mut clients = Vec::new();
    for _ in 0..200 {
        for _ in 0..5.min(count - clients.len()) {
            clients.push(
                PredictionManager::client(game(), UdpClient::connect(address).unwrap()).unwrap(),
            );
        }
        server.update(TICK).unwrap();
        clients.iter_mut().for_each(|it| it.update(TICK).unwrap());
    }
    let connected = clients
        .iter()
        .filter(|it| it.connection() == Connection::Connected);
    assert_eq!(connected.count(), count);
}

#[test]
fn a_server_keeps_a_quarter_of_a_second_of_inputs_from_every_connection() {
    if !is_alone() {
        return;
    }
    let mut server = End::new(UdpServer::bind("127.0.0.1:0").unwrap());
    if !is_reserved(|| server.transport.reserve_packets(512, 15)) {
        return;
    }
    let mut clients: Vec<_> = (0..512).map(|_| connect(&mut server)).collect();
    for _ in 0..15 {
        clients.iter_mut().for_each(|it| it.send(&[7; 80]));
    }
    server.expect(512 + 512 * 15);
}

#[test]
fn a_client_keeps_a_quarter_of_a_second_of_its_games_largest_frames() {
    if !is_alone() {
        return;
    }
    let mut server = End::new(UdpServer::bind("127.0.0.1:0").unwrap());
    let socket = UdpClient::connect(server.transport.local_addr()).unwrap();
    let game = Game::new("g").tick_rate(120).max_packets_per_tick(64);
    let mut client = None;
    if !is_reserved(|| client = PredictionManager::client(game, socket).ok()) {
        return;
    }
    let mut client = client.unwrap();
    until(|| {
        client.update(TICK).unwrap();
        server.update(Duration::ZERO);
        !server.packets.is_empty()
    });
    (0..30 * 64).for_each(|_| server.send(&[0xff; 1200]));
    until(|| {
        client.update(Duration::ZERO).unwrap();
        client.stats().packets_received == 30 * 64
    });
}

#[test]
fn a_buffer_that_is_too_small_gives_one_warning() {
    if !is_alone() {
        return;
    }
    let warnings = logged_in(Level::Warn, || {
        for _ in 0..3 {
            UdpServer::bind("127.0.0.1:0")
                .unwrap()
                .reserve_packets(512, 1 << 20);
        }
    });
    assert!(
        matches!(&warnings[..], [only] if only.contains("rmem_max")),
        "{warnings:?}"
    );
}

#[test]
fn tokens_of_another_key_give_one_warning() {
    if !is_alone() {
        return;
    }
    let socket = UdpServer::bind_keyed("127.0.0.1:0", Access::new(PrivateKey::generate())).unwrap();
    let (address, game) = (socket.local_addr(), || Game::new("keyed"));
    let mut server = PredictionManager::server(game(), socket).unwrap();
    let warnings = logged_in(Level::Warn, || {
        for account in 0..3 {
            let token = ConnectToken::issue(&PrivateKey::generate(), account, &[address], MINUTE);
            outcome(
                &mut server,
                game(),
                UdpClient::connect_keyed(token.unwrap()).unwrap(),
            );
        }
    });
    assert!(
        matches!(&warnings[..], [only] if only.contains("another key")),
        "{warnings:?}"
    );
}

#[test]
fn an_impossible_number_of_connections_is_an_error() {
    for count in [0, 8193] {
        let error = UdpServer::bind("127.0.0.1:0")
            .unwrap()
            .max_connections(count)
            .unwrap_err();
        assert!(
            error
                .to_string()
                .contains(&format!("`max_connections` is {count}: give 1 to 8192"))
        );
    }
}

#[test]
fn strays_and_clean_leaves_log_nothing_of_note() {
    if !is_alone() {
        return;
    }
    let lines = logged_in(Level::Info, || {
        let mut server = End::new(UdpServer::bind("127.0.0.1:0").unwrap());
        let [leaving, mut staying] = [(); 2].map(|()| connect(&mut server));
        let (stranger, _) = plain_socket();
        for first in 0..=u8::MAX {
            for len in [1, 40, 1078] {
                stranger
                    .send_to(&vec![first; len], server.transport.local_addr())
                    .unwrap();
            }
            server.update(TICK);
        }
        drop(leaving);
        server.expect(3);
        assert!(
            stranger.recv(&mut [0; 2000]).is_err(),
            "a stray got an answer"
        );
        drop(server);
        staying.expect(2);
    });
    assert_eq!(lines, [""; 0]);
}

#[test]
fn refusals_are_counted_by_cause() {
    let key = PrivateKey::generate();
    let socket = UdpServer::bind_keyed("127.0.0.1:0", Access::new(key.clone())).unwrap();
    let address = socket.local_addr();
    let game = || Game::new("g").max_players(1);
    let picky = game().on_join(|_, join| {
        if join.account() == Some(13) {
            join.reject("unlucky");
        }
    });
    let mut server = PredictionManager::server(picky, socket).unwrap();
    let issue = |key, account, age| {
        let issued = SystemTime::now() - age;
        ConnectToken::issue_at(key, account, &[address], 10 * MINUTE, issued)
            .unwrap()
            .to_bytes()
    };
    let with =
        |bytes: &[u8]| UdpClient::connect_keyed(ConnectToken::from_bytes(bytes).unwrap()).unwrap();
    let (good, other_key) = (issue(&key, 1, Duration::ZERO), PrivateKey::generate());

    let mut expected = BTreeMap::new();
    let mut clients = Vec::new();
    for (cause, game, socket) in [
        (
            Some(Refusal::NoToken),
            game(),
            UdpClient::connect(address).unwrap(),
        ),
        (
            Some(Refusal::InvalidToken),
            game(),
            with(&issue(&other_key, 1, Duration::ZERO)),
        ),
        (
            Some(Refusal::ExpiredToken),
            game(),
            with(&issue(&key, 1, 11 * MINUTE)),
        ),
        (
            Some(Refusal::EarlyToken),
            game(),
            with(&issue(&key, 1, MINUTE)),
        ),
        (
            Some(Refusal::Incompatible),
            Game::new("other"),
            with(&issue(&key, 2, Duration::ZERO)),
        ),
        (
            Some(Refusal::Rejected),
            game(),
            with(&issue(&key, 13, Duration::ZERO)),
        ),
        (None, game(), with(&good)),
        (Some(Refusal::UsedToken), game(), with(&good)),
        (
            Some(Refusal::Full),
            game(),
            with(&issue(&key, 3, Duration::ZERO)),
        ),
    ] {
        clients.push(outcome(&mut server, game, socket));
        expected.extend(cause.map(|it| (it, 1)));
        assert_eq!(server.stats().refusals, expected);
    }
    assert_eq!(clients[6].stats().transport, Some(TransportKind::Udp));
    assert_eq!(server.stats().clients[0].transport, TransportKind::Udp);
}

/// Only Linux gives loopback several addresses unasked.
#[cfg(target_os = "linux")]
#[test]
fn a_server_on_all_addresses_answers_from_the_one_that_was_asked() {
    let mut server = End::new(UdpServer::bind("0.0.0.0:0").unwrap());
    let port = server.transport.local_addr().port();
    for (index, ip) in [Ipv4Addr::new(127, 0, 0, 2), Ipv4Addr::new(127, 0, 0, 3)]
        .into_iter()
        .enumerate()
    {
        // Like a strict router, this takes replies only from where it has sent to.
        let (inner, address) = plain_socket();
        let outer: UdpSocket = plain_socket().0;
        outer.connect(SocketAddr::from((ip, port))).unwrap();
        let mut client = End::new(UdpClient::connect(address).unwrap());
        let (mut buffer, mut back) = ([0; 2000], None);
        until(|| {
            client.update(TICK);
            while let Ok((len, from)) = inner.recv_from(&mut buffer) {
                back = Some(from);
                outer.send(&buffer[..len]).unwrap();
            }
            server.update(Duration::ZERO);
            server.transport.send(
                prediction::transport::ConnectionId::new(index as u64),
                b"frame",
            );
            while let Ok(len) = outer.recv(&mut buffer) {
                inner.send_to(&buffer[..len], back.unwrap()).unwrap();
            }
            !client.packets.is_empty()
        });
    }
}
