//! Messages outside the simulation.

use prediction::prelude::*;
use prediction::testing::TestNet;
use prediction::{ClientLimits, Error};
use prediction_tests::support::net::*;

use super::game::*;

fn chat(number: usize) -> Chat {
    // Some take several packets.
    Chat(format!("{number} {}", "é".repeat(number % 7 / 6 * 2000)))
}

fn chats(count: usize) -> Vec<Chat> {
    (0..count).map(chat).collect()
}

#[test]
fn the_servers_arrive_once_and_in_order_at_clients_and_a_host() {
    let mut net = TestNet::hosted(lobby, bad_link(1)).unwrap();
    let [(first, one), (second, _)] = connect(&mut net);
    let host = net.server().local_player().unwrap();
    let mut heard = [Vec::new(), Vec::new(), Vec::new()];
    for number in 0..300 {
        match number {
            0..50 => net.server_mut().send_to_all(chat(number)).unwrap(),
            50..100 => net.server_mut().send_to(one, chat(number)).unwrap(),
            100..110 => net.server_mut().send_to(host, chat(number - 50)).unwrap(),
            _ => {}
        }
        net.run_ticks(1).unwrap();
        let peers = [net.client(first), net.client(second), net.server()];
        for (heard, peer) in heard.iter_mut().zip(peers) {
            heard.extend(peer.messages::<Chat>().cloned());
        }
    }
    assert_eq!(heard, [chats(100), chats(50), chats(60)]);
    converges(&mut net);
}

#[test]
fn the_server_learns_who_sent_each_even_before_they_have_joined() {
    let mut net = TestNet::hosted(lobby, bad_link(2)).unwrap();
    let client = net
        .start_connecting(lobby(), JoinRequest::default())
        .unwrap();
    let mut heard = Vec::new();
    for number in 0..300 {
        if number < 40 {
            net.client_mut(client).send_to_server(chat(number)).unwrap();
            net.server_mut().send_to_server(chat(number)).unwrap();
        }
        net.run_ticks(1).unwrap();
        heard.extend(
            net.server()
                .client_messages::<Chat>()
                .map(|(from, it)| (from, it.clone())),
        );
    }
    for peer in [net.client(client), net.server()] {
        let own = heard.iter().filter(|it| Some(it.0) == peer.local_player());
        assert_eq!(own.map(|it| it.1.clone()).collect::<Vec<_>>(), chats(40));
    }
    assert_eq!(net.server().stats().bad_packets, 0);
}

#[test]
fn a_client_can_wait_for_a_burst_to_be_taken_within_its_limits() {
    let limits = ClientLimits::default().messages_per_tick(2);
    let mut net = TestNet::new(move || lobby().client_limits(limits), bad_link(3)).unwrap();
    let [(client, _)] = connect(&mut net);
    assert!(net.client(client).is_flushed());
    for _ in 0..100 {
        net.client_mut(client).send_to_server(chat(0)).unwrap();
    }
    let mut count = 0;
    within(&mut net, 200, |net| {
        let now = net.server().client_messages::<Chat>().count();
        assert!(now <= 2);
        count += now;
        net.client(client).is_flushed()
    });
    assert_eq!(count, 100);
}

#[test]
fn a_server_can_wait_for_its_messages_and_events_before_it_shuts_down() {
    for seed in 0..8 {
        let mut net = TestNet::new(lobby, link().loss(0.4).seed(seed)).unwrap();
        let [(client, _)] = connect(&mut net);
        match seed % 2 {
            0 => net.server_mut().send_to_all(chat(6)).unwrap(),
            _ => server(&mut net, |world| world.emit(Shout(1))),
        }
        assert!(!net.server().is_flushed());
        let mut heard = 0;
        within(&mut net, 300, |net| {
            let client = net.client(client);
            heard += client.messages::<Chat>().count() + client.verified_events::<Shout>().count();
            net.server().is_flushed()
        });
        assert_eq!(heard, 1, "seed {seed}");
    }
}

#[test]
fn a_stalled_client_holds_up_no_other() {
    let mut net = TestNet::new(lobby, link()).unwrap();
    let [(stalled, player), (other, _)] = connect(&mut net);
    net.set_clock_speed(stalled, 0.0);
    let (long, mut heard, mut errors) = (Chat("x".repeat(10_000)), 0, Vec::new());
    for tick in 0..480 {
        if tick % 3 == 0 && tick < 360 {
            errors.extend(net.server_mut().send_to_all(long.clone()).err());
        }
        net.run_ticks(1).unwrap();
        heard += net.client(other).messages::<Chat>().count();
    }
    assert_eq!(heard, 120);
    assert_names(&errors[0], &["Chat", &player.to_string(), "backlog"]);
}

#[test]
fn each_mistake_names_its_cause() {
    let mut net = TestNet::new(lobby, link()).unwrap();
    let [(client, player), (gone, absent)] = connect(&mut net);
    net.disconnect(gone);
    net.run_ticks(30).unwrap();
    let text = |bytes| Chat("x".repeat(bytes));
    let manager = net.server_mut();
    assert!(matches!(
        manager.send_to(absent, chat(0)),
        Err(Error::NotInGame { .. })
    ));
    assert_names(
        manager.send_to(player, Shout(0)).unwrap_err(),
        &["Shout", ".server_message::<"],
    );
    assert_names(
        manager.send_to(player, text(280_000)).unwrap_err(),
        &["Chat", "split it"],
    );
    assert_names(
        manager.send_to_all(text(300_001)).unwrap_err(),
        &["Chat", "300000"],
    );
    assert_names(
        manager.send_to_server(chat(0)).unwrap_err(),
        &["dedicated server"],
    );
    let manager = net.client_mut(client);
    assert!(matches!(
        manager.send_to_all(chat(0)),
        Err(Error::NotServer)
    ));
    assert_names(
        manager.send_to_server(Shout(0)).unwrap_err(),
        &[".client_message::<"],
    );
    assert_names(
        manager.send_to_server(text(20_000)).unwrap_err(),
        &["message_bytes"],
    );
    assert_eq!(manager.messages::<Shout>().count(), 0);
    assert_names(net.run_ticks(1).unwrap_err(), &[".server_message::<"]);

    let other = lobby().server_message::<Shout>();
    let reason = refusal(net.connect_with(other, JoinRequest::default()));
    assert_names(reason, &["server message 2"]);
}

#[test]
fn reading_a_message_from_the_wrong_side_names_the_other_reader() {
    let mut net = TestNet::new(|| lobby().server_message::<Shout>(), link()).unwrap();
    let [(client, _)] = connect(&mut net);
    assert_eq!(net.client(client).client_messages::<Chat>().count(), 0);
    net.run_ticks(1).unwrap();
    assert_eq!(net.client(client).client_messages::<Shout>().count(), 0);
    assert_names(net.run_ticks(1).unwrap_err(), &["Shout", "with `messages`"]);

    let mut net = TestNet::new(|| lobby().client_message::<Shout>(), link()).unwrap();
    assert_eq!(net.server().messages::<Shout>().count(), 0);
    assert_names(
        net.run_ticks(1).unwrap_err(),
        &["Shout", "with `client_messages`"],
    );
}
