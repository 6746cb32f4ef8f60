//! A collider's shape, material and filters.

use prediction::{IdentityId, Pose, Predicted};

use super::super::dim::{self, Isometry};
use super::super::shape::{self, Geometry};
use crate::filter::ColliderInfo;
use crate::flags::ContactEvents;
use crate::validate::is_not_negative;

#[derive(Predicted, Clone, Debug)]
pub(crate) struct ColliderSettings {
    pub geometry: Geometry,
    pub(super) offset: Pose,
    pub tag: u32,
    pub layers: u32,
    /// Inverted, so that the usual value is the cheapest to send.
    pub ignored_layers: u32,
    pub friction: f32,
    pub restitution: f32,
    pub sensor: bool,
    pub disabled: bool,
    pub events: ContactEvents,
    /// Nothing that is sent may be kept in a derived collider, or computed from it.
    pub derived: bool,
}

impl ColliderSettings {
    pub fn offset(&self) -> Isometry {
        dim::to_isometry(self.offset)
    }

    pub fn info(&self, identity: IdentityId) -> ColliderInfo {
        ColliderInfo {
            identity,
            tag: self.tag,
            layers: self.layers,
            sensor: self.sensor,
        }
    }

    /// Whether it belongs in the world.
    pub fn is_present(&self) -> bool {
        !self.disabled
            && shape::is_valid_pose(self.offset)
            && is_not_negative(self.friction)
            && is_not_negative(self.restitution)
    }
}
