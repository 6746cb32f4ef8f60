//! What rapier was last told about one identity, and how it is told more.

use prediction::__private::{Data, Parts, Stamp, Status};
use prediction::{IdentityId, Pose};
use smallvec::SmallVec;

use super::super::asset::Assets;
use super::super::body::{BodySettings, PredictedRigidbody};
use super::super::collider::{ColliderSettings, PredictedCollider};
use super::dim::rapier::prelude::{
    ActiveCollisionTypes, ColliderBuilder, ColliderHandle, Group, InteractionGroups,
    InteractionTestMode, LockedAxes, RigidBody, RigidBodyActivation, RigidBodyBuilder,
    RigidBodyHandle, RigidBodyType,
};
use super::dim::{self, Angular, Isometry, NO_SPIN, Vector};
use super::space::Space;
use crate::ContactEvents;
use crate::filter::Label;
use crate::wire::Shared;

#[derive(Clone)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Slot {
    #[cfg_attr(feature = "deterministic", serde(with = "crate::packed"))]
    pub id: IdentityId,
    #[cfg_attr(feature = "deterministic", serde(with = "crate::packed"))]
    pub status: Status,
    /// Of the body, or else of the colliders within what they are mounted on.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::packed"))]
    pub pose: Pose,
    /// If its transform is relative: to which parent, and where.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::packed"))]
    pub link: Option<(Option<IdentityId>, Pose)>,
    /// Of interpolation: its own and those of all that carry it.
    pub resets: u8,
    pub body: Option<Body>,
    /// One for each collider module, in their order.
    pub pieces: SmallVec<[Piece; 1]>,
    pub mount: Mount,
    /// The signals that the identity has handlers for.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::packed"))]
    pub handled: ContactEvents,
    /// Whether the body's distribution of mass has yet to be checked against the colliders.
    pub reshaped: bool,
    /// Its contacts can change in the steps before this one.
    pub stirred_until: u64,
    /// Set while rapier is known to have all that the row with this stamp says, and with it whether
    /// that row has any touches. Whatever changes the slot clears it.
    #[cfg_attr(feature = "deterministic", serde(skip))]
    pub matched: Option<(Stamp, bool)>,
}

#[derive(Clone)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Body {
    pub handle: RigidBodyHandle,
    #[cfg_attr(feature = "deterministic", serde(with = "crate::packed"))]
    pub settings: Shared<BodySettings>,
    #[cfg_attr(feature = "deterministic", serde(with = "crate::packed"))]
    pub motion: (Vector, Angular),
    pub sleeping: bool,
    /// Whether the solver moves it.
    pub free: bool,
    /// The linear velocity before the last step that moved it.
    #[cfg_attr(feature = "deterministic", serde(with = "crate::packed"))]
    pub approach: Vector,
}

#[derive(Clone)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Piece {
    #[cfg_attr(feature = "deterministic", serde(with = "crate::packed"))]
    pub settings: Shared<ColliderSettings>,
    /// None if it is disabled or can't be built.
    pub handle: Option<ColliderHandle>,
}

/// What all colliders of an identity are built with.
#[derive(Clone, Copy, Default, PartialEq)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Mount {
    pub body: Option<RigidBodyHandle>,
    /// A new body stands still in the tick of its spawn, and must not be a wall meanwhile.
    pub ghost: bool,
    /// Relayed bodies are kinematic, so a listener that is not dynamic must ask for their contacts.
    pub meets_relayed: bool,
}

/// What a write did to a body.
#[derive(Clone, Copy, Default)]
pub(super) struct Written {
    /// rapier will wake it and its neighbours.
    pub jolted: bool,
    pub fell_asleep: bool,
}

impl Slot {
    pub fn new(id: IdentityId) -> Self {
        Self {
            id,
            status: Status::Simulated,
            pose: Pose::IDENTITY,
            link: None,
            resets: 0,
            body: None,
            pieces: SmallVec::new(),
            mount: Mount::default(),
            handled: ContactEvents::NONE,
            reshaped: true,
            stirred_until: 0,
            matched: None,
        }
    }

    /// Whether rapier has all that the state says, and whether the state has any touches.
    #[inline]
    pub fn compare(&mut self, status: Status, parts: Parts<'_>) -> (bool, bool) {
        let (mut same, mut touching, mut count) = (status == self.status, false, 0);
        parts.each(|collider: &PredictedCollider| {
            let piece = self.pieces.get_mut(count);
            same &= piece.is_some_and(|it| it.settings.recognises(&collider.settings));
            touching |= !collider.touching.0.is_empty();
            count += 1;
        });
        let transform = match (&mut self.body, parts.first::<PredictedRigidbody>()) {
            (Some(own), Some(body)) => {
                same &= own.sleeping == body.is_sleeping()
                    && own.motion == body.motion()
                    && !body.has_goal()
                    && own.settings.recognises(&body.settings)
                    // A kinematic body that has stopped must say so.
                    && (own.free || status != Status::Simulated || own.motion == (Vector::ZERO, NO_SPIN));
                Some(body.transform())
            }
            (None, None) => parts.transform(),
            _ => return (false, touching),
        };
        same &= transform.is_none_or(|it| !it.is_relative() && it.pose() == self.pose);
        (
            same && self.link.is_none() && count == self.pieces.len(),
            touching,
        )
    }

    pub fn remove_body(&mut self, space: &mut Space) {
        if let Some(body) = self.body.take() {
            space.remove_body(body.handle);
        }
    }

