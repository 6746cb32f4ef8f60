//! Forces and torques, which change a body's velocity at once.

use super::super::dim::{self, ANGLE_UNIT, Angular, Vector, ZERO_ANGULAR};
use super::PredictedRigidbody;
use super::settings::AppliedForce;
use crate::flags::ForceMode;
use crate::validate::{validate, validate_not_negative};

/// How many forces may wait for a body's spawn.
const MAX_PENDING_FORCES: usize = 64;

/// Each of these changes the velocity at once, wakes the body unless the change is zero, and does
/// nothing on a kinematic body or along a locked axis.
///
/// A body that is not spawned yet knows neither its colliders nor the length of a tick, so it keeps
/// up to 64 of them until it is.
impl PredictedRigidbody {
    /// Applies a force at the centre of mass, in world space.
    #[doc(alias = "AddForce")]
    pub fn add_force(&mut self, force: Vector, mode: ForceMode) {
        if validate(force.is_finite(), "force", force, "finite") {
            self.apply(AppliedForce::Force(force, mode));
        }
    }

    /// Applies a force at the centre of mass, in the body's space.
    #[doc(alias = "AddRelativeForce")]
    pub fn add_relative_force(&mut self, force: Vector, mode: ForceMode) {
        self.add_force(
            dim::to_isometry(self.transform.pose()).rotation * force,
            mode,
        );
    }

    /// Applies a torque, in world space. `Force` and `Impulse` take N·m and N·m·s. The other two
    /// modes take the unit of [`angular_velocity`](Self::angular_velocity).
    #[doc(alias = "AddTorque")]
    pub fn add_torque(&mut self, torque: Angular, mode: ForceMode) {
        if validate(torque.is_finite(), "torque", torque, "finite") {
            let unit = if mode.uses_mass() { 1.0 } else { ANGLE_UNIT };
            self.apply(AppliedForce::Torque(torque * unit, mode));
        }
    }

    /// Applies a torque, in the body's space. In 2D that is the same as in world space.
    #[doc(alias = "AddRelativeTorque")]
    pub fn add_relative_torque(&mut self, torque: Angular, mode: ForceMode) {
        self.add_torque(
            dim::angular_to_world(self.transform.rotation(), torque),
            mode,
        );
    }

    /// Pushes it at a point in the world: the force, and its torque about the centre of mass in the
    /// same mode. In the modes that bypass inertia, that torque counts as radians.
    #[doc(alias = "AddForceAtPosition")]
    pub fn add_force_at_position(&mut self, force: Vector, position: Vector, mode: ForceMode) {
        let finite = force.is_finite() && position.is_finite();
        if validate(finite, "force and position", (force, position), "finite") {
            self.apply(AppliedForce::At {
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
        if validate(finite, "explosion", (force, origin), "finite")
            && validate_not_negative("radius", radius)
        {
            self.apply(AppliedForce::Explosion {
                force,
                origin,
                radius,
                mode,
            });
        }
    }

    pub(super) fn apply(&mut self, applied: AppliedForce) {
        if self.settings.kinematic {
            return;
        }
        if !self.is_prepared() {
            let room = self.settings.pending_forces.len() < MAX_PENDING_FORCES;
            if validate(
                room,
                "force",
                applied,
                "one of the first 64 before the spawn",
            ) {
                self.settings.edit().pending_forces.push(applied);
            }
            return;
        }
        match applied {
            AppliedForce::Force(force, mode) => self.accelerate(force, ZERO_ANGULAR, mode),
            AppliedForce::Torque(torque, mode) => self.accelerate(Vector::ZERO, torque, mode),
            AppliedForce::At {
                force,
                position,
                mode,
            } => {
                let torque = dim::cross(position - self.world_center_of_mass(), force);
                self.accelerate(force, torque, mode);
            }
            AppliedForce::Explosion {
                force,
                origin,
                radius,
                mode,
            } => {
                let away = self.world_center_of_mass() - origin;
                let fraction = if radius > 0.0 {
                    (1.0 - away.length() / radius).max(0.0)
                } else {
                    1.0
                };
                self.accelerate(
                    away.normalize_or(Vector::Y) * force * fraction,
                    ZERO_ANGULAR,
                    mode,
                );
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
        // A lock absorbs the torque about its axis, which must not leak into the others.
        let (mut linear, mut angular) = (
            force * time,
            dim::apply_angular_locks(torque * time, settings.locks),
        );
        if mode.uses_mass() {
            linear /= settings.mass;
            if angular != ZERO_ANGULAR {
                angular = settings
                    .inertia()
                    .angular_velocity_change(angular, self.transform.rotation());
            }
        }
        let before = self.velocities();
        self.set_velocities(before.0 + linear, before.1 + angular);
    }
}
