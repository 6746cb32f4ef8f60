//! The joint module: its state, its kinds, and what it measures.

mod accessors;
mod settings;

use prediction::__private::{ModulesRef, Tie};
use prediction::math::Quat;
use prediction::{IdentityId, Pose, Signal, predicted};

use super::dim::{self, ANGLE_UNIT, Vector};
use crate::field_wrappers::Interned;
use crate::validate::validate;
pub(crate) use settings::{IS_2D, JointKind, JointSettings, Motor, angle_between, travel_between};

/// Ties its identity's body to another's. An identity may have several, as `#[module]` fields or as
/// dynamic modules.
///
/// Each anchor is in its own identity's space. An identity without a body is a fixed point that
/// follows its transform, or a part of the body that its transform is relative to. While the other
/// identity is gone or hidden, the joint does nothing.
///
/// Angles are radians in 3D and degrees in 2D. A value that is not finite or is out of range is
/// refused with a logged error. A joint whose constructor refused a value holds nothing.
///
/// In 3D:
///
/// ```
/// # #[cfg(feature = "3d")] {
/// # use prediction::{math::Vec3, prelude::*};
/// # use prediction_physics::prelude::*;
/// /// The hinge of a door that is a metre wide, and shuts by itself.
/// fn hinge(post: IdentityId) -> PredictedJoint {
///     let hinge = PredictedJoint::hinge(post, Vec3::X * 0.5, Vec3::ZERO, Vec3::Y);
///     hinge.with_limits(0.0, 1.6).with_servo(0.0, 1.0, 50.0)
/// }
/// # }
/// ```
#[predicted]
#[derive(Clone, Debug)]
pub struct PredictedJoint {
    pub(crate) settings: Interned<JointSettings>,
    pub(crate) motor: Option<Motor>,
    pub(crate) broken: bool,
    /// Whether the next step wakes the bodies. A rollback alone would not tell that it has changed.
    pub(crate) changed: bool,
}

/// A joint of this identity has broken under its load.
#[derive(Debug)]
#[non_exhaustive]
#[doc(alias = "OnJointBreak")]
pub struct JointBroken {
    /// The identity that it was tied to.
    pub other: IdentityId,
    /// The joint's tag.
    pub tag: u32,
    /// The load that broke it, in newtons.
    pub force: f32,
}

impl Signal for JointBroken {}

impl PredictedJoint {
    /// Keeps the anchors together, and lets the bodies turn freely. In 2D that is a hinge.
    #[must_use]
    #[doc(alias = "spherical")]
    pub fn ball(other: IdentityId, anchor: Vector, other_anchor: Vector) -> Self {
        let kind = if IS_2D {
            JointKind::Hinge
        } else {
            JointKind::Ball
        };
        Self::new(kind, other, [anchor, other_anchor], Vector::X, 0.0)
    }

    /// Keeps the anchors together, and the bodies at the [rest rotation](Self::with_rest_rotation).
    #[must_use]
    #[doc(alias = "weld")]
    pub fn fixed(other: IdentityId, anchor: Vector, other_anchor: Vector) -> Self {
        let anchors = [anchor, other_anchor];
        Self::new(JointKind::Fixed, other, anchors, Vector::X, 0.0)
    }

    /// Lets its body move only along an axis, given in that body's space, and not turn.
    #[must_use]
    #[doc(alias = "prismatic")]
    pub fn slider(other: IdentityId, anchor: Vector, other_anchor: Vector, axis: Vector) -> Self {
        Self::new(JointKind::Slider, other, [anchor, other_anchor], axis, 0.0)
    }

    /// Keeps the anchors no further apart than a length.
    #[must_use]
    pub fn rope(other: IdentityId, anchor: Vector, other_anchor: Vector, length: f32) -> Self {
        let anchors = [anchor, other_anchor];
        Self::new(JointKind::Rope, other, anchors, Vector::X, length)
    }

    /// Pulls and pushes the anchors toward a length apart. `stiffness` is in newtons a metre and
    /// above zero, and `damping` in newtons for each metre a second.
    #[must_use]
    pub fn spring(
        other: IdentityId,
        anchor: Vector,
        other_anchor: Vector,
        length: f32,
        stiffness: f32,
        damping: f32,
    ) -> Self {
        let kind = JointKind::Spring { stiffness, damping };
        Self::new(kind, other, [anchor, other_anchor], Vector::X, length)
    }

    pub(crate) fn new(
        kind: JointKind,
        other: IdentityId,
        [anchor, other_anchor]: [Vector; 2],
        axis: Vector,
        length: f32,
    ) -> Self {
        let settings = JointSettings {
            kind,
            other,
            anchor,
            other_anchor,
            axis: axis.normalize_or_zero(),
            rest_rotation: Quat::IDENTITY,
            length,
            limits: None,
            cone: None,
            break_force: None,
            bodies_collide: matches!(kind, JointKind::Rope | JointKind::Spring { .. }),
            tag: 0,
        };
        let rule = "of finite values that are in range, with an axis that is not zero";
        validate(settings.is_valid(), "joint", &settings, rule);
        Self {
            settings: Interned::new(settings),
            motor: None,
            broken: false,
            changed: true,
        }
    }

    /// The identity that it is tied to.
    #[must_use]
    #[doc(alias = "connectedBody")]
    pub fn other(&self) -> IdentityId {
        self.settings.other
    }

    /// Whether it has broken, and so holds nothing.
    #[must_use]
    pub fn is_broken(&self) -> bool {
        self.broken
    }

    /// Breaks it without a signal, or mends it.
    pub fn set_broken(&mut self, broken: bool) {
        self.changed |= std::mem::replace(&mut self.broken, broken) != broken;
    }

    /// Where its own anchor and the other are, given the poses of the two identities in the world.
    /// Those may be simulated or drawn ones.
    #[must_use]
    pub fn world_anchors(&self, own: Pose, other: Pose) -> [Vector; 2] {
        self.world_frames(own, other)
            .map(|it| dim::from_vec3(it.position))
    }

    /// How far its body is turned about the axis from the rest rotation, up to half a turn either
    /// way, given the poses of the two identities in the world.
    #[must_use]
    pub fn angle(&self, own: Pose, other: Pose) -> f32 {
        angle_between(self.world_frames(own, other)) / ANGLE_UNIT
    }

    /// How far a slider's anchor is along the axis from the other, given the poses of the two
    /// identities in the world.
    #[must_use]
    #[doc(alias = "jointTranslation")]
    pub fn travel(&self, own: Pose, other: Pose) -> f32 {
        travel_between(self.world_frames(own, other))
    }

    /// Of an identity's joints, the first that keeps its anchors together.
    pub(crate) fn first_tie(modules: ModulesRef<'_>) -> Option<Tie> {
        let mut first = None;
        modules.each(|joint: &Self| {
            let settings = &*joint.settings;
            let pins = matches!(
                settings.kind,
                JointKind::Ball | JointKind::Fixed | JointKind::Hinge
            );
            if first.is_none() && pins && !joint.broken && settings.is_valid() {
                let [anchor, other_anchor] = settings.frames().map(|it| it.position);
                first = Some(Tie {
                    other: settings.other,
                    anchor,
                    other_anchor,
                });
            }
        });
        first
    }

    fn world_frames(&self, own: Pose, other: Pose) -> [Pose; 2] {
        let frames = self.settings.frames();
        [own * frames[0], other * frames[1]]
    }
}
