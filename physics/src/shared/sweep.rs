//! The cast of a mover or a query's shape, which may start in contact and leave it.
//!
//! parry's cast of convex shapes can miss one that it starts right against, which is where movers
//! spend their time, and its normals are rough enough to make them drift along a wall. Its
//! cast at a height field skips cells.

use super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::dim::rapier::parry::query::details::cast_shapes_composite_shape_shape;
use super::dim::rapier::parry::query::{
    ClosestPoints, Contact, DefaultQueryDispatcher, NonlinearRigidMotion, QueryDispatcher,
    ShapeCastHit, ShapeCastOptions, ShapeCastStatus, ShapeDistance, ShapeIntersection, Unsupported,
};
use super::dim::rapier::prelude::{HeightField, Shape};
use super::dim::{Isometry, Vector};
use super::hit::QueryHit;
use super::proximity;
use super::shape::PosedShape;
use super::shape::parts::each_face_along;
use crate::filter::ColliderInfo;

/// Shapes this near to the gap count as a hit, in metres.
const HIT_TOLERANCE_METRES: f32 = 1e-5;
/// A move that closes in by less than this fraction of its length is along the surface.
const PARALLEL_TOLERANCE: f32 = 1e-5;
/// A face takes one advance, and a grazed curve a few.
const MAX_ADVANCES: usize = 16;
/// The length over which a normal is measured, in metres.
const NORMAL_SAMPLE_METRES: f32 = 1.0;
/// parry's distances may be a thousandth too long, so an advance over more than `FAR_METRES` goes
/// only this fraction of the way.
const FAR_FRACTION: f32 = 0.995;
const FAR_METRES: f32 = 0.1;

/// A shape that moves in a straight line.
pub(crate) struct ShapeSweep<'a> {
    pub posed: PosedShape<'a>,
    /// Of unit length.
    pub direction: Vector,
    pub distance: f32,
    /// It stops this far from a surface.
    pub gap: f32,
    /// The game's length unit.
    pub metre: f32,
}

impl ShapeSweep<'_> {
    /// A surface that it starts on or in counts only if it moves further in.
    pub fn hit(&self, target: &PosedShape<'_>, info: &ColliderInfo) -> Option<QueryHit> {
        let PosedShape { shape, pose } = *target;
        let options = ShapeCastOptions {
            max_time_of_impact: self.distance,
            target_distance: self.gap,
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let (start, direction) = (
            pose.inv_mul(&self.posed.pose),
            pose.rotation.inverse() * self.direction,
        );
        let cast = SweepDispatcher { metre: self.metre }
            .cast_shapes(&start, direction, shape, self.posed.shape, options)
            .ok()??;
        let hit = QueryHit {
            identity: info.identity,
            tag: info.tag,
            point: pose.transform_point(cast.witness1),
            normal: pose.rotation * cast.normal1,
            distance: cast.time_of_impact,
        };
        (hit.normal.is_finite() && hit.point.is_finite()).then_some(hit)
    }
}

/// parry's queries, with casts that never stop at an overlap which they are leaving.
pub(crate) struct SweepDispatcher {
    /// The game's length unit.
    pub metre: f32,
}

/// Conservative advancement: go as far as the plane of the nearest points allows, and look again.
fn conservative_advance(
    start: &Isometry,
    velocity: Vector,
    target: &dyn Shape,
    own: &dyn Shape,
    options: ShapeCastOptions,
    metre: f32,
) -> Result<Option<ShapeCastHit>, Unsupported> {
    let (speed, gap) = (velocity.length(), options.target_distance);
    let reach = gap + speed * options.max_time_of_impact + HIT_TOLERANCE_METRES * metre;
    let (mut time, mut advances) = (0.0, 0);
    loop {
        let mut pose = *start;
        pose.translation += velocity * time;
        let Some(contact) = proximity::contact(&pose, target, own, reach, metre)? else {
            return Ok(None);
        };
        let normal = refine_normal(&contact, target, metre);
        let (closing, clearance) = (-velocity.dot(normal), contact.dist - gap);
        if closing <= speed * PARALLEL_TOLERANCE {
            return Ok(None);
        }
        if clearance <= HIT_TOLERANCE_METRES * metre || advances == MAX_ADVANCES {
            return Ok(Some(ShapeCastHit {
                time_of_impact: time,
                witness1: contact.point1,
                witness2: contact.point2,
                normal1: normal,
                normal2: contact.normal2,
                status: ShapeCastStatus::Converged,
                subshape1: 0,
                subshape2: 0,
            }));
        }
        let fraction = if clearance > FAR_METRES * metre {
            FAR_FRACTION
        } else {
            1.0
        };
        (time, advances) = (time + fraction * clearance / closing, advances + 1);
        if time > options.max_time_of_impact {
            return Ok(None);
        }
    }
}

