//! Connections that stall, crowd the door or make no sense.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;

use prediction::Random;
use prediction::transport::{CloseReason, Refusal, TransportEvent};
use prediction_tests::support::loopback::{plain_socket, until};
use prediction_tests::support::net::{TICK, ms};

use super::clients::quic::{QuicPipe, headers_frame, request_from};
use super::clients::{ORIGIN, WebClient};
use super::net::{KINDS, Kind, Net};
use crate::transports::end::End;

const UPGRADE: &[u8] = b"GET / HTTP/1.1\r\nUpgrade: WebSocket\r\nSec-WebSocket-Version: 13\r\n\
    Origin: https://example.com\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

fn dial(net: &Net, bytes: &[u8]) -> TcpStream {
    let mut tcp = TcpStream::connect(net.address).unwrap();
    tcp.write_all(bytes).and(tcp.set_nonblocking(true)).unwrap();
    tcp
}

/// Appends what has come, and says whether the server has closed it.
fn is_closed(mut tcp: &TcpStream, answer: &mut Vec<u8>) -> bool {
    !tcp.read_to_end(answer)
        .is_err_and(|it| it.kind() == ErrorKind::WouldBlock)
}

#[test]
fn a_handshake_that_stalls_times_out_after_five_seconds() {
    for kind in KINDS {
        let mut net = Net::keyed(kind);
        let mut client = End::new(net.client(None));
        client.transport.answers = false;
        (0..295).for_each(|_| net.tick(&mut client));
        assert!(
            client.transport.is_challenged && client.events.is_empty(),
            "{kind:?}"
        );
        (0..15).for_each(|_| net.tick(&mut client));
        client.expect(1);
        assert_eq!(net.refusals(), [(Refusal::Handshake, 1)]);
    }
}

#[test]
fn idle_connections_are_limited_and_do_not_shut_a_player_out() {
    let mut net = Net::keyed(Kind::Ws);
    let idle: Vec<_> = (0..400).map(|_| dial(&net, b"GET")).collect();
    net.join();
    let open = idle.iter().filter(|it| !is_closed(it, &mut Vec::new()));
    assert!((200..=256).contains(&open.count()));
}

#[test]
fn a_crowd_of_unfinished_quic_handshakes_does_not_either() {
    let mut net = Net::keyed(Kind::WebTransport);
    let mut idle = Vec::new();
    for _ in 0..200 {
        idle.push(End::new(net.client(None)));
        idle.last_mut().unwrap().update(TICK);
        net.server.update(ms(1));
    }
    net.join();
    (0..6).for_each(|_| net.server.update(ms(1000)));
    // The others were asked to show that they are at their address, and took no place.
    assert_eq!(net.refusals(), [(Refusal::Handshake, 128)]);
}

#[test]
fn a_websocket_that_makes_no_sense_is_closed() {
    let mut net = Net::keyed(Kind::Ws);
    let framed = |frame: &[u8]| [UPGRADE, frame].concat();
    let cases = [
        (b"GET / HTTP/1.1\r\nHost: x\r\n\r\n".to_vec(), "426"),
        ([b"GET /".as_slice(), &[b'a'; 17_000]].concat(), "426"),
        (b"\x16\x03\x01".to_vec(), "426"),
        (
            framed(b"\x82\xff\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0"),
            "101",
        ),
        (framed(b"\x82\x03\0\0\x02"), "101"),
        (framed(b"\x81\x80\0\0\0\0"), "101"),
        (framed(b"\x82\x83\0\0\0\0\x09\x09\x02"), "101"),
        (framed(&b"\x02\x81\0\0\0\0x".repeat(2049)), "101"),
    ];
    for (bytes, status) in &cases {
        let (tcp, mut answer) = (dial(&net, bytes), Vec::new());
        until(|| {
            net.server.update(ms(0));
            is_closed(&tcp, &mut answer)
        });
        assert!(answer.starts_with(format!("HTTP/1.1 {status}").as_bytes()));
    }
    assert_eq!(net.refusals(), [(Refusal::Handshake, cases.len() as u64)]);
}

#[test]
fn a_websocket_may_come_byte_by_byte_in_fragments_with_a_ping_between() {
    let mut net = Net::new(Kind::Ws, false);
    let (mut tcp, mut answer) = (dial(&net, b""), Vec::new());
    tcp.set_nodelay(true).unwrap();
    let frames = b"\x02\x82\x01\x02\x03\x04\x01\x02\x89\x82\0\0\0\0hi\x80\x81\x10\0\0\0\x12";
    for byte in UPGRADE.iter().chain(frames) {
        tcp.write_all(&[*byte]).unwrap();
        net.server.update(ms(1));
    }
    assert!(matches!(
        net.server.expect(1),
        [TransportEvent::Connected(_)]
    ));
    until(|| !is_closed(&tcp, &mut answer) && answer.windows(4).any(|it| it == b"\x8a\x02hi"));
}

#[test]
fn a_request_that_is_not_for_webtransport_is_closed() {
    let mut net = Net::keyed(Kind::WebTransport);
    let requests = [
        headers_frame(b"\0\0\xd1"),
        headers_frame(&[b"\0\0\xff".as_slice(), &[0x80; 30], &[0]].concat()),
        headers_frame(b"\0\0\x5f\x4b\xff\xff\xff\x7f"),
        headers_frame(&[0; 20_000]),
    ];
    for request in &requests {
        let client = WebClient::new(
            QuicPipe::open(net.address, &net.identity, request.clone()),
            None,
        );
        assert_eq!(net.admit(client).err(), Some(CloseReason::Unreachable));
    }
    assert_eq!(
        net.refusals(),
        [(Refusal::Handshake, requests.len() as u64)]
    );
}

#[test]
fn seeded_damage_at_each_layer_never_panics_or_disturbs_a_player() {
    let mut random = Random::from_seed(5);
    let mut damage = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        for _ in 0..random.range(1..4_u32) {
            let index = random.range(0..bytes.len() as u32) as usize;
            bytes[index] = random.u64() as u8;
        }
        bytes
    };
    for kind in KINDS {
        let mut net = Net::keyed(kind);
        let (mut player, stray) = (net.join(), plain_socket().0);
        for round in 0..150 {
            if kind == Kind::WebTransport {
                stray
                    .send_to(&damage(&[0xc0 >> (round % 2); 1200]), net.address)
                    .unwrap();
                let pipe =
                    QuicPipe::open(net.address, &net.identity, damage(&request_from(ORIGIN)));
                let mut client = End::new(WebClient::new(
                    pipe,
                    net.token(1)
                        .map(|it| damage(&it[..1000]).into_iter().chain([0; 200]).collect()),
                ));
                (0..6).for_each(|_| net.tick(&mut client));
            } else {
                let frames = damage(b"\x82\x83\0\0\0\0\0\0\x02\x89\x80\0\0\0\0");
                let _streams =
                    [damage(UPGRADE), [UPGRADE, &frames].concat()].map(|it| dial(&net, &it));
                net.server.update(TICK);
            }
            player.transport.pipe.send(&[7 + round, 1, 2]);
            net.tick(&mut player);
        }
        player.send(b"up");
        assert_eq!(net.server.expect(2).len(), 2, "{kind:?}");
        assert_eq!(net.server.packets, [b"up"]);
    }
}
