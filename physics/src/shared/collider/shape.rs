//! A shape as a game reads it.

use super::super::dim::Vector;
use super::super::shape::Primitive;

/// The shape of a collider or a hitbox, as it was given.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PredictedShape<'a> {
    /// A sphere, or a circle in 2D.
    Ball {
        /// Its radius.
        radius: f32,
    },
    /// A box.
    Cuboid {
        /// Half of its size along each axis.
        half_extents: Vector,
    },
    /// A capsule along y.
    Capsule {
        /// From its middle to the centre of a cap.
        half_height: f32,
        /// Its radius.
        radius: f32,
    },
    /// The shape that was registered under this key.
    Asset(&'a str),
}

impl PredictedShape<'_> {
    pub(crate) fn of(primitive: Primitive) -> Self {
        match primitive {
            Primitive::Ball { radius } => Self::Ball { radius },
            Primitive::Cuboid { half_extents } => Self::Cuboid { half_extents },
            Primitive::Capsule {
                half_height,
                radius,
            } => Self::Capsule {
                half_height,
                radius,
            },
        }
    }
}
