//! Finds what came and went, and why, by comparing the head before and after each change.

use std::collections::{BTreeMap, BTreeSet};

use super::announcer::{Announcer, watches_modules};
use super::deferred::Deferred;
use crate::ids::{IdentityId, ModuleId, Tick};
use crate::world::{
    Context, Despawns, PresenceChange, PresenceHook, Reason, RowRef, Table, VerifiedStates, World,
};

const SWEEP_TICKS: u64 = 15;

#[derive(Clone, Copy)]
pub(crate) enum Cause<'a> {
    Simulation,
    Correction(&'a VerifiedStates),
    /// The next tick of a recording. What else is new has been shown.
    Playback {
        spawned: &'a BTreeSet<IdentityId>,
    },
    /// Another moment of a recording, another point of view, or a restored match.
    Seek,
}

/// One comparison of two heads.
struct HeadChange<'a> {
    context: &'a Context,
    despawns: &'a Despawns,
    cause: Cause<'a>,
}

impl HeadChange<'_> {
    /// In deterministic mode a client predicts relayed identities too, but must not show that.
    fn predicts_unseen(&self, row_ref: RowRef<'_>) -> bool {
        let context = self.context;
        context.rules.is_deterministic() && context.shows_relayed(row_ref.id(), row_ref.meta())
    }
}

#[derive(Default)]
pub(super) struct PresenceTracker {
    pub deferred: Deferred,
    /// What a client removed by prediction, and when: if it returns, it was rolled back.
    removed: BTreeMap<(IdentityId, Option<ModuleId>), Tick>,
    swept: Tick,
    /// What has lately been hidden or revealed, and when. A server frame says nothing of a change
    /// back to how its baseline has it.
    recently_toggled: BTreeMap<IdentityId, Tick>,
}

impl PresenceTracker {
    pub fn forget_before(&mut self, oldest: Tick) {
        // It holds seconds of despawns, and none is in the way for staying a little longer.
        if self.swept.0.abs_diff(oldest.0) >= SWEEP_TICKS {
            self.swept = oldest;
            self.removed.retain(|_, tick| *tick >= oldest);
        }
        self.recently_toggled.retain(|_, tick| *tick >= oldest);
    }

    /// Announces how the world, or what is `shown` of it, differs from `before`.
    pub fn observe(
        &mut self,
        announcer: &mut Announcer,
        world: &mut World,
        shown: Option<&[Table]>,
        before: Option<&[Table]>,
        cause: Cause<'_>,
    ) {
        let change = HeadChange {
            context: &world.context,
            despawns: &world.output.despawns,
            cause,
        };
        let watch_modules = watches_modules(&world.context);
        for (kind, table) in shown.unwrap_or(&world.tables).iter().enumerate() {
            let Some(old) = before.map(|tables| &tables[kind]) else {
                for index in 0..table.roster.len() {
                    self.entered(announcer, &change, RowRef { table, index });
                }
                continue;
            };
            if !old.shares_roster(table) {
                RowRef::missing(old, table).for_each(|gone| self.left(announcer, &change, gone));
            } else if !watch_modules {
                continue;
            }
            for (row_ref, old) in RowRef::pairs(table, old) {
                match old {
                    None => self.entered(announcer, &change, row_ref),
                    Some(old) if watch_modules => {
                        self.compare_modules(announcer, &change, old, row_ref);
                    }
                    Some(_) => {}
                }
            }
        }
        world.output.despawns.clear();
    }

    fn entered(&mut self, announcer: &mut Announcer, change: &HeadChange<'_>, row_ref: RowRef<'_>) {
        let (id, context) = (row_ref.id(), change.context);
        if change.predicts_unseen(row_ref) && self.deferred.stop_lingering(id) {
            return;
        }
        if self.deferred.is_lingering(id) {
            self.deferred.release_one(announcer, &[], context, id);
        }
        if self.deferred.is_waiting(id) {
            return;
        }
        let mut reason = self.reason_for_entering(change, id, None);
        if let (Reason::Spawned, Cause::Correction(verified)) = (reason, change.cause) {
            let reported = |what| verified.presence.has(id, what);
            if reported(PresenceChange::Revealed) || self.recently_toggled.contains_key(&id) {
                self.recently_toggled.insert(id, context.tick);
                reason = Reason::Shown;
            } else if reported(PresenceChange::Found) {
                reason = Reason::Shown;
            } else if context.shows_relayed(id, row_ref.meta())
                && let Some((first, _)) = verified.appearances(id).next()
            {
                self.deferred.wait(id, first);
                return;
            }
        }
        let relayed = reason == Reason::Spawned && context.shows_relayed(id, row_ref.meta());
        if relayed || (reason != Reason::Shown && change.predicts_unseen(row_ref)) {
            return self.deferred.wait(id, context.tick - 1);
        }
        let announced_row = (id, row_ref.meta(), row_ref.row());
        announcer.appeared(context, announced_row, reason);
    }

