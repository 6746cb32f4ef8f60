//! The projectile module: its state, and its rest.

mod flight;
mod settings;

use std::fmt;

use prediction::__private::Accurate;
use prediction::{
    FloatAccuracy, IdentityId, Pose, PredictedModule, PredictedTransform, Signal, Sim, module,
    predicted,
};

use super::body::Velocity;
use super::carry::shift;
use super::dim::{self, NO_SPIN, Vector};
use super::engine::PhysicsEngine;
use super::probe::QueryShape;
use super::query::PhysicsQueries;
use crate::guard::accept;
use crate::wire::Shared;
use flight::Flight;
use settings::ProjectileSettings;

/// A projectile stays at rest while its support is this near, in metres. That covers the wire's error.
const HOLD_METRES: f32 = 0.1;

/// A small ball that flies by casts, with no body. It holds its identity's [`PredictedTransform`].
///
/// It moves in `late_simulate`, and sends its own identity a [`ProjectileHit`] for each hit. It
/// pushes nothing, and nothing sees it unless the identity also has a collider. A value that is not
/// finite or is out of range is refused with a logged error.
#[predicted]
#[derive(Clone)]
#[doc(alias = "PredictedProjectile3D")]
pub struct PredictedProjectile {
    #[module]
    transform: PredictedTransform,
    velocity: Accurate<Velocity>,
    support: Option<IdentityId>,
    /// The support's pose before the step. It lasts from `late_simulate` to `post_simulate`.
    footing: Option<Pose>,
    settings: Shared<ProjectileSettings>,
}

/// A projectile has hit a collider. The projectile's identity gets it, after that tick's flight.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ProjectileHit {
    /// The identity that it hit.
    pub other: IdentityId,
    /// The tag of that identity's collider.
    pub other_tag: u32,
    /// On the collider, in world space.
    pub point: Vector,
    /// Out of the collider, of unit length.
    pub normal: Vector,
    /// The other's velocity at the point less the projectile's, just before the hit.
    pub relative_velocity: Vector,
}

impl Signal for ProjectileHit {}

#[module]
impl PredictedModule for PredictedProjectile {
    fn initialize(&mut self, sim: &mut Sim<'_>) {
        PhysicsEngine::required(sim, "a projectile");
    }

    fn late_simulate(&mut self, sim: &mut Sim<'_>) {
        let sound = self.settings.is_sound()
            && self.position().is_finite()
            && self.velocity().length_squared().is_finite();
        let free = sound && !self.transform.is_relative();
        let Some(engine) = PhysicsEngine::of(sim).filter(|_| free) else {
            return;
        };
        self.support = self.support.filter(|id| self.is_held_by(*id, sim));
        if let Some(support) = self.support {
            self.footing = engine.pose_of(support);
            return;
        }
        let filter = self.filter().exclude(sim.id());
        let mut flight = Flight::new(self, &filter, engine, sim);
        let support = flight.run();
        let (position, velocity) = (flight.position, flight.velocity);
        self.support = support;
        self.place(position);
        self.launch(velocity);
    }

    fn post_simulate(&mut self, sim: &mut Sim<'_>) {
        if let Some((from, support)) = self.footing.take().zip(self.support)
            && let Some(to) = PhysicsEngine::of(sim).and_then(|it| it.pose_of(support))
            && to != from
        {
            self.place(self.position() + shift(self.position(), from, to));
            if to.rotation != from.rotation {
                let turn = to.rotation * from.rotation.inverse();
                self.transform
                    .set_rotation(turn * self.transform.rotation());
            }
        }
    }
}

impl PredictedProjectile {
    /// A projectile at a position, with a velocity in metres a second.
    #[must_use]
    pub fn new(position: Vector, velocity: Vector) -> Self {
        let mut projectile = Self {
            transform: PredictedTransform::default(),
            velocity: Accurate {
                linear: Vector::ZERO,
                angular: NO_SPIN,
                accuracy: FloatAccuracy::Full,
            },
            support: None,
            footing: None,
            settings: Shared::new(ProjectileSettings::default()),
        };
        projectile.place(position);
        projectile.launch(velocity);
        projectile
    }

    /// Sets how finely the pose and the velocity are sent.
    #[must_use]
    pub fn with_accuracy(mut self, accuracy: FloatAccuracy) -> Self {
        self.transform = self.transform.with_accuracy(accuracy);
        self.velocity.accuracy = accuracy;
        self
    }

    /// The identity's transform.
    #[must_use]
    pub fn transform(&self) -> &PredictedTransform {
        &self.transform
    }

    /// The identity's transform, to change. While it is relative, the projectile does not fly.
    pub fn transform_mut(&mut self) -> &mut PredictedTransform {
        &mut self.transform
    }

    /// Where its centre is.
    #[must_use]
    pub fn position(&self) -> Vector {
        dim::flatten(self.transform.position())
    }

    /// In metres a second. Zero at rest, also on something that moves.
    #[must_use]
    pub fn velocity(&self) -> Vector {
        match self.support {
            Some(_) => Vector::ZERO,
            None => self.velocity.linear,
        }
    }

    /// What it lies on or sticks to, once it has come to rest. It moves with that, and flies on if
    /// that goes away.
    #[must_use]
    pub fn resting_on(&self) -> Option<IdentityId> {
        self.support
    }

    /// Puts it at a position at once, through anything. That ends its rest.
    pub fn set_position(&mut self, position: Vector) {
        self.place(position);
        if position.is_finite() {
            self.support = None;
        }
    }

    /// Sets the velocity. Any but zero ends its rest.
    pub fn set_velocity(&mut self, velocity: Vector) {
        if self.launch(velocity) && velocity != Vector::ZERO {
            self.support = None;
        }
    }

    fn place(&mut self, position: Vector) {
        let position = dim::lift(position, self.transform.position());
        self.transform.set_position(position);
    }

    fn launch(&mut self, velocity: Vector) -> bool {
        let finite = velocity.length_squared().is_finite();
        if accept(finite, "velocity", velocity, "finite") {
            self.velocity.linear = velocity;
        }
        finite
    }

    fn is_held_by(&self, support: IdentityId, sim: &Sim<'_>) -> bool {
        let reach = QueryShape::ball(self.radius() + HOLD_METRES);
        let near = PhysicsQueries::of(sim).overlap(reach, self.position(), self.filter());
        sim.exists(support) && near.iter().any(|it| it.identity == support)
    }
}

impl fmt::Debug for PredictedProjectile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PredictedProjectile")
            .field("position", &self.position())
            .field("velocity", &self.velocity())
            .field("resting_on", &self.support)
            .finish_non_exhaustive()
    }
}
