//! Continuous collision detection: after a step, takes each fast body back to its first impact. It
//! keeps its velocity, and the next step resolves the contact.
//!
//! rapier's own is turned off. That never sweeps a mesh or two bullets, takes a moving target to
//! stand still, and stops a sliding body at every seam.

mod fast_body;
mod moving_shape;

use super::super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::super::dim::rapier::prelude::Collider;
use super::super::dim::{self, Vector};
use super::PhysicsEngine;
use super::ignored_pairs::one_holds_other;
use fast_body::FastBody;
pub(super) use moving_shape::{MovingShape, StepPath};

/// A body that meets another gets a new path, which is searched again, up to this many times.
const MAX_ROUNDS: usize = 4;

/// Empty between steps, and kept for its memory.
#[derive(Clone, Default)]
pub(super) struct CcdScratch {
    bodies: Vec<FastBody>,
    meetings: Vec<Meeting>,
}

/// A fast dynamic body meets another body.
#[derive(Clone, Copy)]
struct Meeting {
    fraction: f32,
    /// An index of the fast bodies.
    own: usize,
    /// Likewise, unless the other is slow.
    other: Option<usize>,
    /// How far the other goes in the whole step.
    other_travel: Vector,
}

impl PhysicsEngine {
    pub(super) fn sweep_fast_bodies(&mut self, delta: f32) {
        let mut scratch = std::mem::take(&mut self.ccd);
        let CcdScratch { bodies, meetings } = &mut scratch;
        let active = self.rapier.islands.active_bodies();
        bodies.extend(active.filter_map(|handle| self.fast_body(handle, delta)));
        let has_bullets = bodies.iter().any(|it| it.ccd);
        for round in 0..=MAX_ROUNDS {
            for body in bodies
                .iter_mut()
                .filter(|it| it.unchecked && it.is_dynamic())
            {
                self.stop_at_static_geometry(body);
            }
            if has_bullets && round < MAX_ROUNDS {
                self.find_meetings(bodies, meetings, delta);
            }
            if meetings.is_empty() {
                break;
            }
            bodies.iter_mut().for_each(|it| it.unchecked = false);
            meetings.drain(..).for_each(|it| meet(it, bodies));
        }
        // The order of rapier's changes must not depend on that of its islands.
        bodies.sort_unstable_by_key(|it| it.mirror);
        for body in bodies.iter().filter(|it| it.redirected) {
            self.rapier.bodies[body.handle].set_position(body.path.end, false);
            self.rapier.update_query_poses(body.handle);
        }
        bodies.clear();
        self.ccd = scratch;
    }

    fn stop_at_static_geometry(&self, body: &mut FastBody) {
        let mut first = 1.0;
        for (collider, own) in self.solids(body) {
            let bounds = own.bounds();
            for (other, handle) in self.rapier.colliders_near(|it| it.intersects(&bounds)) {
                if other.parent().is_none()
                    && blocks(collider, other)
                    && !self.rapier.passes_through(body.handle, handle)
                {
                    let target = MovingShape {
                        shape: other.shape(),
                        path: self.collider_path(other, 0.0),
                    };
                    first = own
                        .impact(&target, first, self.rapier.parameters())
                        .unwrap_or(first);
                }
            }
        }
        if first < 1.0 {
            body.redirect(first, Vector::ZERO);
        }
    }

