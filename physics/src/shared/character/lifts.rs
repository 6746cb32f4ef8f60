//! Finds what has come up under a character during a step, while it was not standing on that.

use prediction::{IdentityId, Sim};

use super::super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::super::dim::rapier::prelude::Shape;
use super::super::dim::{self, Vector};
use super::super::engine::PhysicsEngine;
use super::super::platforms::{MAX_PLATFORM_SPEED, displacement};
use super::super::shape::{Geometry, PosedShape};
use super::super::sweep::ShapeSweep;
use super::PredictedCharacter;
use super::move_solver::{CAST_GAP_SKINS, GROUND_GAP_SKINS};

/// What rises by less than this in a step is left to the next move, in skin widths. Peers would
/// disagree about the tremors of a crate at the character's feet.
const MIN_RISE_SKINS: f32 = 0.25;

impl PredictedCharacter {
    /// The identity, and how far the character must go up to stand on it.
    pub(super) fn find_rising_ground(&self, sim: &Sim<'_>) -> Option<(IdentityId, f32)> {
        let can_be_lifted = self.collides() && !self.transform.is_relative();
        let engine = PhysicsEngine::of(sim).filter(|_| can_be_lifted)?;
        let find = |shape: &dyn Shape| self.rising_ground_under(shape, engine, sim);
        match &self.collider.settings.geometry {
            Geometry::Primitive(it) => it.with_shape(find)?,
            Geometry::Asset(key) => find(&**engine.assets().get(key)?),
        }
    }

    fn rising_ground_under(
        &self,
        shape: &dyn Shape,
        engine: &PhysicsEngine,
        sim: &Sim<'_>,
    ) -> Option<(IdentityId, f32)> {
        let (metre, skin) = (engine.length_unit(), self.settings.skin);
        let reach = MAX_PLATFORM_SPEED * metre * sim.delta();
        let pose = dim::to_isometry(self.transform.pose()) * self.collider.settings.offset();
        let travel_of = |id| {
            let [from, to] = engine.last_move_of(id)?;
            Some(displacement(pose.translation, from, to))
        };
        let ridden = self.ground.and_then(travel_of).unwrap_or_default();
        let bounds = shape.compute_aabb(&pose).loosened(reach + skin);
        let near = engine.colliders_near(|it| it.intersects(&bounds));
        let lifts = near.filter_map(|(other, other_pose, info)| {
            let travel = travel_of(info.identity).filter(|it| it.length() <= reach)? - ridden;
            if travel.y < skin * MIN_RISE_SKINS
                || !self.is_blocked_by(other, info, self.ground, sim)
            {
                return None;
            }
            // Seen from the lift, it is the character that has come down.
            let (direction, distance) = (-travel).normalize_and_length();
            let mut posed = PosedShape { shape, pose };
            posed.pose.translation += travel;
            let sweep = ShapeSweep {
                posed,
                direction,
                distance,
                gap: skin * CAST_GAP_SKINS,
                metre,
            };
            let target = PosedShape {
                shape: other.shape(),
                pose: other_pose,
            };
            let hit = sweep
                .hit(&target, info)
                .filter(|it| self.settings.is_walkable(it.normal))?;
            let depth = (hit.distance - distance) * direction.dot(hit.normal);
            let gap = skin * (GROUND_GAP_SKINS - CAST_GAP_SKINS);
            Some((info.identity, (depth + gap) / hit.normal.dot(Vector::Y)))
        });
        lifts.max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)))
    }
}
