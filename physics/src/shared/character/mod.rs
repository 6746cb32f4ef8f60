//! The character module: its state, its move, and what it rides and pushes.

mod accessors;
mod lifts;
mod move_solver;
mod nearby_colliders;
mod settings;

use prediction::math::Quat;
use prediction::{
    FloatAccuracy, IdentityId, PredictedModule, PredictedTransform, Sim, module, predicted,
};

use super::body::PredictedRigidbody;
use super::collider::PredictedCollider;
use super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::dim::rapier::prelude::{Collider, Shape};
use super::dim::{self, PLUGIN_NAME, Rotation, Vector};
use super::engine::PhysicsEngine;
use super::hit::QueryHit;
use super::platforms::{
    GroundPose, body_of, displacement, is_sent_rounded, next_ground_pose, transform_chain,
};
use super::shape::{PosedShape, is_valid_pose};

use crate::field_wrappers::Interned;
use crate::filter::ColliderInfo;
use crate::flags::ForceMode;
use crate::validate::validate;
use move_solver::MoveSolver;
use nearby_colliders::{Hits, NearbyColliders};
use settings::CharacterSettings;

/// The longest move, in the game's units. The casts square their lengths.
const MAX_MOVE: f32 = 1e6;
/// Another character that is faster than this, in metres a second, may block a move a tick late.
const MAX_OTHER_CHARACTER_SPEED: f32 = 30.0;

/// Something that walks: it goes where you move it, as far as colliders allow. Up is positive y.
///
/// It holds its identity's [`PredictedTransform`] and a collider, so the identity needs neither, and
/// must have no body. Queries, triggers and bodies meet it through that collider. It has no gravity
/// of its own: make that a part of each move.
///
/// A value that is not finite or is out of range is refused with a logged error.
#[predicted]
#[derive(Clone, Debug)]
#[doc(alias = "CharacterController")]
pub struct PredictedCharacter {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: PredictedCollider,
    ground: Option<IdentityId>,
    /// The ground's pose when the character last moved with it. It lasts from `late_simulate` to
    /// `post_simulate`, since a client may know the ground only to within the quantisation error.
    ground_pose: Option<GroundPose>,
    settings: Interned<CharacterSettings>,
}

/// What came of a character's move.
#[derive(Clone, Debug, Default)]
pub struct CharacterMove {
    translation: Vector,
    ground: Option<QueryHit>,
    hits: Hits,
}

impl CharacterMove {
    /// How far it really went.
    #[must_use]
    pub fn translation(&self) -> Vector {
        self.translation
    }

    /// Whether it ended on something that it can stand on. An upward move never does.
    #[must_use]
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    /// What it stands on.
    #[must_use]
    pub fn ground(&self) -> Option<QueryHit> {
        self.ground
    }

    /// The walls, slopes and ceilings that stopped or turned it, in order. Ground that it only
    /// landed on is not among them.
    #[must_use]
    pub fn hits(&self) -> &[QueryHit] {
        &self.hits
    }
}

#[module]
impl PredictedModule for PredictedCharacter {
    fn initialize(&mut self, sim: &mut Sim<'_>) {
        self.scale_defaults(sim);
    }

    /// Moves with the ground before the step where it can, so that the step leaves its collider in
    /// the right place.
    fn late_simulate(&mut self, sim: &mut Sim<'_>) {
        self.ground_pose = self.current_ground_pose(sim);
        let next = self.ground.and_then(|id| next_ground_pose(id, sim));
        self.ride(next, sim);
    }

    /// Moves with the ground's motion that only the step could tell, such as a dynamic body's.
    fn post_simulate(&mut self, sim: &mut Sim<'_>) {
        self.ride(self.current_ground_pose(sim), sim);
        self.ground_pose = None;
        if let Some((lift, height)) = self.find_rising_ground(sim) {
            self.carry(Vector::Y * height, Some(lift), sim);
            self.ground = Some(lift);
        }
    }
}

impl PredictedCharacter {
    /// A character at the origin. It moves as this collider, usually a capsule, and is blocked by the
    /// solid colliders that the layers and collision masks let it touch.
    #[must_use]
    pub fn new(collider: PredictedCollider) -> Self {
        Self {
            transform: PredictedTransform::default(),
            collider,
            ground: None,
            ground_pose: None,
            settings: Interned::new(CharacterSettings::default()),
        }
    }

    /// Sets the position.
    #[must_use]
    pub fn at(mut self, position: Vector) -> Self {
        self.set_position(position);
        self
    }

    /// Sets the rotation. In 2D, in degrees.
    #[must_use]
    pub fn with_rotation(mut self, rotation: Rotation) -> Self {
        self.set_rotation(rotation);
        self
    }

