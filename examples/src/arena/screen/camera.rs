//! Mouse look. It is no part of the simulation: it turns in every render frame, at any frame rate,
//! and no rollback can jerk it. Only the directions that it gives end up in the input.

use std::f32::consts::TAU;

use macroquad::prelude::{
    Camera, Color, KeyCode, MouseButton, Rect, RenderPass, is_mouse_button_down, mouse_position,
    screen_dpi_scale, screen_height, screen_width,
};
use prediction::PredictionManager;
use prediction::math::camera::rh::proj::opengl;
use prediction::math::{Mat4, Quat, Vec2, Vec3, Vec3Swizzles};
use prediction_physics::Ray;

use crate::arena::game::Ball;
use crate::window::axis;
use crate::window::paint::line;

const DISTANCE: f32 = 11.0;
/// How far in front of the ball it looks, since that is where the targets are.
const LOOK_AHEAD: f32 = 2.2;
const FIELD_OF_VIEW: f32 = 0.8;
const NEAR: f32 = 0.5;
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

        let Some(ball) = client.view::<Ball>().find(|ball| ball.is_owner()) else {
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
        CameraView::new((eye, rotation), None)
    }
}

/// Maps between the world and the window.
#[derive(Clone, Copy)]
pub struct CameraView {
    pub eye: Vec3,
    size: Vec2,
    /// The part of the window that it draws in, if not all.
    inset: Option<Rect>,
    matrix: Mat4,
    tests_depth: bool,
}

impl CameraView {
    /// Looks along the rotation's negative z.
    pub fn new((eye, rotation): (Vec3, Quat), inset: Option<Rect>) -> Self {
        let size = inset.map_or([screen_width(), screen_height()], |it| [it.w, it.h]);
        let size = Vec2::from(size).max(Vec2::ONE);
        let mut projection = opengl::perspective(FIELD_OF_VIEW, size.x / size.y, NEAR, 100.0);
        if inset.is_some() {
            // It shares the window's depths, so it takes the nearest tenth, where the scene has nothing.
            let squeeze = Mat4::from_translation(Vec3::NEG_Z * 0.9)
                * Mat4::from_scale(Vec3::new(1.0, 1.0, 0.1));
            projection = squeeze * projection;
        }
        Self {
            eye,
            size,
            inset,
            matrix: projection * Mat4::from_rotation_translation(rotation, eye).inverse(),
            tests_depth: true,
        }
    }

    /// Whether it draws in a part of the window.
    pub fn is_inset(&self) -> bool {
        self.inset.is_some()
    }

    /// For layers that lie in one plane, and cover each other in the order of drawing.
    pub fn without_depth(self) -> Self {
        Self {
            tests_depth: false,
            ..self
        }
    }

    /// A point's pixel, and the pixels to a metre there. Nothing if it is behind the camera, or
    /// outside an inset.
    pub fn project(&self, point: Vec3) -> Option<(Vec2, f32)> {
        let clip = self.matrix * point.extend(1.0);
        let pixel = (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) * self.size / 2.0;
        let scale = self.size.y / 2.0 / (FIELD_OF_VIEW / 2.0).tan() / clip.w;
        let corner = self.inset.map_or(Vec2::ZERO, |it| Vec2::new(it.x, it.y));
        let is_inside = self.inset.is_none() || pixel == pixel.clamp(Vec2::ZERO, self.size);
        (clip.w > NEAR && is_inside).then_some((corner + pixel, scale))
    }

    /// The ray from the eye through a pixel.
    pub fn ray(&self, pixel: Vec2) -> Ray {
        let at = pixel / self.size * 2.0 - 1.0;
        let point = self
            .matrix
            .inverse()
            .project_point3(Vec3::new(at.x, -at.y, 0.9));
        Ray::new(self.eye, point - self.eye)
    }

    /// Draws a line of the world on top of the scene. Its width is in pixels.
    pub fn line(&self, from: Vec3, to: Vec3, width: f32, color: Color) {
        if let Some((from, to)) = self.project(from).zip(self.project(to)) {
            line(from.0, to.0, width, color);
        }
    }

    /// Draws a circle around the y axis of `rotation`, like [`line`](Self::line).
    pub fn ring(&self, (centre, rotation): (Vec3, Quat), radius: f32, width: f32, color: Color) {
        const SIDES: u8 = 32;
        let point = |n: u8| {
            let turn = Quat::from_rotation_y(f32::from(n) / f32::from(SIDES) * TAU);
            centre + rotation * turn * Vec3::X * radius
        };
        for n in 0..SIDES {
            self.line(point(n), point(n + 1), width, color);
        }
    }
}

impl Camera for CameraView {
    fn matrix(&self) -> macroquad::math::Mat4 {
        // macroquad has another version of glam.
        macroquad::math::Mat4::from_cols_array(&self.matrix.to_cols_array())
    }

    fn depth_enabled(&self) -> bool {
        self.tests_depth
    }

    fn render_pass(&self) -> Option<RenderPass> {
        None
    }

    fn viewport(&self) -> Option<(i32, i32, i32, i32)> {
        let area = self.inset?;
        let from_bottom = [area.x, screen_height() - area.bottom(), area.w, area.h];
        Some(
            from_bottom
                .map(|it| (it * screen_dpi_scale()) as i32)
                .into(),
        )
    }
}
