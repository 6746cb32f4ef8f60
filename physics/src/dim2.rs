//! What only 2D has. `dim3.rs` has the same names.

use prediction::math::{BVec2, Quat, Vec2, Vec3};
use prediction::{Pose, Predicted, SimWorld};
use rapier::parry::shape::SharedShape;
use rapier::prelude::{LockedAxes, MassProperties};
pub(crate) use rapier2d as rapier;

use crate::guard::{is_not_negative, is_positive};
use crate::{AxisLocks, dim2 as dim};
use shared::asset::{ColliderAsset, check_indices, check_points};
use shared::query::PhysicsQueries;

#[path = "shared/mod.rs"]
pub(crate) mod shared;

pub(crate) mod exports {
    pub use super::SimPhysics2D;
    pub use super::shared::asset::ColliderAsset as ColliderAsset2D;
    pub use super::shared::body::PredictedRigidbody as PredictedRigidbody2D;
    pub use super::shared::character::{
        CharacterMove as CharacterMove2D, PredictedCharacter as PredictedCharacter2D,
    };
    pub use super::shared::collider::PredictedCollider as PredictedCollider2D;
    pub use super::shared::plugin::Physics as Physics2d;
    pub use super::shared::probe::{
        QueryHit as QueryHit2D, QueryOverlap as QueryOverlap2D, QueryShape as QueryShape2D,
        Ray as Ray2D,
    };
    pub use super::shared::projectile::{
        PredictedProjectile as PredictedProjectile2D, ProjectileHit as ProjectileHit2D,
    };
    pub use super::shared::query::PhysicsQueries as PhysicsQueries2D;
    pub use super::shared::rewind::{
        LagCompensation as LagCompensation2D, RewoundScene as RewoundScene2D,
    };
    pub use super::shared::signals::{
        CollisionEnter as CollisionEnter2D, CollisionExit as CollisionExit2D,
        CollisionStay as CollisionStay2D, TriggerEnter as TriggerEnter2D,
        TriggerExit as TriggerExit2D, TriggerStay as TriggerStay2D,
    };
    pub use crate::lag_compensation::SimLagCompensation2D;
}

pub(crate) const PLUGIN: &str = "Physics2d";
pub(crate) type Vector = Vec2;
/// A torque, an angular velocity or a moment of inertia.
pub(crate) type Angular = f32;
/// A rotation as users give it: degrees, anticlockwise.
pub(crate) type Rotation = f32;
/// A pose as rapier has it.
pub(crate) type Isometry = rapier::math::Pose;

pub(crate) const NO_SPIN: Angular = 0.0;
pub(crate) const UNIT_INERTIA: Angular = 1.0;
/// The user's unit of angular velocity, in radians a second.
pub(crate) const ANGLE_UNIT: f32 = std::f32::consts::PI / 180.0;

/// Gives the simulation its 2D queries.
pub trait SimPhysics2D<'w>: crate::filter::Sealed {
    /// Queries against the colliders, each where the last step or rollback left it.
    ///
    /// # Panics
    /// If the game lacks the `Physics2d` plugin.
    #[track_caller]
    fn physics_2d(&self) -> PhysicsQueries<'w>;
}

impl<'w> SimPhysics2D<'w> for SimWorld<'w> {
    fn physics_2d(&self) -> PhysicsQueries<'w> {
        PhysicsQueries::of(self)
    }
}

#[inline]
pub(crate) fn flatten(position: Vec3) -> Vector {
    position.truncate()
}

/// A position, with whatever else `old` has that this dimension lacks.
#[inline]
pub(crate) fn lift(position: Vector, old: Vec3) -> Vec3 {
    position.extend(old.z)
}

pub(crate) fn to_quat(degrees: Rotation) -> Quat {
    Quat::from_rotation_z(degrees.to_radians())
}

pub(crate) fn from_quat(rotation: Quat) -> Rotation {
    planar(rotation).angle().to_degrees()
}

/// The part of a rotation that is about z, by the double-angle formulas.
#[inline]
fn planar(rotation: Quat) -> rapier::math::Rotation {
    let half = Vec2::new(rotation.w, rotation.z).normalize_or(Vec2::X);
    let whole = half.rotate(half);
    rapier::math::Rotation::from_cos_sin_unchecked(whole.x, whole.y)
}

#[inline]
pub(crate) fn to_isometry(pose: Pose) -> Isometry {
    Isometry::from_parts(flatten(pose.position), planar(pose.rotation))
}

