//! Finds what came and went, and why, by comparing the head before and after each change.

use super::Presenter;
use super::modules::watches_modules;
use crate::protocol::{Sighting, Verified};
use crate::view::{Notice, Reason};
use crate::world::{Context, Entry, Graves, Table, World};
use crate::{IdentityId, ModuleId};

#[derive(Clone, Copy)]
pub(crate) enum Cause<'a> {
    Simulation,
    Correction(&'a Verified),
}

/// One comparison of two heads.
pub(super) struct Change<'a> {
    pub context: &'a Context,
    pub graves: &'a Graves,
    pub cause: Cause<'a>,
}

impl Change<'_> {
    /// In deterministic mode a client predicts relayed identities too, but must not show that.
    fn predicts_unseen(&self, entry: Entry<'_>) -> bool {
        let context = self.context;
        context.rules.is_deterministic() && context.shows_relayed(entry.id(), entry.meta())
    }
}

impl Presenter {
    /// Announces how the world differs from `before`.
    pub fn observe(&mut self, world: &mut World, before: Option<&[Table]>, cause: Cause<'_>) {
        let change = Change {
            context: &world.context,
            graves: &world.graves,
            cause,
        };
        let watch_modules = watches_modules(&world.context);
        for (kind, table) in world.tables.iter().enumerate() {
            let old = before.map(|tables| &tables[kind]);
            let same = old.is_some_and(|old| old.shares_roster(table));
            if let Some(old) = old.filter(|_| !same) {
                let entries = (0..old.roster.len()).map(|index| Entry { table: old, index });
                for gone in entries.filter(|entry| entry.counterpart(table).is_none()) {
                    self.left(&change, gone);
                }
            }
            for index in (0..table.roster.len()).take_while(|_| watch_modules || !same) {
                let entry = Entry { table, index };
                match old.and_then(|old| entry.counterpart(old)) {
                    None => self.came(&change, entry),
                    Some(old) => {
                        let relayed =
                            |it: Entry<'_>| change.context.shows_relayed(it.id(), it.meta());
                        if !same && relayed(old) != relayed(entry) {
                            self.jumps.switched.push((entry.id(), relayed(entry)));
                        }
                        if watch_modules {
                            self.compare_modules(&change, old, entry);
                        }
                    }
                }
            }
        }
        world.graves.clear();
    }

    fn came(&mut self, change: &Change<'_>, entry: Entry<'_>) {
        let (id, context) = (entry.id(), change.context);
        if change.predicts_unseen(entry) && self.delays.stop_lingering(id) {
            return;
        }
        if self.delays.is_lingering(id) {
            self.release_one(&[], context, id);
        }
        if self.delays.is_waiting(id) {
            return;
        }
        let mut reason = self.reason_for_coming(change, id, None);
        if let (Reason::Spawned, Cause::Correction(verified)) = (reason, change.cause) {
            let sighting = |what| verified.sightings.has(id, what);
            if sighting(Sighting::Revealed) || self.flickering.contains_key(&id) {
                self.flickering.insert(id, context.tick);
                reason = Reason::Shown;
            } else if sighting(Sighting::Found) {
                reason = Reason::Shown;
            } else if context.shows_relayed(id, entry.meta())
                && let Some((first, _)) = verified.appearances(id).next()
            {
                self.delays.wait(id, first);
                return;
            }
        }
        let relayed = reason == Reason::Spawned && context.shows_relayed(id, entry.meta());
        if relayed || (reason != Reason::Shown && change.predicts_unseen(entry)) {
            return self.delays.wait(id, context.tick - 1);
        }
        let subject = (id, entry.meta(), entry.row());
        self.announce(context, subject, Notice::Appeared, reason, None);
    }

    fn left(&mut self, change: &Change<'_>, entry: Entry<'_>) {
        let (id, context) = (entry.id(), change.context);
        if change.predicts_unseen(entry) && change.graves.identity(id).is_some() {
            return self.delays.linger(entry, context.tick - 1);
        }
        let mut reason = Reason::Disposed;
        match change.cause {
            Cause::Simulation => self.note_removal(context, id, None),
            Cause::Correction(verified) => {
                let last = verified.appearances(id).next_back();
                let sighting = |what| verified.sightings.has(id, what);
                let ended = sighting(Sighting::Despawned) || change.graves.identity(id).is_some();
                if sighting(Sighting::Hidden) || (self.flickering.contains_key(&id) && !ended) {
                    self.flickering.insert(id, context.tick);
                    reason = Reason::Hidden;
                } else if change.graves.identity(id).is_some() {
                    self.note_removal(context, id, None);
                } else if let Some((last, _)) = last {
                    if context.shows_relayed(id, entry.meta()) {
                        self.delays.linger(entry, last + 1);
                        return;
                    }
                } else {
                    reason = Reason::RolledBack;
                }
            }
        }
        if !self.delays.stop_waiting(id) {
            let subject = (id, entry.meta(), entry.row());
            self.announce(
                context,
                subject,
                Notice::Disposed,
                reason,
                Some(change.graves),
            );
        }
    }

    pub(super) fn note_removal(
        &mut self,
        context: &Context,
        id: IdentityId,
        module: Option<ModuleId>,
    ) {
        if context.client.is_some() {
            self.removed.insert((id, module), context.tick);
        }
    }

    pub(super) fn reason_for_coming(
        &mut self,
        change: &Change<'_>,
        id: IdentityId,
        module: Option<ModuleId>,
    ) -> Reason {
        match (self.removed.remove(&(id, module)), change.cause) {
            (Some(_), Cause::Correction(_)) => Reason::RolledBack,
            _ => Reason::Spawned,
        }
    }
}
