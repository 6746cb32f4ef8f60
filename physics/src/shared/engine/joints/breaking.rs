//! Breaks the joints that carried too much in a step.
//!
//! rapier keeps a joint's impulse of the last substep alone. That is a steady load, but a blow is
//! over by then. So each body's change of momentum that nothing else explains is added to it.

use prediction::__private::EngineWorld;
use smallvec::SmallVec;

use super::super::super::dim::rapier::prelude::{ImpulseJoint, JointAxesMask, RigidBodyHandle};
use super::super::super::dim::{self, Vector};
use super::super::super::joint::{JointBroken, PredictedJoint};
use super::super::PhysicsEngine;
use super::mirror::{JointMirror, KEYS_PER_JOINT};

/// A rope that is this near to its length may have been taut within the step.
const TAUT_FRACTION: f32 = 0.98;

impl PhysicsEngine {
    pub(in super::super) fn break_joints(&mut self, world: &mut EngineWorld<'_>) {
        let mut broken = SmallVec::<[_; 4]>::new();
        for joint in self.joints.mirrors.iter().filter(|it| it.may_break) {
            if let Some(limit) = joint.settings.break_force
                && let Some(force) = self.load(joint, world.delta()).filter(|it| *it > limit)
            {
                broken.push((joint, force));
            }
        }
        for (joint, force) in broken {
            let ((id, index), mut at) = (joint.key, 0);
            if let Some(mut modules) = world.get_mut(id) {
                modules.each_mut(|it: &mut PredictedJoint| {
                    it.broken |= at == index;
                    at += KEYS_PER_JOINT;
                });
            }
            let (other, tag) = (joint.settings.other, joint.settings.tag);
            world.signal(id, JointBroken { other, tag, force });
        }
    }

    /// The mean force on a joint in the last step. Nothing while its bodies sleep.
    fn load(&self, mirror: &JointMirror, seconds: f32) -> Option<f32> {
        let joint = self.rapier.impulse_joints.get(mirror.handle)?;
        let mirrors = &self.joints.mirrors;
        let lever = mirrors.binary_search_by_key(&mirror.lever_key(), |it| it.key);
        let lever = lever
            .ok()
            .and_then(|it| self.rapier.impulse_joints.get(mirrors[it].handle));
        let loads = mirror.bodies.into_iter().filter_map(|body| {
            let blow = self.unexplained_impulse(body, seconds)?;
            let attached = self.rapier.impulse_joints.attached_joints(body);
            let bearers = attached.filter(|it| self.bearable(it.3, blow) != Vector::ZERO);
            let share = self.bearable(joint, blow) / bearers.count().max(1) as f32;
            let parts = [joint].into_iter().chain(lever);
            let steady = parts
                .map(|it| self.steady_impulse(it, body))
                .sum::<Vector>();
            Some((steady + share).length() / seconds)
        });
        loads.reduce(f32::max)
    }

    /// What a joint would have given one of its bodies, had every substep been like the last.
    fn steady_impulse(&self, joint: &ImpulseJoint, on: RigidBodyHandle) -> Vector {
        let bodies = [joint.body1(), joint.body2()].map(|it| &self.rapier.bodies[it]);
        let extra = bodies.map(|it| it.additional_solver_iterations());
        let substeps = self.config.solver_iterations + extra[0].max(extra[1]);
        let (data, (basis, axis)) = (&joint.data, self.directions(joint));
        let mut impulse = axis * (data.limits[0].impulse + data.motors[0].impulse);
        for (index, along) in basis.into_iter().enumerate() {
            if data.locked_axes.bits() & (1 << index) != 0 {
                impulse += along * joint.impulses[index];
            }
        }
        impulse * substeps as f32 * if on == joint.body1() { 1.0 } else { -1.0 }
    }

    /// The part of an impulse that a joint can have stopped at once. Springs and motors give way.
    fn bearable(&self, joint: &ImpulseJoint, impulse: Vector) -> Vector {
        let (data, (_, axis)) = (&joint.data, self.directions(joint));
        let along = impulse.project_onto_normalized(axis);
        let is_limited = data.limit_axes.contains(JointAxesMask::LIN_X);
        if data.locked_axes.contains(JointAxesMask::LIN_AXES) {
            impulse
        } else if data.locked_axes.contains(JointAxesMask::LIN_Y) {
            let (travel, limits) = (self.separation(joint).dot(axis), data.limits[0]);
            let (middle, reach) = (limits.min.midpoint(limits.max), limits.max - limits.min);
            let at_limit = is_limited && (travel - middle).abs() * 2.0 >= reach * TAUT_FRACTION;
            if at_limit { impulse } else { impulse - along }
        } else if is_limited
            && self.separation(joint).length() >= data.limits[0].max * TAUT_FRACTION
        {
            along
        } else {
            Vector::ZERO
        }
    }

    /// The axes of a joint's first frame in the world, and the direction of its linear limit and motor.
    fn directions(&self, joint: &ImpulseJoint) -> ([Vector; Vector::AXES.len()], Vector) {
        let frame = *self.rapier.bodies[joint.body1()].position() * joint.data.local_frame1;
        let basis = Vector::AXES.map(|it| frame.rotation * it);
        match joint.data.coupled_axes.contains(JointAxesMask::LIN_X) {
            true => (basis, self.separation(joint).normalize_or(basis[0])),
            false => (basis, basis[0]),
        }
    }

    fn separation(&self, joint: &ImpulseJoint) -> Vector {
        let pose = |body: RigidBodyHandle| *self.rapier.bodies[body].position();
        pose(joint.body2()) * joint.data.local_frame2.translation
            - pose(joint.body1()) * joint.data.local_frame1.translation
    }

    /// An awake dynamic body's change of momentum, less all that is known to have acted on it.
    fn unexplained_impulse(&self, handle: RigidBodyHandle, seconds: f32) -> Option<Vector> {
        let rigid = Some(&self.rapier.bodies[handle]).filter(|it| it.is_dynamic())?;
        let body = self.mirrors[self.mirror_index(handle)].body.as_ref();
        let body = body.filter(|it| it.solver_moves && !it.sleeping)?;
        let settings = &body.settings;
        let undamped = body.velocities.0 * (1.0 + settings.linear_damping * seconds);
        let fall = self.gravity() * settings.gravity_scale * seconds;
        let mut impulse = (undamped - body.previous_velocity - fall) * settings.mass
            - rigid.user_force() * seconds;
        for (.., joint) in self.rapier.impulse_joints.attached_joints(handle) {
            impulse -= self.steady_impulse(joint, handle);
        }
        let contacts = || {
            rigid.colliders().iter().flat_map(|own| {
                let pairs = self.rapier.narrow_phase.contact_pairs_with(*own);
                pairs.map(move |pair| {
                    let sign = if pair.collider1 == *own { -1.0 } else { 1.0 };
                    let [first, second] = [pair.collider1, pair.collider2]
                        .map(|it| self.rapier.colliders[it].friction());
                    (pair.total_impulse() * sign, first.midpoint(second))
                })
            })
        };
        impulse -= contacts().map(|it| it.0).sum::<Vector>();
        // Friction is taken to explain as much as it can, so that it never breaks a joint wrongly.
        for (push, friction) in contacts().filter(|it| it.0.length_squared().is_normal()) {
            impulse -= impulse
                .reject_from(push)
                .clamp_length_max(push.length() * friction);
        }
        Some(dim::apply_linear_locks(impulse, settings.locks))
    }
}
