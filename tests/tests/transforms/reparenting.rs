//! Gaining, changing or losing a parent makes nothing pop, on any screen.

use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::testing::Link;
use prediction::{Pose, Replay, Smoothing};
use prediction_tests::support::net::ms;
use prediction_tests::support::screens::{FRAME, POLICIES, Screens, drawn, speed_range};

use crate::cargo::{self, Cargo, Order, about_y, along_x};
use PredictionPolicy::*;

/// An item with a policy or none, and two carriers that the owner owns.
fn spawn_three(
    screens: &mut Screens,
    (own, carriers): (Option<PredictionPolicy>, PredictionPolicy),
    speed: f32,
) -> [IdentityId; 3] {
    let owner = screens.owner;
    let ids = screens.edit(|world| {
        let item = world.spawn(Cargo::new(Vec3::X * 20.0, speed)).id();
        world.set_policy(item, own);
        let [first, second] = [19.0, 22.0].map(|x| {
            let carrier = world.spawn(Cargo::new(Vec3::X * x, speed));
            carrier.owner(owner).policy(carriers).id()
        });
        [item, first, second]
    });
    screens.run(30);
    ids
}

fn policy_pairs() -> impl Iterator<Item = (Option<PredictionPolicy>, PredictionPolicy)> {
    let own = [
        None,
        Some(FullPrediction),
        Some(ServerRelay),
        Some(SoftCorrection),
    ];
    let carriers = [
        FullPrediction,
        PredictedIfOwned,
        PredictedIfOwnedWithSoftFallback,
    ];
    own.into_iter()
        .flat_map(move |own| carriers.map(|it| (own, it)))
}

#[test]
fn the_move_into_a_hand_and_out_of_it_fades_no_faster_than_the_rate() {
    let shift = Pose::new(Vec3::Y, Quat::from_rotation_y(0.5));
    let share = 1.0 - (-4.0 * FRAME.as_secs_f32()).exp();
    let smoothing = Smoothing::default()
        .position_rate(4.0..=4.0)
        .rotation_rate(4.0..=4.0);
    for (pair, foreseen) in policy_pairs().flat_map(|it| [(it, false), (it, true)]) {
        let game = move || cargo::game().smoothing(smoothing).replay(Replay::Always);
        let mut screens = Screens::new(game, Link::default().rtt(ms(100)));
        let [item, first, second] = spawn_three(&mut screens, pair, 0.0);
        for parent in [Some(first), Some(second), None] {
            let goal = drawn(screens.net.server(), item) * shift;
            Order::Hand(parent, shift).give(&mut screens, item, foreseen);
            for (screen, film) in screens.film(150, |it| drawn(it, item)).iter().enumerate() {
                let case = format!("{pair:?}, foreseen {foreseen}, {parent:?}, screen {screen}");
                let left =
                    |it: Pose| [it.position.distance(goal.position), about_y(it, goal).abs()];
                for pair in film.windows(2) {
                    let step = [
                        pair[0].position.distance(pair[1].position),
                        about_y(pair[0], pair[1]).abs(),
                    ];
                    let fades = (0..2).all(|it| step[it] <= left(pair[0])[it] * share + 2e-3);
                    assert!(
                        fades,
                        "{case}: a step of {step:?} with {:?} left",
                        left(pair[0])
                    );
                }
                assert!(left(film[150]).iter().all(|it| *it < 0.2), "{case}");
            }
            screens.run(120);
        }
        screens.net.assert_converged();
    }
}

#[test]
fn steady_motion_goes_on_through_every_change_of_parent() {
    for (pair, foreseen) in policy_pairs().flat_map(|it| [(it, false), (it, true)]) {
        let mut screens = cargo::screens(150);
        let [item, first, second] = spawn_three(&mut screens, pair, 10.0);
        for parent in [Some(first), Some(second), None] {
            Order::Hand(parent, Pose::IDENTITY).give(&mut screens, item, foreseen);
            for (screen, film) in screens.film(150, |it| drawn(it, item)).iter().enumerate() {
                let [least, most] = speed_range(film, along_x);
                // A client that foresees the order places the item by a relayed carrier's old pose.
                let slack = match (screen, foreseen) {
                    (0, _) => 0.05,
                    (_, false) => 6.5,
                    (_, true) => 10.0,
                };
                assert!(
                    least > 10.0 - slack && most < 10.0 + slack,
                    "{pair:?}, foreseen {foreseen}, {parent:?}, screen {screen}: {least} to {most} m/s"
                );
            }
            screens.run(60);
        }
    }
}

