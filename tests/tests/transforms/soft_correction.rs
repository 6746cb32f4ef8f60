//! Errors that are blended away in the simulation, without a replay.

use std::sync::atomic::Ordering;

use prediction::SoftCorrection;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::testing::Link;
use prediction_tests::support::net::ms;
use prediction_tests::support::screens::{FRAME, Screens, drawn};

use crate::game::{Burst, Drifter, Plain, Rig, SHOVE, game};

fn soft(rig: &mut Rig, state: Drifter) -> IdentityId {
    rig.spawn(state, |it| it.policy(PredictionPolicy::SoftCorrection))
}

#[test]
fn an_error_is_blended_away_without_a_replay_or_an_overshoot() {
    let mut rig = Rig::new();
    let id = soft(&mut rig, Drifter::moving(Vec3::X * 5.0));
    let rollbacks = rig.rollbacks();
    rig.probe.shove.store(true, Ordering::Relaxed);
    rig.run(1);
    let mut error = rig.simulated(id).position().z;
    assert_eq!(error, SHOVE.z);
    for _ in 0..60 {
        rig.run(1);
        let next = rig.simulated(id).position().z;
        assert!(
            next >= 0.0 && next <= error && error - next < 0.1,
            "{error}, then {next}"
        );
        error = next;
    }
    assert!(error < 0.01, "{error}");
    assert_eq!(rig.rollbacks(), rollbacks);
    rig.net.assert_converged();
}

#[test]
fn the_convergence_check_sees_a_soft_error() {
    let mut rig = Rig::new();
    soft(&mut rig, Drifter::default());
    rig.probe.shove.store(true, Ordering::Relaxed);
    rig.run(1);
    let error = rig.net.check_converged().unwrap_err().to_string();
    assert!(error.contains("position.z: 0.75, then 0"), "{error}");
}

/// The drifter's pose on the client, in the update in which a change first reaches it.
fn first_step(mut rig: Rig, change: impl FnOnce(&mut Drifter)) -> PredictedTransform {
    let id = soft(&mut rig, Drifter::default());
    rig.edit(id, |it| {
        change(it);
        it.pokes = 9;
    });
    while rig.client().verified::<Drifter>(id).unwrap().pokes != 9 {
        rig.run(1);
    }
    assert_eq!(
        rig.client().current::<Drifter>(id).unwrap().pokes,
        9,
        "what can't blend is taken"
    );
    rig.simulated(id)
}

#[test]
fn the_rate_and_the_snap_thresholds_hold() {
    let share = |rate: f32| 1.0 - (-rate / 60.0).exp();
    let moved = |rig, x| {
        first_step(rig, |it| it.transform.set_position(Vec3::X * x))
            .position()
            .x
    };
    assert!((moved(Rig::new(), 2.9) - 2.9 * share(8.0)).abs() < 1e-4);
    assert_eq!(moved(Rig::new(), 3.1), 3.1);
    let quick = || game().soft_correction_for::<Drifter>(SoftCorrection::default().rate(30.0));
    assert!((moved(Rig::of(quick), 1.0) - share(30.0)).abs() < 1e-4);

    let turned = |degrees: f32| {
        let turn = |it: &mut Drifter| {
            it.transform
                .set_rotation(Quat::from_rotation_y(degrees.to_radians()))
        };
        first_step(Rig::new(), turn)
            .rotation()
            .to_scaled_axis()
            .y
            .to_degrees()
    };
    assert!((turned(74.0) - 74.0 * share(8.0)).abs() < 0.05);
    assert!((turned(76.0) - 76.0).abs() < 0.05);
}

#[test]
fn replays_leave_it_where_it_is() {
    let mut rig = Rig::new();
    let id = soft(&mut rig, Drifter::moving(Vec3::X * 60.0));
    let noise = rig.spawn(Plain::default(), |it| it);
    let rollbacks = rig.rollbacks();
    for _ in 0..60 {
        let lag = |rig: &Rig| rig.client().local_tick() as f32 - rig.simulated(id).position().x;
        let before = lag(&rig);
        rig.server(|world| world.get_mut::<Plain>(noise).unwrap().ticks += 7);
        rig.run(1);
        assert!((lag(&rig) - before).abs() < 1e-3);
    }
    assert!(rig.rollbacks() > rollbacks + 50);
}