    fn left(&mut self, announcer: &mut Announcer, change: &HeadChange<'_>, row_ref: RowRef<'_>) {
        let (id, context) = (row_ref.id(), change.context);
        if change.predicts_unseen(row_ref) && change.despawns.identity(id).is_some() {
            return self.deferred.linger(row_ref, context.tick - 1);
        }
        let mut reason = Reason::Disposed;
        match change.cause {
            Cause::Simulation => self.note_removal(context, id, None),
            Cause::Playback { .. } if change.despawns.identity(id).is_some() => {}
            Cause::Playback { .. } | Cause::Seek => reason = Reason::Hidden,
            Cause::Correction(verified) => {
                let last = verified.appearances(id).next_back();
                let reported = |what| verified.presence.has(id, what);
                let ended =
                    reported(PresenceChange::Despawned) || change.despawns.identity(id).is_some();
                if reported(PresenceChange::Hidden)
                    || (self.recently_toggled.contains_key(&id) && !ended)
                {
                    self.recently_toggled.insert(id, context.tick);
                    reason = Reason::Hidden;
                } else if change.despawns.identity(id).is_some() {
                    self.note_removal(context, id, None);
                } else if let Some((last, _)) = last {
                    if context.shows_relayed(id, row_ref.meta()) {
                        self.deferred
                            .linger(row_ref, context.rules.settings.verified_ticks().after(last));
                        return;
                    }
                } else {
                    reason = Reason::RolledBack;
                }
            }
        }
        if !self.deferred.stop_waiting(id) {
            let announced_row = (id, row_ref.meta(), row_ref.row());
            announcer.disposed(context, announced_row, reason, Some(change.despawns));
        }
    }

    fn note_removal(&mut self, context: &Context, id: IdentityId, module: Option<ModuleId>) {
        if context.client.is_some() {
            self.removed.insert((id, module), context.tick);
        }
    }

    fn reason_for_entering(
        &mut self,
        change: &HeadChange<'_>,
        id: IdentityId,
        module: Option<ModuleId>,
    ) -> Reason {
        match (self.removed.remove(&(id, module)), change.cause) {
            (Some(_), Cause::Correction(_)) => Reason::RolledBack,
            (_, Cause::Playback { spawned }) if module.is_none() && !spawned.contains(&id) => {
                Reason::Shown
            }
            (_, Cause::Seek) => Reason::Shown,
            _ => Reason::Spawned,
        }
    }

    fn compare_modules(
        &mut self,
        announcer: &mut Announcer,
        change: &HeadChange<'_>,
        old: RowRef<'_>,
        new: RowRef<'_>,
    ) {
        let (id, after) = (new.id(), new.row().modules());
        let announced = announcer.modules.get(&id);
        let same = announced.map_or(after.slots().is_empty(), |it| it.same_ids(after));
        if same || self.deferred.is_waiting(id) {
            return;
        }
        let before = announcer.modules.remove(&id).unwrap_or_default();
        for (module_id, module) in before.iter().filter(|it| after.get(it.0).is_none()) {
            let last_state = change.despawns.module(id, module_id);
            let was_verified = |verified: &VerifiedStates| {
                let mut states = verified.appearances(id);
                states.any(|(_, row_ref)| row_ref.row().modules().get(module_id).is_some())
            };
            let reason = match change.cause {
                Cause::Correction(it) if last_state.is_none() && !was_verified(it) => {
                    Reason::RolledBack
                }
                Cause::Seek => Reason::Hidden,
                _ => Reason::Disposed,
            };
            if last_state.is_some() {
                self.note_removal(change.context, id, Some(module_id));
            }
            let last = last_state.or_else(|| old.row().modules().get(module_id));
            let view = &mut announcer.hooks.view(
                change.context,
                (id, new.meta()),
                Some(module_id),
                reason,
            );
            last.unwrap_or(module).notify(PresenceHook::Disposed, view);
        }
        for (module_id, module) in after.iter().filter(|it| before.get(it.0).is_none()) {
            let reason = self.reason_for_entering(change, id, Some(module_id));
            let view = &mut announcer.hooks.view(
                change.context,
                (id, new.meta()),
                Some(module_id),
                reason,
            );
            module.notify(PresenceHook::Appeared, view);
        }
        announcer.note_modules(id, after);
    }
}
