//! The body module: its state, pose and velocity.

mod accessors;
mod forces;
mod mass;
mod settings;

use std::fmt;

use prediction::__private::{Accurate, Correction, Measure, Options, Velocities};
use prediction::math::Vec3;
use prediction::{FloatAccuracy, Pose, PredictedTransform, predicted};

use super::collider::LastStep;
use super::dim::{self, ANGLE_UNIT, Angular, Rotation, Vector, ZERO_ANGULAR};
use crate::field_wrappers::{Approximate, Interned};
use crate::validate::validate;
pub(crate) use mass::MassDistribution;
pub(crate) use settings::BodySettings;

/// How a velocity is quantised and corrected, in metres and radians a second.
pub(crate) struct Velocity;

impl Measure for Velocity {
    type Linear = Vector;
    type Angular = Angular;
    const NAMES: [&'static str; 2] = ["linear", "angular"];
    const MEDIUM: [Options; 2] = [Options::NONE.precision(0.01); 2];

    fn fractions(_: &Accurate<Self>, _: &Accurate<Self>, step: Correction) -> [f32; 2] {
        [step.velocity_fraction(); 2]
    }
}

impl Velocities for Velocity {
    #[inline]
    fn in_three_dimensions(velocity: &Accurate<Self>) -> [Vec3; 2] {
        [
            dim::to_vec3(velocity.linear, Vec3::ZERO),
            dim::to_axis(velocity.angular),
        ]
    }
}

/// A rigid body. It holds its identity's [`PredictedTransform`], and takes its shape from the
/// identity's colliders. An identity has at most one.
///
/// In 2D, rotations are in degrees, anticlockwise, and angular velocities in degrees a second. In
/// 3D they are quaternions and radians a second. A value that is not finite or is out of range is
/// refused with a logged error.
#[predicted]
#[derive(Clone)]
pub struct PredictedRigidbody {
    #[module]
    #[predicted(__moved_by = velocity)]
    pub(crate) transform: PredictedTransform,
    pub(crate) velocity: Accurate<Velocity>,
    /// Only a dynamic body sleeps.
    pub(crate) sleeping: Approximate<bool>,
    /// Where the next step takes a kinematic body. Arrays need no padding, unlike a `Pose`.
    kinematic_target: Option<([f32; 3], [f32; 4])>,
    pub(crate) settings: Interned<BodySettings>,
    pub(crate) last_step: Option<Box<LastStep>>,
}

impl PredictedRigidbody {
    /// A body of 1 kg at the origin, which forces, gravity and contacts move.
    #[must_use]
    pub fn dynamic() -> Self {
        Self {
            transform: PredictedTransform::default(),
            velocity: Accurate {
                linear: Vector::ZERO,
                angular: ZERO_ANGULAR,
                accuracy: FloatAccuracy::Full,
            },
            sleeping: Approximate(false),
            kinematic_target: None,
            settings: Interned::new(BodySettings::default()),
            last_step: None,
        }
    }

    /// A body at the origin that only your code moves. It pushes dynamic bodies aside.
    #[must_use]
    pub fn kinematic() -> Self {
        let mut body = Self::dynamic();
        body.set_kinematic(true);
        body
    }

    /// Sets the position.
    #[must_use]
    pub fn at(mut self, position: Vector) -> Self {
        self.transform
            .set_position(dim::to_vec3(position, self.transform.position()));
        self
    }

    /// Sets the rotation.
    #[must_use]
    pub fn with_rotation(mut self, rotation: Rotation) -> Self {
        self.transform.set_rotation(dim::to_quat(rotation));
        self
    }

    /// Sets the velocity of the centre of mass.
    #[must_use]
    pub fn with_velocity(mut self, velocity: Vector) -> Self {
        self.set_velocity(velocity);
        self
    }

    /// Sets the angular velocity.
    #[must_use]
    pub fn with_angular_velocity(mut self, velocity: Angular) -> Self {
        self.set_angular_velocity(velocity);
        self
    }

    /// Sets how finely the pose and the velocities are sent.
    #[must_use]
    #[doc(alias = "floatAccuracy")]
    pub fn with_accuracy(mut self, accuracy: FloatAccuracy) -> Self {
        self.transform = self.transform.with_accuracy(accuracy);
        self.velocity.accuracy = accuracy;
        self
    }

    /// Makes it start asleep.
    #[must_use]
    pub fn asleep(mut self) -> Self {
        self.sleep();
        self
    }

    /// The identity's transform.
    #[must_use]
    #[inline]
    pub fn transform(&self) -> &PredictedTransform {
        &self.transform
    }

    /// The identity's transform, to change. A kinematic body may be relative to its parent. A
    /// dynamic one is put back into world space by the next step.
    pub fn transform_mut(&mut self) -> &mut PredictedTransform {
        &mut self.transform
    }

    /// Where its origin is.
    #[must_use]
    #[inline]
    pub fn position(&self) -> Vector {
        dim::from_vec3(self.transform.position())
    }

    /// How it is turned.
    #[must_use]
    #[inline]
    pub fn rotation(&self) -> Rotation {
        dim::from_quat(self.transform.rotation())
    }

    /// The velocity of the centre of mass. For a kinematic body, that of its move in the last step.
    #[must_use]
    #[inline]
    #[doc(alias = "linearVelocity")]
    pub fn velocity(&self) -> Vector {
        self.velocity.linear
    }

