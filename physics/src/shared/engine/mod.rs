//! Keeps a rapier world in step with the identities.
//!
//! The states are the truth. Before a step, whatever differs from what rapier was last told is
//! written to it; after the step, the bodies that moved are read back. Nothing of rapier is saved for
//! a rollback, which is just another set of differences.

mod doubts;
mod motion;
mod poses;
mod slot;
mod space;
mod sync;
mod touches;

use std::any::TypeId;
use std::sync::Arc;

use prediction::__private::{Engine, Parts, Stage, engine, fail, setting_error};
use prediction::{Error, IdentityId, SimWorld};

use super::asset::Assets;
use super::body::PredictedRigidbody;
use super::collider::PredictedCollider;
use super::dim::rapier::prelude::RigidBodyHandle;
use super::dim::{self, PLUGIN, Vector};
use doubts::Doubts;
use slot::Slot;
pub(crate) use space::Space;

const MODULES: [TypeId; 2] = [
    TypeId::of::<PredictedRigidbody>(),
    TypeId::of::<PredictedCollider>(),
];

#[derive(Default)]
pub(crate) struct Setup {
    pub gravity: Vector,
    pub solver_iterations: usize,
    pub assets: Assets,
    pub description: Vec<String>,
}

/// Why the states are being written to rapier.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// A step is next.
    Step,
    /// Server-only code ran.
    Server,
    /// A client took in the server's word. It says who sleeps, so these changes wake nobody.
    Correction,
}

#[derive(Clone)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(crate) struct PhysicsEngine {
    #[cfg_attr(feature = "deterministic", serde(skip))]
    setup: Arc<Setup>,
    space: Space,
    /// One for each identity with a body or a collider, sorted by id.
    slots: Vec<Slot>,
    /// The slot of each rapier body, by the index of its handle.
    owners: Vec<usize>,
    /// The identities that keep sets of touching colliders.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::packed"))]
    listeners: Vec<IdentityId>,
    /// The identities whose transforms are relative.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::packed"))]
    followers: Vec<IdentityId>,
    /// Bodies that were put to sleep along with a change for which rapier would wake them.
    drowsy: Vec<RigidBodyHandle>,
    /// Whether a correction made such changes, to any body.
    jolted: bool,
    #[cfg_attr(feature = "deterministic", serde(skip))]
    doubts: Doubts,
    steps: u64,
    #[cfg_attr(feature = "deterministic", serde(with = "crate::packed"))]
    changed: Vec<IdentityId>,
}

impl PhysicsEngine {
    pub fn new(setup: Setup) -> Self {
        Self {
            space: Space::new(setup.gravity, setup.solver_iterations),
            setup: Arc::new(setup),
            slots: Vec::new(),
            owners: Vec::new(),
            listeners: Vec::new(),
            followers: Vec::new(),
            drowsy: Vec::new(),
            jolted: false,
            doubts: Doubts::default(),
            steps: 0,
            changed: Vec::new(),
        }
    }

    pub fn of<'w>(world: &SimWorld<'w>) -> Option<&'w Self> {
        engine(world)
    }

    /// The same, but the update fails without one.
    pub fn required<'w>(world: &SimWorld<'w>, user: &str) -> Option<&'w Self> {
        let engine = Self::of(world);
        if engine.is_none() {
            let problem = format!("is missing for {user}: add `.plugin({PLUGIN}::default())`");
            fail(world, setting_error("plugin", problem));
        }
        engine
    }

    pub fn space(&self) -> &Space {
        &self.space
    }

    pub fn assets(&self) -> &Assets {
        &self.setup.assets
    }

    fn find(&self, id: IdentityId) -> Option<usize> {
        self.slots.binary_search_by_key(&id, |slot| slot.id).ok()
    }
}

impl Engine for PhysicsEngine {
    fn describe(&self) -> Vec<String> {
        self.setup.description.clone()
    }

    fn refresh(&mut self, stage: &mut Stage<'_>) {
        let cause = if stage.is_client() {
            Cause::Correction
        } else {
            Cause::Server
        };
        self.sync(stage, cause);
    }

    fn step(&mut self, stage: &mut Stage<'_>) {
        self.settle_correction();
        self.sync(stage, Cause::Step);
        self.settle_drowsy();
        self.space.step(stage.delta());
        self.read_back(stage);
        self.signal_touches(stage);
        self.steps += 1;
    }

    fn is_approximate(&self, identity: Parts<'_>) -> bool {
        let body = identity.first::<PredictedRigidbody>();
        body.is_some_and(|it| !it.is_kinematic() && !it.is_sleeping())
    }

    fn fork(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    #[cfg(feature = "deterministic")]
    fn portable(&self) -> Result<&dyn prediction::__private::Portable, Error> {
        Ok(self)
    }

    #[cfg(not(feature = "deterministic"))]
    fn portable(&self) -> Result<&dyn prediction::__private::Portable, Error> {
        let problem =
            "is deterministic, so turn on the `deterministic` feature of `prediction-physics`";
        Err(setting_error("replication", problem))
    }
}

#[cfg(feature = "deterministic")]
impl prediction::__private::Portable for PhysicsEngine {
    fn save(&self) -> Result<Vec<u8>, String> {
        postcard::to_allocvec(self).map_err(|error| error.to_string())
    }

    fn load(&self, saved: &[u8]) -> Option<Box<dyn Engine>> {
        let setup = Arc::clone(&self.setup);
        let loaded: Self = postcard::from_bytes(saved).ok()?;
        Some(Box::new(Self { setup, ..loaded }))
    }
}
