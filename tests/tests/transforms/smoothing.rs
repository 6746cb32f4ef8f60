//! The view hides the jump of a rollback, and fades it out.

use std::time::Duration;

use prediction::Smoothing;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};

use crate::game::{Drifter, Rig, game};

/// Moves a still drifter on the server alone, and runs until the client has learnt of it.
fn displaced(mut rig: Rig, metres: f32) -> (Rig, IdentityId) {
    let id = rig.spawn(Drifter::default(), |it| it);
    rig.edit(id, |it| it.transform.set_position(Vec3::X * metres));
    rig.run_to_rollback();
    assert_eq!(rig.simulated(id).position().x, metres);
    (rig, id)
}

fn offset(rig: &Rig, id: IdentityId) -> f32 {
    rig.simulated(id).position().x - rig.drawn(id).position().x
}

fn run_frames(rig: &mut Rig, frames: u32, seconds: f64) {
    let frame = Duration::from_secs_f64(seconds / f64::from(frames));
    (0..frames).for_each(|_| rig.net.run_frame(frame).unwrap());
}

#[test]
fn a_rollback_does_not_move_the_drawn_pose_and_the_offset_then_fades() {
    let (mut rig, id) = displaced(Rig::new(), 0.2);
    assert!(rig.drawn(id).position().x.abs() < 1e-6);
    run_frames(&mut rig, 30, 0.5);
    // Below the blend range, the lower rate holds.
    assert!((offset(&rig, id) - 0.2 * (-3.3f32 * 0.5).exp()).abs() < 1e-4);
    rig.run(200);
    assert_eq!(offset(&rig, id), 0.0);
}

#[test]
fn a_large_offset_fades_at_the_higher_rate() {
    let (mut rig, id) = displaced(Rig::new(), 4.9);
    run_frames(&mut rig, 1, 0.02);
    assert!((offset(&rig, id) - 4.9 * (-10.0f32 * 0.02).exp()).abs() < 1e-3);
}

#[test]
fn the_fade_is_the_same_at_any_frame_rate() {
    // The definition, integrated in tiny steps.
    let mut expected = 4.5f64;
    for _ in 0..600_000 {
        expected -= expected * (3.3 + 6.7 * ((expected - 0.25) / 3.75).clamp(0.0, 1.0)) * 1e-6;
    }
    for frames in [6, 18, 36, 86, 600] {
        let (mut rig, id) = displaced(Rig::new(), 4.5);
        run_frames(&mut rig, frames, 0.6);
        let left = f64::from(offset(&rig, id));
        assert!(
            (left - expected).abs() < 1e-3,
            "{frames} frames: {left}, not {expected}"
        );
    }
}

#[test]
fn jumps_outside_the_thresholds_show_at_once() {
    for (metres, smoothed) in [(0.02, false), (0.03, true), (4.99, true), (5.01, false)] {
        let (rig, id) = displaced(Rig::new(), metres);
        assert_eq!(offset(&rig, id) > 0.0, smoothed, "{metres} m");
    }
    for (degrees, smoothed) in [(1.4f32, false), (1.6, true), (51.0, true), (53.0, false)] {
        let mut rig = Rig::new();
        let id = rig.spawn(Drifter::default(), |it| it);
        rig.edit(id, |it| {
            it.transform
                .set_rotation(Quat::from_rotation_y(degrees.to_radians()))
        });
        rig.run_to_rollback();
        let drawn = rig.drawn(id).rotation().to_scaled_axis().y.to_degrees();
        let expected = if smoothed { 0.0 } else { degrees };
        assert!(
            (drawn - expected).abs() < 0.05,
            "{degrees} degrees drawn as {drawn}"
        );
        rig.run(200);
        assert_eq!(rig.drawn(id).rotation(), rig.simulated(id).rotation());
    }
}

