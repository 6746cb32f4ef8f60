//! The two sides.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::{PlayerGroup, Random};

/// In both teams together.
pub const SEATS: u16 = 10;

/// The layer of all that blocks soldiers and shots.
pub const WALLS: u32 = 1;
/// The layer of the capsules. They pass through each other, so that nobody is blocked by a player
/// whom they see in the past.
pub const CAPSULES: u32 = 1 << 1;

/// A side.
#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub enum Team {
    /// Starts in the south.
    Blue,
    /// Starts in the north.
    Red,
}

impl Team {
    /// In the order of their scores.
    pub const BOTH: [Self; 2] = [Self::Blue, Self::Red];

    /// The other side.
    pub fn enemy(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    /// The layer of its hitboxes.
    pub fn layer(self) -> u32 {
        1 << (2 + self as u32)
    }

    pub(super) fn group(self) -> PlayerGroup {
        PlayerGroup::new(self as u32)
    }

    pub(super) fn spawn_point(self, mut random: Random) -> Vec3 {
        let side = if self == Self::Blue { 1.0 } else { -1.0 };
        Vec3::new(
            random.range(-12.0..12.0),
            0.95,
            side * random.range(25.0..28.0),
        )
    }
}
