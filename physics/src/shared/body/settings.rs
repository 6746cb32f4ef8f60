//! What seldom changes on a body.

use prediction::Predicted;

use super::dim::rapier::prelude::{LockedAxes, MassProperties};
use super::dim::{self, Angular, Inertia, NO_SPIN, Vector};
use super::forces::Push;
use super::{Distribution, PredictedRigidbody};
use crate::AxisLocks;
use crate::guard::{accept, is_not_negative, is_positive, not_negative, positive};

#[derive(Predicted, Clone, Debug)]
pub(crate) struct BodySettings {
    pub kinematic: bool,
    pub mass: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub gravity_scale: f32,
    pub locks: AxisLocks,
    pub ccd: bool,
    pub can_sleep: bool,
    center: Option<Vector>,
    inertia: Option<Angular>,
    /// From the colliders.
    pub distribution: Distribution,
    /// The length of a tick. Zero until the body is in a world.
    pub delta: f32,
    /// Forces that wait for `delta` and `distribution`.
    pub early: Vec<Push>,
}

impl Default for BodySettings {
    fn default() -> Self {
        Self {
            kinematic: false,
            mass: 1.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locks: AxisLocks::NONE,
            ccd: false,
            can_sleep: true,
            center: None,
            inertia: None,
            distribution: Distribution::default(),
            delta: 0.0,
            early: Vec::new(),
        }
    }
}

impl BodySettings {
    pub fn center(&self) -> Vector {
        self.center.unwrap_or(self.distribution.center)
    }

    pub fn inertia(&self) -> Inertia {
        let mut natural = self.distribution.inertia;
        natural.moments *= self.mass;
        self.inertia.map_or(natural, Inertia::about_own_axes)
    }

    pub fn mass_properties(&self) -> MassProperties {
        self.inertia().with(self.center(), self.mass)
    }

    pub fn locked_axes(&self) -> LockedAxes {
        let locked = dim::AXES
            .into_iter()
            .filter(|(lock, _)| self.locks.contains(*lock));
        locked.map(|(_, axis)| axis).collect()
    }

    /// Whether rapier can take them. States from the network have passed no setter.
    pub fn is_sound(&self) -> bool {
        is_positive(self.mass)
            && is_not_negative(self.linear_damping)
            && is_not_negative(self.angular_damping)
            && self.gravity_scale.is_finite()
            && self.center().is_finite()
            && self.inertia().is_sound()
    }
}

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
            (self.velocity.linear, self.velocity.angular) = (Vector::ZERO, NO_SPIN);
        } else {
            self.take_goal()
                .into_iter()
                .for_each(|goal| self.transform.set_pose(goal));
            self.set_velocity(self.velocity.linear);
        }
    }

    /// See [`with_mass`](Self::with_mass).
    pub fn set_mass(&mut self, mass: f32) {
        if positive("mass", mass) && mass != self.mass() {
            self.change(|it| &mut it.mass, mass);
        }
    }

    /// See [`with_linear_damping`](Self::with_linear_damping).
    pub fn set_linear_damping(&mut self, damping: f32) {
        if not_negative("damping", damping) && damping != self.linear_damping() {
            self.settings.edit().linear_damping = damping;
        }
    }

    /// See [`with_angular_damping`](Self::with_angular_damping).
    pub fn set_angular_damping(&mut self, damping: f32) {
        if not_negative("damping", damping) && damping != self.angular_damping() {
            self.settings.edit().angular_damping = damping;
        }
    }

    /// See [`with_gravity_scale`](Self::with_gravity_scale).
    pub fn set_gravity_scale(&mut self, scale: f32) {
        if accept(scale.is_finite(), "gravity scale", scale, "finite")
            && scale != self.gravity_scale()
        {
            self.change(|it| &mut it.gravity_scale, scale);
        }
    }

    /// See [`with_locks`](Self::with_locks).
    pub fn set_locks(&mut self, locks: AxisLocks) {
        if locks != self.locks() {
            self.change(|it| &mut it.locks, locks);
            self.set_velocity(self.motion().0);
        }
    }

    /// See [`with_ccd`](Self::with_ccd).
    pub fn set_ccd(&mut self, ccd: bool) {
        if ccd != self.has_ccd() {
            self.settings.edit().ccd = ccd;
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
        if accept(finite, "centre of mass", center, "finite") && center != self.settings.center {
            self.change(|it| &mut it.center, center);
        }
    }

    /// See [`with_inertia`](Self::with_inertia). `None` goes back to the colliders'.
    pub fn set_inertia(&mut self, moments: Option<Angular>) {
        let sound = moments.is_none_or(|it| it.is_finite() && dim::least(it) >= 0.0);
        if accept(sound, "inertia", moments, "finite and not negative")
            && moments != self.settings.inertia
        {
            self.change(|it| &mut it.inertia, moments);
        }
    }

    /// Changes a setting that may upset a body at rest. A new body that is to start asleep stays so.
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

    /// Tells the body what only its world knows.
    pub(crate) fn prepare(&mut self, distribution: Distribution, delta: f32) {
        if self.settings.delta == delta && self.settings.distribution.is_near(distribution) {
            return;
        }
        let settings = self.settings.edit();
        (settings.distribution, settings.delta) = (distribution, delta);
        for push in std::mem::take(&mut settings.early) {
            self.apply(push);
        }
    }
}
