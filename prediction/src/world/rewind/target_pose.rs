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
    carrier: Option<IdentityId>,
    /// Its own and those of all that carry it.
    resets: u8,
    pub footing: Option<Footing>,
}

impl TargetPose {
    pub fn of(rules: &Rules, tables: &[Table], row_ref: RowRef<'_>, root: RowRef<'_>) -> Self {
        Self {
            footing: Footing::of(rules, tables, root),
            pose: row_ref.world_pose(tables),
            carrier: row_ref.carrier(),
            resets: row_ref.resets(tables),
        }
    }

    /// Whether the view blends between the two.
    pub fn is_continuous_with(&self, other: &Self) -> bool {
        (self.carrier, self.resets) == (other.carrier, other.resets)
    }

    /// `t` of the way to the next pose, unless that is a jump.
    pub fn toward(mut self, next: &Self, t: f32) -> Self {
        if self.is_continuous_with(next) {
            self.pose = self.pose.blend(&next.pose, t, &Options::NONE);
            self.footing = self.footing.and_then(|it| it.toward(next.footing, t));
        }
        self
    }
}
