//! The rapier world, and who each collider in it belongs to.

use super::super::dim::rapier::parry::query::DefaultQueryDispatcher;
use super::super::dim::rapier::prelude::{
    Aabb, BroadPhaseBvh, CCDSolver, Collider, ColliderHandle, ColliderSet,
    ContactModificationContext, ImpulseJointSet, IntegrationParameters, IslandManager,
    MultibodyJointSet, NarrowPhase, PairFilterContext, PhysicsHooks, PhysicsPipeline,
    RigidBodyActivation, RigidBodyHandle, RigidBodySet, SoftBodySet, SolverFlags,
};
use super::super::dim::{Isometry, Vector};
use super::super::sweep::SweepDispatcher;
use super::ignored_pairs::{IgnoredPairs, StaticTie};
use super::seams::Seams;
use crate::filter::ColliderInfo;

/// A sleep threshold so high that rapier takes any body to be at rest.
const UNLIMITED_SLEEP_SPEED: f32 = 1e15;
/// Static geometry may stray this far from where the solver has it, rather than wake a body.
const TREMOR_METRES: f32 = 0.001;

/// Holds nothing that outlasts a step, so a copy starts with a new one.
#[derive(Default)]
struct ScratchPipeline(PhysicsPipeline);

impl Clone for ScratchPipeline {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// What decides whether a solid collider on a body moves fast.
#[derive(Clone, Copy)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct ColliderSize {
    /// Half of its least width. A mesh has none.
    pub thickness: f32,
    /// From its own origin to its farthest point.
    pub radius: f32,
}

struct ContactHooks<'a> {
    ignored: &'a IgnoredPairs,
    infos: &'a [ColliderInfo],
    seams: &'a Seams,
    parameters: &'a IntegrationParameters,
}

impl PhysicsHooks for ContactHooks<'_> {
    fn filter_contact_pair(&self, context: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let pair = [context.collider1, context.collider2];
        (!self.ignored.contains(pair, context.colliders, self.infos)).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        self.seams.drop_ghost(context, self.parameters);
    }
}

#[derive(Clone, Default)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(crate) struct RapierWorld {
    gravity: Vector,
    pub bodies: RigidBodySet,
    pub colliders: ColliderSet,
    pub islands: IslandManager,
    pub narrow_phase: NarrowPhase,
    broad_phase: BroadPhaseBvh,
    parameters: IntegrationParameters,
    pub impulse_joints: ImpulseJointSet,
    multibody_joints: MultibodyJointSet,
    soft_bodies: SoftBodySet,
    ccd: CCDSolver,
    #[cfg_attr(feature = "deterministic", serde(skip))]
    pipeline: ScratchPipeline,
    /// By the index of the collider's handle.
    collider_infos: Vec<ColliderInfo>,
    /// Likewise. Where queries see each collider that has no body.
    static_poses: Vec<Isometry>,
    /// Likewise. Only those of colliders on bodies are measured.
    sizes: Vec<ColliderSize>,
    ignored: IgnoredPairs,
    seams: Seams,
    forced_asleep: Vec<RigidBodyHandle>,
    /// Bodies with joints, which the next step removes. rapier does not serialise what their removal
    /// leaves for it to do.
    removed_bodies: Vec<RigidBodyHandle>,
}

impl RapierWorld {
    pub fn new(gravity: Vector, solver_iterations: usize, length_unit: f32) -> Self {
        let mut rapier = Self {
            gravity,
            ..Self::default()
        };
        rapier.parameters.num_solver_iterations = solver_iterations;
        rapier.parameters.length_unit = length_unit;
        // The engine has its own continuous collision detection.
        rapier.parameters.max_ccd_substeps = 0;
        rapier.install_dispatcher();
        // rapier builds its islands anew in its first step, and would leave sleeping bodies without
        // contacts.
        rapier.step(rapier.parameters.dt);
        rapier
    }

    /// The dispatcher is not serialised.
    pub fn install_dispatcher(&mut self) {
        let metre = self.parameters.length_unit;
        self.narrow_phase
            .set_query_dispatcher(SweepDispatcher { metre });
    }

    pub fn parameters(&self) -> &IntegrationParameters {
        &self.parameters
    }

