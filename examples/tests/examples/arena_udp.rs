//! The arena as separate processes on loopback UDP.

use std::io::{BufRead, BufReader};
use std::net::UdpSocket;

use serde_json::Value;

use crate::server::Server;
use crate::support::{arena, assert_fails, number, report};

#[test]
fn two_clients_see_each_others_ball_roll() {
    let server = Server::start(arena, "--seconds 60");
    let clients = [server.join(4), server.join(4)];
    let reports = clients.map(|client| report(&client.wait_with_output().unwrap()));
    let players = reports.each_ref().map(|it| it["player"].to_string());
    assert_ne!(players[0], players[1]);
    for report in &reports {
        assert!(report.get("converged").is_none());
        assert!(number(&report["verified_ticks"]) > 60.0, "{report}");
        // A ball rolls in the server's states only if its owner's inputs got there.
        for player in &players {
            assert!(number(&report["metres_rolled"][player]) > 2.0, "{report}");
        }
    }
}

#[test]
fn a_server_that_ends_reports_and_disconnects_its_client() {
    let mut server = Server::start(arena, "--seconds 4");
    let output = server.join(60).wait_with_output().unwrap();
    let player = report(&output)["player"].to_string();
    assert!(String::from_utf8_lossy(&output.stdout).contains("the server shut down"));

    let served: Value = serde_json::from_str(&server.line()).unwrap();
    assert!(server.process.wait().unwrap().success());
    assert!(number(&served["metres_rolled"][player]) > 1.0, "{served}");
    assert!(number(&served["down_bytes_per_tick"]) > 0.0, "{served}");
}

#[test]
#[cfg(unix)]
fn a_signal_stops_a_server_cleanly() {
    for signal in ["TERM", "INT"] {
        let mut server = Server::start(arena, "");
        let mut client = server.join(60);
        let mut lines = BufReader::new(client.stdout.take().unwrap()).lines();
        assert!(lines.next().unwrap().unwrap().starts_with("joined"));

        let kill = format!("kill -{signal} {}", server.process.id());
        let sent = std::process::Command::new("sh")
            .args(["-c", &kill])
            .status();
        assert!(sent.unwrap().success());

        assert!(server.process.wait().unwrap().success(), "{signal}");
        let served: Value = serde_json::from_str(&server.line()).unwrap();
        assert_eq!(served["metres_rolled"].as_object().unwrap().len(), 1);
        assert_eq!(lines.next().unwrap().unwrap(), "the server shut down");
        assert!(client.wait().unwrap().success());
    }
}

#[test]
fn a_silent_or_taken_port_fails() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    assert_fails(
        &format!("--serve {address} --seconds 1"),
        1,
        "cannot listen",
    );
    assert_fails(
        &format!("--headless --join {address}"),
        1,
        "could not connect",
    );
}

#[test]
fn an_address_without_a_port_fails() {
    assert_fails("--serve 127.0.0.1", 1, "a host and a port");
    assert_fails("--headless --join 127.0.0.1", 1, "a host and a port");
}

#[test]
fn a_server_ends_well_when_nobody_reads_what_it_prints() {
    let mut server = arena("--serve 127.0.0.1:0 --metrics 127.0.0.1:0 --seconds 0.5")
        .spawn()
        .unwrap();
    drop(server.stdout.take());
    let output = server.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
