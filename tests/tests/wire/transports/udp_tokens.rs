//! A keyed server takes each good token once, and hides its traffic. All sockets are the test's own.

use std::{
    net::{SocketAddr, UdpSocket},
    thread,
    time::{Duration, SystemTime},
};

use prediction::transport::{
    Access, CloseReason, ConnectToken, PrivateKey, Transport,
    TransportEvent::{self, Connected, Disconnected, Packet},
    UdpClient, UdpServer,
};
use prediction_tests::support::loopback::plain_socket;

const STEP: Duration = Duration::from_millis(20);
const MINUTE: Duration = Duration::from_secs(60);

/// A server, and its clients. The server's clock stands still.
struct Net {
    key: PrivateKey,
    server: UdpServer,
    clients: Vec<UdpClient>,
    /// The account of each connection that has opened.
    accounts: Vec<Option<u64>>,
    server_events: Vec<TransportEvent>,
    client_events: Vec<TransportEvent>,
    packets: Vec<Vec<u8>>,
    /// Shows the server every client under one address, and records what passes.
    relay: UdpSocket,
    relayed_client: Option<SocketAddr>,
    datagrams: Vec<Vec<u8>>,
    lost_datagram: Option<usize>,
}

impl Net {
    fn new() -> Self {
        Self::with(|access| access)
    }

    fn with(change: impl FnOnce(Access) -> Access) -> Self {
        let key = PrivateKey::generate();
        let (relay, relay_address) = plain_socket();
        let public = [relay_address, "127.0.0.1:0".parse().unwrap()];
        let access = change(Access::new(key.clone()).public_addresses(&public));
        Self {
            key,
            server: UdpServer::bind_keyed("127.0.0.1:0", access).unwrap(),
            clients: Vec::new(),
            accounts: Vec::new(),
            server_events: Vec::new(),
            client_events: Vec::new(),
            packets: Vec::new(),
            relay,
            relayed_client: None,
            datagrams: Vec::new(),
            lost_datagram: None,
        }
    }

    fn token(&self, account: u64) -> ConnectToken {
        ConnectToken::issue(&self.key, account, &[self.server.local_addr()], MINUTE).unwrap()
    }

    fn old_token(&self, age: Duration, lifetime: Duration) -> ConnectToken {
        let issued = SystemTime::now() - age;
        ConnectToken::issue_at(&self.key, 1, &[self.server.local_addr()], lifetime, issued).unwrap()
    }

    fn relayed_token(&self) -> ConnectToken {
        ConnectToken::issue(&self.key, 1, &[self.relay.local_addr().unwrap()], MINUTE).unwrap()
    }

    /// Updates the server and the newest client; the others have frozen.
    #[track_caller]
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        for _ in 0..2000 {
            let client = self.clients.last_mut().unwrap();
            client.advance(STEP).unwrap();
            let mut packet = Vec::new();
            while let Some(event) = client.poll(&mut packet) {
                self.client_events.push(event);
                self.packets
                    .extend(matches!(event, Packet(_)).then(|| packet.clone()));
            }
            self.forward();
            self.server.advance(Duration::ZERO).unwrap();
            while let Some(event) = self.server.poll(&mut packet) {
                self.server_events.push(event);
                self.packets
                    .extend(matches!(event, Packet(_)).then(|| packet.clone()));
                if let Connected(id) = event {
                    self.accounts.push(self.server.account(id));
                }
            }
            if done(self) {
                return;
            }
            // Not every system delivers on loopback at once.
            thread::sleep(Duration::from_millis(1));
        }
        panic!("it never happened");
    }

    fn forward(&mut self) {
        let server = self.server.local_addr();
        let mut buffer = [0; 2000];
        while let Ok((len, from)) = self.relay.recv_from(&mut buffer) {
            let to = if from == server {
                self.relayed_client.unwrap()
            } else {
                self.relayed_client = Some(from);
                server
            };
            if self.lost_datagram != Some(self.datagrams.len()) {
                self.relay.send_to(&buffer[..len], to).unwrap();
            }
            self.datagrams.push(buffer[..len].to_vec());
        }
    }

    fn add(&mut self, client: UdpClient) -> Result<(), CloseReason> {
        self.clients.push(client);
        self.client_events.clear();
        self.until(|net| !net.client_events.is_empty());
        match self.client_events[0] {
            Disconnected(_, reason) => Err(reason),
            _ => Ok(()),
        }
    }

    fn join(&mut self, token: ConnectToken) -> Result<(), CloseReason> {
        self.add(UdpClient::connect_keyed(token).unwrap())
    }

    fn leave(&mut self) {
        let Connected(id) = self.client_events[0] else {
            panic!("not connected")
        };
        self.clients.last_mut().unwrap().disconnect(id);
        self.until(|net| matches!(net.server_events.last(), Some(Disconnected(..))));
    }

    /// Sends a payload each way on the newest connection.
    fn exchange(&mut self, payload: &[u8]) {
        let (Connected(up), Some(&Connected(down))) =
            (self.client_events[0], self.server_events.last())
        else {
            panic!("not connected")
        };
        self.clients.last_mut().unwrap().send(up, payload);
        self.server.send(down, payload);
        self.until(|net| net.packets.len() == 2);
        assert_eq!(self.packets, [payload, payload]);
    }
}

