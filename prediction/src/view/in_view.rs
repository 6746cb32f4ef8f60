//! The view without its types, for the crates that mirror it in an engine.

use std::any::TypeId;

use super::scene::Scene;
use crate::ids::{IdentityId, Kind, PlayerId};
use crate::world::MAX_POSE_DEPTH;
use crate::world::builtin::Pose;

/// One identity as it is drawn.
#[derive(Clone, Copy)]
pub struct InView {
    /// Its id.
    pub id: IdentityId,
    /// Its type.
    pub type_id: TypeId,
    /// Its owner.
    pub owner: Option<PlayerId>,
    /// Where it is drawn, if it has a transform.
    pub pose: Option<Pose>,
}

impl Scene<'_> {
    pub fn each_in_view(self, visit: &mut dyn FnMut(InView)) {
        let rules = &self.context.rules;
        for kind in rules.kinds().filter(|it| *it != Kind::PLAYERS) {
            let type_id = rules.identity(kind).type_id;
            self.samples(kind).for_each(|sample| {
                visit(InView {
                    id: sample.listed.id(),
                    type_id,
                    owner: sample.listed.meta().owner,
                    pose: self.pose_within(sample, MAX_POSE_DEPTH),
                });
            });
        }
    }
}
