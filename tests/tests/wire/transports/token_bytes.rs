//! Keys and tokens travel as bytes, keep their secrets, and name what is wrong with them.

use std::{
    net::SocketAddr,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use prediction::transport::{Access, ConnectToken, PrivateKey, TransportError, UdpServer};

const MINUTE: Duration = Duration::from_secs(60);

fn address(text: &str) -> SocketAddr {
    text.parse().unwrap()
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T, TransportError>, message: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn a_key_survives_as_bytes_and_is_never_printed() {
    let key = PrivateKey::generate();
    let bytes = key.to_bytes();
    assert_eq!(PrivateKey::from_bytes(&bytes).unwrap().to_bytes(), bytes);
    assert_ne!(PrivateKey::generate().to_bytes(), bytes);
    assert_eq!(format!("{key:?}"), "PrivateKey(..)");
    assert!(format!("{:?}", Access::new(key)).contains("key: PrivateKey(..)"));
    assert_fails(PrivateKey::from_bytes(&[1; 33]), "33 bytes, not 32");
    assert_fails(PrivateKey::from_bytes(&[0; 32]), "all zeros");
}

#[test]
fn any_damage_to_a_token_is_found() {
    let addresses = [address("[::1]:5000"); 8];
    let token = ConnectToken::issue(&PrivateKey::generate(), 1, &addresses, MINUTE).unwrap();
    assert!(format!("{token:?}").len() < 250, "{token:?}");
    let bytes = token.to_bytes();
    assert!(bytes.len() < 1400);
    assert_eq!(ConnectToken::from_bytes(&bytes).unwrap().to_bytes(), bytes);
    for index in 0..bytes.len() {
        assert_fails(ConnectToken::from_bytes(&bytes[..index]), "damaged");
        let mut flipped = bytes.clone();
        flipped[index] ^= 1 << (index % 8);
        assert_fails(ConnectToken::from_bytes(&flipped), "damaged");
    }
    assert_fails(
        ConnectToken::from_bytes(&[&bytes[..], b"\n"].concat()),
        "checksum",
    );
    assert_fails(ConnectToken::from_bytes(b"<html>Not found"), "do not start");
}

#[test]
fn a_token_lasts_at_least_its_lifetime() {
    let issue = |now| {
        let addresses = [address("127.0.0.1:5000")];
        ConnectToken::issue_at(&PrivateKey::generate(), 1, &addresses, MINUTE, now).unwrap()
    };
    let old = issue(UNIX_EPOCH + Duration::from_millis(1500));
    assert_eq!(old.expires_at(), UNIX_EPOCH + Duration::from_secs(62));
    assert!(old.is_expired());
    assert!(!issue(SystemTime::now()).is_expired());
}

#[test]
fn impossible_tokens_and_servers_are_errors() {
    let key = PrivateKey::generate();
    let good = address("127.0.0.1:5000");
    for (addresses, lifetime, message) in [
        (&[][..], MINUTE, "0 addresses"),
        (&[good; 9], MINUTE, "9 addresses"),
        (&[address("0.0.0.0:5000")], MINUTE, "send to 0.0.0.0:5000"),
        (&[address("127.0.0.1:0")], MINUTE, "send to 127.0.0.1:0"),
        (&[good], Duration::ZERO, "lifetime"),
        (&[good], Duration::MAX, "lifetime"),
    ] {
        assert_fails(ConnectToken::issue(&key, 1, addresses, lifetime), message);
    }
    let early = UNIX_EPOCH - MINUTE;
    assert_fails(
        ConnectToken::issue_at(&key, 1, &[good], MINUTE, early),
        "1970",
    );
    assert_fails(
        UdpServer::bind_keyed("0.0.0.0:0", Access::new(key)),
        "public_addresses",
    );
}
