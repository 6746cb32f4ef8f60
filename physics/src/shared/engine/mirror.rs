//! The mirror of one identity: a copy of what was last written to rapier, and the writing of what
//! differs from it.

use prediction::__private::{Data, ModulesRef, SimStatus, Stamp};
use prediction::{IdentityId, Pose};
use smallvec::SmallVec;

use super::super::asset::Assets;
use super::super::body::{BodySettings, PredictedRigidbody};
use super::super::collider::{ColliderSettings, PredictedCollider};
use super::super::dim::rapier::prelude::{
    ActiveCollisionTypes, ColliderBuilder, ColliderHandle, Group, InteractionGroups,
    InteractionTestMode, LockedAxes, RigidBody, RigidBodyActivation, RigidBodyBuilder,
    RigidBodyHandle, RigidBodyType,
};
use super::super::dim::{self, Angular, Isometry, Vector, ZERO_ANGULAR};
use super::super::shape::parts::has_parts;
use super::ignored_pairs::held_by;
use super::rapier_world::RapierWorld;
use crate::field_wrappers::Interned;
use crate::filter::ColliderInfo;
use crate::flags::ContactEvents;

/// How far a mesh on a dynamic body stays from what it touches.
const MESH_SKIN_METRES: f32 = 0.01;

#[derive(Clone)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Mirror {
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub id: IdentityId,
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub status: SimStatus,
    /// The body's pose. Without a body, the colliders' pose within the parent body or the world.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub pose: Pose,
    /// If its transform is relative: to which parent, and where.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub parent_link: Option<(Option<IdentityId>, Pose)>,
    /// Counts interpolation resets: its own and those of the ancestors that it is relative to.
    pub resets: u8,
    pub body: Option<BodyMirror>,
    /// One for each collider module, in their order.
    pub colliders: SmallVec<[ColliderMirror; 1]>,
    pub attachment: Attachment,
    /// The signals that the identity has handlers for.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub handled: ContactEvents,
    /// Whether the body's distribution of mass has yet to be checked against the colliders.
    pub mass_stale: bool,
    /// It has moved, so its contacts can change in the steps before this number.
    pub moved_until_step: u64,
    /// Where the newest step that may have moved it found it.
    #[cfg_attr(feature = "deterministic", serde(skip))]
    pub step_start: Option<StepStart>,
    /// Set while rapier is known to have all that the row with this stamp says, and with it whether
    /// that row has any contacts. Whatever changes the mirror clears it.
    #[cfg_attr(feature = "deterministic", serde(skip))]
    pub synced_stamp: Option<(Stamp, bool)>,
}

#[derive(Clone)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct BodyMirror {
    pub handle: RigidBodyHandle,
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub settings: Interned<BodySettings>,
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub velocities: (Vector, Angular),
    pub sleeping: bool,
    /// Whether the solver moves it.
    pub solver_moves: bool,
    /// The linear velocity before the last step that moved it.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub previous_velocity: Vector,
}

#[derive(Clone)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct ColliderMirror {
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub settings: Interned<ColliderSettings>,
    /// None if it is disabled or can't be built.
    pub handle: Option<ColliderHandle>,
}

/// The fields mean what those of a [`Mirror`] do.
#[derive(Clone, Copy)]
pub(super) struct StepStart {
    /// The number of the step.
    pub step: u64,
    pub pose: Pose,
    pub resets: u8,
    pub parent_body: Option<RigidBodyHandle>,
}

/// What all colliders of an identity are built with.
#[derive(Clone, Copy, Default, PartialEq)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Attachment {
    pub body: Option<RigidBodyHandle>,
    /// A new body stands still in the tick of its spawn, and must not be a wall meanwhile.
    pub solver_disabled: bool,
    /// Relayed bodies are kinematic, so a listener that is not dynamic must ask for their contacts.
    pub detects_relayed: bool,
    /// The body that holds theirs, if they pass through it.
    pub ignored_body: Option<RigidBodyHandle>,
}

/// What a write did to a body.
#[derive(Clone, Copy, Default)]
pub(super) struct WriteEffects {
    /// rapier will wake the body and its neighbours.
    pub wakes_neighbours: bool,
    pub fell_asleep: bool,
}

impl Mirror {
    pub fn new(id: IdentityId) -> Self {
        Self {
            id,
            status: SimStatus::Simulated,
            pose: Pose::IDENTITY,
            parent_link: None,
            resets: 0,
            body: None,
            colliders: SmallVec::new(),
            attachment: Attachment::default(),
            handled: ContactEvents::NONE,
            mass_stale: true,
            moved_until_step: 0,
            step_start: None,
            synced_stamp: None,
        }
    }

