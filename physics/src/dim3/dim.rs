//! The 3D types and maths that `shared/` is written against. `dim2/dim.rs` has the same names.

use prediction::math::{BVec3, Quat, Vec3};
use prediction::{Pose, Predicted};
use rapier::parry::shape::{Shape, SharedShape, Triangle};
use rapier::parry::transformation::try_convex_hull;
use rapier::prelude::{LockedAxes, MassProperties, RigidBody};
pub(crate) use rapier3d as rapier;

use crate::flags::AxisLocks;

pub(crate) const PLUGIN_NAME: &str = "Physics3d";
pub(crate) type Vector = Vec3;
/// A torque, an angular velocity or principal moments of inertia.
pub(crate) type Angular = Vec3;
/// A rotation as users give it.
pub(crate) type Rotation = Quat;
/// A pose as rapier has it.
pub(crate) type Isometry = rapier::math::Pose;
/// One part of a mesh or a height field.
pub(crate) type Face = Triangle;

pub(crate) const ZERO_ANGULAR: Angular = Vec3::ZERO;
pub(crate) const UNIT_INERTIA: Angular = Vec3::ONE;
/// The user's unit of angular velocity, in radians a second.
pub(crate) const ANGLE_UNIT: f32 = 1.0;

#[inline]
pub(crate) fn from_vec3(position: Vec3) -> Vector {
    position
}

/// A position in 3D. In 2D, its z is that of `old`.
#[inline]
pub(crate) fn to_vec3(position: Vector, _old: Vec3) -> Vec3 {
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

#[inline]
pub(crate) fn to_axis(angular: Angular) -> Vec3 {
    angular
}

pub(crate) fn cross(arm: Vector, force: Vector) -> Angular {
    arm.cross(force)
}

pub(crate) fn tangential_velocity(angular: Angular, arm: Vector) -> Vector {
    angular.cross(arm)
}

pub(crate) fn angular_to_world(rotation: Quat, local: Angular) -> Angular {
    rotation * local
}

pub(crate) fn magnitude(angular: Angular) -> f32 {
    angular.length()
}

pub(crate) fn min_component(angular: Angular) -> f32 {
    angular.min_element()
}

pub(crate) fn apply_linear_locks(velocity: Vector, locks: AxisLocks) -> Vector {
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

pub(crate) fn apply_angular_locks(angular: Angular, locks: AxisLocks) -> Angular {
    let axes = [
        AxisLocks::ROTATION_X,
        AxisLocks::ROTATION_Y,
        AxisLocks::ROTATION_Z,
    ];
    Vec3::select(
        BVec3::from(axes.map(|it| locks.contains(it))),
        Vec3::ZERO,
        angular,
    )
}

/// rapier's gyroscopic forces ignore locks, and would tip the body over.
pub(crate) fn configure_spin(rigid: &mut RigidBody, locks: LockedAxes) {
    rigid.enable_gyroscopic_forces(!locks.intersects(LockedAxes::ROTATION_LOCKED));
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

    pub fn to_mass_properties(self, center: Vector, mass: f32) -> MassProperties {
        MassProperties::with_principal_inertia_frame(center, mass, self.moments, self.axes)
    }

    pub fn is_valid(self) -> bool {
        self.moments.is_finite() && min_component(self.moments) >= 0.0 && self.axes.is_normalized()
    }

    /// Compares the tensors, since a symmetric shape has many sets of principal axes.
    pub fn is_near(self, other: Self, fraction: f32) -> bool {
        let [own, other] = [self, other].map(|it| {
            it.to_mass_properties(Vec3::ZERO, 1.0)
                .reconstruct_inertia_matrix()
        });
        own.abs_diff_eq(other, fraction * self.moments.max_element())
    }

    /// The change of angular velocity that an angular impulse makes, both in world space.
    pub fn angular_velocity_change(self, impulse: Angular, rotation: Quat) -> Angular {
        let axes = rotation * self.axes;
        let local = (axes.inverse() * impulse) / self.moments;
        axes * Vec3::select(self.moments.cmpgt(Vec3::ZERO), local, Vec3::ZERO)
    }
}

#[inline]
pub(crate) fn corners(face: &Face) -> [Vector; 3] {
    [face.a, face.b, face.c]
}

/// Nothing unless the shape is a mesh or a height field.
#[inline]
pub(crate) fn face_at(shape: &dyn Shape, index: u32) -> Option<Face> {
    match shape.as_trimesh() {
        Some(mesh) => Some(mesh.triangle(index)),
        None => shape.as_heightfield()?.triangle_at_id(index),
    }
}

/// None unless the shape is a convex hull.
pub(crate) fn hull_normals(shape: &dyn Shape) -> impl Iterator<Item = Vector> {
    let faces = shape.as_convex_polyhedron().map(|it| it.faces());
    faces.into_iter().flatten().map(|it| it.normal)
}

/// The axes of the plane that is seen along a direction.
pub(crate) fn axes_across(direction: Vector) -> [Vector; 2] {
    direction.any_orthonormal_pair().into()
}

pub(crate) fn convex_hull(points: &[Vector]) -> Option<SharedShape> {
    let (vertices, triangles) = try_convex_hull(points).ok()?;
    SharedShape::convex_mesh(vertices, &triangles)
}
