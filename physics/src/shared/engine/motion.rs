//! Sleep, kinematic moves, and reading the results of a step.

use prediction::__private::{Stage, Status};
use prediction::IdentityId;

use super::super::body::PredictedRigidbody;
use super::super::shape::is_sound;
use super::PhysicsEngine;
use super::dim::rapier::prelude::{RigidBody, RigidBodyPosition};
use super::dim::{self, NO_SPIN, Vector};
use super::slot::Slot;

/// rapier goes on solving a sleeper until its whole island sleeps, and an island that a rollback
/// has broken up takes a few steps to split. Such a body is awake once it passes one of these.
const STIRRING_METRES: f32 = 0.002;
const STIRRING_SPEED: f32 = 0.1;

impl PhysicsEngine {
    /// rapier wakes all around a body that was moved, added or removed. A step of no time lets it do
    /// that, so that those who sleep on the server can be put back to sleep before any moves.
    pub(super) fn settle_correction(&mut self) {
        let asleep = |slot: &Slot| slot.body.as_ref().is_some_and(|it| it.sleeping);
        if !std::mem::take(&mut self.jolted) || !self.slots.iter().any(asleep) {
            return;
        }
        self.space.step(0.0);
        let mut woken = std::mem::take(&mut self.drowsy);
        woken.extend(self.space.islands.active_bodies().filter(|handle| {
            asleep(&self.slots[self.owner(*handle)]) || self.space.bodies[*handle].is_kinematic()
        }));
        woken.drain(..).for_each(|handle| self.space.lull(handle));
        self.drowsy = woken;
    }

    /// The same for bodies that were spawned asleep, or moved and put to sleep in one tick.
    pub(super) fn settle_drowsy(&mut self) {
        if self.drowsy.is_empty() {
            return;
        }
        self.space.step(0.0);
        while let Some(handle) = self.drowsy.pop() {
            let body = self
                .space
                .bodies
                .contains(handle)
                .then(|| &self.slots[self.owner(handle)].body);
            if body.and_then(Option::as_ref).is_some_and(|it| it.sleeping) {
                self.space.lull(handle);
            }
        }
    }

    /// The state gets its goal and velocity from here and not from rapier, so they are exact.
    pub(super) fn steer_kinematic_bodies(&mut self, changed: &[IdentityId], stage: &mut Stage<'_>) {
        let steered = |slot: &Slot| {
            let kinematic = slot.body.as_ref().is_some_and(|it| it.settings.kinematic);
            kinematic && slot.status == Status::Simulated
        };
        // Every parent has its new pose before any child asks for it.
        for &id in changed {
            if let Some(index) = self.find(id).filter(|index| steered(&self.slots[*index]))
                && let Some(state) = stage.module_mut::<PredictedRigidbody>(id)
                && let Some(goal) = state.take_goal()
            {
                state.transform.set_pose(goal);
                if let Some((_, pose)) = &mut self.slots[index].link {
                    *pose = state.transform.pose();
                }
            }
        }
        for &id in changed {
            let slot = self.find(id).map(|index| &mut self.slots[index]);
            let Some(slot) = slot.filter(|slot| steered(slot)) else {
                continue;
            };
            let (Some(body), Some(goal)) = (
                &mut slot.body,
                stage.world_pose(id).filter(|it| is_sound(*it)),
            ) else {
                continue;
            };
            body.motion = (Vector::ZERO, NO_SPIN);
            if goal != slot.pose {
                let [position, next_position] = [slot.pose, goal].map(dim::to_isometry);
                let path = RigidBodyPosition {
                    position,
                    next_position,
                };
                let velocity =
                    path.interpolate_velocity(stage.delta().recip(), body.settings.center());
                body.motion = (velocity.linvel, velocity.angvel);
                self.space.bodies[body.handle].set_next_kinematic_position(next_position);
                // Contacts are found at the start of a step, so the next one sees this move.
                (slot.pose, slot.stirred_until) = (goal, self.steps + 2);
            }
            body.approach = body.motion.0;
            if let Some(state) = stage.module_mut::<PredictedRigidbody>(id) {
                (state.velocity.linear, state.velocity.angular) = body.motion;
            }
        }
    }

    pub(super) fn read_back(&mut self, stage: &mut Stage<'_>) {
        for handle in self.space.islands.active_bodies() {
            let index = self.owner(handle);
            let slot = &mut self.slots[index];
            if let Some(body) = slot.body.as_mut().filter(|it| it.free && it.sleeping) {
                let rigid = &self.space.bodies[handle];
                body.sleeping = !is_stirring(rigid, dim::flatten(slot.pose.position));
            }
        }
        for slot in &mut self.slots {
            let Some(body) = slot.body.as_mut().filter(|it| it.free && !it.sleeping) else {
                continue;
            };
            slot.matched = None;
            let Some(state) = stage.module_mut::<PredictedRigidbody>(slot.id) else {
                continue;
            };
            let rigid = &self.space.bodies[body.handle];
            state
                .transform
                .set_pose(dim::from_isometry(rigid.position(), slot.pose));
            (state.velocity.linear, state.velocity.angular) = (rigid.linvel(), rigid.angvel());
            state.sleeping.0 = rigid.is_sleeping();
            body.approach = body.motion.0;
            (body.motion, body.sleeping) = (state.motion(), state.is_sleeping());
            (slot.pose, slot.stirred_until) = (state.transform.pose(), self.steps + 1);
        }
        self.move_followers(stage);
    }

    /// Colliders that hang from something without a body here follow what the step did to it.
    fn move_followers(&mut self, stage: &Stage<'_>) {
        for &id in &self.followers {
            let Some(index) = self
                .find(id)
                .filter(|index| self.slots[*index].mount.body.is_none())
            else {
                continue;
            };
            let (_, pose) = self.anchor(id, stage);
            let slot = &mut self.slots[index];
            if pose != slot.pose && is_sound(pose) {
                (slot.pose, slot.stirred_until) = (pose, self.steps + 2);
                slot.place_pieces(&mut self.space);
            }
        }
    }
}

fn is_stirring(rigid: &RigidBody, rest: Vector) -> bool {
    !rigid.activation().is_eligible_for_sleep()
        || rigid.translation().distance(rest) > STIRRING_METRES
        || rigid.linvel().length().max(dim::magnitude(rigid.angvel())) > STIRRING_SPEED
}
