//! The whole flow, in a cluster and on one machine.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use prediction::Replication;
use prediction::prelude::*;
use prediction::transport::ConnectToken;
use prediction_examples::arena::game::game;
use prediction_examples::hosting::{FleetSecret, Invitation};

use crate::process::{Process, SECRET, folder, wait_for};
use crate::stand_ins::ApiServer;

fn in_cluster(folder: &Path, api: &ApiServer, flags: &str) -> (Process, String) {
    let cluster = format!("--cluster {} --credentials . --secret secret", api.url);
    let matchmaker =
        Process::matchmaker(folder, &format!("--listen 127.0.0.1:0 {cluster} {flags}"));
    let url = matchmaker.after("listening on ");
    (matchmaker, url)
}

fn player(folder: &Path, url: &str, seconds: u32) -> Process {
    Process::arena(
        folder,
        &format!("--headless --json --seconds {seconds} --matchmaker {url}"),
        None,
    )
}

fn outcome(socket: UdpClient) -> Connection {
    let mut client = PredictionManager::client(game(0, Replication::State), socket).unwrap();
    wait_for("an answer", || {
        client.update(Duration::from_millis(2)).unwrap();
        !matches!(
            client.connection(),
            Connection::Connecting | Connection::Loading
        )
    });
    client.connection()
}

const REFUSED: Connection = Connection::Disconnected(DisconnectReason::Refused);

#[test]
fn a_server_gets_ready_is_allocated_hosts_two_players_and_shuts_down() {
    let folder = folder("life");
    let (mut server, sidecar) = Process::pod(&folder, "g1", "--secret secret --save save");
    wait_for("ready", || sidecar.is("Ready"));
    let api = ApiServer::start(vec![sidecar.clone()], &folder);
    let (matchmaker, url) = in_cluster(&folder, &api, "");
    let mut players = [player(&folder, &url, 60), player(&folder, &url, 60)];
    players.iter().for_each(|it| drop(it.after("joined")));
    server.after("allocated as \"g1\"");
    let before = sidecar.count("POST /health");
    wait_for("four seconds of play", || {
        sidecar.count("POST /health") > before + 8
    });

    server.signal("TERM");
    let reports = players.each_mut().map(Process::report);
    let ids = reports.each_ref().map(|it| it["player"].to_string());
    assert_ne!(ids[0], ids[1]);
    for (player, report) in players.iter().zip(&reports) {
        player.after("the server shut down");
        assert!(
            ids.iter()
                .all(|id| report["metres_rolled"][id].as_f64() > Some(1.0)),
            "{report}"
        );
    }
    server.exits_with(0);
    assert!(sidecar.is("Shutdown") && folder.join("save").exists());
    assert!(!(server.output() + &matchmaker.output()).contains(SECRET));
    assert!(
        sidecar
            .lock()
            .requests
            .iter()
            .all(|it| !it.contains("metadata"))
    );
}

#[test]
fn a_token_for_one_match_opens_no_other() {
    let folder = folder("tokens");
    let pods = ["g1", "g2"].map(|name| Process::pod(&folder, name, "--secret secret"));
    wait_for("ready", || pods.iter().all(|it| it.1.is("Ready")));
    let api = ApiServer::start(pods.iter().map(|it| it.1.clone()).collect(), &folder);
    let (matchmaker, url) = in_cluster(&folder, &api, "--players 1");
    let invitations = [(); 2].map(|()| Invitation::fetch(&url).unwrap());
    assert_ne!(invitations[0].address, invitations[1].address);

    // Even with the right address in it, the first match's key is of no use at the second.
    let key = FleetSecret::read(&folder.join("secret"))
        .unwrap()
        .key_of("g1")
        .unwrap();
    let second = invitations[1].address;
    let token = ConnectToken::issue(&key, 1, &[second], Duration::from_secs(30)).unwrap();
    assert_eq!(outcome(UdpClient::connect_keyed(token).unwrap()), REFUSED);
    assert_eq!(outcome(UdpClient::connect(second).unwrap()), REFUSED);
    for invitation in &invitations {
        assert_eq!(
            outcome(invitation.connect().unwrap()),
            Connection::Connected
        );
    }

    player(&folder, &url, 1)
        .exits_with(1)
        .after("no server is free");
    matchmaker.after("the fleet \"arena\" has no ready server");
}

