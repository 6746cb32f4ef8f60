//! Who shoots: a predicting client, the host, a bot. And what the diagnostics say of them.

use prediction::Replay;
use prediction::prelude::*;
use prediction::testing::SyncTest;

use super::game::{LANE, Log, Shooter, Target, Trigger, game};
use super::shooting_range::{POLICIES, ShootingRange, delays, jittery, link};

#[test]
fn the_shooter_sees_its_hit_at_once() {
    for policy in POLICIES {
        let mut range = ShootingRange::new(link(300), 60);
        let target = range.launch(policy);
        let id = range.shooter().ids::<Shooter>()[0];
        range.aim(
            target,
            Trigger {
                tap: true,
                ..Trigger::default()
            },
        );
        assert_eq!(range.shooter().current::<Shooter>(id).unwrap().hits, 1);
        assert_eq!(range.net.server().current::<Shooter>(id).unwrap().hits, 0);
        for _ in 0..60 {
            range.render_frame();
            assert_eq!(range.shooter().current::<Shooter>(id).unwrap().hits, 1);
        }
        assert_eq!(range.shooter().verified::<Shooter>(id).unwrap().hits, 1);
        range.net.assert_converged();
    }
}

#[test]
fn a_replay_gives_the_same_answer() {
    for (policy, fps) in POLICIES.into_iter().flat_map(|it| [(it, 30), (it, 144)]) {
        let mut range = ShootingRange::with(jittery(300), fps, |game| game.replay(Replay::Always));
        let target = range.launch(policy);
        let confirmed = range.volley(target, 50, 0.0);
        let runs = range.shooter_log.all();
        assert!(runs.iter().filter(|it| it.replayed).count() > 300);
        for run in runs {
            let first = range.shooter_log.at(run.tick).unwrap();
            assert_eq!(run.victim(), Some(target));
            assert_eq!(
                (run.seen, run.rewound, run.hit),
                (first.seen, first.rewound, first.hit)
            );
        }
        assert_eq!(confirmed.len(), 50);
        for shot in confirmed {
            let own = range.shooter_log.at(shot.tick).unwrap();
            assert_eq!((own.seen, own.hit), (shot.seen, shot.hit));
        }
    }
}

#[test]
fn the_host_is_compensated_for_its_own_view() {
    for (policy, fps) in POLICIES
        .into_iter()
        .flat_map(|it| [(it, 30), (it, 50), (it, 144)])
    {
        let mut range = ShootingRange::hosted(fps);
        let target = range.launch(policy);
        let shots = range.volley(target, 100, 0.0);
        assert_eq!(shots.len(), 100);
        for shot in &shots {
            assert_eq!(shot.victim(), Some(target), "{shot:?}");
            assert!(shot.error() <= 0.05, "{shot:?}");
            assert_eq!(shot.seen.predicted(), shot.seen.relayed());
        }
        assert!(shots.iter().any(|it| it.live_hit.is_none()));
    }
}

#[test]
fn a_bot_shoots_at_the_present() {
    for policy in POLICIES {
        let mut range = ShootingRange::new(link(200), 60);
        let target = range.launch(policy);
        let bot = range.spawn(Shooter::default(), PredictionPolicy::ServerRelay);
        range.render_frame();
        for _ in 0..20 {
            range.world(|world| {
                let drawn = world.get::<Target>(target).unwrap().body.position().x;
                let (target, tap) = (Some(target), true);
                world.set_input(
                    bot,
                    Trigger {
                        target,
                        drawn,
                        tap,
                        ..Trigger::default()
                    },
                );
            });
            range.render_frame();
        }
        let shots = range.server_log.all();
        assert_eq!(shots.len(), 20);
        for shot in shots {
            assert_eq!(delays(shot.seen, shot.tick), [0.0; 2]);
            assert_eq!((shot.victim(), shot.error()), (Some(target), 0.0));
            assert_eq!(shot.hit, shot.live_hit);
        }
    }
}

#[test]
fn the_diagnostics_tell_what_was_drawn() {
    let mut range = ShootingRange::new(link(100), 144);
    let (target, player) = (range.launch(POLICIES[1]), range.player());
    let shooter = range.shooter();
    assert_eq!(shooter.max_lag_compensation_ticks(), 9.0);
    assert_eq!(
        shooter.lead(),
        shooter.local_tick() - shooter.verified_server_tick()
    );
    assert!((6..=10).contains(&shooter.lead()));

    let mut drawn = Vec::new();
    for _ in 0..100 {
        let (head, view) = (range.shooter().local_tick(), range.shooter().view_tick());
        assert!((0.0..=1.0).contains(&(head as f64 - view)));
        range.aim(
            target,
            Trigger {
                hold: true,
                ..Trigger::default()
            },
        );
        drawn.extend((range.shooter().local_tick() > head).then_some((head + 1, view)));
    }
    range.shooter().set_input(Trigger::default());
    (0..24).for_each(|_| range.render_frame());
    assert!(drawn.len() > 40);
    for (tick, view) in drawn {
        let seen = range.server_log.at(tick).unwrap().seen;
        assert!((seen.predicted() - view).abs() <= 0.05);
        assert!((6.0..=12.0).contains(&(seen.predicted() - seen.relayed())));
        assert_eq!(
            range.net.server().lag_compensation_tick_of(player, tick),
            Some(seen)
        );
        assert_eq!(
            range.shooter().lag_compensation_tick_of(player, tick),
            Some(seen)
        );
        assert_eq!(
            range.world(|it| it.lag_compensation_tick_of(player, tick)),
            Some(seen)
        );
    }

    let now = range.net.server().local_tick();
    for tick in [now - 100, now + 100] {
        assert_eq!(
            range.net.server().lag_compensation_tick_of(player, tick),
            None
        );
        assert_eq!(
            range.world(|it| it.lag_compensation_tick_of(player, tick)),
            None
        );
    }
    range.net.disconnect(range.client.unwrap());
    range.run_seconds(1);
    assert_eq!(
        range.world(|it| it.lag_compensation_tick_of(player, it.tick())),
        None
    );
}

#[test]
fn a_sync_test_rolls_the_history_back_too() {
    let log = Log::default();
    let shared = log.clone();
    let game = move || {
        game(&shared).on_start(|world| {
            world.spawn(Target::crossing(-10.0, LANE));
        })
    };
    let hold = Trigger {
        hold: true,
        ..Trigger::default()
    };
    let test = SyncTest::new(game).inputs(move |_, _, _| hold);
    test.run_ticks(100).unwrap();
    assert!(log.all().iter().any(|it| it.replayed && it.hit.is_some()));
}
