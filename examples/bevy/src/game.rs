//! The rules, which know nothing of Bevy: shove crates off a platform.

use prediction::math::{Vec2, Vec3};
use prediction::prelude::*;
use prediction_physics::prelude::*;

pub const FLOOR_SIZE: Vec3 = Vec3::new(16.0, 1.0, 12.0);
const LOWEST: f32 = -6.0;

#[derive(Input, Default)]
pub struct Controls {
    pub push: Vec2,
}

#[derive(Predicted)]
pub struct CrateFell;

#[predicted]
pub struct Floor {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Floor {}

#[predicted]
pub struct Ball {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Ball {
    type Input = Controls;

    fn simulate(&mut self, controls: &Controls, sim: &mut Sim) {
        // A client can send any input, so limit it here.
        let push = controls.push.clamp_length_max(1.0) * 20.0;
        self.body.add_force(Vec3::new(push.x, 0.0, -push.y), ForceMode::Acceleration);
        if self.body.position().y < LOWEST {
            self.body.set_position(Vec3::Y * 3.0);
            self.body.set_velocity(Vec3::ZERO);
            sim.reset_interpolation();
        }
    }
}

#[predicted]
pub struct Crate {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Crate {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.body.position().y < LOWEST {
            sim.emit(CrateFell);
            sim.despawn(sim.id());
            sim.spawn(Crate::above(sim.random().range(-5.0..5.0), -2.0, 6.0));
        }
    }
}

impl Crate {
    fn above(x: f32, z: f32, height: f32) -> Self {
        let body = PredictedRigidbody::dynamic().at(Vec3::new(x, height, z));
        Self { body, collider: PredictedCollider::cuboid(Vec3::splat(0.5)) }
    }
}

pub fn game() -> Game {
    Game::new("shove")
        .plugin(Physics3d::default())
        .identity::<Floor>()
        .identity::<Ball>()
        .identity::<Crate>()
        .event::<CrateFell>()
        .on_start(|world| {
            let transform = PredictedTransform::at(Vec3::NEG_Y * 0.5);
            world.spawn(Floor { transform, collider: PredictedCollider::cuboid(FLOOR_SIZE / 2.0) });
            for (row, column) in (0..4).flat_map(|row| (row..4).map(move |column| (row, column))) {
                let x = (column as f32 - row as f32 / 2.0 - 1.5) * 1.1;
                world.spawn(Crate::above(x, -2.0, row as f32 + 0.5));
            }
        })
        .on_join(|world, join| {
            let start = Vec3::new(world.random().range(-2.0..2.0), 2.0, 3.0);
            let body = PredictedRigidbody::dynamic().at(start).with_mass(8.0).with_linear_damping(1.0);
            world.spawn(Ball { body, collider: PredictedCollider::ball(0.6) }).owner(join.player());
        })
}