#[test]
fn a_reset_or_no_smoothing_shows_the_move_at_once() {
    for (resets, smoothing) in [(true, Smoothing::default()), (false, Smoothing::off())] {
        let game = move || cargo::game().smoothing(smoothing);
        let mut screens = Screens::new(game, Link::default().rtt(ms(100)));
        let [item, hand, _] = spawn_three(&mut screens, (None, PredictedIfOwned), 0.0);
        Order::Hand(Some(hand), Pose::new(Vec3::Y, Quat::IDENTITY)).give(&mut screens, item, false);
        if resets {
            screens.edit(|world| world.reset_interpolation_of(item));
        }
        for film in screens.film(60, |it| drawn(it, item).position.y) {
            assert!(film.iter().all(|it| [0.0, 1.0].contains(it)), "{film:?}");
            assert_eq!(film[60], 1.0);
        }
    }
}

#[test]
fn what_is_dropped_by_a_carrier_that_is_gone_stays_where_it_was() {
    for pair in policy_pairs() {
        let mut screens = cargo::screens(100);
        let [item, hand, _] = spawn_three(&mut screens, pair, 0.0);
        Order::Hand(Some(hand), Pose::IDENTITY).give(&mut screens, item, false);
        screens.run(30);
        Order::Hand(None, Pose::IDENTITY).give(&mut screens, item, false);
        screens.edit(|world| world.despawn(hand));
        for film in screens.film(60, |it| drawn(it, item).position.x) {
            assert!(film.iter().all(|it| *it == 20.0), "{pair:?}: {film:?}");
        }
    }
}

const HAND: Vec3 = Vec3::new(0.0, 1.0, 0.5);

#[derive(Input, Default)]
struct Controls {
    walk: f32,
    #[predicted(edge)]
    throw: bool,
}

/// Picks up the item that it walks into.
#[predicted]
struct Porter {
    #[module]
    transform: PredictedTransform,
    item: IdentityId,
}

#[identity]
impl PredictedIdentity for Porter {
    type Input = Controls;

    fn simulate(&mut self, input: &Controls, sim: &mut Sim) {
        let position = self.transform.position() + Vec3::X * input.walk * sim.delta();
        self.transform.set_position(position);
        let (hand, own) = (position + HAND, sim.id());
        let item = sim.get_mut::<Cargo>(self.item).unwrap();
        if item.transform.is_relative() && input.throw {
            *item = Cargo::new(hand, 10.0);
            sim.set_parent(self.item, None);
        } else if item.speed == 0.0 && item.transform.position().distance(hand) < 0.1 {
            item.transform = PredictedTransform::at(HAND).relative();
            sim.set_parent(self.item, own);
        }
    }
}

#[test]
fn a_players_pick_up_and_throw_jump_on_no_screen() {
    for (policy, round_trip) in POLICIES.into_iter().flat_map(|it| [(it, 100), (it, 150)]) {
        let game = || cargo::game().identity::<Porter>();
        let mut screens = Screens::new(game, Link::default().rtt(ms(round_trip)));
        let (owner, client) = (screens.owner, screens.clients[0]);
        let item = screens.edit(|world| {
            let item = world.spawn(Cargo::new(Vec3::X * 3.0 + HAND, 0.0)).id();
            let transform = PredictedTransform::default();
            world
                .spawn(Porter { transform, item })
                .owner(owner)
                .policy(policy);
            item
        });
        screens.run(30);
        for throw in [false, true] {
            screens
                .net
                .client_mut(client)
                .set_input(Controls { walk: 4.0, throw });
            for (screen, film) in screens.film(200, |it| drawn(it, item)).iter().enumerate() {
                let [_, most] = speed_range(film, |from, to| from.position.distance(to.position));
                assert!(
                    most < 20.0,
                    "{policy:?}, {round_trip} ms, screen {screen}: {most} m/s"
                );
                assert!(film[200].position.x > if throw { 15.0 } else { 3.5 });
            }
            if !throw {
                screens.join();
            }
        }
    }
}
