//! Finds the identities that differ from rapier's picture of them, and writes them to it.

use prediction::__private::{Parts, Stage, Status, setting_error};
use prediction::{IdentityId, Pose};

use super::super::body::{Distribution, PredictedRigidbody};
use super::super::carry::MAX_DEPTH;
use super::super::collider::PredictedCollider;
use super::super::shape::{Geometry, is_sound};
use super::dim::PLUGIN;
use super::dim::rapier::prelude::RigidBodyHandle;
use super::slot::{Mount, Slot, Written};
use super::{Cause, MODULES, PhysicsEngine, touches};
use crate::ContactEvents;

impl PhysicsEngine {
    pub(super) fn sync(&mut self, stage: &mut Stage<'_>, cause: Cause) {
        self.scan(stage, cause);
        let mut changed = std::mem::take(&mut self.changed);
        if cause == Cause::Step {
            self.prepare_bodies(&changed, stage);
        }
        // Bodies first, since a child's colliders may be mounted on its parent's.
        self.followers.clear();
        let mut bodiless = smallvec::SmallVec::<[_; 16]>::new();
        for &id in &changed {
            if let (Some(index), Some((status, parts))) = (self.find(id), stage.get(id)) {
                match parts.first::<PredictedRigidbody>() {
                    Some(_) => self.write(index, status, parts, stage, cause),
                    None => bodiless.push((index, status, parts)),
                }
            }
        }
        for (index, status, parts) in bodiless {
            self.write(index, status, parts, stage, cause);
        }
        if cause == Cause::Step {
            self.steer_kinematic_bodies(&changed, stage);
        }
        changed.clear();
        self.changed = changed;
    }

    /// The one pass over all identities, so it does no more than compare.
    fn scan(&mut self, stage: &Stage<'_>, cause: Cause) {
        let (known, mut next) = (self.slots.len(), 0);
        let (mut gone, mut relayed) = (Vec::new(), false);
        let handlers_change = touches::modules_listen(stage);
        self.listeners.clear();
        stage.each(&MODULES, |id, status, listed| {
            while next < known && self.slots[next].id < id {
                gone.push(self.slots[next].id);
                next += 1;
            }
            let (slot, new) = if next < known && self.slots[next].id == id {
                next += 1;
                (&mut self.slots[next - 1], false)
            } else if listed.parts().first::<PredictedRigidbody>().is_some()
                || listed.parts().first::<PredictedCollider>().is_some()
            {
                self.slots.push(Slot::new(id));
                (self.slots.last_mut().expect("one was just added"), true)
            } else {
                return;
            };
            let (mut same, touching) = match slot.matched {
                Some((stamp, touching)) if stamp == listed.stamp() && status == slot.status => {
                    (true, touching)
                }
                _ => slot.compare(status, listed.parts()),
            };
            if new
                || (handlers_change
                    && (slot.handled != ContactEvents::NONE
                        || listed.parts().has_dynamic_modules()))
            {
                let handled = touches::handled_by(id, stage);
                if std::mem::replace(&mut slot.handled, handled) != handled {
                    slot.stirred_until = if cause == Cause::Correction {
                        0
                    } else {
                        self.steps + 1
                    };
                    same = false;
                }
            }
            same &= listed.resets() == slot.resets;
            let due = !same || (slot.reshaped && cause == Cause::Step);
            slot.matched = (!due).then_some((listed.stamp(), touching));
            if due {
                self.changed.push(id);
            }
            if touching || slot.handled != ContactEvents::NONE {
                self.listeners.push(id);
            }
            relayed |= status == Status::Relayed;
        });
        gone.extend(self.slots[next..known].iter().map(|slot| slot.id));
        if relayed && cause == Cause::Step {
            MODULES
                .into_iter()
                .for_each(|module| stage.note_reads(module));
        }
        if !gone.is_empty() || self.slots.len() > known {
            self.jolted |= cause == Cause::Correction;
            self.update_roster(&gone);
            // What a frame takes away may be only hidden. If it is gone, a frame ends its contacts.
            if stage.is_client() && cause == Cause::Step {
                self.doubts.note_gone(&gone);
            }
        }
    }

