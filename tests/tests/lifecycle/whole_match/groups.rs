//! Who is in a group, and what is sent to one.

use prediction::testing::TestNet;
use prediction_tests::support::net::*;

use super::game::*;

#[test]
fn events_and_messages_reach_the_members_of_the_moment() {
    let mut net = TestNet::hosted(game, bad_link(1)).unwrap();
    let [(first, one), (second, two)] = connect(&mut net);
    let host = net.server().local_player().unwrap();
    let mut heard = [(); 3].map(|()| (Vec::new(), Vec::new()));
    for (round, joins, leaves) in [(0, one, two), (1, host, two), (2, two, one)] {
        server(&mut net, |world| {
            world.add_to_group(joins, RED);
            world.remove_from_group(leaves, RED);
            world.add_to_group(leaves, BLUE);
            world.emit_to_group(RED, Shout(round));
        });
        net.server_mut()
            .send_to_group(RED, Chat(round.to_string()))
            .unwrap();
        for _ in 0..60 {
            net.run_ticks(1).unwrap();
            let peers = [net.client(first), net.client(second), net.server()];
            for ((events, messages), peer) in heard.iter_mut().zip(peers) {
                events.extend(peer.verified_events::<Shout>().map(|it| it.0));
                messages.extend(
                    peer.messages::<Chat>()
                        .map(|it| it.0.parse::<u32>().unwrap()),
                );
            }
        }
    }
    assert_eq!(
        heard,
        [vec![0, 1], vec![2], vec![1, 2]].map(|it| (it.clone(), it))
    );
    assert_eq!(
        server(&mut net, |world| world.group_members(RED)),
        [host, two]
    );
    assert_eq!(net.client(second).groups_of(two), [RED, BLUE]);
    assert_eq!(net.client(second).groups_of(one), []);
}

#[test]
fn only_a_member_predicts_a_groups_event() {
    let mut net = TestNet::new(game, link()).unwrap();
    let [(member, player), (outsider, _)] = connect(&mut net);
    server(&mut net, |world| world.add_to_group(player, RED));
    net.run_ticks(20).unwrap();
    for (client, expected) in [(member, 1), (outsider, 0)] {
        net.client_mut(client).set_input(Controls { jump: true });
        let mut shown = 0;
        for tick in 0..60 {
            net.run_ticks(1).unwrap();
            shown += net.client(client).events::<Shout>().count();
            assert!(tick < 2 || shown == expected, "{shown} after {tick} ticks");
            assert_eq!(net.client(client).cancelled_events::<Shout>().count(), 0);
        }
    }
}

#[test]
fn a_player_returns_to_their_groups_and_a_rejected_one_joins_none() {
    let game = || {
        let add = lobby().on_join(|world, join| {
            if !join.is_returning() {
                world.add_to_group(join.player(), RED);
            }
        });
        add.on_join(|_, join| {
            if join.player().number() == 2 {
                join.reject("no");
            }
        })
    };
    let mut net = TestNet::new(game, link()).unwrap();
    let [(client, player)] = connect(&mut net);
    refusal(net.connect());
    let client = reconnect(&mut net, client, game());
    assert_eq!(net.client(client).groups_of(player), [RED]);
    assert_eq!(server(&mut net, |world| world.group_members(RED)), [player]);
    net.disconnect(client);
    net.run_ticks(30).unwrap();
    assert_eq!(server(&mut net, |world| world.group_members(RED)), []);
}

#[test]
fn a_player_is_in_at_most_1024() {
    let mut net = TestNet::new(lobby, link()).unwrap();
    let [(client, player)] = connect(&mut net);
    let groups = (0..1025).map(prediction::PlayerGroup::new);
    let added = net
        .server_mut()
        .with_world(|world| groups.for_each(|it| world.add_to_group(player, it)));
    assert_names(added.unwrap_err(), &["player 1", "1024 groups"]);
    net.run_ticks(30).unwrap();
    assert_eq!(net.client(client).groups_of(player).len(), 1024);
}
