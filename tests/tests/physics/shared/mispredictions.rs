//! Ways in which prediction goes wrong around physics.

use std::collections::BTreeMap;
use std::time::Duration;

use prediction::prelude::*;
use prediction::testing::{SyncTest, TestNet};

use super::game::*;
use super::sleep::assert_stands_asleep;

#[test]
fn a_joiner_at_tick_ten_thousand_first_sees_a_sleeper_where_it_is() {
    let mut net = net();
    spawn(&mut net, floor());
    let Prop {
        body: state,
        collider,
        ..
    } = cube(2.0, 2.0);
    let id = spawn(&mut net, prop(state.with_rotation(degrees(80.0)), collider));
    net.run_ticks(10_000).unwrap();
    let truth = body(net.server(), id).transform().pose();
    let client = net.start_connecting(game(), Default::default()).unwrap();
    let mut frames = 0;
    for _ in 0..120 {
        net.run_ticks(1).unwrap();
        if let Ok(seen) = net.client(client).view_of::<Prop>(id) {
            assert_eq!(seen.body.transform().position(), truth.position);
            assert!(
                seen.body
                    .transform()
                    .rotation()
                    .abs_diff_eq(truth.rotation, 1e-6)
            );
            assert!(seen.body.is_sleeping());
            frames += 1;
        }
    }
    assert!(frames > 60);
}

#[test]
fn the_victim_of_a_denied_kill_is_back_with_its_collider() {
    let mut net = net();
    let client = net.connect().unwrap();
    let player = net.client(client).local_player();
    spawn(&mut net, floor());
    let stack = stack(&mut net, 0.0, 2, FloatAccuracy::Full);
    let killer = server(&mut net, |world| {
        world.spawn(ball(-3.0, 0.5)).owner(player).id()
    });
    net.run_ticks(120).unwrap();
    edit(&mut net, killer, |it: &mut Ball| it.stunned = true);
    net.client_mut(client).set_input(Controls {
        kill: Some(stack[0]),
        ..Default::default()
    });
    net.run_ticks(2).unwrap();
    assert!(net.client(client).current::<Prop>(stack[0]).is_err());
    assert!(!body(net.client(client), stack[1]).is_sleeping());
    net.run_ticks(20).unwrap();
    assert_stands_asleep(net.client(client), 0.0, &stack);
    net.assert_converged();

    edit(&mut net, killer, |it: &mut Ball| {
        it.stunned = false;
        it.body.set_position(v(-1.2, 0.5));
    });
    net.run_ticks(20).unwrap();
    net.client_mut(client).set_input(Controls {
        kick: v(9.0, 0.0),
        ..Default::default()
    });
    net.run_ticks(4).unwrap();
    assert_eq!(body(net.server(), stack[0]).velocity(), Vector::ZERO);
    assert!(body(net.client(client), stack[0]).velocity().x > 1.0);
}

#[test]
fn shots_keep_their_ids_and_paths_through_replays_and_denied_ones_vanish_once() {
    let mut net = net();
    spawn(&mut net, floor());
    spawn(&mut net, Noise(0));
    let clients = [(); 2].map(|()| net.connect().unwrap());
    let guns = [0, 1].map(|index| {
        let player = net.client(clients[index]).local_player();
        server(&mut net, |world| {
            world
                .spawn(ball(index as f32 * 5.0, 0.5))
                .owner(player)
                .id()
        })
    });
    net.run_ticks(90).unwrap();
    let mut heights = [(); 2].map(|()| BTreeMap::new());
    let mut vanished = [0; 2];
    for round in 1..=10 {
        let stun =
            |net: &mut TestNet, on| guns.map(|id| edit(net, id, |it: &mut Ball| it.stunned = on));
        stun(&mut net, round % 5 == 0);
        for client in clients {
            net.client_mut(client).set_input(Controls {
                fire: true,
                ..Default::default()
            });
        }
        for tick in 0..40 {
            match tick {
                4 => drop(spawn(&mut net, ball(10.0 + 2.0 * round as f32, 0.5))),
                20 => drop(stun(&mut net, false)),
                _ => {}
            }
            net.run_ticks(1).unwrap();
            for (index, client) in clients.map(|it| net.client(it)).into_iter().enumerate() {
                vanished[index] += client.disappeared().count();
                let own = |id: &IdentityId| client.owner_of(*id) == client.local_player();
                for id in client.ids::<Prop>().into_iter().filter(own) {
                    // A shot rises 0.2 m a tick, so this stays the same.
                    let start = body(client, id).position().y - 0.2 * client.local_tick() as f32;
                    assert!((*heights[index].entry(id).or_insert(start) - start).abs() < 0.01);
                }
            }
        }
    }
    assert_eq!(net.server().ids::<Prop>().len(), 16);
    assert_eq!((heights.map(|it| it.len()), vanished), ([10; 2], [2; 2]));
    assert_eq!(
        net.client(clients[0]).ids::<Prop>(),
        net.server().ids::<Prop>()
    );
}

