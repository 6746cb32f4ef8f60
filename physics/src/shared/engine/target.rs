//! What an identity's mirror is to be made like.

use prediction::__private::{EngineWorld, ModulesRef};
use prediction::{IdentityId, Pose};
use smallvec::SmallVec;

use super::super::body::PredictedRigidbody;
use super::super::collider::{ColliderSettings, Placement, PredictedCollider};
use super::super::dim::rapier::prelude::RigidBodyHandle;
use super::super::platforms::MAX_DEPTH;
use super::PhysicsEngine;
use super::mirror::Mirror;
use crate::field_wrappers::Interned;

/// The fields mean what those of a [`Mirror`] do.
pub(super) struct Target<'a> {
    /// Another identity's body that its colliders are part of.
    pub parent_body: Option<RigidBodyHandle>,
    pub pose: Pose,
    pub parent_link: Option<(Option<IdentityId>, Pose)>,
    pub resets: u8,
    pub colliders: SmallVec<[&'a Interned<ColliderSettings>; 4]>,
}

impl Target<'_> {
    /// Whether queries already see the identity so.
    pub fn is_shown_by(&self, mirror: &Mirror) -> bool {
        !mirror.is_empty()
            && (self.parent_body, self.pose) == (mirror.parent_body(), mirror.pose)
            && self.resets == mirror.resets
            && mirror.has_colliders(&self.colliders)
    }
}

/// Whether a client can't tell where an identity is, since something that carries it is hidden.
pub(super) fn hangs_from_unknown(mut id: IdentityId, world: &EngineWorld<'_>) -> bool {
    for _ in 0..MAX_DEPTH {
        let Some((_, modules)) = world.get(id) else {
            return true;
        };
        let is_relative = modules.transform().is_some_and(|it| it.is_relative());
        match world.parent(id).filter(|_| is_relative) {
            Some(parent) => id = parent,
            None => break,
        }
    }
    false
}

impl PhysicsEngine {
    /// The identity as it is now.
    #[inline]
    pub(super) fn present_target<'a>(
        &self,
        id: IdentityId,
        modules: ModulesRef<'a>,
        world: &EngineWorld<'_>,
    ) -> Target<'a> {
        let relative = modules.transform().filter(|it| it.is_relative());
        let (parent_body, pose) = match modules.first::<PredictedRigidbody>() {
            Some(_) if relative.is_some() => (None, world.world_pose(id).unwrap_or_default()),
            Some(body) => (None, body.transform().pose()),
            None => self.find_parent_body(id, world),
        };
        let mut colliders = SmallVec::new();
        if relative.is_none() || !hangs_from_unknown(id, world) {
            modules.each(|it: &PredictedCollider| colliders.push(&it.settings));
        }
        Target {
            parent_body,
            pose,
            parent_link: relative.map(|it| (world.parent(id), it.pose())),
            resets: world.resets(id),
            colliders,
        }
    }

    /// The identity as the last step left it.
    pub(super) fn past_target<'a>(&self, past: &'a Placement, present: Target<'a>) -> Target<'a> {
        let colliders = past.colliders.as_ref().map(|it| it.iter().collect());
        Target {
            parent_body: past.parent_body.and_then(|id| self.body_handle(id)),
            pose: past.pose(),
            parent_link: present.parent_link.filter(|_| !past.relinked),
            resets: past.resets,
            colliders: colliders.unwrap_or(present.colliders),
        }
    }

    fn body_handle(&self, id: IdentityId) -> Option<RigidBodyHandle> {
        Some(self.mirrors[self.find(id)?].body.as_ref()?.handle)
    }

    /// The nearest body among a bodiless identity's ancestors, and the identity's pose within that
    /// body or the world.
    pub(super) fn find_parent_body(
        &self,
        id: IdentityId,
        world: &EngineWorld<'_>,
    ) -> (Option<RigidBodyHandle>, Pose) {
        let transform = |id| world.get(id).and_then(|(_, modules)| modules.transform());
        let Some(mut parent_link) = transform(id).map(|it| (id, it)) else {
            return (None, Pose::IDENTITY);
        };
        let mut pose = parent_link.1.pose();
        for _ in 1..MAX_DEPTH {
            let parent = world
                .parent(parent_link.0)
                .filter(|_| parent_link.1.is_relative());
            let Some(parent) = parent.and_then(|id| Some((id, transform(id)?))) else {
                break;
            };
            if let Some(body) = self.body_handle(parent.0) {
                return (Some(body), pose);
            }
            (parent_link, pose) = (parent, parent.1.pose() * pose);
        }
        (None, pose)
    }
}
