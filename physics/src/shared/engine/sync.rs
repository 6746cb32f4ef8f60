//! Finds the identities that differ from their mirrors, and writes them to rapier.

use prediction::__private::{EngineWorld, ModulesRef, SimStatus, setting_error};
use prediction::IdentityId;

use super::super::body::{MassDistribution, PredictedRigidbody};
use super::super::collider::{LastStep, PredictedCollider};
use super::super::dim::PLUGIN_NAME;
use super::super::dim::rapier::prelude::RigidBodyHandle;
use super::super::shape::{Geometry, is_valid_pose};
use super::late_changes::{forget_last_step, has_physics, last_step};
use super::mirror::{Attachment, Mirror, WriteEffects};
use super::target::Target;
use super::{MODULES, PhysicsEngine, SyncCause, contacts};
use crate::flags::ContactEvents;

impl PhysicsEngine {
    pub(super) fn sync(&mut self, world: &mut EngineWorld<'_>, cause: SyncCause) {
        self.assets
            .remove_outdated(&mut self.mirrors, &mut self.rapier);
        self.scan(world, cause);
        let mut changed = std::mem::take(&mut self.changed);
        if cause == SyncCause::Step {
            self.prepare_bodies(&changed, world);
        }
        // Bodies first, since a child's colliders may be attached to its parent's body.
        self.relative_identities.clear();
        let mut bodiless = smallvec::SmallVec::<[_; 16]>::new();
        for &id in &changed {
            if let (Some(index), Some((status, modules))) = (self.find(id), world.get(id)) {
                match modules.first::<PredictedRigidbody>() {
                    Some(_) => self.write(index, status, modules, world, cause),
                    None => bodiless.push((index, status, modules)),
                }
            }
        }
        for (index, status, modules) in bodiless {
            self.write(index, status, modules, world, cause);
        }
        self.sync_joints(world, cause);
        if cause == SyncCause::Step {
            self.move_kinematic_bodies(&changed, world);
        }
        changed.clear();
        self.changed = changed;
    }

    /// The one pass over all identities, so it does no more than compare.
    fn scan(&mut self, world: &EngineWorld<'_>, cause: SyncCause) {
        let (known, mut next) = (self.mirrors.len(), 0);
        let (mut removed, mut relayed) = (Vec::new(), false);
        let handlers_change = contacts::modules_listen(world);
        self.listeners.clear();
        world.each(&MODULES, |id, status, row| {
            while next < known && self.mirrors[next].id < id {
                removed.push(self.mirrors[next].id);
                next += 1;
            }
            let (mirror, new) = if next < known && self.mirrors[next].id == id {
                next += 1;
                (&mut self.mirrors[next - 1], false)
            } else if has_physics(row.modules()) {
                self.mirrors.push(Mirror::new(id));
                (self.mirrors.last_mut().expect("one was just added"), true)
            } else {
                return;
            };
            let (mut same, has_contacts) = match mirror.synced_stamp {
                Some((stamp, has_contacts)) if stamp == row.stamp() && status == mirror.status => {
                    (true, has_contacts)
                }
                _ => mirror.compare(status, row.modules()),
            };
            if new
                || (handlers_change
                    && (mirror.handled != ContactEvents::NONE
                        || row.modules().has_dynamic_modules()))
            {
                let handled = contacts::handled_by(id, world);
                if std::mem::replace(&mut mirror.handled, handled) != handled {
                    mirror.moved_until_step = if cause == SyncCause::Correction {
                        0
                    } else {
                        self.steps + 1
                    };
                    same = false;
                }
            }
            same &= row.resets() == mirror.resets;
            let needs_write = !same || (mirror.mass_stale && cause == SyncCause::Step);
            mirror.synced_stamp = (!needs_write).then_some((row.stamp(), has_contacts));
            if needs_write {
                if cause == SyncCause::Step {
                    mirror.note_step_start(self.steps);
                }
                self.changed.push(id);
            }
            if has_contacts || mirror.handled != ContactEvents::NONE {
                self.listeners.push(id);
            }
            relayed |= status == SimStatus::Relayed;
        });
        removed.extend(self.mirrors[next..known].iter().map(|mirror| mirror.id));
        if relayed && cause == SyncCause::Step {
            MODULES
                .into_iter()
                .for_each(|module| world.note_reads(module));
        }
        if !removed.is_empty() || self.mirrors.len() > known {
            self.wakes_neighbours |= cause == SyncCause::Correction;
            self.remove_and_reindex(&removed);
            // An identity that a server frame removes may be only hidden. If it was despawned, a
            // server frame also ends its contacts.
            if world.is_client() && cause != SyncCause::Correction {
                self.uncertain_contacts.record_despawns(&removed);
            }
        }
    }