    /// With zero seconds, rapier only takes in changes and finds contacts. It may then hold on to
    /// its search tree, so a real step must follow before any query or copy.
    pub fn step(&mut self, seconds: f32) {
        self.parameters.dt = seconds;
        while let Some(handle) = self.removed_bodies.pop() {
            self.remove_body_now(handle);
        }
        let hooks = ContactHooks {
            ignored: &self.ignored,
            infos: &self.collider_infos,
            seams: &self.seams,
            parameters: &self.parameters,
        };
        self.pipeline.0.step(
            self.gravity,
            &self.parameters,
            &mut self.islands,
            &mut self.broad_phase,
            &mut self.narrow_phase,
            &mut self.bodies,
            &mut self.colliders,
            &mut self.impulse_joints,
            &mut self.multibody_joints,
            &mut self.soft_bodies,
            &mut self.ccd,
            &hooks,
            &(),
        );
        while let Some(handle) = self.forced_asleep.pop_if(|_| seconds > 0.0) {
            let activation = self.bodies.get_mut(handle).map(|it| it.activation_mut());
            if let Some(it) =
                activation.filter(|it| it.normalized_linear_threshold == UNLIMITED_SLEEP_SPEED)
            {
                it.normalized_linear_threshold =
                    RigidBodyActivation::default_normalized_linear_threshold();
            }
        }
    }

    /// rapier merges the contacts of a mesh's faces, and forgets which they were. To tell a ghost at a
    /// seam from a real contact takes the face of the moving body.
    pub fn keep_faces_apart(&mut self) {
        self.parameters.contact_clustering = false;
    }

    /// Call it once before each real step.
    pub fn find_seams(&mut self) {
        let near = self.broad_phase.as_query_pipeline(
            &DefaultQueryDispatcher,
            &self.bodies,
            &self.colliders,
            Default::default(),
        );
        let found = self
            .seams
            .find(&self.colliders, near.bvh, self.parameters.length_unit);
        for handle in found {
            self.seams.add(
                handle,
                &mut self.colliders[handle],
                self.parameters.length_unit,
            );
        }
    }

    /// Whether contacts between two bodies count.
    pub fn can_collide(&self, first: RigidBodyHandle, second: RigidBodyHandle) -> bool {
        let mut joints = self.impulse_joints.joints_between(first, second);
        first != second && joints.all(|(_, it)| it.data.contacts_enabled)
    }

    /// Whether a body passes through the static colliders of which this is one.
    pub fn passes_through(&self, body: RigidBodyHandle, collider: ColliderHandle) -> bool {
        self.ignored.has_tie(body, self.info(collider).identity)
    }

    /// Takes all bodies that pass through the static colliders they are tied to.
    pub(super) fn set_static_ties(&mut self, ties: impl Iterator<Item = StaticTie>) {
        self.ignored
            .set_ties(ties, &self.bodies, &mut self.colliders);
    }

    /// Makes a body ready to sleep, as it will before the next step moves it, unless it touches one
    /// that is not. rapier's own `sleep` would make it a wall to such a neighbour.
    pub fn force_sleep(&mut self, handle: RigidBodyHandle) {
        let activation = self.bodies[handle].activation_mut();
        if !activation.sleeping && activation.normalized_linear_threshold >= 0.0 {
            activation.time_since_can_sleep = activation.time_until_sleep;
            // Without this, a rollback's jump would count as motion.
            activation.normalized_linear_threshold = UNLIMITED_SLEEP_SPEED;
            self.forced_asleep.push(handle);
        }
    }

    pub fn insert_collider(
        &mut self,
        collider: Collider,
        body: Option<RigidBodyHandle>,
        info: ColliderInfo,
    ) -> ColliderHandle {
        let pose = *collider.position();
        let size = body.map(|_| {
            let sphere = collider.shape().compute_local_bounding_sphere();
            ColliderSize {
                thickness: collider.shape().ccd_thickness(),
                radius: sphere.center.length() + sphere.radius,
            }
        });
        let handle = match body {
            Some(body) => self
                .colliders
                .insert_with_parent(collider, body, &mut self.bodies),
            None => self.colliders.insert(collider),
        };
        let index = handle.into_raw_parts().0 as usize;
        let len = self.collider_infos.len().max(index + 1);
        self.collider_infos.resize(len, info);
        self.static_poses.resize(len, pose);
        (self.collider_infos[index], self.static_poses[index]) = (info, pose);
        if let Some(size) = size {
            self.sizes.resize(len, size);
            self.sizes[index] = size;
        }
        handle
    }

    /// Also wakes the collider's body.
    pub fn remove_collider(&mut self, handle: ColliderHandle) {
        if let Some(collider) = self.colliders.get(handle) {
            self.seams.remove(handle, collider);
        }
        self.colliders.remove(
            handle,
            &mut self.islands,
            &mut self.bodies,
            &mut self.soft_bodies,
            true,
        );
    }