    /// Sets how finely the pose is sent.
    #[must_use]
    pub fn with_accuracy(mut self, accuracy: FloatAccuracy) -> Self {
        self.transform = self.transform.with_accuracy(accuracy);
        self
    }

    /// The identity's transform.
    #[must_use]
    pub fn transform(&self) -> &PredictedTransform {
        &self.transform
    }

    /// The identity's transform, to change. While it is relative, as on a seat, moves are refused.
    pub fn transform_mut(&mut self) -> &mut PredictedTransform {
        &mut self.transform
    }

    /// Its collider.
    #[must_use]
    pub fn collider(&self) -> &PredictedCollider {
        &self.collider
    }

    /// Its collider, to change. While that is disabled, the character passes through everything.
    pub fn collider_mut(&mut self) -> &mut PredictedCollider {
        &mut self.collider
    }

    /// Where its origin is.
    #[must_use]
    pub fn position(&self) -> Vector {
        dim::from_vec3(self.transform.position())
    }

    /// How it is turned.
    #[must_use]
    pub fn rotation(&self) -> Rotation {
        dim::from_quat(self.transform.rotation())
    }

    /// Whether its last move ended on something that it can stand on.
    #[must_use]
    #[doc(alias = "isGrounded")]
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    /// What its last move ended on, and what it rides.
    #[must_use]
    pub fn ground(&self) -> Option<IdentityId> {
        self.ground
    }

    /// Puts it at a position at once, through anything, and off its ground.
    pub fn set_position(&mut self, position: Vector) {
        self.write_position(position);
        if position.is_finite() {
            (self.ground, self.ground_pose) = (None, None);
        }
    }

    /// Turns it at once. In 2D, in degrees.
    pub fn set_rotation(&mut self, rotation: Rotation) {
        self.transform.set_rotation(dim::to_quat(rotation));
    }

    /// Moves it by up to `delta` metres at once: along walls, up slopes and steps, and down to the
    /// ground. It pushes the dynamic bodies in its way. Call it every tick, also with no distance,
    /// since that is when it notices that its ground is gone or that something has run into it.
    ///
    /// # Panics
    /// If the game lacks the physics plugin.
    #[track_caller]
    #[doc(alias = "Move")]
    pub fn move_by(&mut self, delta: Vector, sim: &mut Sim<'_>) -> CharacterMove {
        assert!(
            PhysicsEngine::of(sim).is_some(),
            "a character needs physics: add `.plugin({PLUGIN_NAME}::default())` to the game"
        );
        let in_world_space = !self.transform.is_relative();
        if !validate(
            delta.length() <= MAX_MOVE,
            "move",
            delta,
            "finite and at most a million units long",
        ) || !validate(
            in_world_space,
            "move",
            delta,
            "of a character whose transform is not relative",
        ) {
            return CharacterMove::default();
        }
        self.scale_defaults(sim);
        // After moving with its ground, the character is ahead of the ground that the casts see.
        let has_ridden = self.ground_pose.is_some();
        self.ride(self.current_ground_pose(sim), sim);
        let grounded = self.is_grounded();
        let moved = self.solve_move(delta, None, sim, |solver| {
            let ground = solver.run(delta, grounded);
            if grounded && ground.is_some() && delta.with_y(0.0) == Vector::ZERO {
                solver.ignore_rounding(|id| is_sent_rounded(id, sim));
            }
            ground
        });
        self.ground = moved.ground.map(|it| it.identity);
        self.ground_pose = self.current_ground_pose(sim).filter(|_| has_ridden);
        self.push(&moved.hits, delta, sim);
        moved
    }

    fn scale_defaults(&mut self, sim: &Sim<'_>) {
        let metre = PhysicsEngine::of(sim).map_or(1.0, PhysicsEngine::length_unit);
        if metre != 1.0 && self.settings.has_defaults() {
            self.settings.edit().scale_defaults(metre);
        }
    }

    fn write_position(&mut self, position: Vector) {
        let position = dim::to_vec3(position, self.transform.position());
        self.transform.set_position(position);
    }

