//! Which bodies have moved far enough in a step to have skipped something, and along what path.

use super::super::super::dim::rapier::prelude::{Aabb, Collider, ColliderHandle, RigidBodyHandle};
use super::super::super::dim::{self, Vector};
use super::super::PhysicsEngine;
use super::super::mirror::Mirror;
use super::moving_shape::{MovingShape, StepPath};
use crate::flags::AxisLocks;

/// A body is fast if a point of it moves by more than this fraction of its thinnest collider's
/// half thickness in a step.
const FAST_FRACTION: f32 = 0.5;

#[derive(Clone)]
pub(super) struct FastBody {
    pub handle: RigidBodyHandle,
    /// The index of its mirror.
    pub mirror: usize,
    pub path: StepPath,
    /// Around the whole path. Only a search for other bodies fills it in.
    pub bounds: Aabb,
    /// Whether it is dynamic and is to be swept against other bodies.
    pub ccd: bool,
    /// Zero if it is kinematic.
    pub inverse_mass: f32,
    pub locks: AxisLocks,
    /// Whether its path has yet to be searched.
    pub unchecked: bool,
    /// Whether it ends elsewhere than rapier has it.
    pub redirected: bool,
}

impl FastBody {
    pub fn is_dynamic(&self) -> bool {
        self.inverse_mass > 0.0
    }

    /// Ends its path at a fraction of the step, and shifts that end.
    pub fn redirect(&mut self, fraction: f32, shift: Vector) {
        self.path.end = self.path.pose_at(fraction);
        self.path.end.translation += shift;
        (self.unchecked, self.redirected) = (true, true);
    }
}

/// These need the step to be done, and not yet read back.
impl PhysicsEngine {
    pub(super) fn fast_body(&self, handle: RigidBodyHandle, delta: f32) -> Option<FastBody> {
        let (rigid, mirror) = (&self.rapier.bodies[handle], self.mirror_index(handle));
        let Mirror { body, pose, .. } = &self.mirrors[mirror];
        let body = body.as_ref()?;
        let settings = &*body.settings;
        // A bounce ends the step with another velocity than it had on the way.
        let moved = match body.solver_moves {
            true => rigid.translation().distance(dim::from_vec3(pose.position)),
            false => 0.0,
        };
        let travel = moved.max(rigid.linvel().length() * delta);
        let turn = dim::magnitude(rigid.angvel()) * delta;
        // Within this distance, rapier finds contacts ahead of time.
        let ahead = self.rapier.parameters().prediction_distance();
        let is_fast = |handle: &ColliderHandle| {
            let (collider, size) = (&self.rapier.colliders[*handle], self.rapier.size(*handle));
            let reach = size.radius + collider.translation().distance(rigid.center_of_mass());
            !collider.is_sensor()
                && travel + turn * reach > FAST_FRACTION * size.thickness.max(ahead)
        };
        rigid.colliders().iter().any(is_fast).then(|| FastBody {
            handle,
            mirror,
            path: self.body_path(handle, delta),
            bounds: Aabb::new_invalid(),
            ccd: body.solver_moves && settings.ccd,
            inverse_mass: if body.solver_moves {
                settings.mass.recip()
            } else {
                0.0
            },
            locks: settings.locks,
            unchecked: true,
            redirected: false,
        })
    }

    /// That of a kinematic body leaves out its turn.
    pub(super) fn body_path(&self, handle: RigidBodyHandle, delta: f32) -> StepPath {
        let (rigid, mirror) = (
            &self.rapier.bodies[handle],
            &self.mirrors[self.mirror_index(handle)],
        );
        let mut path = StepPath::still(*rigid.position());
        path.pivot = rigid.local_center_of_mass();
        if rigid.is_kinematic() {
            path.start.translation -= rigid.linvel() * delta;
        } else {
            path.start = dim::to_isometry(mirror.pose);
        }
        path
    }

    pub(in super::super) fn collider_path(&self, collider: &Collider, delta: f32) -> StepPath {
        match collider.parent().zip(collider.position_wrt_parent()) {
            Some((body, offset)) => self.body_path(body, delta).carrying(offset),
            None => StepPath::still(*collider.position()),
        }
    }

    pub(super) fn moving_colliders(
        &self,
        body: &FastBody,
    ) -> impl Iterator<Item = (&Collider, MovingShape<'_>)> {
        let handles = self.rapier.bodies[body.handle].colliders().iter();
        handles.filter_map(|handle| {
            let collider = &self.rapier.colliders[*handle];
            let (shape, path) = (
                collider.shape(),
                body.path.carrying(collider.position_wrt_parent()?),
            );
            Some((collider, MovingShape { shape, path }))
        })
    }
}
