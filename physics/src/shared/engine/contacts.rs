//! Enter, stay and exit signals, from the sets of contacts in the states.
//!
//! rapier's own events compare against its last step, which after a rollback is of another time.

use std::any::TypeId;

use prediction::__private::{EngineWorld, SimStatus};
use prediction::IdentityId;
use smallvec::SmallVec;

use super::super::collider::{ContactId, PredictedCollider};
use super::super::dim::Vector;
use super::super::dim::rapier::prelude::{ColliderHandle, ContactPair};
use super::super::proximity;
use super::super::signals::{
    ColliderPair, CollisionEnter, CollisionExit, CollisionStay, ContactDetails, TriggerEnter,
    TriggerExit, TriggerStay,
};
use super::PhysicsEngine;
use super::mirror::{ColliderMirror, Mirror};
use crate::flags::ContactEvents;

/// The most colliders that one collider keeps track of. Further contacts are reported once there is
/// room.
const MAX_CONTACTS: usize = 4096;

type ContactSet = SmallVec<[ContactId; 8]>;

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

pub(super) fn handled_by(id: IdentityId, world: &EngineWorld<'_>) -> ContactEvents {
    macro_rules! handles {
        ($signal:ty) => {
            world.handles::<$signal>(id)
        };
    }
    union_of!(handles)
}

/// Whether an identity's handlers can come and go with dynamic modules.
pub(super) fn modules_listen(world: &EngineWorld<'_>) -> bool {
    macro_rules! handles {
        ($signal:ty) => {
            world.modules_handle::<$signal>()
        };
    }
    union_of!(handles) != ContactEvents::NONE
}

impl PhysicsEngine {
    pub(super) fn signal_contacts(&mut self, world: &mut EngineWorld<'_>) {
        let (tick, mut changes) = (world.tick(), SmallVec::<[_; 16]>::new());
        for mirror in self.listeners.iter().filter_map(|id| self.mirror(*id)) {
            let Some((SimStatus::Simulated, modules)) = world.get(mirror.id) else {
                continue;
            };
            let mut updates = SmallVec::<[(usize, ContactSet); 1]>::new();
            let mut colliders = mirror.colliders.iter().enumerate();
            modules.each(|collider: &PredictedCollider| {
                let Some((index, mirrored)) = colliders.next() else {
                    return;
                };
                let before = &collider.contacts.0[..];
                let wanted = mirror.handled.intersection(mirrored.settings.events);
                let now = self.current_contacts(mirror, mirrored, wanted, before, world);
                self.send_signals(mirror, mirrored, wanted, [before, &now], world);
                if now[..] != *before {
                    if world.is_client() {
                        changes.extend(differences(before, &now).map(|it| (mirror.id, it.other)));
                    }
                    updates.push((index, now));
                }
            });
            let Some(mut modules) = world.get_mut(mirror.id).filter(|_| !updates.is_empty()) else {
                continue;
            };
            let mut index = 0;
            modules.each_mut(|collider: &mut PredictedCollider| {
                if let Some((_, now)) = updates.iter().find(|(at, _)| *at == index) {
                    collider.contacts.0.clear();
                    collider.contacts.0.extend_from_slice(now);
                }
                index += 1;
            });
        }
        if world.is_client() {
            for (listener, other) in changes {
                self.uncertain_contacts.record_change(tick, listener, other);
            }
            self.uncertain_contacts.finish_step(tick, world.delta());
        }
    }

    pub(super) fn mirror(&self, id: IdentityId) -> Option<&Mirror> {
        self.find(id).map(|index| &self.mirrors[index])
    }

    /// The mirror of the body that an identity's colliders are on.
    pub(super) fn body_owner(&self, mirror: &Mirror) -> Option<&Mirror> {
        self.mirrors.get(self.mirror_index(mirror.attachment.body?))
    }

    fn has_moved(&self, mirror: &Mirror) -> bool {
        [Some(mirror), self.body_owner(mirror)]
            .into_iter()
            .flatten()
            .any(|it| it.moved_until_step > self.steps)
    }

    /// Whether it is dynamic on the server.
    pub(super) fn is_dynamic(&self, mirror: &Mirror) -> bool {
        let body = self.body_owner(mirror).and_then(|it| it.body.as_ref());
        body.is_some_and(|it| !it.settings.kinematic)
    }

    fn contact_id(&self, collider: ColliderHandle, trigger: bool) -> ContactId {
        let info = self.rapier.info(collider);
        ContactId {
            other: info.identity,
            tag: info.tag,
            trigger,
        }
    }

