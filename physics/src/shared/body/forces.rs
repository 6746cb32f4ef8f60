//! Forces and torques, which change a body's velocity at once.

use prediction::Predicted;

use super::PredictedRigidbody;
use super::dim::{self, ANGLE_UNIT, Angular, NO_SPIN, Vector};
use crate::ForceMode;
use crate::guard::{accept, not_negative};

/// How many forces may wait for a body's spawn.
const MAX_EARLY: usize = 64;

#[derive(Predicted, Clone, Copy, Debug)]
pub(crate) enum Push {
    Force(Vector, ForceMode),
    Torque(Angular, ForceMode),
    At {
        force: Vector,
        position: Vector,
        mode: ForceMode,
    },
    Explosion {
        force: f32,
        origin: Vector,
        radius: f32,
        mode: ForceMode,
    },
}

/// Each of these changes the velocity at once, wakes the body unless the change is zero, and does
/// nothing on a kinematic body or along a locked axis.
///
/// A body that is not spawned yet knows neither its colliders nor the length of a tick, so it keeps
/// up to 64 of them until it is.
impl PredictedRigidbody {
    /// Pushes the centre of mass, in world space.
    #[doc(alias = "AddForce")]
    pub fn add_force(&mut self, force: Vector, mode: ForceMode) {
        if accept(force.is_finite(), "force", force, "finite") {
            self.apply(Push::Force(force, mode));
        }
    }

    /// Pushes the centre of mass, in the body's space.
    #[doc(alias = "AddRelativeForce")]
    pub fn add_relative_force(&mut self, force: Vector, mode: ForceMode) {
        self.add_force(
            dim::to_isometry(self.transform.pose()).rotation * force,
            mode,
        );
    }

    /// Twists it, in world space. `Force` and `Impulse` take N·m and N·m·s. The other two modes take
    /// the unit of [`angular_velocity`](Self::angular_velocity).
    #[doc(alias = "AddTorque")]
    pub fn add_torque(&mut self, torque: Angular, mode: ForceMode) {
        if accept(torque.is_finite(), "torque", torque, "finite") {
            let unit = if mode.meets_mass() { 1.0 } else { ANGLE_UNIT };
            self.apply(Push::Torque(torque * unit, mode));
        }
    }

    /// Twists it, in the body's space. In 2D that is the same as in world space.
    #[doc(alias = "AddRelativeTorque")]
    pub fn add_relative_torque(&mut self, torque: Angular, mode: ForceMode) {
        self.add_torque(dim::spin_to_world(self.transform.rotation(), torque), mode);
    }

    /// Pushes it at a point in the world: the force, and its torque about the centre of mass in the
    /// same mode. In the modes that bypass inertia, that torque counts as radians.
    #[doc(alias = "AddForceAtPosition")]
    pub fn add_force_at_position(&mut self, force: Vector, position: Vector, mode: ForceMode) {
        let finite = force.is_finite() && position.is_finite();
        if accept(finite, "force and position", (force, position), "finite") {
            self.apply(Push::At {
                force,
                position,
                mode,
            });
        }
    }

    /// Pushes the centre of mass away from `origin`, or up if it is right there. The force fades
    /// evenly to nothing at `radius`. With a radius of zero it does not fade.
    #[doc(alias = "AddExplosionForce")]
    pub fn add_explosion_force(
        &mut self,
        force: f32,
        origin: Vector,
        radius: f32,
        mode: ForceMode,
    ) {
        let finite = force.is_finite() && origin.is_finite();
        if accept(finite, "explosion", (force, origin), "finite") && not_negative("radius", radius)
        {
            self.apply(Push::Explosion {
                force,
                origin,
                radius,
                mode,
            });
        }
    }

    pub(super) fn apply(&mut self, push: Push) {
        if self.settings.kinematic {
            return;
        }
        if !self.is_prepared() {
            let room = self.settings.early.len() < MAX_EARLY;
            if accept(room, "force", push, "one of the first 64 before the spawn") {
                self.settings.edit().early.push(push);
            }
            return;
        }
        match push {
            Push::Force(force, mode) => self.accelerate(force, NO_SPIN, mode),
            Push::Torque(torque, mode) => self.accelerate(Vector::ZERO, torque, mode),
            Push::At {
                force,
                position,
                mode,
            } => {
                let torque = dim::cross(position - self.world_center_of_mass(), force);
                self.accelerate(force, torque, mode);
            }
            Push::Explosion {
                force,
                origin,
                radius,
                mode,
            } => {
                let away = self.world_center_of_mass() - origin;
                let share = if radius > 0.0 {
                    (1.0 - away.length() / radius).max(0.0)
                } else {
                    1.0
                };
                self.accelerate(away.normalize_or(Vector::Y) * force * share, NO_SPIN, mode);
            }
        }
    }

    fn accelerate(&mut self, force: Vector, torque: Angular, mode: ForceMode) {
        let settings = &*self.settings;
        let time = if mode.lasts_a_tick() {
            settings.delta
        } else {
            1.0
        };
        // A lock takes up the torque about its axis, which must not leak into the others.
        let (mut linear, mut angular) = (
            force * time,
            dim::free_angular(torque * time, settings.locks),
        );
        if mode.meets_mass() {
            linear /= settings.mass;
            if angular != NO_SPIN {
                angular = settings
                    .inertia()
                    .spin_from(angular, self.transform.rotation());
            }
        }
        let before = self.motion();
        self.set_velocities(before.0 + linear, before.1 + angular);
    }
}
