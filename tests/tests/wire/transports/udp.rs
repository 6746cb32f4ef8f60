//! The UDP transport, on virtual time and on sockets that each test binds itself.

use std::{
    collections::BTreeSet,
    net::{SocketAddr, ToSocketAddrs, UdpSocket},
    thread,
    time::Duration,
};

use prediction::transport::{
    CloseReason::{ClosedByPeer, Refused, TimedOut, Unreachable},
    ConnectionId, MAX_PACKET_BYTES, Transport,
    TransportEvent::{Connected, Disconnected, Packet},
    UdpClient, UdpServer,
};
use prediction_tests::support::heap::{HEAP, is_alone};
use prediction_tests::support::loopback::{plain_socket, until};
use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};
use stats_alloc::Region;

use super::end::End;

const STEP: Duration = Duration::from_millis(20);
const SECOND: Duration = Duration::from_secs(1);

fn server() -> End<UdpServer> {
    End::new(UdpServer::bind("127.0.0.1:0").unwrap())
}

/// Gives a client that has connected, or failed to.
fn join(server: &mut End<UdpServer>, address: impl ToSocketAddrs) -> End<UdpClient> {
    let mut client = End::new(UdpClient::connect(address).unwrap());
    until(|| {
        client.update(STEP);
        server.update(Duration::ZERO);
        !client.events.is_empty()
    });
    client
}

fn pair() -> (End<UdpServer>, End<UdpClient>) {
    let mut server = server();
    let address = server.transport.local_addr();
    let client = join(&mut server, address);
    (server, client)
}

/// A server and a client whose datagrams pass through the test.
struct Relayed {
    server: End<UdpServer>,
    client: End<UdpClient>,
    relay: UdpSocket,
    client_address: Option<SocketAddr>,
}

impl Relayed {
    fn new() -> Self {
        let (relay, address) = plain_socket();
        let client = End::new(UdpClient::connect(address).unwrap());
        Self {
            server: server(),
            client,
            relay,
            client_address: None,
        }
    }

    fn step(&mut self, mut passes: impl FnMut(&[u8]) -> bool) {
        self.server.update(STEP);
        self.client.update(STEP);
        let server = self.server.transport.local_addr();
        let mut buffer = [0; 2000];
        while let Ok((len, from)) = self.relay.recv_from(&mut buffer) {
            let client = *self.client_address.get_or_insert(from);
            let to = if from == server { client } else { server };
            if passes(&buffer[..len]) {
                self.relay.send_to(&buffer[..len], to).unwrap();
            }
        }
    }

    fn deliver_to_both(&mut self, datagram: &[u8]) {
        for to in self
            .client_address
            .into_iter()
            .chain([self.server.transport.local_addr()])
        {
            self.relay.send_to(datagram, to).unwrap();
        }
        self.server.update(Duration::ZERO);
        self.client.update(Duration::ZERO);
    }
}

#[test]
fn packets_up_to_the_limit_arrive_intact() {
    let (mut server, mut client) = pair();
    let packets =
        [1201, 0, 1, MAX_PACKET_BYTES].map(|len| (0..len).map(|i| i as u8).collect::<Vec<_>>());
    server.transport.send(ConnectionId::new(99), b"nobody");
    client.transport.send(ConnectionId::new(99), b"nobody");
    for packet in &packets {
        server.send(packet);
        client.send(packet);
    }
    server.expect(4);
    client.expect(4);
    assert_eq!(server.packets, packets[1..]);
    assert_eq!(client.packets, packets[1..]);
}

#[test]
fn every_kind_of_local_address_connects() {
    let mut addresses = vec!["0.0.0.0:0", "localhost:0"];
    if UdpSocket::bind("[::1]:0").is_ok() {
        addresses.extend(["[::1]:0", "[::]:0"]);
    }
    for address in addresses {
        let mut server = End::new(UdpServer::bind(address).unwrap());
        let local = server.transport.local_addr();
        let mut client = join(&mut server, local);
        client.send(b"hello");
        server.expect(2);
        assert_eq!(server.packets, [b"hello"], "{address}");
    }
}

#[test]
fn a_client_finds_the_address_that_answers() {
    let mut server = server();
    let (_silent, silent_address) = plain_socket();
    let addresses = [silent_address, server.transport.local_addr()];
    let client = join(&mut server, &addresses[..]);
    assert!(matches!(client.events[..], [Connected(_)]));
}