    /// rapier finds no overlap between a height field and anything but a ball.
    fn overlaps_height_field(&self, first: ColliderHandle, second: ColliderHandle) -> bool {
        let [a, b] = [first, second].map(|it| &self.rapier.colliders[it]);
        [(a, b), (b, a)].into_iter().any(|(field, other)| {
            field.shape().as_heightfield().is_some() && {
                let pose = field.position().inv_mul(other.position());
                proximity::is_within(&pose, field.shape(), other.shape(), 0.0, self.length_unit())
            }
        })
    }

    /// Between two identities at rest the old contacts are kept. A client knows their poses only to
    /// within the quantisation error, and might otherwise disagree with the server for ever.
    fn current_contacts(
        &self,
        mirror: &Mirror,
        mirrored: &ColliderMirror,
        wanted: ContactEvents,
        before: &[ContactId],
        world: &EngineWorld<'_>,
    ) -> ContactSet {
        let mut now = ContactSet::new();
        let Some(own) = mirrored.handle else {
            return now;
        };
        let moved = self.has_moved(mirror);
        let is_uncertain = |other| {
            self.uncertain_contacts
                .contains(world.tick(), mirror.id, other)
        };
        let may_change = |other: &Mirror| moved || self.has_moved(other) || is_uncertain(other.id);
        let is_unchanged = |id| match self.mirror(id) {
            Some(other) => !may_change(other),
            None => match world.get(id) {
                // A projectile that this peer does not fly.
                Some((status, _)) if !status.is_writable() => true,
                Some(_) => false,
                // It may be hidden.
                None => world.is_client() && !is_uncertain(id),
            },
        };
        let is_reportable = |contact: &ContactId| {
            let other = self
                .mirror(contact.other)
                .filter(|it| it.id != mirror.id && it.status != SimStatus::JustSpawned);
            other.is_some_and(|other| {
                may_change(other)
                    && (mirror.attachment.body.is_none()
                        || mirror.attachment.body != other.attachment.body)
                    && (contact.trigger || self.is_dynamic(mirror) || self.is_dynamic(other))
            })
        };
        let narrow_phase = &self.rapier.narrow_phase;
        if wanted.intersects(ContactEvents::COLLISIONS) {
            for pair in narrow_phase
                .contact_pairs_with(own)
                .filter(|it| it.has_any_active_contact())
            {
                let contact = self.contact_id(other_of(pair, own), false);
                // rapier has a contact a little before the colliders touch. Ours begins when they
                // touch and lasts as long as rapier's, so it can't flicker.
                if (is_touching(pair) || before.contains(&contact)) && is_reportable(&contact) {
                    now.push(contact);
                }
            }
        }
        if wanted.intersects(ContactEvents::TRIGGERS) {
            let pairs =
                narrow_phase
                    .intersection_pairs_with(own)
                    .filter(|(first, second, overlap)| {
                        *overlap || self.overlaps_height_field(*first, *second)
                    });
            let others = pairs.map(|(first, second, _)| if first == own { second } else { first });
            now.extend(
                others
                    .map(|it| self.contact_id(it, true))
                    .filter(is_reportable),
            );
            now.extend(self.sensor_sweeps.crossed_by(own));
        }
        now.extend(
            before.iter().copied().filter(|contact| {
                wanted.intersects(kind_of(*contact)) && is_unchanged(contact.other)
            }),
        );
        now.sort_unstable();
        now.dedup();
        if now.len() > MAX_CONTACTS {
            now.sort_by_key(|contact| before.binary_search(contact).is_err());
            now.truncate(MAX_CONTACTS);
            now.sort_unstable();
        }
        now
    }

    fn send_signals(
        &self,
        mirror: &Mirror,
        mirrored: &ColliderMirror,
        wanted: ContactEvents,
        [before, now]: [&[ContactId]; 2],
        world: &EngineWorld<'_>,
    ) {
        let pair = |contact: &ContactId| ColliderPair {
            other: contact.other,
            other_tag: contact.tag,
            tag: mirrored.settings.tag,
        };
        let wants =
            |flag, contact: &ContactId| wanted.intersection(kind_of(*contact)).intersects(flag);
        let id = mirror.id;
        for contact in before.iter().filter(|it| now.binary_search(it).is_err()) {
            if wants(ContactEvents::TRIGGER_EXIT, contact) {
                world.signal(id, TriggerExit::new(pair(contact)));
            } else if wants(ContactEvents::COLLISION_EXIT, contact) {
                world.signal(id, CollisionExit::new(pair(contact)));
            }
        }
        for contact in now {
            let new = before.binary_search(contact).is_err();
            let details = || self.contact_details(mirror, mirrored, *contact);
            if new && wants(ContactEvents::TRIGGER_ENTER, contact) {
                world.signal(id, TriggerEnter::new(pair(contact)));
            } else if new && wants(ContactEvents::COLLISION_ENTER, contact) {
                world.signal(id, CollisionEnter::new(pair(contact), details()));
            } else if !new && wants(ContactEvents::TRIGGER_STAY, contact) {
                world.signal(id, TriggerStay::new(pair(contact)));
            } else if !new && wants(ContactEvents::COLLISION_STAY, contact) {
                world.signal(id, CollisionStay::new(pair(contact), details()));
            }
        }
    }

