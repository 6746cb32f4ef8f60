//! Keeps a rapier world in sync with the identities.
//!
//! The states are the truth. Before a step, whatever differs from what rapier was last told is
//! written to it; after the step, the bodies that moved are read back. Nothing of rapier is saved for
//! a rollback, which is just another set of differences. Between steps, queries see what the last
//! one left.

mod assets;
mod ccd;
mod contacts;
mod ghost_contacts;
mod held_bodies;
mod hitboxes;
mod ignored_pairs;
mod influences;
mod initialize;
mod joints;
mod late_changes;
mod mirror;
mod motion;
mod poses;
mod rapier_world;
mod seams;
mod search;
mod sensor_sweeps;
mod sync;
mod target;
mod uncertain_contacts;
mod vehicles;

use std::any::TypeId;
use std::collections::BTreeSet;
use std::sync::Arc;

use prediction::__private::{
    Engine, EngineWorld, FindGround, FindTie, LoadedAssets, ModulesRef, WriteMark, engine, fail,
    setting_error,
};
use prediction::{Error, IdentityId, SimWorld};

use super::asset::Assets;
use super::body::PredictedRigidbody;
use super::collider::PredictedCollider;
use super::dim::rapier::prelude::RigidBodyHandle;
use super::dim::{PLUGIN_NAME, Vector};
use super::joint::PredictedJoint;
use assets::EngineAssets;
use ccd::CcdScratch;
use hitboxes::LiveHitboxes;
use joints::JointMirrors;
use mirror::Mirror;
use rapier_world::RapierWorld;
pub(crate) use sensor_sweeps::FlightChord;
use sensor_sweeps::SensorSweeps;
use uncertain_contacts::UncertainContacts;
use vehicles::WheelForces;

const MODULES: [TypeId; 2] = [
    TypeId::of::<PredictedRigidbody>(),
    TypeId::of::<PredictedCollider>(),
];

#[derive(Default)]
pub(crate) struct EngineConfig {
    pub gravity: Vector,
    pub solver_iterations: usize,
    pub length_unit: f32,
    pub assets: Assets,
    pub riders: Vec<(TypeId, FindGround)>,
    pub description: Vec<String>,
    #[cfg(feature = "deterministic")]
    pub rebuild_on_restore: bool,
}

/// Why the states are being written to rapier.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SyncCause {
    /// A step is next.
    Step,
    /// A hook after the step has removed something.
    TickEnd,
    /// Server-only code ran.
    Server,
    /// A client applied a server frame. The frame says which bodies sleep, so these changes wake
    /// none.
    Correction,
}

#[derive(Clone)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(crate) struct PhysicsEngine {
    #[cfg_attr(feature = "deterministic", serde(skip))]
    config: Arc<EngineConfig>,
    #[cfg_attr(feature = "deterministic", serde(skip))]
    assets: EngineAssets,
    rapier: RapierWorld,
    /// One for each identity with a body or a collider, sorted by id.
    mirrors: Vec<Mirror>,
    /// The index of each rapier body's mirror, by the index of its handle.
    mirror_by_body: Vec<usize>,
    joints: JointMirrors,
    #[cfg_attr(feature = "deterministic", serde(skip))]
    wheels: WheelForces,
    /// The identities whose colliders keep sets of contacts.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    listeners: Vec<IdentityId>,
    /// The identities whose transforms are relative.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    relative_identities: Vec<IdentityId>,
    /// Bodies that were put to sleep along with a change for which rapier would wake them.
    pending_sleep: Vec<RigidBodyHandle>,
    /// Whether a correction made a change for which rapier will wake a body's neighbours.
    wakes_neighbours: bool,
    #[cfg_attr(feature = "deterministic", serde(skip))]
    uncertain_contacts: UncertainContacts,
    /// What acted on what in the last step, if the server tracks that.
    #[cfg_attr(feature = "deterministic", serde(skip))]
    last_influences: Vec<(IdentityId, IdentityId)>,
    #[cfg_attr(feature = "deterministic", serde(skip))]
    pub hitboxes: LiveHitboxes,
    #[cfg_attr(feature = "deterministic", serde(skip))]
    ccd: CcdScratch,
    #[cfg_attr(feature = "deterministic", serde(skip))]
    sensor_sweeps: SensorSweeps,
    steps: u64,
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    changed: Vec<IdentityId>,
}

