//! The simulated link delays, loses and orders packets as its settings say.

use std::time::Duration;

use prediction::transport::{
    CloseReason::{ClosedByPeer, Unreachable},
    ConnectionId, Link, LinkClient, LinkNetwork, LinkServer, MAX_PACKET_BYTES, Traffic, Transport,
    TransportEvent::{self, Connected, Disconnected, Packet},
};
use prediction_tests::support::heap::{HEAP, is_alone};
use prediction_tests::support::net::{TICK, ms};
use stats_alloc::Region;

fn events(end: &mut impl Transport) -> Vec<TransportEvent> {
    std::iter::from_fn(|| end.poll(&mut Vec::new())).collect()
}

struct Pair {
    server: LinkServer,
    client: LinkClient,
    network: LinkNetwork,
    id: ConnectionId,
}

/// The step in which each packet was sent, and the steps that it took, in the order of arrival.
type Log = Vec<(u32, u32)>;

impl Pair {
    fn new(link: Link) -> Self {
        let mut server = LinkServer::new(link).unwrap();
        let network = server.network();
        let mut client = network.connect();
        let id = client.connection();
        server.advance(ms(1000)).unwrap();
        assert_eq!(events(&mut server), [Connected(id)]);
        assert_eq!(events(&mut client), [Connected(id)]);
        Self {
            server,
            client,
            network,
            id,
        }
    }

    /// Sends a packet each way in each step, and waits for the last. Gives the logs up and down.
    fn exchange(&mut self, count: u32) -> [Log; 2] {
        let mut logs = [Log::new(), Log::new()];
        let mut packet = vec![9; 50];
        for step in 0..count + 60 {
            let ends: [&mut dyn Transport; 2] = [&mut self.server, &mut self.client];
            for (end, log) in ends.into_iter().zip(&mut logs) {
                end.advance(TICK).unwrap();
                while let Some(event) = end.poll(&mut packet) {
                    if event == Packet(self.id) {
                        let sent = u32::from_le_bytes(packet[..].try_into().unwrap());
                        log.push((sent, step - sent));
                    }
                }
                if step < count {
                    end.send(self.id, &step.to_le_bytes());
                }
            }
        }
        logs
    }
}

fn overtaken(log: &Log) -> usize {
    let mut newest = 0;
    let late = |&&(sent, _): &&(u32, u32)| {
        newest = sent.max(newest);
        sent < newest
    };
    log.iter().filter(late).count()
}

#[track_caller]
fn assert_near(count: usize, expected: usize) {
    assert!(
        count.abs_diff(expected) <= 200,
        "{count}, not about {expected}"
    );
}

#[test]
fn the_default_link_takes_three_steps_each_way() {
    let expected: Log = (0..1000).map(|sent| (sent, 3)).collect();
    assert_eq!(
        Pair::new(Link::default()).exchange(1000),
        [expected.clone(), expected]
    );
}

#[test]
fn jitter_adds_up_to_its_length() {
    for log in Pair::new(Link::default().jitter(ms(50))).exchange(9000) {
        assert_eq!(log.len(), 9000);
        assert!(log.iter().all(|(_, took)| (3..=6).contains(took)));
        for steps in 4..=6 {
            assert_near(log.iter().filter(|(_, took)| *took == steps).count(), 3000);
        }
    }
}

#[test]
fn loss_and_duplication_take_their_shares() {
    let counts = |link| Pair::new(link).exchange(10_000).map(|log| log.len());
    for count in counts(Link::default().loss(0.25)) {
        assert_near(count, 7500);
    }
    for count in counts(Link::default().duplication(0.1)) {
        assert_near(count, 11_000);
    }
    assert_eq!(counts(Link::default().loss_up(1.0)), [0, 10_000]);
    assert_eq!(
        counts(Link::default().loss_down(1.0).duplication(1.0)),
        [20_000, 0]
    );
}

#[test]
fn reordered_packets_are_overtaken() {
    for link in [Link::default(), Link::default().burst(ms(50))] {
        for log in Pair::new(link.reordering(0.1)).exchange(10_000) {
            assert_eq!(log.len(), 10_000);
            assert_near(overtaken(&log), 1000);
        }
    }
}

#[test]
fn bursts_gather_only_downward_packets() {
    let [up, down] = Pair::new(Link::default().burst(ms(50))).exchange(300);
    assert!(up.iter().all(|&(_, took)| took == 3));
    assert_eq!((down.len(), overtaken(&down)), (300, 0));
    let bursts: Vec<_> = down
        .chunk_by(|a, b| a.0 + a.1 == b.0 + b.1)
        .map(<[_]>::len)
        .collect();
    assert_eq!(bursts[1..bursts.len() - 1], [3; 99]);
}