    fn contact_details(
        &self,
        mirror: &Mirror,
        mirrored: &ColliderMirror,
        contact: ContactId,
    ) -> ContactDetails {
        let mut details = ContactDetails::default();
        let (Some(own), Some(other)) = (mirrored.handle, self.mirror(contact.other)) else {
            return details;
        };
        let velocity = |mirror| {
            let body = self.body_owner(mirror).and_then(|it| it.body.as_ref());
            body.filter(|it| !it.sleeping)
                .map_or(Vector::ZERO, |it| it.previous_velocity)
        };
        details.relative_velocity = velocity(other) - velocity(mirror);
        let pairs = self.rapier.narrow_phase.contact_pairs_with(own);
        let (margin, mut deepest) = (self.rapier.parameters().prediction_distance(), None);
        for pair in pairs.filter(|it| self.contact_id(other_of(it, own), false) == contact) {
            let first = pair.collider1 == own;
            let toward_own = if first { -1.0 } else { 1.0 };
            if self.has_moved(mirror) || self.has_moved(other) {
                details.impulse += pair.total_impulse() * toward_own;
            }
            // The points are from before the step, so they are taken on the side that moved less.
            let on_own = velocity(mirror).length_squared() < velocity(other).length_squared();
            let on_first = on_own == first;
            let pose = self.rapier.colliders[if on_first {
                pair.collider1
            } else {
                pair.collider2
            }]
            .position();
            // On a mesh, only the merged manifolds that the solver was given have impulses.
            for manifold in pair.solver_manifolds() {
                let part = if on_first {
                    manifold.subshape_pos1()
                } else {
                    manifold.subshape_pos2()
                };
                let pose = part.map_or(*pose, |part| *pose * *part);
                // A ghost contact at a seam keeps its points, but is not solved.
                let is_solved = !manifold.data.solver_contacts.is_empty();
                for point in &manifold.points {
                    let local = if on_first {
                        point.local_p1
                    } else {
                        point.local_p2
                    };
                    let position = pose.transform_point(local);
                    if is_solved && (point.dist <= margin || point.data.impulse > 0.0) {
                        details.points.push(position);
                    }
                    let rank = (!is_solved, point.dist);
                    if deepest.is_none_or(|(best, _)| rank < best) {
                        deepest = Some((rank, position));
                        details.normal = manifold.data.normal * toward_own;
                    }
                }
            }
        }
        // A contact lasts while the two are closing in, even if they are farther apart than the margin.
        if details.points.is_empty() {
            details.points.extend(deepest.map(|it| it.1));
        }
        details
    }
}

/// The contacts that are in just one of two sorted sets.
fn differences<'a>(
    before: &'a [ContactId],
    now: &'a [ContactId],
) -> impl Iterator<Item = &'a ContactId> {
    let differs =
        |it: &&ContactId| before.binary_search(it).is_ok() != now.binary_search(it).is_ok();
    before.iter().chain(now).filter(differs)
}

fn kind_of(contact: ContactId) -> ContactEvents {
    if contact.trigger {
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

fn is_touching(pair: &ContactPair) -> bool {
    pair.total_impulse_magnitude() > 0.0
        || pair
            .find_deepest_contact()
            .is_some_and(|(_, it)| it.dist <= 0.0)
}

/// A collider's contacts are in order of id, and a save may have been loaded with other numbers.
pub(super) fn sort_renumbered(world: &mut EngineWorld<'_>) {
    let mut unsorted = Vec::new();
    world.each(&[TypeId::of::<PredictedCollider>()], |id, _, row| {
        row.modules().each(|it: &PredictedCollider| {
            unsorted.extend((!it.contacts.0.is_sorted()).then_some(id));
        });
    });
    for id in unsorted {
        if let Some(mut modules) = world.get_mut(id) {
            modules.each_mut(|it: &mut PredictedCollider| it.contacts.0.sort_unstable());
        }
    }
}
