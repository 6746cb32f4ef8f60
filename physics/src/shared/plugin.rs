//! The settings of a physics world.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use prediction::__private::{Engine, FindGround, Ground, setting_error};
use prediction::{Error, Plugin};

use super::asset::{Assets, ColliderAsset, MAX_KEY};
use super::character::PredictedCharacter;
use super::dim::{PLUGIN_NAME, Vector};
use super::engine::{EngineConfig, PhysicsEngine};
use super::projectile::PredictedProjectile;

const MAX_SOLVER_ITERATIONS: usize = 64;
const LENGTH_UNITS: RangeInclusive<f32> = 0.001..=10_000.0;
const EARTH_GRAVITY: f32 = 9.81;

/// The plugin that steps bodies and colliders. Peers whose settings or assets differ can't connect.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias = "BuiltInSystems", alias = "PhysicsProvider")]
pub struct Physics {
    gravity: Option<Vector>,
    solver_iterations: usize,
    length_unit: f32,
    assets: BTreeMap<String, ColliderAsset>,
    rebuild_on_restore: bool,
}

impl Default for Physics {
    fn default() -> Self {
        Self {
            gravity: None,
            solver_iterations: 4,
            length_unit: 1.0,
            assets: BTreeMap::new(),
            rebuild_on_restore: false,
        }
    }
}

impl Physics {
    /// In the game's units a second squared. The default is 9.81 m/s² along negative y.
    pub fn gravity(mut self, gravity: Vector) -> Self {
        self.gravity = Some(gravity);
        self
    }

    /// From 1 to 64, and 4 by default. More make stacks stiffer and a step slower.
    pub fn solver_iterations(mut self, iterations: usize) -> Self {
        self.solver_iterations = iterations;
        self
    }

    /// How many of the game's units make a metre, from 0.001 to 10,000, such as 100 in a game in
    /// pixels. The default is 1. Tolerances, speed limits and defaults follow it. Every length that
    /// you give or get is in the game's units.
    #[doc(alias = "pixels_per_meter")]
    pub fn length_unit(mut self, units_per_metre: f32) -> Self {
        self.length_unit = units_per_metre;
        self
    }

    /// Leaves rapier's own state out of saves, and ignores it in them, so that a restored match goes on
    /// closely but not bit for bit. Turn it on for saves from strangers: rapier trusts that state, and
    /// checksums catch damage but not forgery. Without the `deterministic` feature it is always so.
    pub fn rebuild_on_restore(mut self, rebuild: bool) -> Self {
        self.rebuild_on_restore = rebuild;
        self
    }

    /// Registers a shape under a key of up to 64 bytes, in place of any that had the key.
    pub fn asset(mut self, key: impl Into<String>, asset: ColliderAsset) -> Self {
        self.assets.insert(key.into(), asset);
        self
    }
}

impl Plugin for Physics {
    fn __engine(self) -> Result<Box<dyn Engine>, Error> {
        let Self {
            gravity,
            solver_iterations,
            length_unit,
            ..
        } = self;
        if !LENGTH_UNITS.contains(&length_unit) {
            return Err(setting_error("length_unit", "must be from 0.001 to 10,000"));
        }
        let gravity = gravity.unwrap_or(Vector::ZERO.with_y(-EARTH_GRAVITY * length_unit));
        if !gravity.is_finite() {
            return Err(setting_error("gravity", "must be finite"));
        }
        if !(1..=MAX_SOLVER_ITERATIONS).contains(&solver_iterations) {
            let problem = format!("must be from 1 to {MAX_SOLVER_ITERATIONS}");
            return Err(setting_error("solver_iterations", problem));
        }
        let mut description = vec![
            format!("{PLUGIN_NAME} gravity {gravity}"),
            format!("{PLUGIN_NAME} solver_iterations {solver_iterations}"),
            format!("{PLUGIN_NAME} length_unit {length_unit}"),
        ];
        let mut assets = Assets::new();
        for (key, asset) in self.assets {
            description.push(format!("{PLUGIN_NAME} asset {key}: {asset:?}"));
            let fail =
                |problem| setting_error("asset", format!("the {} `{key}` {problem}", asset.kind));
            if key.len() > MAX_KEY {
                return Err(fail(format!("has a key of over {MAX_KEY} bytes")));
            }
            let shape = asset.shape.map_err(fail)?;
            assets.insert(key, shape);
        }
        let config = EngineConfig {
            gravity,
            solver_iterations,
            length_unit,
            assets,
            riders: riders(),
            description,
            #[cfg(feature = "deterministic")]
            rebuild_on_restore: self.rebuild_on_restore,
        };
        Ok(Box::new(PhysicsEngine::new(config)))
    }
}

/// The modules that move with what they stand or lie on, and so are drawn on it.
fn riders() -> Vec<(TypeId, FindGround)> {
    let character: FindGround = |modules| {
        let id = modules.first::<PredictedCharacter>()?.ground()?;
        Some(Ground { id, upright: true })
    };
    let projectile: FindGround = |modules| {
        let id = modules.first::<PredictedProjectile>()?.resting_on()?;
        Some(Ground { id, upright: false })
    };
    vec![
        (TypeId::of::<PredictedCharacter>(), character),
        (TypeId::of::<PredictedProjectile>(), projectile),
    ]
}
