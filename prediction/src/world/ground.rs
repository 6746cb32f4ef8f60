//! What a character or a resting projectile rides on.

// Reached only through the hidden module.
#![allow(missing_docs)]

use glam::Quat;
use prediction_derive::Predicted;

use super::builtin::Pose;
use crate::ids::IdentityId;

#[derive(Predicted, Clone, Copy, PartialEq)]
pub struct Ground {
    pub id: IdentityId,
    /// Whether the rider turns with it only about y.
    pub upright: bool,
}

impl Ground {
    /// Where a rider comes to be if this ground goes from one pose to another.
    pub(crate) fn carry(self, rider: Pose, [from, to]: [Pose; 2]) -> Pose {
        if from == to {
            return rider;
        }
        let turn = to.rotation * from.rotation.inverse();
        let position = to.position + turn * (rider.position - from.position);
        let turn = if self.upright { yaw(turn) } else { turn };
        Pose::new(position, turn * rider.rotation)
    }
}

fn yaw(turn: Quat) -> Quat {
    let yaw = Quat::from_xyzw(0.0, turn.y, 0.0, turn.w);
    match yaw.length_squared().is_normal() {
        true => yaw.normalize(),
        false => Quat::IDENTITY,
    }
}
