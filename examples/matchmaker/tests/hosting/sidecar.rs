//! `prediction::agones`. Its clock is virtual, but its requests take real time.

use std::net::TcpListener;
use std::thread;
use std::time::{Duration, Instant};

use prediction::agones::Sidecar;
use serde_json::json;

use crate::process::wait_for;
use crate::stand_ins::{Fault, StandInSidecar};

const STEP: Duration = Duration::from_millis(100);

fn start() -> (StandInSidecar, Sidecar) {
    let stand_in = StandInSidecar::start("g1", 7123);
    let sidecar = Sidecar::on_port(stand_in.port).unwrap();
    (stand_in, sidecar)
}

/// Gives the errors on the way.
#[track_caller]
fn update_until(sidecar: &mut Sidecar, mut is_so: impl FnMut(&Sidecar) -> bool) -> Vec<String> {
    let mut errors = Vec::new();
    wait_for("the sidecar", || {
        errors.extend(sidecar.update(STEP).err().map(|it| it.to_string()));
        is_so(sidecar)
    });
    errors
}

fn first_error(sidecar: &mut Sidecar) -> String {
    let mut error = None;
    wait_for("an error", || {
        error = sidecar.update(STEP).err();
        error.is_some()
    });
    error.unwrap().to_string()
}

fn is_allocated(sidecar: &Sidecar) -> bool {
    sidecar.game_server().is_some_and(|it| it.is_allocated())
}

#[test]
fn it_goes_from_ready_through_allocation_to_shutdown() {
    let (stand_in, mut sidecar) = start();
    update_until(&mut sidecar, |it| it.game_server().is_some());
    let server = sidecar.game_server().unwrap();
    assert_eq!(server.name, "g1");
    assert_eq!(
        server.public_address("default"),
        "127.0.0.1:7123".parse().ok()
    );
    assert_eq!(server.public_address("other"), None);
    assert!(stand_in.is("Scheduled") && !server.is_allocated());

    sidecar.ready();
    update_until(&mut sidecar, Sidecar::is_flushed);
    assert!(stand_in.is("Ready"));
    stand_in.allocate();
    update_until(&mut sidecar, is_allocated);
    let server = sidecar.game_server().unwrap();
    assert_eq!(
        [&server.labels["mode"], &server.annotations["map"]],
        ["duel", "dunes"]
    );

    sidecar.shut_down();
    assert!(!sidecar.is_flushed());
    update_until(&mut sidecar, Sidecar::is_flushed);
    assert!(stand_in.is("Shutdown"));
    update_until(&mut sidecar, |it| it.game_server().unwrap().is_ending());
    assert_eq!(stand_in.count("POST /ready"), 1);
}

#[test]
fn health_stops_with_the_loop() {
    let (stand_in, mut sidecar) = start();
    update_until(&mut sidecar, |_| stand_in.count("POST /health") >= 3);
    let before = stand_in.count("POST /health");
    thread::sleep(Duration::from_secs(2));
    // One may have been on its way.
    assert!(stand_in.count("POST /health") <= before + 1);
    update_until(&mut sidecar, |_| {
        stand_in.count("POST /health") >= before + 3
    });
}

#[test]
fn a_node_with_a_dns_name_is_reached_at_its_external_address() {
    let (stand_in, mut sidecar) = start();
    let mut state = stand_in.lock();
    state.game_server["status"]["address"] = "node.example".into();
    state.game_server["status"]["addresses"] = json!([
        { "type": "InternalIP", "address": "192.0.2.1" },
        { "type": "ExternalDNS", "address": "node.example" },
        { "type": "ExternalIP", "address": "2001:db8::7" },
    ]);
    drop(state);
    update_until(&mut sidecar, |it| it.game_server().is_some());
    let address = sidecar.game_server().unwrap().public_address("default");
    assert_eq!(address, "[2001:db8::7]:7123".parse().ok());
}

#[test]
fn each_lasting_fault_gives_an_error_with_its_cause_and_is_survived() {
    for (fault, cause) in [
        (Fault::Down, "127.0.0.1"),
        (Fault::NotHttp, "127.0.0.1"),
        (Fault::Reply(500, "{}"), "it answered 500"),
        (Fault::Reply(302, ""), "it answered 302"),
        (Fault::Reply(200, "<html>"), "not that of Agones"),
        (
            Fault::Reply(200, r#"{"status":{"state":7}}"#),
            "not that of Agones",
        ),
        (Fault::Huge, "limit"),
    ] {
        let (stand_in, mut sidecar) = start();
        stand_in.lock().fault = Some(fault);
        sidecar.ready();
        let error = first_error(&mut sidecar);
        assert!(
            error.contains(cause) && error.contains("for 30 s"),
            "{fault:?}: {error}"
        );
        assert!(sidecar.game_server().is_none());
        stand_in.lock().fault = None;
        update_until(&mut sidecar, Sidecar::is_flushed);
        assert!(stand_in.is("Ready"), "{fault:?}");
    }
}

#[test]
fn a_port_that_nothing_listens_on_gives_an_error() {
    // The socket keeps the port ours, and refuses connections.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let mut sidecar = Sidecar::on_port(own.local_addr().unwrap().port()).unwrap();
    let error = first_error(&mut sidecar);
    assert!(error.contains("refused"), "{error}");
}

#[test]
fn a_stalled_sidecar_holds_up_no_update() {
    let (stand_in, mut sidecar) = start();
    stand_in.lock().fault = Some(Fault::Stall);
    update_until(&mut sidecar, |_| !stand_in.lock().requests.is_empty());
    let start = Instant::now();
    (0..100).for_each(|_| _ = sidecar.update(STEP));
    sidecar.ready();
    // A request is given up after two seconds.
    assert!(start.elapsed() < Duration::from_secs(1));
    assert!(first_error(&mut sidecar).contains("timeout"));
    stand_in.lock().fault = None;
    update_until(&mut sidecar, Sidecar::is_flushed);
    assert!(stand_in.is("Ready"));
}

#[test]
fn a_ready_that_a_restart_forgot_is_sent_again() {
    let (stand_in, mut sidecar) = start();
    update_until(&mut sidecar, |it| it.game_server().is_some());
    sidecar.ready();
    stand_in.lock().fault = Some(Fault::ForgetReady);
    update_until(&mut sidecar, |_| stand_in.count("POST /ready") > 0);
    stand_in.lock().fault = None;
    update_until(&mut sidecar, Sidecar::is_flushed);
    assert!(stand_in.is("Ready") && stand_in.count("POST /ready") > 1);
}

#[test]
fn an_allocated_server_is_never_offered_again() {
    let (stand_in, mut sidecar) = start();
    stand_in.lock().fault = Some(Fault::LoseReady);
    sidecar.ready();
    update_until(&mut sidecar, is_allocated);
    stand_in.lock().fault = None;
    sidecar.ready();
    let polls = stand_in.count("GET /gameserver");
    update_until(&mut sidecar, |_| {
        stand_in.count("GET /gameserver") > polls + 50
    });
    assert!(stand_in.is("Allocated") && sidecar.is_flushed());
    assert_eq!(stand_in.count("POST /ready"), 1);
}
