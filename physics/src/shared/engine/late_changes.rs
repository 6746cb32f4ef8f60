//! Keeps from queries what signal handlers and `post_simulate` change, until the next step.
//!
//! The engine of a peer that runs on is still as the step left it. A peer that rolls back has only
//! the states, so each identity that has changed since the step gets a [`LastStep`].

use prediction::__private::{Accurate, EngineWorld, ModulesMut, ModulesRef, WriteMark};
use prediction::{FloatAccuracy, IdentityId, Pose};

use super::super::body::PredictedRigidbody;
use super::super::collider::{LastStep, Placement, PredictedCollider};
use super::super::platforms::MAX_DEPTH;
use super::mirror::BodyMirror;
use super::{MODULES, PhysicsEngine};

impl PhysicsEngine {
    /// Says whether the states now tell all that queries see. They can't for what is gone.
    pub(super) fn record_late_changes(
        &mut self,
        world: &mut EngineWorld<'_>,
        step_end: WriteMark,
    ) -> bool {
        let mut complete = step_end == WriteMark::now() || self.find_late_changes(world, step_end);
        // These move with their parents, and a held body is a step behind a dynamic one.
        self.changed.extend(&self.relative_identities);
        while let Some(id) = self.changed.pop() {
            if let Some((status, modules)) = world.get(id)
                && let Some(past) = self.past_if_different(id, modules, world)
            {
                complete &=
                    status.is_writable() && world.get_mut(id).is_some_and(|it| store(past, it));
            }
        }
        complete
    }

    /// Lists the identities that may have changed, and says whether none is gone.
    fn find_late_changes(&mut self, world: &EngineWorld<'_>, step_end: WriteMark) -> bool {
        let (mut next, mut found) = (0, 0);
        world.each(&MODULES, |id, status, row| {
            while self.mirrors.get(next).is_some_and(|it| it.id < id) {
                next += 1;
            }
            let written = step_end.precedes(row.stamp());
            let changed = match self.mirrors.get_mut(next).filter(|it| it.id == id) {
                Some(mirror) => {
                    found += 1;
                    row.resets() != mirror.resets
                        || (written && !mirror.compare(status, row.modules()).0)
                }
                None => written && has_physics(row.modules()),
            };
            if changed {
                self.changed.push(id);
            }
        });
        found == self.mirrors.len()
    }

    fn past_if_different(
        &self,
        id: IdentityId,
        modules: ModulesRef<'_>,
        world: &EngineWorld<'_>,
    ) -> Option<LastStep> {
        let mirror = self.find(id).map(|index| &self.mirrors[index]);
        let present = self.present_target(id, modules, world);
        let Some(mirror) = mirror.filter(|it| !it.is_empty()) else {
            let has_body = modules.first::<PredictedRigidbody>().is_some();
            return (has_body || !present.colliders.is_empty()).then_some(LastStep::Absent);
        };
        let relinked = mirror.body.is_some() && mirror.parent_link != present.parent_link;
        // No query finds a body that has no collider, so its past is not worth sending.
        let is_bare = |it: &BodyMirror| self.rapier.bodies[it.handle].colliders().is_empty();
        let is_unseen = present.parent_link.is_none()
            && present.colliders.is_empty()
            && mirror.body.as_ref().is_some_and(is_bare);
        if !relinked && (is_unseen || present.is_shown_by(mirror)) {
            return None;
        }
        let owner = |body| self.mirrors[self.mirror_index(body)].id;
        let (parent_body, pose) = match mirror.parent_body().map(owner) {
            Some(parent) if world.get(parent).is_none() => (None, self.pose_of(id)?),
            parent => (parent, mirror.pose),
        };
        let colliders = mirror.colliders.iter().map(|it| it.settings.clone());
        Some(LastStep::Present(Placement {
            parent_body,
            pose: as_accurate_as(id, pose, world),
            resets: mirror.resets,
            relinked,
            colliders: (!mirror.has_colliders(&present.colliders)).then(|| colliders.collect()),
        }))
    }
}

pub(super) fn has_physics(modules: ModulesRef<'_>) -> bool {
    modules.first::<PredictedRigidbody>().is_some()
        || modules.first::<PredictedCollider>().is_some()
}

#[inline]
pub(super) fn last_step(modules: ModulesRef<'_>) -> Option<&LastStep> {
    if let Some(body) = modules.first::<PredictedRigidbody>() {
        return body.last_step.as_deref();
    }
    let mut found = None;
    modules.each(|it: &PredictedCollider| found = found.or(it.last_step.as_deref()));
    found
}

pub(super) fn forget_last_step(id: IdentityId, world: &mut EngineWorld<'_>) {
    let Some(mut modules) = world.get_mut(id) else {
        return;
    };
    modules.each_mut(|it: &mut PredictedRigidbody| it.last_step = None);
    modules.each_mut(|it: &mut PredictedCollider| it.last_step = None);
}

/// Says whether the identity still has a module to keep it in.
fn store(past: LastStep, mut modules: ModulesMut<'_>) -> bool {
    let mut past = Some(Box::new(past));
    if let Some(body) = modules.first_mut::<PredictedRigidbody>() {
        body.last_step = past;
        return true;
    }
    modules.each_mut(|it: &mut PredictedCollider| {
        if !it.settings.derived && past.is_some() {
            it.last_step = past.take();
        }
    });
    past.is_none()
}

/// A client knows a pose no better than the coarsest transform that it is made from. A finer one
/// would be a misprediction in every tick.
fn as_accurate_as(id: IdentityId, pose: Pose, world: &EngineWorld<'_>) -> Accurate<Pose> {
    let transform = |id| Some((id, world.get(id)?.1.transform()?));
    let chain = std::iter::successors(transform(id), |(id, own)| {
        transform(world.parent(*id).filter(|_| own.is_relative())?)
    });
    let accuracies = chain.take(MAX_DEPTH).map(|(_, it)| it.accuracy());
    let coarsest = accuracies.max_by_key(|it| match it {
        FloatAccuracy::Full => 0,
        FloatAccuracy::Medium => 1,
        _ => 2,
    });
    Accurate {
        linear: pose.position,
        angular: pose.rotation,
        accuracy: coarsest.unwrap_or_default(),
    }
}
