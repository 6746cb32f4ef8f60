//! Many clients that each see a part of the world, and so share the server's work.

use std::collections::BTreeMap;
use std::time::Duration;

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction_tests::support::heap::take_turn;

use crate::game::*;

fn street() -> Game {
    let game = game().visible_within::<Prop>(40.0, 45.0);
    game.on_start(|world| {
        for x in -150..150 {
            world.spawn(Prop::at(x as f32));
        }
    })
}

/// Moves some props steadily, and now and then replaces one or gives one away.
fn stir(world: &mut ServerWorld) {
    for mut prop in world.iter_mut::<Prop>().step_by(3) {
        let position = prop.transform.position() + Vec3::Y * 0.01;
        prop.transform.set_position(position);
    }
    let (mut random, ids, players) = (world.random(), world.ids::<Prop>(), world.players());
    let id = ids[random.range(0..ids.len() as u32) as usize];
    // Half of the time no identity comes, goes or changes owner, which takes another path.
    match (world.tick() / 40 % 2, random.range(0..4)) {
        (0, 0) => world.despawn(id),
        (0, 1) => _ = world.spawn(Prop::at(random.range(-150.0..150.0))),
        (0, 2) => world.set_owner(id, players[0]),
        _ => {}
    }
}

#[test]
fn each_of_many_clients_gets_the_servers_exact_states() {
    let _turn = take_turn();
    let mut net = TestNet::new(street, Link::default()).unwrap();
    let clients: Vec<_> = (0..12).map(|_| net.connect().unwrap()).collect();
    for (n, client) in (0..).zip(&clients) {
        let link = Link::default().rtt(Duration::from_millis(40 + 15 * n));
        net.set_link(*client, link.loss(0.05).seed(n)).unwrap();
    }
    let state = |prop: &Prop| (prop.transform.position(), prop.noise);
    let (mut truth, mut checked) = (BTreeMap::new(), 0);
    for tick in 0..240 {
        for (n, client) in (0..).zip(&clients) {
            let step = if (tick / 60 + n) % 2 == 0 { 1 } else { -1 };
            let controls = Controls {
                step,
                ..Controls::default()
            };
            net.client_mut(*client).set_input(controls);
        }
        net.server_mut().with_world(stir).unwrap();
        net.run_ticks(1).unwrap();
        let server = net.server();
        for id in server.ids::<Prop>() {
            let now = (state(server.current(id).unwrap()), server.local_tick());
            truth.insert((now.1, id), now.0);
        }
        for client in clients.iter().map(|it| net.client(*it)) {
            for id in client.ids::<Prop>() {
                let at = client.verified_tick_of(id).unwrap();
                if let Some(expected) = truth.get(&(at, id)) {
                    assert_eq!(state(client.verified(id).unwrap()), *expected, "tick {at}");
                    checked += 1;
                }
            }
            assert_eq!(client.stats().bad_packets, 0);
        }
    }
    assert!(checked > 200_000, "{checked}");
    net.settle().unwrap();
    net.assert_converged();
}