    /// Whether rapier has all that the state says, and whether the state has any contacts.
    #[inline]
    pub fn compare(&mut self, status: SimStatus, modules: ModulesRef<'_>) -> (bool, bool) {
        let (mut same, mut has_contacts, mut count) = (status == self.status, false, 0);
        modules.each(|collider: &PredictedCollider| {
            let mirrored = self.colliders.get_mut(count);
            same &= mirrored.is_some_and(|it| it.settings.share_if_same(&collider.settings));
            same &= collider.last_step.is_none();
            has_contacts |= !collider.contacts.0.is_empty();
            count += 1;
        });
        let transform = match (&mut self.body, modules.first::<PredictedRigidbody>()) {
            (Some(own), Some(body)) => {
                same &= own.sleeping == body.is_sleeping()
                    && own.velocities == body.velocities()
                    && !body.has_kinematic_target()
                    && body.last_step.is_none()
                    && own.settings.share_if_same(&body.settings)
                    // A kinematic body that has stopped must say so.
                    && (own.solver_moves || status != SimStatus::Simulated || own.velocities == (Vector::ZERO, ZERO_ANGULAR));
                Some(body.transform())
            }
            (None, None) => modules.transform(),
            _ => return (false, has_contacts),
        };
        same &= transform.is_none_or(|it| !it.is_relative() && it.pose() == self.pose);
        (
            same && self.parent_link.is_none() && count == self.colliders.len(),
            has_contacts,
        )
    }

    pub fn is_empty(&self) -> bool {
        self.body.is_none() && self.colliders.is_empty()
    }

    /// Another identity's body that its colliders are part of.
    pub fn parent_body(&self) -> Option<RigidBodyHandle> {
        self.attachment.body.filter(|_| self.body.is_none())
    }

    /// Call it before a step changes the pose.
    #[inline]
    pub fn note_step_start(&mut self, step: u64) {
        if self.step_start.is_none_or(|it| it.step != step) && !self.is_empty() {
            self.step_start = Some(StepStart {
                step,
                pose: self.pose,
                resets: self.resets,
                parent_body: self.parent_body(),
            });
        }
    }

    /// Takes the identity out of rapier.
    pub fn clear(&mut self, rapier: &mut RapierWorld) {
        self.remove_colliders(0, rapier);
        self.remove_body(rapier);
        *self = Self {
            handled: self.handled,
            ..Self::new(self.id)
        };
    }

    pub fn has_colliders(&self, settings: &[&Interned<ColliderSettings>]) -> bool {
        let mut pairs = self.colliders.iter().zip(settings);
        self.colliders.len() == settings.len() && pairs.all(|(own, it)| own.settings.same(it))
    }

    pub fn remove_body(&mut self, rapier: &mut RapierWorld) {
        if let Some(body) = self.body.take() {
            rapier.remove_body(body.handle);
        }
    }

    pub fn remove_colliders(&mut self, from: usize, rapier: &mut RapierWorld) {
        let handles = self.colliders.drain(from..).filter_map(|it| it.handle);
        handles.for_each(|handle| rapier.remove_collider(handle));
    }

    /// Writes what differs. `pose` is in world space.
    pub fn write_body(
        &mut self,
        state: &PredictedRigidbody,
        pose: Pose,
        status: SimStatus,
        rapier: &mut RapierWorld,
    ) -> WriteEffects {
        let new = self.body.is_none();
        let body = self.body.get_or_insert_with(|| BodyMirror {
            handle: rapier.bodies.insert(RigidBodyBuilder::dynamic()),
            settings: state.settings.clone(),
            velocities: (Vector::ZERO, ZERO_ANGULAR),
            sleeping: false,
            solver_moves: false,
            previous_velocity: Vector::ZERO,
        });
        let mut effects = WriteEffects::default();
        let rigid = &mut rapier.bodies[body.handle];
        let kinematic = state.is_kinematic() || status == SimStatus::Relayed;
        let solver_moves = !kinematic && status == SimStatus::Simulated;
        let needs_setup = new || status != self.status;
        if needs_setup || !body.settings.same(&state.settings) {
            effects.wakes_neighbours = new || kinematic != rigid.is_kinematic();
            self.mass_stale |= !body.settings.same(&state.settings);
            configure(rigid, &state.settings, kinematic, solver_moves);
        }
        if new || pose != self.pose {
            rigid.set_position(dim::to_isometry(pose), false);
            effects.wakes_neighbours = true;
        }
        let (linear, angular) = state.velocities();
        let moves = solver_moves && linear.is_finite() && angular.is_finite();
        rigid.set_linvel(if moves { linear } else { Vector::ZERO }, false);
        rigid.set_angvel(if moves { angular } else { ZERO_ANGULAR }, false);
        if state.is_sleeping() && (needs_setup || !body.sleeping) {
            if new {
                rigid.sleep();
            }
            rapier.force_sleep(body.handle);
            effects.fell_asleep = true;
        } else if solver_moves && !state.is_sleeping() {
            // A softly corrected body that a replay left alone keeps its count toward sleep.
            let pushed =
                self.status != SimStatus::NotReplayed && body.velocities != (linear, angular);
            rigid.wake_up(pushed || body.sleeping || rigid.is_sleeping());
        }
        body.settings.copy_from(&state.settings);
        (body.velocities, body.sleeping, body.solver_moves) =
            ((linear, angular), state.is_sleeping(), solver_moves);
        body.previous_velocity = linear;
        self.pose = pose;
        effects
    }

