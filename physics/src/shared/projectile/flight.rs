//! One tick of a projectile's flight: chords of its parabola, from hit to hit.

use prediction::{IdentityId, Pose, Sim};

use super::super::dim::rapier::parry::query::{Ray, RayCast};
use super::super::dim::rapier::prelude::{Aabb, Ball};
use super::super::dim::{self, Isometry, Vector};
use super::super::engine::{FlightChord, PhysicsEngine};
use super::super::hit::QueryHit;
use super::super::platforms::{MAX_PLATFORM_SPEED, body_of, displacement, next_pose};
use super::super::rewind::RelayedTargets;
use super::super::shape::PosedShape;
use super::super::sweep::ShapeSweep;
use super::settings::ProjectileSettings;
use super::signal::ProjectileHit;
use crate::filter::{ColliderInfo, QueryFilter};

/// After this many hits in a tick, it stays where it is until the next.
const MAX_HITS: usize = 8;
/// It leaves a surface from this far out, so that the next cast starts clear of it.
const CLEARANCE_METRES: f32 = 2e-4;
/// A bounce that gravity would undo within this many ticks becomes a slide.
const SETTLE_TICKS: f32 = 2.0;
/// A gradient that counts as level, even without friction.
const LEVEL_GRADIENT: f32 = 1e-4;
/// Sliding against two surfaces and getting less far than this in a tick, it is wedged.
const WEDGED_METRES: f32 = 1e-3;

pub(super) struct Flight<'a, 'w> {
    pub position: Vector,
    pub velocity: Vector,
    /// The gravity that is yet to act. A slide takes all of it at once.
    pending_gravity: Vector,
    /// What is left of the tick, in seconds.
    seconds_left: f32,
    gravity: Vector,
    /// The game's length unit.
    metre: f32,
    settings: &'a ProjectileSettings,
    filter: &'a QueryFilter,
    engine: &'a PhysicsEngine,
    rewound: Option<&'a RelayedTargets<'w>>,
    sim: &'a Sim<'w>,
}

enum HitOutcome {
    Bounces,
    Slides,
    Rests,
}

impl<'a, 'w> Flight<'a, 'w> {
    pub fn new(
        position: Vector,
        velocity: Vector,
        settings: &'a ProjectileSettings,
        filter: &'a QueryFilter,
        engine: &'a PhysicsEngine,
        rewound: Option<&'a RelayedTargets<'w>>,
        sim: &'a Sim<'w>,
    ) -> Self {
        let gravity = engine.gravity() * settings.gravity_scale;
        Self {
            position,
            velocity,
            pending_gravity: gravity,
            seconds_left: sim.delta(),
            gravity,
            metre: engine.length_unit(),
            settings,
            filter,
            engine,
            rewound,
            sim,
        }
    }

    /// Flies to the end of the tick, and gives what it came to rest on.
    pub fn run(&mut self) -> Option<IdentityId> {
        let start = self.position;
        let (mut slid_on, mut wedged_by) = (None::<Vector>, None);
        for _ in 0..MAX_HITS {
            let mean = self.velocity + self.pending_gravity * (self.seconds_left * 0.5);
            let next = self.first_hit(mean);
            let seconds = next.map_or(self.seconds_left, |(seconds, _)| seconds);
            self.advance(mean * seconds, seconds);
            self.velocity += self.pending_gravity * seconds;
            let Some((_, hit)) = next else { break };
            self.position += hit.normal * CLEARANCE_METRES * self.metre;
            let surface = self.velocity_of(hit.identity, Some(hit.point));
            match self.resolve_hit(&hit, surface) {
                HitOutcome::Rests => {
                    self.position += surface * self.seconds_left;
                    self.velocity = Vector::ZERO;
                    self.catch_up_with(hit.identity);
                    return Some(hit.identity);
                }
                HitOutcome::Slides if hit.normal.dot(self.gravity) < 0.0 => {
                    let before = slid_on.replace(hit.normal);
                    if before.is_some_and(|it| it.dot(hit.normal) < 0.99) {
                        wedged_by = Some(hit.identity);
                    }
                }
                HitOutcome::Slides | HitOutcome::Bounces => {}
            }
        }
        let support =
            wedged_by.filter(|_| self.position.distance(start) < WEDGED_METRES * self.metre);
        if support.is_some() {
            self.velocity = Vector::ZERO;
        }
        support
    }

    fn advance(&mut self, travel: Vector, seconds: f32) {
        let points = [self.position, self.position + travel];
        let left = [self.seconds_left, self.seconds_left - seconds];
        (self.position, self.seconds_left) = (points[1], left[1]);
        if self.settings.sweeps_sensors {
            self.engine.note_flight(FlightChord {
                id: self.sim.id(),
                radius: self.settings.radius,
                points,
                fractions: left.map(|it| 1.0 - it / self.sim.delta()),
            });
        }
    }

