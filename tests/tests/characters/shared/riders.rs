//! Where riders are drawn, when they and their platforms have different policies.

use prediction::Pose;
use prediction::math::Vec3;
use prediction_tests::support::net::ms;
use prediction_tests::support::screens::{POLICIES, Screens, drawn, speed_range};

use super::game::*;
use PredictionPolicy::*;

/// A platform that stands still, and on it the owner's walker.
fn boarded(policies: [PredictionPolicy; 2], loss: f64) -> (Screens, [IdentityId; 2]) {
    board(
        Screens::new(game, link().jitter(ms(10)).loss(loss).seed(2)),
        policies,
    )
}

fn board(
    mut screens: Screens,
    [rider, platform]: [PredictionPolicy; 2],
) -> (Screens, [IdentityId; 2]) {
    let owner = screens.owner;
    let ids = screens.edit(|world| {
        let deck = Body::kinematic(v(0.0, -0.5), half(3.0, 0.5), Vector::ZERO);
        let walker = world.spawn(Walker::new(1.0, 0.0)).owner(owner);
        [
            walker.policy(rider).id(),
            world.spawn(deck).policy(platform).id(),
        ]
    });
    screens.run(30);
    (screens, ids)
}

fn steer(screens: &mut Screens, platform: IdentityId, velocity: Vector) {
    screens.edit(|world| world.get_mut::<Body>(platform).unwrap().velocity = velocity);
}

fn spot(peer: &PredictionManager, [rider, platform]: [IdentityId; 2]) -> Pose {
    drawn(peer, platform).inverse() * drawn(peer, rider)
}

#[track_caller]
fn assert_stays(screens: &mut Screens, ids: [IdentityId; 2], frames: u32, case: &str) {
    let start = spot(screens.net.server(), ids);
    for (screen, film) in screens.film(frames, |it| spot(it, ids)).iter().enumerate() {
        let drifts = film.iter().map(|it| it.position.distance(start.position));
        let drift = drifts.fold(0.0, f32::max);
        assert!(drift < 0.03, "{case}, screen {screen}: {drift} m off");
    }
}

#[test]
fn a_rider_keeps_its_spot_whatever_the_policies() {
    for rider in [FullPrediction, PredictedIfOwned, SoftCorrection] {
        for platform in [FullPrediction, ServerRelay, SoftCorrection] {
            let (mut screens, ids) = boarded([rider, platform], 0.02);
            // Each change of course comes unforeseen, so the platform is corrected too.
            for velocity in [v(4.0, 0.0), v(0.0, 4.0), v(-3.0, -3.0)] {
                steer(&mut screens, ids[1], velocity);
                let case = format!("{rider:?} on {platform:?} at {velocity}");
                assert_stays(&mut screens, ids, 70, &case);
            }
        }
    }
}

#[test]
fn it_keeps_its_spot_when_an_input_delay_leaves_one_tick_of_lead() {
    for rider in [FullPrediction, ServerRelay, SoftCorrection] {
        for platform in [FullPrediction, ServerRelay, SoftCorrection] {
            let screens = Screens::new(|| game().input_delay(20), link());
            let (mut screens, ids) = board(screens, [rider, platform]);
            steer(&mut screens, ids[1], v(4.0, 0.0));
            assert_stays(
                &mut screens,
                ids,
                140,
                &format!("{rider:?} on {platform:?}"),
            );
        }
    }
}

#[test]
fn it_keeps_its_spot_for_a_late_joiner_and_through_changes_of_policy() {
    let (mut screens, ids) = boarded([PredictedIfOwned, FullPrediction], 0.0);
    steer(&mut screens, ids[1], v(3.0, 3.0));
    screens.join();
    assert_stays(&mut screens, ids, 30, "a late joiner");
    for policy in POLICIES.into_iter().rev() {
        for id in ids {
            screens.edit(|world| world.set_policy(id, policy));
            assert_stays(&mut screens, ids, 40, &format!("{id} to {policy:?}"));
        }
    }
}

#[test]
fn it_does_not_pop_when_it_jumps_lands_or_loses_its_platform() {
    for policies in [
        [PredictedIfOwned, FullPrediction],
        [FullPrediction; 2],
        [ServerRelay; 2],
    ] {
        let (mut screens, [rider, platform]) = boarded(policies, 0.0);
        screens.edit(|world| {
            world
                .get_mut::<Walker>(rider)
                .unwrap()
                .character
                .set_position(v(2.5, STANDING))
        });
        screens.run(10);
        steer(&mut screens, platform, v(4.0, 0.0));
        screens.run(90);
        let (walk, jump) = (Vector::ZERO, true);
        screens
            .net
            .client_mut(screens.clients[0])
            .set_input(Stick { walk, jump });
        let mut films = screens.film(200, |it| drawn(it, rider));
        let walker = screens.net.server().current::<Walker>(rider).unwrap();
        assert!(walker.airborne_ticks > 30 && walker.character.is_grounded());
        screens.edit(|world| world.despawn(platform));
        films.extend(screens.film(50, |it| drawn(it, rider)));
        for (index, film) in films.iter().enumerate() {
            let [_, most] = speed_range(film, |from, to| (to.position.x - from.position.x).abs());
            assert!(most < 9.0, "{policies:?}, film {index}: {most} m/s");
        }
    }
}

#[test]
fn a_teleport_of_its_platform_does_not_take_it_along() {
    let mut screens = Screens::new(game, link());
    let rider = screens.edit(|world| {
        let ground = world.spawn(Block::new(v(0.0, -0.5), 2.0, 0.5)).id();
        let (when, wait) = (Leap::Late, 40);
        world.spawn(Teleporter { ground, when, wait });
        world.spawn(Walker::new(0.0, 0.0)).policy(ServerRelay).id()
    });
    screens.run(20);
    for film in screens.film(120, |it| drawn(it, rider).position) {
        assert!(film.iter().all(|it| it.x == 0.0) && film[120].y < 0.5);
    }
}

#[test]
fn a_projectile_that_sticks_is_drawn_on_its_spot_and_turns_with_it() {
    let mut screens = Screens::new(game, link());
    let ids = screens.edit(|world| {
        let arrow = PredictedProjectile::new(v(1.0, 0.3), v(0.0, -2.0)).with_bounce(0.0);
        let board = world.spawn(Block::new(v(0.0, -0.5), 3.0, 0.5)).id();
        [
            world.spawn(Shot::new(arrow)).policy(ServerRelay).id(),
            board,
        ]
    });
    screens.run(30);
    screens.edit(|world| {
        let board = world.get_mut::<Block>(ids[1]).unwrap();
        (board.velocity, board.spin) = (v(2.0, 0.0), Vec3::Z * 0.5);
    });
    screens.run(30);
    assert_stays(&mut screens, ids, 100, "an arrow");
    let turns: Vec<_> = screens.peers().map(|it| spot(it, ids).rotation).collect();
    assert!(turns.iter().all(|it| it.angle_between(turns[0]) < 0.02));
}
