//! The identities that the visibility rules judge in one tick.
//!
//! They are the rows of the tables and, numbered on from each table's end, the identities that were
//! despawned in this tick and that one of its events depends on.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::ids::{IdentityId, Kind};
use crate::world::{Meta, RowRef, Table, World, world_pose};

/// A kind, and an index among its candidates.
pub(super) type RowIndex = (usize, usize);

struct DespawnedRow {
    id: IdentityId,
    meta: Meta,
    position: Vec3,
}

/// For each kind, the despawned ones, sorted by id.
#[derive(Default)]
pub(super) struct Candidates(Vec<Vec<DespawnedRow>>);

impl Candidates {
    pub fn gather(&mut self, world: &World) {
        let (tables, output) = (&world.tables[..], &world.output);
        let mut found = BTreeMap::new();
        for event in &output.events {
            let mut next = event.emitter;
            while let Some(id) = next.filter(|id| !found.contains_key(id))
                && RowRef::find(tables, id).is_none()
                && let Some((&meta, row)) = output.despawns.identity_with_meta(id)
            {
                let transform = row.transform().copied().unwrap_or_default();
                let carrier = meta.parent.filter(|_| transform.is_relative());
                let origin = carrier.and_then(|it| world_pose(tables, it));
                let position = (origin.unwrap_or_default() * transform.pose()).position;
                found.insert(id, DespawnedRow { id, meta, position });
                next = meta.parent;
            }
        }
        self.0.resize_with(tables.len(), Vec::new);
        self.0.iter_mut().for_each(Vec::clear);
        for (id, row) in found {
            self.0[id.kind().index()].push(row);
        }
    }

    pub fn count(&self, tables: &[Table], kind: Kind) -> usize {
        tables[kind.index()].roster.len() + self.0[kind.index()].len()
    }

    pub fn despawned(&self) -> impl Iterator<Item = IdentityId> {
        self.0.iter().flatten().map(|it| it.id)
    }

    pub fn find(&self, tables: &[Table], id: IdentityId) -> Option<RowIndex> {
        let kind = id.kind().index();
        let roster = &tables.get(kind)?.roster;
        let despawned =
            || Some(roster.len() + self.0[kind].binary_search_by_key(&id, |it| it.id).ok()?);
        Some((kind, roster.find(id).or_else(despawned)?))
    }

    pub fn meta<'a>(&'a self, tables: &'a [Table], (kind, index): RowIndex) -> &'a Meta {
        let metas = tables[kind].roster.metas();
        metas
            .get(index)
            .unwrap_or_else(|| &self.0[kind][index - metas.len()].meta)
    }

    #[inline]
    pub fn each(
        &self,
        tables: &[Table],
        kind: Kind,
        mut visit: impl FnMut(usize, IdentityId, &Meta),
    ) {
        let roster = &tables[kind.index()].roster;
        let live = roster.ids().iter().copied().zip(roster.metas());
        let despawned = self.0[kind.index()].iter().map(|it| (it.id, &it.meta));
        let all = live.chain(despawned).enumerate();
        all.for_each(|(index, (id, meta))| visit(index, id, meta));
    }

    /// The kind must have a transform.
    #[inline]
    pub fn positions(&self, tables: &[Table], kind: Kind) -> impl Iterator<Item = Vec3> {
        let table = &tables[kind.index()];
        let live = (0..table.roster.len())
            .map(move |index| RowRef { table, index }.world_pose(tables).position);
        live.chain(self.0[kind.index()].iter().map(|it| it.position))
    }
}