    fn remove_and_reindex(&mut self, removed: &[IdentityId]) {
        for mut mirror in self
            .mirrors
            .extract_if(.., |mirror| removed.binary_search(&mirror.id).is_ok())
        {
            mirror.remove_colliders(0, &mut self.rapier);
            mirror.remove_body(&mut self.rapier);
        }
        self.mirrors.sort_by_key(|mirror| mirror.id);
        (0..self.mirrors.len()).for_each(|index| self.index_body(index));
    }

    fn index_body(&mut self, index: usize) {
        if let Some(body) = &self.mirrors[index].body {
            let handle_index = body.handle.into_raw_parts().0 as usize;
            self.mirror_by_body
                .resize(self.mirror_by_body.len().max(handle_index + 1), 0);
            self.mirror_by_body[handle_index] = index;
        }
    }

    pub(super) fn mirror_index(&self, body: RigidBodyHandle) -> usize {
        self.mirror_by_body[body.into_raw_parts().0 as usize]
    }

    /// The changes to states that must come before a step. No other sync may make them, or they
    /// would come at other times on other peers.
    fn prepare_bodies(&mut self, changed: &[IdentityId], world: &mut EngineWorld<'_>) {
        let delta = world.delta();
        for &id in changed {
            let (Some(index), Some((status, modules))) = (self.find(id), world.get(id)) else {
                continue;
            };
            let modules = if status.is_writable() && last_step(modules).is_some() {
                forget_last_step(id, world);
                world.get(id).expect("it was there a moment ago").1
            } else {
                modules
            };
            let mirror = &mut self.mirrors[index];
            let mass_stale = std::mem::take(&mut mirror.mass_stale);
            let body = modules.first::<PredictedRigidbody>();
            let Some(body) = body.filter(|_| status.is_writable()) else {
                continue;
            };
            let mut colliders = smallvec::SmallVec::<[_; 4]>::new();
            modules.each(|it: &PredictedCollider| colliders.push(&it.settings));
            let alike = colliders.len() == mirror.colliders.len()
                && colliders
                    .iter()
                    .zip(&mut mirror.colliders)
                    .all(|(state, own)| own.settings.share_if_same(state));
            let distribution = (mass_stale || !alike || !body.is_prepared()).then(|| {
                MassDistribution::of(colliders.iter().map(|it| &***it), &self.assets.shapes)
            });
            drop(colliders);
            let detached = (body.transform().is_relative() && !body.is_kinematic())
                .then(|| world.world_pose(id));
            if distribution.is_none() && detached.is_none() {
                continue;
            }
            let Some(body) = world.module_mut::<PredictedRigidbody>(id) else {
                continue;
            };
            if let Some(pose) = detached.flatten() {
                body.transform.set_relative(false);
                body.transform.set_pose(pose);
            }
            distribution
                .into_iter()
                .for_each(|it| body.prepare(it, delta));
        }
    }

