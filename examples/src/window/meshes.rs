//! Lit boxes and balls, and their shadows on the floor.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use macroquad::prelude::{
    Camera, Color, Comparison, Material, MaterialParams, Mesh, PipelineParams, ShaderSource,
    UniformDesc, UniformType, Vertex, draw_mesh, gl_use_default_material, gl_use_material,
    load_material, set_camera,
};
use prediction::Pose;
use prediction::math::{Quat, Vec3};

use super::camera::CameraView;
use super::paint::TextPainter;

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

/// `surface` is the normal and the gloss, and `Haze` a colour and its density.
const FRAGMENT_SHADER: &str = "#version 100
precision mediump float;
uniform vec3 Eye;
uniform vec3 Sun;
uniform vec4 Haze;
varying mediump vec3 place;
varying mediump vec4 surface;
varying lowp vec3 paint;
void main() {
    vec3 normal = normalize(surface.xyz);
    vec3 to_eye = normalize(Eye - place);
    vec3 ambient = mix(vec3(0.48, 0.48, 0.56), vec3(0.62, 0.66, 0.76), normal.y * 0.5 + 0.5);
    vec3 direct = vec3(0.58, 0.52, 0.42) * max(dot(normal, Sun), 0.0);
    direct += vec3(0.24, 0.24, 0.26) * max(dot(normal, vec3(-0.5, 0.0, -0.85)), 0.0);
    float shine = pow(max(dot(normal, normalize(Sun + to_eye)), 0.0), 60.0);
    float rim = pow(1.0 - clamp(dot(normal, to_eye), 0.0, 1.0), 3.0);
    vec3 gloss = surface.w * (0.6 * shine + rim * vec3(0.2, 0.26, 0.36));
    float far = length((Eye - place) * Haze.w);
    gl_FragColor = vec4(mix(Haze.rgb, paint * (ambient + direct) + gloss, exp(-far * far)), 1.0);
}";

/// What draws text, and what draws in 3D.
pub struct Painters {
    /// The font.
    pub text: TextPainter,
    /// The shader.
    pub lighting: Lighting,
}

impl Painters {
    /// Needs an open window.
    pub fn load() -> Result<Self> {
        Ok(Self {
            text: TextPainter::load()?,
            lighting: Lighting::load()?,
        })
    }
}

/// The lighting.
pub struct Lighting {
    solid: Material,
    /// For a camera without depth.
    layered: Material,
}

impl Lighting {
    fn load() -> Result<Self> {
        let load = |depth_test, depth_write| {
            let source = ShaderSource::Glsl {
                vertex: VERTEX_SHADER,
                fragment: FRAGMENT_SHADER,
            };
            let settings = MaterialParams {
                pipeline_params: PipelineParams {
                    depth_test,
                    depth_write,
                    ..PipelineParams::default()
                },
                uniforms: vec![
                    UniformDesc::new("Eye", UniformType::Float3),
                    UniformDesc::new("Sun", UniformType::Float3),
                    UniformDesc::new("Haze", UniformType::Float4),
                ],
                textures: Vec::new(),
            };
            load_material(source, settings)
        };
        Ok(Self {
            solid: load(Comparison::LessOrEqual, true)?,
            layered: load(Comparison::Always, false)?,
        })
    }

    /// Lights whatever `draw` draws.
    pub fn lit(&self, camera_view: &CameraView, draw: impl FnOnce()) {
        self.hazy(camera_view, (Color::default(), f32::INFINITY), draw);
    }

    /// The same, fading to a colour over about a distance.
    pub fn hazy(
        &self,
        camera_view: &CameraView,
        (haze, metres): (Color, f32),
        draw: impl FnOnce(),
    ) {
        let material = if camera_view.depth_enabled() {
            &self.solid
        } else {
            &self.layered
        };
        set_camera(camera_view);
        gl_use_material(material);
        material.set_uniform("Eye", camera_view.eye.to_array());
        material.set_uniform("Sun", SUN.normalize().to_array());
        material.set_uniform("Haze", [haze.r, haze.g, haze.b, metres.recip()]);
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

    /// A lit face, with a normal and a colour for each corner.
    pub fn smooth(&mut self, corners: [(Vec3, Vec3, Color); 4]) {
        for (corner, normal, color) in corners {
            self.corner(corner, normal, 0.0, color);
        }
    }

    /// A closed cylinder or cone, with a radius for each end.
    pub fn tube(&mut self, ends: [(Vec3, f32); 2], sides: u8, color: Color) {
        let along = (ends[1].0 - ends[0].0).normalize_or(Vec3::Y);
        let (u, v) = along.any_orthonormal_pair();
        let out = |side: u8| {
            let (sin, cos) = (f32::from(side) / f32::from(sides) * TAU).sin_cos();
            u * cos + v * sin
        };
        let rim = |end: usize, out: Vec3| ends[end].0 + out * ends[end].1;
        for [a, b] in (0..sides).map(|side| [out(side), out(side + 1)]) {
            self.smooth(
                [(0, a), (0, b), (1, b), (1, a)].map(|(end, out)| (rim(end, out), out, color)),
            );
            for (end, normal) in [(0, -along), (1, along)] {
                let cap = [Vec3::ZERO, a, b, Vec3::ZERO];
                self.smooth(cap.map(|out| (rim(end, out), normal, color)));
            }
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
            vertex.normal = [0.0, 1.0, 0.0, 0.0].into();
            (vertex.position, vertex.color) = (cast.to_array().into(), color.into());
        }
        self
    }

    /// Draws them with the present camera and material.
    pub fn draw(&self) {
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
