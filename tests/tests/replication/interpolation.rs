//! What is drawn between ticks.

use prediction_tests::support::modes;

use crate::game::*;

/// Its `x` is the tick.
#[predicted]
struct Hand {
    x: f64,
}

#[identity]
impl PredictedIdentity for Hand {
    fn simulate(&mut self, sim: &mut Sim) {
        self.x = sim.tick() as f64;
    }
}

fn hands() -> Game {
    modes::game("hands").identity::<Hand>().on_start(|world| {
        world.spawn(Hand { x: 0.0 });
        world.spawn(Hand { x: 0.0 });
    })
}

#[test]
fn predicted_identities_move_evenly_at_one_fractional_tick_at_any_frame_rate() {
    for rate in [20, 50, 60, 144, 1000] {
        let (mut net, client) = joined(hands, Link::default().jitter(ms(10)).loss(0.05));
        let mut last: Option<[f64; 2]> = None;
        for _ in 0..2 * rate {
            net.run_frame(Duration::from_secs(1) / rate).unwrap();
            let shown = [net.server(), net.client(client)].map(|manager| {
                let (tick, head) = (manager.view_tick(), manager.local_tick() as f64);
                assert!(tick <= head && head - tick <= 6.0);
                assert_eq!(
                    manager
                        .view::<Hand>()
                        .filter(|it| (it.x - tick).abs() < 1e-4)
                        .count(),
                    2
                );
                tick
            });
            for (now, before) in shown
                .into_iter()
                .zip(last.replace(shown).into_iter().flatten())
            {
                let speed = (now - before) * f64::from(rate) / 60.0;
                assert!(
                    (0.89..=1.11).contains(&speed),
                    "{rate} frames a second: speed {speed}"
                );
            }
        }
    }
}

#[test]
fn the_view_does_not_change_the_simulation() {
    let [coarse, fine] = [1, 7].map(|frames| {
        let mut net = TestNet::hosted(|| noisy_game(1), Link::default()).unwrap();
        net.server_mut().set_input(Controls::push(0.3));
        while net.server().local_tick() < 100 {
            net.run_frame(TICK / frames).unwrap();
            assert!(net.server().view::<Pawn>().all(|pawn| pawn.is_owner()));
        }
        net.server()
            .current::<Pawn>(own::<Pawn>(net.server()))
            .unwrap()
            .clone()
    });
    assert_eq!(coarse, fine);
}

#[test]
fn reset_interpolation_snaps_on_every_peer() {
    for reset in [true, false] {
        let (mut net, client) = joined(game, Link::default());
        let (pawn, policy) = (Pawn::default, PredictionPolicy::ServerRelay);
        let id = net
            .server_mut()
            .with_world(|world| world.spawn(pawn()).policy(policy).id())
            .unwrap();
        net.run_ticks(60).unwrap();
        edit(&mut net, id, |pawn: &mut Pawn| pawn.x = 100.0);
        if reset {
            net.server_mut()
                .with_world(|world| world.reset_interpolation_of(id))
                .unwrap();
        }
        let mut blended = [false; 2];
        for _ in 0..200 {
            net.run_frame(TICK / 8).unwrap();
            for (blended, peer) in blended.iter_mut().zip([net.server(), net.client(client)]) {
                *blended |= ![0.0, 100.0].contains(&peer.view_of::<Pawn>(id).unwrap().x);
            }
        }
        assert_eq!(blended, [!reset; 2]);
        assert_eq!(net.client(client).view_of::<Pawn>(id).unwrap().x, 100.0);
    }
}

/// Counts itself among the view's resources.
#[predicted]
struct Badge;

#[module(dynamic)]
impl PredictedModule for Badge {
    fn on_appeared(&self, view: &mut View) {
        *view.resource_mut::<usize>() += 1;
    }

    fn on_disposed(&self, view: &mut View) {
        *view.resource_mut::<usize>() -= 1;
    }
}

/// Gains or loses a badge in every tick of a short life.
#[predicted]
struct Mayfly(u8);

#[identity]
impl PredictedIdentity for Mayfly {
    const POLICY: PredictionPolicy = PredictionPolicy::ServerRelay;

    fn simulate(&mut self, sim: &mut Sim) {
        if !sim.dispose_module::<Badge>() {
            sim.add_module(Badge);
        }
        self.0 -= 1;
        if self.0 == 0 {
            sim.despawn(sim.id());
        }
    }
}

#[test]
fn the_modules_in_view_are_those_that_have_appeared() {
    let swarm = || {
        game()
            .view_resource(0_usize)
            .identity::<Mayfly>()
            .dynamic_module::<Badge>()
    };
    let (mut net, client) = joined(swarm, Link::default().jitter(ms(30)).loss(0.1).seed(8));
    let mut most = 0;
    for tick in 0..200 {
        spawn(&mut net, Mayfly(10 + tick % 7));
        net.run_ticks(1).unwrap();
        let client = net.client(client);
        let drawn = client.view_modules::<Badge>().count();
        assert_eq!(drawn, *client.view_resource::<usize>());
        most = most.max(drawn);
    }
    assert!(most > 3);
}
