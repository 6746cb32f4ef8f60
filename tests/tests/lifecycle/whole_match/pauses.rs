//! Stopping the match, and going on.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::ClientId;
use prediction::testing::TestNet;
use prediction_physics::prelude::*;
use prediction_tests::support::net::*;

use super::game::*;

fn peers<'a>(
    net: &'a TestNet,
    clients: &'a [ClientId],
) -> impl Iterator<Item = &'a PredictionManager> {
    clients
        .iter()
        .map(|it| net.client(*it))
        .chain([net.server()])
}

/// Every peer must follow within half a second.
fn set_paused(net: &mut TestNet, clients: &[ClientId], paused: bool) {
    server(net, |world| {
        if paused {
            world.pause()
        } else {
            world.resume()
        }
    });
    within(net, 30, |net| {
        peers(net, clients).all(|it| it.is_paused() == paused)
    });
}

fn drawn_x(peer: &PredictionManager, id: IdentityId) -> f32 {
    peer.view_of::<Runner>(id).unwrap().transform.position().x
}

#[test]
fn all_peers_stand_still_on_one_state_and_none_goes_back() {
    let variants: [fn() -> Game; 4] = [
        game,
        || game().send_rate(20),
        || game().refresh_rate_for::<Runner>(2),
        || game().input_delay(4),
    ];
    for (seed, game) in (0..).zip(variants) {
        let mut net = TestNet::hosted(game, bad_link(seed)).unwrap();
        let clients = connect::<2>(&mut net).map(|it| it.0);
        net.set_link(clients[1], bad_link(seed).rtt(ms(250)))
            .unwrap();
        let ids = POLICIES.map(|it| {
            server(&mut net, |world| {
                world.spawn(runner(0.0, 6.0)).policy(it).id()
            })
        });
        net.run_ticks(240).unwrap();
        let mut newest = [(0, 0.0); 3];
        for tick in 0..300 {
            match tick {
                0 => server(&mut net, |world| world.pause()),
                120 => server(&mut net, |world| world.resume()),
                _ => {}
            }
            net.run_ticks(1).unwrap();
            for (peer, newest) in peers(&net, &clients).zip(&mut newest) {
                let now = (peer.local_tick(), drawn_x(peer, ids[0]));
                assert!(
                    now.0 >= newest.0 && now.1 >= newest.1,
                    "{now:?} after {newest:?}"
                );
                *newest = now;
                assert!(
                    !(29..120).contains(&tick) || peer.is_paused(),
                    "{seed}: {tick}"
                );
                assert!(tick < 149 || !peer.is_paused(), "{seed}: {tick}");
                if tick == 119 {
                    let server = net.server();
                    assert_eq!(peer.local_tick(), server.local_tick());
                    assert_eq!(peer.verified_server_tick(), server.local_tick());
                    assert_eq!(peer.view_tick(), server.local_tick() as f64);
                    let truth = drawn_x(server, ids[0]);
                    assert!(
                        ids.iter()
                            .all(|id| (drawn_x(peer, *id) - truth).abs() < 0.01)
                    );
                }
            }
        }
        // No tick was left out or run twice.
        let (server, first) = (net.server(), ids[0]);
        let runner = server.current::<Runner>(first).unwrap();
        assert_eq!(runner.last_tick, server.local_tick());
        assert!((410..430).contains(&runner.ticks), "{}", runner.ticks);
        converges(&mut net);
        assert!(peers(&net, &clients).all(|it| it.stats().desyncs == 0));
    }
}

#[test]
fn a_client_that_hears_in_time_replays_nothing() {
    let (mut net, client) = joined(game, link());
    spawn(&mut net, runner(0.0, 6.0));
    net.run_ticks(60).unwrap();
    let before = net.client(client).stats().rollbacks;
    for paused in [true, false, true, false] {
        set_paused(&mut net, &[client], paused);
        net.run_ticks(20).unwrap();
    }
    assert_eq!(net.client(client).stats().rollbacks, before);
}

#[test]
fn a_client_that_hears_late_is_corrected_smoothly() {
    for game in [game, || game().refresh_rate_for::<Runner>(1)] {
        let (mut net, client) = joined(game, link());
        let id = spawn(&mut net, runner(0.0, 3.0));
        net.run_ticks(60).unwrap();
        net.set_link(client, link().loss_down(1.0)).unwrap();
        server(&mut net, |world| world.pause());
        net.run_ticks(25).unwrap();
        assert!(net.client(client).local_tick() > net.server().local_tick() + 8);
        net.set_link(client, link()).unwrap();
        for _ in 0..120 {
            let before = drawn_x(net.client(client), id);
            net.run_ticks(1).unwrap();
            let step = drawn_x(net.client(client), id) - before;
            assert!(step.abs() < 0.2, "it jumps by {step}");
        }
        assert_eq!(net.client(client).local_tick(), net.server().local_tick());
        assert!((drawn_x(net.client(client), id) - drawn_x(net.server(), id)).abs() < 0.01);
    }
}

