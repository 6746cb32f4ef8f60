//! What is under a wheel, and how that moves in the coming step.

use prediction::__private::{EngineWorld, SimStatus};
use prediction::IdentityId;

use super::super::super::body::PredictedRigidbody;
use super::super::super::cast::{Cast, Ray};
use super::super::super::dim::Vector;
use super::super::super::hit::QueryHit;
use super::super::super::platforms::{MAX_PLATFORM_SPEED, carriers, displacement};
use super::super::super::shape::PosedShape;
use super::super::PhysicsEngine;

/// A surface is a wall to a wheel unless its normal is at least this much against the ray.
const MIN_FACING: f32 = 0.25;

pub(super) struct WheelGround<'a> {
    pub hit: QueryHit,
    pub friction: f32,
    /// The body that it is part of, if this step's solver moves that.
    pub dynamic: Option<(IdentityId, &'a PredictedRigidbody)>,
    /// At the hit.
    pub velocity: Vector,
}

impl PhysicsEngine {
    /// The nearest surface along a wheel's ray, apart from the vehicle and what it carries.
    pub(super) fn wheel_ground<'a>(
        &self,
        vehicle: IdentityId,
        (ray, reach): (Ray, f32),
        layers: u32,
        world: &'a EngineWorld<'_>,
    ) -> Option<WheelGround<'a>> {
        let cast = Cast::new(ray, None, reach)?;
        let near = self.colliders_near(|bounds| cast.may_reach(bounds, reach));
        let hits = near.filter_map(|(collider, pose, info)| {
            if info.sensor
                || info.layers & layers == 0
                || carriers(info.identity, world).any(|it| it == vehicle)
            {
                return None;
            }
            let shape = collider.shape();
            let hit = cast.hit(&PosedShape { shape, pose }, info)?;
            Some((hit, collider.friction()))
        });
        let (hit, friction) = hits.min_by(|a, b| a.0.order(&b.0).then(a.1.total_cmp(&b.1)))?;
        let (dynamic, velocity) = self.ground_motion(&hit, world);
        (-hit.normal.dot(ray.direction()) >= MIN_FACING).then_some(WheelGround {
            hit,
            friction,
            dynamic,
            velocity,
        })
    }

    fn ground_motion<'a>(
        &self,
        hit: &QueryHit,
        world: &'a EngineWorld<'_>,
    ) -> (Option<(IdentityId, &'a PredictedRigidbody)>, Vector) {
        let body = carriers(hit.identity, world).find_map(|id| {
            let (status, modules) = world.get(id)?;
            Some((id, status, modules.first::<PredictedRigidbody>()?))
        });
        let (mut id, mut target) = (hit.identity, None);
        if let Some((owner, status, body)) = body {
            let moves = status == SimStatus::Simulated && !body.is_kinematic();
            // What this peer does not simulate keeps the velocity that it was last known to have.
            if moves || !status.is_writable() {
                let velocity = match body.is_sleeping() {
                    true => Vector::ZERO,
                    false => body.velocity_at(hit.point),
                };
                let dynamic = moves && body.settings.is_valid();
                return (dynamic.then_some((owner, body)), velocity);
            }
            id = owner;
            if body.has_kinematic_target() && !body.transform().is_relative() {
                target = body.clone().take_kinematic_target();
            }
        }
        let from = self.ground_pose_of(id);
        let from = from.filter(|it| it.resets == world.resets(id));
        let path = from.zip(target.or_else(|| world.world_pose(id)));
        let velocity =
            path.map(|(from, to)| displacement(hit.point, from.pose, to) / world.delta());
        let limit = MAX_PLATFORM_SPEED * self.length_unit();
        let velocity = velocity.filter(|it| it.length() <= limit);
        (None, velocity.unwrap_or_default())
    }
}