fn cast_at_height_field(
    start: &Isometry,
    velocity: Vector,
    terrain: &HeightField,
    own: &dyn Shape,
    mut options: ShapeCastOptions,
    metre: f32,
) -> Option<ShapeCastHit> {
    let bounds = own
        .compute_aabb(start)
        .loosened(options.target_distance + HIT_TOLERANCE_METRES * metre);
    let mut first = None;
    let max_time = options.max_time_of_impact;
    each_face_along(terrain, &bounds, velocity, max_time, |face| {
        if let Ok(Some(hit)) = conservative_advance(start, velocity, face, own, options, metre)
            && (first.is_none() || hit.time_of_impact < options.max_time_of_impact)
        {
            (first, options.max_time_of_impact) = (Some(hit), hit.time_of_impact);
        }
        options.max_time_of_impact
    });
    first
}

/// A contact's normal is measured over the gap, which is tiny. Over a longer distance it is exact
/// on a face.
fn refine_normal(contact: &Contact, target: &dyn Shape, metre: f32) -> Vector {
    let outside = contact.point1 + contact.normal1 * NORMAL_SAMPLE_METRES * metre;
    let normal = (outside - target.project_local_point(outside, true).point).normalize_or_zero();
    if normal.dot(contact.normal1) > 0.99 {
        normal
    } else {
        contact.normal1
    }
}

impl QueryDispatcher for SweepDispatcher {
    fn cast_shapes(
        &self,
        start: &Isometry,
        velocity: Vector,
        target: &dyn Shape,
        own: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        if let Some(terrain) = target.as_heightfield() {
            Ok(cast_at_height_field(
                start, velocity, terrain, own, options, self.metre,
            ))
        } else if let Some(parts) = target.as_composite_shape() {
            Ok(cast_shapes_composite_shape_shape(
                self, start, velocity, parts, own, options,
            ))
        } else if own.as_support_map().is_some() {
            conservative_advance(start, velocity, target, own, options, self.metre)
        } else {
            DefaultQueryDispatcher.cast_shapes(start, velocity, target, own, options)
        }
    }

    fn intersection_test(
        &self,
        pose: &Isometry,
        first: &dyn Shape,
        second: &dyn Shape,
    ) -> Result<ShapeIntersection, Unsupported> {
        DefaultQueryDispatcher.intersection_test(pose, first, second)
    }

    fn distance(
        &self,
        pose: &Isometry,
        first: &dyn Shape,
        second: &dyn Shape,
    ) -> Result<ShapeDistance, Unsupported> {
        DefaultQueryDispatcher.distance(pose, first, second)
    }

    fn contact(
        &self,
        pose: &Isometry,
        first: &dyn Shape,
        second: &dyn Shape,
        reach: f32,
    ) -> Result<Option<Contact>, Unsupported> {
        DefaultQueryDispatcher.contact(pose, first, second, reach)
    }

    fn closest_points(
        &self,
        pose: &Isometry,
        first: &dyn Shape,
        second: &dyn Shape,
        reach: f32,
    ) -> Result<ClosestPoints, Unsupported> {
        DefaultQueryDispatcher.closest_points(pose, first, second, reach)
    }

    /// No mover turns as it goes.
    fn cast_shapes_nonlinear(
        &self,
        _: &NonlinearRigidMotion,
        _: &dyn Shape,
        _: &NonlinearRigidMotion,
        _: &dyn Shape,
        _: f32,
        _: f32,
        _: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        Err(Unsupported)
    }
}
