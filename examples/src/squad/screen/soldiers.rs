//! Draws soldiers from their hitboxes.

use macroquad::prelude::Color;
use prediction::Pose;
use prediction::math::{Quat, Vec3};
use prediction_physics::prelude::*;

use crate::squad::game::{BodyPart, Soldier, Team};
use crate::window::meshes::Quads;
use crate::window::paint::mix;

const STEEL: Color = Color::from_hex(0x343a48);
/// From the grip.
pub const MUZZLE: Vec3 = Vec3::new(0.0, 0.03, -0.52);

pub fn color_of(team: Team) -> Color {
    Color::from_hex([0x45a6ff, 0xff5548][team as usize])
}

fn at(x: f32, y: f32, z: f32) -> Pose {
    Pose::new(Vec3::new(x, y, z), Quat::IDENTITY)
}

pub fn grip_of(soldier: &Soldier) -> Pose {
    let (position, rotation) = soldier.animation.grip();
    soldier.pose() * Pose::new(position, rotation)
}

pub fn add_soldier(quads: &mut Quads, soldier: &Soldier) {
    let color = color_of(soldier.team);
    for hitbox in &soldier.hitboxes {
        let pose = soldier.pose() * Pose::new(hitbox.offset(), hitbox.rotation());
        match hitbox.shape() {
            PredictedShape::Ball { radius } => {
                quads.ball(pose, radius, color, color);
                let visor = Pose::new(pose.position, soldier.eyes().rotation) * at(0.0, 0.0, -0.11);
                quads.cuboid(visor, Vec3::new(0.115, 0.045, 0.065), STEEL);
            }
            PredictedShape::Capsule {
                half_height,
                radius,
            } => {
                let color = mix(
                    color,
                    STEEL,
                    if hitbox.tag() == BodyPart::Torso as u32 {
                        0.0
                    } else {
                        0.55
                    },
                );
                let ring =
                    |out: f32, width: f32| (pose.transform_point(Vec3::Y * out), radius * width);
                quads.tube([ring(-half_height, 1.0), ring(half_height, 1.0)], 10, color);
                for side in [-1.0, 1.0] {
                    quads.tube(
                        [
                            ring(side * half_height, 1.0),
                            ring(side * (half_height + 0.8 * radius), 0.6),
                        ],
                        10,
                        color,
                    );
                }
            }
            _ => {}
        }
    }
    if soldier.animation.fall == 0.0 {
        add_gun(quads, grip_of(soldier), 1.0, color);
    }
}

pub fn add_gun(quads: &mut Quads, grip: Pose, scale: f32, stripe: Color) {
    let parts = [
        ([0.0, 0.02, -0.05], [0.03, 0.04, 0.22], STEEL),
        ([0.0, 0.03, -0.2], [0.034, 0.012, 0.06], stripe),
        ([0.0, -0.07, -0.1], [0.02, 0.07, 0.03], STEEL),
        ([0.0, 0.075, 0.02], [0.012, 0.015, 0.05], stripe),
        ([0.0, 0.06, -0.46], [0.005, 0.02, 0.008], STEEL),
    ];
    for ([x, y, z], half, color) in parts {
        quads.cuboid(
            grip * at(x * scale, y * scale, z * scale),
            Vec3::from(half) * scale,
            color,
        );
    }
    let barrel =
        [MUZZLE, MUZZLE.with_z(0.0)].map(|it| (grip.transform_point(it * scale), 0.016 * scale));
    quads.tube(barrel, 8, STEEL);
}
