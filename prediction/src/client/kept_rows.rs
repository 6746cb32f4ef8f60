//! The identities that a replay does not restore: relayed ones, and softly corrected ones.

use crate::codec::{Data, Options};
use crate::ids::IdentityId;
use crate::world::{Context, Mode, RowRef, Table, VerifiedTick, World};

/// The soft ones are also in `Context::not_replayed`, which stops their hooks.
#[derive(Default)]
pub(super) struct KeptRows {
    /// Sorted.
    ids: Vec<IdentityId>,
    /// Soft identities to replay after all.
    released: Vec<IdentityId>,
    /// Sorted. Soft corrections would pull each of them its own way, and tear their joints apart.
    jointed: Vec<IdentityId>,
}

impl KeptRows {
    pub fn ids(&self) -> &[IdentityId] {
        &self.ids
    }

    pub fn jointed(&self) -> &[IdentityId] {
        &self.jointed
    }

    /// Call it before the server frames of an update are compared.
    pub fn find_jointed(&mut self, context: &Context) {
        self.jointed.clear();
        for engine in &context.engines {
            engine.add_jointed(&mut self.jointed);
        }
        self.jointed.sort_unstable();
    }

    /// Chooses those that have one mode at the head and in the snapshot that the replay starts from.
    pub fn choose(&mut self, world: &mut World, snapshot: &[Table], frame: Option<&VerifiedTick>) {
        let (tables, context) = (&world.tables, &mut world.context);
        self.ids.clear();
        for table in tables.iter().filter(|table| !table.roster.all_predicted()) {
            for (&id, meta) in table.roster.ids().iter().zip(table.roster.metas()) {
                let mode = context.mode(id, meta);
                if mode == Mode::Predicted {
                    continue;
                }
                // A soft identity's pose means nothing under another parent.
                let fits = |it: RowRef<'_>| mode != Mode::Soft || it.meta().parent == meta.parent;
                let then = RowRef::find(snapshot, id).filter(|it| fits(*it));
                let sent = || frame.filter(|_| mode == Mode::Soft)?.entry(id);
                if then.is_some_and(|it| context.mode(id, it.meta()) == mode)
                    && sent().is_none_or(fits)
                {
                    self.ids.push(id);
                    context
                        .not_replayed
                        .extend((mode == Mode::Soft).then_some(id));
                }
            }
        }
        if !context.not_replayed.is_empty() {
            self.released.extend(&self.jointed);
            self.release_grounds(context, tables, frame);
            self.release_riders(context, [tables, snapshot], frame);
        }
    }

    /// A rider can't be replayed on a ground that stays in the present.
    fn release_grounds(
        &mut self,
        context: &mut Context,
        tables: &[Table],
        frame: Option<&VerifiedTick>,
    ) {
        for (rider, ground) in riders(context, tables, frame) {
            if context.mode(rider.id(), rider.meta()) == Mode::Predicted {
                self.released
                    .extend(ground.carriers(tables).map(RowRef::id));
            }
        }
        self.release(context);
    }

    /// Nor can it stay where it is while the server's frame moves its ground.
    fn release_riders(
        &mut self,
        context: &mut Context,
        [tables, snapshot]: [&[Table]; 2],
        frame: Option<&VerifiedTick>,
    ) {
        let is_moved = |id: IdentityId| {
            let rows = [
                RowRef::find(snapshot, id),
                frame.and_then(|it| it.entry(id)),
            ];
            let [own, sent] = rows.map(|it| it?.row().transform());
            let agrees = own
                .zip(sent)
                .is_none_or(|(own, sent)| own.agrees(sent, &Options::NONE));
            !agrees && context.not_replayed.binary_search(&id).is_err()
        };
        for (rider, ground) in riders(context, tables, frame) {
            if ground.carriers(tables).any(|it| is_moved(it.id())) {
                self.released.push(rider.id());
            }
        }
        self.release(context);
    }

    /// Lets go of those whose mode the replay has changed. Says whether any of them was soft.
    pub fn release_changed(&mut self, world: &mut World) -> bool {
        let (tables, context) = (&world.tables, &mut world.context);
        if context.not_replayed.is_empty() {
            return false;
        }
        let mode = |id| RowRef::find(tables, id).map(|it| context.mode(id, it.meta()));
        let changed = |id: &IdentityId| mode(*id).is_some_and(|it| it != Mode::Soft);
        self.released
            .extend(context.not_replayed.iter().copied().filter(changed));
        let any = !self.released.is_empty();
        if any {
            self.ids.retain(|id| mode(*id) != Some(Mode::Predicted));
            self.release(context);
        }
        any
    }

    pub fn release_all_soft(&mut self, context: &mut Context) {
        self.released.extend(&context.not_replayed);
        self.release(context);
    }

    fn release(&mut self, context: &mut Context) {
        let (released, soft) = (&mut self.released, &mut context.not_replayed);
        released.retain(|id| soft.binary_search(id).is_ok());
        if !released.is_empty() {
            released.sort_unstable();
            soft.retain(|id| released.binary_search(id).is_err());
            self.ids.retain(|id| released.binary_search(id).is_err());
            released.clear();
        }
    }
}

/// Each rider at the head with its ground there, and with its ground in the server's frame.
fn riders<'a>(
    context: &'a Context,
    tables: &'a [Table],
    frame: Option<&'a VerifiedTick>,
) -> impl Iterator<Item = (RowRef<'a>, RowRef<'a>)> {
    let rules = &*context.rules;
    let kinds = tables.iter().zip(&rules.identities);
    let riding = kinds.filter(|it| it.1.ground.is_some()).map(|it| it.0);
    let rows =
        riding.flat_map(|table| (0..table.roster.len()).map(move |index| RowRef { table, index }));
    rows.flat_map(move |rider| {
        let states = [Some(rider), frame.and_then(|it| it.entry(rider.id()))];
        let grounds = states.into_iter().filter_map(move |it| it?.ground(rules));
        grounds.filter_map(move |it| Some((rider, RowRef::find(tables, it.id)?)))
    })
}