#[test]
fn a_trigger_that_is_replayed_twenty_times_counts_once_or_is_cancelled_once() {
    for denied in [false, true] {
        let mut net = TestNet::new(game, link().rtt(Duration::from_millis(400))).unwrap();
        let client = net.connect().unwrap();
        let player = net.client(client).local_player();
        spawn(&mut net, Noise(0));
        spawn(
            &mut net,
            wall(2.0, 0.0, PredictedCollider::cuboid(half(1.4, 1.0)).sensor()),
        );
        let mut runner = ball(0.0, 0.0);
        runner.body = runner.body.with_gravity_scale(0.0).with_linear_damping(3.0);
        let id = server(&mut net, |world| world.spawn(runner).owner(player).id());
        net.run_ticks(120).unwrap();
        edit(&mut net, id, |it: &mut Ball| it.stunned = denied);
        net.client_mut(client).set_input(Controls {
            kick: v(6.0, 0.0),
            ..Default::default()
        });
        let mut counts = [0; 3];
        for _ in 0..120 {
            net.run_ticks(1).unwrap();
            let client = net.client(client);
            counts[0] += client.events::<Entered>().count();
            counts[1] += client.verified_events::<Entered>().count();
            counts[2] += client.cancelled_events::<Entered>().count();
            assert!(tally(client, id).triggers.0 <= 1);
        }
        assert!(net.client(client).lead() >= 20);
        assert_eq!(counts, if denied { [1, 0, 1] } else { [1, 1, 0] });
        assert_eq!(
            tally(net.client(client), id).triggers,
            (u32::from(!denied), 0)
        );
    }
}

#[test]
fn a_stack_that_was_hit_by_mistake_is_back_in_place_and_asleep() {
    for accuracy in [FloatAccuracy::Full, FloatAccuracy::Medium] {
        let mut net = net();
        let client = net.connect().unwrap();
        let player = net.client(client).local_player();
        spawn(&mut net, floor());
        let stack = stack(&mut net, 0.0, 6, accuracy);
        let id = server(&mut net, |world| {
            world.spawn(ball(-1.1, 0.5)).owner(player).id()
        });
        net.run_ticks(300).unwrap();
        edit(&mut net, id, |it: &mut Ball| it.stunned = true);
        net.client_mut(client).set_input(Controls {
            kick: v(40.0, 0.0),
            ..Default::default()
        });
        net.run_ticks(3).unwrap();
        assert!(body(net.client(client), stack[0]).position().x > 0.05);
        net.run_ticks(5).unwrap();
        let replays = net.client(client).stats().rollbacks;
        for _ in 0..60 {
            for id in &stack {
                assert_near(
                    body(net.client(client), *id).position(),
                    body(net.server(), *id).position(),
                    0.002,
                );
            }
            assert_stands_asleep(net.client(client), 0.0, &stack);
            net.run_ticks(1).unwrap();
        }
        assert_eq!(net.client(client).stats().rollbacks, replays);
    }
}

#[test]
fn a_busy_scene_replays_bit_for_bit() {
    let scene = || {
        game()
            .on_start(|world| {
                world.spawn(floor());
                world.spawn(zone(1.0, 1.0, PredictedCollider::ball(1.0).sensor()));
                for index in 0..12 {
                    world.spawn(cube((index % 3) as f32 * 1.2, 0.5 + (index / 3) as f32));
                }
                let mut pusher = prop(
                    PredictedRigidbody::kinematic().at(v(6.0, 0.6)),
                    cube(0.0, 0.0).collider,
                );
                pusher.drive = v(-1.0, 0.0);
                world.spawn(pusher);
            })
            .on_join(|world, join| {
                let x = -2.0 - 2.0 * world.ids::<Ball>().len() as f32;
                world.spawn(ball(x, 0.5)).owner(join.player());
            })
    };
    let test = SyncTest::new(scene)
        .players(2)
        .rollback_depth(4)
        .inputs(|tick, _, _| Controls {
            force: v(if tick % 120 < 80 { 20.0 } else { -20.0 }, 0.0),
            fire: tick % 50 == 0,
            ..Default::default()
        });
    test.run_ticks(300).unwrap();
}
