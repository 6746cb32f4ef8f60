//! What only 3D has. `dim2.rs` has the same names.

use prediction::math::{BVec3, Quat, Vec3};
use prediction::{Pose, Predicted, SimWorld};
use rapier::parry::shape::{HeightFieldFlags, SharedShape};
use rapier::parry::transformation::try_convex_hull;
use rapier::parry::utils::Array2;
use rapier::prelude::{LockedAxes, MassProperties};
pub(crate) use rapier3d as rapier;

use crate::guard::is_positive;
use crate::{AxisLocks, dim3 as dim};
use shared::asset::{ColliderAsset, check_indices, check_points};
use shared::query::PhysicsQueries;

#[path = "shared/mod.rs"]
pub(crate) mod shared;

pub(crate) mod exports {
    pub use super::SimPhysics;
    pub use super::shared::asset::ColliderAsset;
    pub use super::shared::body::PredictedRigidbody;
    pub use super::shared::character::{CharacterMove, PredictedCharacter};
    pub use super::shared::collider::PredictedCollider;
    pub use super::shared::plugin::Physics as Physics3d;
    pub use super::shared::probe::{QueryHit, QueryOverlap, QueryShape, Ray};
    pub use super::shared::projectile::{PredictedProjectile, ProjectileHit};
    pub use super::shared::query::PhysicsQueries;
    pub use super::shared::rewind::{LagCompensation, RewoundScene};
    pub use super::shared::signals::{
        CollisionEnter, CollisionExit, CollisionStay, TriggerEnter, TriggerExit, TriggerStay,
    };
    pub use crate::lag_compensation::SimLagCompensation;
}

pub(crate) const PLUGIN: &str = "Physics3d";
pub(crate) type Vector = Vec3;
/// A torque, an angular velocity or principal moments of inertia.
pub(crate) type Angular = Vec3;
/// A rotation as users give it.
pub(crate) type Rotation = Quat;
/// A pose as rapier has it.
pub(crate) type Isometry = rapier::math::Pose;

pub(crate) const NO_SPIN: Angular = Vec3::ZERO;
pub(crate) const UNIT_INERTIA: Angular = Vec3::ONE;
/// The user's unit of angular velocity, in radians a second.
pub(crate) const ANGLE_UNIT: f32 = 1.0;

/// Gives the simulation its 3D queries.
pub trait SimPhysics<'w>: crate::filter::Sealed {
    /// Queries against the colliders, each where the last step or rollback left it.
    ///
    /// # Panics
    /// If the game lacks the `Physics3d` plugin.
    #[track_caller]
    fn physics(&self) -> PhysicsQueries<'w>;
}

impl<'w> SimPhysics<'w> for SimWorld<'w> {
    fn physics(&self) -> PhysicsQueries<'w> {
        PhysicsQueries::of(self)
    }
}

#[inline]
pub(crate) fn flatten(position: Vec3) -> Vector {
    position
}

/// A position, with whatever else `old` has that this dimension lacks.
#[inline]
pub(crate) fn lift(position: Vector, _old: Vec3) -> Vec3 {
    position
}

#[inline]
pub(crate) fn to_quat(rotation: Rotation) -> Quat {
    rotation
}

#[inline]
pub(crate) fn from_quat(rotation: Quat) -> Rotation {
    rotation
}

#[inline]
pub(crate) fn to_isometry(pose: Pose) -> Isometry {
    let exact = (pose.rotation.length_squared() - 1.0).abs() < 1e-5;
    let rotation = if exact {
        pose.rotation
    } else {
        pose.rotation.normalize()
    };
    Isometry::from_parts(pose.position, rotation)
}

#[inline]
pub(crate) fn from_isometry(pose: &Isometry, _old: Pose) -> Pose {
    Pose::new(pose.translation, pose.rotation)
}

pub(crate) fn cross(arm: Vector, force: Vector) -> Angular {
    arm.cross(force)
}

pub(crate) fn tangential(spin: Angular, arm: Vector) -> Vector {
    spin.cross(arm)
}

pub(crate) fn spin_to_world(rotation: Quat, local: Angular) -> Angular {
    rotation * local
}

pub(crate) fn magnitude(spin: Angular) -> f32 {
    spin.length()
}

pub(crate) fn least(spin: Angular) -> f32 {
    spin.min_element()
}

pub(crate) fn free_linear(velocity: Vector, locks: AxisLocks) -> Vector {
    let axes = [
        AxisLocks::TRANSLATION_X,
        AxisLocks::TRANSLATION_Y,
        AxisLocks::TRANSLATION_Z,
    ];
    Vec3::select(
        BVec3::from(axes.map(|it| locks.contains(it))),
        Vec3::ZERO,
        velocity,
    )
}

