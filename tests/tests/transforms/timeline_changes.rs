//! A change of owner or policy moves an identity between the timelines, and never backward.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::Link;
use prediction::{Pose, Random};
use prediction_tests::support::net::ms;
use prediction_tests::support::screens::{POLICIES, Screens, drawn, speed_range};

use crate::cargo::{self, Cargo, Order, about_y, along_x};
use PredictionPolicy::*;

const SPEED: f32 = 40.0;
const SPIN: f32 = 6.0;

fn spawn(screens: &mut Screens, policy: PredictionPolicy) -> IdentityId {
    let (owner, mut cargo) = (screens.owner, Cargo::new(Vec3::ZERO, SPEED));
    cargo.spin = SPIN;
    screens.edit(|world| world.spawn(cargo).owner(owner).policy(policy).id())
}

/// Every screen draws it at no less than `least` and no more than `most` times its speed and spin.
#[track_caller]
fn assert_steady(screens: &mut Screens, id: IdentityId, [least, most]: [f32; 2], case: &str) {
    for (screen, film) in screens.film(220, |it| drawn(it, id)).iter().enumerate() {
        let speed = speed_range(film, along_x).map(|it| it / SPEED);
        let spin = speed_range(film, about_y).map(|it| it / SPIN);
        let steady = [speed, spin]
            .iter()
            .all(|it| it[0] >= least && it[1] <= most);
        assert!(
            steady,
            "{case}, screen {screen}: speed {speed:?}, spin {spin:?}"
        );
    }
}

#[test]
fn no_change_of_policy_reverses_steady_motion() {
    for (from, to) in POLICIES
        .into_iter()
        .flat_map(|from| POLICIES.map(|to| (from, to)))
    {
        for foreseen in [false, true] {
            let mut screens = cargo::screens(150);
            let id = spawn(&mut screens, from);
            screens.run(30);
            Order::Policy(to).give(&mut screens, id, foreseen);
            let case = format!("{from:?} to {to:?}, foreseen {foreseen}");
            assert_steady(&mut screens, id, [0.35, 1.65], &case);
        }
    }
}

#[test]
fn no_change_of_owner_does_at_any_round_trip() {
    for round_trip in [0, 60, 250, 500] {
        let mut screens = cargo::screens(round_trip);
        let id = spawn(&mut screens, PredictedIfOwned);
        screens.join();
        screens.run(60);
        let late = screens.net.client(screens.clients[2]).local_player();
        for owner in [None, late, Some(screens.owner)] {
            screens.edit(|world| world.set_owner(id, owner));
            let case = format!("{round_trip} ms, to {owner:?}");
            assert_steady(&mut screens, id, [0.35, 1.65], &case);
            screens.run(90);
            assert_steady(&mut screens, id, [0.89, 1.11], &case);
        }
    }
}

#[test]
fn nor_does_a_change_just_before_the_server_frames_stop() {
    let mut screens = cargo::screens(150);
    let id = spawn(&mut screens, FullPrediction);
    screens.run(30);
    Order::Policy(ServerRelay).give(&mut screens, id, false);
    screens.run(7);
    let dead = Link::default().rtt(ms(150)).loss(1.0);
    screens.net.set_link(screens.clients[0], dead).unwrap();
    assert_steady(&mut screens, id, [-1e-3, 1.65], "no frames");
}

#[test]
fn an_error_does_not_snap_the_distance_between_the_timelines() {
    let mut screens = cargo::screens(300);
    let id = spawn(&mut screens, ServerRelay);
    screens.run(30);
    Order::Policy(FullPrediction).give(&mut screens, id, false);
    screens.run(2);
    screens.edit(|world| {
        let transform = &mut world.get_mut::<Cargo>(id).unwrap().transform;
        transform.set_position(transform.position() + Vec3::Z);
    });
    assert_steady(&mut screens, id, [0.35, 1.65], "an error");
}

#[test]
fn nor_do_changes_of_owner_policy_and_parent_in_quick_succession() {
    for seed in 0..12 {
        let mut screens = cargo::screens(50 + seed * 20);
        let ids =
            [(); 3].map(|()| screens.edit(|world| world.spawn(Cargo::new(Vec3::ZERO, SPEED)).id()));
        screens.run(30);
        let mut random = Random::from_seed(seed);
        let mut below = |limit: usize| (random.u64() % limit as u64) as usize;
        for step in 0..60 {
            let (index, owner) = (below(3), screens.owner);
            let order = match below(3) {
                0 => Order::Policy(POLICIES[below(5)]),
                1 => Order::Hand(ids[..index].get(below(3)).copied(), Pose::IDENTITY),
                _ => Order::Owner((below(2) == 0).then_some(owner)),
            };
            order.give(&mut screens, ids[index], false);
            let films = screens.film(1 + below(30) as u32, |peer| ids.map(|id| drawn(peer, id)));
            for (screen, film) in films.iter().enumerate() {
                for index in 0..3 {
                    let film: Vec<_> = film.iter().map(|it| it[index]).collect();
                    let [least, most] = speed_range(&film, along_x).map(|it| it / SPEED);
                    let case = format!("seed {seed}, step {step}, screen {screen}, cargo {index}");
                    assert!(least > -1e-3 && most < 2.2, "{case}: {least} to {most}");
                }
            }
        }
    }
}

/// Spawns cargo, and a little later has it relayed.
#[predicted]
struct Chute {
    at: u64,
    cargo: Option<IdentityId>,
}

#[identity]
impl PredictedIdentity for Chute {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.tick() == self.at {
            self.cargo = Some(sim.spawn(Cargo::new(Vec3::ZERO, SPEED)).id());
        } else if let Some(id) = self.cargo.filter(|_| sim.tick() == self.at + 5) {
            sim.set_policy(id, ServerRelay);
        }
    }
}

#[test]
fn a_spawn_that_is_relayed_before_the_server_confirms_it_does_not_jump_back() {
    let game = || cargo::game().identity::<Chute>();
    let mut screens = Screens::new(game, Link::default().rtt(ms(150)));
    screens.edit(|world| {
        let at = world.tick() + 20;
        world.spawn(Chute { at, cargo: None });
    });
    let look = |peer: &PredictionManager| peer.view::<Cargo>().next().map(|it| it.transform.pose());
    for film in screens.film(200, look) {
        let film: Vec<_> = film.into_iter().flatten().collect();
        let [least, most] = speed_range(&film, along_x).map(|it| it / SPEED);
        assert!(least > -1e-3 && most < 1.65, "{least} to {most}");
    }
}
