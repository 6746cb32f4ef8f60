//! The race from behind a car. The live match and a recording both use it.

use macroquad::prelude::{Color, set_default_camera};
use prediction::PredictionManager;
use prediction::math::Vec3;

use super::camera::ChaseCamera;
use super::landscape::LANDSCAPE;
use super::{hud, models};
use crate::rally::game::Car;
use crate::run::own;
use crate::window::camera::CameraView;
use crate::window::meshes::Painters;
use crate::window::paint;
use crate::window::particles::{FIRE, Particles};
use crate::window::replay::Spectator;

const SKY: Color = Color::from_hex(0x3f82d6);
const HORIZON: Color = Color::from_hex(0xd3e4f0);
const DUST: [Color; 2] = [
    Color::new(0.85, 0.75, 0.58, 0.4),
    Color::new(0.9, 0.85, 0.75, 0.15),
];
const PUFFS_PER_SECOND: f32 = 30.0;
/// Dust is drawn on top of everything, so only where no hill is likely to be in front of it.
const DUST_METRES: f32 = 35.0;

/// What a manager shows, with dust and flames.
#[derive(Default)]
pub struct RallyScene {
    camera: ChaseCamera,
    particles: Particles,
    /// It carries a fraction over to the next update.
    puffs_due: f32,
}

impl Spectator for RallyScene {
    fn update(&mut self, peer: &PredictionManager, seconds: f32) {
        self.particles.advance(seconds);
        self.puffs_due = self.puffs_due.fract() + PUFFS_PER_SECOND * seconds.min(0.1);
        let puffs = self.puffs_due as u32;
        for car in peer.view::<Car>() {
            for (index, wheel) in car.vehicle.wheel_poses().enumerate() {
                if car.vehicle.is_wheel_skidding(index) {
                    self.particles.burst(
                        wheel.position - Vec3::Y * 0.2,
                        puffs,
                        (2.0, 0.7),
                        DUST,
                        0.6,
                    );
                }
            }
            if car.is_boosting() {
                self.particles.burst(
                    car.pose().transform_point(Vec3::Z * 2.1),
                    2 * puffs,
                    (1.0, 0.4),
                    FIRE,
                    0.12,
                );
            }
        }
    }

    fn clear_effects(&mut self) {
        self.particles = Particles::default();
    }

    fn draw(&mut self, peer: &PredictionManager, seconds: f32, painters: &Painters) {
        let standings = hud::standings(peer);
        let own = own::<Car>(peer);
        let Some(car) = own.as_ref().or(standings.first()) else {
            return paint::sky(SKY, HORIZON);
        };
        let eye = self.camera.follow(peer, car, seconds);
        let camera_view = CameraView::new((eye.position, eye.rotation), self.camera.lens(), None);
        camera_view.draw_sky(SKY, HORIZON);
        painters.lighting.hazy(&camera_view, (HORIZON, 260.0), || {
            LANDSCAPE.draw();
            models::of(peer, Some(car.next_checkpoint())).draw();
        });
        set_default_camera();
        self.particles.draw(&camera_view, |at| {
            at.distance(camera_view.eye) < DUST_METRES
        });
        hud::draw_race(peer, car, &standings, &painters.text);
    }
}
