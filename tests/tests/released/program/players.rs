//! Joining, leaving and returning.

use std::sync::{Arc, Mutex};

use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction::{Error, Join, Leave, Ticket};

use super::support::{Outcome, Runner, join, ms, play_race, race, run_until, serve};

fn seat(world: &mut ServerWorld, join: &mut Join) {
    assert_eq!(join.account(), None);
    if join.payload() == b"troll" {
        join.reject("no trolls");
    } else if !join.is_returning() {
        world.spawn(Runner::default()).owner(join.player());
    }
}

fn keep_seat(_: &mut ServerWorld, leave: &mut Leave) {
    leave.keep_owned();
}

fn club() -> Game {
    Game::new("club").identity::<Runner>().on_join(seat).on_leave(keep_seat)
}

fn refusal(joined: Result<ClientId, Error>) -> DisconnectReason {
    match joined {
        Err(Error::Disconnected(reason)) => reason,
        other => panic!("not a refusal: {other:?}"),
    }
}

#[track_caller]
fn await_end(net: &mut TestNet, client: ClientId, reason: DisconnectReason) -> Outcome {
    run_until(net, |net| net.client(client).connection() == Connection::Disconnected(reason.clone()))
}

#[test]
fn a_ticket_brings_a_player_back_to_what_they_own() -> Outcome {
    let mut net = serve(club)?;
    let first = net.start_connecting(club(), JoinRequest::default().payload("Ada"))?;
    assert_eq!(net.client(first).connection(), Connection::Connecting);
    run_until(&mut net, |net| !matches!(net.client(first).connection(), Connection::Connecting | Connection::Loading))?;
    let player = net.client(first).local_player().unwrap();
    assert_eq!(player.number(), 1);
    assert_eq!(net.server_mut().with_world(|world| world.players())?, [player]);
    let stored: [u8; 16] = net.client(first).ticket().unwrap().to_bytes();
    net.disconnect(first);
    run_until(&mut net, |net| net.server().players().is_empty())?;

    let request = JoinRequest::default().returning(Ticket::from_bytes(stored));
    let second = net.connect_with(club(), request)?;
    assert_eq!(net.client(second).local_player(), Some(player));
    let owners: Vec<_> = net.server().ids::<Runner>().iter().map(|id| net.server().owner_of(*id)).collect();
    assert_eq!(owners, [Some(player)]);

    let request = JoinRequest::default().returning(net.client(second).ticket().unwrap());
    net.connect_with(club(), request)?;
    await_end(&mut net, second, DisconnectReason::Replaced)
}

#[test]
fn a_refused_client_learns_why() -> Outcome {
    let mut net = serve(|| club().max_players(1))?;
    let troll = net.connect_with(club(), JoinRequest::default().payload(b"troll".to_vec()));
    assert_eq!(refusal(troll), DisconnectReason::Rejected("no trolls".to_owned()));
    let other_game = net.connect_with(club().tick_rate(30), JoinRequest::default());
    assert!(matches!(refusal(other_game), DisconnectReason::Incompatible(text) if !text.is_empty()));
    assert!(matches!(net.server().stats().last_refusal, Some(DisconnectReason::Incompatible(_))));
    net.connect()?;
    assert_eq!(refusal(net.connect()), DisconnectReason::Full);
    Ok(())
}

#[test]
fn on_leave_hears_of_every_way_out() -> Outcome {
    let left = Arc::new(Mutex::new(Vec::new()));
    let log = left.clone();
    let mut net = serve(move || {
        let log = log.clone();
        race().timeout(ms(1000)).on_leave(move |_, leave| {
            log.lock().unwrap().push((leave.player(), leave.reason().clone()));
        })
    })?;
    let [leaver, kicked, silent, last] = [(); 4].map(|()| join(&mut net).unwrap());

    net.client_mut(leaver.0).disconnect();
    assert!(net.client(leaver.0).disappeared().any(|it| it.reason() == Reason::Disconnected));
    net.run_ticks(60)?;
    net.server_mut().with_world(|world| world.kick(kicked.1, "rude"))?;
    await_end(&mut net, kicked.0, DisconnectReason::Kicked("rude".to_owned()))?;
    net.set_clock_speed(silent.0, 0.0);
    net.run_ticks(180)?;
    assert_eq!((net.server().players(), net.server().ids::<Runner>().len()), (vec![last.1], 1));
    net.server_mut().disconnect();
    await_end(&mut net, last.0, DisconnectReason::ServerClosed)?;

    let expected = [
        (leaver.1, DisconnectReason::Left),
        (kicked.1, DisconnectReason::Kicked("rude".to_owned())),
        (silent.1, DisconnectReason::TimedOut),
        (last.1, DisconnectReason::ServerClosed),
    ];
    assert_eq!(*left.lock().unwrap(), expected);
    Ok(())
}

#[test]
fn a_host_is_a_player_too() -> Outcome {
    let mut net = TestNet::hosted(race, Link::default())?;
    let client = play_race(&mut net)?;
    let players = net.client(client).players();
    assert!(players.len() == 2 && players.contains(&net.server().local_player().unwrap()));
    assert_eq!(net.server().stats().rollbacks, 0);
    assert_eq!(serve(race)?.server().local_player(), None);
    Ok(())
}
