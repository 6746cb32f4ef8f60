//! Going through all identities of a type.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use super::hooks::PredictedIdentity;
use super::row::AnyRow;
use super::rows::slice_mut;
use super::sim_world::{SimWorld, state_of};
use crate::ids::{IdentityId, PlayerId};

/// An identity that a loop has reached. It derefs to the state.
pub struct IdentityRef<'a, T> {
    id: IdentityId,
    owner: Option<PlayerId>,
    state: &'a T,
}

/// An identity that a loop has reached, to change. It derefs to the state.
pub struct IdentityMut<'a, T> {
    id: IdentityId,
    owner: Option<PlayerId>,
    state: &'a mut T,
}

macro_rules! handle {
    ($($name:ident)*) => {$(
        impl<T> $name<'_, T> {
            /// The identity's id.
            #[must_use]
            pub fn id(&self) -> IdentityId {
                self.id
            }

            /// The identity's owner.
            #[must_use]
            pub fn owner(&self) -> Option<PlayerId> {
                self.owner
            }
        }

        impl<T> Deref for $name<'_, T> {
            type Target = T;

            fn deref(&self) -> &T {
                self.state
            }
        }
    )*};
}
handle!(IdentityRef IdentityMut);

impl<T> DerefMut for IdentityMut<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.state
    }
}

impl SimWorld<'_> {
    /// All but the running one.
    pub(super) fn each<T: PredictedIdentity>(&self) -> impl Iterator<Item = IdentityRef<'_, T>> {
        let kind = self.context.kind_of::<T>();
        kind.into_iter().flat_map(move |kind| {
            self.trace(|causes, actor| causes.link_kind(kind, actor));
            let roster = &self.tables[kind.index()].roster;
            roster.entries().filter_map(move |(index, id, meta)| {
                let state = state_of(self.row_at(kind, index)?.state());
                self.context.note_read(id, meta);
                let owner = meta.owner;
                Some(IdentityRef { id, owner, state })
            })
        })
    }

    pub(super) fn each_mut<T: PredictedIdentity>(
        &mut self,
    ) -> impl Iterator<Item = IdentityMut<'_, T>> {
        let (context, pending, actor) = (self.context, self.pending, self.actor());
        let parts = context.kind_of::<T>().map(|kind| {
            self.trace(|causes, actor| causes.link_kind(kind, actor));
            let table = &mut self.tables[kind.index()];
            let running = self.running.as_mut().filter(|it| it.kind == kind);
            let skipped = running.as_ref().map(|running| running.index);
            let (roster, whole) = table.split_unless_running();
            let whole = whole.map(slice_mut::<T>);
            let whole = whole.into_iter().flatten();
            let around = running.into_iter().flat_map(|it| it.others.each_mut());
            let rows = whole.map(|row| row as &mut dyn AnyRow).chain(around);

            let others = move |index: &usize| Some(*index) != skipped;
            let mut take = take_by_index((0..).filter(others).zip(rows));
            let listed = roster.entries().filter(move |it| others(&it.0));
            listed.filter_map(move |(index, id, meta)| Some((id, meta, take(index)?)))
        });
        parts.into_iter().flatten().filter_map(move |item| {
            let (id, meta, row) = item;
            context.note_write(id, meta, row, pending);
            if let Some((mut causes, actor)) = context.causes().zip(actor) {
                causes.link(actor, id);
            }
            let (owner, state) = (meta.owner, row.state_mut().downcast_mut()?);
            Some(IdentityMut { id, owner, state })
        })
    }
}

/// Hands out rows in any order. Those that it has to pass over wait their turn.
fn take_by_index<R>(mut rows: impl Iterator<Item = (usize, R)>) -> impl FnMut(usize) -> Option<R> {
    let (mut passed, mut reached) = (BTreeMap::new(), 0);
    move |wanted| {
        if wanted < reached {
            return passed.remove(&wanted);
        }
        reached = wanted + 1;
        loop {
            match rows.next()? {
                (index, row) if index == wanted => return Some(row),
                (index, row) => passed.insert(index, row),
            };
        }
    }
}
