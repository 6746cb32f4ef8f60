//! Tracers, rings and puffs, drawn on top of a scene.

use std::collections::VecDeque;

use macroquad::prelude::Color;
use prediction::Random;
use prediction::math::{Quat, Vec3};

use super::camera::CameraView;
use super::paint::{self, INK, fade, mix};

/// Beyond this many, the oldest go.
const MAX_EFFECTS: usize = 3000;
/// A flame, young and old.
pub const FIRE: [Color; 2] = [
    Color::new(1.0, 0.9, 0.45, 0.9),
    Color::new(1.0, 0.25, 0.08, 0.7),
];

/// What an effect looks like.
pub enum Shape {
    /// A line.
    Tracer {
        /// Its other end.
        to: Vec3,
    },
    /// A ring that spreads.
    Wave {
        /// How far.
        radius: f32,
    },
    /// A soft disc that slows and shrinks.
    Puff {
        /// At its start.
        velocity: Vec3,
        /// At its start.
        radius: f32,
    },
}

struct Effect {
    shape: Shape,
    at: Vec3,
    /// At its start and at its end.
    colors: [Color; 2],
    age: f32,
    lifetime: f32,
}

/// The effects that are showing.
pub struct Particles {
    live: VecDeque<Effect>,
    /// Its own numbers: nothing here may touch the simulation's.
    pub random: Random,
}

impl Default for Particles {
    fn default() -> Self {
        Self {
            live: VecDeque::new(),
            random: Random::from_seed(0),
        }
    }
}

impl Particles {
    /// Ages them.
    pub fn advance(&mut self, seconds: f32) {
        self.live.retain_mut(|effect| {
            effect.age += seconds;
            effect.age < effect.lifetime
        });
    }

    /// They test no depth, so the caller says which places the camera can see.
    pub fn draw(&self, camera_view: &CameraView, is_seen: impl Fn(Vec3) -> bool) {
        for effect in self.live.iter().filter(|it| is_seen(it.at)) {
            let (at, progress) = (effect.at, effect.age / effect.lifetime);
            let color = mix(effect.colors[0], effect.colors[1], progress * 1.3);
            let color = fade(color, 1.0 - progress * progress);
            match effect.shape {
                Shape::Tracer { to } => {
                    camera_view.line(at, to, 7.0, fade(color, 0.3));
                    camera_view.line(at, to, 2.0, color);
                }
                Shape::Wave { radius } => {
                    camera_view.ring((at, Quat::IDENTITY), radius * progress.sqrt(), 4.0, color);
                }
                Shape::Puff { velocity, radius } => {
                    let slowing = 1.0 - progress / 2.0;
                    let at = at + velocity * effect.age * slowing;
                    if let Some((pixel, scale)) = camera_view.project(at) {
                        paint::glow(pixel, radius * slowing * scale, color);
                    }
                }
            }
        }
    }

    /// A fireball, with a ring as wide as its blast.
    pub fn explosion(&mut self, at: Vec3, radius: f32) {
        self.add(Shape::Wave { radius }, at, FIRE, 0.45);
        self.burst(at, 1, (0.0, 3.0), [INK, FIRE[0]], 0.2);
        self.burst(at, 70, (7.0, 0.85), FIRE, 0.7);
        self.burst(at, 40, (9.0, 0.12), [INK, FIRE[0]], 0.6);
    }

    /// Puffs of a radius that fly apart at up to a speed.
    pub fn burst(
        &mut self,
        at: Vec3,
        count: u32,
        (speed, radius): (f32, f32),
        colors: [Color; 2],
        lifetime: f32,
    ) {
        for _ in 0..count {
            let velocity = self.direction() * speed * self.random.range(0.3..1.0);
            let lifetime = lifetime * self.random.range(0.5..1.2);
            self.add(Shape::Puff { velocity, radius }, at, colors, lifetime);
        }
    }

    /// A random one that does not point down.
    pub fn direction(&mut self) -> Vec3 {
        let [x, y, z] = [-1.0, 0.0, -1.0].map(|least| self.random.range(least..1.0));
        Vec3::new(x, y, z).normalize_or(Vec3::Y)
    }

    /// One effect, with a colour for its start and for its end.
    pub fn add(&mut self, shape: Shape, at: Vec3, colors: [Color; 2], lifetime: f32) {
        if self.live.len() == MAX_EFFECTS {
            self.live.pop_front();
        }
        self.live.push_back(Effect {
            shape,
            at,
            colors,
            age: 0.0,
            lifetime,
        });
    }
}
