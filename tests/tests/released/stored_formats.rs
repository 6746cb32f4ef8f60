//! The bytes of a ticket, a key and tokens that commit 70dba34 made still open, and mean the same.

use std::net::Ipv4Addr;
use std::sync::mpsc;
use std::thread::sleep;
use std::time::{Duration, Instant, UNIX_EPOCH};

use prediction::Ticket;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction::transport::{Access, ConnectToken, PrivateKey};

const TICKET: &str = include_str!("bytes/ticket.hex");
const KEY: &str = include_str!("bytes/private_key.hex");
/// For an IPv4 and an IPv6 address. It was issued at second 1,700,000,000, for 30 seconds.
const EXPIRED_TOKEN: &str = include_str!("bytes/token_expired.hex");
/// Tokens of `KEY` for `ACCOUNT`. Each names one port of 127.0.0.1, which may be in use, so there
/// are several. A token lasts an hour at most, so these were issued as in the year 2100.
const TOKENS: [(u16, &str); 4] = [
    (21871, include_str!("bytes/token_21871.hex")),
    (23917, include_str!("bytes/token_23917.hex")),
    (26339, include_str!("bytes/token_26339.hex")),
    (29443, include_str!("bytes/token_29443.hex")),
];
const ACCOUNT: u64 = 0x0123_4567_89ab_cdef;
const EXPIRY_SECOND: u64 = 4_102_448_400;

fn decode(hex: &str) -> Vec<u8> {
    let digits: String = hex.split_whitespace().collect();
    (0..digits.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap())
        .collect()
}

fn ticket() -> Ticket {
    Ticket::from_bytes(decode(TICKET).try_into().unwrap())
}

fn key() -> PrivateKey {
    PrivateKey::from_bytes(&decode(KEY)).unwrap()
}

fn token(hex: &str) -> ConnectToken {
    ConnectToken::from_bytes(&decode(hex)).unwrap()
}

/// Shows a stored token to a server with this key. Gives the client's outcome, and the account that
/// joined.
fn connect_to_server_with(key: &PrivateKey) -> (Connection, Option<u64>) {
    let (socket, hex) = TOKENS
        .iter()
        .find_map(|&(port, hex)| {
            let bound =
                UdpServer::bind_keyed((Ipv4Addr::LOCALHOST, port), Access::new(key.clone()));
            Some((bound.ok()?, hex))
        })
        .expect("every port that a stored token names is in use");
    let (joined, accounts) = mpsc::channel();
    let game = Game::new("stored").on_join(move |_, join| joined.send(join.account()).unwrap());
    let mut server = PredictionManager::server(game, socket).unwrap();
    let socket = UdpClient::connect_keyed(token(hex)).unwrap();
    let mut client = PredictionManager::client(Game::new("stored"), socket).unwrap();

    let (start, frame) = (Instant::now(), Duration::from_millis(2));
    while matches!(
        client.connection(),
        Connection::Connecting | Connection::Loading
    ) {
        assert!(
            start.elapsed().as_secs() < 60,
            "the client is still waiting"
        );
        sleep(frame);
        server.update(frame).unwrap();
        client.update(frame).unwrap();
    }
    (client.connection(), accounts.try_recv().ok().flatten())
}

#[test]
fn each_gives_back_the_bytes_that_it_was_opened_from() {
    assert_eq!(ticket().to_bytes()[..], decode(TICKET));
    assert_eq!(key().to_bytes()[..], decode(KEY));
    for hex in TOKENS
        .map(|(_, hex)| hex)
        .into_iter()
        .chain([EXPIRED_TOKEN])
    {
        assert_eq!(token(hex).to_bytes(), decode(hex));
    }
}

/// The server that knew this ticket is gone, and any other takes its holder for a new player.
#[test]
fn the_ticket_joins_another_server_as_a_new_player() {
    let game = || Game::new("stored").on_join(|_, join| assert!(!join.is_returning()));
    let mut net = TestNet::new(game, Link::default()).unwrap();
    let request = JoinRequest::default().returning(ticket());
    let client = net.connect_with(game(), request).unwrap();
    assert_ne!(net.client(client).ticket().unwrap(), ticket());
}

#[test]
fn tokens_keep_their_expiry() {
    let second = |second| UNIX_EPOCH + Duration::from_secs(second);
    assert_eq!(token(EXPIRED_TOKEN).expires_at(), second(1_700_000_030));
    assert!(token(EXPIRED_TOKEN).is_expired());
    for (_, hex) in TOKENS {
        assert_eq!(token(hex).expires_at(), second(EXPIRY_SECOND));
        assert!(!token(hex).is_expired());
    }
}

#[test]
fn a_token_joins_as_its_account_and_only_with_its_key() {
    assert_eq!(
        connect_to_server_with(&key()),
        (Connection::Connected, Some(ACCOUNT))
    );
    assert_eq!(
        connect_to_server_with(&PrivateKey::generate()),
        (Connection::Disconnected(DisconnectReason::Refused), None)
    );
}
