//! Tells the game that an identity or a dynamic module has entered or left the view.

use std::collections::BTreeMap;

use super::offsets::Offsets;
use super::streams::Streams;
use super::viewed::ViewChange;
use crate::ids::{IdentityId, Kind, ModuleId, PlayerId};
use crate::world::{
    AnyRow, Context, Despawns, Drawn, Hooks, Meta, ModuleList, PresenceHook, Reason, Resources,
    View,
};

/// The dynamic modules that have been announced. The last tick can't tell, since server frames
/// change relayed and softly corrected identities in place.
pub(super) type Announced = BTreeMap<IdentityId, ModuleList>;

/// Whether any dynamic module wants to be announced. If none does, no record is kept.
pub(super) fn watches_modules(context: &Context) -> bool {
    context
        .rules
        .modules_have(Hooks::ON_APPEARED.with(Hooks::ON_DISPOSED))
}

/// What every view hook can reach.
#[derive(Default)]
pub(super) struct HookContext {
    pub resources: Resources,
    pub player: Option<PlayerId>,
    /// The length of this render frame in seconds.
    pub delta: f32,
}

impl HookContext {
    pub fn view<'a>(
        &'a mut self,
        context: &'a Context,
        (id, meta): (IdentityId, &Meta),
        module: Option<ModuleId>,
        reason: Reason,
    ) -> View<'a> {
        View {
            drawn: Drawn {
                context,
                frame: None,
            },
            resources: &mut self.resources,
            id,
            owner: meta.owner,
            player: self.player,
            module,
            reason,
            delta: self.delta,
        }
    }
}

/// An identity, its roster entry and its row.
pub(super) type AnnouncedRow<'a> = (IdentityId, &'a Meta, &'a dyn AnyRow);

#[derive(Default)]
pub(super) struct Announcer {
    pub hooks: HookContext,
    pub streams: Streams,
    pub modules: Announced,
    /// They end when their identity leaves the view.
    pub offsets: Offsets,
}

impl Announcer {
    /// Runs `on_appeared` on an identity and all its modules.
    pub fn appeared(
        &mut self,
        context: &Context,
        (id, meta, row): AnnouncedRow<'_>,
        reason: Reason,
    ) {
        if id.kind() == Kind::PLAYERS {
            return;
        }
        if watches_modules(context) {
            self.note_modules(id, row.modules());
        }
        let hook = PresenceHook::Appeared;
        row.notify(
            hook,
            &mut self.hooks.view(context, (id, meta), None, reason),
        );
        for (module_id, module) in row.modules().iter() {
            module.notify(
                hook,
                &mut self
                    .hooks
                    .view(context, (id, meta), Some(module_id), reason),
            );
        }
        self.streams.add_change(hook, change(context, id, reason));
    }

    /// Runs `on_disposed` on an identity and the modules that were announced, on their last states
    /// if `despawns` has them.
    pub fn disposed(
        &mut self,
        context: &Context,
        (id, meta, row): AnnouncedRow<'_>,
        reason: Reason,
        despawns: Option<&Despawns>,
    ) {
        if id.kind() == Kind::PLAYERS {
            return;
        }
        self.offsets.forget(id);
        let (hook, modules) = (
            PresenceHook::Disposed,
            self.modules.remove(&id).unwrap_or_default(),
        );
        let last = despawns.and_then(|it| it.identity(id)).unwrap_or(row);
        last.notify(
            hook,
            &mut self.hooks.view(context, (id, meta), None, reason),
        );
        for (module_id, module) in modules.iter() {
            let newest = [last, row]
                .iter()
                .find_map(|it| it.modules().get(module_id));
            let view = &mut self
                .hooks
                .view(context, (id, meta), Some(module_id), reason);
            newest.unwrap_or(module).notify(hook, view);
        }
        self.streams.add_change(hook, change(context, id, reason));
    }

    pub fn note_modules(&mut self, id: IdentityId, modules: &ModuleList) {
        if !modules.slots().is_empty() {
            self.modules.entry(id).or_default().copy_from(modules);
        }
    }
}

fn change(context: &Context, id: IdentityId, reason: Reason) -> ViewChange {
    let type_id = context.rules.identity(id.kind()).type_id;
    ViewChange {
        id,
        reason,
        type_id,
    }
}
