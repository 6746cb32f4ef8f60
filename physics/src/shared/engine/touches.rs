//! Enter, stay and exit signals, from the sets of touching colliders in the states.
//!
//! rapier's own events compare against its last step, which after a rollback is of another time.

use prediction::__private::{Stage, Status};
use prediction::IdentityId;
use smallvec::SmallVec;

use super::super::collider::{PredictedCollider, Touch};
use super::super::nearest;
use super::super::signals::{
    CollisionEnter, CollisionExit, CollisionStay, Contact, Pair, TriggerEnter, TriggerExit,
    TriggerStay,
};
use super::PhysicsEngine;
use super::dim::Vector;
use super::dim::rapier::prelude::{ColliderHandle, ContactPair};
use super::slot::{Piece, Slot};
use crate::ContactEvents;

/// The most colliders that one collider keeps track of. Further ones wait for a place.
const MAX_TOUCHES: usize = 4096;
/// Contact points up to this far apart are reported. It is rapier's own margin.
const CONTACT_METRES: f32 = 0.02;

type Touches = SmallVec<[Touch; 8]>;

macro_rules! union_of {
    ($test:ident) => {
        [
            ($test!(CollisionEnter), ContactEvents::COLLISION_ENTER),
            ($test!(CollisionStay), ContactEvents::COLLISION_STAY),
            ($test!(CollisionExit), ContactEvents::COLLISION_EXIT),
            ($test!(TriggerEnter), ContactEvents::TRIGGER_ENTER),
            ($test!(TriggerStay), ContactEvents::TRIGGER_STAY),
            ($test!(TriggerExit), ContactEvents::TRIGGER_EXIT),
        ]
        .into_iter()
        .filter(|(passes, _)| *passes)
        .fold(ContactEvents::NONE, |all, (_, flag)| all | flag)
    };
}

pub(super) fn handled_by(id: IdentityId, stage: &Stage<'_>) -> ContactEvents {
    macro_rules! handles {
        ($signal:ty) => {
            stage.handles::<$signal>(id)
        };
    }
    union_of!(handles)
}

/// Whether an identity's handlers can come and go with dynamic modules.
pub(super) fn modules_listen(stage: &Stage<'_>) -> bool {
    macro_rules! handles {
        ($signal:ty) => {
            stage.modules_handle::<$signal>()
        };
    }
    union_of!(handles) != ContactEvents::NONE
}

impl PhysicsEngine {
    pub(super) fn signal_touches(&mut self, stage: &mut Stage<'_>) {
        let (tick, mut changes) = (stage.tick(), SmallVec::<[_; 16]>::new());
        for slot in self.listeners.iter().filter_map(|id| self.slot(*id)) {
            let Some((Status::Simulated, parts)) = stage.get(slot.id) else {
                continue;
            };
            let mut updates = SmallVec::<[(usize, Touches); 1]>::new();
            let mut pieces = slot.pieces.iter().enumerate();
            parts.each(|collider: &PredictedCollider| {
                let Some((index, piece)) = pieces.next() else {
                    return;
                };
                let before = &collider.touching.0[..];
                let wanted = slot.handled.intersection(piece.settings.events);
                let now = self.touches(slot, piece, wanted, before, stage);
                self.announce(slot, piece, wanted, [before, &now], stage);
                if now[..] != *before {
                    if stage.is_client() {
                        changes.extend(differences(before, &now).map(|it| (slot.id, it.other)));
                    }
                    updates.push((index, now));
                }
            });
            let Some(mut parts) = stage.get_mut(slot.id).filter(|_| !updates.is_empty()) else {
                continue;
            };
            let mut index = 0;
            parts.each_mut(|collider: &mut PredictedCollider| {
                if let Some((_, now)) = updates.iter().find(|(at, _)| *at == index) {
                    collider.touching.0.clear();
                    collider.touching.0.extend_from_slice(now);
                }
                index += 1;
            });
        }
        if stage.is_client() {
            for (listener, other) in changes {
                self.doubts.note_change(tick, listener, other);
            }
            self.doubts.finish_step(tick, stage.delta());
        }
    }

    fn slot(&self, id: IdentityId) -> Option<&Slot> {
        self.find(id).map(|index| &self.slots[index])
    }

