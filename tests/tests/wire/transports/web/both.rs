//! What both servers do alike.

use std::time::{Duration, SystemTime};

use log::Level;
use prediction::transport::CloseReason::{ClosedByPeer, Refused, TimedOut};
use prediction::transport::TransportEvent::{Connected, Disconnected, Packet};
use prediction::transport::{
    BrowserClient, ConnectToken, PrivateKey, Refusal, Transport, WebAddress, WebSocketServer,
};
use prediction_tests::support::heap::is_alone;
use prediction_tests::support::loopback::until;
use prediction_tests::support::net::{TICK, ms};

use super::clients::ORIGIN;
use super::net::{HOUR, KINDS, Net};
use crate::transports::end::End;
use crate::transports::log_lines::logged_in;

#[test]
fn packets_up_to_the_limit_arrive_intact_in_the_update_that_sends_them() {
    for kind in KINDS {
        let mut net = Net::keyed(kind);
        let mut client = net.join();
        let id = net.server.id();
        assert_eq!(net.server.transport.account(id), Some(42));
        let limit = net.server.transport.max_packet_bytes(id);
        assert!((1150..=1200).contains(&limit), "{kind:?}: {limit}");
        let bytes = |len| (0..len).map(|it| it as u8).collect::<Vec<_>>();
        // The largest server frame.
        let down: Vec<_> = [0, 1].into_iter().chain([limit; 62]).map(bytes).collect();
        net.server.send(&bytes(limit + 1));
        down.iter().for_each(|it| net.server.send(it));
        client.expect(65);
        assert_eq!(client.packets, down, "{kind:?}");

        let up = [0, 1, 1023].map(bytes);
        up.iter().for_each(|it| client.send(it));
        net.server.expect(4);
        assert_eq!(net.server.packets, up, "{kind:?}");
    }
}

#[test]
fn a_keyless_server_takes_anyone_without_a_token() {
    for kind in KINDS {
        let mut net = Net::new(kind, false);
        assert_eq!(net.admit(net.client(net.token(1))).err(), Some(Refused));
        let _client = net.admit(net.client(None)).unwrap();
        assert_eq!(net.server.transport.account(net.server.id()), None);
    }
}

#[test]
fn each_refusal_reaches_the_client_and_is_counted_by_its_cause() {
    for kind in KINDS {
        let mut net = Net::keyed(kind);
        let issue = |key, address, age| {
            let token = ConnectToken::issue_at(key, 1, &[address], HOUR, SystemTime::now() - age);
            Some(token.unwrap().to_bytes())
        };
        let (key, other_key, here, used) = (
            net.key.clone(),
            PrivateKey::generate(),
            net.address,
            net.token(1),
        );
        // All that one sees of a token on the network, but not its keys.
        let mut overheard = net.token(1).unwrap();
        let key_up = overheard.len() - 68;
        overheard[key_up] ^= 1;
        let mut open = vec![net.admit(net.client(used.clone())).unwrap()];
        for (origin, token) in [
            (ORIGIN, None),
            (ORIGIN, issue(&other_key, here, Duration::ZERO)),
            (ORIGIN, Some(overheard)),
            (ORIGIN, issue(&key, here, 2 * HOUR)),
            (ORIGIN, issue(&key, here, HOUR / 2)),
            (ORIGIN, used),
            (
                ORIGIN,
                issue(&key, "127.0.0.1:1".parse().unwrap(), Duration::ZERO),
            ),
            ("https://example.com.example.org", net.token(1)),
        ] {
            let client = kind.connect(here, &net.identity, origin, token);
            assert_eq!(net.admit(client).err(), Some(Refused), "{kind:?}");
        }
        open.extend([net.join(), net.join()]);
        let waiting = net.token(1);
        assert_eq!(net.admit(net.client(waiting.clone())).err(), Some(Refused));
        use Refusal::*;
        let expected = [
            (Full, 1),
            (NoToken, 1),
            (InvalidToken, 2),
            (ExpiredToken, 1),
            (EarlyToken, 1),
            (UsedToken, 1),
            (WrongAddress, 1),
            (Origin, 1),
        ];
        assert_eq!(net.refusals(), expected, "{kind:?}");

        net.server.transport.disconnect(net.server.id());
        assert!(
            net.admit(net.client(waiting)).is_ok(),
            "a full server spends no token"
        );
    }
}