    /// Lists the meetings of the bodies whose paths are new, earliest first.
    fn find_meetings(&self, bodies: &mut [FastBody], meetings: &mut Vec<Meeting>, delta: f32) {
        for body in bodies.iter_mut().filter(|it| it.unchecked) {
            let bounds = self.solids(body).map(|(_, it)| it.bounds());
            body.bounds = bounds
                .reduce(|all, it| all.merged(&it))
                .unwrap_or(body.bounds);
        }
        // The search tree has no paths in it, so fast bodies find each other along x.
        bodies.sort_unstable_by(|a, b| {
            let by_x = a.bounds.mins.x.total_cmp(&b.bounds.mins.x);
            by_x.then(a.mirror.cmp(&b.mirror))
        });
        for (index, body) in bodies.iter().enumerate() {
            if body.unchecked && body.ccd {
                meetings.extend(self.meeting_with_slow_body(index, body, delta));
            }
            let later = bodies.iter().enumerate().skip(index + 1);
            for (other_index, other) in
                later.take_while(|it| it.1.bounds.mins.x <= body.bounds.maxs.x)
            {
                if (body.ccd || other.ccd)
                    && (body.unchecked || other.unchecked)
                    && body.bounds.intersects(&other.bounds)
                    && let Some(fraction) = self.impact_between(body, other)
                {
                    let (own, other) = match body.is_dynamic() {
                        true => (index, other_index),
                        false => (other_index, index),
                    };
                    let (other_travel, other) = (bodies[other].path.travel(), Some(other));
                    meetings.push(Meeting {
                        fraction,
                        own,
                        other,
                        other_travel,
                    });
                }
            }
        }
        meetings.sort_unstable_by(|a, b| {
            let by_time = a.fraction.total_cmp(&b.fraction);
            by_time.then((a.own, a.other).cmp(&(b.own, b.other)))
        });
    }

    fn meeting_with_slow_body(&self, index: usize, body: &FastBody, delta: f32) -> Option<Meeting> {
        let mut first = None::<Meeting>;
        for (collider, own) in self.solids(body) {
            let bounds = own.bounds();
            for (other, _) in self.rapier.colliders_near(|it| it.intersects(&bounds)) {
                let Some(handle) = other.parent().filter(|it| {
                    blocks(collider, other)
                        && self.rapier.can_collide(body.handle, *it)
                        && self.fast_body(*it, delta).is_none()
                }) else {
                    continue;
                };
                let target = MovingShape {
                    shape: other.shape(),
                    path: self.collider_path(other, delta),
                };
                let limit = first.map_or(1.0, |it| it.fraction);
                if let Some(fraction) = own.impact(&target, limit, self.rapier.parameters()) {
                    let other_travel = self.body_path(handle, delta).travel();
                    first = Some(Meeting {
                        fraction,
                        own: index,
                        other: None,
                        other_travel,
                    });
                }
            }
        }
        first
    }

    fn impact_between(&self, first: &FastBody, second: &FastBody) -> Option<f32> {
        if !self.rapier.can_collide(first.handle, second.handle) {
            return None;
        }
        let mut earliest = None;
        for (collider, own) in self.solids(first) {
            for (_, target) in self.solids(second).filter(|it| blocks(collider, it.0)) {
                let limit = earliest.unwrap_or(1.0);
                earliest = own
                    .impact(&target, limit, self.rapier.parameters())
                    .or(earliest);
            }
        }
        earliest
    }

    fn solids(&self, body: &FastBody) -> impl Iterator<Item = (&Collider, MovingShape<'_>)> {
        self.moving_colliders(body).filter(|it| !it.0.is_sensor())
    }
}

/// From their impact on, the two go on together for the rest of the step. So a bullet never holds
/// up what is much heavier, kinematic or slow.
fn meet(meeting: Meeting, bodies: &mut [FastBody]) {
    let Meeting {
        fraction,
        own,
        other,
        other_travel,
    } = meeting;
    let both = [Some(own), other].into_iter().flatten();
    if both.clone().any(|it| bodies[it].unchecked) {
        return;
    }
    let other_inverse_mass = other.map_or(0.0, |it| bodies[it].inverse_mass);
    let own_share = other_inverse_mass / (other_inverse_mass + bodies[own].inverse_mass);
    let shared = other_travel.lerp(bodies[own].path.travel(), own_share) * (1.0 - fraction);
    for index in both {
        let body = &mut bodies[index];
        if body.is_dynamic() {
            body.redirect(fraction, dim::apply_linear_locks(shared, body.locks));
        }
    }
}

fn blocks(own: &Collider, other: &Collider) -> bool {
    !other.is_sensor()
        && !one_holds_other([own, other])
        && own.collision_groups().test(other.collision_groups())
        && own.solver_groups().test(other.solver_groups())
}
