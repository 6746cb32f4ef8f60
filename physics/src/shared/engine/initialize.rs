//! The hooks of bodies and colliders. `initialize` needs the engine, which is built on both.

use prediction::{PredictedModule, Sim, module};

use super::super::body::{MassDistribution, PredictedRigidbody};
use super::super::collider::PredictedCollider;
use super::PhysicsEngine;

#[module]
impl PredictedModule for PredictedRigidbody {
    fn initialize(&mut self, sim: &mut Sim<'_>) {
        let Some(engine) = PhysicsEngine::required(sim, "a body") else {
            return;
        };
        self.last_step = None;
        let colliders = sim.modules::<PredictedCollider>().map(|it| &*it.settings);
        self.prepare(
            MassDistribution::of(colliders, engine.assets()),
            sim.delta(),
        );
    }
}

#[module(dynamic)]
impl PredictedModule for PredictedCollider {
    fn initialize(&mut self, sim: &mut Sim<'_>) {
        PhysicsEngine::required(sim, "a collider");
        // A clone has the past of its original.
        self.contacts.0.clear();
        self.last_step = None;
    }

    fn interpolate(&self, next: &Self, t: f32) -> Self {
        self.blended(next, t)
    }

    fn __on_derived(&mut self) {
        self.mark_derived();
    }
}
