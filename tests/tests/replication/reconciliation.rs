//! A client replays when its prediction was wrong, and only then.

use crate::game::*;

#[test]
fn a_lone_client_on_a_clean_link_never_replays() {
    for (rtt, frames_per_second) in [0, 100, 400]
        .into_iter()
        .flat_map(|rtt| [30, 60, 144].map(|it| (rtt, it)))
    {
        let mut net = TestNet::new(|| noisy_game(3).seed(5), Link::default().rtt(ms(rtt))).unwrap();
        let frame = Duration::from_secs(1) / frames_per_second;
        let client = net
            .start_connecting(noisy_game(3), JoinRequest::default())
            .unwrap();
        let mut random = Random::from_seed(rtt);
        for _ in 0..10 * frames_per_second {
            net.client_mut(client)
                .set_input(Controls::random(&mut random));
            net.run_frame(frame).unwrap();
        }
        let stats = net.client(client).stats();
        assert!(stats.verified_ticks > 500 && server_pawn(&net, client).hits > 0);
        assert_eq!(
            stats.rollbacks, 0,
            "{rtt} ms, {frames_per_second} a second: {stats:?}"
        );
    }
}

#[test]
fn each_kind_of_misprediction_costs_one_replay() {
    type ServerChange = fn(&mut ServerWorld, [IdentityId; 2], PlayerId);
    let surprises: [(&str, ServerChange); 7] = [
        ("state", |world, [rock, _], _| {
            world.get_mut::<Rock>(rock).unwrap().0 = 9
        }),
        ("spawn", |world, _, _| _ = world.spawn(Rock(2))),
        ("despawn", |world, [rock, _], _| world.despawn(rock)),
        ("visibility", |world, [rock, _], player| {
            world.hide_from(rock, player)
        }),
        ("owner", |world, [rock, _], player| {
            world.set_owner(rock, player)
        }),
        ("parent", |world, [rock, other], _| {
            world.set_parent(rock, other)
        }),
        ("policy", |world, [rock, _], _| {
            world.set_policy(rock, PredictionPolicy::ServerRelay)
        }),
    ];
    for (name, surprise) in surprises {
        let (mut net, client) = joined(game, Link::default());
        let rocks = [0, 1].map(|it| spawn(&mut net, Rock(it)));
        net.run_ticks(30).unwrap();
        let (player, before) = (
            net.client(client).local_player().unwrap(),
            net.client(client).stats(),
        );
        net.server_mut()
            .with_world(|world| surprise(world, rocks, player))
            .unwrap();
        converges(&mut net);
        assert_eq!(
            net.client(client).stats().rollbacks,
            before.rollbacks + 1,
            "{name}"
        );
    }
}

#[test]
fn a_remote_input_costs_one_replay_when_it_changes_and_none_while_it_is_held() {
    let (mut net, observer) = joined(game, Link::default());
    let mover = net.connect().unwrap();
    net.run_ticks(60).unwrap();
    let before = net.client(observer).stats().rollbacks;
    net.client_mut(mover).set_input(Controls::push(1.0));
    net.run_ticks(120).unwrap();
    net.assert_converged();
    let stats = net.client(observer).stats();
    assert_eq!(stats.rollbacks, before + 1);
    assert_eq!(
        stats.last_misprediction.unwrap().identity,
        own::<Pawn>(net.client(mover))
    );
}

#[test]
fn an_update_replays_at_most_once_however_many_server_frames_it_reads() {
    let (mut net, first) = joined(game, Link::default().burst(ms(100)));
    let clients = [first, net.connect().unwrap()];
    let mut random = Random::from_seed(1);
    for _ in 0..300 {
        let before = net.client(first).stats().rollbacks;
        play(&mut net, &clients, &mut random);
        assert!(net.client(first).stats().rollbacks <= before + 1);
    }
    assert!(net.client(first).stats().rollbacks >= 45);
}
