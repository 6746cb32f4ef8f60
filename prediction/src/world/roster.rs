//! Who exists, and the facts about each that rarely change.

use std::ops::Range;

use prediction_derive::Predicted;

use super::policy::{Mode, PredictionPolicy};
use super::roster_edits::{Compaction, RosterEdits};
use crate::codec::{EVERYTHING, IdRange};
use crate::ids::{IdentityId, PlayerId};

#[derive(Predicted, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Meta {
    pub owner: Option<PlayerId>,
    pub parent: Option<IdentityId>,
    /// The policy set on the identity itself.
    pub own_policy: Option<PredictionPolicy>,
    /// The policy in force. It is sent, since a client may not see the ancestor that it comes from.
    pub policy: PredictionPolicy,
    /// Who counts as the owner under that policy.
    pub policy_owner: Option<PlayerId>,
    /// Counts calls of `reset_interpolation`. Nothing is blended across a change.
    pub resets: u8,
    /// Whose drawn pose it is first drawn from.
    pub drawn_from: Option<IdentityId>,
}

impl Meta {
    /// `client` is `None` on the server. `has_transform` says whether the type has a transform.
    pub fn mode(&self, client: Option<PlayerId>, has_transform: bool) -> Mode {
        use PredictionPolicy as Policy;
        let owned = self.policy_owner == client;
        match self.policy {
            _ if client.is_none() => Mode::Predicted,
            Policy::FullPrediction => Mode::Predicted,
            Policy::PredictedIfOwned | Policy::PredictedIfOwnedWithSoftFallback if owned => {
                Mode::Predicted
            }
            Policy::SoftCorrection | Policy::PredictedIfOwnedWithSoftFallback if has_transform => {
                Mode::Soft
            }
            _ => Mode::Relayed,
        }
    }
}

/// The identities of one type, sorted by id. Snapshots share it until it changes.
///
/// After [`add`](Self::add) or [`remove`](Self::remove), and until it is compacted, `ids`, `metas`
/// and `len` include tombstones and rows that are out of order. Hooks and callbacks see a roster in
/// that state, and so does a server's manager between updates. Snapshots and engines never do.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Roster {
    ids: Vec<IdentityId>,
    metas: Vec<Meta>,
    counts: Counts,
    edits: Option<Box<RosterEdits>>,
}

/// Lets loops skip checks that no row needs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Counts {
    with_policy: isize,
    with_parent: isize,
    with_owner: isize,
}

impl Counts {
    fn add(&mut self, meta: &Meta, sign: isize) {
        self.with_policy += sign * isize::from(meta.policy != PredictionPolicy::FullPrediction);
        self.with_parent += sign * isize::from(meta.parent.is_some());
        self.with_owner += sign * isize::from(meta.owner.is_some());
    }
}

impl Roster {
    #[inline]
    pub fn ids(&self) -> &[IdentityId] {
        &self.ids
    }

