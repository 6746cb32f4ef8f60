//! Runs `update_view` on everything in view.

use super::announcer::HookContext;
use super::scene::Scene;
use crate::ids::Kind;
use crate::world::{Hooks, Reason, RowRef};

pub(super) fn run_update_view(scene: Scene<'_>, hooks: &mut HookContext) {
    let rules = &scene.context.rules;
    let in_modules = rules.modules_have(Hooks::UPDATE_VIEW);
    let wanted = |kind: &Kind| in_modules || rules.identity(*kind).hooks.has(Hooks::UPDATE_VIEW);
    for sample in rules
        .kinds()
        .filter(wanted)
        .flat_map(|kind| scene.samples(kind))
    {
        let (id, meta) = (sample.listed.id(), sample.listed.meta());
        let verified = match scene.timelines.relayed {
            Some((verified, _)) => verified.latest(id).map(|(_, row_ref)| row_ref.row()),
            None => Some(sample.to.row()),
        };
        let (from, to) = (sample.from.map(RowRef::row), sample.to.row());
        let view = &mut hooks.view(scene.context, (id, meta), None, Reason::Frame);
        view.drawn.frame = Some(&scene);
        to.update(
            from.map(|row| (row, sample.t)),
            scene.adjusted(sample),
            verified,
            view,
        );
        for (module_id, listed) in scene.dynamic_modules(sample) {
            let [from, to, verified] =
                [from, Some(to), verified].map(|row| row?.modules().get(module_id));
            let view = &mut hooks.view(scene.context, (id, meta), Some(module_id), Reason::Frame);
            view.drawn.frame = Some(&scene);
            to.unwrap_or(listed)
                .update(from.map(|it| (it, sample.t)), verified, view);
        }
    }
}
