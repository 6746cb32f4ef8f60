//! A spawn can ask to be drawn first from where its spawner is drawn.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::Link;
use prediction_tests::support::net::ms;
use prediction_tests::support::screens::{FRAME, POLICIES, Screens, drawn, speed_range};

use crate::cargo::{self, Cargo, along_x};
use PredictionPolicy::*;

const MUZZLE: Vec3 = Vec3::new(0.5, 0.25, 0.0);

#[derive(Input, Default)]
struct Controls {
    #[predicted(edge)]
    fire: bool,
}

/// Strafes at 6 m/s, and fires cargo at 30 m/s.
#[predicted]
struct Gunner {
    #[module]
    transform: PredictedTransform,
    shots: PredictionPolicy,
    asks: bool,
}

#[identity]
impl PredictedIdentity for Gunner {
    type Input = Controls;

    fn simulate(&mut self, input: &Controls, sim: &mut Sim) {
        let position = self.transform.position() + Vec3::Z * 6.0 * sim.delta();
        self.transform.set_position(position);
        if input.fire {
            let shot = sim.spawn(Cargo::new(position + MUZZLE, 30.0));
            let shot = shot.owner(sim.owner()).policy(self.shots);
            if self.asks {
                shot.drawn_from(sim.id());
            }
        }
    }
}

fn range(policy: PredictionPolicy, shots: PredictionPolicy, asks: bool, loss: f64) -> Screens {
    let game = || cargo::game().identity::<Gunner>();
    let mut screens = Screens::new(game, Link::default().rtt(ms(100)).loss(loss).seed(1));
    let (owner, transform) = (screens.owner, PredictedTransform::default());
    let gunner = Gunner {
        transform,
        shots,
        asks,
    };
    screens.edit(|world| world.spawn(gunner).owner(owner).policy(policy).id());
    screens.run(30);
    screens
}

fn fire(screens: &mut Screens) {
    let shooter = screens.net.client_mut(screens.clients[0]);
    shooter.set_input(Controls { fire: true });
}

/// Fires, and gives for each screen where the shots that appear are drawn, seen from the gunner.
fn first_sights(screens: &mut Screens) -> Vec<Vec<Vec3>> {
    fire(screens);
    let films = screens.film(50, |peer| {
        let gunner = peer.view::<Gunner>().next().unwrap().transform.position();
        let shots = peer.appeared().filter(|it| it.is::<Cargo>());
        Vec::from_iter(shots.map(|it| drawn(peer, it.id()).position - gunner))
    });
    films.into_iter().map(|film| film[1..].concat()).collect()
}

#[test]
fn a_shot_is_first_drawn_at_the_muzzle_whatever_the_policies() {
    for (gunner, shots) in POLICIES
        .into_iter()
        .flat_map(|it| POLICIES.map(|shots| (it, shots)))
    {
        let mut screens = range(gunner, shots, true, 0.0);
        for _ in 0..3 {
            for (screen, seen) in first_sights(&mut screens).iter().enumerate() {
                let at_muzzle = seen.len() == 1 && seen[0].distance(MUZZLE) < 1e-3;
                assert!(
                    at_muzzle,
                    "{gunner:?}, {shots:?}, screen {screen}: {seen:?}"
                );
            }
        }
    }
}

#[test]
fn without_the_frame_of_its_first_tick_it_starts_at_the_gunners_origin() {
    let mut screens = range(PredictedIfOwned, FullPrediction, true, 0.2);
    let seen: Vec<_> = (0..30)
        .flat_map(|_| first_sights(&mut screens).concat())
        .collect();
    let fits = |it: &Vec3| it.distance(MUZZLE).min(it.length()) < 1e-3;
    assert!(seen.len() >= 85 && seen.iter().all(fits), "{seen:?}");
}

#[test]
fn it_then_eases_onto_its_path_and_the_simulation_is_the_same() {
    for shots in [FullPrediction, PredictedIfOwned] {
        let ends = [true, false].map(|asks| {
            let mut screens = range(PredictedIfOwned, shots, asks, 0.0);
            fire(&mut screens);
            let look = |peer: &PredictionManager| {
                peer.view::<Cargo>().next().map(|it| it.transform.pose())
            };
            let films = screens.film(400, look).into_iter();
            let ends = films.map(|film| {
                let film: Vec<_> = film.into_iter().flatten().collect();
                let [least, most] = speed_range(&film, along_x);
                assert!(least >= 0.0 && most < 70.0, "{least} to {most} m/s");
                film[film.len() - 1].position
            });
            let ends: Vec<_> = ends.collect();
            screens.net.assert_converged();
            ends
        });
        for (eased, plain) in ends[0].iter().zip(&ends[1]) {
            assert!(eased.distance(*plain) < 1e-3, "{eased} and {plain}");
        }
    }
}

#[test]
fn a_late_joiner_sees_it_on_its_path() {
    let mut screens = range(FullPrediction, FullPrediction, true, 0.0);
    fire(&mut screens);
    screens.run(20);
    screens.join();
    screens.net.run_frame(FRAME).unwrap();
    let late = screens.net.client(screens.clients[2]);
    let id = late.ids::<Cargo>()[0];
    let simulated = late.current::<Cargo>(id).unwrap().transform.position();
    assert!(drawn(late, id).position.distance(simulated) < 0.51);
}
