//! Values that are not finite or are out of range.

use prediction_tests::support::logs::errors_in;

use super::game::*;

#[test]
fn setters_log_an_error_and_change_nothing() {
    for bad in [f32::NAN, f32::INFINITY] {
        let mut character = Walker::new(1.0, 0.0).character;
        let before = format!("{character:?}");
        let errors = errors_in(|| {
            character.set_position(v(bad, 0.0));
            character.set_max_slope(bad);
            character.set_max_slope(90.0);
            character.set_step_height(bad);
            character.set_snap_distance(bad);
            character.set_skin_width(bad);
            character.set_skin_width(0.0);
            character.set_push_force(bad);
        });
        assert_eq!((errors, format!("{character:?}")), (8, before));

        let mut shot = PredictedProjectile::new(Vector::X, Vector::Y);
        let errors = errors_in(|| {
            shot.set_position(v(bad, 0.0));
            shot.set_velocity(v(0.0, bad));
            shot.set_radius(bad);
            shot.set_gravity_scale(bad);
            shot.set_bounce(bad);
            shot.set_bounce(1.5);
            shot.set_friction(bad);
        });
        assert_eq!(
            (errors, shot.position(), shot.velocity()),
            (7, Vector::X, Vector::Y)
        );
        let settings = [
            shot.radius(),
            shot.gravity_scale(),
            shot.bounce(),
            shot.friction(),
        ];
        assert_eq!(settings, [0.05, 1.0, 0.0, 0.2]);
    }
}

#[test]
fn a_move_that_is_not_finite_leaves_the_character_where_it_is() {
    for bad in [f32::NAN, f32::INFINITY, f32::MAX] {
        let mut server = prediction::testing::TestNet::new(game, link()).unwrap();
        let spawn = |world: &mut ServerWorld| world.spawn(Walker::new(1.0, bad)).id();
        let id = server.server_mut().with_world(spawn).unwrap();
        assert!(errors_in(|| server.run_ticks(5).unwrap()) >= 4);
        let walker = server.server().current::<Walker>(id).unwrap();
        assert_eq!(walker.character.position(), v(1.0, STANDING));
    }
}