    #[inline]
    pub fn metas(&self) -> &[Meta] {
        &self.metas
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// How many identities exist.
    pub fn count(&self) -> usize {
        self.edits.as_ref().map_or(self.len(), |it| it.count())
    }

    #[inline]
    pub fn is_compact(&self) -> bool {
        self.edits.is_none()
    }

    #[inline]
    pub fn find(&self, id: IdentityId) -> Option<usize> {
        match &self.edits {
            None => self.ids.binary_search(&id).ok(),
            Some(edits) => edits.find(&self.ids, id),
        }
    }

    /// The index of the first of the sorted rows that is at or after `id`.
    #[inline]
    pub fn seek(&self, id: IdentityId) -> usize {
        match &self.edits {
            None => self.ids.partition_point(|held| *held < id),
            Some(edits) => edits.seek(&self.ids, id),
        }
    }

    /// Gives the first identities of `ids` whose rows are adjacent, and moves `ids` past them.
    pub fn next_run(&self, ids: &mut IdRange) -> Option<Range<usize>> {
        if ids.is_empty() {
            return None;
        }
        let Some(edits) = &self.edits else {
            let run = self.span(ids);
            ids.start = ids.end;
            return Some(run).filter(|run| !run.is_empty());
        };
        let run = edits.first_run(&self.ids, ids.clone())?;
        ids.start = self.ids[run.end - 1].next();
        Some(run)
    }

    /// The identities in order of id, each with its index.
    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = (usize, IdentityId, &Meta)> {
        let mut rest = EVERYTHING;
        let runs = std::iter::from_fn(move || self.next_run(&mut rest));
        runs.flat_map(|run| {
            let listed = self.ids[run.clone()].iter().zip(&self.metas[run.clone()]);
            run.zip(listed)
                .map(|(index, (id, meta))| (index, *id, meta))
        })
    }

    pub fn sorted_ids(&self) -> Vec<IdentityId> {
        match self.edits {
            None => self.ids.clone(),
            Some(_) => self.entries().map(|(_, id, _)| id).collect(),
        }
    }

    pub fn span(&self, ids: &Range<IdentityId>) -> Range<usize> {
        self.seek(ids.start)..self.seek(ids.end)
    }

    /// Whether every peer predicts every row.
    #[inline]
    pub fn all_predicted(&self) -> bool {
        self.counts.with_policy == 0
    }

    /// Whether any row has a parent.
    pub fn has_children(&self) -> bool {
        self.counts.with_parent != 0
    }

    /// Each child after its parent.
    pub fn links(&self) -> impl Iterator<Item = (IdentityId, IdentityId)> {
        let rows = self.unless_none(self.counts.with_parent);
        rows.filter_map(|(id, meta)| Some((meta.parent?, *id)))
    }

    /// Each owned identity after its owner.
    pub fn owners(&self) -> impl Iterator<Item = (PlayerId, IdentityId)> {
        let rows = self.unless_none(self.counts.with_owner);
        rows.filter_map(|(id, meta)| Some((meta.owner?, *id)))
    }

    pub fn owned_by(&self, player: PlayerId) -> impl Iterator<Item = IdentityId> {
        let rows = self.unless_none(self.counts.with_owner);
        rows.filter_map(move |(id, meta)| (meta.owner == Some(player)).then_some(*id))
    }

    fn unless_none(&self, candidates: isize) -> impl Iterator<Item = (&IdentityId, &Meta)> {
        let metas = if candidates == 0 { &[] } else { self.metas() };
        self.ids.iter().zip(metas)
    }

    pub fn set_meta(&mut self, index: usize, meta: Meta) {
        self.counts.add(&self.metas[index], -1);
        self.counts.add(&meta, 1);
        self.metas[index] = meta;
    }

    /// Adds a row at the end, for an identity that it does not have.
    pub fn add(&mut self, id: IdentityId, meta: Meta) {
        let (index, in_order) = (self.len(), self.ids.last().is_none_or(|last| *last < id));
        if !in_order || self.edits.is_some() {
            self.edits().add(id, index, in_order);
        }
        self.ids.push(id);
        self.metas.push(meta);
        self.counts.add(&meta, 1);
    }

    /// Leaves a tombstone. It has no owner and no parent, so searches for those pass over it.
    pub fn remove(&mut self, index: usize) {
        let id = self.ids[index];
        self.set_meta(index, Meta::default());
        self.edits().remove(id, index);
    }

    fn edits(&mut self) -> &mut RosterEdits {
        let new = || Box::new(RosterEdits::new(self.ids.len()));
        self.edits.get_or_insert_with(new)
    }

    /// Gives the moves that it has made, for the table's rows to make too.
    pub(super) fn compact(&mut self) -> Option<Compaction> {
        let compaction = self.edits.take()?.into_compaction(&self.ids);
        compaction.apply(&mut self.ids);
        compaction.apply(&mut self.metas);
        Some(compaction)
    }
}
