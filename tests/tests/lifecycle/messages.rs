//! Reliable messages from an owner to the server.

use prediction::Error;
use prediction::prelude::*;
use prediction::testing::Link;

use crate::game::*;

#[test]
fn messages_arrive_once_and_in_order_as_signals_on_the_server_alone() {
    let mut stage = Stage::new(|_, _| {});
    stage.set_link(
        0,
        Link::default()
            .loss(0.3)
            .reordering(0.3)
            .duplication(0.2)
            .seed(1),
    );
    let actor = stage.actor(0);
    for number in 0..300 {
        stage.client_mut(0).send(actor, Poke(number)).unwrap();
        stage.run(u32::from(number % 3 == 0));
    }
    stage.net.settle().unwrap();
    stage.finish();
    let expected: Vec<_> = (0..300).map(|it| format!("actor poked {it}")).collect();
    assert_eq!(take_log(stage.server()), expected);
    assert_eq!(take_log(stage.client(0)), NOTHING);
}

#[test]
fn only_the_owners_messages_arrive() {
    let mut stage = Stage::new(|_, _| {});
    let (actor, other) = (stage.actor(0), stage.join());
    assert!(matches!(
        stage.client_mut(other).send(actor, Poke(1)),
        Err(Error::NotOwner { .. })
    ));
    stage.client_mut(0).send(actor, Poke(2)).unwrap();
    stage.world(|world| world.set_owner(actor, None));
    stage.finish();
    assert_eq!(take_log(stage.server()), NOTHING);
}

#[test]
fn an_unregistered_message_is_an_error() {
    #[derive(Predicted)]
    struct Stranger;
    impl Signal for Stranger {}

    let mut stage = Stage::new(|_, _| {});
    let actor = stage.actor(0);
    let sent = stage.client_mut(0).send(actor, Stranger);
    assert!(matches!(
        sent,
        Err(Error::Unregistered {
            method: "message",
            ..
        })
    ));
}
