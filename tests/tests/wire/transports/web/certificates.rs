//! Certificates as people have them, their errors, and renewal.

use std::fs;
use std::time::SystemTime;

use log::Level;
use prediction::transport::{Certificate, CloseReason, Refusal, WebSocketServer};
use prediction_tests::support::heap::is_alone;
use prediction_tests::support::loopback::until;
use prediction_tests::support::net::{TICK, assert_names};
use rcgen::date_time_ymd;

use super::clients::ORIGIN;
use super::clients::identity::Identity;
use super::net::{HOUR, Kind, Net};
use crate::transports::end::End;
use crate::transports::log_lines::logged_in;

fn texts(identity: &Identity) -> [String; 2] {
    [&identity.chain_file, &identity.key_file].map(|it| fs::read_to_string(it).unwrap())
}

#[test]
fn files_open_as_editors_and_tools_save_them() {
    let identity = Identity::new();
    let (hash, [chain, key]) = (identity.load().unwrap().hash(), texts(&identity));
    let forms: [&dyn Fn(&str) -> String; 7] = [
        &|it| it.replace('\n', "\r\n"),
        &|it| format!("\u{feff}{it}"),
        &|it| it.trim_end().into(),
        &|it| it.replace('\n', " \n\n    "),
        &|it| format!("Bag Attributes\nsubject=CN = Café\n{it}"),
        &|_| format!("{key}\u{feff}{chain}"),
        &|_| format!("{chain}{}{key}", texts(&Identity::new())[0]),
    ];
    for (index, form) in forms.iter().enumerate() {
        fs::write(&identity.chain_file, form(&chain)).unwrap();
        fs::write(&identity.key_file, form(&key)).unwrap();
        assert_eq!(
            identity
                .load()
                .map(|it| it.hash())
                .map_err(|it| it.to_string()),
            Ok(hash),
            "form {index}"
        );
    }
}

#[test]
fn a_wrong_or_unreadable_file_gets_its_cause_and_its_name_but_none_of_the_key() {
    let identity = Identity::new();
    let ([chain, key], [_, other_key]) = (texts(&identity), texts(&Identity::new()));
    let utf16: Vec<_> = format!("\u{feff}{chain}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let encrypted = key.replace("PRIVATE KEY", "ENCRYPTED PRIVATE KEY");
    let (one_line, half) = (key.replace('\n', " "), &chain[..chain.len() / 2]);
    let garbled = chain.replacen("MII", "AAA", 1);
    for (chain, key, cause) in [
        (
            chain.as_bytes(),
            &other_key,
            "the key is not that of the first certificate",
        ),
        (key.as_bytes(), &chain, "holds only a key"),
        (
            chain.as_bytes(),
            &chain,
            "has no line like `-----BEGIN PRIVATE KEY",
        ),
        (chain.as_bytes(), &encrypted, "has a password"),
        (chain.as_bytes(), &one_line, "is damaged"),
        (half.as_bytes(), &key, "cut short"),
        (garbled.as_bytes(), &key, "not X.509"),
        (b"", &key, "has no line `-----BEGIN CERTIFICATE"),
        (b"\x30\x82\x01\xff", &key, "not DER"),
        (&utf16, &key, "UTF-16"),
    ] {
        fs::write(&identity.chain_file, chain).unwrap();
        fs::write(&identity.key_file, key).unwrap();
        let error = identity.load().unwrap_err();
        assert!(!error.to_string().contains(&key[40..60]), "{error}");
        assert_names(error, &[cause, ".pem"]);
    }
    fs::remove_file(&identity.chain_file).unwrap();
    assert_names(identity.load().unwrap_err(), &["cannot read", "chain-"]);
}

#[test]
fn a_certificate_outside_its_dates_names_the_date() {
    let expired = Identity::with(|it| it.not_after = date_time_ymd(2020, 3, 4));
    assert_names(expired.load().unwrap_err(), &["expired on Mar  4", "2020"]);
    let early = Identity::with(|it| it.not_before = date_time_ymd(3000, 1, 1));
    assert_names(early.load().unwrap_err(), &["not valid until", "3000"]);
}

#[test]
fn a_self_signed_one_is_short_enough_to_pin_and_of_no_use_to_a_websocket() {
    let certificate = Certificate::self_signed().unwrap();
    let left = certificate
        .expires_at()
        .duration_since(SystemTime::now())
        .unwrap();
    assert!((12 * 24 * HOUR..=13 * 24 * HOUR).contains(&left));
    let error = WebSocketServer::bind("127.0.0.1:0", Some(certificate)).unwrap_err();
    assert_names(error, &["can't pin a self-signed one"]);
    assert_names(
        WebSocketServer::bind("0.0.0.0:0", None).unwrap_err(),
        &["only for loopback"],
    );
}

#[test]
fn a_renewal_reaches_new_connections_and_a_failed_one_changes_nothing() {
    for kind in [Kind::WebTransport, Kind::Wss] {
        let mut net = Net::keyed(kind);
        let (mut early, renewed, hash) = (net.join(), Identity::new(), net.certificate.hash());
        // Halfway through the renewal, the files don't belong together.
        fs::copy(&renewed.chain_file, &net.identity.chain_file).unwrap();
        assert!(net.certificate.renew().is_err());
        assert_eq!(net.certificate.hash(), hash);
        let _second = net.join();

        fs::copy(&renewed.key_file, &net.identity.key_file).unwrap();
        net.certificate.renew().unwrap();
        assert_eq!(
            net.admit(net.client(net.token(1))).err(),
            Some(CloseReason::Unreachable)
        );
        assert!(
            net.admit(kind.connect(net.address, &renewed, ORIGIN, net.token(1)))
                .is_ok()
        );
        net.server.send(b"still here");
        early.expect(2);
        assert_eq!(early.packets, [b"still here"]);
    }
}

#[test]
fn browsers_that_reject_the_certificate_are_counted_and_warned_of_once() {
    if !is_alone() {
        return;
    }
    for kind in [Kind::WebTransport, Kind::Wss] {
        let (mut net, mut warnings) = (Net::keyed(kind), Vec::new());
        let other = Identity::with(|it| {
            it.distinguished_name
                .push(rcgen::DnType::CommonName, "other")
        });
        for count in 1..=2 {
            let mut client = End::new(kind.connect(net.address, &other, ORIGIN, None));
            until(|| {
                client.update(TICK);
                warnings.extend(logged_in(Level::Warn, || net.server.update(TICK)));
                net.refusals() == [(Refusal::Certificate, count)]
            });
        }
        assert!(
            matches!(&warnings[..], [only] if only.contains("rejected the server's certificate")),
            "{warnings:?}"
        );
    }
}