#[test]
fn its_spawns_and_events_come_from_the_server() {
    let mut rig = Rig::new();
    let burst_at = rig.net.server().local_tick() + 50;
    soft(
        &mut rig,
        Drifter {
            burst_at,
            ..Drifter::default()
        },
    );
    let mut bursts = 0;
    for _ in 0..60 {
        rig.run(1);
        let client = rig.client();
        bursts += client
            .events::<Burst>()
            .filter(|it| it.0 == burst_at)
            .count();
        let verified = usize::from(client.verified_server_tick() >= burst_at);
        assert_eq!((bursts, client.ids::<Plain>().len()), (verified, verified));
    }
    assert_eq!(bursts, 1);
}

#[test]
fn its_steps_fade_in_the_view_however_small() {
    for (metres, degrees) in [(0.1, 0.0), (2.5, 0.0), (0.0, 4.0), (0.0, 40.0f32)] {
        let mut rig = Rig::new();
        let id = soft(&mut rig, Drifter::default());
        let turn = Quat::from_rotation_y(degrees.to_radians());
        rig.edit(id, |it| {
            it.transform = PredictedTransform::at(Vec3::X * metres).with_rotation(turn)
        });
        let share = |it: PredictedTransform| {
            (it.position().x + it.rotation().to_scaled_axis().y.to_degrees()) / (metres + degrees)
        };
        for _ in 0..1500 {
            let [shown, simulated] = [rig.drawn(id), rig.simulated(id)].map(share);
            rig.net.run_frame(ms(2)).unwrap();
            let step = share(rig.drawn(id)) - shown;
            assert!(
                step.abs() < (simulated - shown) * 10.0 * 0.002 + 3e-3,
                "{metres} m, {degrees}°: {step}"
            );
        }
        assert!(share(rig.drawn(id)) > 0.99);
        assert!((rig.client().stats().correction_metres - f64::from(metres)).abs() < 0.01);
    }
}

#[test]
fn its_steps_fade_when_an_input_delay_leaves_one_tick_of_lead() {
    let mut screens = Screens::new(|| game().input_delay(20), Link::default());
    let policy = PredictionPolicy::SoftCorrection;
    let id = screens.edit(|world| world.spawn(Drifter::default()).policy(policy).id());
    screens.run(30);
    screens.edit(|world| {
        world.get_mut::<Drifter>(id).unwrap().transform = PredictedTransform::at(Vec3::X);
    });
    let films = screens.film(400, |peer| {
        let simulated = peer.current::<Drifter>(id).unwrap().transform.position();
        [drawn(peer, id).position.x, simulated.x]
    });
    for film in &films[1..] {
        for frames in film.windows(2) {
            let ([shown, _], [next, simulated]) = (frames[0], frames[1]);
            let most = (simulated - shown) * 10.0 * FRAME.as_secs_f32() + 1e-3;
            assert!(next - shown < most, "{frames:?}");
        }
        assert!(film[400][0] > 0.99);
    }
}

#[test]
fn its_snaps_show_at_once() {
    let mut rig = Rig::new();
    let id = soft(&mut rig, Drifter::default());
    rig.edit(id, |it| it.transform.set_position(Vec3::X * 3.1));
    for _ in 0..20 {
        rig.run(1);
        assert_eq!(rig.drawn(id).position(), rig.simulated(id).position());
    }
}

#[derive(Input, Default)]
struct Wheel {
    steer: f32,
}