#[inline]
pub(crate) fn from_isometry(pose: &Isometry, old: Pose) -> Pose {
    let (cos, sin) = (pose.rotation.cos(), pose.rotation.sin());
    // Both point along half of the angle. Each is inexact where the other is not.
    let half = if cos >= 0.0 {
        Vec2::new(1.0 + cos, sin)
    } else {
        Vec2::new(sin, 1.0 - cos)
    };
    // Of the two quaternions, the one nearer to the last makes the smaller delta.
    let sign = half.dot(Vec2::new(old.rotation.w, old.rotation.z)).signum();
    let half = half.normalize() * sign;
    let rotation = Quat::from_xyzw(0.0, 0.0, half.y, half.x);
    Pose::new(lift(pose.translation, old.position), rotation)
}

pub(crate) fn cross(arm: Vector, force: Vector) -> Angular {
    arm.perp_dot(force)
}

pub(crate) fn tangential(spin: Angular, arm: Vector) -> Vector {
    arm.perp() * spin
}

pub(crate) fn spin_to_world(_rotation: Quat, local: Angular) -> Angular {
    local
}

pub(crate) fn magnitude(spin: Angular) -> f32 {
    spin.abs()
}

pub(crate) fn least(spin: Angular) -> f32 {
    spin
}

pub(crate) fn free_linear(velocity: Vector, locks: AxisLocks) -> Vector {
    let axes = [AxisLocks::TRANSLATION_X, AxisLocks::TRANSLATION_Y];
    Vec2::select(
        BVec2::from(axes.map(|it| locks.contains(it))),
        Vec2::ZERO,
        velocity,
    )
}

pub(crate) fn free_angular(spin: Angular, locks: AxisLocks) -> Angular {
    if locks.contains(AxisLocks::ROTATION_Z) {
        0.0
    } else {
        spin
    }
}

pub(crate) const AXES: [(AxisLocks, LockedAxes); 3] = [
    (AxisLocks::TRANSLATION_X, LockedAxes::TRANSLATION_LOCKED_X),
    (AxisLocks::TRANSLATION_Y, LockedAxes::TRANSLATION_LOCKED_Y),
    (AxisLocks::ROTATION_Z, LockedAxes::ROTATION_LOCKED),
];

/// Rotational inertia.
#[derive(Predicted, Clone, Copy, Debug)]
pub(crate) struct Inertia {
    pub moments: Angular,
}

impl Inertia {
    pub fn about_own_axes(moments: Angular) -> Self {
        Self { moments }
    }

    pub fn of(mass: &MassProperties) -> Self {
        Self::about_own_axes(mass.principal_inertia())
    }

    pub fn with(self, center: Vector, mass: f32) -> MassProperties {
        MassProperties::new(center, mass, self.moments)
    }

    pub fn is_sound(self) -> bool {
        is_not_negative(self.moments)
    }

    pub fn is_near(self, other: Self, share: f32) -> bool {
        (self.moments - other.moments).abs() <= share * self.moments
    }

    /// The change of angular velocity that an angular impulse makes.
    pub fn spin_from(self, impulse: Angular, _rotation: Quat) -> Angular {
        if self.moments > 0.0 {
            impulse / self.moments
        } else {
            0.0
        }
    }
}

pub(crate) fn convex_hull(points: &[Vector]) -> Option<SharedShape> {
    // parry panics on points that are all in one line.
    let along = points
        .iter()
        .map(|it| *it - points[0])
        .find(|it| *it != Vec2::ZERO)?;
    let spread = points
        .iter()
        .any(|it| along.perp_dot(*it - points[0]) != 0.0);
    spread.then(|| SharedShape::convex_hull(points))?
}

impl ColliderAsset {
    /// Line segments between pairs of vertices: an outline with no inside, best for static geometry.
    #[doc(alias = "polyline")]
    pub fn mesh(vertices: &[Vec2], segments: &[[u32; 2]]) -> Self {
        Self::build(
            "mesh",
            vertices,
            segments.as_flattened().iter().copied(),
            || {
                check_points(vertices, 2)?;
                check_indices(segments.as_flattened(), vertices.len())?;
                Ok(SharedShape::polyline(
                    vertices.to_vec(),
                    Some(segments.to_vec()),
                ))
            },
        )
    }

    /// Terrain, centred on the collider. The heights are spread evenly over `size.x`, and each is
    /// multiplied by `size.y`.
    pub fn height_field(heights: &[f32], size: Vec2) -> Self {
        Self::build(
            "height field",
            &[size],
            heights.iter().map(|it| it.to_bits()),
            || {
                if heights.len() < 2 {
                    return Err("needs at least two heights".into());
                }
                if !heights.iter().all(|it| it.is_finite())
                    || !size.to_array().into_iter().all(is_positive)
                {
                    return Err("needs finite heights and a size above zero".into());
                }
                Ok(SharedShape::heightfield(heights.to_vec(), size))
            },
        )
    }
}
