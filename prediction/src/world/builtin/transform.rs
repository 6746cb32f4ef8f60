//! An identity's place in the world.

use std::any::Any;
use std::fmt;

use glam::{Quat, Vec3};
use prediction_derive::{module, predicted};

use super::accuracy::{Accurate, FloatAccuracy, Measure};
use super::pose::Pose;
use crate::codec::{Correction, Data, Options};
use crate::world::{PredictedModule, State, Visit, VisitMut};

impl Measure for Pose {
    type Linear = Vec3;
    type Angular = Quat;
    const NAMES: [&'static str; 2] = ["position", "rotation"];
    const MEDIUM: [Options; 2] = [
        Options::NONE.precision(0.001),
        Options::NONE.smallest_three(12),
    ];

    fn fractions(
        predicted: &Accurate<Self>,
        verified: &Accurate<Self>,
        step: Correction,
    ) -> [f32; 2] {
        let far = predicted.linear.distance(verified.linear) > step.soft.snap_distance;
        let turned = predicted.angular.angle_between(verified.angular) > step.soft.snap_radians;
        [if far || turned { 1.0 } else { step.fraction }; 2]
    }
}

/// An identity's position and rotation. An identity has at most one, as a `#[module]` field or
/// inside its body.
///
/// In the simulation it holds the simulated pose. In the view it holds the pose to draw: blended
/// between ticks, with the jumps of rollbacks [smoothed](crate::Smoothing) away, and in world space.
#[predicted]
#[derive(Clone, Copy)]
pub struct PredictedTransform {
    pub(super) pose: Accurate<Pose>,
    relative: bool,
}

#[module]
impl PredictedModule for PredictedTransform {}

impl PredictedTransform {
    /// At a position, unrotated.
    #[must_use]
    pub fn at(position: Vec3) -> Self {
        let mut transform = Self::default();
        transform.set_position(position);
        transform
    }

    /// Sets the rotation.
    #[must_use]
    pub fn with_rotation(mut self, rotation: Quat) -> Self {
        self.set_rotation(rotation);
        self
    }

    /// Sets how finely it is sent.
    #[must_use]
    #[doc(alias = "floatAccuracy")]
    pub fn with_accuracy(mut self, accuracy: FloatAccuracy) -> Self {
        self.pose.accuracy = accuracy;
        self
    }

    /// Makes the pose relative to the transform of the identity's parent, so that it follows for
    /// free. Without such a parent it is relative to the world.
    #[must_use]
    pub fn relative(mut self) -> Self {
        self.relative = true;
        self
    }

    /// The position, in the parent's space if it is [relative](Self::relative).
    #[must_use]
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.pose.linear
    }

    /// The rotation, in the parent's space if it is [relative](Self::relative).
    #[must_use]
    #[inline]
    pub fn rotation(&self) -> Quat {
        self.pose.angular
    }

    /// Both together. [`world_pose`](crate::SimWorld::world_pose) follows the parents.
    #[must_use]
    #[inline]
    pub fn pose(&self) -> Pose {
        Pose::new(self.position(), self.rotation())
    }

    /// How finely it is sent.
    #[must_use]
    pub fn accuracy(&self) -> FloatAccuracy {
        self.pose.accuracy
    }

    /// Whether the pose is relative to the parent's.
    #[must_use]
    #[inline]
    pub fn is_relative(&self) -> bool {
        self.relative
    }

    /// Moves it. For a teleport, also call [`reset_interpolation`](crate::Sim::reset_interpolation).
    /// A position that is not finite is refused with a logged error.
    #[inline]
    pub fn set_position(&mut self, position: Vec3) {
        if position.is_finite() {
            self.pose.linear = position;
        } else {
            tracing::error!("refused the position {position}, which is not finite");
        }
    }

    /// Turns it. The rotation is normalised. One that can't be is refused with a logged error.
    #[inline]
    pub fn set_rotation(&mut self, rotation: Quat) {
        if (rotation.length_squared() - 1.0).abs() < 1e-5 {
            self.pose.angular = rotation;
        } else if rotation.length_squared().is_normal() {
            self.pose.angular = rotation.normalize();
        } else {
            tracing::error!("refused {rotation}, which is not a rotation");
        }
    }

    /// Sets both.
    #[inline]
    pub fn set_pose(&mut self, pose: Pose) {
        self.set_position(pose.position);
        self.set_rotation(pose.rotation);
    }

    /// Says whether the pose is relative to the parent's. The numbers stay as they are.
    pub fn set_relative(&mut self, relative: bool) {
        self.relative = relative;
    }

    pub(crate) fn show_at(&mut self, pose: Pose) {
        (self.pose.linear, self.pose.angular) = (pose.position, pose.rotation);
        self.relative = false;
    }

    /// The transform that a state is or holds. This compiles to a field access.
    #[inline]
    pub(crate) fn within<S: State>(state: &S) -> Option<&Self> {
        let mut found = Found((state as &dyn Any).downcast_ref());
        state.visit(&mut found);
        found.0
    }

    #[inline]
    pub(crate) fn within_mut<S: State>(state: &mut S) -> Option<&mut Self> {
        if (state as &dyn Any).is::<Self>() {
            return (state as &mut dyn Any).downcast_mut();
        }
        let mut found = Found(None);
        state.visit_mut(&mut found);
        found.0
    }
}

struct Found<T>(Option<T>);

impl<'a> Visit<'a> for Found<&'a PredictedTransform> {
    #[inline]
    fn module<M: PredictedModule>(&mut self, module: &'a M) {
        self.0 = self.0.or_else(|| PredictedTransform::within(module));
    }
}

impl<'a> VisitMut<'a> for Found<&'a mut PredictedTransform> {
    #[inline]
    fn module<M: PredictedModule>(&mut self, module: &'a mut M) {
        if self.0.is_none() {
            self.0 = PredictedTransform::within_mut(module);
        }
    }
}

impl Default for PredictedTransform {
    fn default() -> Self {
        Self::blank()
    }
}

impl fmt::Debug for PredictedTransform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PredictedTransform")
            .field("position", &self.position())
            .field("rotation", &self.rotation())
            .field("accuracy", &self.accuracy())
            .field("relative", &self.relative)
            .finish()
    }
}
