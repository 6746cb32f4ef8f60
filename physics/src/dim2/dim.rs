//! The 2D types and maths that `shared/` is written against. `dim3/dim.rs` has the same names.

use prediction::math::{BVec2, Quat, Vec2, Vec3};
use prediction::{Pose, Predicted};
use rapier::parry::shape::{Segment, Shape, SharedShape};
use rapier::prelude::{LockedAxes, MassProperties, RigidBody};
pub(crate) use rapier2d as rapier;

use crate::flags::AxisLocks;
use crate::validate::is_not_negative;

pub(crate) const PLUGIN_NAME: &str = "Physics2d";
pub(crate) type Vector = Vec2;
/// A torque, an angular velocity or a moment of inertia.
pub(crate) type Angular = f32;
/// A rotation as users give it: degrees, anticlockwise.
pub(crate) type Rotation = f32;
/// A pose as rapier has it.
pub(crate) type Isometry = rapier::math::Pose;
/// One part of a mesh.
pub(crate) type Face = Segment;

pub(crate) const ZERO_ANGULAR: Angular = 0.0;
pub(crate) const UNIT_INERTIA: Angular = 1.0;
/// The user's unit of angular velocity, in radians a second.
pub(crate) const ANGLE_UNIT: f32 = std::f32::consts::PI / 180.0;

#[inline]
pub(crate) fn from_vec3(position: Vec3) -> Vector {
    position.truncate()
}

/// A position in 3D. In 2D, its z is that of `old`.
#[inline]
pub(crate) fn to_vec3(position: Vector, old: Vec3) -> Vec3 {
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
    Isometry::from_parts(from_vec3(pose.position), planar(pose.rotation))
}

#[inline]
pub(crate) fn from_isometry(pose: &Isometry, old: Pose) -> Pose {
    let (cos, sin) = (pose.rotation.cos(), pose.rotation.sin());
    // Both vectors point along half of the angle. Each is precise where the other is not.
    let half = if cos >= 0.0 {
        Vec2::new(1.0 + cos, sin)
    } else {
        Vec2::new(sin, 1.0 - cos)
    };
    // Of the two quaternions, the one nearer to the last makes the smaller delta.
    let sign = half.dot(Vec2::new(old.rotation.w, old.rotation.z)).signum();
    let half = half.normalize() * sign;
    let rotation = Quat::from_xyzw(0.0, 0.0, half.y, half.x);
    Pose::new(to_vec3(pose.translation, old.position), rotation)
}

#[inline]
pub(crate) fn to_axis(angular: Angular) -> Vec3 {
    Vec3::new(0.0, 0.0, angular)
}

pub(crate) fn cross(arm: Vector, force: Vector) -> Angular {
    arm.perp_dot(force)
}

pub(crate) fn tangential_velocity(angular: Angular, arm: Vector) -> Vector {
    arm.perp() * angular
}

pub(crate) fn angular_to_world(_rotation: Quat, local: Angular) -> Angular {
    local
}

pub(crate) fn magnitude(angular: Angular) -> f32 {
    angular.abs()
}

pub(crate) fn min_component(angular: Angular) -> f32 {
    angular
}

pub(crate) fn apply_linear_locks(velocity: Vector, locks: AxisLocks) -> Vector {
    let axes = [AxisLocks::TRANSLATION_X, AxisLocks::TRANSLATION_Y];
    Vec2::select(
        BVec2::from(axes.map(|it| locks.contains(it))),
        Vec2::ZERO,
        velocity,
    )
}

pub(crate) fn apply_angular_locks(angular: Angular, locks: AxisLocks) -> Angular {
    if locks.contains(AxisLocks::ROTATION_Z) {
        0.0
    } else {
        angular
    }
}

/// There are no gyroscopic forces in a plane.
pub(crate) fn configure_spin(_rigid: &mut RigidBody, _locks: LockedAxes) {}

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

    pub fn to_mass_properties(self, center: Vector, mass: f32) -> MassProperties {
        MassProperties::new(center, mass, self.moments)
    }

    pub fn is_valid(self) -> bool {
        is_not_negative(self.moments)
    }

    pub fn is_near(self, other: Self, fraction: f32) -> bool {
        (self.moments - other.moments).abs() <= fraction * self.moments
    }

    /// The change of angular velocity that an angular impulse makes.
    pub fn angular_velocity_change(self, impulse: Angular, _rotation: Quat) -> Angular {
        if self.moments > 0.0 {
            impulse / self.moments
        } else {
            0.0
        }
    }
}

#[inline]
pub(crate) fn corners(face: &Face) -> [Vector; 2] {
    [face.a, face.b]
}

/// Nothing unless the shape is a mesh, which a 2D height field is too.
#[inline]
pub(crate) fn face_at(shape: &dyn Shape, index: u32) -> Option<Face> {
    Some(shape.as_polyline()?.segment(index))
}

/// None unless the shape is a convex hull.
pub(crate) fn hull_normals(shape: &dyn Shape) -> impl Iterator<Item = Vector> {
    let normals = shape.as_convex_polygon().map(|it| it.normals());
    normals.into_iter().flatten().copied()
}

/// The axes of the plane that is seen along a direction. In 2D that is a line.
pub(crate) fn axes_across(direction: Vector) -> [Vector; 2] {
    [direction.perp(), Vector::ZERO]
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