    fn update_roster(&mut self, gone: &[IdentityId]) {
        for mut slot in self
            .slots
            .extract_if(.., |slot| gone.binary_search(&slot.id).is_ok())
        {
            slot.remove_pieces(0, &mut self.space);
            slot.remove_body(&mut self.space);
        }
        self.slots.sort_by_key(|slot| slot.id);
        (0..self.slots.len()).for_each(|index| self.register(index));
    }

    fn register(&mut self, index: usize) {
        if let Some(body) = &self.slots[index].body {
            let place = body.handle.into_raw_parts().0 as usize;
            self.owners.resize(self.owners.len().max(place + 1), 0);
            self.owners[place] = index;
        }
    }

    pub(super) fn owner(&self, body: RigidBodyHandle) -> usize {
        self.owners[body.into_raw_parts().0 as usize]
    }

    /// The changes to states that must come before a step. No other sync may make them, or they
    /// would come at other times on other peers.
    fn prepare_bodies(&mut self, changed: &[IdentityId], stage: &mut Stage<'_>) {
        let delta = stage.delta();
        for &id in changed {
            let (Some(index), Some((status, parts))) = (self.find(id), stage.get(id)) else {
                continue;
            };
            let slot = &mut self.slots[index];
            let reshaped = std::mem::take(&mut slot.reshaped);
            let body = parts.first::<PredictedRigidbody>();
            let Some(body) = body.filter(|_| matches!(status, Status::Simulated | Status::Newborn))
            else {
                continue;
            };
            let mut colliders = smallvec::SmallVec::<[_; 4]>::new();
            parts.each(|it: &PredictedCollider| colliders.push(&it.settings));
            let alike = colliders.len() == slot.pieces.len()
                && colliders
                    .iter()
                    .zip(&mut slot.pieces)
                    .all(|(state, own)| own.settings.recognises(state));
            let distribution = (reshaped || !alike || !body.is_prepared())
                .then(|| Distribution::of(colliders.iter().map(|it| &***it), &self.setup.assets));
            drop(colliders);
            let detached = (body.transform().is_relative() && !body.is_kinematic())
                .then(|| stage.world_pose(id));
            if distribution.is_none() && detached.is_none() {
                continue;
            }
            let Some(body) = stage.module_mut::<PredictedRigidbody>(id) else {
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
        status: Status,
        parts: Parts<'_>,
        stage: &Stage<'_>,
        cause: Cause,
    ) {
        let id = self.slots[index].id;
        let relative = parts.transform().is_some_and(|it| it.is_relative());
        self.followers.extend(relative.then_some(id));
        let state = parts.first::<PredictedRigidbody>();
        let (mounted_on, pose) = match state {
            Some(_) if relative => (None, stage.world_pose(id).unwrap_or_default()),
            Some(body) => (None, body.transform().pose()),
            None => self.anchor(id, stage),
        };
        let slot = &mut self.slots[index];
        if !is_sound(pose) || state.is_some_and(|it| !it.settings.is_sound()) {
            return;
        }
        let link = parts.transform().filter(|_| relative);
        let link = link.map(|it| (stage.parent(id), it.pose()));
        let resets = stage.resets(id);
        let jumped = (slot.link, slot.resets) != (link, resets);
        (slot.link, slot.resets) = (link, resets);
        let mut written = Written::default();
        if let Some(state) = state {
            // A body that just follows its parent gets there during the step.
            let follows = relative
                && !jumped
                && slot.body.is_some()
                && cause == Cause::Step
                && status == Status::Simulated;
            let pose = if follows { slot.pose } else { pose };
            written = slot.write_body(state, pose, status, &mut self.space);
        } else {
            slot.remove_body(&mut self.space);
        }
        let own = slot.body.as_ref().map(|it| it.handle);
        let dynamic = state.is_some_and(|it| !it.is_kinematic());
        let mount = Mount {
            body: own.or(mounted_on),
            ghost: status == Status::Newborn && (dynamic || mounted_on.is_some()),
            meets_relayed: stage.is_client()
                && !dynamic
                && slot.handled.intersects(ContactEvents::COLLISIONS),
        };
        let was_new = std::mem::replace(&mut slot.status, status) == Status::Newborn;
        let (moved, rebuilt) = self.write_colliders(index, mount, pose, parts, stage);

        let slot = &mut self.slots[index];
        // `prepare_bodies` has already seen what a step's own sync finds.
        slot.reshaped = cause != Cause::Step && (slot.reshaped || rebuilt);
        if written.jolted || moved || rebuilt || was_new {
            match cause {
                Cause::Correction => self.jolted = true,
                _ => slot.stirred_until = self.steps + 1,
            }
            let sleeping = slot.body.as_ref().is_some_and(|it| it.sleeping);
            if cause != Cause::Correction && sleeping && (written.fell_asleep || was_new) {
                self.drowsy.extend(own);
            } else if let Some(body) = mount.body.filter(|_| rebuilt && cause != Cause::Correction)
            {
                // A new shape may have put it off balance.
                self.space.bodies[body].wake_up(true);
            }
            if let Some(body) = mount.body.filter(|_| cause != Cause::Step) {
                self.space.publish_body(body);
            }
        }
        self.register(index);
    }

    /// Says whether any collider was moved, and whether any was built or removed.
    fn write_colliders(
        &mut self,
        index: usize,
        mount: Mount,
        pose: Pose,
        parts: Parts<'_>,
        stage: &Stage<'_>,
    ) -> (bool, bool) {
        let (slot, space) = (&mut self.slots[index], &mut self.space);
        let (before, mut count, mut rebuilt) = (slot.pieces.len(), 0, false);
        if std::mem::replace(&mut slot.mount, mount) != mount {
            slot.remove_pieces(0, space);
        }
        let moved = slot.body.is_none() && std::mem::replace(&mut slot.pose, pose) != pose;
        parts.each(|collider: &PredictedCollider| {
            rebuilt |= slot.write_piece(count, collider, &self.setup.assets, space);
            count += 1;
            if let Geometry::Asset(key) = &collider.settings.geometry
                && !self.setup.assets.contains_key(key)
                && rebuilt
            {
                let problem = format!("`{key}` is unknown: register it with `{PLUGIN}`");
                stage.fail(setting_error("asset", problem));
            }
        });
        slot.remove_pieces(count, space);
        if slot.body.is_none() && (moved || rebuilt) {
            slot.place_pieces(space);
        }
        (moved, rebuilt || count != before)
    }

    /// The nearest body that a bodiless identity hangs from, and its pose within that or the world.
    pub(super) fn anchor(
        &self,
        id: IdentityId,
        stage: &Stage<'_>,
    ) -> (Option<RigidBodyHandle>, Pose) {
        let transform = |id| stage.get(id).and_then(|(_, parts)| parts.transform());
        let Some(mut link) = transform(id).map(|it| (id, it)) else {
            return (None, Pose::IDENTITY);
        };
        let mut pose = link.1.pose();
        for _ in 1..MAX_DEPTH {
            let parent = stage.parent(link.0).filter(|_| link.1.is_relative());
            let Some(parent) = parent.and_then(|id| Some((id, transform(id)?))) else {
                break;
            };
            if let Some(body) = self
                .find(parent.0)
                .and_then(|index| self.slots[index].body.as_ref())
            {
                return (Some(body.handle), pose);
            }
            (link, pose) = (parent, parent.1.pose() * pose);
        }
        (None, pose)
    }
}
