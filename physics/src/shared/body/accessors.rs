//! The builders, getters and setters of a body's settings.

use super::super::dim::{self, Angular, Vector, ZERO_ANGULAR};
use super::PredictedRigidbody;
use super::mass::MassDistribution;
use super::settings::BodySettings;
use crate::flags::AxisLocks;
use crate::validate::{validate, validate_not_negative, validate_positive};

impl PredictedRigidbody {
    /// Sets the mass in kilograms, by default 1. The inertia follows.
    #[must_use]
    pub fn with_mass(mut self, mass: f32) -> Self {
        self.set_mass(mass);
        self
    }

    /// Sets how quickly it slows down, per second. The default is 0.
    #[must_use]
    #[doc(alias = "drag")]
    pub fn with_linear_damping(mut self, damping: f32) -> Self {
        self.set_linear_damping(damping);
        self
    }

    /// Sets how quickly its spin slows down, per second. The default is 0.
    #[must_use]
    #[doc(alias = "angularDrag")]
    pub fn with_angular_damping(mut self, damping: f32) -> Self {
        self.set_angular_damping(damping);
        self
    }

    /// Multiplies the gravity that acts on it. The default is 1, and 0 turns it off.
    #[must_use]
    #[doc(alias = "useGravity")]
    pub fn with_gravity_scale(mut self, scale: f32) -> Self {
        self.set_gravity_scale(scale);
        self
    }

    /// Locks axes of the world against forces, contacts and velocities.
    #[must_use]
    pub fn with_locks(mut self, locks: AxisLocks) -> Self {
        self.set_locks(locks);
        self
    }

    /// Turns on continuous collision detection against other bodies. Against static geometry, fast
    /// bodies always have it.
    #[must_use]
    #[doc(alias = "collisionDetectionMode")]
    pub fn with_ccd(mut self, ccd: bool) -> Self {
        self.set_ccd(ccd);
        self
    }

    /// Makes it set off every sensor along its path, however thin. By default a sensor notices it
    /// only where a tick ends.
    #[must_use]
    pub fn with_sensor_sweep(mut self, sweep: bool) -> Self {
        self.set_sensor_sweep(sweep);
        self
    }

    /// Makes it pass through the body that holds it, while its transform is relative. By default it
    /// pushes that like any other.
    #[must_use]
    #[doc(alias = "IgnoreCollision")]
    pub fn with_ignore_parent(mut self, ignore: bool) -> Self {
        self.set_ignore_parent(ignore);
        self
    }

    /// Says whether it falls asleep after half a second at rest, as it does by default.
    #[must_use]
    pub fn with_can_sleep(mut self, can_sleep: bool) -> Self {
        self.set_can_sleep(can_sleep);
        self
    }

    /// Sets the centre of mass in its own space, in place of that of its colliders.
    #[must_use]
    pub fn with_center_of_mass(mut self, center: Vector) -> Self {
        self.set_center_of_mass(Some(center));
        self
    }

    /// Sets the moments of inertia about its own axes in kg·m², in place of those of its colliders.
    /// Nothing turns it about an axis whose moment is zero.
    #[must_use]
    #[doc(alias = "inertiaTensor")]
    pub fn with_inertia(mut self, moments: Angular) -> Self {
        self.set_inertia(Some(moments));
        self
    }

    /// Whether only your code moves it. A relayed body reports what it is on the server.
    #[must_use]
    #[inline]
    pub fn is_kinematic(&self) -> bool {
        self.settings.kinematic
    }

    /// In kilograms.
    #[must_use]
    pub fn mass(&self) -> f32 {
        self.settings.mass
    }

    /// How quickly it slows down.
    #[must_use]
    pub fn linear_damping(&self) -> f32 {
        self.settings.linear_damping
    }

    /// How quickly its spin slows down.
    #[must_use]
    pub fn angular_damping(&self) -> f32 {
        self.settings.angular_damping
    }

    /// What gravity is multiplied by.
    #[must_use]
    pub fn gravity_scale(&self) -> f32 {
        self.settings.gravity_scale
    }

    /// Its locked axes.
    #[must_use]
    pub fn locks(&self) -> AxisLocks {
        self.settings.locks
    }

    /// Whether it has continuous collision detection against other bodies.
    #[must_use]
    pub fn has_ccd(&self) -> bool {
        self.settings.ccd
    }

    /// Whether it sets off every sensor along its path.
    #[must_use]
    pub fn has_sensor_sweep(&self) -> bool {
        self.settings.sweeps_sensors
    }

    /// Whether it passes through the body that holds it.
    #[must_use]
    pub fn ignores_parent(&self) -> bool {
        self.settings.ignores_parent
    }

    /// Whether it may fall asleep.
    #[must_use]
    pub fn can_sleep(&self) -> bool {
        self.settings.can_sleep
    }

    /// The centre of mass in its own space. Colliders count from its spawn, and their changes from
    /// the next step.
    #[must_use]
    pub fn center_of_mass(&self) -> Vector {
        self.settings.center()
    }

