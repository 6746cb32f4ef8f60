//! What a query sends out, what it reports, and its test against one collider.

use std::cmp::Ordering;

use prediction::math::{Quat, Vec3};
use prediction::{IdentityId, Pose};

use super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::dim::rapier::parry::query;
use super::dim::rapier::prelude::{Aabb, Shape};
use super::dim::{self, Isometry, Rotation, Vector};
use super::nearest::touches;
use super::shape::{Primitive, is_sound};
use super::sweep::Sweep;
use crate::filter::Label;
use crate::guard::accept;

/// Where a cast starts, and which way it goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Vector,
    direction: Vector,
}

impl Ray {
    /// The direction may have any length. A ray without one hits nothing.
    #[must_use]
    pub fn new(origin: Vector, direction: Vector) -> Self {
        let direction = direction.normalize_or_zero();
        Self { origin, direction }
    }

    /// Where it starts.
    #[must_use]
    pub fn origin(self) -> Vector {
        self.origin
    }

    /// Of unit length, or zero.
    #[must_use]
    pub fn direction(self) -> Vector {
        self.direction
    }

    /// The point at a distance along it.
    #[must_use]
    pub fn point_at(self, distance: f32) -> Vector {
        self.origin + self.direction * distance
    }
}

/// A shape to cast, or to test for overlaps. One with an impossible size finds nothing.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct QueryShape {
    primitive: Primitive,
    rotation: Quat,
}

impl QueryShape {
    fn new(primitive: Primitive) -> Self {
        Self {
            primitive: primitive.checked(),
            rotation: Quat::IDENTITY,
        }
    }

    /// A sphere, or a circle in 2D.
    #[doc(alias = "sphere", alias = "circle")]
    pub fn ball(radius: f32) -> Self {
        Self::new(Primitive::Ball { radius })
    }

    /// A box, by half of its size along each axis. Its edges are rounded by a millimetre.
    pub fn cuboid(half_extents: Vector) -> Self {
        Self::new(Primitive::Cuboid { half_extents })
    }

    /// A capsule along y. `half_height` is from its middle to the centre of a cap.
    pub fn capsule(half_height: f32, radius: f32) -> Self {
        Self::new(Primitive::Capsule {
            half_height,
            radius,
        })
    }

    /// Turns it. In 2D, by degrees.
    pub fn with_rotation(mut self, rotation: Rotation) -> Self {
        self.rotation = dim::to_quat(rotation);
        self
    }

    /// Lends it, placed at a position. Nothing if either is not sound.
    pub(crate) fn lend<R>(
        self,
        position: Vector,
        borrower: impl FnOnce(Probe<'_>) -> R,
    ) -> Option<R> {
        let pose = Pose::new(dim::lift(position, Vec3::ZERO), self.rotation);
        let pose =
            accept(is_sound(pose), "query at", pose, "finite").then(|| dim::to_isometry(pose))?;
        self.primitive.lend_core(|shape, margin| {
            let core = Solid { shape, pose };
            borrower(Probe { core, margin })
        })
    }
}

/// Where a cast met a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryHit {
    /// Whose collider it is.
    pub identity: IdentityId,
    /// The collider's tag.
    pub tag: u32,
    /// On the collider, in world space. The ray's origin for a cast that starts inside it.
    pub point: Vector,
    /// Out of the collider. Against the ray for a cast that starts inside it.
    pub normal: Vector,
    /// How far the ray or shape went. Zero for a cast that starts inside the collider.
    pub distance: f32,
}

impl QueryHit {
    /// Nearest first. Ties don't depend on the order of the search, which differs between peers.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        let by_distance = self.distance.total_cmp(&other.distance);
        by_distance.then((self.identity, self.tag).cmp(&(other.identity, other.tag)))
    }
}

/// A collider that a shape overlaps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryOverlap {
    /// Whose collider it is.
    pub identity: IdentityId,
    /// The collider's tag.
    pub tag: u32,
}

/// A shape in the world.
#[derive(Clone, Copy)]
pub(crate) struct Solid<'a> {
    pub shape: &'a dyn Shape,
    pub pose: Isometry,
}

impl Solid<'_> {
    pub fn bounds(&self) -> Aabb {
        self.shape.compute_aabb(&self.pose)
    }
}

/// A query's shape in the world: all that is within a margin of its core.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    pub core: Solid<'a>,
    margin: f32,
}

impl Probe<'_> {
    pub fn bounds(&self) -> Aabb {
        self.core.bounds().loosened(self.margin)
    }

    pub fn overlaps(&self, target: &Solid<'_>) -> bool {
        let pose = target.pose.inv_mul(&self.core.pose);
        touches(&pose, target.shape, self.core.shape, self.margin)
    }
}

/// A ray, or a shape that moves along one.
pub(crate) struct Cast<'a> {
    ray: Ray,
    probe: Option<Probe<'a>>,
    /// Half of the size of the shape's bounds.
    reach: Vector,
    pub max_distance: f32,
}

impl<'a> Cast<'a> {
    /// Nothing for a cast that can't hit. `probe` is at the ray's origin.
    pub fn new(ray: Ray, probe: Option<Probe<'a>>, max_distance: f32) -> Option<Self> {
        let sound = accept(ray.origin.is_finite(), "origin", ray.origin, "finite")
            && accept(
                max_distance >= 0.0,
                "distance",
                max_distance,
                "zero or more",
            );
        (sound && ray.direction != Vector::ZERO).then(|| Self {
            ray,
            probe,
            reach: probe.map_or(Vector::ZERO, |it| it.bounds().half_extents()),
            max_distance: max_distance.min(f32::MAX),
        })
    }

    fn parry_ray(&self) -> query::Ray {
        query::Ray::new(self.ray.origin, self.ray.direction)
    }

    /// Whether it could hit anything in `bounds` within a distance.
    #[inline]
    pub fn may_reach(&self, bounds: &Aabb, distance: f32) -> bool {
        let grown = Aabb::new(bounds.mins - self.reach, bounds.maxs + self.reach);
        query::RayCast::intersects_local_ray(&grown, &self.parry_ray(), distance)
    }

    pub fn hit(&self, target: &Solid<'_>, label: &Label) -> Option<QueryHit> {
        let inside = QueryHit {
            identity: label.identity,
            tag: label.tag,
            point: self.ray.origin,
            normal: -self.ray.direction,
            distance: 0.0,
        };
        let Some(probe) = &self.probe else {
            let (Solid { shape, pose }, ray) = (target, self.parry_ray());
            let hit = shape.cast_ray_and_get_normal(pose, &ray, self.max_distance, true)?;
            let distance = hit.time_of_impact;
            return Some(if distance > 0.0 {
                QueryHit {
                    point: self.ray.point_at(distance),
                    normal: hit.normal,
                    distance,
                    ..inside
                }
            } else {
                inside
            });
        };
        if probe.overlaps(target) {
            return Some(inside);
        }
        let sweep = Sweep {
            solid: probe.core,
            direction: self.ray.direction,
            distance: self.max_distance,
            gap: probe.margin,
        };
        sweep.hit(target, label)
    }
}
