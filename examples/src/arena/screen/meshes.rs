//! Lit boxes and balls, and their shadows on the floor.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use macroquad::prelude::{
    Color, Comparison, Material, MaterialParams, Mesh, PipelineParams, ShaderSource, UniformDesc,
    UniformType, Vertex, draw_mesh, gl_use_default_material, gl_use_material, load_material,
    set_camera,
};
use prediction::Pose;
use prediction::math::{Quat, Vec3};

use super::camera::CameraView;

/// Toward the light.
const SUN: Vec3 = Vec3::new(0.45, 0.8, 0.3);

const VERTEX_SHADER: &str = "#version 100
attribute vec3 position;
attribute vec4 color0;
attribute vec4 normal;
uniform mat4 Model;
uniform mat4 Projection;
varying mediump vec3 place;
varying mediump vec4 surface;
varying lowp vec3 paint;
void main() {
    gl_Position = Projection * Model * vec4(position, 1.0);
    place = position;
    surface = normal;
    paint = color0.rgb / 255.0;
}";

/// `surface` is the normal and the gloss.
const FRAGMENT_SHADER: &str = "#version 100
precision mediump float;
uniform vec3 Eye;
uniform vec3 Sun;
varying mediump vec3 place;
varying mediump vec4 surface;
varying lowp vec3 paint;
void main() {
    vec3 normal = normalize(surface.xyz);
    vec3 to_eye = normalize(Eye - place);
    vec3 ambient = mix(vec3(0.36, 0.36, 0.48), vec3(0.62, 0.66, 0.76), normal.y * 0.5 + 0.5);
    vec3 direct = vec3(0.58, 0.52, 0.42) * max(dot(normal, Sun), 0.0);
    float shine = pow(max(dot(normal, normalize(Sun + to_eye)), 0.0), 60.0);
    float rim = pow(1.0 - clamp(dot(normal, to_eye), 0.0, 1.0), 3.0);
    vec3 gloss = surface.w * (0.6 * shine + rim * vec3(0.2, 0.26, 0.36));
    gl_FragColor = vec4(paint * (ambient + direct) + gloss, 1.0);
}";

/// The lighting.
pub struct Lighting(Material);

impl Lighting {
    /// Needs an open window.
    pub fn load() -> Result<Self> {
        let source = ShaderSource::Glsl {
            vertex: VERTEX_SHADER,
            fragment: FRAGMENT_SHADER,
        };
        let settings = MaterialParams {
            pipeline_params: PipelineParams {
                depth_test: Comparison::LessOrEqual,
                depth_write: true,
                ..PipelineParams::default()
            },
            uniforms: Vec::from(["Eye", "Sun"].map(|it| UniformDesc::new(it, UniformType::Float3))),
            textures: Vec::new(),
        };
        Ok(Self(load_material(source, settings)?))
    }

    /// Lights whatever `draw` draws.
    pub fn lit(&self, camera_view: &CameraView, draw: impl FnOnce()) {
        set_camera(camera_view);
        gl_use_material(&self.0);
        self.0.set_uniform("Eye", camera_view.eye.to_array());
        self.0.set_uniform("Sun", SUN.normalize().to_array());
        draw();
        gl_use_default_material();
    }
}

/// Four-cornered faces, drawn together.
#[derive(Default)]
pub struct Quads(Vec<Vertex>);

impl Quads {
    /// An unlit face, with a colour for each corner.
    pub fn flat(&mut self, corners: [Vec3; 4], colors: [Color; 4]) {
        for (corner, color) in corners.into_iter().zip(colors) {
            self.corner(corner, Vec3::Y, 0.0, color);
        }
    }

    /// A box.
    pub fn cuboid(&mut self, pose: Pose, half: Vec3, color: Color) {
        for axis in 0..3 {
            let [out, u, v] = [0, 1, 2].map(|n| Vec3::AXES[(axis + n) % 3]);
            for out in [out, -out] {
                for corner in [u + v, u - v, -u - v, v - u] {
                    let point = pose.transform_point((out + corner) * half);
                    self.corner(point, pose.rotation * out, 0.0, color);
                }
            }
        }
    }

    /// A glossy ball, with a stripe and caps that show how it rolls.
    pub fn ball(&mut self, pose: Pose, radius: f32, color: Color, stripe: Color) {
        const RINGS: u8 = 14;
        const SECTORS: u8 = 24;
        let direction = |ring: u8, sector: u8| {
            let around = Quat::from_rotation_y(f32::from(sector) / f32::from(SECTORS) * TAU);
            let down = Quat::from_rotation_x(f32::from(ring) / f32::from(RINGS) * PI);
            pose.rotation * around * down * Vec3::Y
        };
        for ring in 0..RINGS {
            let is_stripe = matches!(ring, 0 | 6 | 7 | 13);
            let color = if is_stripe { stripe } else { color };
            for sector in 0..SECTORS {
                for (down, around) in [(0, 0), (0, 1), (1, 1), (1, 0)] {
                    let out = direction(ring + down, sector + around);
                    self.corner(pose.position + out * radius, out, 1.0, color);
                }
            }
        }
    }

    /// Flattens the faces into their shadow on a square floor.
    pub fn into_shadow(mut self, half_width: f32, color: Color) -> Self {
        for vertex in &mut self.0 {
            let point = Vec3::from(vertex.position.to_array());
            let cast = (point - SUN * point.y / SUN.y).with_y(0.0);
            let cast = cast.clamp(Vec3::splat(-half_width), Vec3::splat(half_width));
            (vertex.position, vertex.color) = (cast.to_array().into(), color.into());
        }
        self
    }

    /// Draws them with the present camera and material.
    pub fn draw(self) {
        // As many as macroquad takes in one call.
        for vertices in self.0.chunks(4 * 800) {
            let firsts = (0..vertices.len() as u16).step_by(4);
            let indices = firsts.flat_map(|first| [0, 1, 2, 0, 2, 3].map(|n| first + n));
            draw_mesh(&Mesh {
                vertices: vertices.to_vec(),
                indices: indices.collect(),
                texture: None,
            });
        }
    }

    fn corner(&mut self, at: Vec3, normal: Vec3, gloss: f32, color: Color) {
        self.0.push(Vertex {
            normal: normal.extend(gloss).to_array().into(),
            ..Vertex::new(at.x, at.y, at.z, 0.0, 0.0, color)
        });
    }
}