    pub fn remove_pieces(&mut self, from: usize, space: &mut Space) {
        let handles = self.pieces.drain(from..).filter_map(|it| it.handle);
        handles.for_each(|handle| space.remove_collider(handle));
    }

    /// Writes what differs. `pose` is in world space.
    pub fn write_body(
        &mut self,
        state: &PredictedRigidbody,
        pose: Pose,
        status: Status,
        space: &mut Space,
    ) -> Written {
        let new = self.body.is_none();
        let body = self.body.get_or_insert_with(|| Body {
            handle: space.bodies.insert(RigidBodyBuilder::dynamic()),
            settings: state.settings.clone(),
            motion: (Vector::ZERO, NO_SPIN),
            sleeping: false,
            free: false,
            approach: Vector::ZERO,
        });
        let mut written = Written::default();
        let rigid = &mut space.bodies[body.handle];
        let kinematic = state.is_kinematic() || status == Status::Relayed;
        let free = !kinematic && status == Status::Simulated;
        let recast = new || status != self.status;
        if recast || !body.settings.same(&state.settings) {
            written.jolted = new || kinematic != rigid.is_kinematic();
            self.reshaped |= !body.settings.same(&state.settings);
            configure(rigid, &state.settings, kinematic, free);
        }
        if new || pose != self.pose {
            rigid.set_position(dim::to_isometry(pose), false);
            written.jolted = true;
        }
        let (linear, angular) = state.motion();
        let moves = free && linear.is_finite() && angular.is_finite();
        rigid.set_linvel(if moves { linear } else { Vector::ZERO }, false);
        rigid.set_angvel(if moves { angular } else { NO_SPIN }, false);
        if state.is_sleeping() && (recast || !body.sleeping) {
            if new {
                rigid.sleep();
            }
            space.lull(body.handle);
            written.fell_asleep = true;
        } else if free && !state.is_sleeping() {
            // A soft body that a replay left alone keeps its count toward sleep.
            let pushed = self.status != Status::Resting && body.motion != (linear, angular);
            rigid.wake_up(pushed || body.sleeping || rigid.is_sleeping());
        }
        body.settings.copy_from(&state.settings);
        (body.motion, body.sleeping, body.free) = ((linear, angular), state.is_sleeping(), free);
        body.approach = linear;
        self.pose = pose;
        written
    }

    /// Builds the collider at an index anew if it differs, and says whether it did.
    pub fn write_piece(
        &mut self,
        index: usize,
        state: &PredictedCollider,
        assets: &Assets,
        space: &mut Space,
    ) -> bool {
        let settings = &state.settings;
        if self
            .pieces
            .get_mut(index)
            .is_some_and(|it| it.settings.recognises(settings))
        {
            return false;
        }
        if let Some(old) = self.pieces.get(index).and_then(|it| it.handle) {
            space.remove_collider(old);
        }
        let piece = Piece {
            handle: self.build(settings, assets, space),
            settings: settings.clone(),
        };
        match self.pieces.get_mut(index) {
            Some(old) => *old = piece,
            None => self.pieces.push(piece),
        }
        true
    }

    /// Moves the colliders of an identity that has no body to its pose.
    pub fn place_pieces(&self, space: &mut Space) {
        for piece in &self.pieces {
            let pose = self.placement(&piece.settings);
            match (piece.handle, self.mount.body) {
                (Some(handle), Some(_)) => space.colliders[handle].set_position_wrt_parent(pose),
                (Some(handle), None) => space.place_collider(handle, pose),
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
        space: &mut Space,
    ) -> Option<ColliderHandle> {
        let shape = settings
            .geometry
            .to_shape(assets)
            .filter(|_| settings.is_present())?;
        let [layers, mask] =
            [settings.layers, !settings.ignored_layers].map(Group::from_bits_retain);
        let pairs = if settings.sensor {
            ActiveCollisionTypes::all()
        } else if self.mount.meets_relayed {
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
            .solver_groups(if self.mount.ghost {
                InteractionGroups::none()
            } else {
                InteractionGroups::all()
            })
            .active_collision_types(pairs);
        let label = Label {
            identity: self.id,
            tag: settings.tag,
            layers: settings.layers,
            sensor: settings.sensor,
        };
        Some(space.insert_collider(collider.build(), self.mount.body, label))
    }
}

/// A dynamic body that is not `free` has its axes locked: a change of type would wake its neighbours.
fn configure(rigid: &mut RigidBody, settings: &BodySettings, kinematic: bool, free: bool) {
    let kind = if kinematic {
        RigidBodyType::KinematicPositionBased
    } else {
        RigidBodyType::Dynamic
    };
    rigid.set_body_type(kind, false);
    let locks = match (kinematic, free) {
        (true, _) => LockedAxes::empty(),
        (false, true) => settings.locked_axes(),
        (false, false) => LockedAxes::all(),
    };
    rigid.set_locked_axes(locks, false);
    rigid.set_additional_mass_properties(settings.mass_properties(), false);
    rigid.set_linear_damping(settings.linear_damping);
    rigid.set_angular_damping(settings.angular_damping);
    rigid.set_gravity_scale(settings.gravity_scale, false);
    rigid.enable_ccd(settings.ccd);
    let like = if settings.can_sleep {
        RigidBodyActivation::active()
    } else {
        RigidBodyActivation::cannot_sleep()
    };
    let activation = rigid.activation_mut();
    activation.normalized_linear_threshold = like.normalized_linear_threshold;
    activation.angular_threshold = like.angular_threshold;
}
