//! Shapes as state, and their parry forms.

pub(crate) mod parts;
mod ray;

use prediction::Predicted;

use super::asset::{Assets, MAX_KEY};
use super::dim::rapier::prelude::{Aabb, Ball, Capsule, Cuboid, Shape, SharedShape};
use super::dim::{Isometry, Vector};
use crate::validate::{is_not_negative, is_positive, validate};
pub(crate) use ray::ROUNDING;

/// The radius of the edges of a query's box, in metres.
const BEVEL_METRES: f32 = 1e-3;

#[derive(Predicted, Clone, Copy, Debug)]
pub(crate) enum Primitive {
    Ball { radius: f32 },
    Cuboid { half_extents: Vector },
    Capsule { half_height: f32, radius: f32 },
}

impl Primitive {
    pub fn is_valid(self) -> bool {
        match self {
            Self::Ball { radius } => is_positive(radius),
            Self::Cuboid { half_extents } => half_extents.to_array().into_iter().all(is_positive),
            Self::Capsule {
                half_height,
                radius,
            } => is_not_negative(half_height) && is_positive(radius),
        }
    }

    /// Logs an error if the size is invalid.
    pub fn checked(self) -> Self {
        validate(
            self.is_valid(),
            "shape",
            self,
            "of a finite size above zero",
        );
        self
    }

    /// Calls `use_shape` with the parry shape, without allocating. Nothing if the size is invalid.
    pub fn with_shape<R>(self, use_shape: impl FnOnce(&dyn Shape) -> R) -> Option<R> {
        self.is_valid().then(|| match self {
            Self::Ball { radius } => use_shape(&Ball::new(radius)),
            Self::Cuboid { half_extents } => use_shape(&Cuboid::new(half_extents)),
            Self::Capsule {
                half_height,
                radius,
            } => use_shape(&Capsule::new_y(half_height, radius)),
        })
    }

    /// Like `with_shape`, but as a core shape and the margin around it. parry measures well between
    /// shapes that are apart, and badly between those that touch, unless one is a ball.
    pub fn with_core_shape<R>(
        self,
        metre: f32,
        use_shape: impl FnOnce(&dyn Shape, f32) -> R,
    ) -> Option<R> {
        self.is_valid().then(|| match self {
            Self::Ball { radius } => use_shape(&Ball::new(radius), 0.0),
            Self::Cuboid { half_extents } => {
                let margin = (BEVEL_METRES * metre).min(half_extents.min_element() / 2.0);
                use_shape(&Cuboid::new(half_extents - margin), margin)
            }
            Self::Capsule {
                half_height,
                radius,
            } => use_shape(&Capsule::new_y(half_height, radius).segment, radius),
        })
    }
}

#[derive(Predicted, Clone, Debug)]
pub(crate) enum Geometry {
    Primitive(Primitive),
    Asset(#[predicted(max_len = MAX_KEY)] String),
}

impl Geometry {
    /// Nothing for an invalid shape, or an asset that is not registered.
    pub fn to_shape(&self, assets: &Assets) -> Option<SharedShape> {
        match self {
            Self::Primitive(it) => it.with_shape(|shape| SharedShape(shape.clone_dyn().into())),
            Self::Asset(key) => assets.get(key).cloned(),
        }
    }
}

/// Whether rapier can take a pose. States from the network bypass the setters' validation.
#[inline]
pub(crate) fn is_valid_pose(pose: prediction::Pose) -> bool {
    pose.position.is_finite() && pose.rotation.length_squared().is_normal()
}

/// A shape in the world.
#[derive(Clone, Copy)]
pub(crate) struct PosedShape<'a> {
    pub shape: &'a dyn Shape,
    pub pose: Isometry,
}

impl PosedShape<'_> {
    pub fn bounds(&self) -> Aabb {
        self.shape.compute_aabb(&self.pose)
    }
}
