//! Draws a map from its blocks.

use macroquad::prelude::Color;
use prediction::math::{Quat, Vec3};
use prediction::{Pose, PredictionManager};
use prediction_physics::prelude::*;

use crate::squad::game::{Block, HALF_WIDTH, Material};
use crate::window::meshes::Quads;
use crate::window::paint::mix;

const TILE: f32 = 3.0;
const CONTAINERS: [u32; 3] = [0x4fb0a0, 0xe8a63c, 0x93b05a];

/// The colours of one map.
pub struct Palette {
    pub sky: Color,
    pub horizon: Color,
    floor: Color,
    stone: Color,
}

const fn palette([sky, horizon, floor, stone]: [u32; 4]) -> Palette {
    Palette {
        sky: Color::from_hex(sky),
        horizon: Color::from_hex(horizon),
        floor: Color::from_hex(floor),
        stone: Color::from_hex(stone),
    }
}

/// In the order of `MAPS`.
pub const PALETTES: [Palette; 2] = [
    palette([0x3d76c4, 0xc9dcec, 0x7d848f, 0xb4b8c0]),
    palette([0x4a4a9c, 0xf6c89a, 0xc4a070, 0xe0c8a0]),
];

impl Palette {
    pub fn shadow(&self) -> Color {
        mix(self.floor, Color::from_hex(0x1c2040), 0.35)
    }

    pub fn floor(&self) -> Quads {
        let (mut quads, tiles) = (Quads::default(), (HALF_WIDTH / TILE) as i16);
        for (x, z) in (-tiles..tiles).flat_map(|x| (-tiles..tiles).map(move |z| (x, z))) {
            let color = mix(
                self.floor,
                self.stone,
                f32::from((x * 7 + z * 13 + x * z).rem_euclid(5)) * 0.045,
            );
            let corner = |(right, down): (i16, i16)| {
                Vec3::new(f32::from(x + right), 0.0, f32::from(z + down)) * TILE
            };
            quads.flat([(0, 0), (1, 0), (1, 1), (0, 1)].map(corner), [color; 4]);
        }
        quads
    }

    /// All blocks but the floor. Trims show their size and distance, and shadows need none.
    pub fn blocks(&self, peer: &PredictionManager, with_trims: bool) -> Quads {
        let mut quads = Quads::default();
        for block in peer.view::<Block>() {
            let PredictedShape::Cuboid { half_extents: half } = block.collider.shape() else {
                continue;
            };
            let centre = block.collider.offset();
            let (color, spacing) = match block.material {
                Material::Ground => continue,
                Material::Stone => (self.stone, 3.0),
                Material::Crate => (Color::from_hex(0xd9a566), 1.1),
                Material::Container => (
                    Color::from_hex(CONTAINERS[centre.x.abs() as usize % 3]),
                    0.5,
                ),
            };
            quads.cuboid(Pose::new(centre, Quat::IDENTITY), half, color);
            if with_trims {
                add_trims(
                    &mut quads,
                    centre,
                    half,
                    spacing,
                    mix(color, Color::from_hex(0x20243a), 0.25),
                );
            }
        }
        quads
    }
}

/// Strips along the edges of each side, and ribs between them.
fn add_trims(quads: &mut Quads, centre: Vec3, half: Vec3, spacing: f32, color: Color) {
    const WIDTH: f32 = 0.06;
    for out in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
        let along = out.cross(Vec3::Y).abs();
        let (middle, reach) = (centre + out * (half + 0.02), half.dot(along));
        let mut strip = |[x, y]: [f32; 2], [w, h]: [f32; 2]| {
            let corners = [(-w, -h), (w, -h), (w, h), (-w, h)];
            quads.smooth(corners.map(|(right, up)| {
                (
                    middle + along * (x + right) + Vec3::Y * (y + up),
                    out,
                    color,
                )
            }));
        };
        for side in [-1.0, 1.0] {
            strip([0.0, side * (half.y - WIDTH)], [reach, WIDTH]);
        }
        let ribs = (2.0 * reach / spacing).round().max(1.0) as u8;
        for rib in 0..=ribs {
            strip(
                [
                    (reach - WIDTH) * (2.0 * f32::from(rib) / f32::from(ribs) - 1.0),
                    0.0,
                ],
                [WIDTH, half.y],
            );
        }
    }
}