#[test]
fn the_stats_tell_the_size_of_corrections_smoothed_or_not() {
    for smoothing in [Smoothing::default(), Smoothing::off()] {
        let (mut rig, id) = displaced(Rig::of(move || game().smoothing(smoothing)), 0.5);
        rig.edit(id, |it| it.transform.set_position(Vec3::X * 8.5));
        rig.run_to_rollback();
        rig.edit(id, |it| {
            it.transform
                .set_rotation(Quat::from_rotation_y(20f32.to_radians()))
        });
        rig.run_to_rollback();
        // Neither another field nor the distance between the timelines counts.
        rig.edit(id, |it| it.pokes = 1);
        rig.run_to_rollback();
        let moving = rig.spawn(Drifter::moving(Vec3::X), |it| it);
        rig.server(|world| world.set_policy(moving, PredictionPolicy::ServerRelay));
        rig.run(30);
        let stats = rig.client().stats();
        assert_eq!((stats.corrections, stats.correction_metres), (3, 8.5));
        assert!((stats.correction_degrees - 20.0).abs() < 0.01);
        assert_eq!(rig.net.server().stats().corrections, 0);
    }
}

#[test]
fn a_correction_fades_though_the_server_overtakes_a_long_frame() {
    let mut rig = Rig::new();
    rig.net
        .set_link(rig.client, Link::default().rtt(Duration::ZERO))
        .unwrap();
    rig.run(240);
    let id = rig.spawn(Drifter::moving(Vec3::Z * 10.0), |it| it);
    rig.edit(id, |it| {
        it.transform.set_position(it.transform.position() + Vec3::X)
    });
    rig.net.run_frame(Duration::from_millis(150)).unwrap();
    rig.net.run_frame(Duration::ZERO).unwrap();
    let hidden = rig.simulated(id).position() - rig.drawn(id).position();
    assert!(
        hidden.x > 0.99 && (-0.01..0.18).contains(&hidden.z),
        "{hidden}"
    );
}

#[test]
fn settings_apply_by_type_and_impossible_ones_are_named() {
    let (rig, id) = displaced(
        Rig::of(|| game().smoothing_for::<Drifter>(Smoothing::off())),
        1.0,
    );
    assert_eq!(offset(&rig, id), 0.0);
    let wide = || game().smoothing(Smoothing::default().position_thresholds(0.0..=50.0));
    let (rig, id) = displaced(Rig::of(wide), 20.0);
    assert!(offset(&rig, id) > 19.9);

    let reversed = || game().smoothing(Smoothing::default().rotation_rate(9.0..=2.0));
    let error = TestNet::new(reversed, Link::default()).err().unwrap();
    assert!(
        error.to_string().starts_with("`rotation_rate` must be"),
        "{error}"
    );
}

#[test]
fn a_reset_snaps_on_every_peer_and_drops_the_offset() {
    for policy in [
        PredictionPolicy::FullPrediction,
        PredictionPolicy::ServerRelay,
    ] {
        let mut rig = Rig::new();
        let id = rig.spawn(Drifter::default(), |it| it.policy(policy));
        rig.edit(id, |it| it.transform.set_position(Vec3::X * 3.0));
        rig.server(|world| world.reset_interpolation_of(id));
        for _ in 0..100 {
            run_frames(&mut rig, 1, 0.003);
            let on_server = rig.net.server().view_of::<Drifter>(id).unwrap().transform;
            for x in [rig.drawn(id), on_server].map(|it| it.position().x) {
                assert!(x == 0.0 || x == 3.0, "{policy:?} drawn at {x}");
            }
        }
        assert_eq!(rig.drawn(id).position().x, 3.0);
    }
    let (mut rig, id) = displaced(Rig::new(), 4.0);
    rig.server(|world| world.reset_interpolation_of(id));
    rig.run_to_rollback();
    assert_eq!(offset(&rig, id), 0.0);
}

