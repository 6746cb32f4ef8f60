//! Finds the joints that differ from their mirrors, and writes them to rapier.

use std::any::TypeId;

use prediction::__private::{EngineWorld, SimStatus};
use prediction::{IdentityId, PredictedTransform};
use smallvec::SmallVec;

use super::super::super::dim::rapier::prelude::{ImpulseJointHandle, RigidBodyBuilder};
use super::super::super::dim::{Isometry, Vector};
use super::super::super::joint::PredictedJoint;
use super::super::{PhysicsEngine, SyncCause};
use super::constraint::{MotorStep, constrain, slack_joint};
use super::mirror::{JointMirror, KEYS_PER_JOINT};

/// A fixed point may stray this far from where rapier has it, rather than wake a body.
const TREMOR_METRES: f32 = 0.001;

impl PhysicsEngine {
    /// Queries see no joints, so only a step needs them. A correction takes them in as well, or the
    /// next step would wake bodies for what is only a rollback.
    pub(in super::super) fn sync_joints(&mut self, world: &mut EngineWorld<'_>, cause: SyncCause) {
        if !matches!(cause, SyncCause::Step | SyncCause::Correction) {
            return;
        }
        let steps = cause == SyncCause::Step;
        let spare = std::mem::take(&mut self.joints.spare);
        let mut old = std::mem::replace(&mut self.joints.mirrors, spare);
        let mut known = old.drain(..).peekable();
        let mut changed = SmallVec::<[_; 8]>::new();
        let reader = &*world;
        reader.each(&[TypeId::of::<PredictedJoint>()], |id, status, row| {
            let mut index = 0;
            row.modules().each(|joint: &PredictedJoint| {
                let key = (id, index);
                index += KEYS_PER_JOINT;
                if steps && status == SimStatus::Relayed {
                    reader.note_reads(TypeId::of::<PredictedJoint>());
                }
                let is_changed = steps && joint.changed && status.is_writable();
                changed.extend(is_changed.then_some(id));
                let Some((mirrors, is_underway)) = self.describe_joint(key, status, joint, reader)
                else {
                    return;
                };
                for new in mirrors.into_iter().flatten() {
                    while let Some(gone) = known.next_if(|it| it.key < new.key) {
                        self.remove_joint(&gone, steps);
                    }
                    let wakes = self.write_joint(known.next_if(|it| it.key == new.key), new, steps);
                    if steps && (wakes || is_changed || is_underway) {
                        self.wake_last_joint();
                    }
                }
            });
        });
        known.for_each(|gone| self.remove_joint(&gone, steps));
        self.joints.spare = old;
        if let Some(world_body) = self.joints.world_body {
            let joints = self.joints.mirrors.iter();
            self.rapier
                .set_static_ties(joints.filter_map(|it| it.static_tie(world_body)));
        }
        for id in changed {
            if let Some(mut modules) = world.get_mut(id) {
                modules.each_mut(|it: &mut PredictedJoint| it.changed = false);
            }
        }
    }

