//! Draws the client's view: each identity where the library says that it is to be seen now.

use std::f32::consts::TAU;

use macroquad::prelude::{Color, Rect, draw_ellipse, screen_height, screen_width};
use prediction::PredictionManager;
use prediction::math::{Vec2, vec2};

use crate::platformer::game::{Coin, Collected, Ferry, Ground, Hero, PushableCrate};
use crate::run::own;
use crate::window::paint::{self, AMBER, CORAL, INK, fade, mix};

const METRES_HIGH: f32 = 13.0;
/// How fast the camera catches up with the hero, a second.
const FOLLOW_RATE: f32 = 5.0;
const SPARKLE_SECONDS: f32 = 0.5;

const SKY: [Color; 2] = [Color::from_hex(0x4a9be8), Color::from_hex(0xd9f1ff)];
const HILLS: Color = Color::from_hex(0x4f93a8);
const EARTH: Color = Color::from_hex(0x6b4a3a);
const GRASS: Color = Color::from_hex(0x6ccb4f);
const PLANKS: Color = Color::from_hex(0xe6b06e);
const BEAMS: Color = Color::from_hex(0x9c6535);
const STEEL: Color = Color::from_hex(0x3d4868);
const DARK: Color = Color::from_hex(0x1c2238);

#[derive(Default)]
pub struct Scene {
    /// The point in the middle of the window, once the hero has been seen.
    centre: Option<Vec2>,
    faces_left: bool,
    seconds: f32,
    /// Where a coin was taken, and when. A coin makes one, so they are few.
    sparkles: Vec<(Vec2, f32)>,
}

impl Scene {
    /// Call this after each update, since events last for one.
    pub fn update(&mut self, client: &PredictionManager, seconds: f32) {
        self.seconds += seconds;
        let now = self.seconds;
        self.sparkles
            .retain(|(_, then)| now - then < SPARKLE_SECONDS);
        self.sparkles
            .extend(client.events::<Collected>().map(|it| (it.at, now)));

        if let Some(hero) = own::<Hero>(client) {
            let goal = vec2(
                hero.position().x + 2.0,
                hero.position().y.max(0.0) * 0.6 + 1.8,
            );
            let lag = (-FOLLOW_RATE * seconds).exp();
            self.centre = Some(goal.lerp(self.centre.unwrap_or(goal), lag));
            if hero.velocity().x != 0.0 {
                self.faces_left = hero.velocity().x < 0.0;
            }
        }
    }

    pub fn draw(&self, client: &PredictionManager, ghosts: bool) {
        let canvas = Canvas::around(self.centre.unwrap_or_default());
        draw_background(&canvas);
        for ground in client.view::<Ground>() {
            draw_ground(&canvas, ground.corners());
        }
        if ghosts {
            draw_ghosts(client, &canvas);
        }
        for ferry in client.view::<Ferry>() {
            let (at, half) = (ferry.position(), Ferry::HALF_SIZE);
            canvas.block(at, half, 0.12, STEEL);
            for light in [-0.9, -0.3, 0.3, 0.9] {
                canvas.block(at + Vec2::X * light, vec2(0.16, 0.05), 0.05, AMBER);
            }
        }
        for it in client.view::<PushableCrate>() {
            draw_crate(&canvas, &it);
        }
        for coin in client.view::<Coin>() {
            self.draw_coin(&canvas, coin.position());
        }
        for hero in client.view::<Hero>() {
            self.draw_hero(&canvas, &hero);
        }
        for (at, then) in &self.sparkles {
            let progress = (self.seconds - then) / SPARKLE_SECONDS;
            for ray in 0..10u8 {
                let out = Vec2::from_angle(f32::from(ray) / 10.0 * TAU) * progress.sqrt();
                canvas.dot(at + out, 0.12 * (1.0 - progress), AMBER);
            }
        }
    }

    fn draw_coin(&self, canvas: &Canvas, at: Vec2) {
        let (pixel, radius) = (canvas.pixel(at), Coin::RADIUS * canvas.scale);
        let width = radius * (self.seconds * 3.0 + at.x).cos().abs().max(0.25);
        paint::glow(pixel, radius * 2.2, fade(AMBER, 0.5));
        for (size, color) in [(1.0, mix(AMBER, BEAMS, 0.45)), (0.78, AMBER)] {
            draw_ellipse(pixel.x, pixel.y, width * size, radius * size, 0.0, color);
        }
    }

    fn draw_hero(&self, canvas: &Canvas, hero: &Hero) {
        let (at, velocity) = (hero.position(), hero.velocity());
        let facing = if self.faces_left { -1.0 } else { 1.0 };
        let stride = match hero.ground() {
            Some(_) => (self.seconds * 20.0).sin() * velocity.x / 40.0,
            None => 0.06,
        };
        for side in [-1.0, 1.0] {
            let foot = at + vec2(side * (0.14 + stride), -0.44);
            canvas.block(foot, vec2(0.13, 0.08), 0.08, DARK);
        }
        let stretch = 1.0 + (velocity.y.abs() / 90.0).min(0.12);
        let half = Hero::HALF_SIZE * vec2(1.0 / stretch, 0.9 * stretch);
        canvas.block(at + Vec2::Y * 0.05, half, 0.3, CORAL);
        for eye in [-0.04, 0.18] {
            let eye = at + vec2(eye * facing, 0.2);
            canvas.dot(eye, 0.105, INK);
            canvas.dot(eye + Vec2::X * 0.035 * facing, 0.05, DARK);
        }
    }
}

