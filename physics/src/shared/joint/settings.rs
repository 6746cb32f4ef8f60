//! The settings of a joint, which seldom change.

use std::f32::consts::PI;

use prediction::math::{Quat, Vec2, Vec3};
use prediction::{IdentityId, Pose, Predicted};

use super::super::dim::{self, Vector};
use crate::validate::{is_not_negative, is_positive};

pub(crate) const IS_2D: bool = Vector::AXES.len() == 2;
/// The largest length, speed or stiffness. The solver multiplies them with each other.
const MAX_VALUE: f32 = 1e12;

#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub(crate) enum JointKind {
    /// Only in 3D. In 2D it is a hinge.
    Ball,
    Fixed,
    Hinge,
    Slider,
    Rope,
    Spring {
        stiffness: f32,
        damping: f32,
    },
}

/// Angles are in radians, in 2D too.
#[derive(Predicted, Clone, Debug)]
pub(crate) struct JointSettings {
    pub kind: JointKind,
    pub other: IdentityId,
    pub anchor: Vector,
    pub other_anchor: Vector,
    /// In its own body's space, of unit length.
    pub axis: Vector,
    /// Its own body's rotation in the other's space, at an angle of zero.
    pub rest_rotation: Quat,
    /// Of a rope or a spring.
    pub length: f32,
    pub limits: Option<(f32, f32)>,
    pub cone: Option<f32>,
    pub break_force: Option<f32>,
    pub bodies_collide: bool,
    pub tag: u32,
}

/// Angles are in radians, in 2D too.
#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Motor {
    /// With a target, the most speed at which it goes there.
    pub speed: f32,
    pub max_force: f32,
    pub target: Option<f32>,
}

impl Motor {
    pub fn is_valid(self) -> bool {
        is_bounded(self.speed)
            && is_not_negative(self.max_force)
            && self
                .target
                .is_none_or(|it| is_bounded(it) && self.speed >= 0.0)
    }
}

impl JointSettings {
    /// Whether rapier can take these settings. States from the network bypass the setters'
    /// validation.
    pub fn is_valid(&self) -> bool {
        let spring_is_valid = match self.kind {
            JointKind::Spring { stiffness, damping } => {
                is_size(stiffness) && stiffness > 0.0 && is_size(damping)
            }
            _ => true,
        };
        spring_is_valid
            && is_bounded(self.anchor.length())
            && is_bounded(self.other_anchor.length())
            && self.axis.is_normalized()
            && self.rest_rotation.is_normalized()
            && is_size(self.length)
            && self.limits.is_none_or(|it| self.can_have_limits(it))
            && self.cone.is_none_or(|it| self.can_have_cone(it))
            && self.break_force.is_none_or(is_positive)
    }

    pub fn can_have_limits(&self, (min, max): (f32, f32)) -> bool {
        let most = match self.kind {
            // Half a turn in degrees may round to a little more.
            JointKind::Ball | JointKind::Hinge => PI + 1e-6,
            JointKind::Slider => MAX_VALUE,
            _ => return false,
        };
        -most <= min && min <= max && max <= most
    }

    pub fn can_have_cone(&self, radians: f32) -> bool {
        self.kind == JointKind::Ball && !IS_2D && radians > 0.0 && radians < PI
    }

    pub fn can_have_motor(&self) -> bool {
        matches!(self.kind, JointKind::Hinge | JointKind::Slider)
    }

    /// The joint's frame in its own identity's space, and in the other's. Their x is the axis.
    pub fn frames(&self) -> [Pose; 2] {
        let [axis, anchor, other_anchor] =
            [self.axis, self.anchor, self.other_anchor].map(|it| dim::to_vec3(it, Vec3::ZERO));
        let halfway = Quat::from_xyzw(0.0, -axis.z, axis.y, 1.0 + axis.x);
        // Half a turn about z is the one way to reverse x that also works in 2D.
        let to_axis = if halfway.length_squared() > 1e-10 {
            halfway.normalize()
        } else {
            Quat::from_xyzw(0.0, 0.0, 1.0, 0.0)
        };
        [
            Pose::new(anchor, to_axis),
            Pose::new(other_anchor, self.rest_rotation * to_axis),
        ]
    }
}

/// How far the first of two frames is turned about the axis from the second, up to half a turn.
pub(crate) fn angle_between([own, other]: [Pose; 2]) -> f32 {
    let turn = other.rotation.inverse() * own.rotation;
    let half = Vec2::new(turn.w, if IS_2D { turn.z } else { turn.x });
    half.rotate(half).to_angle()
}

/// How far the first of two frames lies along the axis from the second.
pub(crate) fn travel_between([own, other]: [Pose; 2]) -> f32 {
    (own.position - other.position).dot(other.rotation * Vec3::X)
}

fn is_bounded(value: f32) -> bool {
    value.abs() <= MAX_VALUE
}

pub(super) fn is_size(value: f32) -> bool {
    (0.0..=MAX_VALUE).contains(&value)
}
