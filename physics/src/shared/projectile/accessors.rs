//! The builders, getters and setters of a projectile's settings.

use prediction::PlayerId;

use super::PredictedProjectile;
use super::settings::{MAX_EXCLUDED, is_fraction};
use crate::filter::QueryFilter;
use crate::validate::{validate, validate_not_negative, validate_positive};

impl PredictedProjectile {
    /// Sets what it can hit, by default all but sensors. The filter may exclude up to 16 identities,
    /// such as the shooter. It never hits its own identity.
    #[must_use]
    pub fn with_filter(mut self, filter: QueryFilter) -> Self {
        self.set_filter(filter);
        self
    }

    /// What it can hit.
    pub fn filter(&self) -> QueryFilter {
        QueryFilter {
            layers: !self.settings.ignored_layers,
            sensors: self.settings.sensors,
            excluded: self.settings.excluded[..].into(),
        }
    }

    /// See [`with_filter`](Self::with_filter).
    pub fn set_filter(&mut self, filter: QueryFilter) {
        let fits = filter.excluded.len() <= MAX_EXCLUDED;
        if validate(
            fits,
            "filter",
            &filter,
            "one that excludes at most 16 identities",
        ) {
            let settings = self.settings.edit();
            (settings.ignored_layers, settings.sensors) = (!filter.layers, filter.sensors);
            settings.excluded = filter.excluded.into_vec();
        }
    }

    /// Makes it fly among the targets as a player sees them, usually `sim.owner()` of the gun. Those
    /// with a [`ColliderRollback`](crate::ColliderRollback) that are relayed to that player are rewound,
    /// within the caps of lag compensation. The default is `None`: all are where they are now.
    #[must_use]
    pub fn with_lag_compensation(mut self, shooter: impl Into<Option<PlayerId>>) -> Self {
        self.set_lag_compensation(shooter);
        self
    }

    /// The player whose view of the targets it flies in.
    #[must_use]
    pub fn lag_compensation(&self) -> Option<PlayerId> {
        self.settings.shooter
    }

    /// See [`with_lag_compensation`](Self::with_lag_compensation).
    pub fn set_lag_compensation(&mut self, shooter: impl Into<Option<PlayerId>>) {
        self.settings.edit().shooter = shooter.into();
    }

    /// Makes it set off every sensor along its path, however thin. By default a sensor notices only
    /// the identity's colliders, and only where a tick ends.
    #[must_use]
    pub fn with_sensor_sweep(mut self, sweep: bool) -> Self {
        self.set_sensor_sweep(sweep);
        self
    }

    /// Whether it sets off every sensor along its path.
    #[must_use]
    pub fn has_sensor_sweep(&self) -> bool {
        self.settings.sweeps_sensors
    }

    /// See [`with_sensor_sweep`](Self::with_sensor_sweep).
    pub fn set_sensor_sweep(&mut self, sweep: bool) {
        self.settings.edit().sweeps_sensors = sweep;
    }

    /// Sets its radius, by default 0.05 m. It must be above zero.
    #[must_use]
    pub fn with_radius(mut self, metres: f32) -> Self {
        self.set_radius(metres);
        self
    }

    /// Multiplies the plugin's gravity. The default is 1, and 0 turns it off.
    #[must_use]
    pub fn with_gravity_scale(mut self, scale: f32) -> Self {
        self.set_gravity_scale(scale);
        self
    }

    /// Sets the fraction of its speed into a surface that it gets back, from 0 to 1. With the
    /// default of 0 it sticks to the first thing that it hits.
    #[doc(alias = "bounciness")]
    #[must_use]
    pub fn with_bounce(mut self, fraction: f32) -> Self {
        self.set_bounce(fraction);
        self
    }

    /// Sets the coefficient of friction of its bounces and slides, by default 0.2.
    #[must_use]
    pub fn with_friction(mut self, friction: f32) -> Self {
        self.set_friction(friction);
        self
    }

    /// Its radius.
    #[must_use]
    pub fn radius(&self) -> f32 {
        self.settings.radius
    }

    /// What gravity is multiplied by.
    #[must_use]
    pub fn gravity_scale(&self) -> f32 {
        self.settings.gravity_scale
    }

    /// The fraction of its speed into a surface that it gets back.
    #[must_use]
    pub fn bounce(&self) -> f32 {
        self.settings.bounce
    }

    /// The coefficient of friction of its bounces and slides.
    #[must_use]
    pub fn friction(&self) -> f32 {
        self.settings.friction
    }

    /// See [`with_radius`](Self::with_radius).
    pub fn set_radius(&mut self, metres: f32) {
        if validate_positive("radius", metres) {
            let settings = self.settings.edit();
            (settings.radius, settings.default_radius) = (metres, false);
        }
    }

    /// See [`with_gravity_scale`](Self::with_gravity_scale).
    pub fn set_gravity_scale(&mut self, scale: f32) {
        if validate(scale.is_finite(), "gravity scale", scale, "finite") {
            self.settings.edit().gravity_scale = scale;
        }
    }

    /// See [`with_bounce`](Self::with_bounce).
    pub fn set_bounce(&mut self, fraction: f32) {
        if validate(is_fraction(fraction), "bounce", fraction, "from 0 to 1") {
            self.settings.edit().bounce = fraction;
        }
    }

    /// See [`with_friction`](Self::with_friction).
    pub fn set_friction(&mut self, friction: f32) {
        if validate_not_negative("friction", friction) {
            self.settings.edit().friction = friction;
        }
    }
}