/// Draws in metres, with y up.
struct Canvas {
    centre: Vec2,
    size: Vec2,
    /// Pixels to a metre.
    scale: f32,
}

impl Canvas {
    fn around(centre: Vec2) -> Self {
        let size = vec2(screen_width(), screen_height());
        let scale = size.y / METRES_HIGH;
        Self {
            centre,
            size,
            scale,
        }
    }

    fn pixel(&self, point: Vec2) -> Vec2 {
        (point - self.centre) * vec2(1.0, -1.0) * self.scale + self.size / 2.0
    }

    fn block(&self, centre: Vec2, half: Vec2, radius: f32, color: Color) {
        let corner = self.pixel(centre + half * vec2(-1.0, 1.0));
        let size = half * 2.0 * self.scale;
        let area = Rect::new(corner.x, corner.y, size.x, size.y);
        paint::rounded(area, radius * self.scale, color);
    }

    fn turned(&self, centre: Vec2, half: Vec2, degrees: f32, color: Color) {
        let turn = Vec2::from_angle(degrees.to_radians());
        let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)].map(Vec2::from);
        paint::fan(corners.map(|it| (self.pixel(centre + turn.rotate(it * half)), color)));
    }

    fn dot(&self, centre: Vec2, radius: f32, color: Color) {
        paint::disc(self.pixel(centre), radius * self.scale, color, color);
    }
}

/// The sky, clouds and hills, which pass more slowly the farther away they are.
fn draw_background(canvas: &Canvas) {
    paint::sky(SKY[0], SKY[1]);
    let far = Canvas::around(canvas.centre * 0.1);
    for (x, y) in [
        (-9.0, 4.2),
        (-2.5, 5.3),
        (3.5, 3.6),
        (10.0, 5.0),
        (15.0, 3.9),
    ] {
        let white = mix(INK, SKY[0], 0.12);
        far.block(vec2(x, y), vec2(1.4, 0.35), 0.35, white);
        far.dot(vec2(x - 0.4, y + 0.35), 0.6, white);
        far.dot(vec2(x + 0.45, y + 0.25), 0.45, white);
    }
    for (nearness, level) in [(0.2, 0.8), (0.45, -0.6)] {
        let layer = Canvas::around(canvas.centre * nearness);
        let color = mix(SKY[1], HILLS, nearness * 1.7);
        let crest = |step: i16| {
            let x = layer.centre.x.floor() + f32::from(step) / 4.0;
            let phase = x * nearness + level * 4.0;
            layer.pixel(vec2(
                x,
                level + (phase * 1.3).sin() * 0.9 + (phase * 2.9).sin() * 0.35,
            ))
        };
        let reach = (layer.size.x / layer.scale * 2.0).min(1000.0) as i16 + 5;
        for step in -reach..reach {
            let (from, to, bottom) = (crest(step), crest(step + 1), layer.size.y);
            let corners = [from, to, to.with_y(bottom), from.with_y(bottom)];
            paint::fan(corners.map(|corner| (corner, color)));
        }
    }
}

fn draw_ground(canvas: &Canvas, (low, high): (Vec2, Vec2)) {
    let (centre, half) = (low.midpoint(high), (high - low) / 2.0);
    canvas.block(centre, half, 0.0, EARTH);
    // Stones, scattered by the fractions of irrational steps.
    let room = high - low - 1.2;
    for n in 0..(room.x * room.y * 0.4) as u16 {
        let spot = (f32::from(n) * vec2(0.754_877_7, 0.569_840_3)).fract();
        let size = 0.08 + 0.04 * f32::from(n % 4);
        let color = mix(EARTH, if n % 3 == 0 { PLANKS } else { DARK }, 0.16);
        canvas.block(low + 0.5 + spot * room, vec2(size * 1.5, size), size, color);
    }
    let top = vec2(centre.x, high.y);
    canvas.block(
        top - Vec2::Y * 0.26,
        vec2(half.x, 0.1),
        0.0,
        mix(EARTH, DARK, 0.3),
    );
    canvas.block(top - Vec2::Y * 0.13, vec2(half.x + 0.05, 0.14), 0.1, GRASS);
}

fn draw_crate(canvas: &Canvas, it: &PushableCrate) {
    let (at, degrees, half) = (it.position(), it.rotation(), PushableCrate::HALF_SIZE);
    canvas.turned(at, Vec2::splat(half), degrees, BEAMS);
    canvas.turned(at, Vec2::splat(half - 0.11), degrees, PLANKS);
    for slant in [-45.0, 45.0] {
        canvas.turned(at, vec2(half * 1.2, 0.055), degrees + slant, BEAMS);
    }
}

/// The view is what the player sees, and `verified` is the newest state that the server has sent.
fn draw_ghosts(client: &PredictionManager, canvas: &Canvas) {
    let color = fade(INK, 0.55);
    for id in client.ids::<Ferry>() {
        if let Ok(ferry) = client.verified::<Ferry>(id) {
            canvas.block(ferry.position(), Ferry::HALF_SIZE, 0.12, color);
        }
    }
    for id in client.ids::<PushableCrate>() {
        if let Ok(it) = client.verified::<PushableCrate>(id) {
            canvas.turned(
                it.position(),
                Vec2::splat(PushableCrate::HALF_SIZE),
                it.rotation(),
                color,
            );
        }
    }
    for id in client.ids::<Hero>() {
        if let Ok(hero) = client.verified::<Hero>(id) {
            canvas.block(hero.position(), Hero::HALF_SIZE * 0.96, 0.35, color);
        }
    }
}
