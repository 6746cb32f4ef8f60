//! The rays and shapes of queries, and their tests against one collider.

use prediction::Pose;
use prediction::math::{Quat, Vec3};

use super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::dim::rapier::parry::query;
use super::dim::rapier::prelude::Aabb;
use super::dim::{self, Rotation, Vector};
use super::hit::QueryHit;
use super::proximity::is_within;
use super::shape::{PosedShape, Primitive, ROUNDING, is_valid_pose};
use super::sweep::ShapeSweep;
use crate::filter::ColliderInfo;
use crate::validate::validate;

/// The longest cast whose rounding errors are allowed for in a search by bounds.
const MAX_EXACT_DISTANCE: f32 = 1e4;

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

    /// Calls `use_shape` with the shape placed at a position. Nothing if either is invalid.
    pub(crate) fn with_shape<R>(
        self,
        position: Vector,
        metre: f32,
        use_shape: impl FnOnce(RoundedShape<'_>) -> R,
    ) -> Option<R> {
        let pose = Pose::new(dim::to_vec3(position, Vec3::ZERO), self.rotation);
        let pose = validate(is_valid_pose(pose), "query at", pose, "finite")
            .then(|| dim::to_isometry(pose))?;
        self.primitive.with_core_shape(metre, |shape, margin| {
            let core = PosedShape { shape, pose };
            use_shape(RoundedShape {
                core,
                margin,
                metre,
            })
        })
    }
}

/// A query's shape in the world: a core shape, rounded by a margin.
#[derive(Clone, Copy)]
pub(crate) struct RoundedShape<'a> {
    pub core: PosedShape<'a>,
    margin: f32,
    /// The game's length unit.
    metre: f32,
}

impl RoundedShape<'_> {
    pub fn bounds(&self) -> Aabb {
        self.core.bounds().loosened(self.margin)
    }

    pub fn overlaps(&self, target: &PosedShape<'_>) -> bool {
        let pose = target.pose.inv_mul(&self.core.pose);
        is_within(
            &pose,
            target.shape,
            self.core.shape,
            self.margin,
            self.metre,
        )
    }
}

/// A ray, or a shape that moves along one.
pub(crate) struct Cast<'a> {
    ray: Ray,
    rounded: Option<RoundedShape<'a>>,
    /// Half of the size of the shape's bounds, and a little for rounding errors.
    reach: Vector,
    pub max_distance: f32,
}

impl<'a> Cast<'a> {
    /// Nothing for a cast that can't hit. `rounded` is at the ray's origin.
    pub fn new(ray: Ray, rounded: Option<RoundedShape<'a>>, max_distance: f32) -> Option<Self> {
        let valid = validate(ray.origin.is_finite(), "origin", ray.origin, "finite")
            && validate(
                max_distance >= 0.0,
                "distance",
                max_distance,
                "zero or more",
            );
        let half = rounded.map_or(Vector::ZERO, |it| it.bounds().half_extents());
        let farthest = ray.origin.abs().max_element() + max_distance.min(MAX_EXACT_DISTANCE);
        (valid && ray.direction != Vector::ZERO).then(|| Self {
            ray,
            rounded,
            reach: half + farthest * ROUNDING,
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

    pub fn hit(&self, target: &PosedShape<'_>, info: &ColliderInfo) -> Option<QueryHit> {
        let inside = QueryHit {
            identity: info.identity,
            tag: info.tag,
            point: self.ray.origin,
            normal: -self.ray.direction,
            distance: 0.0,
        };
        let Some(rounded) = &self.rounded else {
            let Ray { origin, direction } = self.ray;
            let (distance, normal) = target.cast_ray(origin, direction, self.max_distance)?;
            return Some(if distance > 0.0 {
                QueryHit {
                    point: self.ray.point_at(distance),
                    normal,
                    distance,
                    ..inside
                }
            } else {
                inside
            });
        };
        if rounded.overlaps(target) {
            return Some(inside);
        }
        let sweep = ShapeSweep {
            posed: rounded.core,
            direction: self.ray.direction,
            distance: self.max_distance,
            gap: rounded.margin,
            metre: rounded.metre,
        };
        sweep.hit(target, info)
    }
}
