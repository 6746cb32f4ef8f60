//! Finds the sensors that bodies and projectiles have passed through within a step.

use std::sync::{Mutex, MutexGuard, PoisonError};

use prediction::__private::{EngineWorld, SimStatus};
use prediction::IdentityId;

use super::super::collider::ContactId;
use super::super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::super::dim::rapier::prelude::{
    Ball, Collider, ColliderHandle, Group, InteractionGroups,
};
use super::super::dim::{self, Isometry, Vector};
use super::super::platforms::MAX_PLATFORM_SPEED;
use super::PhysicsEngine;
use super::ccd::{MovingShape, StepPath};

/// A straight part of a projectile's flight.
#[derive(Clone, Copy)]
pub(crate) struct FlightChord {
    pub id: IdentityId,
    pub radius: f32,
    pub points: [Vector; 2],
    /// When in the tick it was at the points.
    pub fractions: [f32; 2],
}

/// Nothing in it outlasts a tick, so a copy starts empty.
#[derive(Default)]
pub(super) struct SensorSweeps {
    /// They are not in the states, since a projectile may despawn itself before the step.
    chords: Mutex<Vec<(FlightChord, MoverLabel)>>,
    /// A collider and what it has overlapped in the last step, sorted.
    crossings: Vec<Crossing>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Crossing {
    collider: (u32, u32),
    contact: ContactId,
    owner: IdentityId,
}

/// What a mover counts as to a sensor.
#[derive(Clone, Copy)]
struct MoverLabel {
    tag: u32,
    groups: InteractionGroups,
}

/// A shape on its way through a part of the step.
struct SweptMover<'a> {
    id: IdentityId,
    /// None for a projectile without a collider.
    handle: Option<ColliderHandle>,
    label: MoverLabel,
    moving: MovingShape<'a>,
    fractions: [f32; 2],
}

impl Clone for SensorSweeps {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl SensorSweeps {
    pub(super) fn forget_flights(&mut self) {
        self.chords().clear();
    }

    pub(super) fn crossed_by(&self, collider: ColliderHandle) -> impl Iterator<Item = ContactId> {
        let key = collider.into_raw_parts();
        let first = self.crossings.partition_point(|it| it.collider < key);
        let own = self.crossings[first..]
            .iter()
            .take_while(move |it| it.collider == key);
        own.map(|it| it.contact)
    }

    /// What acted on what.
    pub(super) fn influences(&self) -> impl Iterator<Item = (IdentityId, IdentityId)> {
        self.crossings.iter().map(|it| (it.contact.other, it.owner))
    }

