//! A soldier's limbs. Four numbers are sent, and every peer works out the hitboxes from them.

use prediction::math::{Quat, Vec2, Vec3};
use prediction::prelude::*;
use prediction_physics::prelude::*;

/// The soles and the eyes, from the capsule's centre.
const FEET: Vec3 = Vec3::new(0.0, -0.9, 0.0);
pub const EYES: Vec3 = Vec3::new(0.0, 0.7, 0.0);

/// A hitbox's tag. Walls have 0.
#[derive(Clone, Copy, PartialEq)]
pub enum BodyPart {
    /// Takes the most damage.
    Head = 1,
    /// The trunk.
    Torso,
    /// An arm.
    Arm,
    /// A thigh or a shin.
    Leg,
}

/// How a soldier stands.
#[derive(Predicted, Default)]
pub struct Animation {
    /// Where it is in a pair of steps.
    #[predicted(precision = 0.01, angle)]
    pub stride: f32,
    /// From 0 at rest to 1 at a run.
    #[predicted(precision = 0.01)]
    pub pace: f32,
    /// How far up it aims, in radians.
    #[predicted(precision = 0.002)]
    pub pitch: f32,
    /// From 0 on its feet to 1 on its back.
    #[predicted(precision = 0.01)]
    pub fall: f32,
}

impl Animation {
    /// Where the hands hold the gun, and how that is turned.
    pub fn grip(&self) -> (Vec3, Quat) {
        let aim = Quat::from_rotation_x(self.pitch);
        (Vec3::Y * 0.42 + aim * Vec3::new(0.1, -0.05, -0.42), aim)
    }

    pub(super) fn hitboxes(&self, layer: u32) -> [PredictedHitbox; 8] {
        let tilt = Quat::from_rotation_x(self.fall * self.fall * 1.45);
        let place = |point: Vec3| FEET + tilt * (point - FEET);
        let limb =
            |from, to, radius, part| (PredictedHitbox::limb(place(from), place(to), radius), part);
        let arm = |side: f32| {
            limb(
                Vec3::new(side * 0.27, 0.42, 0.0),
                self.grip().0,
                0.07,
                BodyPart::Arm,
            )
        };
        let leg = |side: f32| {
            // glam's sine gives the same bits on every platform.
            let phase = Vec2::from_angle(self.stride) * side * self.pace;
            let down = |angle| Quat::from_rotation_x(angle) * Vec3::NEG_Y * 0.38;
            let hip = Vec3::new(side * 0.12, -0.05, 0.0);
            let knee = hip + down(0.75 * phase.y);
            let ankle = knee + down(0.75 * phase.y - 1.2 * phase.x.max(0.0));
            [
                limb(hip, knee, 0.11, BodyPart::Leg),
                limb(knee, ankle, 0.09, BodyPart::Leg),
            ]
        };
        let head = (
            PredictedHitbox::ball(0.17).with_offset(place(EYES)),
            BodyPart::Head,
        );
        let torso = limb(Vec3::Y * 0.08, Vec3::Y * 0.32, 0.23, BodyPart::Torso);
        let ([left_thigh, left_shin], [right_thigh, right_shin]) = (leg(-1.0), leg(1.0));
        let layer = if self.fall > 0.0 { 0 } else { layer };
        [
            head,
            torso,
            arm(-1.0),
            arm(1.0),
            left_thigh,
            left_shin,
            right_thigh,
            right_shin,
        ]
        .map(|(hitbox, part)| hitbox.with_tag(part as u32).with_layers(layer))
    }
}