#[test]
fn bad_addresses_give_errors_that_name_the_cause() {
    let (_taken, address) = plain_socket();
    let error = UdpServer::bind(address).unwrap_err().to_string();
    assert!(
        error.contains(&format!("cannot listen on {address}")),
        "{error}"
    );
    let none: &[SocketAddr] = &[];
    for (error, message) in [
        (
            UdpServer::bind("127.0.0.1").unwrap_err(),
            "give a host and a port",
        ),
        (UdpServer::bind(none).unwrap_err(), "no IP address"),
        (UdpClient::connect(none).unwrap_err(), "no IP address"),
        (
            UdpClient::connect("127.0.0.1:0").unwrap_err(),
            "127.0.0.1:0: give the port",
        ),
    ] {
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn clients_that_start_together_get_different_ids() {
    let mut server = server();
    let address = server.transport.local_addr();
    let mut clients = [(); 8].map(|()| End::new(UdpClient::connect(address).unwrap()));
    until(|| {
        server.update(STEP);
        clients.iter_mut().for_each(|client| client.update(STEP));
        clients.iter().all(|client| !client.events.is_empty())
    });
    for event in &server.events {
        let &Connected(id) = event else {
            panic!("{event:?}")
        };
        server.transport.send(id, &id.get().to_le_bytes());
    }
    let received = clients.iter_mut().map(|client| {
        client.expect(2);
        client.packets.concat()
    });
    assert_eq!(received.collect::<BTreeSet<_>>().len(), 8);
}

#[test]
fn a_full_server_refuses_until_a_client_leaves() {
    let mut server = server();
    let address = server.transport.local_addr();
    let mut clients: Vec<_> = (0..UdpServer::MAX_CONNECTIONS)
        .map(|_| join(&mut server, address))
        .collect();
    assert_eq!(server.events.len(), UdpServer::MAX_CONNECTIONS);
    assert!(matches!(
        join(&mut server, address).events[..],
        [Disconnected(_, Refused)]
    ));
    clients.pop();
    assert!(matches!(
        join(&mut server, address).events[..],
        [Connected(_)]
    ));
    drop(server);
}

#[test]
fn an_old_server_still_takes_clients_and_never_reuses_an_id() {
    let mut server = server();
    let address = server.transport.local_addr();
    let mut ids = BTreeSet::new();
    // More than netcode has token slots.
    for _ in 0..2100 {
        server.update(60 * SECOND);
        server.events.clear();
        drop(join(&mut server, address));
        assert!(ids.insert(server.id()));
        server.expect(2);
    }
}

#[test]
fn a_disconnect_follows_earlier_packets_and_gives_no_local_event() {
    fn check(mut leaving: End<impl Transport>, mut staying: End<impl Transport>) {
        staying.send(b"unread");
        leaving.send(b"last words");
        leaving.transport.disconnect(leaving.id());
        leaving.send(b"too late");
        let id = staying.id();
        assert_eq!(
            staying.expect(3),
            [Connected(id), Packet(id), Disconnected(id, ClosedByPeer)]
        );
        leaving.update(60 * SECOND);
        staying.update(60 * SECOND);
        assert_eq!((leaving.events.len(), staying.events.len()), (1, 3));
    }
    let (server, client) = pair();
    check(server, client);
    let (server, client) = pair();
    check(client, server);
}

#[test]
fn dropping_either_end_says_goodbye() {
    let (mut server, client) = pair();
    drop(client);
    assert!(matches!(
        server.expect(2),
        [_, Disconnected(_, ClosedByPeer)]
    ));
    let (server, mut client) = pair();
    drop(server);
    assert!(matches!(
        client.expect(2),
        [_, Disconnected(_, ClosedByPeer)]
    ));
}

#[test]
fn a_silent_address_is_unreachable_after_five_seconds() {
    let (_silent, address) = plain_socket();
    let mut client = End::new(UdpClient::connect(address).unwrap());
    (0..249).for_each(|_| client.update(STEP));
    assert_eq!(client.events, []);
    (0..10).for_each(|_| client.update(STEP));
    assert!(matches!(client.events[..], [Disconnected(_, Unreachable)]));
}

#[test]
fn a_server_that_stops_answering_midway_is_unreachable() {
    let mut net = Relayed::new();
    let mut datagrams = 0..;
    for _ in 0..300 {
        net.step(|_| datagrams.next() < Some(2));
    }
    assert!(matches!(
        net.client.events[..],
        [Disconnected(_, Unreachable)]
    ));
}

#[test]
fn one_long_update_does_not_end_an_attempt_to_connect() {
    let mut server = server();
    let mut client = End::new(UdpClient::connect(server.transport.local_addr()).unwrap());
    client.update(Duration::MAX);
    until(|| {
        server.update(STEP);
        client.update(STEP);
        !client.events.is_empty()
    });
    assert!(matches!(client.events[..], [Connected(_)]));
}

#[test]
fn an_idle_connection_lasts_and_a_cut_one_times_out() {
    let mut net = Relayed::new();
    (0..60 * 50).for_each(|_| net.step(|_| true));
    (0..29 * 50).for_each(|_| net.step(|_| false));
    assert_eq!((net.server.events.len(), net.client.events.len()), (1, 1));
    (0..2 * 50).for_each(|_| net.step(|_| false));
    for events in [&net.server.events, &net.client.events] {
        assert!(
            matches!(events[..], [Connected(_), Disconnected(_, TimedOut)]),
            "{events:?}"
        );
    }
}

#[test]
fn the_handshake_survives_any_lost_datagram_while_the_server_talks() {
    for lost in 0..6 {
        let mut net = Relayed::new();
        let mut datagrams = 0..;
        until(|| {
            net.step(|_| datagrams.next() != Some(lost));
            if !net.server.events.is_empty() {
                net.server.send(b"frame");
            }
            !net.client.packets.is_empty()
        });
        assert!(matches!(
            net.client.events[..],
            [Connected(_), Packet(_), ..]
        ));
    }
}

#[test]
fn garbage_changes_nothing_at_any_stage() {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut net = Relayed::new();
    for _ in 0..12 {
        let mut real = Vec::new();
        net.step(|datagram| {
            real.push(datagram.to_vec());
            true
        });
        for datagram in real {
            for len in 0..datagram.len() {
                net.deliver_to_both(&datagram[..len]);
            }
        }
        for first in 0..=u8::MAX {
            for len in [1, 17, 18, 24, 25, 40, 1078, 1400, 3000] {
                let mut datagram = vec![u8::MAX; len];
                datagram[0] = first;
                net.deliver_to_both(&datagram);
                random.fill_bytes(&mut datagram[1..]);
                net.deliver_to_both(&datagram);
            }
        }
    }
    net.server.send(b"down");
    net.client.send(b"up");
    until(|| {
        net.step(|_| true);
        net.server.events.len() >= 2 && net.client.events.len() >= 2
    });
    assert_eq!(net.server.packets, [b"up"]);
    assert_eq!(net.client.packets, [b"down"]);
}

#[test]
fn an_update_reads_a_limited_number_of_datagrams() {
    let (mut server, mut client) = pair();
    server.transport.advance(Duration::ZERO).unwrap();
    const LIMIT: usize = 4096;
    let mut read = 0;
    for _ in 0..LIMIT + 10 {
        client.send(b"more");
        read += usize::from(server.transport.poll(&mut Vec::new()).is_some());
    }
    assert!(read <= LIMIT);
    server.expect(11);
}

#[test]
fn packets_allocate_nothing() {
    if !is_alone() {
        return;
    }
    let (mut server, mut client) = pair();
    let ids = [server.id(), client.id()];
    let mut ends: [&mut dyn Transport; 2] = [&mut server.transport, &mut client.transport];
    let mut packet = Vec::with_capacity(MAX_PACKET_BYTES);
    let mut received = 0;
    // The harness's own thread allocates just after it has started this one.
    thread::sleep(Duration::from_millis(200));
    let heap = Region::new(HEAP);
    for len in 0..1000 {
        for (end, id) in ends.iter_mut().zip(ids) {
            end.advance(STEP).unwrap();
            received += std::iter::from_fn(|| end.poll(&mut packet)).count();
            end.send(id, &[0; 1000][..len]);
        }
    }
    assert_eq!(
        (heap.change().allocations, heap.change().reallocations),
        (0, 0)
    );
    assert!(received > 1000);
}
