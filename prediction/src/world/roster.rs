//! Who exists, and the facts about each that rarely change.

use std::ops::Range;

use prediction_derive::Predicted;

use super::policy::{Mode, PredictionPolicy};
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
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Roster {
    ids: Vec<IdentityId>,
    metas: Vec<Meta>,
    counts: Counts,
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

    #[inline]
    pub fn find(&self, id: IdentityId) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    /// The index of the first identity at or after `id`.
    #[inline]
    pub fn seek(&self, id: IdentityId) -> usize {
        self.ids.partition_point(|held| *held < id)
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

    /// Puts other rows in place of `rows`. The ids must keep the roster sorted.
    pub fn replace(&mut self, rows: Range<usize>, ids: &[IdentityId], metas: &[Meta]) {
        self.ids.splice(rows.clone(), ids.iter().copied());
        for meta in self.metas.splice(rows, metas.iter().copied()) {
            self.counts.add(&meta, -1);
        }
        metas.iter().for_each(|meta| self.counts.add(meta, 1));
    }
}