impl PhysicsEngine {
    pub fn new(config: EngineConfig) -> Self {
        Self {
            rapier: RapierWorld::new(config.gravity, config.solver_iterations, config.length_unit),
            assets: EngineAssets::new(&config.assets, &LoadedAssets::new()),
            config: Arc::new(config),
            mirrors: Vec::new(),
            mirror_by_body: Vec::new(),
            joints: JointMirrors::default(),
            wheels: WheelForces::default(),
            listeners: Vec::new(),
            relative_identities: Vec::new(),
            pending_sleep: Vec::new(),
            wakes_neighbours: false,
            uncertain_contacts: UncertainContacts::default(),
            last_influences: Vec::new(),
            hitboxes: LiveHitboxes::default(),
            ccd: CcdScratch::default(),
            sensor_sweeps: SensorSweeps::default(),
            steps: 0,
            changed: Vec::new(),
        }
    }

    pub fn of<'w>(world: &SimWorld<'w>) -> Option<&'w Self> {
        engine(world)
    }

    /// Like `of`, but the update fails if the game has no physics plugin.
    pub fn required<'w>(world: &SimWorld<'w>, user: &str) -> Option<&'w Self> {
        let engine = Self::of(world);
        if engine.is_none() {
            let problem = format!("is missing for {user}: add `.plugin({PLUGIN_NAME}::default())`");
            fail(world, setting_error("plugin", problem));
        }
        engine
    }

    pub fn gravity(&self) -> Vector {
        self.config.gravity
    }

    /// How many of the game's units make a metre.
    pub fn length_unit(&self) -> f32 {
        self.config.length_unit
    }

    pub fn assets(&self) -> &Assets {
        &self.assets.shapes
    }

    fn find(&self, id: IdentityId) -> Option<usize> {
        self.mirrors
            .binary_search_by_key(&id, |mirror| mirror.id)
            .ok()
    }
}

impl Engine for PhysicsEngine {
    fn describe(&self) -> Vec<String> {
        self.config.description.clone()
    }

    fn refresh(&mut self, world: &mut EngineWorld<'_>) {
        let cause = if world.is_client() {
            SyncCause::Correction
        } else {
            SyncCause::Server
        };
        self.sensor_sweeps.forget_flights();
        self.sync(world, cause);
        self.hitboxes.record(world);
    }

    fn step(&mut self, world: &mut EngineWorld<'_>) {
        self.find_wheel_forces(world);
        self.restore_sleep_after_correction();
        self.sync(world, SyncCause::Step);
        self.rapier.find_seams();
        self.apply_pending_sleep();
        self.add_wheel_forces();
        self.rapier.step(world.delta());
        self.sweep_fast_bodies(world.delta());
        self.sweep_sensors(world);
        self.read_back(world);
        self.break_joints(world);
        self.report_influences(world);
        self.remove_wheel_forces();
        self.signal_contacts(world);
        self.steps += 1;
        self.hitboxes.record(world);
        self.hitboxes.note_reads(world);
    }

    fn finish_tick(&mut self, world: &mut EngineWorld<'_>, step_end: WriteMark) {
        if !self.record_late_changes(world, step_end) {
            self.sync(world, SyncCause::TickEnd);
        }
        self.hitboxes.record(world);
    }

    fn resume(&mut self, world: &mut EngineWorld<'_>) {
        contacts::sort_renumbered(world);
        self.hitboxes.record(world);
    }

    fn set_assets(&mut self, assets: &LoadedAssets, changed: &BTreeSet<String>) {
        self.assets.replace(&self.config.assets, assets, changed);
    }

    fn is_approximate(&self, identity: ModulesRef<'_>) -> bool {
        let body = identity.first::<PredictedRigidbody>();
        body.is_some_and(|it| !it.is_kinematic() && !it.is_sleeping())
    }

    fn riders(&self) -> Vec<(TypeId, FindGround)> {
        self.config.riders.clone()
    }

    fn ties(&self) -> Vec<(TypeId, FindTie)> {
        vec![(TypeId::of::<PredictedJoint>(), PredictedJoint::first_tie)]
    }

    fn add_jointed(&self, ids: &mut Vec<IdentityId>) {
        ids.extend(self.joints.owners());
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
    fn version(&self) -> String {
        format!("{PLUGIN_NAME} rapier {}", super::dim::rapier::VERSION)
    }

    fn release(&self) -> Option<String> {
        let (source, settings) = (env!("SOURCE_CHECKSUM"), self.describe().join(", "));
        let release = format!("{} source {source}, {settings}", self.version());
        (!self.config.rebuild_on_restore).then_some(release)
    }

    fn save(&self) -> Result<Vec<u8>, String> {
        postcard::to_allocvec(self).map_err(|error| error.to_string())
    }

    fn load(&self, saved: &[u8]) -> Option<Box<dyn Engine>> {
        let config = Arc::clone(&self.config);
        let mut loaded: Self = postcard::from_bytes(saved).ok()?;
        loaded.rapier.install_dispatcher();
        Some(Box::new(Self {
            config,
            assets: self.assets.without_changes(),
            ..loaded
        }))
    }
}