    fn chords(&self) -> MutexGuard<'_, Vec<(FlightChord, MoverLabel)>> {
        self.chords.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PhysicsEngine {
    /// A projectile counts as its identity's first collider, or else as a default one.
    pub fn note_flight(&self, chord: FlightChord) {
        let groups = InteractionGroups::all().with_memberships(Group::GROUP_1);
        let label = self.first_collider(chord.id).map(|it| self.label(it));
        let label = label.unwrap_or(MoverLabel { tag: 0, groups });
        self.sensor_sweeps.chords().push((chord, label));
    }

    fn first_collider(&self, id: IdentityId) -> Option<ColliderHandle> {
        self.mirror(id)?.colliders.iter().find_map(|it| it.handle)
    }

    fn label(&self, collider: ColliderHandle) -> MoverLabel {
        MoverLabel {
            tag: self.rapier.info(collider).tag,
            groups: self.rapier.colliders[collider].collision_groups(),
        }
    }

    /// Needs the step to be done, and not yet read back.
    pub(super) fn sweep_sensors(&mut self, world: &EngineWorld<'_>) {
        let mut crossings = std::mem::take(&mut self.sensor_sweeps.crossings);
        crossings.clear();
        if !self.listeners.is_empty() {
            self.sweep_bodies(world.delta(), &mut crossings);
            self.sweep_projectiles(world.delta(), &mut crossings);
        }
        self.sensor_sweeps.forget_flights();
        crossings.sort_unstable();
        for crossing in &crossings {
            // The next step must look again, even if both have stopped.
            if let Some(index) = self.find(crossing.owner) {
                self.mirrors[index].moved_until_step = self.steps + 2;
            }
        }
        self.sensor_sweeps.crossings = crossings;
    }

    fn sweep_bodies(&self, delta: f32, crossings: &mut Vec<Crossing>) {
        for body in self.rapier.islands.active_bodies() {
            let mirror = &self.mirrors[self.mirror_index(body)];
            let sweeps = (mirror.body.as_ref()).is_some_and(|it| it.settings.sweeps_sensors);
            if !sweeps || mirror.status != SimStatus::Simulated {
                continue;
            }
            for &handle in self.rapier.bodies[body].colliders() {
                let collider = &self.rapier.colliders[handle];
                let path = self.collider_path(collider, delta);
                // rapier's own test is enough, and a body at rest must keep its contacts as they are.
                if path.start == path.end || mirror.body.as_ref().is_some_and(|it| it.sleeping) {
                    continue;
                }
                let mover = SweptMover {
                    id: self.rapier.info(handle).identity,
                    handle: Some(handle),
                    label: self.label(handle),
                    moving: MovingShape {
                        shape: collider.shape(),
                        path,
                    },
                    fractions: [0.0, 1.0],
                };
                self.sweep_mover(&mover, delta, crossings);
            }
        }
    }

    fn sweep_projectiles(&self, delta: f32, crossings: &mut Vec<Crossing>) {
        for &(chord, label) in self.sensor_sweeps.chords().iter() {
            let [start, end] = chord.points.map(Isometry::from_translation);
            let mover = SweptMover {
                id: chord.id,
                handle: self.first_collider(chord.id),
                label,
                moving: MovingShape {
                    shape: &Ball::new(chord.radius),
                    path: StepPath {
                        start,
                        end,
                        pivot: Vector::ZERO,
                    },
                },
                fractions: chord.fractions,
            };
            self.sweep_mover(&mover, delta, crossings);
        }
    }

    fn sweep_mover(&self, mover: &SweptMover<'_>, delta: f32, crossings: &mut Vec<Crossing>) {
        let own = mover.handle.map(|it| &self.rapier.colliders[it]);
        let MoverLabel { tag, groups } = mover.label;
        let (is_sensor, body) = (
            own.is_some_and(Collider::is_sensor),
            own.and_then(Collider::parent),
        );
        let reach = MAX_PLATFORM_SPEED * self.length_unit() * delta;
        let bounds = mover.moving.bounds().loosened(reach);
        for (other, handle) in self.rapier.colliders_near(|it| it.intersects(&bounds)) {
            let info = self.rapier.info(handle);
            if !(is_sensor || info.sensor)
                || !groups.test(other.collision_groups())
                || info.identity == mover.id
                || (body.is_some() && other.parent() == body)
            {
                continue;
            }
            let Some(whole) = self.sensor_path(other, info.identity, delta) else {
                continue;
            };
            let [start, end] = mover.fractions.map(|it| whole.pose_at(it));
            let target = MovingShape {
                shape: other.shape(),
                path: StepPath {
                    start,
                    end,
                    ..whole
                },
            };
            if mover.moving.touches(&target, self.rapier.parameters()) {
                let crossing = |collider: ColliderHandle, owner, other, tag| Crossing {
                    collider: collider.into_raw_parts(),
                    contact: ContactId {
                        other,
                        tag,
                        trigger: true,
                    },
                    owner,
                };
                crossings.push(crossing(handle, info.identity, mover.id, tag));
                crossings.extend(
                    mover
                        .handle
                        .map(|it| crossing(it, mover.id, info.identity, info.tag)),
                );
            }
        }
    }

    /// Nothing for what is not yet in the game.
    fn sensor_path(&self, collider: &Collider, id: IdentityId, delta: f32) -> Option<StepPath> {
        let mirror = self
            .mirror(id)
            .filter(|it| it.status != SimStatus::JustSpawned)?;
        let mut path = self.collider_path(collider, delta);
        if collider.parent().is_none()
            && let Some([from, to]) = self.move_in_step(mirror, self.steps)
            && from.position.distance(to.position)
                <= MAX_PLATFORM_SPEED * self.length_unit() * delta
        {
            path.start = dim::to_isometry(from) * dim::to_isometry(to).inv_mul(&path.end);
        }
        Some(path)
    }
}
