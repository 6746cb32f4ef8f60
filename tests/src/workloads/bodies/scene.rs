//! A scene as plain numbers, so that the game and bare rapier build and drive the same one.

use prediction::Random;
use prediction::math::{Vec2, Vec3, Vec3Swizzles};

pub const FRICTION: f32 = 0.5;
const WALL_HEIGHT: f32 = 4.0;
const FRAMES_PER_GOAL: u64 = 120;

#[derive(Clone, Copy)]
pub enum Shape {
    Ball,
    Cube,
}

#[derive(Clone, Copy)]
pub struct Body {
    pub shape: Shape,
    /// The edge or the diameter.
    pub size: f32,
    pub mass: f32,
    /// Both linear and angular.
    pub damping: f32,
}

#[derive(Clone, Copy)]
pub struct Scene {
    /// From the centre to each wall, if there are walls.
    pub walls: Option<f32>,
    pub boxes: Body,
    pub box_count: usize,
    /// Of the boxes' square grid.
    pub pitch: f32,
    pub player: Body,
    pub players: usize,
    /// Players start this far from the centre along z, and their goals are within it on both axes.
    pub reach: f32,
    pub force: f32,
    pub torque: f32,
    pub send_rate: u32,
}

impl Scene {
    /// The centre and half extents of the floor and of each wall.
    pub fn blocks(&self) -> Vec<(Vec3, Vec3)> {
        let mut blocks = vec![(Vec3::NEG_Y * 0.5, Vec3::new(50.0, 0.5, 50.0))];
        if let Some(distance) = self.walls {
            let half = Vec3::new(0.5, WALL_HEIGHT / 2.0, distance + 1.0);
            for side in [-1.0, 1.0] {
                let centre = Vec3::new(side * (distance + half.x), half.y, 0.0);
                blocks.extend([(centre, half), (centre.zyx(), half.zyx())]);
            }
        }
        blocks
    }

    pub fn box_positions(self) -> impl Iterator<Item = Vec3> {
        let side = (self.box_count as f32).sqrt().ceil() as usize;
        let place = move |n: usize| (n as f32 - (side - 1) as f32 / 2.0) * self.pitch;
        let height = self.boxes.size / 2.0;
        (0..self.box_count).map(move |i| Vec3::new(place(i % side), height, place(i / side)))
    }

    pub fn player_position(&self, index: usize) -> Vec3 {
        let x = 4.0 * (index / 2) as f32 - 6.0;
        let z = [-self.reach, self.reach][index % 2];
        Vec3::new(x, self.player.size / 2.0, z)
    }

    /// The direction from a player's position to its present goal.
    pub fn steer(&self, index: usize, frame: u64, position: Vec3) -> Vec2 {
        let mut random = Random::from_seed(((index as u64) << 32) | (frame / FRAMES_PER_GOAL));
        let goal = (Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0) * self.reach;
        (goal - position.xz()).normalize_or_zero()
    }

    /// The force that pushes a player in a direction, and the torque that rolls it that way.
    pub fn drive(&self, direction: Vec2) -> (Vec3, Vec3) {
        let along = Vec3::new(direction.x, 0.0, direction.y);
        (along * self.force, Vec3::Y.cross(along) * self.torque)
    }
}
