//! Drives a hinge by pushing its body, where that is far from the axis.
//!
//! rapier's motor spins a body about its own centre, and the hinge then undoes nearly all of that. So
//! a weight on an arm would sag under any motor. A push at the centre of percussion leaves the hinge
//! nothing to undo.

use super::super::super::dim::rapier::prelude::{GenericJoint, JointAxis};
use super::super::super::dim::{self, Angular, Vector};
use super::super::super::joint::{JointKind, JointSettings};
use super::super::PhysicsEngine;
use super::constraint::{MotorStep, RIGID_DAMPING};
use super::ends::JointEnd;

/// The push is straight, so it is of no use for a turn of more radians than this in a step.
const MAX_TURN: f32 = 0.1;

/// A body as it turns about a hinge.
struct Pendulum {
    /// About the hinge.
    inertia: f32,
    /// None if the centre of mass is too near to the axis to need it.
    percussion: Option<Vector>,
}

impl PhysicsEngine {
    /// A second joint, which has nothing but a linear motor. The hinge then needs none of its own.
    pub(super) fn lever_joint(
        &self,
        settings: &JointSettings,
        ends: [JointEnd; 2],
        motor: MotorStep,
        seconds: f32,
    ) -> Option<GenericJoint> {
        if settings.kind != JointKind::Hinge || motor.speed.abs() * seconds > MAX_TURN {
            return None;
        }
        let (frame, [.., first, second]) = (ends[0].world_frame, Vector::AXES);
        let axis = dim::angular_to_world(frame.rotation, dim::cross(first, second));
        let anchor = dim::from_vec3(frame.position);
        let pendulums = ends.iter().filter_map(|it| self.pendulum(it, anchor, axis));
        let point = pendulums
            .min_by(|a, b| a.inertia.total_cmp(&b.inertia))?
            .percussion?;
        let (direction, arm) =
            dim::tangential_velocity(axis, point - anchor).normalize_and_length();
        let [own, other] =
            ends.map(|it| dim::to_isometry(it.frame) * dim::to_isometry(it.world_frame).inverse());
        let mut joint = GenericJoint::default();
        joint
            .set_contacts_enabled(settings.bodies_collide)
            .set_local_axis1(other.rotation * direction)
            .set_local_anchor1(other * point)
            .set_local_anchor2(own * point)
            .set_motor_velocity(JointAxis::LinX, motor.speed * arm, RIGID_DAMPING)
            .set_motor_max_force(JointAxis::LinX, motor.max_force / arm);
        Some(joint)
    }

    fn pendulum(&self, end: &JointEnd, anchor: Vector, axis: Angular) -> Option<Pendulum> {
        let mirror = self.mirror(end.owner).filter(|_| end.moves())?;
        let settings = &mirror.body.as_ref()?.settings;
        let center = dim::to_isometry(mirror.pose) * settings.center();
        let outward =
            -dim::tangential_velocity(axis, dim::tangential_velocity(axis, center - anchor));
        let spin = settings
            .inertia()
            .angular_velocity_change(axis, mirror.pose.rotation);
        let own = dim::to_axis(spin).dot(dim::to_axis(axis)).recip();
        let orbital = settings.mass * outward.length_squared();
        Some(Pendulum {
            inertia: own + orbital,
            percussion: (orbital > own).then(|| center + outward * (own / orbital)),
        })
    }
}
