//! What a collider tells its identity after a step.

use prediction::{IdentityId, Signal};
use smallvec::SmallVec;

use super::dim::Vector;

/// How two colliders touch, seen from one of them.
#[derive(Default)]
pub(crate) struct ContactDetails {
    pub normal: Vector,
    pub impulse: Vector,
    pub relative_velocity: Vector,
    pub points: SmallVec<[Vector; 4]>,
}

#[derive(Clone, Copy)]
pub(crate) struct ColliderPair {
    pub other: IdentityId,
    pub other_tag: u32,
    pub tag: u32,
}

macro_rules! signal {
    ($(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        $(#[$doc])*
        #[derive(Debug)]
        #[non_exhaustive]
        pub struct $name {
            /// The other identity. It may be gone, even on an enter: its own handler may have run first.
            pub other: IdentityId,
            /// The tag of the other identity's collider.
            pub other_tag: u32,
            /// The tag of this identity's collider.
            pub tag: u32,
            $($fields)*
        }

        impl Signal for $name {}
    };
}

macro_rules! plain_signals {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        signal! { $(#[$doc])* $name {} }

        impl $name {
            pub(crate) fn new(ColliderPair { other, other_tag, tag }: ColliderPair) -> Self {
                Self { other, other_tag, tag }
            }
        }
    )*};
}

macro_rules! contact_signals {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        signal! {
            $(#[$doc])*
            $name {
                /// The direction in which this identity is pushed, of unit length.
                pub normal: Vector,
                /// What the contact gave this identity in this tick, without friction, in newton
                /// seconds. Zero while both sides are at rest.
                pub impulse: Vector,
                /// The other's linear velocity less this identity's, before the step.
                pub relative_velocity: Vector,
                points: SmallVec<[Vector; 4]>,
            }
        }

        impl $name {
            pub(crate) fn new(ColliderPair { other, other_tag, tag }: ColliderPair, details: ContactDetails) -> Self {
                let ContactDetails { normal, impulse, relative_velocity, points } = details;
                Self { other, other_tag, tag, normal, impulse, relative_velocity, points }
            }

            /// Where they touch, in world space.
            #[must_use]
            #[doc(alias = "Physics2DContactPoint")]
            pub fn points(&self) -> &[Vector] {
                &self.points
            }
        }
    )*};
}

contact_signals! {
    /// Two solid colliders have begun to touch. At least one is on a dynamic body.
    #[doc(alias = "onCollisionEnter", alias = "PhysicsCollision")]
    CollisionEnter
    /// Two solid colliders still touch. It comes every tick after the first, also while they sleep.
    #[doc(alias = "onCollisionStay")]
    CollisionStay
}

plain_signals! {
    /// Two solid colliders no longer touch, or the other is gone.
    #[doc(alias = "onCollisionExit")]
    CollisionExit
    /// A sensor and another collider have begun to overlap. Both identities get it.
    #[doc(alias = "onTriggerEnter")]
    TriggerEnter
    /// A sensor and another collider still overlap. It comes every tick after the first.
    #[doc(alias = "onTriggerStay")]
    TriggerStay
    /// A sensor and another collider no longer overlap, or the other is gone.
    #[doc(alias = "onTriggerExit")]
    TriggerExit
}