pub(crate) fn free_angular(spin: Angular, locks: AxisLocks) -> Angular {
    let axes = [
        AxisLocks::ROTATION_X,
        AxisLocks::ROTATION_Y,
        AxisLocks::ROTATION_Z,
    ];
    Vec3::select(
        BVec3::from(axes.map(|it| locks.contains(it))),
        Vec3::ZERO,
        spin,
    )
}

pub(crate) const AXES: [(AxisLocks, LockedAxes); 6] = [
    (AxisLocks::TRANSLATION_X, LockedAxes::TRANSLATION_LOCKED_X),
    (AxisLocks::TRANSLATION_Y, LockedAxes::TRANSLATION_LOCKED_Y),
    (AxisLocks::TRANSLATION_Z, LockedAxes::TRANSLATION_LOCKED_Z),
    (AxisLocks::ROTATION_X, LockedAxes::ROTATION_LOCKED_X),
    (AxisLocks::ROTATION_Y, LockedAxes::ROTATION_LOCKED_Y),
    (AxisLocks::ROTATION_Z, LockedAxes::ROTATION_LOCKED_Z),
];

/// Rotational inertia in the body's space.
#[derive(Predicted, Clone, Copy, Debug)]
pub(crate) struct Inertia {
    pub moments: Angular,
    axes: Quat,
}

impl Inertia {
    pub fn about_own_axes(moments: Angular) -> Self {
        let axes = Quat::IDENTITY;
        Self { moments, axes }
    }

    pub fn of(mass: &MassProperties) -> Self {
        Self {
            moments: mass.principal_inertia(),
            axes: mass.principal_inertia_local_frame,
        }
    }

    pub fn with(self, center: Vector, mass: f32) -> MassProperties {
        MassProperties::with_principal_inertia_frame(center, mass, self.moments, self.axes)
    }

    pub fn is_sound(self) -> bool {
        self.moments.is_finite() && least(self.moments) >= 0.0 && self.axes.is_normalized()
    }

    /// Compares the tensors, since a symmetric shape has many sets of principal axes.
    pub fn is_near(self, other: Self, share: f32) -> bool {
        let [own, other] =
            [self, other].map(|it| it.with(Vec3::ZERO, 1.0).reconstruct_inertia_matrix());
        own.abs_diff_eq(other, share * self.moments.max_element())
    }

    /// The change of angular velocity that an angular impulse makes, both in world space.
    pub fn spin_from(self, impulse: Angular, rotation: Quat) -> Angular {
        let axes = rotation * self.axes;
        let local = (axes.inverse() * impulse) / self.moments;
        axes * Vec3::select(self.moments.cmpgt(Vec3::ZERO), local, Vec3::ZERO)
    }
}

pub(crate) fn convex_hull(points: &[Vector]) -> Option<SharedShape> {
    let (vertices, triangles) = try_convex_hull(points).ok()?;
    SharedShape::convex_mesh(vertices, &triangles)
}

impl ColliderAsset {
    /// A triangle mesh: a surface with no inside, best for static geometry.
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        Self::build(
            "mesh",
            vertices,
            triangles.as_flattened().iter().copied(),
            || {
                check_points(vertices, 3)?;
                check_indices(triangles.as_flattened(), vertices.len())?;
                let has_area = |it: &[u32; 3]| {
                    let [a, b, c] = it.map(|index| vertices[index as usize]);
                    (b - a).cross(c - a) != Vec3::ZERO
                };
                let triangles: Vec<_> = triangles.iter().copied().filter(has_area).collect();
                SharedShape::trimesh(vertices.to_vec(), triangles)
                    .map_err(|_| "has no triangle with an area".into())
            },
        )
    }

    /// Terrain, centred on the collider. `heights` holds rows of `columns` values: a row runs along
    /// x, and the rows follow each other along z. It spans `size.x` by `size.z`, and each height is
    /// multiplied by `size.y`.
    pub fn height_field(heights: &[f32], columns: usize, size: Vec3) -> Self {
        let numbers = heights
            .iter()
            .map(|it| it.to_bits())
            .chain([columns as u32]);
        Self::build("height field", &[size], numbers, || {
            let rows = heights.len().checked_div(columns).unwrap_or(0);
            if rows < 2 || columns < 2 || rows * columns != heights.len() {
                return Err("needs at least two whole rows of at least two heights".into());
            }
            if !heights.iter().all(|it| it.is_finite())
                || !size.to_array().into_iter().all(is_positive)
            {
                return Err("needs finite heights and a size above zero".into());
            }
            let grid =
                Array2::from_fn(rows, columns, |row, column| heights[row * columns + column]);
            Ok(SharedShape::heightfield_with_flags(
                grid,
                size,
                HeightFieldFlags::FIX_INTERNAL_EDGES,
            ))
        })
    }
}