    /// Moves as `solve` decides, passing through `ignored` and the identities attached to it.
    fn solve_move(
        &mut self,
        delta: Vector,
        ignored: Option<IdentityId>,
        sim: &Sim<'_>,
        solve: impl FnOnce(&mut MoveSolver<'_>) -> Option<QueryHit>,
    ) -> CharacterMove {
        let (collider, pose) = (&self.collider.settings, self.transform.pose());
        let engine = PhysicsEngine::of(sim).filter(|_| self.collides());
        let shape = engine.and_then(|it| collider.geometry.to_shape(it.assets()));
        let mut moved = CharacterMove {
            translation: delta,
            ..CharacterMove::default()
        };
        if let Some((engine, shape)) = engine.zip(shape.filter(|it| is_walkable_size(&**it))) {
            let pose = dim::to_isometry(pose) * collider.offset();
            let own = PosedShape {
                shape: &*shape,
                pose,
            };
            let bounds = own.bounds();
            let reach = bounds.loosened(self.settings.reach(delta, bounds.extents().y));
            // Other characters count where they are now, or two that walk at each other would both
            // take the same gap. The ground is left out, since this one rides it.
            let moved_since_step = |id| {
                let other = sim.module_of::<Self>(id).ok();
                let other =
                    other.filter(|it| !it.transform.is_relative() && self.ground != Some(id))?;
                Some(other.position() - dim::from_vec3(engine.pose_of(id)?.position))
            };
            let moved_since = (
                MAX_OTHER_CHARACTER_SPEED * engine.length_unit() * sim.delta(),
                moved_since_step,
            );
            let nearby = NearbyColliders::within(reach, engine, moved_since, |other, info| {
                self.is_blocked_by(other, info, ignored, sim)
            });
            let mut solver = MoveSolver {
                nearby: &nearby,
                settings: &self.settings,
                own,
                moved: Vector::ZERO,
                hits: Hits::new(),
            };
            moved.ground = solve(&mut solver);
            (moved.translation, moved.hits) = (solver.moved, solver.hits);
        }
        self.write_position(self.position() + moved.translation);
        moved
    }

    fn collides(&self) -> bool {
        self.collider.settings.is_present()
            && is_valid_pose(self.transform.pose())
            && self.settings.is_valid()
    }

    fn is_blocked_by(
        &self,
        other: &Collider,
        info: &ColliderInfo,
        ignored: Option<IdentityId>,
        sim: &Sim<'_>,
    ) -> bool {
        let own = &self.collider.settings;
        !info.sensor
            && is_walkable_size(other.shape())
            && info.layers & !own.ignored_layers != 0
            && other.collision_groups().filter.bits() & own.layers != 0
            && !transform_chain(info.identity, sim).any(|id| id == sim.id() || Some(id) == ignored)
    }

    /// Moves with a platform, as far as everything else allows.
    fn carry(&mut self, delta: Vector, platform: Option<IdentityId>, sim: &Sim<'_>) {
        if delta != Vector::ZERO && delta.length() <= MAX_MOVE {
            self.solve_move(delta, platform, sim, |solver| {
                solver.slide(delta);
                None
            });
        }
    }

    fn current_ground_pose(&self, sim: &Sim<'_>) -> Option<GroundPose> {
        let ground = self.ground.filter(|_| !self.transform.is_relative())?;
        PhysicsEngine::of(sim)?.ground_pose_of(ground)
    }

    /// Moves with the ground, from `ground_pose` to a new pose. The character turns only about y.
    fn ride(&mut self, to: Option<GroundPose>, sim: &Sim<'_>) {
        let Some((from, to)) = self.ground_pose.zip(to).filter(|(from, to)| from != to) else {
            return;
        };
        let is_own_descendant = |ground| transform_chain(ground, sim).any(|id| id == sim.id());
        if from.resets != to.resets || self.ground.is_some_and(is_own_descendant) {
            (self.ground, self.ground_pose) = (None, None);
            return;
        }
        self.ground_pose = Some(to);
        let (from, to) = (from.pose, to.pose);
        self.carry(displacement(self.position(), from, to), self.ground, sim);
        let turn = to.rotation * from.rotation.inverse();
        let yaw = Quat::from_xyzw(0.0, turn.y, 0.0, turn.w);
        if to.rotation != from.rotation && turn.y != 0.0 && yaw.length_squared().is_normal() {
            let rotation = yaw.normalize() * self.transform.rotation();
            self.transform.set_rotation(rotation);
        }
    }

    /// Brings the bodies in its way up to its own speed, as far as its force allows.
    fn push(&self, hits: &[QueryHit], delta: Vector, sim: &mut Sim<'_>) {
        let seconds = sim.delta();
        for hit in hits
            .iter()
            .filter(|it| !self.settings.is_walkable(it.normal))
        {
            let Some((id, body)) = body_of(hit.identity, sim).filter(|it| !it.1.is_kinematic())
            else {
                continue;
            };
            let away = -hit.normal.with_y(0.0).normalize_or_zero();
            let speed = delta.dot(away) / seconds;
            let needed = (speed - body.velocity().dot(away)) * body.mass();
            let impulse = needed.min(self.settings.push_force * seconds);
            if speed > 0.0
                && impulse > 0.0
                && let Ok(body) = sim.module_of_mut::<PredictedRigidbody>(id)
            {
                body.add_force(away * impulse, ForceMode::Impulse);
            }
        }
    }
}

/// parry's search for a way out takes lengths to their fourth power, and panics once that overflows.
fn is_walkable_size(shape: &dyn Shape) -> bool {
    shape.compute_local_aabb().half_extents().max_element() <= 1e9
}