    /// The slot of the body that an identity's colliders are on.
    fn carrier(&self, slot: &Slot) -> Option<&Slot> {
        self.slots.get(self.owner(slot.mount.body?))
    }

    fn is_stirred(&self, slot: &Slot) -> bool {
        [Some(slot), self.carrier(slot)]
            .into_iter()
            .flatten()
            .any(|it| it.stirred_until > self.steps)
    }

    /// Whether it is dynamic on the server.
    fn is_dynamic(&self, slot: &Slot) -> bool {
        let body = self.carrier(slot).and_then(|it| it.body.as_ref());
        body.is_some_and(|it| !it.settings.kinematic)
    }

    fn touch(&self, collider: ColliderHandle, trigger: bool) -> Touch {
        let label = self.space.label(collider);
        Touch {
            other: label.identity,
            tag: label.tag,
            trigger,
        }
    }

    /// rapier finds no overlap between a height field and anything but a ball.
    fn meets_terrain(&self, first: ColliderHandle, second: ColliderHandle) -> bool {
        let [a, b] = [first, second].map(|it| &self.space.colliders[it]);
        [(a, b), (b, a)].into_iter().any(|(field, other)| {
            field.shape().as_heightfield().is_some() && {
                let pose = field.position().inv_mul(other.position());
                nearest::touches(&pose, field.shape(), other.shape(), 0.0)
            }
        })
    }

    /// Between two identities at rest the old set stands. A client knows their poses only to within
    /// the wire's error, and might otherwise disagree with the server for ever.
    fn touches(
        &self,
        slot: &Slot,
        piece: &Piece,
        wanted: ContactEvents,
        before: &[Touch],
        stage: &Stage<'_>,
    ) -> Touches {
        let mut now = Touches::new();
        let Some(own) = piece.handle else { return now };
        let stirred = self.is_stirred(slot);
        let in_doubt = |other| self.doubts.covers(stage.tick(), slot.id, other);
        let may_change = |other: &Slot| stirred || self.is_stirred(other) || in_doubt(other.id);
        let stands = |id| match self.slot(id) {
            Some(other) => !may_change(other),
            None => stage.is_client() && stage.get(id).is_none() && !in_doubt(id),
        };
        let counts = |touch: &Touch| {
            let other = self
                .slot(touch.other)
                .filter(|it| it.id != slot.id && it.status != Status::Newborn);
            other.is_some_and(|other| {
                may_change(other)
                    && (slot.mount.body.is_none() || slot.mount.body != other.mount.body)
                    && (touch.trigger || self.is_dynamic(slot) || self.is_dynamic(other))
            })
        };
        let narrow_phase = &self.space.narrow_phase;
        if wanted.intersects(ContactEvents::COLLISIONS) {
            for pair in narrow_phase
                .contact_pairs_with(own)
                .filter(|it| it.has_any_active_contact())
            {
                let touch = self.touch(other_of(pair, own), false);
                // rapier has a contact a little before they meet. It ends as late, so it can't flicker.
                if (has_met(pair) || before.contains(&touch)) && counts(&touch) {
                    now.push(touch);
                }
            }
        }
        if wanted.intersects(ContactEvents::TRIGGERS) {
            let pairs = narrow_phase
                .intersection_pairs_with(own)
                .filter(|(first, second, overlap)| *overlap || self.meets_terrain(*first, *second));
            let others = pairs.map(|(first, second, _)| if first == own { second } else { first });
            now.extend(others.map(|it| self.touch(it, true)).filter(counts));
        }
        now.extend(
            before
                .iter()
                .copied()
                .filter(|touch| wanted.intersects(kind_of(*touch)) && stands(touch.other)),
        );
        now.sort_unstable();
        now.dedup();
        if now.len() > MAX_TOUCHES {
            now.sort_by_key(|touch| before.binary_search(touch).is_err());
            now.truncate(MAX_TOUCHES);
            now.sort_unstable();
        }
        now
    }