#[test]
fn it_outlasts_the_timeout_while_players_come_and_go_and_the_server_edits() {
    let game = || game().timeout(ms(1000));
    let mut net = TestNet::new(game, bad_link(4)).unwrap();
    let [(stays, _), (returns, _)] = connect(&mut net);
    let id = spawn(&mut net, runner(0.0, 6.0));
    set_paused(&mut net, &[stays, returns], true);
    let tick = net.server().local_tick();
    net.run_ticks(600).unwrap();
    let clients = [
        stays,
        reconnect(&mut net, returns, game()),
        net.connect().unwrap(),
    ];
    edit(&mut net, id, |it: &mut Runner| it.jumps = 77);
    assert_eq!(server(&mut net, |world| world.tick()), tick + 1);
    server(&mut net, |world| world.emit(Shout(5)));
    assert_eq!(net.server().delivered_tick(), Some(tick));
    net.client_mut(stays)
        .send_to_server(Chat("ready".into()))
        .unwrap();
    within(&mut net, 60, |net| {
        net.server().client_messages::<Chat>().count() == 1
    });
    net.run_ticks(60).unwrap();
    assert_eq!(net.server().delivered_tick(), Some(tick + 1));
    for peer in peers(&net, &clients) {
        assert!(peer.is_paused());
        assert_eq!((peer.local_tick(), peer.players().len()), (tick, 3));
        assert_eq!(
            (
                peer.view_of::<Runner>(id).unwrap().jumps,
                peer.view::<Runner>().count()
            ),
            (77, 4)
        );
    }
    net.assert_converged();
    set_paused(&mut net, &clients, false);
    converges(&mut net);
    assert!(peers(&net, &clients).all(|it| it.stats().desyncs == 0));
}

#[test]
fn no_press_of_a_pause_fires_and_the_next_one_does() {
    for (seed, delay) in [(5, 0), (6, 0), (7, 6)] {
        let mut net = TestNet::hosted(move || game().input_delay(delay), bad_link(seed)).unwrap();
        let [(client, _)] = connect(&mut net);
        set_paused(&mut net, &[client], true);
        for tick in 0..120 {
            if tick == 60 {
                server(&mut net, |world| world.resume());
            }
            let jump = net.client(client).is_paused();
            net.client_mut(client).set_input(Controls { jump });
            let jump = net.server().is_paused();
            net.server_mut().set_input(Controls { jump });
            net.run_ticks(1).unwrap();
        }
        let jumps = |net: &TestNet| {
            net.server()
                .view::<Runner>()
                .map(|it| it.jumps)
                .collect::<Vec<_>>()
        };
        assert_eq!(jumps(&net), [0, 0]);
        net.client_mut(client).set_input(Controls { jump: true });
        net.server_mut().set_input(Controls { jump: true });
        net.run_ticks(60).unwrap();
        assert_eq!(jumps(&net), [1, 1]);
    }
}

#[test]
fn a_match_may_start_paused_and_change_its_mind_in_every_tick() {
    let game = || game().on_start(|world| world.pause());
    let mut net = TestNet::new(game, bad_link(8)).unwrap();
    let [(client, _)] = connect(&mut net);
    assert!(peers(&net, &[client]).all(|it| it.is_paused() && it.local_tick() == 0));
    for tick in 0..3000 {
        server(&mut net, |world| {
            if tick % 2 == 0 {
                world.pause()
            } else {
                world.resume()
            }
        });
        net.run_ticks(1).unwrap();
    }
    converges(&mut net);
    let runner = net.server().view::<Runner>().next().unwrap();
    assert!(!net.server().is_paused());
    assert_eq!(u64::from(runner.ticks), net.server().local_tick());
    assert_eq!(net.client(client).stats().desyncs, 0);
}

#[predicted]
struct Stone {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
    #[module]
    hittable: ColliderRollback,
    /// How far back its owner looks, in ticks.
    view_delay: f32,
}

#[identity]
impl PredictedIdentity for Stone {
    fn server_simulate(&mut self, sim: &mut ServerSim) {
        self.view_delay = (sim.tick() as f64 - sim.lag_compensation_tick().predicted()) as f32;
    }
}

#[test]
fn physics_goes_on_as_if_there_had_been_none() {
    let fall = |pauses: bool| {
        let game = || game().plugin(Physics3d::default()).identity::<Stone>();
        let mut net = TestNet::new(game, link()).unwrap();
        let [(client, player)] = connect(&mut net);
        let stone = Stone {
            body: PredictedRigidbody::dynamic().with_velocity(Vec3::X),
            collider: PredictedCollider::ball(0.5),
            hittable: ColliderRollback::new(),
            view_delay: 0.0,
        };
        let id = server(&mut net, |world| world.spawn(stone).owner(player).id());
        let end = net.server().local_tick() + 100;
        if pauses {
            set_paused(&mut net, &[client], true);
            net.run_ticks(200).unwrap();
            set_paused(&mut net, &[client], false);
        }
        within(&mut net, 100, |net| net.server().local_tick() == end);
        let seen = net.server().lag_compensation_tick_of(player, end).unwrap();
        assert!(
            (0.0..3.0).contains(&(end as f64 - seen.predicted())),
            "{seen:?}"
        );
        assert_eq!(net.client(client).stats().desyncs, 0);
        let stone = net.server().current::<Stone>(id).unwrap();
        assert!((0.0..3.0).contains(&stone.view_delay));
        stone.body.position()
    };
    assert_eq!(fall(true), fall(false));
}
