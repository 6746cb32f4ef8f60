//! Sleep, kinematic moves, and reading the results of a step.

use prediction::__private::{EngineWorld, SimStatus};
use prediction::IdentityId;

use super::super::body::PredictedRigidbody;
use super::super::dim::rapier::prelude::{RigidBody, RigidBodyPosition};
use super::super::dim::{self, Vector, ZERO_ANGULAR};
use super::super::shape::is_valid_pose;
use super::PhysicsEngine;
use super::mirror::Mirror;

/// rapier goes on solving a sleeping body until its whole island sleeps, and an island that a
/// rollback has broken up takes a few steps to split. Such a body is awake once it exceeds this
/// distance or speed.
const WAKE_METRES: f32 = 0.002;
const WAKE_SPEED: f32 = 0.1;

impl PhysicsEngine {
    /// rapier wakes the neighbours of a body that was moved, added or removed. A step of zero
    /// seconds lets it do that, so that the bodies that sleep on the server can be put back to
    /// sleep before any of them moves.
    pub(super) fn restore_sleep_after_correction(&mut self) {
        let asleep = |mirror: &Mirror| mirror.body.as_ref().is_some_and(|it| it.sleeping);
        if !std::mem::take(&mut self.wakes_neighbours) || !self.mirrors.iter().any(asleep) {
            return;
        }
        self.rapier.step(0.0);
        let mut woken = std::mem::take(&mut self.pending_sleep);
        woken.extend(self.rapier.islands.active_bodies().filter(|handle| {
            asleep(&self.mirrors[self.mirror_index(*handle)])
                || self.rapier.bodies[*handle].is_kinematic()
        }));
        woken
            .drain(..)
            .for_each(|handle| self.rapier.force_sleep(handle));
        self.pending_sleep = woken;
    }

    /// The same for bodies that were spawned asleep, or moved and put to sleep in one tick.
    pub(super) fn apply_pending_sleep(&mut self) {
        if self.pending_sleep.is_empty() {
            return;
        }
        self.rapier.step(0.0);
        while let Some(handle) = self.pending_sleep.pop() {
            let body = self
                .rapier
                .bodies
                .contains(handle)
                .then(|| &self.mirrors[self.mirror_index(handle)].body);
            if body.and_then(Option::as_ref).is_some_and(|it| it.sleeping) {
                self.rapier.force_sleep(handle);
            }
        }
    }

    /// A kinematic body's state gets its pose and velocity from here and not from rapier, so they
    /// are exact.
    pub(super) fn move_kinematic_bodies(
        &mut self,
        changed: &[IdentityId],
        world: &mut EngineWorld<'_>,
    ) {
        let is_simulated_kinematic = |mirror: &Mirror| {
            let kinematic = mirror.body.as_ref().is_some_and(|it| it.settings.kinematic);
            kinematic && mirror.status == SimStatus::Simulated
        };
        // Every parent has its new pose before any child asks for it.
        for &id in changed {
            if let Some(index) = self
                .find(id)
                .filter(|index| is_simulated_kinematic(&self.mirrors[*index]))
                && let Some(state) = world.module_mut::<PredictedRigidbody>(id)
                && let Some(target) = state.take_kinematic_target()
            {
                state.transform.set_pose(target);
                if let Some((_, pose)) = &mut self.mirrors[index].parent_link {
                    *pose = state.transform.pose();
                }
            }
        }
        for &id in changed {
            let mirror = self.find(id).map(|index| &mut self.mirrors[index]);
            let Some(mirror) = mirror.filter(|mirror| is_simulated_kinematic(mirror)) else {
                continue;
            };
            let (Some(body), Some(target)) = (
                &mut mirror.body,
                world.world_pose(id).filter(|it| is_valid_pose(*it)),
            ) else {
                continue;
            };
            body.velocities = (Vector::ZERO, ZERO_ANGULAR);
            if target != mirror.pose {
                let [position, next_position] = [mirror.pose, target].map(dim::to_isometry);
                let path = RigidBodyPosition {
                    position,
                    next_position,
                };
                let velocity =
                    path.interpolate_velocity(world.delta().recip(), body.settings.center());
                body.velocities = (velocity.linvel, velocity.angvel);
                self.rapier.bodies[body.handle].set_next_kinematic_position(next_position);
                // Contacts are found at the start of a step, so the next one sees this move.
                (mirror.pose, mirror.moved_until_step) = (target, self.steps + 2);
            }
            body.previous_velocity = body.velocities.0;
            if let Some(state) = world.module_mut::<PredictedRigidbody>(id) {
                (state.velocity.linear, state.velocity.angular) = body.velocities;
            }
        }
    }

    pub(super) fn read_back(&mut self, world: &mut EngineWorld<'_>) {
        let metre = self.length_unit();
        for handle in self.rapier.islands.active_bodies() {
            let index = self.mirror_index(handle);
            let mirror = &mut self.mirrors[index];
            if let Some(body) = mirror
                .body
                .as_mut()
                .filter(|it| it.solver_moves && it.sleeping)
            {
                let rigid = &self.rapier.bodies[handle];
                body.sleeping = !should_wake(rigid, dim::from_vec3(mirror.pose.position), metre);
            }
        }
        for mirror in &mut self.mirrors {
            let Some(body) = mirror
                .body
                .as_mut()
                .filter(|it| it.solver_moves && !it.sleeping)
            else {
                continue;
            };
            mirror.synced_stamp = None;
            let Some(state) = world.module_mut::<PredictedRigidbody>(mirror.id) else {
                continue;
            };
            let rigid = &self.rapier.bodies[body.handle];
            state
                .transform
                .set_pose(dim::from_isometry(rigid.position(), mirror.pose));
            (state.velocity.linear, state.velocity.angular) = (rigid.linvel(), rigid.angvel());
            state.sleeping.0 = rigid.is_sleeping();
            body.previous_velocity = body.velocities.0;
            (body.velocities, body.sleeping) = (state.velocities(), state.is_sleeping());
            mirror.note_step_start(self.steps);
            (mirror.pose, mirror.moved_until_step) = (state.transform.pose(), self.steps + 1);
        }
        self.move_relative_colliders(world);
    }

    /// Moves the colliders of relative identities that are attached to no rapier body, to follow
    /// what the step did to their parents.
    fn move_relative_colliders(&mut self, world: &EngineWorld<'_>) {
        for &id in &self.relative_identities {
            let Some(index) = self
                .find(id)
                .filter(|index| self.mirrors[*index].attachment.body.is_none())
            else {
                continue;
            };
            let (_, pose) = self.find_parent_body(id, world);
            let mirror = &mut self.mirrors[index];
            if pose != mirror.pose && is_valid_pose(pose) {
                mirror.note_step_start(self.steps);
                (mirror.pose, mirror.moved_until_step) = (pose, self.steps + 2);
                mirror.place_colliders(&mut self.rapier);
            }
        }
    }
}

fn should_wake(rigid: &RigidBody, rest: Vector, metre: f32) -> bool {
    !rigid.activation().is_eligible_for_sleep()
        || rigid.translation().distance(rest) > WAKE_METRES * metre
        || (rigid.linvel().length() / metre).max(dim::magnitude(rigid.angvel())) > WAKE_SPEED
}