#[predicted]
struct Kart(#[module] PredictedTransform);

#[identity]
impl PredictedIdentity for Kart {
    type Input = Wheel;

    fn simulate(&mut self, wheel: &Wheel, sim: &mut Sim) {
        let rotation = self.0.rotation() * Quat::from_rotation_y(wheel.steer * sim.delta());
        self.0.set_rotation(rotation);
        self.0
            .set_position(self.0.position() + rotation * Vec3::X * 15.0 * sim.delta());
    }
}

/// The 99th percentile of the change in a weaving kart's step, on another player's screen.
fn judder(policy: PredictionPolicy) -> f32 {
    let link = Link::default()
        .rtt(ms(150))
        .jitter(ms(15))
        .loss(0.03)
        .seed(11);
    let mut screens = Screens::new(|| game().identity::<Kart>(), link);
    let (owner, kart) = (screens.owner, Kart(PredictedTransform::default()));
    let id = screens.edit(|world| world.spawn(kart).owner(owner).policy(policy).id());
    screens.run(120);
    let frame = |frame| {
        let steer = (frame as f32 / 40.0).sin();
        screens
            .net
            .client_mut(screens.clients[0])
            .set_input(Wheel { steer });
        screens.film(1, |it| drawn(it, id).position)[2][1]
    };
    let path: Vec<_> = (0..1500).map(frame).collect();
    let changes = path
        .windows(3)
        .map(|it| (it[2] - it[1] * 2.0 + it[0]).length());
    let mut changes: Vec<_> = changes.collect();
    changes.sort_by(f32::total_cmp);
    changes[changes.len() * 99 / 100]
}

#[test]
fn it_is_drawn_as_smoothly_as_full_prediction() {
    let soft = judder(PredictionPolicy::PredictedIfOwnedWithSoftFallback);
    let full = judder(PredictionPolicy::FullPrediction);
    assert!(soft < 0.01 && soft < full, "soft {soft} m, full {full} m");
}

#[predicted]
struct Burn;

#[module(dynamic)]
impl PredictedModule for Burn {}

/// Moves a metre a tick, and catches fire once.
#[predicted]
struct Cart {
    #[module]
    transform: PredictedTransform,
    burns_at: u64,
}

#[identity]
impl PredictedIdentity for Cart {
    fn simulate(&mut self, sim: &mut Sim) {
        self.transform
            .set_position(self.transform.position() + Vec3::X);
        if sim.tick() == self.burns_at {
            sim.add_module(Burn);
        }
    }
}

/// Gives a train to full prediction at one tick, and back to soft correction at another.
#[predicted]
struct Fuse {
    train: IdentityId,
    ticks: [u64; 2],
}

#[identity]
impl PredictedIdentity for Fuse {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.tick() == self.ticks[0] {
            sim.set_policy(self.train, PredictionPolicy::FullPrediction);
        } else if sim.tick() == self.ticks[1] {
            sim.set_policy(
                self.train,
                PredictionPolicy::PredictedIfOwnedWithSoftFallback,
            );
        }
    }
}

#[test]
fn each_tick_counts_once_when_a_replay_ends_its_soft_correction() {
    for delays in [[3, 99], [1, 99], [8, 99], [3, 6], [0, 4]] {
        let game = || {
            game()
                .identity::<Cart>()
                .identity::<Fuse>()
                .dynamic_module::<Burn>()
        };
        let mut screens = Screens::new(game, Link::default().rtt(ms(200)));
        let (owner, host) = (screens.owner, screens.net.server().local_player());
        // The owner's train pulls the host's cart, which is soft on the owner's client.
        let (train, cart, start) = screens.edit(|world| {
            let policy = PredictionPolicy::PredictedIfOwnedWithSoftFallback;
            let train = world
                .spawn(Plain::default())
                .owner(owner)
                .policy(policy)
                .id();
            let (transform, burns_at) = (PredictedTransform::default(), world.tick() + 48);
            let cart = world.spawn(Cart {
                transform,
                burns_at,
            });
            (train, cart.owner(host).parent(train).id(), world.tick())
        });
        screens.run(40);
        screens.edit(|world| {
            let ticks = delays.map(|it| world.tick() + it);
            world.spawn(Fuse { train, ticks });
        });
        let films = screens.film(80, |peer| {
            let x = peer.current::<Cart>(cart).unwrap().transform.position().x;
            (
                x - (peer.local_tick() - start) as f32,
                peer.view_modules::<Burn>().count(),
            )
        });
        for film in films {
            let once = film.iter().all(|it| it.0 == 0.0 && it.1 <= 1) && film[80].1 == 1;
            assert!(once, "{delays:?}: {film:?}");
        }
    }
}
