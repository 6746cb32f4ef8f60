//! How near two shapes are. Poses and results are in the target's space, and `metre` is the game's
//! length unit.
//!
//! Near contact, parry's search is off by millimetres on a curved or very large target, or finds
//! nothing. So it is given a capsule's axis, and just the part of a box or segment that matters.

use super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::dim::rapier::parry::query::{
    Contact, DefaultQueryDispatcher, QueryDispatcher, Unsupported,
};
use super::dim::rapier::prelude::{Cuboid, Segment, Shape};
use super::dim::{Isometry, Vector};

/// How much of a box or segment is kept around the part that can be nearest, in metres.
const CLIP_MARGIN_METRES: f32 = 1.0;
/// Nearer to a capsule's axis than this, in metres, the direction to it means little.
const MIN_AXIS_DISTANCE_METRES: f32 = 1e-3;

/// The part of a box that holds its nearest point to `own`, and the centre of that part.
fn clip_cuboid(
    pose: &Isometry,
    target: &dyn Shape,
    own: &dyn Shape,
    metre: f32,
) -> Option<(Cuboid, Vector)> {
    // A ball is measured exactly.
    let half = target
        .as_cuboid()
        .filter(|_| own.as_ball().is_none())?
        .half_extents;
    let bounds = own.compute_aabb(pose);
    let mins = (bounds.mins.min(half) - CLIP_MARGIN_METRES * metre).max(-half);
    let maxs = (bounds.maxs.max(-half) + CLIP_MARGIN_METRES * metre).min(half);
    Some((Cuboid::new((maxs - mins) / 2.0), (mins + maxs) / 2.0))
}

/// The part of a segment that holds its nearest point to `own`.
fn clip_segment(
    pose: &Isometry,
    target: &dyn Shape,
    own: &dyn Shape,
    metre: f32,
) -> Option<Segment> {
    let Segment { a, b } = *target.as_segment()?;
    let (along, length) = (b - a).normalize_and_length();
    let bounds = own.compute_aabb(pose);
    let middle = (bounds.center() - a).dot(along).max(0.0).min(length);
    let reach = bounds.half_extents().length() + CLIP_MARGIN_METRES * metre;
    let [from, to] = [(middle - reach).max(0.0), (middle + reach).min(length)];
    (to - from < length).then(|| Segment::new(a + along * from, a + along * to))
}

fn relative_to(pose: &Isometry, center: Vector) -> Isometry {
    let mut pose = *pose;
    pose.translation -= center;
    pose
}

/// The nearest points of two convex shapes, if they are within reach of each other.
pub(crate) fn contact(
    pose: &Isometry,
    target: &dyn Shape,
    own: &dyn Shape,
    reach: f32,
    metre: f32,
) -> Result<Option<Contact>, Unsupported> {
    if let Some((part, center)) = clip_cuboid(pose, target, own, metre) {
        let found =
            DefaultQueryDispatcher.contact(&relative_to(pose, center), &part, own, reach)?;
        return Ok(found.map(|it| Contact {
            point1: it.point1 + center,
            ..it
        }));
    }
    if let Some(clipped) = clip_segment(pose, target, own, metre) {
        return DefaultQueryDispatcher.contact(pose, &clipped, own, reach);
    }
    if let Some(capsule) = target.as_capsule()
        && let Some(mut found) =
            DefaultQueryDispatcher.contact(pose, &capsule.segment, own, reach + capsule.radius)?
        && found.dist > MIN_AXIS_DISTANCE_METRES * metre
    {
        found.point1 += found.normal1 * capsule.radius;
        found.dist -= capsule.radius;
        return Ok(Some(found));
    }
    DefaultQueryDispatcher.contact(pose, target, own, reach)
}

/// Whether `own` is within a margin of the target.
pub(crate) fn is_within(
    pose: &Isometry,
    target: &dyn Shape,
    own: &dyn Shape,
    margin: f32,
    metre: f32,
) -> bool {
    // parry has no overlap test for a height field.
    if let Some(terrain) = target.as_heightfield() {
        let (bounds, mut found) = (own.compute_aabb(pose).loosened(margin), false);
        terrain.map_elements_in_local_aabb(&bounds, &mut |_, part| {
            found = found || is_within(pose, part, own, margin, metre);
        });
        return found;
    }
    let within = |pose: &Isometry, target: &dyn Shape, margin: f32| {
        let near = || {
            let contact = DefaultQueryDispatcher.contact(pose, target, own, margin);
            contact.is_ok_and(|it| it.is_some_and(|it| it.dist <= margin))
        };
        let overlap = DefaultQueryDispatcher.intersection_test(pose, target, own);
        overlap.is_ok_and(|it| it.intersecting) || (margin > 0.0 && near())
    };
    if let Some((part, center)) = clip_cuboid(pose, target, own, metre) {
        within(&relative_to(pose, center), &part, margin)
    } else if let Some(capsule) = target.as_capsule() {
        within(pose, &capsule.segment, margin + capsule.radius)
    } else {
        within(pose, target, margin)
    }
}
