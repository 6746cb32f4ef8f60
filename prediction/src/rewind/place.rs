//! Where a target is in the world, and whether it went there without a jump.

use crate::codec::{Data, Options};
use crate::world::{Entry, Table};
use crate::{IdentityId, Pose, Predicted};

#[derive(Predicted, Clone, Copy)]
pub(super) struct Place {
    pub pose: Pose,
    /// The parent that its transform is relative to.
    carrier: Option<IdentityId>,
    /// Its own and those of all that carry it.
    resets: u8,
}

impl Place {
    pub fn of(tables: &[Table], entry: Entry<'_>) -> Self {
        Self {
            pose: entry.world_pose(tables),
            carrier: entry.carrier(),
            resets: entry.resets(tables),
        }
    }

    /// Whether the view blends between the two.
    pub fn joins(&self, other: &Self) -> bool {
        (self.carrier, self.resets) == (other.carrier, other.resets)
    }

    /// `t` of the way to the next place, unless that is a jump.
    pub fn toward(mut self, next: &Self, t: f32) -> Self {
        if self.joins(next) {
            self.pose = self.pose.blend(&next.pose, t, &Options::NONE);
        }
        self
    }
}
