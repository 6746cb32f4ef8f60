//! One identity in a snapshot, and its pose through its parents.

use std::convert::Infallible;

use super::builtin::{Pose, PredictedTransform};
use super::engine::ModulesRef;
use super::ground::Ground;
use super::hooks::PredictedIdentity;
use super::roster::Meta;
use super::row::{AnyRow, Row};
use super::rows::{Overlap, slice};
use super::rules::Rules;
use super::table::Table;
use crate::error::AccessError;
use crate::ids::IdentityId;

/// Where an identity is in a snapshot.
#[derive(Clone, Copy)]
pub(crate) struct RowRef<'a> {
    pub table: &'a Table,
    pub index: usize,
}

impl<'a> RowRef<'a> {
    #[inline]
    pub fn find(tables: &'a [Table], id: IdentityId) -> Option<Self> {
        let table = tables.get(id.kind().index())?;
        let index = table.roster.find(id)?;
        Some(Self { table, index })
    }

    /// The same identity in a table of another tick.
    #[inline]
    pub fn counterpart(self, table: &Table) -> Option<RowRef<'_>> {
        let shared = self.table.shares_roster(table);
        let index = if shared {
            self.index
        } else {
            table.roster.find(self.id())?
        };
        Some(RowRef { table, index })
    }

    /// Each row of a table, with its `counterpart` in another.
    pub fn pairs(table: &'a Table, other: &'a Table) -> impl Iterator<Item = (Self, Option<Self>)> {
        let mut next = 0;
        (0..table.roster.len()).map(move |index| {
            let (row, roster) = (Self { table, index }, &other.roster);
            // Neighbours mostly stay neighbours, which saves the search.
            let beside = match roster.is_compact() && roster.ids().get(next) == Some(&row.id()) {
                true => Some(Self {
                    table: other,
                    index: next,
                }),
                false => row.counterpart(other),
            };
            next = beside.map_or(next, |it| it.index + 1);
            (row, beside)
        })
    }

    /// The rows of a table that another lacks.
    pub fn missing(table: &'a Table, other: &'a Table) -> impl Iterator<Item = Self> {
        Self::pairs(table, other).filter_map(|(row, beside)| beside.is_none().then_some(row))
    }

    /// The pose of its transform, which it must have, in the snapshot that it is from.
    #[inline]
    pub fn world_pose(self, tables: &[Table]) -> Pose {
        match self.row().transform() {
            Some(transform) if !transform.is_relative() => transform.pose(),
            _ => world_pose(tables, self.id()).unwrap_or_default(),
        }
    }

    /// Itself, and then each parent that its transform hangs from.
    pub fn carriers(self, tables: &'a [Table]) -> impl Iterator<Item = Self> {
        self.carriers_by(tables, |it| it.row().transform())
    }

    /// The same, given a way to reach transforms: inside a hook, one table's rows are taken out.
    fn carriers_by(
        self,
        tables: &'a [Table],
        transform: impl Fn(Self) -> Option<&'a PredictedTransform>,
    ) -> impl Iterator<Item = Self> {
        let chain = std::iter::successors(Some(self), move |it| {
            let parent = it.meta().parent?;
            transform(*it).filter(|it| it.is_relative())?;
            RowRef::find(tables, parent).filter(|parent| transform(*parent).is_some())
        });
        chain.take(MAX_POSE_DEPTH)
    }

    /// The parent that its transform is relative to.
    #[inline]
    pub fn carrier(self) -> Option<IdentityId> {
        self.meta().parent.filter(|_| self.row().is_relative())
    }

    /// What it rides on, unless its transform is relative.
    #[inline]
    pub fn ground(self, rules: &Rules) -> Option<Ground> {
        let find = rules.identity(self.id().kind()).ground?;
        find(ModulesRef(self.row())).filter(|_| !self.row().is_relative())
    }

    /// Its own resets of interpolation and its carriers'. It changes when any of them jumps.
    pub fn resets(self, tables: &'a [Table]) -> u8 {
        self.resets_by(tables, |it| it.row().transform())
    }

    pub(super) fn resets_by(
        self,
        tables: &'a [Table],
        transform: impl Fn(Self) -> Option<&'a PredictedTransform>,
    ) -> u8 {
        let resets = self
            .carriers_by(tables, transform)
            .map(|it| it.meta().resets);
        resets.fold(0, u8::wrapping_add)
    }

    pub fn agrees(self, sent: RowRef<'_>) -> bool {
        let (own, other, len) = (self.index, sent.index, 1);
        let rows = self.table.rows();
        rows.disagreement(sent.table.rows(), Overlap { own, other, len })
            .is_none()
    }

    #[inline]
    pub fn id(self) -> IdentityId {
        self.table.roster.ids()[self.index]
    }

    #[inline]
    pub fn meta(self) -> &'a Meta {
        &self.table.roster.metas()[self.index]
    }

    #[inline]
    pub fn row(self) -> &'a dyn AnyRow {
        self.table.rows().row(self.index)
    }

    #[inline]
    pub fn typed<T: PredictedIdentity>(self) -> &'a Row<T> {
        &slice(self.table.rows())[self.index]
    }

    pub fn state<T: PredictedIdentity>(self) -> Result<&'a T, AccessError> {
        let state = self.row().state().downcast_ref();
        state.ok_or(AccessError::WrongType)
    }
}

/// How many relative transforms may hang from each other.
pub(crate) const MAX_POSE_DEPTH: usize = 64;

/// The world pose of an identity, given a way to find each one's transform and parent.
pub(crate) fn pose_through_parents<'a, E>(
    id: IdentityId,
    mut find: impl FnMut(IdentityId) -> Result<Option<(&'a PredictedTransform, &'a Meta)>, E>,
) -> Result<Option<Pose>, E> {
    let (mut pose, mut next) = (None, Some(id));
    for _ in 0..MAX_POSE_DEPTH {
        let Some((transform, meta)) = next.map(&mut find).transpose()?.flatten() else {
            break;
        };
        pose = Some(pose.map_or(transform.pose(), |relative| transform.pose() * relative));
        next = meta.parent.filter(|_| transform.is_relative());
    }
    Ok(pose)
}

pub(crate) fn world_pose(tables: &[Table], id: IdentityId) -> Option<Pose> {
    let find =
        |id| RowRef::find(tables, id).and_then(|it| Some((it.row().transform()?, it.meta())));
    let Ok(pose) = pose_through_parents(id, |id| Ok::<_, Infallible>(find(id)));
    pose
}
