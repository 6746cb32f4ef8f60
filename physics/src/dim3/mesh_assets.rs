//! Meshes and height fields, whose arguments differ between the dimensions.

use prediction::math::Vec3;

use super::dim::rapier::parry::shape::{HeightFieldFlags, SharedShape};
use super::dim::rapier::parry::utils::Array2;
use super::shared::asset::{ColliderAsset, check_indices, check_points};
use crate::validate::is_positive;

impl ColliderAsset {
    /// A triangle mesh: a surface with no inside, best for static geometry.
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        Self::build(
            "mesh",
            vertices,
            triangles.as_flattened().iter().copied(),
            || {
                check_points(vertices, 3)?;
                check_indices(triangles.as_flattened(), vertices.len())?;
                let has_area = |it: &[u32; 3]| {
                    let [a, b, c] = it.map(|index| vertices[index as usize]);
                    (b - a).cross(c - a) != Vec3::ZERO
                };
                let triangles: Vec<_> = triangles.iter().copied().filter(has_area).collect();
                SharedShape::trimesh(vertices.to_vec(), triangles)
                    .map_err(|_| "has no triangle with an area".into())
            },
        )
    }

    /// Terrain, centred on the collider. `heights` holds rows of `columns` values: a row runs along
    /// x, and the rows follow each other along z. It spans `size.x` by `size.z`, and each height is
    /// multiplied by `size.y`.
    pub fn height_field(heights: &[f32], columns: usize, size: Vec3) -> Self {
        let numbers = heights
            .iter()
            .map(|it| it.to_bits())
            .chain([columns as u32]);
        Self::build("height field", &[size], numbers, || {
            let rows = heights.len().checked_div(columns).unwrap_or(0);
            if rows < 2 || columns < 2 || rows * columns != heights.len() {
                return Err("needs at least two whole rows of at least two heights".into());
            }
            if !heights.iter().all(|it| it.is_finite())
                || !size.to_array().into_iter().all(is_positive)
            {
                return Err("needs finite heights and a size above zero".into());
            }
            let grid =
                Array2::from_fn(rows, columns, |row, column| heights[row * columns + column]);
            Ok(SharedShape::heightfield_with_flags(
                grid,
                size,
                HeightFieldFlags::FIX_INTERNAL_EDGES,
            ))
        })
    }
}