    /// What rapier should have of a joint and its lever, and whether its motor is underway.
    fn describe_joint(
        &mut self,
        key: (IdentityId, u32),
        status: SimStatus,
        joint: &PredictedJoint,
        world: &EngineWorld<'_>,
    ) -> Option<([Option<JointMirror>; 2], bool)> {
        let settings = Some(&joint.settings).filter(|it| !joint.broken && it.is_valid())?;
        let frames = settings.frames();
        let own = self.joint_end(key.0, frames[0], world)?;
        let other = self.joint_end(settings.other, frames[1], world)?;
        if own.body.or(other.body).is_none()
            && !std::mem::replace(&mut self.joints.has_warned_of_no_body, true)
        {
            tracing::warn!(
                "the joint of identity {} holds nothing: give one of its ends a body, of the joint's dimension",
                key.0
            );
        }
        if own.body == other.body || own.mass.or(other.mass).is_none() {
            return None;
        }
        let ends = [own, other];
        // The step notes by itself that it reads relayed bodies and colliders.
        let is_bare = |id| self.mirror(id).is_none();
        if (ends.iter()).any(|it| it.status == SimStatus::Relayed && is_bare(it.owner)) {
            world.note_reads(TypeId::of::<PredictedTransform>());
        }
        let holds = !own.would_hold_back(&other) && !other.would_hold_back(&own);
        let motor = joint.motor.filter(|it| holds && it.is_valid());
        let motor = motor.filter(|_| settings.can_have_motor()).map(|motor| {
            let frames = ends.map(|it| it.world_frame);
            MotorStep::of(motor, settings, frames, world.delta(), self.length_unit())
        });
        let mut data = slack_joint(settings, ends.map(|it| it.frame));
        let lever = motor.and_then(|it| self.lever_joint(settings, ends, it, world.delta()));
        if holds {
            constrain(&mut data, settings, motor.filter(|_| lever.is_none()));
        }
        let bodies = ends.map(|end| {
            end.body.unwrap_or_else(|| {
                let insert = || self.rapier.bodies.insert(RigidBodyBuilder::fixed());
                *self.joints.world_body.get_or_insert_with(insert)
            })
        });
        let mirror = JointMirror {
            key,
            settings: settings.clone(),
            owners: ends.map(|it| it.owner),
            bodies,
            data,
            may_break: [status, own.status, other.status] == [SimStatus::Simulated; 3],
            handle: ImpulseJointHandle::invalid(),
        };
        let lever = lever.map(|data| JointMirror {
            key: mirror.lever_key(),
            data,
            may_break: false,
            ..mirror.clone()
        });
        Some((
            [Some(mirror), lever],
            motor.is_some_and(|it| it.is_underway),
        ))
    }

    /// Adds a joint to the mirrors, and says whether it differs so that its bodies should wake.
    fn write_joint(&mut self, old: Option<JointMirror>, mut new: JointMirror, steps: bool) -> bool {
        let mut wakes = false;
        match old {
            Some(old) if old.can_become(&new, &self.rapier) => {
                let frames = |it: &JointMirror| [it.data.local_frame1, it.data.local_frame2];
                let (from, to) = (frames(&old), frames(&new));
                wakes = from != to;
                // A character follows each tremor of the body under it, which may be the tied one.
                if wakes && (0..2).all(|it| self.is_tremor(from[it], to[it])) {
                    [new.data.local_frame1, new.data.local_frame2] = from;
                    wakes = false;
                }
                wakes |= !new.settings.share_if_same(&old.settings);
                new.handle = old.handle;
                if new.data != old.data
                    && let Some(joint) = self.rapier.impulse_joints.get_mut(new.handle, false)
                {
                    joint.data = new.data;
                }
            }
            old => {
                old.inspect(|it| self.remove_joint(it, steps));
                new.insert(&mut self.rapier, steps);
                self.wakes_neighbours |= !steps;
            }
        }
        new.add_substeps(&mut self.rapier);
        self.joints.mirrors.push(new);
        wakes
    }

    fn remove_joint(&mut self, joint: &JointMirror, steps: bool) {
        joint.remove(&mut self.rapier, steps);
        self.wakes_neighbours |= !steps;
    }

    fn wake_last_joint(&mut self) {
        let rapier = &mut self.rapier;
        for handle in self.joints.mirrors.last().iter().flat_map(|it| it.bodies) {
            if rapier.bodies[handle].is_dynamic() {
                rapier.bodies[handle].wake_up(true);
            }
        }
    }

    fn is_tremor(&self, from: Isometry, to: Isometry) -> bool {
        let metre = self.length_unit();
        let stays = |point: Vector| (from * point).distance(to * point) < TREMOR_METRES * metre;
        stays(Vector::ZERO) && Vector::AXES.into_iter().all(|it| stays(it * metre))
    }
}
