//! Hiding identities from players.

use crate::game::*;

#[test]
fn hiding_and_showing_100_times_under_loss_leaves_one_right_copy() {
    for policy in [
        PredictionPolicy::FullPrediction,
        PredictionPolicy::ServerRelay,
    ] {
        let (mut net, client) = joined(game, Link::default().loss(0.2).jitter(ms(20)).seed(20));
        let player = net.client(client).local_player().unwrap();
        let spawn = |world: &mut ServerWorld| world.spawn(Noise::default()).policy(policy).id();
        let id = net.server_mut().with_world(spawn).unwrap();
        let (mut random, mut copies, mut appearances) = (Random::from_seed(20), 0, 0);
        for turn in 0..=200 {
            let toggle = |world: &mut ServerWorld| match turn % 2 {
                0 => world.show_to(id, player),
                _ => world.hide_from(id, player),
            };
            net.server_mut().with_world(toggle).unwrap();
            for _ in 0..if turn == 200 {
                60
            } else {
                random.range(1..20_u32)
            } {
                net.run_ticks(1).unwrap();
                let client = net.client(client);
                let appeared = client.appeared().filter(|it| it.id() == id).count();
                appearances += appeared;
                copies =
                    copies + appeared - client.disappeared().filter(|it| it.id() == id).count();
                assert!(copies <= 1 && client.view::<Noise>().count() == copies);
            }
        }
        assert!(copies == 1 && appearances > 70, "{appearances}");
        converges(&mut net);
        let at = net.client(client).current::<Noise>(id).unwrap().at;
        assert_eq!(
            at > net.server().local_tick(),
            policy == PredictionPolicy::FullPrediction
        );
    }
}

#[test]
fn a_hidden_identity_costs_no_bytes_and_an_owner_still_sees_its_own() {
    let bytes = [0, 50].map(|hidden| {
        let secretive = move || {
            noisy_game(hidden).on_join(|world, join| {
                for id in world.ids::<Noise>().into_iter().chain(world.ids::<Pawn>()) {
                    world.hide_from(id, join.player());
                }
            })
        };
        let (net, client) = joined(secretive, Link::default());
        assert!(net.client(client).ids::<Noise>().is_empty());
        assert_eq!(net.client(client).ids::<Pawn>().len(), 1);
        net.traffic(client).down_bytes
    });
    assert_eq!(bytes[0], bytes[1]);
}

#[test]
fn what_was_hidden_stays_hidden_from_a_returning_player() {
    let (mut net, old) = joined(keeping_game, Link::default());
    let (rock, player) = (
        spawn(&mut net, Rock(1)),
        net.client(old).local_player().unwrap(),
    );
    net.server_mut()
        .with_world(|world| world.hide_from(rock, player))
        .unwrap();
    let request = JoinRequest::default().returning(net.client(old).ticket().unwrap());
    net.disconnect(old);
    net.run_ticks(60).unwrap();
    let new = net.connect_with(keeping_game(), request).unwrap();
    assert!(net.client(new).ids::<Rock>().is_empty());
}
