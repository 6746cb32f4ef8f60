//! The last states of what the simulation has removed.

use std::collections::BTreeMap;

use super::dynamic_modules::AnyModule;
use super::roster::Meta;
use super::row::AnyRow;
use crate::ids::{IdentityId, ModuleId, PlayerId};

/// Kept until the view has run `on_disposed` on them.
#[derive(Default)]
pub(crate) struct Despawns {
    pub(super) identities: BTreeMap<IdentityId, (Meta, Box<dyn AnyRow>)>,
    pub(super) modules: BTreeMap<(IdentityId, ModuleId), Box<dyn AnyModule>>,
}

impl Despawns {
    pub fn identity(&self, id: IdentityId) -> Option<&dyn AnyRow> {
        self.identity_with_meta(id).map(|it| it.1)
    }

    pub fn identity_with_meta(&self, id: IdentityId) -> Option<(&Meta, &dyn AnyRow)> {
        self.identities.get(&id).map(|(meta, row)| (meta, &**row))
    }

    pub fn module(&self, id: IdentityId, module: ModuleId) -> Option<&dyn AnyModule> {
        self.modules.get(&(id, module)).map(Box::as_ref)
    }

    pub fn modules(&self) -> impl Iterator<Item = ((IdentityId, ModuleId), &dyn AnyModule)> {
        self.modules.iter().map(|(ids, module)| (*ids, &**module))
    }

    pub fn add_identity(&mut self, id: IdentityId, meta: Meta, row: Box<dyn AnyRow>) {
        self.identities.insert(id, (meta, row));
    }

    pub fn add_module(&mut self, ids: (IdentityId, ModuleId), module: Box<dyn AnyModule>) {
        self.modules.insert(ids, module);
    }

    /// Blanks what a player may not have. `owner_of` is for the identities that are still there.
    pub fn redact_for(
        &mut self,
        player: PlayerId,
        owner_of: impl Fn(IdentityId) -> Option<PlayerId>,
    ) {
        for (meta, row) in self.identities.values_mut() {
            row.redact(meta.owner == Some(player));
        }
        for ((id, _), module) in &mut self.modules {
            if module.redact_fields(owner_of(*id) == Some(player)) {
                module.derive_fields();
            }
        }
    }

    pub fn clear(&mut self) {
        self.identities.clear();
        self.modules.clear();
    }
}