    /// Removes its colliders too.
    pub fn remove_body(&mut self, handle: RigidBodyHandle) {
        if self.impulse_joints.attached_joints(handle).next().is_none() {
            return self.remove_body_now(handle);
        }
        while let Some(&collider) = self.bodies[handle].colliders().last() {
            self.remove_collider(collider);
        }
        self.removed_bodies.push(handle);
    }

    fn remove_body_now(&mut self, handle: RigidBodyHandle) {
        self.bodies.remove(
            handle,
            &mut self.islands,
            &mut self.colliders,
            &mut self.impulse_joints,
            &mut self.multibody_joints,
            &mut self.soft_bodies,
            true,
        );
    }

    /// Shows queries where a body now is, which rapier would put off until the next step.
    pub fn update_query_poses(&mut self, handle: RigidBodyHandle) {
        for index in 0..self.bodies[handle].colliders().len() {
            let body = &self.bodies[handle];
            let collider = body.colliders()[index];
            if let Some(offset) = self.colliders[collider].position_wrt_parent() {
                self.place_collider(collider, *body.position() * *offset);
            }
        }
    }

    /// Moves a collider that has no body.
    pub fn place_static_collider(&mut self, handle: ColliderHandle, pose: Isometry) {
        self.static_poses[handle.into_raw_parts().0 as usize] = pose;
        if !self.is_tremor_beside_body(handle, pose) {
            self.place_collider(handle, pose);
        }
    }

    #[inline]
    pub fn static_pose(&self, collider: ColliderHandle) -> Isometry {
        self.static_poses[collider.into_raw_parts().0 as usize]
    }

    /// rapier wakes the bodies beside a collider that moves, however little. A character follows
    /// each tremor of the body under it, so the two would keep each other moving for ever.
    fn is_tremor_beside_body(&self, handle: ColliderHandle, to: Isometry) -> bool {
        let collider = &self.colliders[handle];
        let tremor = TREMOR_METRES * self.parameters.length_unit;
        let stays = |point: Vector| (*collider.position() * point).distance(to * point) < tremor;
        if !stays(Vector::ZERO) {
            return false;
        }
        let bounds = collider.shape().compute_local_aabb();
        let reach = bounds.mins.abs().max(bounds.maxs.abs()).length();
        let is_dynamic = |collider| {
            let body = self.colliders.get(collider).and_then(Collider::parent);
            body.and_then(|it| self.bodies.get(it))
                .is_some_and(|it| it.is_dynamic())
        };
        let mut pairs = self.narrow_phase.contact_pairs_with(handle);
        Vector::AXES.into_iter().all(|axis| stays(axis * reach))
            && pairs.any(|pair| is_dynamic(pair.collider1) || is_dynamic(pair.collider2))
    }

    /// Moves a collider, for the search tree too.
    fn place_collider(&mut self, handle: ColliderHandle, pose: Isometry) {
        let collider = &mut self.colliders[handle];
        collider.set_position(pose);
        self.seams.note_placed(handle, collider);
        let bounds = collider.compute_broad_phase_aabb(&self.parameters, &self.bodies);
        if bounds.mins.is_finite() && bounds.maxs.is_finite() {
            self.broad_phase.set_aabb(&self.parameters, handle, bounds);
        }
    }

    #[inline]
    pub fn info(&self, collider: ColliderHandle) -> &ColliderInfo {
        &self.collider_infos[collider.into_raw_parts().0 as usize]
    }

    /// The collider must be on a body.
    #[inline]
    pub(super) fn size(&self, collider: ColliderHandle) -> ColliderSize {
        self.sizes[collider.into_raw_parts().0 as usize]
    }

    /// The colliders whose bounds and all enclosing nodes' bounds pass `near`.
    pub fn colliders_near(
        &self,
        near: impl Fn(&Aabb) -> bool,
    ) -> impl Iterator<Item = (&Collider, ColliderHandle)> {
        let queries = self.broad_phase.as_query_pipeline(
            &DefaultQueryDispatcher,
            &self.bodies,
            &self.colliders,
            Default::default(),
        );
        let leaves = queries.bvh.leaves(move |node| near(&node.aabb()));
        // The leaf of a removed collider stays until the next step.
        leaves.filter_map(|leaf| self.colliders.get_unknown_gen(leaf))
    }
}
