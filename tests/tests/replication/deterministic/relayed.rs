//! A client predicts relayed identities too, and shows only what is confirmed of them.

use std::collections::BTreeSet;

use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;

#[test]
fn relayed_identities_come_and_go_as_on_the_server_and_no_sooner() {
    let mut net = TestNet::new(game, link(150, 0.05)).unwrap();
    let clients = [net.connect().unwrap(), net.connect().unwrap()];
    let pawn = pawn_of(&net, clients[0]);
    // Its sparks take its policy.
    net.server_mut()
        .with_world(|world| world.set_policy(pawn, PredictionPolicy::ServerRelay))
        .unwrap();
    net.run_ticks(60).unwrap();

    let mut logs = [Vec::new(), Vec::new()];
    for tick in 0..700 {
        let fire = tick < 600 && tick % 13 == 0;
        net.client_mut(clients[0])
            .set_input(Controls { steer: 0.0, fire });
        net.run_ticks(1).unwrap();
        let now = net.server().local_tick();
        for (log, peer) in logs.iter_mut().zip([net.server(), net.client(clients[0])]) {
            let changes = peer.appeared().chain(peer.disappeared());
            log.extend(changes.map(|it| (it.id(), it.reason(), now)));
        }
    }
    let [server, client] = logs;
    let fired: Vec<_> = server
        .iter()
        .filter(|(id, reason, _)| *reason == Reason::Spawned && is_fired(&server, *id))
        .map(|it| it.0)
        .collect();
    assert!(fired.len() > 30);
    for id in fired {
        let of = |log: &[_]| -> Vec<(IdentityId, Reason, u64)> {
            log.iter()
                .copied()
                .filter(|it: &(_, _, _)| it.0 == id)
                .collect()
        };
        let (truth, shown) = (of(&server), of(&client));
        assert_eq!(truth.len(), shown.len(), "{truth:?} {shown:?}");
        for (truth, shown) in truth.iter().zip(&shown) {
            assert!(
                truth.1 == shown.1 && truth.2 < shown.2,
                "{truth:?} {shown:?}"
            );
        }
    }
}

#[test]
fn leaving_tells_nothing_that_was_only_predicted_of_relayed_identities() {
    let (mut unborn, mut alive) = (0, 0);
    for ticks in 1..60 {
        let mut net = TestNet::new(game, link(150, 0.0)).unwrap();
        let client = net.connect().unwrap();
        let pawn = pawn_of(&net, client);
        net.server_mut()
            .with_world(|world| world.set_policy(pawn, PredictionPolicy::ServerRelay))
            .unwrap();
        net.run_ticks(60).unwrap();
        let (steer, fire) = (0.0, true);
        net.client_mut(client).set_input(Controls { steer, fire });
        let (mut predicted, mut confirmed) = (BTreeSet::new(), BTreeSet::new());
        for _ in 0..ticks {
            net.run_ticks(1).unwrap();
            let client = net.client(client);
            predicted.extend(client.ids::<Spark>());
            let is_confirmed = |id: &&IdentityId| client.verified::<Spark>(**id).is_ok();
            confirmed.extend(predicted.iter().filter(is_confirmed).copied());
        }
        let client = net.client_mut(client);
        let only_predicted_gone = |id: &&IdentityId| {
            client.verified::<Spark>(**id).is_ok() && client.current::<Spark>(**id).is_err()
        };
        let living: Vec<_> = confirmed.iter().filter(only_predicted_gone).collect();
        client.disconnect();
        for id in predicted.difference(&confirmed) {
            let mut changes = client.appeared().chain(client.disappeared());
            assert_eq!(changes.find(|it| it.id() == *id), None);
            unborn += 1;
        }
        for id in living {
            let left = client.disappeared().find(|it| it.id() == *id);
            assert_eq!(left.map(|it| it.reason()), Some(Reason::Disconnected));
            alive += 1;
        }
    }
    assert!(unborn > 0 && alive > 0, "{unborn} {alive}");
}

/// The server's own sparks, which have no parent, come at multiples of 97.
fn is_fired(log: &[(IdentityId, Reason, u64)], id: IdentityId) -> bool {
    let first = log.iter().find(|it| it.0 == id);
    first.is_some_and(|it| !it.2.is_multiple_of(97))
}

#[test]
fn a_late_joiner_is_shown_what_was_there() {
    let mut net = TestNet::new(|| with_noise(3), link(100, 0.0)).unwrap();
    net.run_ticks(30).unwrap();
    let client = net.connect().unwrap();
    let noise = net.client(client).appeared().filter(|it| it.is::<Noise>());
    let reasons: Vec<_> = noise.map(|it| it.reason()).collect();
    assert_eq!(reasons, [Reason::Shown; 3]);
}
