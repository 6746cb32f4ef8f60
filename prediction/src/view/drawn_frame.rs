//! Shows the scene to an engine's queries.

use std::any::TypeId;

use super::scene::Scene;
use crate::ids::{IdentityId, Kind};
use crate::world::{DrawnFrame, DrawnIdentity, MAX_POSE_DEPTH, ModulesRef, QueryCaches};

impl DrawnFrame for Scene<'_> {
    fn each_drawn(&self, modules: &[TypeId], visit: &mut dyn FnMut(DrawnIdentity<'_>)) {
        let rules = &self.context.rules;
        let wanted = |kind: &Kind| modules.iter().any(|it| rules.may_hold(*kind, *it));
        let kinds = rules.kinds().filter(wanted);
        for sample in kinds.flat_map(|kind| self.samples(kind)) {
            // What hangs from a hidden identity has no place in the world.
            let carrier = sample.to.carrier();
            if carrier.is_some_and(|it| self.sample_of(it).is_none())
                && self.anchor(sample).is_none()
            {
                continue;
            }
            let id = sample.listed.id();
            let pose = self.pose_within(sample, MAX_POSE_DEPTH).unwrap_or_default();
            let mut visit = |states: [ModulesRef<'_>; 3]| visit(DrawnIdentity { id, pose, states });
            let listed = sample.listed.row().modules();
            // A module may stay in view when no state has it any more.
            if self
                .dynamic_modules(sample)
                .any(|it| listed.get(it.0).is_none())
            {
                self.with_drawn_row(sample, None, &mut |row| visit([ModulesRef(row); 3]));
            } else {
                let states = [sample.from.unwrap_or(sample.to), sample.to, sample.listed];
                visit(states.map(|it| ModulesRef(it.row())));
            }
        }
    }

    fn with_drawn(&self, id: IdentityId, visit: &mut dyn FnMut(ModulesRef<'_>)) {
        if let Some(sample) = self.sample_of(id) {
            let pose = self.adjusted(sample);
            self.with_drawn_row(sample, pose, &mut |row| visit(ModulesRef(row)));
        }
    }

    fn query_caches(&self) -> &QueryCaches {
        self.query_caches
    }
}