    fn resolve_hit(&mut self, hit: &QueryHit, surface: Vector) -> HitOutcome {
        let ProjectileSettings {
            bounce, friction, ..
        } = *self.settings;
        let (normal, relative) = (hit.normal, self.velocity - surface);
        let along = relative.reject_from_normalized(normal);
        let approach = (-relative.dot(normal)).max(0.0);
        let settle = (-self.gravity.dot(normal)).max(0.0) * self.sim.delta() * SETTLE_TICKS;
        if bounce == 0.0 || approach > settle {
            let signal = ProjectileHit {
                other: hit.identity,
                other_tag: hit.tag,
                point: hit.point,
                normal,
                relative_velocity: -relative,
            };
            self.sim.signal(self.sim.id(), signal);
        }
        if bounce == 0.0 {
            return HitOutcome::Rests;
        }
        let slowed = |along: Vector, normal_speed: f32| {
            along.move_towards(Vector::ZERO, friction * normal_speed)
        };
        let rebound_speed = approach * bounce;
        if rebound_speed > settle {
            self.velocity =
                surface + normal * rebound_speed + slowed(along, approach + rebound_speed);
            return HitOutcome::Bounces;
        }
        let fall = std::mem::take(&mut self.pending_gravity) * self.seconds_left;
        let normal_speed = (-fall.dot(normal)).max(0.0);
        let along = slowed(
            along + fall + normal * normal_speed,
            approach + normal_speed,
        );
        self.velocity = surface + along;
        // It also stands still for a moment where it turns on a slope that can't hold it.
        let downhill = self.gravity.reject_from_normalized(normal).length();
        let holds =
            settle > 0.0 && downhill <= -self.gravity.dot(normal) * (friction + LEVEL_GRADIENT);
        if along == Vector::ZERO && holds {
            HitOutcome::Rests
        } else {
            HitOutcome::Slides
        }
    }

    /// The first hit at a constant velocity, and the seconds until it. Each cast is made in the
    /// target's frame of reference, or a target that came the other way could jump over the
    /// projectile between ticks.
    fn first_hit(&self, velocity: Vector) -> Option<(f32, QueryHit)> {
        let (ball, tick) = (Ball::new(self.settings.radius), self.sim.delta());
        let margin = Vector::splat(ball.radius + MAX_PLATFORM_SPEED * self.metre * tick);
        let path = Ray::new(self.position, velocity * self.seconds_left);
        let near = |bounds: &Aabb| {
            Aabb::new(bounds.mins - margin, bounds.maxs + margin).intersects_local_ray(&path, 1.0)
        };
        let hit_on = |mut target: PosedShape<'_>, info: &ColliderInfo| {
            let target_velocity = self.velocity_of(info.identity, None);
            target.pose.translation += target_velocity * (tick - self.seconds_left);
            let speed = Some((velocity - target_velocity).length()).filter(|it| it.is_normal())?;
            let sweep = ShapeSweep {
                posed: PosedShape {
                    shape: &ball,
                    pose: Isometry::from_translation(self.position),
                },
                direction: (velocity - target_velocity) / speed,
                distance: speed * self.seconds_left,
                gap: 0.0,
                metre: self.metre,
            };
            let mut hit = sweep.hit(&target, info)?;
            let seconds = (hit.distance / speed).min(self.seconds_left);
            hit.point += target_velocity * seconds;
            Some((seconds, hit))
        };
        let mut first = None::<(f32, QueryHit)>;
        self.each_target(near, |target, info| {
            let hits = first.into_iter().chain(hit_on(*target, info));
            first = hits.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.order(&b.1)));
        });
        first
    }

    /// The colliders and hitboxes that it may hit, as at the start of the tick.
    fn each_target(
        &self,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(&PosedShape<'_>, &ColliderInfo),
    ) {
        let (engine, filter) = (self.engine, self.filter);
        let is_live = |id| self.rewound.is_none_or(|it| !it.replaces(id));
        for (target, info) in engine.search(filter, &near) {
            if is_live(info.identity) {
                visit(&target, info);
            }
        }
        engine.hitboxes.search(filter, &near, is_live, &mut visit);
        if let Some(rewound) = self.rewound {
            rewound.search(engine.assets(), filter, near, visit);
        }
    }

    /// Takes it from where it came to rest on a rewound target to that spot of the live one.
    fn catch_up_with(&mut self, id: IdentityId) {
        if let Some([_, seen]) = self.rewound.and_then(|it| it.motion_of(id))
            && let Some(live) = self.engine.pose_of(id)
        {
            self.position += displacement(self.position, seen, live);
            self.position += self.live_velocity_of(id, Some(self.position)) * self.sim.delta();
        }
    }

    /// How fast an identity, or its part at a point, moves in the coming step.
    fn velocity_of(&self, id: IdentityId, point: Option<Vector>) -> Vector {
        match self.rewound.and_then(|it| it.motion_of(id)) {
            Some([from, to]) => self.velocity_between(from, to, point),
            None => self.live_velocity_of(id, point),
        }
    }

    fn live_velocity_of(&self, id: IdentityId, point: Option<Vector>) -> Vector {
        let parent_body = body_of(id, self.sim);
        if let Some((_, body)) = parent_body.filter(|it| !it.1.is_kinematic()) {
            return point.map_or(body.velocity(), |it| body.velocity_at(it));
        }
        let id = parent_body.map_or(id, |it| it.0);
        let motion = self.engine.pose_of(id).zip(next_pose(id, self.sim));
        motion.map_or(Vector::ZERO, |(from, to)| {
            self.velocity_between(from, to, point)
        })
    }

    fn velocity_between(&self, from: Pose, to: Pose, point: Option<Vector>) -> Vector {
        let point = point.unwrap_or(dim::from_vec3(from.position));
        let velocity = displacement(point, from, to) / self.sim.delta();
        if velocity.length() <= MAX_PLATFORM_SPEED * self.metre {
            velocity
        } else {
            Vector::ZERO
        }
    }
}
