//! The terrain and the road, as meshes that are built once.

use std::sync::LazyLock;

use macroquad::prelude::Color;
use prediction::Random;
use prediction::math::Vec3;

use crate::rally::game::{GRID, ROAD_HALF_WIDTH, SAMPLES, TRACK};
use crate::window::meshes::Quads;
use crate::window::paint::{INK, mix};

const GRASS: [Color; 2] = [Color::from_hex(0x5c9e46), Color::from_hex(0x86b04e)];
const ROCK: Color = Color::from_hex(0x8d8578);
pub const GRAVEL: Color = Color::from_hex(0xb99668);
const RUTS: Color = Color::from_hex(0xa58358);
const KERB: Color = Color::from_hex(0xd8483c);
/// The road is drawn this far above the terrain, whose cells cut its curves short.
pub const LIFT: f32 = 0.05;

pub static LANDSCAPE: LazyLock<Quads> = LazyLock::new(|| {
    let mut quads = Quads::default();
    add_terrain(&mut quads);
    add_road(&mut quads);
    quads
});

fn add_terrain(quads: &mut Quads) {
    let mut random = Random::from_seed(0);
    let corners = Vec::from_iter((0..GRID * GRID).map(|n| {
        let (column, row) = (n % GRID, n / GRID);
        let (before, after) = (
            |n: usize| n.saturating_sub(1),
            |n: usize| (n + 1).min(GRID - 1),
        );
        let east = TRACK.vertex(after(column), row) - TRACK.vertex(before(column), row);
        let south = TRACK.vertex(column, after(row)) - TRACK.vertex(column, before(row));
        let (at, normal) = (TRACK.vertex(column, row), south.cross(east).normalize());
        let grass = mix(GRASS[0], GRASS[1], at.y / 18.0 + random.range(0.0..0.35));
        (at, normal, mix(grass, ROCK, (0.86 - normal.y) * 7.0))
    }));
    for first in (0..GRID - 1).flat_map(|row| (0..GRID - 1).map(move |column| row * GRID + column))
    {
        quads.smooth([first + 1, first + GRID + 1, first + GRID, first].map(|n| corners[n]));
    }
}

fn add_road(quads: &mut Quads) {
    const STRIPS: u8 = 14;
    let mut random = Random::from_seed(0);
    let width = 2.0 * ROAD_HALF_WIDTH / f32::from(STRIPS);
    for (sample, strip) in
        (0..SAMPLES).flat_map(|sample| (0..STRIPS).map(move |strip| (sample, strip)))
    {
        let left = f32::from(strip) * width - ROAD_HALF_WIDTH;
        let mut patch = |from: f32, to: f32, color| {
            let corner = |sample, right| TRACK.pose(sample, right).position + Vec3::Y * LIFT;
            let [a, b] = [left, left + width]
                .map(|right| [corner(sample, right), corner(sample + 1, right)]);
            let corners = [(a, from), (b, from), (b, to), (a, to)];
            quads.flat(
                corners.map(|([start, end], along)| start.lerp(end, along)),
                [color; 4],
            );
        };
        if sample == 0 {
            for row in 0..2u8 {
                let color = if (row + strip) % 2 == 0 {
                    INK
                } else {
                    Color::from_hex(0x22252e)
                };
                patch(f32::from(row) / 2.0, f32::from(row + 1) / 2.0, color);
            }
        } else if strip == 0 || strip == STRIPS - 1 {
            patch(0.0, 1.0, if sample % 2 == 0 { KERB } else { INK });
        } else {
            patch(
                0.0,
                1.0,
                mix(
                    GRAVEL,
                    RUTS,
                    f32::from(strip % 3 == 1) * 0.5 + random.range(0.0..0.3),
                ),
            );
        }
    }
}
