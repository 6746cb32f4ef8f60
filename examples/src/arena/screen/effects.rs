//! Tracers, sparks and flames. They start from events, so a replay repeats none of them.

use macroquad::prelude::Color;
use prediction::PredictionManager;
use prediction::math::Vec3;

use crate::arena::game::{Ammo, Ball, Burn, Explosion, Grenade, Knockout, Shot};
use crate::window::camera::CameraView;
use crate::window::paint::INK;
use crate::window::particles::{FIRE, Particles, Shape};
use crate::window::players::color_of;

const FLAMES_PER_SECOND: f32 = 110.0;

#[derive(Default)]
pub struct Effects {
    particles: Particles,
    /// Flames due to each fire, which carries a fraction over to the next update.
    flames_due: f32,
}

impl Effects {
    /// Call this after each update, since events last for one.
    pub fn update(&mut self, client: &PredictionManager, seconds: f32) {
        self.particles.advance(seconds);
        let local = client.local_player();
        for shot in client.events::<Shot>() {
            if let Ok(shooter) = client.view_of::<Ball>(shot.shooter) {
                self.shot(shot, shooter.position(), color_of(shooter.owner(), local));
            }
        }
        for explosion in client.events::<Explosion>() {
            self.particles
                .explosion(explosion.at, Grenade::BLAST_RADIUS);
        }
        for knockout in client.events::<Knockout>() {
            let colors = [INK, color_of(knockout.victim, local)];
            self.particles
                .add(Shape::Wave { radius: 2.0 }, knockout.at, colors, 0.5);
            self.particles
                .burst(knockout.at, 50, (4.0, 0.3), colors, 0.8);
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
            self.particles
                .burst(grenade.position(), flames, (1.6, 0.09), FIRE, 0.3);
        }
    }

    pub fn draw(&self, camera_view: &CameraView) {
        self.particles.draw(camera_view, |_| true);
    }

    fn shot(&mut self, shot: &Shot, centre: Vec3, color: Color) {
        let muzzle = centre.move_towards(shot.end, Ball::RADIUS);
        match shot.ammo {
            Ammo::Bullet => {
                self.particles
                    .add(Shape::Tracer { to: shot.end }, muzzle, [INK, color], 0.22);
                self.particles
                    .burst(muzzle, 1, (0.0, 0.45), [INK, color], 0.12);
                self.particles
                    .burst(shot.end, 10, (4.0, 0.12), [INK, color], 0.3);
            }
            Ammo::Flame => {
                for step in 0..40u8 {
                    let fraction = f32::from(step) / 40.0;
                    let (at, size) = (muzzle.lerp(shot.end, fraction), 0.2 + 0.4 * fraction);
                    self.particles
                        .burst(at, 1, (1.8, size), FIRE, 0.3 + 0.3 * fraction);
                }
            }
        }
    }

    fn flame(&mut self, centre: Vec3) {
        let out = self.particles.direction();
        let velocity = Vec3::Y * self.particles.random.range(1.8..3.2) - out * 0.6;
        let puff = Shape::Puff {
            velocity,
            radius: 0.38,
        };
        self.particles
            .add(puff, centre + out * Ball::RADIUS, FIRE, 0.6);
    }
}