#[test]
fn a_seed_always_means_the_same() {
    let run = |seed| Pair::new(Link::default().loss(0.5).seed(seed)).exchange(32);
    let arrived = |log: Log| log.iter().map(|(sent, _)| 1u32 << sent).sum::<u32>();
    assert_eq!(run(7).map(arrived), [0x42D7_349F, 0x29C3_9D02]);
    assert_ne!(run(7), run(8));
}

#[test]
fn each_connection_has_its_own_random_stream() {
    let link = Link::default().loss(0.3).jitter(ms(40));
    let alone = Pair::new(link.clone()).exchange(200);

    let mut pair = Pair::new(link);
    let first = std::mem::replace(&mut pair.client, pair.network.connect());
    pair.id = pair.client.connection();
    pair.exchange(0);
    assert_ne!(pair.exchange(200), alone);
    pair.id = first.connection();
    pair.client = first;
    assert_eq!(pair.exchange(200), alone);
}

#[test]
fn changing_a_link_keeps_its_random_stream() {
    let link = Link::default().loss(0.5);
    let [mut changed, mut kept] = [Pair::new(link.clone()), Pair::new(link.clone())];
    changed
        .network
        .set_link(changed.id, Link::default().rtt(ms(200)))
        .unwrap();
    assert_eq!(
        changed.exchange(50)[0],
        (0..50).map(|sent| (sent, 6)).collect::<Log>()
    );
    kept.exchange(50);
    changed.network.set_link(changed.id, link.seed(99)).unwrap();
    assert_eq!(changed.exchange(100), kept.exchange(100));
}

#[test]
fn the_default_link_is_for_later_connections() {
    let mut pair = Pair::new(Link::default());
    pair.network
        .set_default_link(Link::default().rtt(Duration::ZERO))
        .unwrap();
    let mut later = pair.network.connect();
    assert_eq!(events(&mut later), [Connected(later.connection())]);
    assert_eq!(pair.exchange(1), [[(0, 3)], [(0, 3)]]);
}

#[test]
fn connection_events_are_reliable_and_follow_the_servers_clock() {
    let mut server = LinkServer::new(Link::default().loss(1.0)).unwrap();
    let mut client = server.network().connect();
    let id = client.connection();
    client.advance(ms(1000)).unwrap();
    server.advance(ms(49)).unwrap();
    assert_eq!((events(&mut server), events(&mut client)), (vec![], vec![]));
    server.advance(ms(1)).unwrap();
    assert_eq!(events(&mut server), [Connected(id)]);
    assert_eq!(events(&mut client), [Connected(id)]);

    drop(client);
    server.advance(ms(49)).unwrap();
    assert_eq!(events(&mut server), []);
    server.advance(ms(1)).unwrap();
    assert_eq!(events(&mut server), [Disconnected(id, ClosedByPeer)]);
    assert_ne!(server.network().connect().connection(), id);
}

#[test]
fn a_disconnect_follows_earlier_packets_and_gives_no_local_event() {
    let Pair {
        mut server,
        mut client,
        id,
        ..
    } = Pair::new(Link::default().reordering(1.0));
    client.send(id, b"unread");
    server.send(id, b"last words");
    server.disconnect(id);
    server.send(id, b"too late");
    let mut seen = Vec::new();
    for _ in 0..20 {
        server.advance(TICK).unwrap();
        assert_eq!(events(&mut server), []);
        seen.extend(events(&mut client));
    }
    assert_eq!(seen, [Packet(id), Disconnected(id, ClosedByPeer)]);
}

#[test]
fn clients_learn_that_the_server_is_gone() {
    let Pair {
        server,
        mut client,
        network,
        id,
    } = Pair::new(Link::default());
    let mut server: Box<dyn Transport> = Box::new(server);
    Transport::send(&mut server, id, b"last words");
    drop(server);
    assert_eq!(
        events(&mut client),
        [Packet(id), Disconnected(id, ClosedByPeer)]
    );
    let mut late = network.connect();
    assert_eq!(
        events(&mut late),
        [Disconnected(late.connection(), Unreachable)]
    );
}

