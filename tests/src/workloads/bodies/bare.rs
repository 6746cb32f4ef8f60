//! A scene in plain rapier: the least that simulating it can cost.

use std::time::Duration;

use cpu_time::ThreadTime;
use prediction::math::Vec3;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};

use super::scene::{Body, FRICTION, Scene, Shape};

pub struct Bare {
    scene: Scene,
    world: PhysicsWorld,
    players: Vec<RigidBodyHandle>,
    frame: u64,
}

impl Bare {
    pub fn new(scene: Scene) -> Self {
        let mut world = PhysicsWorld::default();
        for (centre, half) in scene.blocks() {
            let block = ColliderBuilder::cuboid(half.x, half.y, half.z).translation(centre);
            world.colliders.insert(block.friction(FRICTION));
        }
        for position in scene.box_positions() {
            insert(&mut world, scene.boxes, position);
        }
        let players = (0..scene.players)
            .map(|index| insert(&mut world, scene.player, scene.player_position(index)))
            .collect();
        Self {
            scene,
            world,
            players,
            frame: 0,
        }
    }

    /// Drives the players and steps, and gives the time that it took.
    pub fn run(&mut self, frames: u64) -> Duration {
        let (start, delta) = (ThreadTime::now(), self.world.integration_parameters.dt);
        for _ in 0..frames {
            for (index, player) in self.players.iter().enumerate() {
                let body = &mut self.world.bodies[*player];
                let direction = self.scene.steer(index, self.frame, body.translation());
                let (force, torque) = self.scene.drive(direction);
                body.apply_impulse(force * delta, true);
                body.apply_torque_impulse(torque * delta, true);
            }
            self.world.step();
            self.frame += 1;
        }
        start.elapsed()
    }
}

fn insert(world: &mut PhysicsWorld, of: Body, position: Vec3) -> RigidBodyHandle {
    let body = RigidBodyBuilder::dynamic()
        .translation(position)
        .linear_damping(of.damping)
        .angular_damping(of.damping);
    let half = of.size / 2.0;
    let collider = match of.shape {
        Shape::Ball => ColliderBuilder::ball(half),
        Shape::Cube => ColliderBuilder::cuboid(half, half, half),
    };
    world
        .insert(body, collider.mass(of.mass).friction(FRICTION))
        .0
}
