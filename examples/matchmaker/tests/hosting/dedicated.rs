//! The arena's dedicated server: under Agones, saving, and its metrics.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use prediction_examples::hosting::FleetSecret;

use crate::process::{Process, SECRET, folder, wait_for};
use crate::stand_ins::Fault;

fn metric(url: &str, name: &str) -> Option<f64> {
    let request = ureq::get(url).config().proxy(None).build();
    let text = request.call().unwrap().body_mut().read_to_string().unwrap();
    let value = |line: &str| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok();
    text.lines().find_map(value)
}

#[test]
fn a_server_waits_for_a_late_sidecar_and_its_time_runs_from_the_allocation() {
    let folder = folder("late");
    let (sidecar, start) = Process::pod_later(&folder, "g1", "--secret secret --seconds 0.5");
    sidecar.lock().fault = Some(Fault::Down);
    let mut server = start();
    wait_for("retries", || sidecar.lock().requests.len() > 3);
    sidecar.lock().fault = None;
    wait_for("ready", || sidecar.is("Ready"));
    let before = sidecar.count("POST /health");
    wait_for("health", || sidecar.count("POST /health") > before + 3);
    assert!(server.is_running());
    sidecar.allocate();
    assert!(server.exits_with(0).after("allocated as").contains("duel"));
    assert!(sidecar.is("Shutdown"));
}

#[test]
fn an_allocated_server_that_nobody_joins_shuts_down() {
    let (mut server, sidecar) = Process::pod(&folder("idle"), "g1", "--idle-seconds 0.5");
    server.after("anyone can join");
    wait_for("ready", || sidecar.is("Ready"));
    sidecar.allocate();
    server.exits_with(0);
    assert!(sidecar.is("Shutdown"));
}

#[test]
fn a_server_that_agones_ends_unused_leaves_an_earlier_save_alone() {
    let folder = folder("unused");
    fs::write(folder.join("save"), "earlier").unwrap();
    let (mut server, sidecar) = Process::pod(&folder, "g1", "--save save");
    wait_for("ready", || sidecar.is("Ready"));
    sidecar.set("Shutdown");
    server.exits_with(0);
    assert_eq!(fs::read(folder.join("save")).unwrap(), b"earlier");
}

#[test]
fn a_match_outlasts_a_stalled_sidecar() {
    let folder = folder("stalled");
    let (mut server, sidecar) = Process::pod(&folder, "g1", "");
    wait_for("ready", || sidecar.is("Ready"));
    sidecar.allocate();
    server.after("allocated as");
    sidecar.lock().fault = Some(Fault::Stall);
    let flags = format!(
        "--headless --json --seconds 3 --join {}",
        server.after("listening on ")
    );
    let report = Process::arena(&folder, &flags, None).report();
    assert!(report["verified_ticks"].as_u64().unwrap() > 90, "{report}");
    server.signal("TERM");
    server.exits_with(0).after("did not confirm the shutdown");
}

#[test]
fn sigterm_saves_the_match_and_another_server_goes_on_with_it() {
    let folder = folder("save");
    let mut server = Process::arena(&folder, "--serve 127.0.0.1:0 --save save", None);
    let join = |server: &Process, seconds| {
        let address = server.after("listening on ");
        Process::arena(
            &folder,
            &format!("--headless --json --seconds {seconds} --join {address}"),
            None,
        )
    };
    let mut client = join(&server, 60);
    client.after("joined");
    server.signal("TERM");
    server.exits_with(0);
    let first = client.report()["player"].clone();
    client.after("the server shut down");

    let server = Process::arena(&folder, "--serve 127.0.0.1:0 --restore save", None);
    // A new match would give out the first player's number again.
    assert_ne!(join(&server, 1).report()["player"], first);
}

#[test]
fn metrics_follow_the_match_and_bad_requests_do_no_harm() {
    let folder = folder("metrics");
    let server = Process::arena(&folder, "--serve 127.0.0.1:0 --metrics 127.0.0.1:0", None);
    let (address, url) = (server.after("listening on "), server.after("metrics at "));
    let connect = || TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap();
    let mut silent = connect();
    let long = format!("GET /metrics HTTP/1.1\r\nA: {}", "a".repeat(8192 - 26));
    for (request, status) in [
        ("GET /other HTTP/1.1\r\n\r\n", "404"),
        ("\u{1}\u{2}\r\n\r\n", "400"),
        (&long, "400"),
        (
            "GET /metrics?x HTTP/1.1\r\nContent-Length: 99999999999999999\r\n\r\n",
            "200",
        ),
    ] {
        let (mut stream, mut reply) = (connect(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.starts_with(&format!("HTTP/1.1 {status}")), "{reply}");
    }
    assert_eq!(metric(&url, "prediction_clients"), Some(0.0));

    let flags = format!("--headless --seconds 60 --join {address}");
    let _client = Process::arena(&folder, &flags, None);
    Process::arena(&folder, &format!("{flags} --deterministic"), None).exits_with(1);
    wait_for("the figures", || {
        thread::sleep(Duration::from_millis(50));
        metric(&url, "prediction_clients") == Some(1.0)
            && metric(&url, r#"prediction_refusals_total{cause="Incompatible"}"#) == Some(1.0)
            && metric(&url, r#"prediction_state_bytes_total{type="Ball"}"#) > Some(0.0)
            && metric(&url, "prediction_inputs_in_time_total") > Some(10.0)
    });
    assert_eq!(silent.read(&mut [0]).unwrap(), 0, "it is hung up on");
}

#[test]
fn a_bad_setting_is_named_before_the_server_starts() {
    let folder = folder("settings");
    for (flags, variable, cause) in [
        ("", Some("nine"), "AGONES_SDK_HTTP_PORT must be a port"),
        ("--secret secret", None, "AGONES_SDK_HTTP_PORT is not set"),
        ("--secret missing", None, "cannot use missing as a secret"),
        (
            "--save no/such/folder",
            None,
            "cannot save to no/such/folder",
        ),
        ("--save new/", None, "it is a folder"),
        ("--save .", None, "it is a folder"),
        ("--restore secret", None, "cannot restore secret"),
        ("--metrics nowhere", None, "cannot serve metrics on nowhere"),
    ] {
        let flags = format!("--serve 127.0.0.1:0 {flags}");
        Process::arena(&folder, &flags, variable)
            .exits_with(1)
            .after(cause);
    }
    Process::arena(&folder, "--headless --save save", None)
        .exits_with(2)
        .after("--serve");
}

#[test]
fn a_secret_gives_the_same_keys_however_it_was_saved() {
    let path = folder("secret").join("secret");
    let key = |bytes: &[u8], name| {
        fs::write(&path, bytes).unwrap();
        let key = FleetSecret::read(&path).and_then(|it| it.key_of(name));
        key.map(|it| it.to_bytes())
            .map_err(|error| format!("{error:#}"))
    };
    let clean = key(SECRET.as_bytes(), "g1").unwrap();
    assert_eq!(
        key(format!("\u{feff} {SECRET}\r\n\n").as_bytes(), "g1"),
        Ok(clean)
    );
    assert_ne!(key(SECRET.as_bytes(), "g2").unwrap(), clean);
    let wide: Vec<_> = SECRET.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [
        (&b"short"[..], "under 32 bytes"),
        (&[b'a'; 5000], "over 4096 bytes"),
        (&[0xff; 32], "UTF-8"),
        (&wide, "UTF-8"),
    ] {
        assert!(key(bytes, "g1").unwrap_err().contains(cause), "{cause}");
    }
}
