//! Runs the view hooks of whole identities, dynamic modules included.

use super::Presenter;
use super::modules::watches_modules;
use crate::ids::Kind;
use crate::view::{Notice, Reason, Scene, Timelines, View, ViewChange};
use crate::world::{AnyRow, Context, Entry, Graves, Hooks, Meta};
use crate::{IdentityId, ModuleId};

impl Presenter {
    /// Runs the hooks of an identity and of all its modules, on their last states if `graves` has
    /// them.
    pub(super) fn announce(
        &mut self,
        context: &Context,
        (id, meta, row): (IdentityId, &Meta, &dyn AnyRow),
        notice: Notice,
        reason: Reason,
        graves: Option<&Graves>,
    ) {
        if id.kind() == Kind::PLAYERS {
            return;
        }
        let announced;
        let modules = match notice {
            Notice::Appeared => {
                if watches_modules(context) {
                    self.note_announced(id, row.modules());
                }
                row.modules()
            }
            Notice::Disposed => {
                self.offsets.forget(id);
                announced = self.announced.remove(&id).unwrap_or_default();
                &announced
            }
        };
        let last = graves.and_then(|graves| graves.identity(id)).unwrap_or(row);
        last.notify(notice, &mut self.view(id, meta, None, reason));
        for (module_id, module) in modules.iter() {
            let newest = [last, row]
                .iter()
                .find_map(|it| it.modules().get(module_id));
            let view = &mut self.view(id, meta, Some(module_id), reason);
            newest.unwrap_or(module).notify(notice, view);
        }

        let type_id = context.rules.identity(id.kind()).type_id;
        let change = ViewChange {
            id,
            reason,
            type_id,
        };
        self.streams.add_change(notice, change);
    }

    pub(super) fn view(
        &mut self,
        id: IdentityId,
        meta: &Meta,
        module: Option<ModuleId>,
        reason: Reason,
    ) -> View<'_> {
        View {
            resources: &mut self.resources,
            id,
            owner: meta.owner,
            player: self.player,
            module,
            reason,
            delta: self.delta,
        }
    }

    pub(super) fn update_views(&mut self, context: &Context, timelines: Timelines<'_>) {
        let (delays, offsets, announced) = (
            std::mem::take(&mut self.delays),
            std::mem::take(&mut self.offsets),
            std::mem::take(&mut self.announced),
        );
        let scene = Scene {
            context,
            timelines,
            delays: &delays,
            offsets: &offsets,
            announced: &announced,
            player: self.player,
        };
        let in_modules = context.rules.modules_have(Hooks::UPDATE_VIEW);
        let wanted =
            |kind: &Kind| in_modules || context.rules.identity(*kind).hooks.has(Hooks::UPDATE_VIEW);
        for sample in context
            .rules
            .kinds()
            .filter(wanted)
            .flat_map(|kind| scene.samples(kind))
        {
            let (id, meta) = (sample.listed.id(), sample.listed.meta());
            let verified = match timelines.relayed {
                Some((verified, _)) => verified.latest(id).map(|(_, entry)| entry.row()),
                None => Some(sample.to.row()),
            };
            let (from, to) = (sample.from.map(Entry::row), sample.to.row());
            let view = &mut self.view(id, meta, None, Reason::Frame);
            to.update(
                from.map(|row| (row, sample.t)),
                scene.adjusted(sample),
                verified,
                view,
            );
            for (module_id, listed) in scene.dynamic_modules(sample) {
                let [from, to, verified] =
                    [from, Some(to), verified].map(|row| row?.modules().get(module_id));
                let view = &mut self.view(id, meta, Some(module_id), Reason::Frame);
                to.unwrap_or(listed)
                    .update(from.map(|it| (it, sample.t)), verified, view);
            }
        }
        (self.delays, self.offsets, self.announced) = (delays, offsets, announced);
    }
}