#[test]
fn traffic_is_counted_before_loss_and_outlasts_a_disconnect() {
    let mut pair = Pair::new(Link::default().loss(1.0));
    pair.server.send(pair.id, &[0; 100]);
    pair.exchange(10);
    pair.client.disconnect(pair.id);
    pair.exchange(0);
    let traffic = pair.network.traffic(pair.id);
    assert_eq!((traffic.down_packets, traffic.down_bytes), (11, 140));
    assert_eq!((traffic.up_packets, traffic.up_bytes), (10, 40));
    assert_eq!(traffic.largest_packet, 100);
    drop(pair.client);
    assert_eq!(pair.network.traffic(pair.id), Traffic::default());
}

#[test]
fn oversized_and_misaddressed_packets_are_dropped() {
    let Pair {
        mut server,
        mut client,
        network,
        id,
    } = Pair::new(Link::default());
    let other = network.connect();
    server.send(ConnectionId::new(99), b"nobody");
    client.send(other.connection(), b"not mine");
    client.disconnect(other.connection());
    for len in [0, MAX_PACKET_BYTES, MAX_PACKET_BYTES + 1] {
        server.send(id, &vec![1; len]);
    }
    server.advance(Duration::MAX).unwrap();
    assert_eq!(events(&mut client), [Packet(id); 2]);
    assert_eq!(events(&mut server), [Connected(other.connection())]);
    assert_eq!(network.traffic(id).largest_packet, 1201);
}

#[test]
fn a_queue_is_bounded_and_recovers() {
    const LIMIT: usize = 4096;
    let mut pair = Pair::new(Link::default());
    for _ in 0..2 * LIMIT {
        pair.server.send(pair.id, b"unread");
    }
    pair.server.advance(ms(50)).unwrap();
    assert_eq!(events(&mut pair.client).len(), LIMIT);
    assert_eq!(pair.exchange(1)[1], [(0, 3)]);
}

#[test]
fn impossible_settings_name_the_fix() {
    let Pair {
        network,
        id,
        client: _client,
        ..
    } = Pair::new(Link::default());
    let link = Link::default;
    for (link, message) in [
        (link().loss(1.5), "`loss` is 1.5: give a share from 0 to 1"),
        (link().loss(f64::NAN), "`loss` is NaN"),
        (link().loss_up(-0.1), "`loss_up` is -0.1"),
        (link().loss_down(2.0), "`loss_down` is 2"),
        (link().duplication(f64::INFINITY), "`duplication` is inf"),
        (link().reordering(30.0), "`reordering` is 30"),
        (
            link().rtt(ms(4_000_000)),
            "`rtt` is 4000s: give at most 3600s",
        ),
        (link().jitter(Duration::MAX), "`jitter`"),
        (link().burst(Duration::MAX), "`burst`"),
    ] {
        for error in [
            LinkServer::new(link.clone()).unwrap_err(),
            network.set_link(id, link.clone()).unwrap_err(),
            network.set_default_link(link).unwrap_err(),
        ] {
            assert!(error.to_string().contains(message), "{error}");
        }
    }
    let error = network.set_link(ConnectionId::new(99), link()).unwrap_err();
    assert!(error.to_string().contains("no ConnectionId(99)"), "{error}");
}

#[test]
fn a_warm_link_allocates_nothing_and_closed_connections_are_freed() {
    if !is_alone() {
        return;
    }
    let link = Link::default()
        .jitter(ms(30))
        .loss(0.1)
        .duplication(0.1)
        .reordering(0.1);
    let mut server = LinkServer::new(link).unwrap();
    let mut packet = Vec::with_capacity(MAX_PACKET_BYTES);
    let mut run = |server: &mut LinkServer, clients: &mut [LinkClient]| {
        let mut echoes = 0;
        for step in 0..600 {
            server.advance(TICK).unwrap();
            while let Some(event) = server.poll(&mut packet) {
                if let Packet(from) = event {
                    server.send(from, &packet);
                }
            }
            for client in &mut *clients {
                echoes += std::iter::from_fn(|| client.poll(&mut packet)).count();
                client.send(client.connection(), &[0; 600][..step]);
            }
        }
        echoes
    };

    let whole = Region::new(HEAP);
    let mut clients: Vec<_> = (0..100).map(|_| server.network().connect()).collect();
    run(&mut server, &mut clients);
    let warm = Region::new(HEAP);
    assert!(run(&mut server, &mut clients) > 50_000);
    assert_eq!(
        (warm.change().allocations, warm.change().reallocations),
        (0, 0)
    );

    drop(clients);
    run(&mut server, &mut []);
    let kept = whole.change().bytes_allocated - whole.change().bytes_deallocated;
    assert!(kept < 10_000, "{kept} bytes were kept");
}