    /// The angular velocity, in world space.
    #[must_use]
    #[inline]
    pub fn angular_velocity(&self) -> Angular {
        self.velocity.angular / ANGLE_UNIT
    }

    /// The velocity of the part of the body that is at a point in the world.
    #[must_use]
    #[doc(alias = "GetPointVelocity")]
    pub fn velocity_at(&self, point: Vector) -> Vector {
        let arm = point - self.world_center_of_mass();
        self.velocity.linear + dim::tangential_velocity(self.velocity.angular, arm)
    }

    /// Puts it at a position at once, with nothing pushed on the way.
    pub fn set_position(&mut self, position: Vector) {
        self.teleport(|it| it.set_position(dim::to_vec3(position, it.position())));
    }

    /// Turns it at once, with nothing pushed on the way.
    pub fn set_rotation(&mut self, rotation: Rotation) {
        self.teleport(|it| it.set_rotation(dim::to_quat(rotation)));
    }

    /// Moves a kinematic body to a position during the next step, so that it pushes and carries
    /// what it touches. A dynamic body is put there at once.
    #[doc(alias = "MovePosition")]
    pub fn move_position(&mut self, position: Vector) {
        self.move_to_target(|it| it.set_position(dim::to_vec3(position, it.position())));
    }

    /// Like [`move_position`](Self::move_position), for the rotation.
    #[doc(alias = "MoveRotation")]
    pub fn move_rotation(&mut self, rotation: Rotation) {
        self.move_to_target(|it| it.set_rotation(dim::to_quat(rotation)));
    }

    /// Sets the velocity, apart from locked axes. Does nothing on a kinematic body.
    pub fn set_velocity(&mut self, velocity: Vector) {
        self.set_velocities(velocity, self.velocities().1);
    }

    /// Sets the angular velocity, apart from locked axes. Does nothing on a kinematic body.
    pub fn set_angular_velocity(&mut self, velocity: Angular) {
        self.set_velocities(self.velocities().0, velocity * ANGLE_UNIT);
    }

    /// Whether it has come to rest. A sleeping body costs no bytes and next to no time.
    #[must_use]
    #[inline]
    pub fn is_sleeping(&self) -> bool {
        self.sleeping.0
    }

    /// Stops a dynamic body until something disturbs it.
    pub fn sleep(&mut self) {
        if !self.settings.kinematic && self.settings.can_sleep {
            self.sleeping.0 = true;
            (self.velocity.linear, self.velocity.angular) = (Vector::ZERO, ZERO_ANGULAR);
        }
    }

    /// Ends its sleep. Forces, setters and contacts do that too.
    pub fn wake_up(&mut self) {
        (self.velocity.linear, self.velocity.angular) = self.velocities();
        self.sleeping.0 = false;
    }

    /// The velocities. On a client, a sleeping body may keep a residue within the quantisation
    /// error.
    #[inline]
    pub(crate) fn velocities(&self) -> (Vector, Angular) {
        if self.sleeping.0 {
            (Vector::ZERO, ZERO_ANGULAR)
        } else {
            (self.velocity.linear, self.velocity.angular)
        }
    }

    fn set_velocities(&mut self, linear: Vector, angular: Angular) {
        // The solver squares the velocities, so their squares must be finite too.
        let finite =
            linear.length_squared().is_finite() && dim::magnitude(angular * angular).is_finite();
        if self.settings.kinematic || !validate(finite, "velocity", (linear, angular), "finite") {
            return;
        }
        let locks = self.settings.locks;
        let unlocked = (
            dim::apply_linear_locks(linear, locks),
            dim::apply_angular_locks(angular, locks),
        );
        if unlocked != self.velocities() {
            (self.velocity.linear, self.velocity.angular) = unlocked;
            self.sleeping.0 = false;
        }
    }

    /// Changes the pose, and the same part of a pending kinematic target.
    fn teleport(&mut self, change: impl Fn(&mut PredictedTransform)) {
        let before = self.transform.pose();
        change(&mut self.transform);
        if self.has_kinematic_target() {
            self.move_to_target(change);
        }
        if self.transform.pose() != before {
            self.wake_up();
        }
    }

    fn move_to_target(&mut self, change: impl Fn(&mut PredictedTransform)) {
        if !self.settings.kinematic {
            self.kinematic_target = None;
            return self.teleport(change);
        }
        let mut target = self.transform;
        self.take_kinematic_target()
            .into_iter()
            .for_each(|pose| target.set_pose(pose));
        change(&mut target);
        self.kinematic_target = Some((target.position().to_array(), target.rotation().to_array()));
    }

    #[inline]
    pub(crate) fn has_kinematic_target(&self) -> bool {
        self.kinematic_target.is_some()
    }

    pub(crate) fn take_kinematic_target(&mut self) -> Option<Pose> {
        let (position, rotation) = self.kinematic_target.take()?;
        Some(Pose::new(
            position.into(),
            prediction::math::Quat::from_array(rotation),
        ))
    }
}

impl fmt::Debug for PredictedRigidbody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PredictedRigidbody")
            .field("position", &self.position())
            .field("rotation", &self.rotation())
            .field("velocity", &self.velocity())
            .field("angular_velocity", &self.angular_velocity())
            .field("kinematic", &self.is_kinematic())
            .field("sleeping", &self.is_sleeping())
            .finish_non_exhaustive()
    }
}
