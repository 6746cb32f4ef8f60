//! Where the view differs from the head: relayed identities come and go when the relayed view
//! reaches them, and a host leaves out what is hidden from its player.

use std::collections::BTreeMap;

use super::announcer::Announcer;
use crate::ids::{IdentityId, Tick};
use crate::settings::SendSchedule;
use crate::world::{AnyRow, Context, Meta, Reason, RowRef, Table, VerifiedStates};

struct Lingering {
    until: Tick,
    meta: Meta,
    row: Box<dyn AnyRow>,
}

/// Identities that exist and are not in view yet, and those that are gone and still in view.
#[derive(Default)]
pub(super) struct Deferred {
    waiting: BTreeMap<IdentityId, Tick>,
    lingering: BTreeMap<IdentityId, Lingering>,
}

impl Deferred {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.lingering.is_empty()
    }

    pub fn is_waiting(&self, id: IdentityId) -> bool {
        self.waiting.contains_key(&id)
    }

    pub fn lingering(&self) -> impl Iterator<Item = IdentityId> {
        self.lingering
            .keys()
            .copied()
            .filter(|id| !self.is_waiting(*id))
    }

    pub fn is_lingering(&self, id: IdentityId) -> bool {
        self.lingering.contains_key(&id)
    }

    pub fn wait(&mut self, id: IdentityId, until: Tick) {
        self.waiting.insert(id, until);
    }

    /// Says whether it was waiting.
    pub fn stop_waiting(&mut self, id: IdentityId) -> bool {
        self.waiting.remove(&id).is_some()
    }

    /// Says whether it was lingering.
    pub fn stop_lingering(&mut self, id: IdentityId) -> bool {
        self.lingering.remove(&id).is_some()
    }

    /// The ticks may have been predicted, so this sets them by what is confirmed. What
    /// came and went in the prediction alone is forgotten.
    fn confirm(&mut self, verified: &VerifiedStates, ticks: SendSchedule, time: f64) {
        self.waiting.retain(|id, until| {
            match verified.appearances(*id).next() {
                Some((first, _)) => *until = first,
                None if until.as_f64() > time => {}
                None if self.lingering.remove(id).is_some() => return false,
                None => *until = Tick(time as u64) + 1,
            }
            true
        });
        for (id, gone) in &mut self.lingering {
            gone.until = match verified.appearances(*id).next_back() {
                Some((last, _)) => ticks.after(last),
                None => self.waiting.get(id).copied().unwrap_or_default(),
            };
        }
    }

    pub fn linger(&mut self, row_ref: RowRef<'_>, until: Tick) {
        let (meta, row) = (*row_ref.meta(), row_ref.row().boxed());
        self.lingering
            .insert(row_ref.id(), Lingering { until, meta, row });
    }

    /// On a host, keeps these sorted identities out of the view, and lets in any others. It comes
    /// before the tick is observed.
    pub fn hide_from_host(
        &mut self,
        announcer: &mut Announcer,
        hidden: &[IdentityId],
        context: &Context,
        [before, now]: [&[Table]; 2],
    ) {
        let waiting = self.waiting.keys().copied();
        let freed: Vec<_> = waiting
            .filter(|id| hidden.binary_search(id).is_err())
            .collect();
        for row_ref in freed.into_iter().filter_map(|id| RowRef::find(now, id)) {
            self.stop_waiting(row_ref.id());
            let announced_row = (row_ref.id(), row_ref.meta(), row_ref.row());
            announcer.appeared(context, announced_row, Reason::Shown);
        }
        for &id in hidden {
            let was_hidden = self.waiting.insert(id, Tick(u64::MAX)).is_some();
            if !was_hidden && let Some(row_ref) = RowRef::find(before, id) {
                let announced_row = (id, row_ref.meta(), row_ref.row());
                announcer.disposed(context, announced_row, Reason::Hidden, None);
            }
        }
    }

    /// Announces what the relayed view has reached at `time`.
    pub fn release(
        &mut self,
        announcer: &mut Announcer,
        tables: &[Table],
        context: &Context,
        verified: &VerifiedStates,
        time: f64,
    ) {
        self.confirm(verified, context.rules.settings.verified_ticks(), time);
        let arrivals = self.waiting.iter().filter(|it| it.1.as_f64() <= time);
        for id in arrivals.map(|it| *it.0).collect::<Vec<_>>() {
            self.arrive(announcer, tables, context, id);
        }
        let departures = self
            .lingering
            .iter()
            .filter(|it| it.1.until.as_f64() <= time);
        for id in departures.map(|it| *it.0).collect::<Vec<_>>() {
            self.release_one(announcer, tables, context, id);
        }
    }

    /// Takes out of the view those whose despawn will now never be confirmed.
    pub fn drop_lingering(&mut self, announcer: &mut Announcer, context: &Context) {
        for (id, gone) in std::mem::take(&mut self.lingering) {
            if !self.is_waiting(id) {
                let announced_row = (id, &gone.meta, gone.row.as_ref());
                announcer.disposed(context, announced_row, Reason::Disconnected, None);
            }
        }
    }

    /// Announces an identity that was waiting. It may be gone from the head already.
    fn arrive(
        &mut self,
        announcer: &mut Announcer,
        tables: &[Table],
        context: &Context,
        id: IdentityId,
    ) {
        if !self.stop_waiting(id) {
            return;
        }
        let gone = self.lingering.remove(&id);
        let present = || RowRef::find(tables, id).map(|it| (id, it.meta(), it.row()));
        let announced_row = gone.as_ref().map(|it| (id, &it.meta, it.row.as_ref()));
        if let Some(announced_row) = announced_row.or_else(present) {
            announcer.appeared(context, announced_row, Reason::Spawned);
        }
        self.lingering.extend(gone.map(|gone| (id, gone)));
    }

    pub fn release_one(
        &mut self,
        announcer: &mut Announcer,
        tables: &[Table],
        context: &Context,
        id: IdentityId,
    ) {
        self.arrive(announcer, tables, context, id);
        if let Some(gone) = self.lingering.remove(&id) {
            let announced_row = (id, &gone.meta, gone.row.as_ref());
            announcer.disposed(context, announced_row, Reason::Disposed, None);
        }
    }
}
