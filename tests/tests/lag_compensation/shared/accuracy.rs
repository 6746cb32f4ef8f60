//! A shot lands where the shooter saw the target.

use prediction::prelude::*;

use super::game::{HALF_WIDTH, LANE, STRIDE, Target};
use super::shooting_range::{POLICIES, ShootingRange, Tweak, jittery, link};

const ROUND_TRIPS: [u64; 4] = [0, 50, 150, 300];
const FRAME_RATES: [u32; 3] = [30, 60, 144];
const SHOTS: usize = 1000;
/// In ticks.
const TOLERANCE: f32 = 0.05;

fn every_shot_in_time_is_confirmed(policy: PredictionPolicy) {
    let (mut all, mut live_hits) = (0, 0);
    for (rtt, fps) in ROUND_TRIPS
        .into_iter()
        .flat_map(|rtt| FRAME_RATES.map(|fps| (rtt, fps)))
    {
        let mut range = ShootingRange::new(jittery(rtt), fps).drifting();
        let target = range.launch(policy);
        let shots = range.volley(target, SHOTS, 0.0);
        let predicted = range.shooter_log.first_runs();
        let case = format!("{policy:?} at {rtt} ms and {fps} frames a second");
        assert_eq!(predicted.len(), SHOTS, "{case}");
        assert!(
            shots.len() * 100 >= SHOTS * 99,
            "{case}: {} in time",
            shots.len()
        );
        for shot in shots.iter().chain(&predicted) {
            assert_eq!(shot.victim(), Some(target), "{case}: {shot:?}");
            assert!(shot.error() <= TOLERANCE, "{case}: {shot:?}");
        }
        let wounds = range.net.server().current::<Target>(target).unwrap().wounds;
        assert_eq!(wounds as usize, shots.len(), "{case}");

        let live = shots.iter().filter(|it| it.live_hit.is_some()).count();
        let worst = shots.iter().map(|it| it.error()).fold(0.0, f32::max);
        println!(
            "{case}: {} in time, off by {worst:.3} tick at most, {live} live hits",
            shots.len()
        );
        all += shots.len();
        live_hits += live;
    }
    assert!(live_hits * 2 < all, "a live query hit {live_hits} of {all}");
}

#[test]
fn shots_at_a_predicted_target_hit_where_live_ones_mostly_miss() {
    every_shot_in_time_is_confirmed(PredictionPolicy::FullPrediction);
}

#[test]
fn shots_at_a_relayed_target_hit_where_live_ones_mostly_miss() {
    every_shot_in_time_is_confirmed(PredictionPolicy::ServerRelay);
}

#[test]
fn the_very_edge_of_a_fast_target_is_where_it_was_drawn() {
    let margin = TOLERANCE * STRIDE;
    for policy in POLICIES {
        for (rtt, fps) in ROUND_TRIPS
            .into_iter()
            .flat_map(|rtt| FRAME_RATES.map(|fps| (rtt, fps)))
        {
            let mut range = ShootingRange::new(jittery(rtt), fps).drifting();
            let target = range.launch(policy);
            for (reach, victim) in [
                (HALF_WIDTH - margin, Some(target)),
                (HALF_WIDTH + margin, None),
            ] {
                for aside in [-reach, reach] {
                    let shots = range.volley(target, 25, aside);
                    assert!(shots.len() >= 24);
                    for shot in shots {
                        assert_eq!(
                            shot.victim(),
                            victim,
                            "{policy:?} {rtt} {fps} {aside}: {shot:?}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn lost_server_frames_leave_no_gap_in_the_history() {
    for policy in POLICIES {
        let mut range = ShootingRange::new(jittery(100).loss(0.1), 60);
        let target = range.launch(policy);
        let shots = range.volley(target, 300, 0.0);
        assert!(shots.len() > 270, "{} in time", shots.len());
        let own = range.shooter_log.first_runs();
        for shot in &own {
            assert_eq!(shot.victim(), Some(target), "{policy:?}: {shot:?}");
        }
        for shot in &shots {
            assert_eq!(shot.victim(), Some(target), "{policy:?}: {shot:?}");
        }
    }
}

#[test]
fn each_target_is_rewound_on_the_timeline_that_this_shooter_saw_it_on() {
    let mut range = ShootingRange::new(link(150), 60);
    let (other, _) = range.join();
    let owners = [
        range.player(),
        range.net.client(other).local_player().unwrap(),
    ];
    let mut targets = Vec::new();
    for policy in [
        PredictionPolicy::PredictedIfOwned,
        PredictionPolicy::PredictedIfOwnedWithSoftFallback,
    ] {
        for owner in owners {
            let target = Target::crossing(50.0 * targets.len() as f32, LANE);
            targets.push(range.world(|world| world.spawn(target).policy(policy).owner(owner).id()));
        }
    }
    range.run_seconds(3);
    for client in [range.client, Some(other)] {
        range.client = client;
        for &target in &targets {
            let shots = range.volley(target, 10, 0.0);
            assert_eq!(shots.len(), 10);
            for shot in shots {
                assert_eq!(shot.victim(), Some(target), "{shot:?}");
                assert!(shot.error() <= TOLERANCE, "{shot:?}");
            }
        }
    }
}

#[test]
fn a_delayed_shot_lands_where_the_target_was_drawn_at_the_press() {
    let delays: [Tweak; 2] = [
        |game| game.input_delay(12),
        |game| game.automatic_input_delay(6),
    ];
    for (policy, delay) in POLICIES
        .into_iter()
        .flat_map(|it| delays.map(|delay| (it, delay)))
    {
        let mut range = ShootingRange::with(jittery(100), 144, delay);
        let target = range.launch(policy);
        let shots = range.volley(target, 50, 0.0);
        assert_eq!(shots.len(), 50);
        for shot in shots.iter().chain(&range.shooter_log.first_runs()) {
            assert_eq!(shot.victim(), Some(target), "{policy:?}: {shot:?}");
            assert!(shot.error() <= TOLERANCE, "{policy:?}: {shot:?}");
        }
    }
}
