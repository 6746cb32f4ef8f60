//! Tells a server that tracks causes what has acted on what in a step.

use prediction::__private::EngineWorld;
use prediction::IdentityId;

use super::PhysicsEngine;
use super::mirror::Mirror;
use crate::flags::ContactEvents;

impl PhysicsEngine {
    /// The last step's contacts count too, since the end of a contact is an effect as well.
    pub(super) fn report_influences(&mut self, world: &EngineWorld<'_>) {
        if !world.tracks_causes() {
            return;
        }
        let now = self.influences();
        let mut both = std::mem::replace(&mut self.last_influences, now);
        both.extend_from_slice(&self.last_influences);
        world.link_all(&mut both);
    }

    fn influences(&self) -> Vec<(IdentityId, IdentityId)> {
        let (narrow_phase, mut links) = (&self.rapier.narrow_phase, Vec::new());
        let contacts = narrow_phase
            .contact_pairs()
            .filter(|it| it.has_any_active_contact());
        let overlaps = narrow_phase
            .intersection_pairs()
            .map(|(first, second, _)| ([first, second], false));
        for (colliders, solid) in contacts
            .map(|it| ([it.collider1, it.collider2], true))
            .chain(overlaps)
        {
            let [Some(first), Some(second)] =
                colliders.map(|it| self.mirror(self.rapier.info(it).identity))
            else {
                continue;
            };
            // The floor takes nothing from what stands on it, or it would pass that on to everything.
            let signals = if solid {
                ContactEvents::COLLISIONS
            } else {
                ContactEvents::TRIGGERS
            };
            let is_affected =
                |it: &Mirror| (solid && self.is_dynamic(it)) || it.handled.intersects(signals);
            let pairs = [(first, second), (second, first)].into_iter();
            links.extend(
                pairs
                    .filter(|it| is_affected(it.1))
                    .map(|(from, to)| (from.id, to.id)),
            );
        }
        for mirror in self
            .relative_identities
            .iter()
            .filter_map(|id| self.mirror(*id))
        {
            let parent = mirror.parent_link.and_then(|it| it.0);
            links.extend(parent.map(|parent| (parent, mirror.id)));
            if let Some(body) = self.body_owner(mirror).filter(|it| it.id != mirror.id) {
                links.push((body.id, mirror.id));
                links.extend(self.is_dynamic(mirror).then_some((mirror.id, body.id)));
            }
        }
        links.extend(self.sensor_sweeps.influences());
        self.add_joint_influences(&mut links);
        self.add_wheel_influences(&mut links);
        links
    }
}
