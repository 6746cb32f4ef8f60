//! Tracers, sparks and flames. They start from events, so a replay repeats none of them.

use std::collections::VecDeque;

use macroquad::prelude::Color;
use prediction::math::{Quat, Vec3};
use prediction::{PredictionManager, Random};

use super::camera::CameraView;
use super::players::color_of;
use crate::arena::game::{Ammo, Ball, Burn, Explosion, Grenade, Knockout, Shot};
use crate::window::paint::{self, INK, fade, mix};

/// Beyond this many, the oldest go.
const MAX_EFFECTS: usize = 3000;
const FLAMES_PER_SECOND: f32 = 110.0;
const FIRE: [Color; 2] = [
    Color::new(1.0, 0.9, 0.45, 0.9),
    Color::new(1.0, 0.25, 0.08, 0.7),
];

enum Shape {
    Tracer {
        to: Vec3,
    },
    /// A ring that spreads to this radius.
    Wave {
        radius: f32,
    },
    Puff {
        velocity: Vec3,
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

pub struct Effects {
    live: VecDeque<Effect>,
    /// Its own numbers: nothing here may touch the simulation's.
    random: Random,
    /// Flames due to each fire, which carries a fraction over to the next update.
    flames_due: f32,
}

impl Default for Effects {
    fn default() -> Self {
        Self {
            live: VecDeque::new(),
            random: Random::from_seed(0),
            flames_due: 0.0,
        }
    }
}

impl Effects {
    /// Call this after each update, since events last for one.
    pub fn update(&mut self, client: &PredictionManager, seconds: f32) {
        self.live.retain_mut(|effect| {
            effect.age += seconds;
            effect.age < effect.lifetime
        });

        let local = client.local_player();
        for shot in client.events::<Shot>() {
            if let Ok(shooter) = client.view_of::<Ball>(shot.shooter) {
                self.shot(shot, shooter.position(), color_of(shooter.owner(), local));
            }
        }
        for explosion in client.events::<Explosion>() {
            let radius = Grenade::BLAST_RADIUS;
            self.add(Shape::Wave { radius }, explosion.at, FIRE, 0.45);
            self.burst(explosion.at, 1, (0.0, 3.0), [INK, FIRE[0]], 0.2);
            self.burst(explosion.at, 70, (7.0, 0.85), FIRE, 0.7);
            self.burst(explosion.at, 40, (9.0, 0.12), [INK, FIRE[0]], 0.6);
        }
        for knockout in client.events::<Knockout>() {
            let colors = [INK, color_of(knockout.victim, local)];
            self.add(Shape::Wave { radius: 2.0 }, knockout.at, colors, 0.5);
            self.burst(knockout.at, 50, (4.0, 0.3), colors, 0.8);
        }

        // What lasts is drawn from state, so a late joiner sees it too.
        self.flames_due = self.flames_due.fract() + FLAMES_PER_SECOND * seconds.min(0.25);
        let flames = self.flames_due as u32;
        for burn in client.view_modules::<Burn>() {
            if let Ok(ball) = client.view_of::<Ball>(burn.id()) {
                (0..flames).for_each(|_| self.flame(ball.position()));
            }
        }
        for grenade in client.view::<Grenade>() {
            self.burst(grenade.position(), flames, (1.6, 0.09), FIRE, 0.3);
        }
    }

    pub fn draw(&self, camera_view: &CameraView) {
        for effect in &self.live {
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

    fn shot(&mut self, shot: &Shot, centre: Vec3, color: Color) {
        let muzzle = centre.move_towards(shot.end, Ball::RADIUS);
        match shot.ammo {
            Ammo::Bullet => {
                self.add(Shape::Tracer { to: shot.end }, muzzle, [INK, color], 0.22);
                self.burst(muzzle, 1, (0.0, 0.45), [INK, color], 0.12);
                self.burst(shot.end, 10, (4.0, 0.12), [INK, color], 0.3);
            }
            Ammo::Flame => {
                for step in 0..40u8 {
                    let fraction = f32::from(step) / 40.0;
                    let (at, size) = (muzzle.lerp(shot.end, fraction), 0.2 + 0.4 * fraction);
                    self.burst(at, 1, (1.8, size), FIRE, 0.3 + 0.3 * fraction);
                }
            }
        }
    }

    fn flame(&mut self, centre: Vec3) {
        let out = self.direction();
        let velocity = Vec3::Y * self.random.range(1.8..3.2) - out * 0.6;
        let puff = Shape::Puff {
            velocity,
            radius: 0.38,
        };
        self.add(puff, centre + out * Ball::RADIUS, FIRE, 0.6);
    }

    /// Puffs of a radius that fly apart at up to a speed.
    fn burst(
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
    fn direction(&mut self) -> Vec3 {
        let [x, y, z] = [-1.0, 0.0, -1.0].map(|least| self.random.range(least..1.0));
        Vec3::new(x, y, z).normalize_or(Vec3::Y)
    }

    fn add(&mut self, shape: Shape, at: Vec3, colors: [Color; 2], lifetime: f32) {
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
