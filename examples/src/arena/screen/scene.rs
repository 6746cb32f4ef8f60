//! Draws the client's view: each identity where the library says that it is to be seen now.

use std::f32::consts::{FRAC_PI_2, TAU};

use macroquad::prelude::{Color, set_camera, set_default_camera};
use prediction::math::{Quat, Vec3};
use prediction::{Pose, PredictionManager};

use crate::arena::game::{Ball, Crate, Grenade, HALF_WIDTH};
use crate::window::camera::CameraView;
use crate::window::meshes::{Lighting, Quads};
use crate::window::paint::{self, ACCENT, CORAL, INK, fade};
use crate::window::players::color_of;

const SKY: [Color; 2] = [Color::from_hex(0x1c2547), Color::from_hex(0x090c18)];
const FLOOR: Color = Color::from_hex(0x425277);
const SHADOW: Color = Color::from_hex(0x2a3453);
const WALL: Color = Color::from_hex(0x46557f);
const PLANKS: Color = Color::from_hex(0xdba362);
const BEAMS: Color = Color::from_hex(0x9c6535);
const IRON: Color = Color::from_hex(0x23262e);
/// Only this much of a wall is drawn solid, so that the camera can look over it.
const RAIL_HEIGHT: f32 = 0.6;
const TILE: f32 = 2.0;

pub fn draw(client: &PredictionManager, camera_view: &CameraView, lighting: &Lighting) {
    if !camera_view.is_inset() {
        paint::sky(SKY[0], SKY[1]);
    }

    set_camera(&camera_view.without_depth());
    let mut floor = Quads::default();
    floor.flat(square(Vec3::ZERO, HALF_WIDTH), [FLOOR; 4]);
    floor.draw();
    let shadows = bodies(client, Quads::plain_crate);
    shadows.into_shadow(HALF_WIDTH, SHADOW).draw();
    markings().draw();

    lighting.lit(camera_view, || {
        rails().draw();
        bodies(client, Quads::wooden_crate).draw();
    });
    glass().draw();
    set_default_camera();
}

fn bodies(client: &PredictionManager, add_crate: fn(&mut Quads, Pose)) -> Quads {
    let mut quads = Quads::default();
    for it in client.view::<Crate>() {
        add_crate(&mut quads, it.pose());
    }
    for ball in client.view::<Ball>() {
        let color = color_of(ball.owner(), client.local_player());
        quads.ball(ball.pose(), Ball::RADIUS, color, INK);
    }
    for grenade in client.view::<Grenade>() {
        quads.ball(at(grenade.position()), Grenade::RADIUS, IRON, CORAL);
    }
    quads
}

impl Quads {
    fn plain_crate(&mut self, pose: Pose) {
        self.cuboid(pose, Vec3::splat(Crate::HALF_SIZE), PLANKS);
    }

    fn wooden_crate(&mut self, pose: Pose) {
        const BEAM: f32 = 0.06;
        let inner = Crate::HALF_SIZE - BEAM;
        self.cuboid(pose, Vec3::splat(inner + BEAM / 3.0), PLANKS);
        for axis in 0..3 {
            let [along, u, v] = [0, 1, 2].map(|n| Vec3::AXES[(axis + n) % 3]);
            for corner in [u + v, u - v, -u - v, v - u] {
                let half = along * inner + BEAM;
                self.cuboid(pose * at(corner * inner), half, BEAMS);
            }
            // One slab through the crate shows as a brace on two opposite sides.
            let slant = Pose::new(Vec3::ZERO, Quat::from_axis_angle(along, TAU / 8.0));
            let half = along * (inner + 0.8 * BEAM) + u * inner * 1.35 + v * 0.8 * BEAM;
            self.cuboid(pose * slant, half, BEAMS);
        }
    }
}

fn at(position: Vec3) -> Pose {
    Pose::new(position, Quat::IDENTITY)
}

fn square(centre: Vec3, half: f32) -> [Vec3; 4] {
    let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)];
    corners.map(|(x, z)| centre + Vec3::new(x, 0.0, z) * half)
}

/// The turns that take one wall to each of the four.
fn sides() -> [Quat; 4] {
    [0.0, 1.0, 2.0, 3.0].map(|n| Quat::from_rotation_y(n * FRAC_PI_2))
}

/// They are translucent, so the shadows under them show.
fn markings() -> Quads {
    let mut quads = Quads::default();
    let tiles = (2.0 * HALF_WIDTH / TILE) as u8;
    for (row, column) in (0..tiles).flat_map(|row| (0..tiles).map(move |column| (row, column))) {
        let [x, z] = [row, column].map(|n| (f32::from(n) + 0.5) * TILE - HALF_WIDTH);
        let strength = if (row + column) % 2 == 0 { 0.11 } else { 0.08 };
        let corners = square(Vec3::new(x, 0.0, z), TILE / 2.0 - 0.025);
        let light = |corner: Vec3| fade(INK, strength * (1.5 - corner.length() / HALF_WIDTH));
        quads.flat(corners, corners.map(light));
    }
    for step in 0..64u8 {
        let [from, to] = [step, step + 1].map(|n| Quat::from_rotation_y(f32::from(n) / 64.0 * TAU));
        let [inner, outer] = [6.9, 7.0].map(|radius| Vec3::X * radius);
        let corners = [from * inner, from * outer, to * outer, to * inner];
        quads.flat(corners, [fade(ACCENT, 0.3); 4]);
    }
    quads
}

fn rails() -> Quads {
    let mut quads = Quads::default();
    for side in sides().map(|turn| Pose::new(Vec3::ZERO, turn)) {
        let centre = Vec3::new(HALF_WIDTH + 0.25, RAIL_HEIGHT / 2.0, 0.0);
        let half = Vec3::new(0.25, RAIL_HEIGHT / 2.0, HALF_WIDTH + 0.5);
        quads.cuboid(side * at(centre), half, WALL);
        let light = Vec3::new(HALF_WIDTH + 0.03, RAIL_HEIGHT, 0.0);
        let half = Vec3::new(0.04, 0.03, HALF_WIDTH + 0.07);
        quads.cuboid(side * at(light), half, ACCENT);
    }
    quads
}

/// A hint that the walls go on above their rails.
fn glass() -> Quads {
    let mut quads = Quads::default();
    let (low, high) = (fade(ACCENT, 0.14), fade(ACCENT, 0.0));
    for turn in sides() {
        let corners = [(-1.0, 0.0), (1.0, 0.0), (1.0, 1.2), (-1.0, 1.2)];
        let place = |(z, y)| turn * Vec3::new(HALF_WIDTH, RAIL_HEIGHT + y, z * HALF_WIDTH);
        quads.flat(corners.map(place), [low, low, high, high]);
    }
    quads
}
