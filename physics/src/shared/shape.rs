//! Shapes as state, and their parry forms.

use prediction::Predicted;

use super::asset::{Assets, MAX_KEY};
use super::dim::Vector;
use super::dim::rapier::prelude::{Ball, Capsule, Cuboid, Shape, SharedShape};
use crate::guard::{accept, is_not_negative, is_positive};

/// The radius of the edges of a query's box, in metres.
const BEVEL_METRES: f32 = 1e-3;

#[derive(Predicted, Clone, Copy, Debug)]
pub(crate) enum Primitive {
    Ball { radius: f32 },
    Cuboid { half_extents: Vector },
    Capsule { half_height: f32, radius: f32 },
}

impl Primitive {
    pub fn is_sound(self) -> bool {
        match self {
            Self::Ball { radius } => is_positive(radius),
            Self::Cuboid { half_extents } => half_extents.to_array().into_iter().all(is_positive),
            Self::Capsule {
                half_height,
                radius,
            } => is_not_negative(half_height) && is_positive(radius),
        }
    }

    /// Logs an error if it is not sound.
    pub fn checked(self) -> Self {
        accept(
            self.is_sound(),
            "shape",
            self,
            "of a finite size above zero",
        );
        self
    }

    /// Lends the parry shape without allocating. Nothing if it is not sound.
    pub fn lend<R>(self, borrower: impl FnOnce(&dyn Shape) -> R) -> Option<R> {
        self.is_sound().then(|| match self {
            Self::Ball { radius } => borrower(&Ball::new(radius)),
            Self::Cuboid { half_extents } => borrower(&Cuboid::new(half_extents)),
            Self::Capsule {
                half_height,
                radius,
            } => borrower(&Capsule::new_y(half_height, radius)),
        })
    }

    /// Lends it as a core and the margin around that. parry measures well between shapes that are
    /// apart, and badly between those that touch, unless one is a ball.
    pub fn lend_core<R>(self, borrower: impl FnOnce(&dyn Shape, f32) -> R) -> Option<R> {
        self.is_sound().then(|| match self {
            Self::Ball { radius } => borrower(&Ball::new(radius), 0.0),
            Self::Cuboid { half_extents } => {
                let margin = BEVEL_METRES.min(half_extents.min_element() / 2.0);
                borrower(&Cuboid::new(half_extents - margin), margin)
            }
            Self::Capsule {
                half_height,
                radius,
            } => borrower(&Capsule::new_y(half_height, radius).segment, radius),
        })
    }
}

#[derive(Predicted, Clone, Debug)]
pub(crate) enum Geometry {
    Primitive(Primitive),
    Asset(#[predicted(max_len = MAX_KEY)] String),
}

impl Geometry {
    /// Nothing for a shape that is not sound, or an asset that is not registered.
    pub fn to_shape(&self, assets: &Assets) -> Option<SharedShape> {
        match self {
            Self::Primitive(it) => it.lend(|shape| SharedShape(shape.clone_dyn().into())),
            Self::Asset(key) => assets.get(key).cloned(),
        }
    }
}

/// Whether rapier can take a pose. States from the network have passed no setter.
#[inline]
pub(crate) fn is_sound(pose: prediction::Pose) -> bool {
    pose.position.is_finite() && pose.rotation.length_squared().is_normal()
}
