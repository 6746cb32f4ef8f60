//! Mouse look. It is no part of the simulation: it turns in every render frame, at any frame rate,
//! and no rollback can jerk it. Only the directions that it gives end up in the input.

use macroquad::prelude::{KeyCode, MouseButton, is_mouse_button_down, mouse_position};
use prediction::PredictionManager;
use prediction::math::{Quat, Vec2, Vec3, Vec3Swizzles};

use crate::arena::game::Ball;
use crate::run::own;
use crate::window::axis;
use crate::window::camera::{CameraView, Lens};

const DISTANCE: f32 = 11.0;
/// How far in front of the ball it looks, since that is where the targets are.
const LOOK_AHEAD: f32 = 2.2;
pub const LENS: Lens = Lens {
    field_of_view: 0.8,
    near: 0.5,
    far: 100.0,
};
const RADIANS_PER_PIXEL: f32 = 0.006;
const RADIANS_PER_SECOND: f32 = 2.0;
/// How fast it catches up with the ball, a second.
const FOLLOW_RATE: f32 = 10.0;

/// A camera that circles the local player's ball.
pub struct OrbitCamera {
    yaw: f32,
    pitch: f32,
    focus: Vec3,
    /// The ball's count of respawns, when it was last seen.
    respawns: Option<u32>,
    last_cursor: Vec2,
}

impl Default for OrbitCamera {
    fn default() -> Self {
        Self {
            yaw: 0.0,
            pitch: 0.55,
            focus: Vec3::ZERO,
            respawns: None,
            last_cursor: Vec2::ZERO,
        }
    }
}

impl OrbitCamera {
    /// Turns with the mouse and the arrow keys, and follows the ball where it is drawn.
    pub fn update(&mut self, client: &PredictionManager, seconds: f32) {
        let cursor = Vec2::from(mouse_position());
        let drag = cursor - std::mem::replace(&mut self.last_cursor, cursor);
        let keys = Vec2::new(
            axis(&[KeyCode::Left], &[KeyCode::Right]),
            axis(&[KeyCode::Up], &[KeyCode::Down]),
        );
        let mut turn = keys * RADIANS_PER_SECOND * seconds;
        if is_mouse_button_down(MouseButton::Right) {
            turn += drag * RADIANS_PER_PIXEL;
        }
        self.yaw -= turn.x;
        self.pitch = (self.pitch + turn.y).clamp(0.25, 1.4);

        let Some(ball) = own::<Ball>(client) else {
            return;
        };
        let position = ball.position().with_y(Ball::RADIUS);
        if self.respawns.replace(ball.respawns()) == Some(ball.respawns()) {
            self.focus = position.lerp(self.focus, (-FOLLOW_RATE * seconds).exp());
        } else {
            // After a respawn, the camera faces the centre.
            (self.focus, self.yaw) = (position, position.x.atan2(position.z));
        }
    }

    /// Turns a push to the right and forward into one along x and z.
    pub fn to_world(&self, push: Vec2) -> Vec2 {
        (Quat::from_rotation_y(self.yaw) * Vec3::new(push.x, 0.0, -push.y)).xz()
    }

    /// How the world is seen now.
    pub fn camera_view(&self) -> CameraView {
        let heading = Quat::from_rotation_y(self.yaw);
        let rotation = heading * Quat::from_rotation_x(-self.pitch);
        let eye = self.focus + heading * Vec3::NEG_Z * LOOK_AHEAD + rotation * Vec3::Z * DISTANCE;
        CameraView::new((eye, rotation), LENS, None)
    }
}