    /// Builds the collider at an index anew if it differs, and says whether it did.
    pub fn write_collider(
        &mut self,
        index: usize,
        settings: &Interned<ColliderSettings>,
        assets: &Assets,
        rapier: &mut RapierWorld,
    ) -> bool {
        if self
            .colliders
            .get_mut(index)
            .is_some_and(|it| it.settings.share_if_same(settings))
        {
            return false;
        }
        if let Some(old) = self.colliders.get(index).and_then(|it| it.handle) {
            rapier.remove_collider(old);
        }
        let mirrored = ColliderMirror {
            handle: self.build(settings, assets, rapier),
            settings: settings.clone(),
        };
        match self.colliders.get_mut(index) {
            Some(old) => *old = mirrored,
            None => self.colliders.push(mirrored),
        }
        true
    }

    /// A face has no inside, so one that sinks into the ground at all is pushed on through it.
    pub fn give_meshes_skin(&self, length_unit: f32, rapier: &mut RapierWorld) {
        let is_dynamic = self.body.as_ref().is_some_and(|it| !it.settings.kinematic);
        let skin = if is_dynamic {
            MESH_SKIN_METRES * length_unit
        } else {
            0.0
        };
        for handle in self.colliders.iter().filter_map(|it| it.handle) {
            let collider = &rapier.colliders[handle];
            if collider.contact_skin() != skin && has_parts(collider.shape()) {
                rapier.colliders[handle].set_contact_skin(skin);
                rapier.keep_faces_apart();
            }
        }
    }

    /// Moves the colliders of an identity that has no body to its pose.
    pub fn place_colliders(&self, rapier: &mut RapierWorld) {
        for mirrored in &self.colliders {
            let pose = self.placement(&mirrored.settings);
            match (mirrored.handle, self.attachment.body) {
                (Some(handle), Some(_)) => rapier.colliders[handle].set_position_wrt_parent(pose),
                (Some(handle), None) => rapier.place_static_collider(handle, pose),
                (None, _) => {}
            }
        }
    }

    /// A collider's pose within its rapier body, or in the world if it has none.
    fn placement(&self, settings: &ColliderSettings) -> Isometry {
        match self.body {
            Some(_) => settings.offset(),
            None => dim::to_isometry(self.pose) * settings.offset(),
        }
    }

    fn build(
        &self,
        settings: &ColliderSettings,
        assets: &Assets,
        rapier: &mut RapierWorld,
    ) -> Option<ColliderHandle> {
        let shape = settings
            .geometry
            .to_shape(assets)
            .filter(|_| settings.is_present())?;
        let [layers, mask] =
            [settings.layers, !settings.ignored_layers].map(Group::from_bits_retain);
        let pairs = if settings.sensor {
            ActiveCollisionTypes::all()
        } else if self.attachment.detects_relayed {
            ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED
        } else {
            ActiveCollisionTypes::default()
        };
        let collider = ColliderBuilder::new(shape)
            .position(self.placement(settings))
            .density(0.0)
            .friction(settings.friction)
            .restitution(settings.restitution)
            .sensor(settings.sensor)
            .collision_groups(InteractionGroups::new(
                layers,
                mask,
                InteractionTestMode::And,
            ))
            .solver_groups(if self.attachment.solver_disabled {
                InteractionGroups::none()
            } else {
                InteractionGroups::all()
            })
            .active_collision_types(pairs);
        let collider = match self.attachment.ignored_body {
            Some(body) => held_by(collider, body),
            None => collider,
        };
        let info = ColliderInfo {
            identity: self.id,
            tag: settings.tag,
            layers: settings.layers,
            sensor: settings.sensor,
        };
        Some(rapier.insert_collider(collider.build(), self.attachment.body, info))
    }
}

/// A dynamic body that the solver must not move has its axes locked: a change of type would wake
/// its neighbours.
fn configure(rigid: &mut RigidBody, settings: &BodySettings, kinematic: bool, solver_moves: bool) {
    let kind = if kinematic {
        RigidBodyType::KinematicPositionBased
    } else {
        RigidBodyType::Dynamic
    };
    rigid.set_body_type(kind, false);
    let locks = match (kinematic, solver_moves) {
        (true, _) => LockedAxes::empty(),
        (false, true) => settings.locked_axes(),
        (false, false) => LockedAxes::all(),
    };
    rigid.set_locked_axes(locks, false);
    dim::configure_spin(rigid, locks);
    rigid.set_additional_mass_properties(settings.mass_properties(), false);
    rigid.set_linear_damping(settings.linear_damping);
    rigid.set_angular_damping(settings.angular_damping);
    rigid.set_gravity_scale(settings.gravity_scale, false);
    let defaults = if settings.can_sleep {
        RigidBodyActivation::active()
    } else {
        RigidBodyActivation::cannot_sleep()
    };
    let activation = rigid.activation_mut();
    activation.normalized_linear_threshold = defaults.normalized_linear_threshold;
    activation.angular_threshold = defaults.angular_threshold;
}
