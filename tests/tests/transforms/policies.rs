//! What a client simulates and draws under each prediction policy.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::Link;

use crate::game::{Burst, Drifter, Plain, Rig, TICK};
use PredictionPolicy::*;

#[derive(Debug, PartialEq)]
enum Treatment {
    Replayed,
    LiveOnly,
    NotSimulated,
}

/// What the client does with its drifters, while a plain identity forces a replay each tick.
fn treatment(rig: &mut Rig) -> Treatment {
    let noise = rig.spawn(Plain::default(), |it| it);
    rig.probe.counts();
    for _ in 0..20 {
        rig.server(|world| world.get_mut::<Plain>(noise).unwrap().ticks += 7);
        rig.run(1);
    }
    let counts = rig.probe.counts();
    rig.server(|world| world.despawn(noise));
    match counts {
        (0, 0) => Treatment::NotSimulated,
        (_, 0) => Treatment::LiveOnly,
        _ => Treatment::Replayed,
    }
}

#[test]
fn each_policy_treats_owners_and_others_as_it_says() {
    use Treatment::*;
    let cases = [
        (FullPrediction, Replayed, Replayed),
        (ServerRelay, NotSimulated, NotSimulated),
        (SoftCorrection, LiveOnly, LiveOnly),
        (PredictedIfOwned, Replayed, NotSimulated),
        (PredictedIfOwnedWithSoftFallback, Replayed, LiveOnly),
    ];
    for (policy, for_owner, for_others) in cases {
        let mut rig = Rig::new();
        let player = rig.player();
        let id = rig.spawn(Drifter::moving(Vec3::X), |it| {
            it.policy(policy).owner(player)
        });
        assert_eq!(treatment(&mut rig), for_owner, "{policy:?}");
        rig.server(|world| world.set_owner(id, None));
        assert_eq!(treatment(&mut rig), for_others, "{policy:?}");
        rig.net.settle().unwrap();
        rig.net.assert_converged();
    }
}

#[test]
fn children_take_their_parents_policy_and_owner_unless_they_set_their_own() {
    let mut rig = Rig::new();
    let player = rig.player();
    let root = rig.spawn(Plain::default(), |it| {
        it.policy(PredictedIfOwned).owner(player)
    });
    let middle = rig.spawn(Plain::default(), |it| it.parent(root));
    let leaf = rig.spawn(Drifter::default(), |it| it.parent(middle));
    assert_eq!(treatment(&mut rig), Treatment::Replayed);
    rig.server(|world| world.set_owner(root, None));
    assert_eq!(treatment(&mut rig), Treatment::NotSimulated);
    rig.server(|world| world.set_policy(leaf, SoftCorrection));
    assert_eq!(treatment(&mut rig), Treatment::LiveOnly);
    rig.server(|world| world.set_policy(leaf, None));
    assert_eq!(treatment(&mut rig), Treatment::NotSimulated);
    rig.server(|world| world.set_parent(middle, None));
    assert_eq!(treatment(&mut rig), Treatment::Replayed);
}

#[test]
fn soft_correction_without_a_transform_is_relayed() {
    let mut rig = Rig::new();
    let id = rig.spawn(Plain::default(), |it| it.policy(SoftCorrection));
    let client = rig.client();
    assert_eq!(
        client.current::<Plain>(id).unwrap().ticks,
        client.verified::<Plain>(id).unwrap().ticks
    );
}

#[test]
fn a_relayed_identity_is_drawn_smoothly_in_the_past_despite_loss() {
    let mut rig = Rig::new();
    let link = Link::default().loss(0.1).jitter(TICK).seed(5);
    rig.net.set_link(rig.client, link).unwrap();
    let id = rig.spawn(Drifter::moving(Vec3::X * 60.0), |it| it.policy(ServerRelay));
    rig.run(120);
    let (before, mut stalls) = (rig.rollbacks(), 0);
    for _ in 0..1500 {
        let previous = rig.drawn(id).position().x;
        rig.net.run_frame(TICK / 3).unwrap();
        let step = (rig.drawn(id).position().x - previous) * 3.0;
        stalls += u32::from((step - 1.0).abs() > 0.11);
        let verified = rig
            .client()
            .verified::<Drifter>(id)
            .unwrap()
            .transform
            .position()
            .x;
        assert!((0.0..7.0).contains(&(verified - rig.drawn(id).position().x)));
    }
    assert!(stalls < 15, "{stalls} uneven frames");
    assert_eq!(rig.rollbacks(), before, "nothing read it");
}