fn copy(token: &ConnectToken) -> ConnectToken {
    ConnectToken::from_bytes(&token.to_bytes()).unwrap()
}

const REFUSED: Result<(), CloseReason> = Err(CloseReason::Refused);

#[test]
fn a_player_is_who_the_token_says() {
    let mut net = Net::new();
    for account in [0, 42, u64::MAX] {
        assert_eq!(net.join(copy(&net.token(account))), Ok(()));
    }
    assert_eq!(net.accounts, [Some(0), Some(42), Some(u64::MAX)]);
}

#[test]
fn no_payload_is_on_the_wire_in_plain() {
    let payload = b"the treasure lies under the third palm tree";
    let mut net = Net::new();
    assert_eq!(net.join(net.relayed_token()), Ok(()));
    let handshake = net.datagrams.len();
    net.exchange(payload);
    let carriers = net.datagrams[handshake..]
        .iter()
        .filter(|it| it.len() > payload.len());
    assert_eq!(carriers.count(), 2);
    let wire = net.datagrams.concat();
    for part in payload.windows(8).chain(net.key.to_bytes().windows(8)) {
        assert!(!wire.windows(8).any(|it| it == part));
    }
}

#[test]
fn an_expired_token_is_refused() {
    let mut net = Net::with(|access| access.earlier_tokens(Duration::MAX));
    assert_eq!(net.join(net.old_token(2 * MINUTE, MINUTE)), REFUSED);
    assert_eq!(net.join(net.old_token(2 * MINUTE, 3 * MINUTE)), Ok(()));
    assert_eq!(net.accounts.len(), 1);
}

#[test]
fn a_token_expires_while_the_server_stalls() {
    let mut net = Net::new();
    let token = net.old_token(Duration::ZERO, Duration::from_millis(1));
    while !token.is_expired() {
        thread::sleep(STEP);
    }
    assert_eq!(net.join(token), REFUSED);
}

#[test]
fn an_overlong_update_ages_only_the_tokens_of_before_it() {
    let mut net = Net::new();
    let earlier = net.old_token(Duration::ZERO, MINUTE / 2);
    // As when a game counts the time that it took to load.
    net.server.advance(MINUTE).unwrap();
    // Tokens tell time in whole seconds.
    thread::sleep(Duration::from_secs(1));
    assert_eq!(net.join(net.old_token(Duration::ZERO, MINUTE / 2)), Ok(()));
    assert_eq!(net.join(earlier), REFUSED);
}

#[test]
fn a_token_that_an_earlier_process_may_have_taken_is_refused() {
    let mut net = Net::new();
    assert_eq!(
        net.join(net.old_token(MINUTE, ConnectToken::MAX_LIFETIME)),
        REFUSED
    );
    assert_eq!(
        net.join(net.old_token(Duration::from_secs(1), MINUTE)),
        Ok(())
    );
}

