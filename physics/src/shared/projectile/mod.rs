//! The projectile module: its state, and how it rests on a support.

mod accessors;
mod flight;
mod settings;
mod signal;

use std::fmt;

use prediction::__private::Accurate;
use prediction::{
    FloatAccuracy, IdentityId, Pose, PredictedModule, PredictedTransform, Sim, module, predicted,
};

use super::body::Velocity;
use super::cast::QueryShape;
use super::dim::{self, Vector, ZERO_ANGULAR};
use super::engine::{FlightChord, PhysicsEngine};
use super::platforms::displacement;
use super::query::PhysicsQueries;
use super::rewind::RelayedTargets;
use crate::field_wrappers::Interned;
use crate::validate::validate;
use flight::Flight;
use settings::ProjectileSettings;
pub use signal::ProjectileHit;

/// A projectile stays at rest while its support is this near, in metres. That covers the
/// quantisation error.
const SUPPORT_REACH_METRES: f32 = 0.1;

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
    #[predicted(__moved_by = velocity)]
    transform: PredictedTransform,
    velocity: Accurate<Velocity>,
    support: Option<IdentityId>,
    /// The support's pose before the step. It lasts from `late_simulate` to `post_simulate`.
    support_pose: Option<Pose>,
    settings: Interned<ProjectileSettings>,
}

#[module]
impl PredictedModule for PredictedProjectile {
    fn initialize(&mut self, sim: &mut Sim<'_>) {
        if let Some(engine) = PhysicsEngine::required(sim, "a projectile") {
            self.scale_default(engine.length_unit());
        }
    }

    fn late_simulate(&mut self, sim: &mut Sim<'_>) {
        let valid = self.settings.is_valid()
            && self.position().is_finite()
            && self.velocity().length_squared().is_finite();
        let can_fly = valid && !self.transform.is_relative();
        let Some(engine) = PhysicsEngine::of(sim).filter(|_| can_fly) else {
            return;
        };
        let metre = engine.length_unit();
        self.scale_default(metre);
        self.support = (self.support).filter(|id| self.is_supported_by(*id, metre, sim));
        if let Some(support) = self.support {
            self.support_pose = engine.pose_of(support);
            if self.settings.sweeps_sensors {
                engine.note_flight(FlightChord {
                    id: sim.id(),
                    radius: self.radius(),
                    points: [self.position(); 2],
                    fractions: [0.0, 1.0],
                });
            }
            return;
        }
        let filter = self.filter().exclude(sim.id());
        let (position, velocity) = (self.position(), self.velocity());
        let rewound = (self.settings.shooter).and_then(|it| RelayedTargets::of(it, sim));
        let (settings, rewound) = (&self.settings, rewound.as_ref());
        let mut flight = Flight::new(position, velocity, settings, &filter, engine, rewound, sim);
        let support = flight.run();
        let (position, velocity) = (flight.position, flight.velocity);
        self.support = support;
        self.write_position(position);
        self.try_set_velocity(velocity);
    }

    fn post_simulate(&mut self, sim: &mut Sim<'_>) {
        if let Some((from, support)) = self.support_pose.take().zip(self.support)
            && let Some(to) = PhysicsEngine::of(sim).and_then(|it| it.pose_of(support))
            && to != from
        {
            self.write_position(self.position() + displacement(self.position(), from, to));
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
                angular: ZERO_ANGULAR,
                accuracy: FloatAccuracy::Full,
            },
            support: None,
            support_pose: None,
            settings: Interned::new(ProjectileSettings::default()),
        };
        projectile.write_position(position);
        projectile.try_set_velocity(velocity);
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
        dim::from_vec3(self.transform.position())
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
        self.write_position(position);
        if position.is_finite() {
            self.support = None;
        }
    }

    /// Sets the velocity. Any but zero ends its rest.
    pub fn set_velocity(&mut self, velocity: Vector) {
        if self.try_set_velocity(velocity) && velocity != Vector::ZERO {
            self.support = None;
        }
    }

    fn write_position(&mut self, position: Vector) {
        let position = dim::to_vec3(position, self.transform.position());
        self.transform.set_position(position);
    }

    fn try_set_velocity(&mut self, velocity: Vector) -> bool {
        let finite = velocity.length_squared().is_finite();
        if validate(finite, "velocity", velocity, "finite") {
            self.velocity.linear = velocity;
        }
        finite
    }

    fn scale_default(&mut self, metre: f32) {
        if metre != 1.0 && self.settings.default_radius {
            self.set_radius(self.radius() * metre);
        }
    }

    fn is_supported_by(&self, support: IdentityId, metre: f32, sim: &Sim<'_>) -> bool {
        let reach = QueryShape::ball(self.radius() + SUPPORT_REACH_METRES * metre);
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