    fn announce(
        &self,
        slot: &Slot,
        piece: &Piece,
        wanted: ContactEvents,
        [before, now]: [&[Touch]; 2],
        stage: &Stage<'_>,
    ) {
        let pair = |touch: &Touch| Pair {
            other: touch.other,
            other_tag: touch.tag,
            tag: piece.settings.tag,
        };
        let wants = |flag, touch: &Touch| wanted.intersection(kind_of(*touch)).intersects(flag);
        let id = slot.id;
        for touch in before.iter().filter(|it| now.binary_search(it).is_err()) {
            if wants(ContactEvents::TRIGGER_EXIT, touch) {
                stage.signal(id, TriggerExit::new(pair(touch)));
            } else if wants(ContactEvents::COLLISION_EXIT, touch) {
                stage.signal(id, CollisionExit::new(pair(touch)));
            }
        }
        for touch in now {
            let new = before.binary_search(touch).is_err();
            let contact = || self.contact(slot, piece, *touch);
            if new && wants(ContactEvents::TRIGGER_ENTER, touch) {
                stage.signal(id, TriggerEnter::new(pair(touch)));
            } else if new && wants(ContactEvents::COLLISION_ENTER, touch) {
                stage.signal(id, CollisionEnter::new(pair(touch), contact()));
            } else if !new && wants(ContactEvents::TRIGGER_STAY, touch) {
                stage.signal(id, TriggerStay::new(pair(touch)));
            } else if !new && wants(ContactEvents::COLLISION_STAY, touch) {
                stage.signal(id, CollisionStay::new(pair(touch), contact()));
            }
        }
    }

    fn contact(&self, slot: &Slot, piece: &Piece, touch: Touch) -> Contact {
        let mut contact = Contact::default();
        let (Some(own), Some(other)) = (piece.handle, self.slot(touch.other)) else {
            return contact;
        };
        let velocity = |slot| {
            let body = self.carrier(slot).and_then(|it| it.body.as_ref());
            body.filter(|it| !it.sleeping)
                .map_or(Vector::ZERO, |it| it.approach)
        };
        contact.relative_velocity = velocity(other) - velocity(slot);
        let pairs = self.space.narrow_phase.contact_pairs_with(own);
        let mut deepest = f32::MAX;
        for pair in pairs.filter(|it| self.touch(other_of(it, own), false) == touch) {
            let first = pair.collider1 == own;
            let toward_own = if first { -1.0 } else { 1.0 };
            if self.is_stirred(slot) || self.is_stirred(other) {
                contact.impulse += pair.total_impulse() * toward_own;
            }
            // The points are from before the step, so they are taken on the side that moved less.
            let on_own = velocity(slot).length_squared() < velocity(other).length_squared();
            let on_first = on_own == first;
            let pose = self.space.colliders[if on_first {
                pair.collider1
            } else {
                pair.collider2
            }]
            .position();
            for manifold in pair.manifolds() {
                let part = if on_first {
                    manifold.subshape_pos1()
                } else {
                    manifold.subshape_pos2()
                };
                let pose = part.map_or(*pose, |part| *pose * *part);
                for point in manifold
                    .points
                    .iter()
                    .filter(|it| it.dist <= CONTACT_METRES || it.data.impulse > 0.0)
                {
                    contact.points.push(pose.transform_point(if on_first {
                        point.local_p1
                    } else {
                        point.local_p2
                    }));
                    if point.dist < deepest {
                        (deepest, contact.normal) = (point.dist, manifold.data.normal * toward_own);
                    }
                }
            }
        }
        contact
    }
}

/// Those that are in just one of two sorted sets.
fn differences<'a>(before: &'a [Touch], now: &'a [Touch]) -> impl Iterator<Item = &'a Touch> {
    let differs = |it: &&Touch| before.binary_search(it).is_ok() != now.binary_search(it).is_ok();
    before.iter().chain(now).filter(differs)
}

fn kind_of(touch: Touch) -> ContactEvents {
    if touch.trigger {
        ContactEvents::TRIGGERS
    } else {
        ContactEvents::COLLISIONS
    }
}

fn other_of(pair: &ContactPair, own: ColliderHandle) -> ColliderHandle {
    if pair.collider1 == own {
        pair.collider2
    } else {
        pair.collider1
    }
}

fn has_met(pair: &ContactPair) -> bool {
    pair.total_impulse_magnitude() > 0.0
        || pair
            .find_deepest_contact()
            .is_some_and(|(_, it)| it.dist <= 0.0)
}
