//! The convex parts of a shape: the faces of a mesh or a height field, or else the shape itself.
//! Everything here is in the shape's own space.

use super::super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::super::dim::rapier::parry::query::{Ray, RayCast};
use super::super::dim::rapier::prelude::{Aabb, HeightField, Shape};
use super::super::dim::{self, Face, Vector};

/// A path over a height field is searched in sections of a cell, or in this many longer ones.
const MAX_SECTIONS: f32 = 1024.0;

/// Whether it is a mesh or a height field.
#[inline]
pub(crate) fn has_parts(shape: &dyn Shape) -> bool {
    shape.as_support_map().is_none()
}

/// Visits the parts whose bounds meet `bounds`.
pub(crate) fn each_part(shape: &dyn Shape, bounds: &Aabb, mut visit: impl FnMut(&dyn Shape)) {
    if let Some(terrain) = shape.as_heightfield() {
        terrain.map_elements_in_local_aabb(bounds, &mut |_, face| visit(face));
    } else if let Some(mesh) = shape.as_composite_shape() {
        let near = mesh.bvh().intersect_aabb(bounds);
        near.filter_map(|index| dim::face_at(shape, index))
            .for_each(|face| visit(&face));
    } else if shape.compute_local_aabb().intersects(bounds) {
        visit(shape);
    }
}

/// Calls `use_part` with the part that a contact names by its index.
pub(crate) fn with_part<R>(
    shape: &dyn Shape,
    index: u32,
    use_part: impl FnOnce(&dyn Shape) -> R,
) -> R {
    match dim::face_at(shape, index) {
        Some(face) => use_part(&face),
        None => use_part(shape),
    }
}

/// The outward normals of a part's flat sides. A face of a mesh has two, and a round shape none.
pub(crate) fn side_normals(part: &dyn Shape) -> impl Iterator<Item = Vector> {
    let face = part.as_shape::<Face>();
    let face = face.and_then(|it| it.scaled_normal().try_normalize());
    let axes = part.as_cuboid().into_iter().flat_map(|_| Vector::AXES);
    let opposed = face.into_iter().chain(axes).flat_map(|it| [it, -it]);
    opposed.chain(dim::hull_normals(part))
}

/// The point of a part that is farthest in a direction.
#[inline]
pub(crate) fn farthest_point(part: &dyn Shape, direction: Vector) -> Vector {
    let convex = part.as_support_map();
    convex.map_or(Vector::ZERO, |it| it.local_support_point(direction))
}

/// Visits the faces that a moving box may meet, roughly in the order in which it does. `visit`
/// returns the time after which no face matters any more.
pub(crate) fn each_face_along(
    terrain: &HeightField,
    bounds: &Aabb,
    velocity: Vector,
    mut max_time: f32,
    mut visit: impl FnMut(&Face) -> f32,
) {
    let (field, half) = (terrain.local_aabb(), bounds.half_extents());
    let zone = Aabb::new(field.mins - half, field.maxs + half);
    let (ray, speed) = (Ray::new(bounds.center(), velocity), velocity.length());
    let enter = zone.cast_local_ray(&ray, max_time, true);
    let Some(enter) = enter.filter(|_| speed > 0.0) else {
        return;
    };
    let span = (max_time - enter).min(zone.extents().length() / speed);
    let section_length = terrain.cell_width().max(half.max_element());
    let sections = (span * velocity.with_y(0.0).length() / section_length)
        .ceil()
        .clamp(1.0, MAX_SECTIONS);
    for section in 0..sections as u16 {
        let [from, to] = [section, section + 1].map(|it| enter + span * f32::from(it) / sections);
        let (a, b) = (ray.point_at(from), ray.point_at(to));
        let swept = Aabb::new(a.min(b) - half, a.max(b) + half);
        terrain.map_elements_in_local_aabb(&swept, &mut |_, face| max_time = visit(face));
        if max_time <= to {
            break;
        }
    }
}
