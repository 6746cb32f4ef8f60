//! Meshes and height fields, whose arguments differ between the dimensions.

use prediction::math::Vec2;

use super::dim::rapier::parry::shape::SharedShape;
use super::shared::asset::{ColliderAsset, check_indices, check_points};
use crate::validate::is_positive;

impl ColliderAsset {
    /// Line segments between pairs of vertices: an outline with no inside, best for static geometry.
    #[doc(alias = "polyline")]
    pub fn mesh(vertices: &[Vec2], segments: &[[u32; 2]]) -> Self {
        Self::build(
            "mesh",
            vertices,
            segments.as_flattened().iter().copied(),
            || {
                check_points(vertices, 2)?;
                check_indices(segments.as_flattened(), vertices.len())?;
                Ok(SharedShape::polyline(
                    vertices.to_vec(),
                    Some(segments.to_vec()),
                ))
            },
        )
    }

    /// Terrain, centred on the collider. The heights are spread evenly over `size.x`, and each is
    /// multiplied by `size.y`.
    pub fn height_field(heights: &[f32], size: Vec2) -> Self {
        Self::build(
            "height field",
            &[size],
            heights.iter().map(|it| it.to_bits()),
            || {
                if heights.len() < 2 {
                    return Err("needs at least two heights".into());
                }
                if !heights.iter().all(|it| it.is_finite())
                    || !size.to_array().into_iter().all(is_positive)
                {
                    return Err("needs finite heights and a size above zero".into());
                }
                // parry's own height field leaves cracks between its cells, and has worse contacts.
                let cells = (heights.len() - 1) as f32;
                let corners = heights
                    .iter()
                    .enumerate()
                    .map(|(index, height)| Vec2::new(index as f32 / cells - 0.5, *height) * size);
                let corners: Vec<_> = corners.collect();
                check_points(&corners, 2)?;
                Ok(SharedShape::polyline(corners, None))
            },
        )
    }
}
