//! The projection of a 3D scene.

use std::f32::consts::TAU;

use macroquad::prelude::{
    Camera, Color, Rect, RenderPass, clear_background, screen_dpi_scale, screen_height,
    screen_width,
};
use prediction::math::camera::rh::proj::opengl;
use prediction::math::{Mat4, Quat, Vec2, Vec3};
use prediction_physics::Ray;

use super::paint::{fan, line, mix};

/// How much a camera sees.
#[derive(Clone, Copy)]
pub struct Lens {
    /// From bottom to top, in radians.
    pub field_of_view: f32,
    /// The least distance.
    pub near: f32,
    /// The greatest.
    pub far: f32,
}

/// Maps between the world and the window.
#[derive(Clone, Copy)]
pub struct CameraView {
    /// Where it looks from.
    pub eye: Vec3,
    lens: Lens,
    size: Vec2,
    /// The part of the window that it draws in, if not all.
    inset: Option<Rect>,
    matrix: Mat4,
    tests_depth: bool,
}

impl CameraView {
    /// Looks along the rotation's negative z.
    pub fn new((eye, rotation): (Vec3, Quat), lens: Lens, inset: Option<Rect>) -> Self {
        let size = inset.map_or([screen_width(), screen_height()], |it| [it.w, it.h]);
        let size = Vec2::from(size).max(Vec2::ONE);
        let mut projection =
            opengl::perspective(lens.field_of_view, size.x / size.y, lens.near, lens.far);
        if inset.is_some() {
            // It shares the window's depths, so it takes the nearest tenth, where the scene has nothing.
            let squeeze = Mat4::from_translation(Vec3::NEG_Z * 0.9)
                * Mat4::from_scale(Vec3::new(1.0, 1.0, 0.1));
            projection = squeeze * projection;
        }
        Self {
            eye,
            lens,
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
        let scale = self.size.y / 2.0 / (self.lens.field_of_view / 2.0).tan() / clip.w;
        let corner = self.inset.map_or(Vec2::ZERO, |it| Vec2::new(it.x, it.y));
        let is_inside = self.inset.is_none() || pixel == pixel.clamp(Vec2::ZERO, self.size);
        (clip.w > self.lens.near && is_inside).then_some((corner + pixel, scale))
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

    /// Clears the window, and blends from the horizon upward.
    pub fn draw_sky(&self, zenith: Color, horizon: Color) {
        const ROWS: u8 = 16;
        clear_background(horizon);
        let corner = |(x, row): (f32, u8)| {
            let y = self.size.y * f32::from(row) / f32::from(ROWS);
            let height = self.ray(Vec2::new(self.size.x / 2.0, y)).direction().y;
            (Vec2::new(x, y), mix(horizon, zenith, 2.0 * height))
        };
        for row in 0..ROWS {
            fan([
                (0.0, row),
                (self.size.x, row),
                (self.size.x, row + 1),
                (0.0, row + 1),
            ]
            .map(corner));
        }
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
