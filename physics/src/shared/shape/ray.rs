//! A ray against one shape.
//!
//! parry rounds differently for each face, so its rays can pass between two that share an edge.
//! Ours also hit a face that they miss by no more than a rounding error, however the faces are joined.

use prediction::math::Vec2;

use super::super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::super::dim::rapier::parry::query::{Ray, RayCast};
use super::super::dim::rapier::prelude::{Aabb, Cuboid, Shape};
use super::super::dim::{self, Face, Vector};
use super::PosedShape;
use super::parts::{each_face_along, has_parts};

/// The most that rounding moves a point, as a fraction of the coordinates that went into it.
pub(crate) const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// A ray whose angle to a face has a smaller sine runs along it.
const PARALLEL_SINE: f32 = 1e-6;

impl PosedShape<'_> {
    /// The distance along a direction of unit length, and the normal there, which faces the ray.
    /// From inside a solid the distance is zero, and the normal means nothing.
    pub fn cast_ray(
        &self,
        origin: Vector,
        direction: Vector,
        max_distance: f32,
    ) -> Option<(f32, Vector)> {
        let ray = Ray::new(origin, direction).inverse_transform_by(&self.pose);
        let magnitude = (origin.abs() + self.pose.translation.abs()).max_element();
        let (distance, normal) = if has_parts(self.shape) {
            cast_at_faces(self.shape, &ray, max_distance, magnitude)?
        } else {
            cast_at_solid(self.shape, &ray, max_distance, magnitude)?
        };
        Some((distance, self.pose.rotation * normal))
    }
}

fn cast_at_solid(
    shape: &dyn Shape,
    ray: &Ray,
    max_distance: f32,
    magnitude: f32,
) -> Option<(f32, Vector)> {
    let exact = shape.cast_local_ray_and_get_normal(ray, max_distance, true);
    // Boxes that are laid side by side have seams too.
    let hit = exact.or_else(|| {
        let half = shape.as_cuboid()?.half_extents;
        let grown = Cuboid::new(half + (magnitude + half.max_element()) * ROUNDING);
        let hit = grown.cast_local_ray_and_get_normal(ray, max_distance, true);
        hit.filter(|it| it.time_of_impact > 0.0)
    })?;
    Some((hit.time_of_impact, hit.normal))
}

fn cast_at_faces(
    shape: &dyn Shape,
    ray: &Ray,
    max_distance: f32,
    magnitude: f32,
) -> Option<(f32, Vector)> {
    let bounds = shape.compute_local_aabb();
    let size = bounds.mins.abs().max(bounds.maxs.abs()).max_element();
    let thick = ThickRay {
        ray: *ray,
        across: dim::axes_across(ray.dir),
        radius: (magnitude + size) * ROUNDING,
    };
    let hit = |face: &Face| thick.hit(face).filter(|it| it.0 <= max_distance);
    // Of the faces that share an edge, the one that the ray meets most squarely gives the normal.
    let rank =
        |(distance, normal): (f32, Vector)| distance + thick.radius * (1.0 + normal.dot(ray.dir));
    let (margin, mut limit) = (
        2.0 * thick.radius,
        (max_distance + 2.0 * thick.radius).min(f32::MAX),
    );
    let Some(terrain) = shape.as_heightfield() else {
        let (index, _) = shape.as_composite_shape()?.bvh().find_best(
            limit,
            |node, limit| {
                let bounds = node.aabb().loosened(margin);
                bounds.cast_local_ray(ray, limit, true).unwrap_or(f32::MAX)
            },
            |index, _| hit(&dim::face_at(shape, index)?).map(rank),
        )?;
        return hit(&dim::face_at(shape, index)?);
    };
    let (tip, mut best) = (
        Aabb::from_half_extents(ray.origin, Vector::splat(margin)),
        None,
    );
    each_face_along(terrain, &tip, ray.dir, max_distance, |face| {
        if let Some(found) = hit(face).filter(|it| rank(*it) <= limit) {
            (best, limit) = (Some(found), rank(found));
        }
        limit
    });
    best
}

struct ThickRay {
    ray: Ray,
    across: [Vector; 2],
    radius: f32,
}

impl ThickRay {
    /// Looks along the ray, which makes it a point that the face's outline must surround or touch.
    fn hit(&self, face: &Face) -> Option<(f32, Vector)> {
        let Ray { origin, dir } = self.ray;
        let corners = dim::corners(face).map(|it| it - origin);
        let outline = corners.map(|it| Vec2::from(self.across.map(|axis| axis.dot(it))));
        let depths = corners.map(|it| it.dot(dir));
        let edges = || (0..outline.len()).map(|from| (from, (from + 1) % outline.len()));
        let normal = face.scaled_normal().try_normalize()?;
        let approach = normal.dot(dir);
        if approach.abs() < PARALLEL_SINE {
            return None;
        }
        let turns = || edges().map(|(from, to)| outline[from].perp_dot(outline[to]));
        let distance = if turns().all(|it| it > 0.0) || turns().all(|it| it < 0.0) {
            // At a grazing angle the plane's distance is unreliable, so it is held within the face.
            let nearest = depths.into_iter().fold(f32::MAX, f32::min);
            let farthest = depths.into_iter().fold(f32::MIN, f32::max);
            let plane = normal.dot(corners[0]) / approach;
            plane.max(nearest).min(farthest)
        } else {
            edges().find_map(|(from, to)| {
                let edge = outline[to] - outline[from];
                let along = (-outline[from].dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
                let touches = (outline[from] + edge * along).length() <= self.radius;
                touches.then(|| depths[from] + (depths[to] - depths[from]) * along)
            })?
        };
        (distance >= 0.0).then(|| (distance, normal * -approach.signum()))
    }
}
