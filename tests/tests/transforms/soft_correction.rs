//! Errors that are blended away in the simulation, without a replay.

use std::sync::atomic::Ordering;

use prediction::SoftCorrection;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;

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
