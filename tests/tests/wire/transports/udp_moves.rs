//! A UDP connection follows its client to a new address, and nobody else.

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use prediction::transport::{
    Access, CloseReason, ConnectToken, PrivateKey, Transport, TransportEvent, UdpClient, UdpServer,
};
use prediction_tests::support::loopback::{plain_socket, until};
use prediction_tests::support::net::TICK;

use super::end::End;

/// A client behind a router. Each end sends a packet in each tick.
struct Net {
    server: End<UdpServer>,
    client: End<UdpClient>,
    inner: UdpSocket,
    outer: UdpSocket,
    client_address: Option<SocketAddr>,
    token: Vec<u8>,
}

fn received(socket: &UdpSocket) -> Vec<(Vec<u8>, SocketAddr)> {
    let mut buffer = [0; 2000];
    let next = || {
        socket
            .recv_from(&mut buffer)
            .ok()
            .map(|(len, from)| (buffer[..len].to_vec(), from))
    };
    std::iter::from_fn(next).collect()
}

fn client_with(token: &[u8]) -> End<UdpClient> {
    End::new(UdpClient::connect_keyed(ConnectToken::from_bytes(token).unwrap()).unwrap())
}

impl Net {
    fn new() -> Self {
        let (key, (inner, address)) = (PrivateKey::generate(), plain_socket());
        let access = Access::new(key.clone()).public_addresses(&[address]);
        let token = ConnectToken::issue(&key, 7, &[address], Duration::from_secs(600))
            .unwrap()
            .to_bytes();
        Self {
            server: End::new(UdpServer::bind_keyed("127.0.0.1:0", access).unwrap()),
            client: client_with(&token),
            inner,
            outer: plain_socket().0,
            client_address: None,
            token,
        }
    }

    fn playing() -> Self {
        let mut net = Self::new();
        until(|| {
            net.tick();
            net.client.packets.len() > 10
        });
        net
    }

    fn tick(&mut self) {
        self.tick_with(|_| true, true);
    }

    fn tick_with(&mut self, mut goes_up: impl FnMut(&[u8]) -> bool, comes_down: bool) {
        self.client.update(TICK);
        if let [TransportEvent::Connected(_), ..] = self.client.events[..] {
            self.client.send(b"input");
        }
        for (datagram, from) in received(&self.inner) {
            self.client_address = Some(from);
            if goes_up(&datagram) {
                self.outer
                    .send_to(&datagram, self.server.transport.local_addr())
                    .unwrap();
            }
        }
        self.server.update(TICK);
        if !self.server.events.is_empty() {
            self.server.send(&[1; 500]);
        }
        for (datagram, _) in received(&self.outer).into_iter().filter(|_| comes_down) {
            self.inner
                .send_to(&datagram, self.client_address.unwrap())
                .unwrap();
        }
    }

    /// How many of the next 60 packets arrive, up and down.
    fn second(&mut self, mut goes_up: impl FnMut(&[u8]) -> bool) -> [usize; 2] {
        self.server.packets.clear();
        self.client.packets.clear();
        (0..60).for_each(|_| self.tick_with(&mut goes_up, true));
        [self.server.packets.len(), self.client.packets.len()]
    }

    /// The old socket is kept, so that nothing goes to a port that the test has given up.
    fn change_address(&mut self) -> UdpSocket {
        std::mem::replace(&mut self.outer, plain_socket().0)
    }
}

#[test]
fn a_client_plays_on_through_changes_of_address() {
    let mut net = Net::playing();
    let mut former = Vec::new();
    for _ in 0..3 {
        former.push(net.change_address());
        let [up, down] = net.second(|_| true);
        assert!(up >= 58 && down >= 56, "{up} up, {down} down");
    }
    net.outer = former.remove(0);
    received(&net.outer);
    assert!(net.second(|_| true)[1] >= 56, "back at the first address");
    assert_eq!(net.server.transport.account(net.server.id()), Some(7));
    let is_packet = |it: &TransportEvent| *it == TransportEvent::Packet(net.server.id());
    assert!(net.server.events[1..].iter().all(is_packet));
}

#[test]
fn it_does_so_after_a_long_gap_and_with_half_of_its_datagrams_lost() {
    let mut net = Net::playing();
    let _former = net.change_address();
    (0..60 * 20).for_each(|_| net.tick_with(|_| false, false));
    let mut random = prediction::Random::from_seed(1);
    net.second(|_| random.u64().is_multiple_of(2));
    assert!(net.second(|_| true)[1] >= 59);
}

#[test]
fn replayed_and_forged_datagrams_get_no_answer_and_move_nothing() {
    let mut net = Net::playing();
    let (_former, mut seen) = (net.change_address(), Vec::new());
    // These hold the echo that made a move.
    net.second(|datagram| {
        seen.push(datagram.to_vec());
        true
    });
    let (thief, server) = (plain_socket().0, net.server.transport.local_addr());
    net.server.packets.clear();
    for datagram in &seen {
        let mut forged = datagram.clone();
        forged[1] = u8::MAX;
        thief.send_to(datagram, server).unwrap();
        thief.send_to(&forged, server).unwrap();
        // The client is silent, as one that moves is.
        net.tick_with(|_| false, true);
    }
    assert_eq!((received(&thief).len(), net.server.packets.len()), (0, 0));
    assert!(net.second(|_| true)[1] >= 59);
}

#[test]
fn a_copy_that_overtakes_or_replaces_the_original_moves_nothing() {
    for is_original_delivered in [true, false] {
        let mut net = Net::playing();
        let (thief, server) = (plain_socket().0, net.server.transport.local_addr());
        let [_, down] = net.second(|datagram| {
            thief.send_to(datagram, server).unwrap();
            is_original_delivered
        });
        assert!(down >= 59, "{down}");
        let answers = received(&thief);
        assert!(answers.len() <= 10 && answers.iter().all(|it| it.0.len() < 30));
        assert!(net.second(|_| true)[1] >= 59);
    }
}

#[test]
fn a_token_whose_first_attempt_failed_is_still_good() {
    let mut net = Net::new();
    (0..400).for_each(|_| net.tick_with(|_| true, false));
    assert!(matches!(
        net.client.events[..],
        [TransportEvent::Disconnected(_, CloseReason::Unreachable)]
    ));
    let _former = (
        net.change_address(),
        std::mem::replace(&mut net.client, client_with(&net.token)),
    );
    assert!(net.second(|_| true)[1] >= 55);
}
