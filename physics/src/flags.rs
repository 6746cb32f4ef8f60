//! The enums and bit flags that both dimensions share.

use std::ops::BitOr;

use prediction::Predicted;

/// How a force or torque turns into a change of velocity.
#[derive(Predicted, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ForceMode {
    /// Acts for one tick, against mass or inertia.
    #[default]
    Force,
    /// Acts for one tick, whatever the mass or inertia.
    Acceleration,
    /// Acts at once, against mass or inertia.
    Impulse,
    /// Is added to the velocity as it is.
    VelocityChange,
}

impl ForceMode {
    pub(crate) fn lasts_a_tick(self) -> bool {
        matches!(self, Self::Force | Self::Acceleration)
    }

    pub(crate) fn uses_mass(self) -> bool {
        matches!(self, Self::Force | Self::Impulse)
    }
}

macro_rules! flags {
    ($(#[$doc:meta])* $name:ident { $($(#[$flag_doc:meta])* $flag:ident = $bits:expr;)* }) => {
        $(#[$doc])*
        #[derive(Predicted, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name {
            bits: u8,
        }

        impl $name {
            $($(#[$flag_doc])* pub const $flag: Self = Self { bits: $bits };)*

            /// Whether it has every flag of `other`.
            #[must_use]
            pub const fn contains(self, other: Self) -> bool {
                self.bits & other.bits == other.bits
            }

            /// The flags of both, like `|`.
            #[must_use]
            pub const fn union(self, other: Self) -> Self {
                Self { bits: self.bits | other.bits }
            }
        }

        impl BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                self.union(other)
            }
        }
    };
}

flags! {
    /// The world axes along or about which a body can't move. Combine them with `|`.
    ///
    /// In 2D, only `TRANSLATION_X`, `TRANSLATION_Y` and `ROTATION_Z` have an effect.
    #[doc(alias = "RigidbodyConstraints")]
    AxisLocks {
        /// Free to move.
        NONE = 0;
        /// No movement along x.
        TRANSLATION_X = 1;
        /// No movement along y.
        TRANSLATION_Y = 1 << 1;
        /// No movement along z.
        TRANSLATION_Z = 1 << 2;
        /// No movement along any axis.
        TRANSLATION = 0b111;
        /// No turning about x.
        ROTATION_X = 1 << 3;
        /// No turning about y.
        ROTATION_Y = 1 << 4;
        /// No turning about z.
        ROTATION_Z = 1 << 5;
        /// No turning.
        ROTATION = 0b111 << 3;
    }
}

flags! {
    /// The signals that a collider sends to its own identity. Combine them with `|`.
    #[doc(alias = "PhysicsEventMask")]
    ContactEvents {
        /// No signals.
        NONE = 0;
        /// `CollisionEnter`.
        COLLISION_ENTER = 1;
        /// `CollisionStay`.
        COLLISION_STAY = 1 << 1;
        /// `CollisionExit`.
        COLLISION_EXIT = 1 << 2;
        /// The three collision signals.
        COLLISIONS = 0b111;
        /// `TriggerEnter`.
        TRIGGER_ENTER = 1 << 3;
        /// `TriggerStay`.
        TRIGGER_STAY = 1 << 4;
        /// `TriggerExit`.
        TRIGGER_EXIT = 1 << 5;
        /// The three trigger signals.
        TRIGGERS = 0b111 << 3;
        /// Every signal.
        ALL = 0b11_1111;
    }
}

impl ContactEvents {
    pub(crate) fn intersection(self, other: Self) -> Self {
        let bits = self.bits & other.bits;
        Self { bits }
    }

    pub(crate) fn intersects(self, other: Self) -> bool {
        self.intersection(other) != Self::NONE
    }
}