    fn write(
        &mut self,
        index: usize,
        status: SimStatus,
        modules: ModulesRef<'_>,
        world: &EngineWorld<'_>,
        cause: SyncCause,
    ) {
        let id = self.mirrors[index].id;
        let mut target = self.present_target(id, modules, world);
        let relative = target.parent_link.is_some();
        self.relative_identities.extend(relative.then_some(id));
        // Only a step shows queries what has changed since the last one.
        let past = (cause != SyncCause::Step && status.is_writable()).then(|| last_step(modules));
        match past.flatten() {
            Some(LastStep::Absent) => {
                let mirror = &mut self.mirrors[index];
                self.wakes_neighbours |= cause == SyncCause::Correction && !mirror.is_empty();
                return mirror.clear(&mut self.rapier);
            }
            Some(LastStep::Present(placement)) => {
                target = self.past_target(placement, target);
                if target.is_shown_by(&self.mirrors[index]) {
                    self.mirrors[index].parent_link = target.parent_link;
                    return;
                }
            }
            None => {}
        }
        let Target {
            parent_body,
            pose,
            parent_link,
            resets,
            ..
        } = target;
        let state = modules.first::<PredictedRigidbody>();
        let mirror = &mut self.mirrors[index];
        if !is_valid_pose(pose) || state.is_some_and(|it| !it.settings.is_valid()) {
            return;
        }
        let jumped = (mirror.parent_link, mirror.resets) != (parent_link, resets);
        (mirror.parent_link, mirror.resets) = (parent_link, resets);
        let mut effects = WriteEffects::default();
        if let Some(state) = state {
            // A body that just follows its parent gets there during the step.
            let follows = relative
                && !jumped
                && mirror.body.is_some()
                && cause == SyncCause::Step
                && status == SimStatus::Simulated;
            let pose = if follows { mirror.pose } else { pose };
            effects = mirror.write_body(state, pose, status, &mut self.rapier);
        } else {
            mirror.remove_body(&mut self.rapier);
        }
        let own = mirror.body.as_ref().map(|it| it.handle);
        let ignored_body = relative.then(|| self.ignored_holder(id, world)).flatten();
        let mirror = &mut self.mirrors[index];
        let dynamic = state.is_some_and(|it| !it.is_kinematic());
        let attachment = Attachment {
            body: own.or(parent_body),
            solver_disabled: status == SimStatus::JustSpawned && (dynamic || parent_body.is_some()),
            detects_relayed: world.is_client()
                && !dynamic
                && mirror.handled.intersects(ContactEvents::COLLISIONS),
            ignored_body,
        };
        let was_new = std::mem::replace(&mut mirror.status, status) == SimStatus::JustSpawned;
        let (moved, rebuilt) = self.write_colliders(index, attachment, &target, world);

        let mirror = &mut self.mirrors[index];
        // `prepare_bodies` has already seen what a step's own sync finds.
        mirror.mass_stale = cause != SyncCause::Step && (mirror.mass_stale || rebuilt);
        if effects.wakes_neighbours || moved || rebuilt || was_new {
            match cause {
                SyncCause::Correction => self.wakes_neighbours = true,
                _ => mirror.moved_until_step = self.steps + 1,
            }
            let sleeping = mirror.body.as_ref().is_some_and(|it| it.sleeping);
            if cause != SyncCause::Correction && sleeping && (effects.fell_asleep || was_new) {
                self.pending_sleep.extend(own);
            } else if let Some(body) = attachment
                .body
                .filter(|_| rebuilt && cause != SyncCause::Correction)
            {
                // A new shape may have put it off balance.
                self.rapier.bodies[body].wake_up(true);
            }
            if let Some(body) = attachment.body.filter(|_| cause != SyncCause::Step) {
                self.rapier.update_query_poses(body);
            }
        }
        self.index_body(index);
    }

    /// Says whether any collider was moved, and whether any was built or removed.
    fn write_colliders(
        &mut self,
        index: usize,
        attachment: Attachment,
        target: &Target<'_>,
        world: &EngineWorld<'_>,
    ) -> (bool, bool) {
        let (mirror, rapier) = (&mut self.mirrors[index], &mut self.rapier);
        let (before, count) = (mirror.colliders.len(), target.colliders.len());
        let (pose, mut rebuilt) = (target.pose, false);
        if std::mem::replace(&mut mirror.attachment, attachment) != attachment {
            mirror.remove_colliders(0, rapier);
        }
        let moved = mirror.body.is_none() && std::mem::replace(&mut mirror.pose, pose) != pose;
        for (index, settings) in target.colliders.iter().enumerate() {
            rebuilt |= mirror.write_collider(index, settings, &self.assets.shapes, rapier);
            if let Geometry::Asset(key) = &settings.geometry
                && !self.assets.shapes.contains_key(key)
                && rebuilt
                // States may come before their assets, and the server reports any mistake.
                && !world.is_prediction()
            {
                let problem = format!(
                    "`{key}` is unknown: register it with `{PLUGIN_NAME}`, or call `add_asset`"
                );
                world.fail(setting_error("asset", problem));
            }
        }
        mirror.remove_colliders(count, rapier);
        mirror.give_meshes_skin(self.config.length_unit, rapier);
        if mirror.body.is_none() && (moved || rebuilt) {
            mirror.place_colliders(rapier);
        }
        (moved, rebuilt || count != before)
    }
}
