//! The rule that shows players what is near them.

use bitvec::vec::BitVec;
use glam::Vec3;
use wide::f32x4;

use super::visibility_candidates::Candidates;
use crate::ids::{IdentityId, Kind};
use crate::protocol::VisibleTable;
use crate::world::{RowRef, Rules, Table, Viewpoint, VisibleRange, world_pose};

/// Masks are of `u32`, since bitvec has no `u64` on 32-bit targets.
const GROUPS_PER_WORD: usize = 8;

/// For each kind with a range, this tick's positions: the x, y and z of four rows at a time.
#[derive(Default)]
pub(super) struct Positions(Vec<Vec<[f32x4; 3]>>);

impl Positions {
    pub fn gather(&mut self, rules: &Rules, tables: &[Table], candidates: &Candidates) {
        self.0.resize(tables.len(), Vec::new());
        let kinds = rules.kinds().zip(&mut self.0);
        for (kind, groups) in kinds.filter(|it| rules.identity(it.0).visible_range.is_some()) {
            groups.clear();
            let count = candidates.count(tables, kind).div_ceil(32) * GROUPS_PER_WORD;
            groups.resize(count, [f32x4::splat(f32::NAN); 3]);
            let positions = candidates.positions(tables, kind).enumerate();
            positions.for_each(|(index, position)| {
                for (lanes, value) in groups[index / 4].iter_mut().zip(position.to_array()) {
                    lanes.as_mut_array()[index % 4] = value;
                }
            });
        }
    }

    /// Clears the rows that are out of range. One that was seen before stays in range for longer.
    pub fn keep_near(
        &self,
        table: &Table,
        kind: Kind,
        range: VisibleRange,
        viewpoints: &[Vec3],
        previous: Option<VisibleTable<'_>>,
        mask: &mut BitVec<u32>,
    ) {
        let [show, hide] = [range.show, range.hide].map(|metres| f32x4::splat(metres * metres));
        let mut place = 0;
        let mut was_seen = |index: usize| {
            index < table.roster.len()
                && previous
                    .is_some_and(|it| it.advance(&mut place, RowRef { table, index }).is_some())
        };
        let (words, _) = self.0[kind.index()].as_chunks::<GROUPS_PER_WORD>();
        let words = words.iter().zip(mask.as_raw_mut_slice());
        for (start, (groups, word)) in (0..).step_by(32).zip(words) {
            let (mut near, mut within) = (0u32, 0u32);
            for viewpoint in viewpoints {
                for (group, [x, y, z]) in groups.iter().enumerate() {
                    let shift = 4 * group;
                    let (x, y, z) = (*x - viewpoint.x, *y - viewpoint.y, *z - viewpoint.z);
                    let squared = x * x + y * y + z * z;
                    near |= squared.simd_le(show).to_bitmask() << shift;
                    within |= squared.simd_le(hide).to_bitmask() << shift;
                }
            }
            let mut between = within & !near;
            while between != 0 {
                let bit = between.trailing_zeros();
                near |= u32::from(was_seen(start + bit as usize)) << bit;
                between &= between - 1;
            }
            *word &= near;
        }
    }
}

/// A player looks from the first of these that has a position: what was chosen for them, what they
/// control, and all that they own.
pub(super) fn find_viewpoints(
    rules: &Rules,
    tables: &[Table],
    chosen: Viewpoint,
    owned: impl Iterator<Item = IdentityId> + Clone,
    viewpoints: &mut Vec<Vec3>,
) {
    let position = |id| world_pose(tables, id).map(|pose| pose.position);
    let controlled = owned
        .clone()
        .filter(|id| rules.identity(id.kind()).has_input);
    viewpoints.clear();
    viewpoints.extend(match chosen {
        Viewpoint::Owned => None,
        Viewpoint::Identity(id) => position(id),
        Viewpoint::Position(place) => Some(place),
    });
    if viewpoints.is_empty() {
        viewpoints.extend(controlled.filter_map(position));
    }
    if viewpoints.is_empty() {
        viewpoints.extend(owned.filter_map(position));
    }
}
