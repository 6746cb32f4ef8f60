//! Characters.

use prediction::prelude::*;

use super::dim::{Character, Collider, Move, Vector, degrees, turn, xy};
use super::{assert_close, floor, game, place};
use crate::program::support::{Outcome, assert_near, converge, join, serve, spawn};

/// It walks along x at 3 m/s.
#[predicted]
struct Walker {
    #[module]
    character: Character,
    ground: Option<IdentityId>,
    wall: Option<IdentityId>,
    walked: f32,
}

#[identity]
impl PredictedIdentity for Walker {
    fn simulate(&mut self, sim: &mut Sim) {
        let moved: Move = self.character.move_by(xy(3.0, -1.0) * sim.delta(), sim);
        assert_eq!(moved.is_grounded(), self.character.is_grounded());
        self.ground = moved.ground().map(|hit| hit.identity);
        self.wall = moved.hits().first().map(|hit| hit.identity).or(self.wall);
        self.walked += moved.translation().x;
    }
}

#[test]
fn a_character_climbs_its_step_height_and_stops_at_a_wall() -> Outcome {
    for (step_height, climbs) in [(0.7, true), (0.0, false)] {
        let mut net = serve(|| game().identity::<Walker>())?;
        let ground = floor(&mut net)?;
        let step = place(&mut net, 7.0, -4.5, Collider::cuboid(Vector::splat(5.0)))?;
        let wall = place(&mut net, 7.0, 0.0, Collider::cuboid(Vector::splat(3.0)))?;
        let character = Character::new(Collider::capsule(0.5, 0.25))
            .at(xy(0.0, 0.8))
            .with_accuracy(FloatAccuracy::Full)
            .with_step_height(step_height);
        let id = spawn(&mut net, Walker { character, ground: None, wall: None, walked: 0.0 })?;
        join(&mut net)?;
        net.run_ticks(60)?;
        let walker = net.server().current::<Walker>(id)?;
        let (end, under, ahead) = if climbs { (xy(3.75, 1.25), step, wall) } else { (xy(1.75, 0.75), ground, step) };
        assert_close(walker.character.position(), end, 0.1);
        assert_near(walker.walked, end.x, 0.1);
        assert_eq!((walker.character.ground(), walker.ground, walker.wall), (Some(under), Some(under), Some(ahead)));
        converge(&mut net)?;
    }
    Ok(())
}

#[test]
fn builders_and_setters_show_in_getters() {
    let settings = |it: &Character| [it.max_slope(), it.step_height(), it.snap_distance(), it.skin_width(), it.push_force()];
    let plain = Character::new(Collider::ball(0.5));
    assert_eq!(settings(&plain), [45.0, 0.3, 0.3, 0.02, 500.0]);
    let mut character = plain
        .with_rotation(turn(10.0))
        .with_max_slope(30.0)
        .with_step_height(0.5)
        .with_snap_distance(0.25)
        .with_skin_width(0.05)
        .with_push_force(100.0);
    assert_eq!(settings(&character), [30.0, 0.5, 0.25, 0.05, 100.0]);
    assert_near(degrees(character.rotation()), 10.0, 0.01);

    character.set_max_slope(60.0);
    character.set_step_height(0.1);
    character.set_snap_distance(0.2);
    character.set_skin_width(0.01);
    character.set_push_force(0.0);
    character.set_position(xy(1.0, 2.0));
    character.set_rotation(turn(20.0));
    character.collider_mut().set_tag(4);
    character.transform_mut().set_relative(true);
    assert_eq!(settings(&character), [60.0, 0.1, 0.2, 0.01, 0.0]);
    assert_near(degrees(character.rotation()), 20.0, 0.01);
    assert_eq!((character.position(), character.collider().tag(), character.transform().is_relative()), (xy(1.0, 2.0), 4, true));
}
