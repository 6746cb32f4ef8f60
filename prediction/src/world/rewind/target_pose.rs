//! Where a target is in the world, and whether it went there without a jump.

use prediction_derive::Predicted;

use super::platforms::Footing;
use crate::codec::{Data, Options};
use crate::ids::IdentityId;
use crate::world::builtin::Pose;
use crate::world::{RowRef, Rules, Table};

#[derive(Predicted, Clone, Copy)]
pub(super) struct TargetPose {
    pub pose: Pose,
    /// The parent that its transform is relative to.
    pub carrier: Option<IdentityId>,
    /// Its pose within that parent, if it [is a passenger](is_passenger).
    pub seat: Option<Pose>,
    /// Its own and those of all that carry it.
    resets: u8,
    pub footing: Option<Footing>,
}

/// Whether some viewer may see it and its carriers on different timelines.
#[inline]
pub(super) fn is_passenger(tables: &[Table], row_ref: RowRef<'_>) -> bool {
    let policy = |it: RowRef<'_>| (it.meta().policy, it.meta().policy_owner);
    row_ref.meta().parent.is_some()
        && (row_ref.carriers(tables)).any(|it| policy(it) != policy(row_ref))
}

/// The last of its carriers, or itself.
pub(super) fn root_parent<'a>(tables: &'a [Table], row_ref: RowRef<'a>) -> RowRef<'a> {
    row_ref.carriers(tables).last().unwrap_or(row_ref)
}

impl TargetPose {
    pub fn of(rules: &Rules, tables: &[Table], row_ref: RowRef<'_>) -> Self {
        let transform = || row_ref.row().transform().map(|it| it.pose());
        Self {
            footing: Footing::of(rules, tables, root_parent(tables, row_ref)),
            pose: row_ref.world_pose(tables),
            carrier: row_ref.carrier(),
            seat: is_passenger(tables, row_ref).then(transform).flatten(),
            resets: row_ref.resets(tables),
        }
    }

    /// Whether the view blends between the two.
    pub fn is_continuous_with(&self, other: &Self) -> bool {
        (self.carrier, self.resets) == (other.carrier, other.resets)
    }

    pub fn seat_toward(&self, next: &Self, t: f32) -> Option<Pose> {
        let (from, to) = (self.seat.or(next.seat)?, next.seat.or(self.seat)?);
        Some(from.blend(&to, t, &Options::NONE))
    }

    /// `t` of the way to a next pose that it is continuous with.
    pub fn toward(mut self, next: &Self, t: f32) -> Self {
        self.pose = self.pose.blend(&next.pose, t, &Options::NONE);
        self.seat = self.seat_toward(next, t);
        self.footing = self.footing.and_then(|it| it.toward(next.footing, t));
        self
    }
}