#[test]
fn a_cluster_that_is_not_trusted_or_does_not_trust_is_named() {
    let folder = folder("trust");
    let api = ApiServer::start(Vec::new(), &folder);
    let (matchmaker, url) = in_cluster(&folder, &api, "");
    fs::write(folder.join("token"), "wrong").unwrap();
    assert!(Invitation::fetch(&url).is_err());
    matchmaker.after("401 Unauthorized");

    // Its files replace those of the first.
    ApiServer::start(Vec::new(), &folder);
    let (matchmaker, url) = in_cluster(&folder, &api, "");
    assert!(Invitation::fetch(&url).is_err());
    matchmaker.after("certificate");

    fs::write(folder.join("ca.crt"), "none").unwrap();
    let plain = api.url.replace("https", "http");
    for (cluster, cause) in [
        (&api.url, "has no certificate"),
        (&plain, "must start with https://"),
    ] {
        let flags =
            format!("--listen 127.0.0.1:0 --cluster {cluster} --credentials . --secret secret");
        Process::matchmaker(&folder, &flags)
            .exits_with(1)
            .after(cause);
    }
}

#[test]
fn without_a_cluster_each_match_is_a_local_process_that_ends_with_the_matchmaker() {
    for signal in ["TERM", "KILL"] {
        let folder = folder("local");
        let mut matchmaker =
            Process::matchmaker(&folder, "--listen 127.0.0.1:0 --bots 1 --players 2");
        let (url, bots_match) = (
            matchmaker.after("listening on "),
            matchmaker.after("joined "),
        );
        let mut second = player(&folder, &url, 60);
        assert_eq!(second.after("joined "), bots_match);
        let third = player(&folder, &url, 60);
        assert_ne!(third.after("joined "), bots_match);
        assert_eq!(outcome(UdpClient::connect(&*bots_match).unwrap()), REFUSED);

        matchmaker.signal(signal);
        assert_eq!(
            second.report()["metres_rolled"].as_object().unwrap().len(),
            2
        );
        third.after("the server shut down");
        if signal == "TERM" {
            matchmaker.exits_with(0);
        }
    }
}

#[test]
fn a_restarted_matchmaker_repeats_no_account() {
    let accounts = [(); 2].map(|()| {
        let matchmaker = Process::matchmaker(&folder("accounts"), "--listen 127.0.0.1:0 --bots 1");
        matchmaker
            .after("account ")
            .split(' ')
            .next()
            .unwrap()
            .to_owned()
    });
    assert_ne!(accounts[0], accounts[1]);
}

#[test]
fn nobody_is_sent_to_a_local_match_that_has_ended() {
    let folder = folder("ended");
    let matchmaker = Process::matchmaker(&folder, "--listen 127.0.0.1:0 --bots 1 --players 128");
    let (url, first) = (
        matchmaker.after("listening on "),
        matchmaker.after("joined "),
    );
    let id = matchmaker
        .after("\"process ")
        .split('"')
        .next()
        .unwrap()
        .to_owned();
    assert!(Command::new("kill").arg(id).status().unwrap().success());
    matchmaker.after("the server shut down");
    // Its process ends a moment after that. These tries fill neither its seats nor its time.
    let is_sent_elsewhere = (0..50).any(|_| {
        std::thread::sleep(Duration::from_millis(100));
        Invitation::fetch(&url).unwrap().address.to_string() != first
    });
    assert!(is_sent_elsewhere);
}
