//! A scene as a game, with everything fully predicted.

use prediction::math::{Vec2, Vec3};
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::scene::{Body, FRICTION, Scene, Shape};

#[predicted]
struct Block {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Block {}

#[predicted]
pub struct Prop {
    #[module]
    pub body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Prop {}

#[derive(Input, Default)]
pub struct Steering {
    #[predicted(precision = 0.01)]
    pub direction: Vec2,
}

#[predicted]
pub struct Player {
    #[module]
    pub body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Player {
    type Input = Steering;

    fn simulate(&mut self, input: &Steering, sim: &mut Sim) {
        let (force, torque) = sim.resource::<Scene>().drive(input.direction);
        self.body.add_force(force, ForceMode::Force);
        self.body.add_torque(torque, ForceMode::Force);
    }
}

fn modules(of: Body, position: Vec3) -> (PredictedRigidbody, PredictedCollider) {
    let body = PredictedRigidbody::dynamic()
        .at(position)
        .with_mass(of.mass)
        .with_linear_damping(of.damping)
        .with_angular_damping(of.damping)
        .with_accuracy(FloatAccuracy::Medium);
    let collider = match of.shape {
        Shape::Ball => PredictedCollider::ball(of.size / 2.0),
        Shape::Cube => PredictedCollider::cuboid(Vec3::splat(of.size / 2.0)),
    };
    (body, collider.with_friction(FRICTION))
}

pub fn game(scene: Scene) -> Game {
    Game::new("bodies")
        .plugin(Physics3d::default())
        .send_rate(scene.send_rate)
        .resource(scene)
        .identity::<Block>()
        .identity::<Prop>()
        .identity::<Player>()
        .on_start(move |world| {
            for (centre, half_extents) in scene.blocks() {
                world.spawn(Block {
                    transform: PredictedTransform::at(centre),
                    collider: PredictedCollider::cuboid(half_extents).with_friction(FRICTION),
                });
            }
            for position in scene.box_positions() {
                let (body, collider) = modules(scene.boxes, position);
                world.spawn(Prop { body, collider });
            }
        })
        .on_join(move |world, join| {
            let position = scene.player_position(world.ids::<Player>().len());
            let (body, collider) = modules(scene.player, position);
            world.spawn(Player { body, collider }).owner(join.player());
        })
}
