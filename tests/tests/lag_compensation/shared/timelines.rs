//! Targets whose timeline changes, or is not that of what carries them.

use prediction::prelude::*;
use prediction_physics::ColliderRollback;

use super::dim::{Character, Collider, half_extents, past, v};
use super::game::{LANE, Prop, STRIDE, Trigger, any, plate, up_from};
use super::shooting_range::{POLICIES, ShootingRange, link};

#[test]
fn a_passenger_is_hit_where_it_is_drawn_whatever_the_two_policies() {
    for of_vehicle in POLICIES {
        for of_passenger in POLICIES {
            let mut range = ShootingRange::new(link(100), 60);
            let mut vehicle = Prop::wall(0.0, -LANE, plate());
            vehicle.stride = STRIDE;
            let vehicle = range.spawn(vehicle, of_vehicle);
            let mut passenger = Prop::target(0.0, 2.0 * LANE, plate());
            passenger.transform.set_relative(true);
            let passenger = range.spawn(passenger, of_passenger);
            range.world(|world| world.set_parent(passenger, vehicle));
            range.run_seconds(2);
            let shots = range.volley(passenger, 20, 0.0);
            assert_eq!(shots.len(), 20);
            for shot in shots {
                let predicted = range.shooter_log.at(shot.tick).unwrap();
                let victims = [shot.victim(), predicted.victim()];
                assert_eq!(
                    victims,
                    [Some(passenger); 2],
                    "{of_vehicle:?} {of_passenger:?}"
                );
                assert!(shot.error() < 0.05, "{shot:?}");
            }
        }
    }
}

/// Walks slowly against the platform's motion.
#[predicted]
struct Rider(#[module] Character, #[module] ColliderRollback);

#[identity]
impl PredictedIdentity for Rider {
    fn simulate(&mut self, sim: &mut Sim) {
        self.0.move_by(v(-2.0, -1.0) * sim.delta(), sim);
    }
}

#[test]
fn a_rider_is_hit_where_it_is_drawn_on_its_platform() {
    let [predicted, relayed] = POLICIES;
    for [of_platform, of_rider] in [[predicted, relayed], [predicted; 2], [relayed; 2]] {
        let mut range = ShootingRange::with(link(100), 60, Game::identity::<Rider>);
        // It lies below the line from which the shots start.
        let mut platform = Prop::wall(0.0, -0.6, Collider::cuboid(half_extents(50.0, 0.5)));
        platform.stride = STRIDE;
        range.spawn(platform, of_platform);
        let character = Character::new(plate()).at(v(0.0, 0.92));
        let rider = range.spawn(Rider(character, ColliderRollback::new()), of_rider);
        range.run_seconds(2);
        let shots = range.volley(rider, 20, 0.0);
        assert_eq!(shots.len(), 20);
        for shot in shots {
            let predicted = range.shooter_log.at(shot.tick).unwrap();
            let victims = [shot.victim(), predicted.victim()];
            assert_eq!(victims, [Some(rider); 2], "{of_platform:?} {of_rider:?}");
            assert!(shot.error() < 0.05, "{shot:?}");
        }
    }
}

#[test]
fn a_target_is_in_one_place_throughout_a_change_of_owner() {
    let mut range = ShootingRange::new(link(100), 60);
    let player = range.player();
    let target = Prop::target(0.0, LANE, plate());
    let target = range.spawn(target, PredictionPolicy::PredictedIfOwned);
    range.run_seconds(1);
    for owner in [Some(player), None, Some(player)] {
        range.world(|world| world.set_owner(target, owner));
        for _ in 0..40 {
            range.aim(target, Trigger::default());
            let hits = range.world(|world| {
                let seen = world.lag_compensation_tick_of(player, world.tick() - 1);
                past(world).raycast_all(seen.unwrap(), up_from(0.0), 100.0, any())
            });
            assert_eq!(hits.len(), 1, "to {owner:?}");
        }
    }
}

#[test]
fn the_shooter_keeps_hitting_a_target_whose_policy_changes() {
    let mut range = ShootingRange::new(link(100), 60);
    let target = range.spawn(Prop::target(0.0, LANE, plate()), POLICIES[0]);
    range.run_seconds(1);
    let held = Trigger {
        hold: true,
        ..Trigger::default()
    };
    for policy in [POLICIES[1], POLICIES[0], POLICIES[1]] {
        range.world(|world| world.set_policy(target, policy));
        (0..40).for_each(|_| range.aim(target, held));
    }
    let shots = range.shooter_log.all();
    assert!(shots.len() >= 120);
    for shot in shots {
        assert_eq!(shot.victim(), Some(target), "{shot:?}");
    }
}