    /// The centre of mass in the world.
    #[must_use]
    pub fn world_center_of_mass(&self) -> Vector {
        dim::to_isometry(self.transform.pose()).transform_point(self.center_of_mass())
    }

    /// The principal moments of inertia, in kg·m².
    #[must_use]
    pub fn inertia(&self) -> Angular {
        self.settings.inertia().moments
    }

    /// Makes it kinematic, which stops it, or dynamic, which keeps the velocity of its last move.
    #[doc(alias = "isKinematic")]
    pub fn set_kinematic(&mut self, kinematic: bool) {
        if kinematic == self.settings.kinematic {
            return;
        }
        self.change(|it| &mut it.kinematic, kinematic);
        if kinematic {
            (self.velocity.linear, self.velocity.angular) = (Vector::ZERO, ZERO_ANGULAR);
        } else {
            self.take_kinematic_target()
                .into_iter()
                .for_each(|target| self.transform.set_pose(target));
            self.set_velocity(self.velocity.linear);
        }
    }

    /// See [`with_mass`](Self::with_mass).
    pub fn set_mass(&mut self, mass: f32) {
        if validate_positive("mass", mass) && mass != self.mass() {
            self.change(|it| &mut it.mass, mass);
        }
    }

    /// See [`with_linear_damping`](Self::with_linear_damping).
    pub fn set_linear_damping(&mut self, damping: f32) {
        if validate_not_negative("damping", damping) && damping != self.linear_damping() {
            self.settings.edit().linear_damping = damping;
        }
    }

    /// See [`with_angular_damping`](Self::with_angular_damping).
    pub fn set_angular_damping(&mut self, damping: f32) {
        if validate_not_negative("damping", damping) && damping != self.angular_damping() {
            self.settings.edit().angular_damping = damping;
        }
    }

    /// See [`with_gravity_scale`](Self::with_gravity_scale).
    pub fn set_gravity_scale(&mut self, scale: f32) {
        if validate(scale.is_finite(), "gravity scale", scale, "finite")
            && scale != self.gravity_scale()
        {
            self.change(|it| &mut it.gravity_scale, scale);
        }
    }

    /// See [`with_locks`](Self::with_locks).
    pub fn set_locks(&mut self, locks: AxisLocks) {
        if locks != self.locks() {
            self.change(|it| &mut it.locks, locks);
            self.set_velocity(self.velocities().0);
        }
    }

    /// See [`with_ccd`](Self::with_ccd).
    pub fn set_ccd(&mut self, ccd: bool) {
        if ccd != self.has_ccd() {
            self.settings.edit().ccd = ccd;
        }
    }

    /// See [`with_sensor_sweep`](Self::with_sensor_sweep).
    pub fn set_sensor_sweep(&mut self, sweep: bool) {
        if sweep != self.has_sensor_sweep() {
            self.settings.edit().sweeps_sensors = sweep;
        }
    }

    /// See [`with_ignore_parent`](Self::with_ignore_parent).
    pub fn set_ignore_parent(&mut self, ignore: bool) {
        if ignore != self.ignores_parent() {
            self.settings.edit().ignores_parent = ignore;
        }
    }

    /// See [`with_can_sleep`](Self::with_can_sleep).
    pub fn set_can_sleep(&mut self, can_sleep: bool) {
        if can_sleep != self.can_sleep() {
            self.settings.edit().can_sleep = can_sleep;
            self.wake_up();
        }
    }

    /// See [`with_center_of_mass`](Self::with_center_of_mass). `None` goes back to the colliders'.
    pub fn set_center_of_mass(&mut self, center: Option<Vector>) {
        let finite = center.is_none_or(Vector::is_finite);
        if validate(finite, "centre of mass", center, "finite") && center != self.settings.center {
            self.change(|it| &mut it.center, center);
        }
    }

    /// See [`with_inertia`](Self::with_inertia). `None` goes back to the colliders'.
    pub fn set_inertia(&mut self, moments: Option<Angular>) {
        let valid = moments.is_none_or(|it| it.is_finite() && dim::min_component(it) >= 0.0);
        if validate(valid, "inertia", moments, "finite and not negative")
            && moments != self.settings.inertia
        {
            self.change(|it| &mut it.inertia, moments);
        }
    }

    /// Changes a setting that may unbalance a body at rest. A new body that is to start asleep
    /// stays so.
    fn change<T>(&mut self, field: impl FnOnce(&mut BodySettings) -> &mut T, value: T) {
        *field(self.settings.edit()) = value;
        if self.is_prepared() || self.settings.kinematic {
            self.wake_up();
        }
    }

    #[inline]
    pub(crate) fn is_prepared(&self) -> bool {
        self.settings.delta > 0.0
    }

    /// Gives the body its mass distribution and the tick's length, then applies the pending forces.
    pub(crate) fn prepare(&mut self, distribution: MassDistribution, delta: f32) {
        if self.settings.delta == delta && self.settings.distribution.is_near(distribution) {
            return;
        }
        let settings = self.settings.edit();
        (settings.distribution, settings.delta) = (distribution, delta);
        for applied in std::mem::take(&mut settings.pending_forces) {
            self.apply(applied);
        }
    }
}