#[test]
fn reading_a_relayed_identity_makes_its_changes_cause_replays() {
    let mut rig = Rig::new();
    let id = rig.spawn(Drifter::default(), |it| it.policy(ServerRelay));
    let observer = rig.spawn(
        Plain {
            watches: Some(id),
            ..Plain::default()
        },
        |it| it,
    );
    let before = rig.rollbacks();
    rig.run(30);
    assert_eq!(rig.rollbacks(), before, "it has not changed");
    rig.edit(id, |it| it.pokes = 1);
    rig.run(30);
    assert_eq!(rig.rollbacks(), before + 1);
    rig.edit(id, |it| it.transform.set_position(Vec3::Y));
    rig.run_to_rollback();
    assert_eq!(
        rig.client().current::<Plain>(observer).unwrap().seen,
        Vec3::Y
    );
}

#[test]
fn writes_and_signals_to_a_relayed_identity_are_dropped_on_clients() {
    let mut rig = Rig::new();
    let id = rig.spawn(Drifter::default(), |it| it.policy(ServerRelay));
    rig.spawn(
        Plain {
            meddles: Some(id),
            ..Plain::default()
        },
        |it| it,
    );
    let sent = rig.client().verified::<Drifter>(id).unwrap().pokes;
    assert!(sent > 0 && sent.is_multiple_of(101));
    assert_eq!(rig.client().current::<Drifter>(id).unwrap().pokes, sent);
}

#[test]
fn a_relayed_identity_comes_emits_and_goes_when_its_view_gets_there() {
    let mut rig = Rig::new();
    rig.run(60);
    let born = rig.net.server().local_tick() + 1;
    let state = Drifter {
        burst_at: born + 20,
        ..Drifter::moving(Vec3::X * 60.0)
    };
    let id = rig.server(|world| world.spawn(state).policy(ServerRelay).id());
    let mut log = Vec::new();
    let (mut last, mut end) = (f32::NAN, f32::NAN);
    for frame in 0..600 {
        if frame == 300 {
            end = rig.server(|world| world.world_pose(id)).unwrap().position.x;
            rig.server(|world| world.despawn(id));
        }
        rig.net.run_frame(TICK / 10).unwrap();
        let client = rig.client();
        let drawn = client
            .view::<Drifter>()
            .next()
            .map(|it| it.transform.position().x);
        last = drawn.unwrap_or(last);
        log.extend(
            client
                .appeared()
                .filter(|it| it.id() == id)
                .map(|_| ("came", last)),
        );
        log.extend(client.events::<Burst>().map(|_| ("burst", last)));
        log.extend(
            client
                .disappeared()
                .filter(|it| it.id() == id)
                .map(|_| ("went", last)),
        );
        assert_eq!(drawn.is_some(), matches!(log.len(), 1 | 2));
    }
    assert_eq!(log.len(), 3);
    for ((what, x), expected) in log.into_iter().zip([0.0, 20.0, end]) {
        assert!((x - expected).abs() < 0.15, "{what} at {x}");
    }
}

#[test]
fn a_change_of_owner_switches_timelines_with_no_jump() {
    // At this speed the timelines are further apart than the distance at which errors snap.
    const SPEED: f32 = 40.0;
    for policy in [PredictedIfOwned, PredictedIfOwnedWithSoftFallback] {
        let mut rig = Rig::new();
        let id = rig.spawn(Drifter::moving(Vec3::X * SPEED), |it| it.policy(policy));
        for owner in [Some(rig.player()), None, Some(rig.player())] {
            rig.server(|world| world.set_owner(id, owner));
            for _ in 0..1200 {
                let previous = rig.drawn(id).position().x;
                rig.net.run_frame(TICK / 10).unwrap();
                let step = rig.drawn(id).position().x - previous;
                assert!(
                    step.abs() < 3.0 * SPEED / 600.0,
                    "{policy:?}: a step of {step} m"
                );
            }
            let newest = match (policy, owner) {
                (PredictedIfOwned, None) => rig.client().verified::<Drifter>(id).unwrap().transform,
                _ => rig.simulated(id),
            };
            let behind = (newest.position().x - rig.drawn(id).position().x) / SPEED;
            assert!(behind < 0.06, "{behind} s");
        }
    }
}
