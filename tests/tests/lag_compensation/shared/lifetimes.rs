//! Targets that appear, vanish, leap, or are targets only for a while.

use prediction::prelude::*;

use super::dim::past;
use super::game::{LANE, LEAP, Prop, STRIDE, Shooter, Target, Trigger, any, plate, up_from};
use super::shooting_range::{POLICIES, ShootingRange, link};

const HOLD: Trigger = Trigger {
    target: None,
    drawn: 0.0,
    aside: 0.0,
    tap: false,
    hold: true,
};

fn standing() -> Target {
    let mut target = Target::crossing(0.0, LANE);
    target.body.set_velocity(Default::default());
    target
}

#[test]
fn a_target_that_did_not_exist_yet_is_not_hit() {
    let mut range = ShootingRange::new(link(200), 60);
    range.shooter().set_input(HOLD);
    range.run_seconds(1);
    let target = range.spawn(standing(), PredictionPolicy::ServerRelay);
    let born = range.net.server().local_tick() + 1;
    range.run_seconds(1);
    let shots = range.server_log.all();
    for shot in &shots {
        let existed = shot.seen.relayed() >= born as f64;
        assert_eq!(shot.victim(), existed.then_some(target), "{shot:?}");
        assert_eq!(range.shooter_log.at(shot.tick).unwrap().hit, shot.hit);
    }
    let early = shots
        .iter()
        .filter(|it| it.live_hit.is_some() && it.hit.is_none());
    assert!(early.count() >= 12);
    assert!(shots.last().unwrap().hit.is_some());
}

#[test]
fn a_predicted_target_can_be_hit_from_the_render_frame_that_first_draws_it() {
    let mut range = ShootingRange::with_view_delay(4.5);
    range.shooter().set_input(HOLD);
    range.run_seconds(1);
    let target = range.spawn(standing(), PredictionPolicy::FullPrediction);
    let born = range.net.server().local_tick() + 1;
    range.run_seconds(1);
    for shot in range.server_log.all() {
        let drawn = shot.seen.predicted() > born as f64 - 1.0;
        assert_eq!(shot.victim(), drawn.then_some(target), "{shot:?}");
    }
}

#[test]
fn hitting_a_target_that_is_gone_is_harmless() {
    let mut range = ShootingRange::new(link(200), 60);
    let target = range.spawn(standing(), PredictionPolicy::ServerRelay);
    range.shooter().set_input(HOLD);
    range.run_seconds(1);
    range.world(|world| world.despawn(target));
    let died = range.net.server().local_tick() + 1;
    range.run_seconds(1);
    let shots: Vec<_> = range
        .server_log
        .all()
        .into_iter()
        .filter(|it| it.tick >= died)
        .collect();
    for shot in &shots {
        let seen = shot.seen.relayed() < died as f64;
        assert_eq!(
            (shot.victim(), shot.live_hit),
            (seen.then_some(target), None)
        );
        assert_eq!(range.shooter_log.at(shot.tick).unwrap().hit, shot.hit);
    }
    assert!(shots.iter().filter(|it| it.hit.is_some()).count() >= 12);
    range.net.settle().unwrap();
    range.net.assert_converged();
    assert_eq!(range.shooter().ids::<Target>(), []);
    assert_eq!(range.shooter().ids::<Shooter>().len(), 1);
}

/// The leaper is the target, or else the parent that carries it.
fn never_blends_across_a_leap(carried: bool) {
    for policy in POLICIES {
        let mut range = ShootingRange::new(link(100), 50);
        let leaper = Prop {
            leap_period: 7,
            hittable: !carried,
            ..Prop::wall(0.0, LANE, plate())
        };
        let mut target = range.spawn(leaper, policy);
        if carried {
            let mut rider = Prop::target(0.0, -2.0, plate());
            rider.transform.set_relative(true);
            target = range.world(|world| world.spawn(rider).parent(target).id());
        }
        range.run_seconds(1);
        (0..300).for_each(|_| range.aim(target, HOLD));
        for log in [&range.server_log, &range.shooter_log] {
            let shots = log.first_runs();
            assert!(shots.len() > 300);
            for shot in shots {
                assert_eq!(
                    shot.rewound.unwrap().position.x % LEAP,
                    0.0,
                    "{policy:?}: {shot:?}"
                );
                assert_eq!(shot.victim(), Some(target), "{policy:?}: {shot:?}");
            }
        }
    }
}

#[test]
fn poses_are_not_blended_across_a_reset() {
    never_blends_across_a_leap(false);
}

#[test]
fn nor_across_the_reset_of_a_parent() {
    never_blends_across_a_leap(true);
}

#[test]
fn a_dynamic_rollback_never_leaves_a_collider_in_two_places() {
    let mut range = ShootingRange::with_view_delay(6.0);
    let prop = range.spawn(
        Prop {
            stride: STRIDE,
            ..Prop::wall(0.0, LANE, plate())
        },
        POLICIES[0],
    );
    let player = range.player();
    let mut places = Vec::new();
    for hittable in [false, true, false] {
        range.world(|world| world.get_mut::<Prop>(prop).unwrap().hittable = hittable);
        for _ in 0..12 {
            range.render_frame();
            places.push(range.world(|world| {
                let seen = world
                    .lag_compensation_tick_of(player, world.tick())
                    .unwrap();
                let now = world.get::<Prop>(prop).unwrap().transform.position().x;
                [now, now - 5.0 * STRIDE]
                    .map(|x| past(world).raycast(seen, up_from(x), 20.0, any()).is_some())
            }));
        }
    }
    places.dedup();
    let (present, nowhere, rewound) = ([true, false], [false, false], [false, true]);
    assert_eq!(places, [present, nowhere, rewound, present]);
}

#[test]
fn colliders_are_as_they_were_then() {
    let mut range = ShootingRange::with_view_delay(6.0);
    let target = range.spawn(standing().with(plate().with_tag(1)), POLICIES[0]);
    range.shooter().set_input(HOLD);
    range.run_seconds(1);
    let before = range.server_log.all().len();
    range.world(|world| world.get_mut::<Target>(target).unwrap().collider.set_tag(2));
    range.render_frame();
    range.world(|world| {
        world
            .get_mut::<Target>(target)
            .unwrap()
            .collider
            .set_enabled(false)
    });
    (0..8).for_each(|_| range.render_frame());
    let tags = range
        .server_log
        .all()
        .into_iter()
        .skip(before)
        .map(|it| it.hit.map_or(0, |hit| hit.tag));
    assert_eq!(tags.collect::<Vec<_>>(), [1, 1, 1, 1, 1, 1, 2, 0, 0]);
}

#[test]
fn a_tick_outside_the_history_gives_no_result() {
    let mut range = ShootingRange::new(link(100), 60);
    range.spawn(standing(), PredictionPolicy::ServerRelay);
    range.spawn(Prop::wall(0.0, 20.0, plate()), POLICIES[0]);
    range.run_seconds(1);
    let player = range.player();
    let seen = range.world(|it| it.lag_compensation_tick_of(player, it.tick()).unwrap());
    let mut answers = Vec::new();
    for _ in 0..120 {
        answers.push(range.world(|world| {
            let hits = past(world).raycast_all(seen, up_from(0.0), 50.0, any());
            (past(world).try_resolve(seen).is_some(), hits.len())
        }));
        range.render_frame();
    }
    answers.dedup();
    assert_eq!(answers, [(true, 2), (false, 0)]);
}