#[test]
fn a_held_view_stands_still_while_the_simulation_goes_on() {
    let mut rig = Rig::new();
    let id = rig.spawn(Drifter::moving(Vec3::X), |it| it);
    let held = rig.drawn(id).position();
    rig.net.client_mut(rig.client).hold_view(id, true);
    rig.run(60);
    assert_eq!(rig.drawn(id).position(), held);
    rig.net.client_mut(rig.client).hold_view(id, false);
    assert!((rig.drawn(id).position().x - held.x - 1.0).abs() < 0.03);
}

#[predicted]
struct Launcher {
    at: u64,
    from: f32,
}

#[identity]
impl PredictedIdentity for Launcher {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.tick() == self.at {
            let transform = PredictedTransform::at(Vec3::X * self.from);
            sim.spawn(Drifter {
                transform,
                ..Drifter::default()
            });
        }
    }
}

#[test]
fn the_drawn_pose_survives_a_replay_that_despawns_and_respawns_it() {
    let mut rig = Rig::of(|| game().identity::<Launcher>());
    let at = rig.net.server().local_tick() + 60;
    let launcher = rig.spawn(Launcher { at, from: 0.0 }, |it| it);
    while rig.client().ids::<Drifter>().is_empty() {
        rig.run(1);
    }
    let id = rig.client().ids::<Drifter>()[0];
    rig.server(|world| world.get_mut::<Launcher>(launcher).unwrap().from = 2.0);
    rig.run_to_rollback();
    assert!(
        rig.client().verified::<Drifter>(id).is_err(),
        "the replay began before the spawn"
    );
    assert_eq!(rig.simulated(id).position().x, 2.0);
    assert!(rig.drawn(id).position().x.abs() < 1e-6);
    assert_eq!(
        rig.client().appeared().count() + rig.client().disappeared().count(),
        0
    );
}

#[test]
fn smoothing_changes_no_simulated_bit() {
    let trace = |mut rig: Rig| {
        let id = rig.spawn(Drifter::moving(Vec3::X), |it| it);
        let (mut simulated, mut drawn) = (Vec::new(), Vec::new());
        for tick in 0..200 {
            if tick % 20 == 0 {
                rig.edit(id, |it| it.velocity = it.velocity.cross(Vec3::Y) * 1.5);
            }
            rig.run(1);
            simulated.push(rig.simulated(id).position().to_array().map(f32::to_bits));
            drawn.push(rig.drawn(id).position());
        }
        (simulated, drawn)
    };
    let (on, off) = (
        trace(Rig::new()),
        trace(Rig::of(|| game().smoothing(Smoothing::off()))),
    );
    assert_eq!(on.0, off.0);
    assert_ne!(on.1, off.1);
}

#[derive(Default)]
struct Drawn(Vec3);

#[predicted]
struct Marker {
    #[module]
    transform: PredictedTransform,
}

#[identity]
impl PredictedIdentity for Marker {
    fn update_view(&self, _: Option<&Self>, view: &mut View) {
        view.resource_mut::<Drawn>().0 = self.transform.position();
    }
}

#[test]
fn hooks_and_module_views_see_the_smoothed_pose_too() {
    let mut rig = Rig::of(|| game().identity::<Marker>().view_resource(Drawn::default()));
    let transform = PredictedTransform::default();
    let id = rig.spawn(Marker { transform }, |it| it);
    rig.server(|world| {
        world
            .get_mut::<Marker>(id)
            .unwrap()
            .transform
            .set_position(Vec3::X)
    });
    rig.run_to_rollback();
    rig.run(5);
    let drawn = rig
        .client()
        .view::<Marker>()
        .next()
        .unwrap()
        .transform
        .position();
    assert!(drawn.x > 0.1 && drawn.x < 0.9);
    assert_eq!(rig.client().view_resource::<Drawn>().0, drawn);
    let module = rig
        .client()
        .view_modules::<PredictedTransform>()
        .next()
        .unwrap();
    assert_eq!((module.id(), module.position()), (id, drawn));
}