#[test]
fn a_disconnect_follows_earlier_packets_and_gives_no_local_event() {
    fn check(leaving: &mut End<impl Transport>, staying: &mut End<impl Transport>) {
        leaving.send(b"last words");
        leaving.transport.disconnect(leaving.id());
        leaving.send(b"too late");
        let id = staying.id();
        assert_eq!(
            staying.expect(3),
            [Connected(id), Packet(id), Disconnected(id, ClosedByPeer)]
        );
        (0..3).for_each(|_| leaving.update(HOUR));
        assert_eq!(leaving.events.len(), 1);
    }
    for kind in KINDS {
        let mut net = Net::keyed(kind);
        let mut client = net.join();
        check(&mut net.server, &mut client);
        let mut net = Net::keyed(kind);
        check(&mut net.join(), &mut net.server);
        assert_eq!(net.refusals(), []);
    }
}

#[test]
fn dropping_the_server_says_goodbye() {
    for kind in KINDS {
        let mut client = Net::keyed(kind).join();
        assert!(
            matches!(client.expect(2), [_, Disconnected(_, ClosedByPeer)]),
            "{kind:?}"
        );
    }
}

#[test]
fn a_connection_lasts_through_a_long_update_and_times_out_in_silence() {
    for kind in KINDS {
        let mut net = Net::keyed(kind);
        let mut client = net.join();
        for count in [2, 3] {
            client.update(TICK);
            client.send(b"here");
            net.server.update(ms(20_000));
            net.server.expect(count);
        }
        (0..290).for_each(|_| net.server.update(ms(100)));
        assert_eq!(net.server.events.len(), 3, "{kind:?}");
        (0..70).for_each(|_| net.server.update(ms(100)));
        assert!(
            matches!(net.server.events[3..], [Disconnected(_, TimedOut)]),
            "{kind:?}: {:?}",
            net.server.events
        );
    }
}

#[test]
fn no_part_of_a_token_reaches_a_log_at_any_level() {
    if !is_alone() {
        return;
    }
    for kind in KINDS {
        let mut net = Net::keyed(kind);
        let token = net.token(1).unwrap();
        let mut lines = Vec::new();
        for _ in ["taken", "refused"] {
            let mut client = End::new(net.client(Some(token.clone())));
            until(|| {
                client.update(TICK);
                lines.extend(logged_in(Level::Trace, || net.server.update(TICK)));
                !client.events.is_empty()
            });
        }
        let log = lines.concat().to_lowercase();
        assert!(log.contains("usedtoken"), "nothing was logged");
        for part in token[53..1100]
            .windows(6)
            .chain(token[token.len() - 68..].windows(6))
        {
            let (hex, list): (String, _) = (
                part.iter().map(|it| format!("{it:02x}")).collect(),
                format!("{part:?}"),
            );
            assert!(
                !log.contains(&hex) && !log.contains(list.trim_matches(['[', ']'])),
                "{kind:?}"
            );
        }
    }
}

#[test]
fn impossible_settings_are_errors_that_name_the_mend() {
    let origins = |all: &[&str]| {
        WebSocketServer::bind("127.0.0.1:0", None)
            .unwrap()
            .origins(all)
            .unwrap_err()
    };
    let page = |address| BrowserClient::connect(address).unwrap_err();
    let address = WebAddress::default;
    for (error, message) in [
        (origins(&[]), "is empty"),
        (origins(&["example.com"]), "give a scheme"),
        (origins(&["https://example.com/game"]), "no path"),
        (origins(&["https://*.example.com"]), "a whole ASCII host"),
        (page(address()), "has no URL"),
        (
            page(address().webtransport("127.0.0.1:5000")),
            "starts with https://",
        ),
        (
            page(address().websocket("https://example.com")),
            "starts with wss://",
        ),
        (
            page(address().websocket("ws://127.0.0.1:5000")),
            "only in a browser",
        ),
    ] {
        assert!(error.to_string().contains(message), "{error}");
    }
}