#[test]
fn a_token_works_once() {
    let mut net = Net::new();
    let token = net.token(1);
    assert_eq!(net.join(copy(&token)), Ok(()));
    assert_eq!(net.join(token), REFUSED, "during its session");

    let token = net.token(2);
    assert_eq!(net.join(copy(&token)), Ok(()));
    net.leave();
    assert_eq!(net.join(token), REFUSED, "after its session");

    let token = net.relayed_token();
    assert_eq!(net.join(copy(&token)), Ok(()));
    net.leave();
    assert_eq!(net.join(token), REFUSED, "from the same address");
    assert_eq!(net.accounts.len(), 3);
}

#[test]
fn a_token_for_another_key_or_server_is_refused() {
    let mut net = Net::new();
    net.key = PrivateKey::generate();
    assert_eq!(net.join(net.token(1)), REFUSED);

    let (_other, address) = plain_socket();
    let mut net = Net::with(|access| access.public_addresses(&[address]));
    assert_eq!(net.join(net.token(1)), REFUSED);
}

#[test]
fn a_full_server_refuses_a_good_token() {
    let mut net = Net::new();
    for account in 0..UdpServer::MAX_CONNECTIONS as u64 {
        assert_eq!(net.join(net.token(account)), Ok(()));
    }
    assert_eq!(net.join(net.token(u64::MAX)), REFUSED);
}

#[test]
fn keyed_and_keyless_ends_do_not_mix() {
    let mut net = Net::new();
    assert_eq!(
        net.add(UdpClient::connect(net.server.local_addr()).unwrap()),
        REFUSED
    );
    net.server = UdpServer::bind("127.0.0.1:0").unwrap();
    assert_eq!(net.join(net.token(1)), REFUSED);
    assert_eq!(
        net.add(UdpClient::connect(net.server.local_addr()).unwrap()),
        Ok(())
    );
    assert_eq!(net.accounts, [None]);
}

#[test]
fn a_fresh_token_gets_in_past_a_half_open_connection() {
    let mut net = Net::new();
    assert_eq!(net.join(net.token(7)), Ok(()));
    assert_eq!(net.join(net.token(7)), Ok(()));
    assert_eq!(net.accounts, [Some(7), Some(7)]);
    net.exchange(b"back again");
}

#[test]
fn a_token_with_several_addresses_opens_one_connection() {
    let mut net = Net::new();
    let (_silent, silent) = plain_socket();
    let addresses = [
        silent,
        net.relay.local_addr().unwrap(),
        net.server.local_addr(),
    ];
    let token = ConnectToken::issue(&net.key, 1, &addresses, MINUTE).unwrap();
    assert_eq!(net.join(token), Ok(()));
    assert_eq!(net.accounts.len(), 1);
    net.exchange(b"hello");
}

#[test]
fn the_handshake_survives_a_lost_request_challenge_or_response() {
    for lost in 0..3 {
        let mut net = Net::new();
        net.lost_datagram = Some(lost);
        assert_eq!(net.join(net.relayed_token()), Ok(()), "datagram {lost}");
    }
}

#[test]
fn a_refusal_is_short_and_fits_one_request_only() {
    let mut net = Net::new();
    assert_eq!(
        net.add(UdpClient::connect(net.relay.local_addr().unwrap()).unwrap()),
        REFUSED
    );
    let refusal = net
        .datagrams
        .iter()
        .min_by_key(|it| it.len())
        .unwrap()
        .clone();
    assert!(refusal.len() * 40 < net.datagrams[0].len());

    let before = net.datagrams.len();
    net.lost_datagram = Some(before);
    net.client_events.clear();
    net.clients
        .push(UdpClient::connect_keyed(net.relayed_token()).unwrap());
    net.until(|net| net.datagrams.len() > before);
    net.relay
        .send_to(&refusal, net.relayed_client.unwrap())
        .unwrap();
    net.until(|net| !net.client_events.is_empty());
    assert!(matches!(net.client_events[..], [Connected(_)]));
}
