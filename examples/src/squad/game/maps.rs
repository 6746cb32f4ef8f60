//! The maps. Each half is the other turned around, so neither team has the better side.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::prelude::*;

use self::Material::{Container, Crate, Ground, Stone};
use super::team::WALLS;

/// From the centre to the outer walls, in metres.
pub const HALF_WIDTH: f32 = 30.0;

/// What a block looks like.
#[derive(Predicted, Clone, Copy, PartialEq)]
pub enum Material {
    /// The floor.
    Ground,
    /// Walls and pillars.
    Stone,
    /// Cover to jump on.
    Crate,
    /// Cover to hide behind.
    Container,
}

/// A box that never moves.
#[predicted]
pub struct Block {
    /// Its place is its offset.
    #[module]
    pub collider: PredictedCollider,
    /// For drawing.
    pub material: Material,
}

#[identity]
impl PredictedIdentity for Block {}

/// A place to fight in.
pub struct Map {
    /// As the level is called.
    pub name: &'static str,
    /// The centre's x and z, and the size.
    half: &'static [(Material, [f32; 2], [f32; 3])],
}

/// They are played in turn.
#[rustfmt::skip]
pub const MAPS: [Map; 2] = [
    Map { name: "Depot", half: &[
        (Container, [-5.0, 14.0], [2.6, 2.8, 6.0]),  (Container, [-17.0, 13.0], [2.6, 2.8, 9.0]),
        (Container, [14.0, 8.0], [9.0, 2.8, 2.6]),   (Container, [3.5, 0.0], [2.6, 5.6, 6.0]),
        (Stone, [24.0, 17.0], [6.0, 7.0, 6.0]),      (Crate, [1.0, 20.0], [2.2, 1.1, 1.1]),
        (Crate, [6.0, 12.0], [1.1, 1.1, 1.1]),       (Crate, [-10.0, 18.0], [1.1, 1.1, 1.1]),
        (Crate, [-23.0, 3.0], [2.2, 2.2, 2.2]),      (Crate, [-21.3, 3.0], [1.1, 1.1, 1.1]),
        (Crate, [12.0, 1.0], [1.1, 1.1, 2.2]),
    ] },
    Map { name: "Ruins", half: &[
        (Stone, [-6.0, 20.0], [6.0, 1.1, 1.0]),      (Stone, [11.0, 17.0], [7.0, 2.4, 1.0]),
        (Stone, [20.0, 6.0], [1.0, 4.0, 10.0]),      (Stone, [-19.0, 12.0], [9.0, 3.4, 1.0]),
        (Stone, [4.0, 4.0], [1.4, 7.0, 1.4]),        (Stone, [-4.0, 4.0], [1.4, 7.0, 1.4]),
        (Stone, [4.0, 10.0], [1.4, 4.5, 1.4]),       (Stone, [-4.0, 10.0], [1.4, 2.6, 1.4]),
        (Stone, [0.0, 2.5], [10.5, 0.25, 5.0]),      (Crate, [12.0, 5.0], [1.1, 1.1, 2.2]),
        (Crate, [-11.0, 9.0], [2.2, 2.2, 2.2]),
    ] },
];

impl Map {
    pub(super) fn build(&self, world: &ServerWorld) {
        let block = |material, centre, size: Vec3| {
            let collider = PredictedCollider::cuboid(size / 2.0)
                .with_offset(centre)
                .with_layers(WALLS);
            world.spawn(Block { collider, material });
        };
        let (edge, width) = (HALF_WIDTH + 0.5, 2.0 * HALF_WIDTH + 2.0);
        block(Ground, Vec3::NEG_Y * 0.5, Vec3::new(width, 1.0, width));
        let outer = [
            (Stone, [0.0, edge], [width, 4.5, 1.0]),
            (Stone, [edge, 0.0], [1.0, 4.5, width - 2.0]),
        ];
        for &(material, [x, z], size) in self.half.iter().chain(&outer) {
            for side in [1.0, -1.0] {
                block(
                    material,
                    Vec3::new(x * side, size[1] / 2.0, z * side),
                    size.into(),
                );
            }
        }
    }
}

/// Whether a peer draws no block between two points.
pub fn is_in_sight(peer: &PredictionManager, from: Vec3, to: Vec3) -> bool {
    let (ray, walls) = (
        Ray::new(from, to - from),
        QueryFilter::default().layers(WALLS),
    );
    (peer.drawn_physics().raycast(ray, from.distance(to), walls)).is_none()
}
