//! Colliders that pass through each other, where neither layers nor rapier's joints can say so.

use prediction::IdentityId;
use smallvec::SmallVec;

use super::super::dim::rapier::prelude::{
    ActiveHooks, Collider, ColliderBuilder, ColliderHandle, ColliderSet, Group, RigidBody,
    RigidBodyHandle, RigidBodySet,
};
use crate::filter::ColliderInfo;

/// A body, and an identity without one that a joint ties it to.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct StaticTie {
    pub body: RigidBodyHandle,
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub identity: IdentityId,
}

impl StaticTie {
    fn order(&self) -> impl Ord + use<> {
        (self.identity, self.body.into_raw_parts())
    }
}

#[derive(Clone, Default)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct IgnoredPairs {
    /// Sorted.
    ties: Vec<StaticTie>,
}

impl IgnoredPairs {
    pub fn contains(
        &self,
        handles: [ColliderHandle; 2],
        colliders: &ColliderSet,
        infos: &[ColliderInfo],
    ) -> bool {
        let identity = |it: ColliderHandle| infos[it.into_raw_parts().0 as usize].identity;
        let pair = handles.map(|it| &colliders[it]);
        match pair.map(Collider::parent) {
            [Some(body), None] => self.has_tie(body, identity(handles[1])),
            [None, Some(body)] => self.has_tie(body, identity(handles[0])),
            _ => one_holds_other(pair),
        }
    }

    pub fn has_tie(&self, body: RigidBodyHandle, identity: IdentityId) -> bool {
        includes(&self.ties, StaticTie { body, identity })
    }

    pub fn set_ties(
        &mut self,
        ties: impl Iterator<Item = StaticTie>,
        bodies: &RigidBodySet,
        colliders: &mut ColliderSet,
    ) {
        let mut ties: SmallVec<[_; 16]> = ties.collect();
        ties.sort_unstable_by_key(StaticTie::order);
        // Every time, since a collider may have been built anew.
        for &handle in ties.iter().flat_map(|it| bodies[it.body].colliders()) {
            let hooks = colliders[handle].active_hooks();
            if !hooks.contains(ActiveHooks::FILTER_CONTACT_PAIRS) {
                colliders[handle].set_active_hooks(hooks | ActiveHooks::FILTER_CONTACT_PAIRS);
            }
        }
        if *ties != *self.ties {
            let added = ties.iter().filter(|it| !includes(&self.ties, **it));
            let removed = self.ties.iter().filter(|it| !includes(&ties, **it));
            for body in added.chain(removed).filter_map(|it| bodies.get(it.body)) {
                forget_contacts(body, colliders);
            }
            self.ties = ties.into_vec();
        }
    }
}

fn includes(sorted: &[StaticTie], tie: StaticTie) -> bool {
    sorted
        .binary_search_by_key(&tie.order(), StaticTie::order)
        .is_ok()
}

/// rapier keeps the contacts of bodies that hardly move, and asks whether they count only when a
/// collider has changed.
pub(super) fn forget_contacts(body: &RigidBody, colliders: &mut ColliderSet) {
    for handle in body.colliders() {
        let collider = &mut colliders[*handle];
        let groups = collider.solver_groups();
        collider.set_solver_groups(groups.with_filter(groups.filter ^ Group::GROUP_1));
        collider.set_solver_groups(groups);
    }
}

/// Makes a collider pass through those of the body that holds it.
pub(super) fn held_by(collider: ColliderBuilder, body: RigidBodyHandle) -> ColliderBuilder {
    let hooked = collider.active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
    hooked.user_data(as_user_data(body))
}

pub(super) fn one_holds_other([first, second]: [&Collider; 2]) -> bool {
    let is_held =
        |own: &Collider, other: &Collider| other.parent().map(as_user_data) == Some(own.user_data);
    is_held(first, second) || is_held(second, first)
}

/// Never zero, which other colliders have.
fn as_user_data(body: RigidBodyHandle) -> u128 {
    let (index, generation) = body.into_raw_parts();
    1 << 64 | u128::from(generation) << 32 | u128::from(index)
}
