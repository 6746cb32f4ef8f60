//! A joint as rapier has it.

use std::f32::consts::{PI, TAU};

use prediction::Pose;

use super::super::super::dim::rapier::prelude::{
    GenericJoint, JointAxesMask, JointAxis, MotorModel,
};
use super::super::super::dim::{self, Vector};
use super::super::super::joint::{JointKind, JointSettings, Motor, angle_between, travel_between};

/// A motor with this damping uses all its force on the least difference in speed.
pub(super) const RIGID_DAMPING: f32 = 1e9;
/// A servo closes this share of its error in a tick. All of it would overshoot under a heavy load.
const SERVO_GAIN: f32 = 0.25;
/// A motor this near to a limit has arrived there, in metres or radians.
const LIMIT_TOLERANCE: f32 = 0.005;

/// What a motor does in one step.
#[derive(Clone, Copy)]
pub(super) struct MotorStep {
    pub speed: f32,
    pub max_force: f32,
    /// Whether it has somewhere to go, however slowly, so that its bodies must not sleep.
    pub is_underway: bool,
}

impl MotorStep {
    /// `frames` are the joint's own and the other's, in the world.
    pub fn of(
        motor: Motor,
        settings: &JointSettings,
        frames: [Pose; 2],
        seconds: f32,
        length_unit: f32,
    ) -> Self {
        let (now, tolerance) = match settings.kind {
            JointKind::Slider => (travel_between(frames), LIMIT_TOLERANCE * length_unit),
            _ => (angle_between(frames), LIMIT_TOLERANCE),
        };
        let (min, max) = settings.limits.unwrap_or((f32::MIN, f32::MAX));
        let speed = motor.target.map_or(motor.speed, |target| {
            let mut error = target.clamp(min, max) - now;
            if settings.kind == JointKind::Hinge && settings.limits.is_none() {
                error = (error + PI).rem_euclid(TAU) - PI;
            }
            (error * SERVO_GAIN / seconds).clamp(-motor.speed, motor.speed)
        });
        let has_room =
            (speed > 0.0 && now < max - tolerance) || (speed < 0.0 && now > min + tolerance);
        Self {
            speed,
            max_force: motor.max_force,
            is_underway: has_room && speed.abs() >= motor.speed.abs() && motor.max_force > 0.0,
        }
    }
}

/// A joint that holds nothing, but still keeps its bodies from colliding. rapier's first body is the
/// other one, so that its angles and distances are those of the joint's own body.
pub(super) fn slack_joint(settings: &JointSettings, [own, other]: [Pose; 2]) -> GenericJoint {
    GenericJoint {
        local_frame1: dim::to_isometry(other),
        local_frame2: dim::to_isometry(own),
        contacts_enabled: settings.bodies_collide,
        ..GenericJoint::default()
    }
}

pub(super) fn constrain(
    joint: &mut GenericJoint,
    settings: &JointSettings,
    motor: Option<MotorStep>,
) {
    let mut free_axis = JointAxis::AngX;
    match settings.kind {
        JointKind::Ball => joint.locked_axes = JointAxesMask::LIN_AXES,
        JointKind::Fixed => joint.locked_axes = JointAxesMask::LOCKED_FIXED_AXES,
        JointKind::Hinge => joint.locked_axes = JointAxesMask::LOCKED_REVOLUTE_AXES,
        JointKind::Slider => {
            joint.locked_axes = JointAxesMask::LOCKED_PRISMATIC_AXES;
            free_axis = JointAxis::LinX;
        }
        JointKind::Rope => {
            joint.coupled_axes = JointAxesMask::LIN_AXES;
            joint.set_limits(JointAxis::LinX, [0.0, settings.length]);
        }
        JointKind::Spring { stiffness, damping } => {
            joint.coupled_axes = JointAxesMask::LIN_AXES;
            joint.set_motor_position(JointAxis::LinX, settings.length, stiffness, damping);
            joint.set_motor_model(JointAxis::LinX, MotorModel::ForceBased);
        }
    }
    if let Some((min, max)) = settings.limits {
        joint.set_limits(free_axis, [min, max]);
    }
    // The limit of the two coupled axes is that of the first, which only 3D has.
    if let Some((cone, limit)) = (settings.cone).zip(joint.limits.get_mut(Vector::AXES.len() + 1)) {
        (limit.min, limit.max) = (-1.0, cone);
        joint.coupled_axes = JointAxesMask::ANG_AXES - JointAxesMask::ANG_X;
        joint.limit_axes |= joint.coupled_axes;
    }
    if let Some(motor) = motor {
        joint.set_motor_velocity(free_axis, motor.speed, RIGID_DAMPING);
        joint.set_motor_max_force(free_axis, motor.max_force);
    }
}
