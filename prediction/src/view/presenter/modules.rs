//! Announces the dynamic modules that an identity in view gains and loses.

use std::collections::BTreeMap;

use super::Presenter;
use super::changes::{Cause, Change};
use crate::IdentityId;
use crate::protocol::Verified;
use crate::view::{Notice, Reason};
use crate::world::{Context, Entry, Hooks, ModuleList};

pub(in crate::view) type Announced = BTreeMap<IdentityId, ModuleList>;

/// Whether any dynamic module wants to be announced. If none does, no record is kept.
pub(in crate::view) fn watches_modules(context: &Context) -> bool {
    context
        .rules
        .modules_have(Hooks::ON_APPEARED.with(Hooks::ON_DISPOSED))
}

impl Presenter {
    pub(super) fn note_announced(&mut self, id: IdentityId, modules: &ModuleList) {
        if !modules.slots().is_empty() {
            self.announced.entry(id).or_default().copy_from(modules);
        }
    }

    pub(super) fn compare_modules(&mut self, change: &Change<'_>, old: Entry<'_>, new: Entry<'_>) {
        let (id, after) = (new.id(), new.row().modules());
        let announced = self.announced.get(&id);
        let same = announced.map_or(after.slots().is_empty(), |it| it.same_ids(after));
        if same || self.delays.is_waiting(id) {
            return;
        }
        let before = self.announced.remove(&id).unwrap_or_default();
        for (module_id, module) in before.iter().filter(|it| after.get(it.0).is_none()) {
            let grave = change.graves.module(id, module_id);
            let was_verified = |verified: &Verified| {
                let mut states = verified.appearances(id);
                states.any(|(_, entry)| entry.row().modules().get(module_id).is_some())
            };
            let reason = match change.cause {
                Cause::Correction(it) if grave.is_none() && !was_verified(it) => Reason::RolledBack,
                _ => Reason::Disposed,
            };
            if grave.is_some() {
                self.note_removal(change.context, id, Some(module_id));
            }
            let last = grave.or_else(|| old.row().modules().get(module_id));
            let view = &mut self.view(id, new.meta(), Some(module_id), reason);
            last.unwrap_or(module).notify(Notice::Disposed, view);
        }
        for (module_id, module) in after.iter().filter(|it| before.get(it.0).is_none()) {
            let reason = self.reason_for_coming(change, id, Some(module_id));
            let view = &mut self.view(id, new.meta(), Some(module_id), reason);
            module.notify(Notice::Appeared, view);
        }
        self.note_announced(id, after);
    }
}
